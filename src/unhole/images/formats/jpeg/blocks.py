"""Change some blocks of a JPEG stream, and leave the coefficients of all others as they are."""

import functools
import struct
from dataclasses import dataclass

import numpy as np

from unhole import threads
from unhole.errors import UnholeError
from unhole.images.formats.jpeg.entropy import Scan, decode_scan, encode_scan
from unhole.images.formats.jpeg.segments import DHT, DQT, DRI, EOI, PROGRESSIVE, SOS, Frame, Segment, bodies, split

_WAVES = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / np.sqrt([8] + [4] * 7)[:, None]
_ZIGZAG = sorted(range(64), key=lambda i: (i // 8 + i % 8, i // 8 if (i // 8 + i % 8) % 2 else i % 8))
BASIS = np.kron(_WAVES, _WAVES)[_ZIGZAG].astype(np.float32)  # coefficients @ BASIS gives a block's samples
YCC = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32)
FAINT = 0.85  # of a quantisation step


@dataclass
class Blocks:
    """The quantised coefficients of a Huffman-coded stream, and how its scans store them."""

    frame: Frame
    segments: list[Segment]
    coefficients: np.ndarray  # blocks × 64
    grids: list[np.ndarray]  # for each component, the index of the block at each place
    steps: dict[int, np.ndarray]  # for each component, its quantisation table
    scans: list[tuple[Scan, dict[int, bytes]]]  # each with its Huffman tables

    @classmethod
    def read(cls, frame: Frame, segments: list[Segment], *, blank: bool = False) -> "Blocks":
        """Decode every scan. Unlike libjpeg, which shows grey for what is missing, this refuses damaged data."""
        wide, tall = _unit(frame)
        rows, columns = -(-frame.height // (8 * tall)), -(-frame.width // (8 * wide))
        grids, total = [], 0
        for _, h, v, _ in frame.components:
            grids.append(np.arange(total, total + rows * v * columns * h, dtype=np.int32).reshape(rows * v, -1))
            total += grids[-1].size
        self = cls(frame, segments, np.zeros((total, 64), np.int16), grids, {}, [])
        huffman = {} if bodies(segments, DHT) else dict(_standard_tables())
        quantisation, interval, lowest = {}, 0, np.full((len(grids), 64), -1)  # of each coefficient's bits so far
        for marker, body, data in segments:
            if marker == DHT:
                huffman = huffman | _huffman_tables(body)
            elif marker == DRI:
                interval = int.from_bytes(body)
            elif marker == DQT:
                while body:
                    size = 2 if body[0] >> 4 else 1
                    quantisation[body[0] & 15] = np.frombuffer(body, f">u{size}", 64, 1).astype(np.float32).clip(1)
                    body = body[1 + 64 * size :]
            elif marker == SOS:
                scan = self._scan(body, interval)
                band = np.s_[scan.unit[:, 0], scan.first : scan.last + 1]
                if (lowest[band] != (scan.shift + 1 if scan.refines else -1)).any():
                    raise UnholeError("its JPEG scans are out of order")
                lowest[band] = scan.shift
                for component in scan.unit[:, 0].tolist():
                    self.steps.setdefault(component, quantisation[frame.components[component][3]])
                if not blank:
                    decode_scan(data, scan, huffman, self.coefficients)
                self.scans.append((scan, huffman))
        if len(self.steps) < len(grids) or (frame.marker == PROGRESSIVE and segments[-1].marker != EOI):
            raise UnholeError("it is cut short")
        return self

    @property
    def unit(self) -> np.ndarray:
        """The height and width, in pixels, by which the picture can be moved without coding it again."""
        return 8 * np.array(_unit(self.frame)[::-1])

    def placed(self, corner: np.ndarray, height: int, width: int) -> "Blocks":
        """In a larger, grey frame, with the top left corner at a multiple of `unit`."""
        size, frame = struct.pack(">HH", height, width), self.frame._replace(height=height, width=width)
        segments = [
            item._replace(body=item.body[:1] + size + item.body[5:]) if item.marker == frame.marker else item
            for item in self.segments
        ]
        larger = Blocks.read(frame, segments, blank=True)
        for old, new, (_, h, v, _) in zip(self.grids, larger.grids, frame.components, strict=True):
            top, left = corner // self.unit * (v, h)
            larger.coefficients[new[top : top + len(old), left : left + old.shape[1]]] = self.coefficients[old]
        return larger

    def rewrite(self, samples: np.ndarray, changed: np.ndarray) -> list[Segment]:
        """The segments, coded as before, with the blocks that hold a changed pixel made to show `samples`."""
        coefficients = self.coefficients.copy()
        samples, changed, work = np.ascontiguousarray(samples), np.ascontiguousarray(changed), []
        for component, grid in enumerate(self.grids):
            wide, tall = self._cell(component)
            touched = _touched(changed, 8 * tall, 8 * wide)
            # Blocks beyond the edge repeat it, so they change with it.
            touched = np.pad(touched, [(0, more) for more in np.subtract(grid.shape, touched.shape)], mode="edge")
            places = np.argwhere(touched)
            work += [(component, batch) for batch in np.array_split(places, 1 + len(places) * tall * wide // 4096)]
        threads.each(
            lambda job: self._recode(coefficients, samples, changed, *job), [job for job in work if len(job[1])]
        )

        segments, scans, written = [], iter(self.scans), dict[int, bytes]()
        for segment in self.segments:
            if segment.marker == SOS:
                tables, data = encode_scan(*next(scans), coefficients)
                for number, table in tables.items():
                    if written.get(number) != table:
                        segments.append(Segment(DHT, bytes([number >> 2 << 4 | number & 3]) + table))
                        written[number] = table
                segments.append(segment._replace(scan=data))
            elif segment.marker != DHT:
                segments.append(segment)
        return segments

    def _recode(
        self, coefficients: np.ndarray, samples: np.ndarray, changed: np.ndarray, component: int, places: np.ndarray
    ) -> None:
        """Make one component's blocks at these places show `samples`."""
        (wide, tall), index = self._cell(component), self.grids[component][places[:, 0], places[:, 1]]
        ys = (places[:, :1] * 8 * tall + np.arange(8 * tall)).clip(max=self.frame.height - 1)[:, :, None]
        xs = (places[:, 1:] * 8 * wide + np.arange(8 * wide)).clip(max=self.frame.width - 1)[:, None, :]
        flat = ys * self.frame.width + xs
        hole, wanted = changed.take(flat), self._component(samples.reshape(changed.size, -1).take(flat, 0), component)
        # A chroma sample that is partly in the hole takes the fill's colour alone: the rest is stained.
        sums, counts = (_pooled(values, tall, wide) for values in (wanted * hole, hole))
        steps, half, rim = self.steps[component], 1 << self.frame.bits - 1, ~counts.all(axis=1)
        wanted, old = sums / counts.clip(1), coefficients[index]
        known = _product(old[rim] * steps, BASIS).clip(-half, half - 1)
        wanted[rim] = np.where(counts[rim] > 0, wanted[rim], known)
        levels = _product(wanted, BASIS.T) / steps
        levels[rim] = _without_ringing(levels[rim], old[rim])
        coefficients[index] = np.rint(levels).clip(1 - 8 * half, 8 * half - 1)

    def _cell(self, component: int) -> list[int]:
        """The width and height, in pixels, of one of its samples."""
        return np.floor_divide(_unit(self.frame), self.frame.components[component][1:3]).tolist()

    def _component(self, samples: np.ndarray, component: int) -> np.ndarray:
        """One component of decoded samples, centred on zero."""
        half = np.float32(1 << self.frame.bits - 1)
        if self.frame.space not in ("YCbCr", "YCCK") or component == 3:
            return samples[..., component] - half
        rgb = samples - half if self.frame.space == "YCbCr" else half - 1 - samples[..., :3]
        return rgb @ YCC[component]

    def _scan(self, header: bytes, interval: int) -> Scan:
        frame, progressive = self.frame, self.frame.marker == PROGRESSIVE
        first, last, shifts = header[-3:] if progressive else (0, 63, 0)
        if not first <= last <= 63 or (progressive and first == 0 < last) or shifts & 15 > 13:
            raise UnholeError("its JPEG header is damaged")
        names: list[int | None] = [component[0] for component in frame.components]
        (wide, tall), parts, unit = _unit(frame), [], []
        for name, tables in struct.iter_unpack("2B", header[1:-3]):
            component = names.index(name)
            names[component] = None  # some encoders give all components one name
            grid, (_, h, v, _) = self.grids[component], frame.components[component]
            if header[0] == 1:  # a component on its own has no padding to whole units
                grid, h, v = grid[: -(-frame.height * v // (8 * tall)), : -(-frame.width * h // (8 * wide))], 1, 1
            parts.append(grid.reshape(len(grid) // v, v, -1, h).swapaxes(1, 2).reshape(-1, v * h))
            unit += [(component, tables >> 4 & 3, 4 | tables & 3)] * (v * h)
        blocks = np.concatenate(parts, axis=1).ravel()
        interval = interval * len(unit) or len(blocks)
        return Scan(blocks, np.array(unit, np.int64), interval, first, last, shifts > 15, shifts & 15, progressive)


def _unit(frame: Frame) -> tuple[int, int]:
    """The width and height of a minimum coded unit, in blocks."""
    return max(component[1] for component in frame.components), max(component[2] for component in frame.components)


def _touched(changed: np.ndarray, height: int, width: int) -> np.ndarray:
    bands = np.array([changed[top : top + height].any(axis=0) for top in range(0, len(changed), height)])
    return np.logical_or.reduceat(bands, np.arange(0, changed.shape[1], width), axis=1)


def _pooled(blocks: np.ndarray, tall: int, wide: int) -> np.ndarray:
    """The sum of the pixels under each of a block's 64 samples."""
    parts = (blocks[:, y::tall, x::wide] for y in range(tall) for x in range(wide))
    return sum(parts, np.zeros((len(blocks), 8, 8), np.float32)).reshape(-1, 64)


def _without_ringing(levels: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Less faint detail where an edge has left a smooth block: that is the edge's ringing."""
    smooth = (abs(levels[:, 1:]) > 1).sum(axis=1) <= 4
    ringing = (smooth & (abs(levels - old).max(axis=1) > 2))[:, None] & (abs(levels) < FAINT)
    levels[:, 1:][ringing[:, 1:]] = 0
    return levels


def _product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`rows @ matrix` without BLAS, whose threads cost far more than these small products on a busy machine."""
    return np.einsum("ij,j...->i...", rows, np.ascontiguousarray(matrix))


def _huffman_tables(body: bytes) -> dict[int, bytes]:
    tables = {}
    while body:
        end = 17 + sum(body[1:17])
        tables[body[0] >> 2 & 4 | body[0] & 3], body = body[1:end], body[end:]
    return tables


@functools.cache
def _standard_tables() -> dict[int, bytes]:
    """The tables that frames of Motion JPEG leave out, which libjpeg writes by default."""
    from imagecodecs import jpeg8_encode

    sample = bytes(jpeg8_encode(np.zeros((8, 8, 3), np.uint8), optimize=False))
    return _huffman_tables(b"".join(bodies(split(sample), DHT)))
