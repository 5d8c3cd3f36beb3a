"""How the samples in a file become pixels, and how filled pixels become samples again."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Coding(Protocol):
    """Both directions work on arrays whose last axis is the channel."""

    def expand(self, samples: np.ndarray) -> np.ndarray: ...

    def store(self, pixels: np.ndarray) -> np.ndarray: ...


def white(dtype: np.dtype) -> int:
    """The value of white, and of opaque alpha."""
    return int(np.iinfo(dtype).max) if dtype.kind in "iu" else 1


def pack_rows(samples: np.ndarray, bits: int) -> np.ndarray:
    """Rows of bytes holding `bits` for each sample, the highest bit first."""
    rows = samples.reshape(len(samples), -1)
    if bits == 1:
        return np.packbits(rows, axis=1)
    if bits % 8 == 0:
        return np.ascontiguousarray(rows, f">u{bits // 8}").view(np.uint8)
    places = np.arange(bits, dtype=np.uint8)[::-1]
    return np.packbits((rows[..., None] >> places & 1).reshape(len(rows), -1), axis=1)


@dataclass
class Palette:
    """Samples are indices into `table`, which has a row of grey or RGB, and perhaps alpha, for each."""

    table: np.ndarray

    @classmethod
    def ramp(cls, bits: int) -> "Palette":
        """Grey of fewer than eight bits."""
        return cls(np.linspace(0, 255, 1 << bits).round().astype(np.uint8)[:, None])

    @classmethod
    def of(cls, rgb: np.ndarray, alpha: np.ndarray | None = None) -> "Palette":
        """A palette with only the channels it needs. Entries beyond the end of `alpha` are opaque."""
        table = rgb[:, :1] if (rgb == rgb[:, :1]).all() else rgb
        if alpha is not None and (alpha[: len(rgb)] < 255).any():
            table = np.column_stack([table, np.pad(alpha, (0, len(rgb)), constant_values=255)[: len(rgb)]])
        return cls(table)

    @property
    def rgb(self) -> np.ndarray:
        return self.table[:, :3] if self.table.shape[1] >= 3 else self.table[:, [0, 0, 0]]

    @property
    def has_alpha(self) -> bool:
        return self.table.shape[1] in (2, 4)

    def is_ramp(self, bits: int) -> bool:
        return np.array_equal(self.table, self.ramp(bits).table)

    def expand(self, samples: np.ndarray) -> np.ndarray:
        # Viewers show an index past the end of the table as black. One item a row makes the look-up a plain copy.
        table = np.ascontiguousarray(np.pad(self.table, ((0, max(0, 256 - len(self.table))), (0, 0))))
        if table.shape == (256, 1) and samples.dtype == table.dtype == np.uint8:  # as in most masks; ten times faster
            looked_up = bytearray(samples[..., 0].tobytes()).translate(table.tobytes())
            return np.frombuffer(looked_up, np.uint8).reshape(*samples.shape[:-1], 1)
        rows = table.view(f"V{table.shape[1] * table.itemsize}")[:, 0]
        return np.ascontiguousarray(rows[samples[..., :1]]).view(table.dtype)

    def store(self, pixels: np.ndarray) -> np.ndarray:
        table = self._seen(self.table)
        lengths = (table**2).sum(axis=1) / 2
        parts = np.array_split(pixels, 1 + len(pixels) * len(table) // 2**20)
        return np.concatenate([(lengths - self._seen(part) @ table.T).argmin(axis=1) for part in parts])[:, None]

    def _seen(self, colours: np.ndarray) -> np.ndarray:
        """Colours weighted by their alpha, so that the colour of a transparent entry counts for nothing."""
        seen = colours / white(self.table.dtype)
        if self.has_alpha:
            seen[:, :-1] *= seen[:, -1:]
            seen[:, -1] *= 2
        return seen


@dataclass
class Widened:
    """Samples of 9 to 15 bits, stretched over the whole range of uint16."""

    bits: int

    def expand(self, samples: np.ndarray) -> np.ndarray:
        return samples << (16 - self.bits) | samples >> (2 * self.bits - 16)

    def store(self, pixels: np.ndarray) -> np.ndarray:
        return np.rint(pixels * (((1 << self.bits) - 1) / 65535)).astype(np.uint16)


@dataclass
class ColourKey:
    """One colour stands for transparent. Pixels get an alpha channel."""

    key: np.ndarray

    def expand(self, samples: np.ndarray) -> np.ndarray:
        opaque = (samples != self.key).any(axis=-1, keepdims=True)
        return np.concatenate([samples, opaque * samples.dtype.type(white(samples.dtype))], axis=-1)

    def store(self, pixels: np.ndarray) -> np.ndarray:
        samples = pixels[:, :-1].copy()
        samples[(samples == self.key).all(axis=1), -1] ^= 1
        samples[pixels[:, -1] <= white(pixels.dtype) // 2] = self.key
        return samples


@dataclass
class Flipped:
    """Each channel has the given bits flipped: all where zero is white, the sign where Lab is signed."""

    flips: np.ndarray

    def expand(self, samples: np.ndarray) -> np.ndarray:
        return samples ^ self.flips

    store = expand


@dataclass
class Premultiplied:
    """The first `colours` channels are stored multiplied by channel `alpha`."""

    colours: int
    alpha: int

    def expand(self, samples: np.ndarray) -> np.ndarray:
        opacity = self._opacity(samples)
        return self._scaled(samples, 1 / np.where(opacity > 0, opacity, 1))

    def store(self, pixels: np.ndarray) -> np.ndarray:
        return self._scaled(pixels, self._opacity(pixels))

    def _opacity(self, values: np.ndarray) -> np.ndarray:
        return values[..., self.alpha] / np.float32(white(values.dtype))

    def _scaled(self, values: np.ndarray, factor: np.ndarray) -> np.ndarray:
        result = values.copy()
        for channel in range(self.colours):
            with np.errstate(over="ignore", invalid="ignore"):  # a glow may have next to no alpha
                plane = values[..., channel] * factor
            if values.dtype.kind == "f":
                result[..., channel] = plane.clip(np.finfo(values.dtype).min, np.finfo(values.dtype).max)
            else:
                result[..., channel] = np.rint(plane).clip(max=white(values.dtype))
        return result
