"""The header of a JPEG XL codestream (ISO/IEC 18181-1). The codec's binding neither tells nor takes what it says."""

from typing import NamedTuple

from unhole.errors import UnholeError
from unhole.images.metadata.profiles import PRIMARIES, from_primaries

Choices = tuple[tuple[int, int], ...]  # two bits choose one: a base, and how many bits are added to it
SIDE: Choices = (1, 9), (1, 13), (1, 18), (1, 30)
ENUM: Choices = (0, 0), (1, 0), (2, 4), (18, 6)
COORDINATE: Choices = (0, 19), (2**19, 19), (2**20, 20), (2**21, 21)
RATIOS = (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)
GREY, XYB, CUSTOM, D65, P3 = 1, 2, 2, 1, 11
WHITES = {D65: (0.3127, 0.329), 10: (1 / 3, 1 / 3), 11: (0.314, 0.351)}
TRANSFERS = 1, 8, 13, 16, 17, 18  # those that it has, numbered as in ITU-T H.273


class Header(NamedTuple):
    width: int
    height: int
    animated: bool = False
    bits: int = 8
    premultiplied: bool = False
    lossy: bool = True  # it is stored as XYB
    cicp: tuple[int, int] | None = None
    icc: bytes | None = b""  # for a colour space that has no number; None if it has a profile, which we cannot read
    colours: str = ""  # the bits that describe it
    places: tuple[int, ...] = ()  # where those of the depth start and end, and where those of the colours start


class _Bits:
    def __init__(self, stream: bytes) -> None:
        self.bits, self.at = "".join(f"{byte:08b}"[::-1] for byte in stream[:2048]), 16

    def take(self, count: int) -> int:
        self.at += count
        if self.at > len(self.bits):
            raise UnholeError("it is cut short")
        return int("0" + self.bits[self.at - count : self.at][::-1], 2)

    def number(self, choices: Choices = ENUM) -> int:
        base, count = choices[self.take(2)]
        return base + self.take(count)

    def size(self, eighths: Choices | None = None, sides: Choices = SIDE) -> tuple[int, int]:
        is_small = self.take(1)

        def side() -> int:
            return 8 * (self.number(eighths) if eighths else self.take(5) + 1) if is_small else self.number(sides)

        height, ratio = side(), self.take(3)
        return height * RATIOS[ratio - 1][0] // RATIOS[ratio - 1][1] if ratio else side(), height

    def depth(self) -> int:
        if not self.take(1):
            return self.number(((8, 0), (10, 0), (12, 0), (1, 6)))
        bits, _ = self.number(((32, 0), (16, 0), (24, 0), (1, 6))), self.take(4)  # a float, and its exponent
        return bits

    def coordinates(self, count: int) -> tuple[float, ...]:
        packed = [self.number(COORDINATE) for _ in range(count)]
        return tuple((value >> 1 ^ -(value & 1)) / 10**6 for value in packed)


def read_header(stream: bytes) -> Header:
    fields = _Bits(stream)
    width, height = fields.size()
    if fields.take(1):  # all is as by default
        return Header(width, height)
    if fields.take(1):
        fields.take(3)  # the orientation, which the decoder applies
        if fields.take(1):
            fields.size()  # at which to show it
        if fields.take(1):
            fields.size(((16, 0), (32, 0), (1, 5), (33, 9)), ((1, 6), (65, 8), (321, 10), (1345, 12)))  # of a preview
        if fields.take(1):
            return Header(width, height, animated=True)
    first, bits, last, _ = fields.at, fields.depth(), fields.at, fields.take(1)
    extras, premultiplied = fields.number(((0, 0), (1, 0), (2, 4), (1, 12))), 0
    if extras and not fields.take(1):
        extras += fields.number()  # alpha is kind 0
        fields.depth()
        fields.number(((0, 0), (3, 0), (4, 0), (1, 3)))
        fields.take(8 * fields.number(((0, 0), (0, 4), (16, 5), (48, 10))))  # its name
        premultiplied = fields.take(1)
    if extras > 1:
        raise UnholeError("JPEG XL with channels besides colour and alpha is not supported")
    lossy, start = fields.take(1), fields.at
    cicp, icc = _colour_space(fields)
    colours, places = fields.bits[start : fields.at], (first, last, start)
    return Header(width, height, False, bits, bool(premultiplied), bool(lossy), cicp, icc, colours, places)


def _colour_space(fields: _Bits) -> tuple[tuple[int, int] | None, bytes | None]:
    if fields.take(1):
        return None, b""
    if fields.take(1) or (space := fields.number()) >= XYB:
        return None, None
    white = fields.number()
    point = fields.coordinates(2) if white == CUSTOM else WHITES[white]
    number = 1 if space == GREY else fields.number()
    number = 12 if number == P3 else number
    primaries = fields.coordinates(6) if number == CUSTOM else PRIMARIES[number]
    gamma = 10**7 / fields.take(24) if fields.take(1) else None
    transfer, _ = 0 if gamma else fields.number(), fields.number()
    if white == D65 and number != CUSTOM and not gamma:
        return None if (number, transfer) == (1, 13) else (number, transfer), b""
    return None, from_primaries(point, primaries, transfer, gamma)


def colour_bits(cicp: tuple[int, int], *, grey: bool) -> str:
    """How a header describes a colour space; nothing if it has no number for it."""

    def enum(value: int) -> str:
        choice = min(value, 2) + (value >= 18)
        return f"{choice:02b}"[::-1] + f"{value - ENUM[choice][0]:06b}"[::-1][: ENUM[choice][1]]

    primaries, transfer = {1: 1, 2: 1, 9: 9, 12: P3}.get(cicp[0]), {2: 13, 6: 1, 14: 1, 15: 1}.get(cicp[1], cicp[1])
    if primaries is None or transfer not in TRANSFERS:
        return ""
    return "00" + enum(grey) + enum(D65) + enum(primaries) * (not grey) + "0" + enum(transfer) + enum(1)


def relabelled(stream: bytes, depth: int | None, colours: str) -> bytes:
    """The encoder's codestream with another colour space and depth of integers. Frames follow at a whole byte."""
    header, bits = read_header(stream), _Bits(stream).bits
    if not header.places:  # 8 bits of sRGB
        return stream
    (first, last, start), end = header.places, header.places[2] + len(header.colours)
    if bits[end : end + 3] != "001":  # no extensions, and the usual transforms
        raise UnholeError("this version of the JPEG XL encoder writes a header that is not understood")
    samples = bits[first:last] if depth is None else "011" + f"{depth - 1:06b}"[::-1]
    head = bits[:first] + samples + bits[last:start] + colours + "001"
    return int(head[::-1], 2).to_bytes(-(-len(head) // 8), "little") + stream[-(-(end + 3) // 8) :]
