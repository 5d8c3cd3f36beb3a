"""Colour profiles."""

import re
import struct

import numpy as np

GREY_NAME = "sRGB primaries, with a grey profile's curve"
# Red, green and blue as x and y, by their number in ITU-T H.273. All have the white of D65.
PRIMARIES = {
    1: (0.64, 0.33, 0.3, 0.6, 0.15, 0.06),
    5: (0.64, 0.33, 0.29, 0.6, 0.15, 0.06),
    6: (0.63, 0.34, 0.31, 0.595, 0.155, 0.07),
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    12: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
}
D65 = 0.3127, 0.329
GAMMAS, PQ, HLG = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}, 16, 18  # viewers show the other transfer functions as sRGB's


def for_rgb(icc: bytes) -> bytes:
    """A profile for a picture that has gained colour. A grey one becomes RGB, and shows greys as it did."""
    if icc[16:20] != b"GRAY":
        return icc
    if not (curve := _tags(icc).get(b"kTRC")):
        return b""
    return _profile(PRIMARIES[1], curve, GREY_NAME, {})


def from_codes(codes: tuple[int, int] | None) -> bytes:
    """A profile for primaries and a transfer function as ITU-T H.273 numbers them; none for sRGB.

    Its `cicp` tag holds the numbers. For viewers that read only its curve, HDR is clipped at paper white.
    """
    primaries, transfer = codes or (1, 13)
    if primaries in (1, 2) and transfer not in (*GAMMAS, PQ, HLG):
        return b""
    curve = _curve(light(np.linspace(0, 1, 1024), transfer))
    more = {b"cicp": struct.pack(">4s4x4B", b"cicp", primaries, transfer, 0, 1)}
    return _profile(PRIMARIES.get(primaries, PRIMARIES[1]), curve, f"ITU-T H.273 {primaries}/{transfer}", more)


def from_primaries(white: tuple[float, ...], primaries: tuple[float, ...], transfer: int, gamma: float | None) -> bytes:
    """A profile for a colour space that has no number. A gamma takes the place of the transfer function."""
    signal = np.linspace(0, 1, 1024)
    return _profile(primaries, _curve(signal**gamma if gamma else light(signal, transfer)), "Custom RGB", {}, white)


def to_srgb(primaries: int) -> np.ndarray:
    """The matrix that takes linear colours with these primaries to sRGB's."""

    def to_xyz(number: int) -> np.ndarray:
        x, y = np.reshape([*PRIMARIES[number], *D65], (4, 2)).T
        points = np.array([x, y, 1 - x - y]) / y
        return points[:, :3] * np.linalg.solve(points[:, :3], points[:, 3])

    return np.linalg.solve(to_xyz(1), to_xyz(primaries))


def is_srgb(icc: bytes) -> bool:
    """Whether nothing is lost by leaving a profile out: there is none, or it has sRGB's name and is not linear."""
    name = _tags(icc).get(b"desc", b"").replace(b"\0", b"").lower()
    return not icc or (b"srgb" in name and not re.search(b"linear|g10|primaries", name))


def _curve(levels: np.ndarray) -> bytes:
    return struct.pack(">4s4xI", b"curv", len(levels)) + np.rint(65535 * levels.clip(0, 1)).astype(">u2").tobytes()


def light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """With 1 as paper white, which for HDR is that of ITU-R BT.2408."""
    if transfer == PQ:
        root = signal ** (32 / 2523)
        return ((root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305) * 10_000 / 203
    if transfer == HLG:
        high = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return (np.where(signal <= 0.5, signal**2 / 3, high) / 0.265) ** 1.2
    if transfer in GAMMAS:
        return signal ** GAMMAS[transfer]
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _profile(
    primaries: tuple[float, ...],
    curve: bytes,
    name: str,
    more: dict[bytes, bytes],
    white: tuple[float, ...] = D65,
) -> bytes:
    from imagecodecs import cms_profile

    model, text = cms_profile("rgb", whitepoint=white, primaries=primaries, gamma=1), name.encode("utf-16-be")
    tags = _tags(model) | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve) | more
    tags[b"desc"] = struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", len(text), 28) + text
    start, table, body = 132 + 12 * len(tags), b"", b""
    for tag, value in tags.items():
        table += struct.pack(">4sII", tag, start + len(body), len(value))
        body += value + bytes(-len(value) % 4)
    header = model[4:24] + struct.pack(">3H6x", 2000, 1, 1) + model[36:128]  # one date, so one picture gives one file
    return (start + len(body)).to_bytes(4) + header + len(tags).to_bytes(4) + table + body


def _tags(icc: bytes) -> dict[bytes, bytes]:
    count = max(0, min(int.from_bytes(icc[128:132]), (len(icc) - 132) // 12, 100))
    entries = struct.iter_unpack(">4sII", icc[132 : 132 + 12 * count])
    return {name: icc[start : start + size] for name, start, size in entries if start + size <= len(icc)}
