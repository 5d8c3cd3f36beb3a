"""Huffman coding of JPEG scans (ITU-T T.81, annexes F and G), between bytes and quantised coefficients.

No library with wheels offers this for every kind of JPEG. Coefficients are in zigzag order, 64 to a block.
Tables 0-3 are for DC and 4-7 for AC.
"""

import heapq
import re
from typing import NamedTuple

import numpy as np

from unhole.errors import UnholeError
from unhole.kernels import kernel

# A token is 12 bits of table and symbol, 4 bits for how many plain bits follow, and those bits.
PLAIN, RESTART = 8 << 28, 9 << 28


class Scan(NamedTuple):
    blocks: np.ndarray  # the index of each block, in the order of coding
    unit: np.ndarray  # component, DC table and AC table of each block in one minimum coded unit
    interval: int  # blocks between restarts
    first: int
    last: int
    refines: bool
    shift: int
    progressive: bool


def decode_scan(data: bytes, scan: Scan, tables: dict[int, bytes], coefficients: np.ndarray) -> None:
    """Add one scan to `coefficients`. A table is its sixteen counts and its symbols, as in the file."""
    pieces = [piece.replace(b"\xff\0", b"\xff") for piece in re.split(rb"\xff[\xd0-\xd7]", data)]
    starts = np.cumsum([0, *map(len, pieces)], dtype=np.int64) * 8
    lookup = np.zeros((8, 1 << 16), np.uint16)
    for number in np.unique(scan.unit[:, 1:]).tolist():
        for symbol, length, code in _codes(tables.get(number, b"")):
            lookup[number, code << 16 - length : code + 1 << 16 - length] = length << 8 | symbol
    stream = np.frombuffer(b"".join(pieces) + bytes(1024), np.uint8)  # a block is checked only after it is read
    if len(pieces) * scan.interval < len(scan.blocks) or not _decode(stream, starts, lookup, coefficients, scan):
        raise UnholeError("its JPEG data is damaged or cut short")


def encode_scan(scan: Scan, tables: dict[int, bytes], coefficients: np.ndarray) -> tuple[dict[int, bytes], bytes]:
    """The tables used, and the coded scan. A given table is replaced only if it lacks a symbol."""
    room = np.count_nonzero(coefficients[:, scan.first : scan.last + 1]) + 6 * len(scan.blocks)
    tokens, counts = np.empty(room, np.uint32), np.zeros(10 << 8, np.int64)
    tokens = tokens[: _tokenise(tokens, counts, coefficients, scan)]
    used, codes = {}, np.zeros((10, 256), np.int64)
    for number, count in enumerate(counts.reshape(10, 256)[:8]):
        if count.any():
            fits = set(np.flatnonzero(count).tolist()) <= set(tables[number][16:])
            used[number] = tables[number] if fits else _best_table(count)
            for symbol, length, code in _codes(used[number]):
                codes[number, symbol] = code << 8 | length
    out = np.empty(8 * len(tokens) + 2, np.uint8)
    return used, out[: _pack(tokens, codes.ravel(), out)].tobytes()


def _codes(table: bytes) -> list[tuple[int, int, int]]:
    """The symbol, length and code of each entry."""
    lengths = [length for length, count in enumerate(table[:16], 1) for _ in range(count)]
    codes, position = [], 0
    for symbol, length in zip(table[16:], lengths, strict=True):
        codes.append((symbol, length, position >> 16 - length))
        position += 1 << 16 - length
    return codes


def _best_table(counts: np.ndarray) -> bytes:
    # Symbol 256 takes the code of all ones, which JPEG forbids.
    heap = sorted([(0, [256]), *((int(counts[symbol]), [int(symbol)]) for symbol in np.flatnonzero(counts))])
    lengths = np.zeros(257, int)
    while len(heap) > 1:
        (a, left), (b, right) = heapq.heappop(heap), heapq.heappop(heap)
        lengths[left + right] += 1
        heapq.heappush(heap, (a + b, left + right))
    if lengths.max() > 16:
        return _best_table((counts + 1) // 2)
    symbols = sorted(np.flatnonzero(counts).tolist(), key=lengths.__getitem__)
    return bytes(np.bincount(lengths[symbols], minlength=17)[1:].tolist() + symbols)


@kernel
def _peek(stream: np.ndarray, position: int, count: int) -> int:
    """Up to 16 bits from a bit position."""
    at = np.uint64(position >> 3)
    window = np.int64(stream[at]) << 16 | np.int64(stream[at + np.uint64(1)]) << 8 | np.int64(stream[at + np.uint64(2)])
    return window >> 24 - (position & 7) - count & (1 << count) - 1  # type: ignore[return-value]


@kernel
def _decode(stream: np.ndarray, starts: np.ndarray, lookup: np.ndarray, coefficients: np.ndarray, scan: Scan) -> bool:
    blocks, unit, interval, first, last, refines, shift, progressive = scan
    previous = np.empty(4, np.int64)
    position = end = empty = 0  # `empty` counts the blocks left in an end-of-band run
    for n in range(len(blocks)):
        if n % interval == 0:
            position, end, empty = starts[n // interval], starts[n // interval + 1], 0
            previous[0] = previous[1] = previous[2] = previous[3] = 0
        block, slot, k = blocks[n], n % len(unit), first
        if refines and first == 0:
            coefficients[block, 0] |= _peek(stream, position, 1) << shift
            position += 1
            k = 1
        while k <= last:
            zeros, value = 64, 0
            if empty == 0:
                entry = int(lookup[unit[slot, 2 if k else 1], _peek(stream, position, 16)])
                if entry == 0:
                    return False
                position += entry >> 8
                zeros, size = entry >> 4 & 15, entry & 15
                if k and size == 0 and zeros < 15:
                    size = zeros if progressive else 0
                    empty, zeros = (1 << size) + _peek(stream, position, size), 64
                elif size:
                    value = _peek(stream, position, size)
                    value -= ((value >> size - 1) ^ 1) * ((1 << size) - 1)
                position += size
            if k == 0:
                previous[unit[slot, 0]] += value
                zeros, value = 0, previous[unit[slot, 0]]
            if not refines:
                k += zeros
            while refines and k <= last and (zeros or coefficients[block, k]):
                if coefficients[block, k]:
                    step = _peek(stream, position, 1) << shift
                    coefficients[block, k] += step if coefficients[block, k] > 0 else -step
                    position += 1
                else:
                    zeros -= 1
                k += 1
            if value:
                if k > last:
                    return False
                coefficients[block, k] = value << shift
            k += 1
        if empty:
            empty -= 1
        if position > end:
            return False
    return True


@kernel
def _token(symbol: int, value: int) -> int:
    """A symbol completed by the size of a value, and the value's bits."""
    size = 0
    while abs(value) >> size:
        size += 1
    return (symbol | size) << 20 | size << 16 | (value - (value < 0)) & (1 << size) - 1


@kernel
def _tokenise(tokens: np.ndarray, counts: np.ndarray, coefficients: np.ndarray, scan: Scan) -> int:
    """A symbol comes before the correction bits that it passes, so its place is kept and filled in later."""
    blocks, unit, interval, first, last, refines, shift, progressive = scan
    previous = np.empty(4, np.int64)
    size = empty = run_place = 0
    for n in range(len(blocks)):
        if n % interval == 0:
            previous[0] = previous[1] = previous[2] = previous[3] = empty = 0
            if n:
                tokens[size] = RESTART | (n // interval - 1) & 7
                size += 1
        block, slot, start = blocks[n], n % len(unit), first
        if first == 0:
            value = coefficients[block, 0] >> shift
            if refines:
                tokens[size] = PLAIN | 1 << 16 | value & 1
            else:
                tokens[size] = _token(unit[slot, 1] << 8, value - previous[unit[slot, 0]])
            previous[unit[slot, 0]] = value
            size += 1
            start = 1
        table, final = unit[slot, 2] << 8, last  # `final` is the last coefficient that becomes non-zero here
        while final >= start:
            level = abs(coefficients[block, final]) >> shift
            if level == 1 or (level and not refines):
                break
            final -= 1
        place, zeros = -1, 0
        for k in range(start, final + 1):
            if place < 0:
                place, zeros, empty = size, 0, 0
                size += 1
            level = abs(coefficients[block, k]) >> shift
            if refines and level > 1:
                tokens[size] = PLAIN | 1 << 16 | level & 1
                size += 1
            elif level or zeros == 15:
                tokens[place] = _token(table | zeros << 4, level if coefficients[block, k] > 0 else -level)
                place = -1
            else:
                zeros += 1
        if final < last:
            if empty == 0:
                run_place = size
                size += 1
            empty += 1
            bits = (_token(table, empty) >> 16 & 15) - 1
            tokens[run_place] = (table | bits << 4) << 20 | bits << 16 | empty - (1 << bits)
            if empty == 0x7FFF or not progressive:
                empty = 0
            for k in range(final + 1, last + 1 if refines else 0):
                level = abs(coefficients[block, k]) >> shift
                if level:
                    tokens[size] = PLAIN | 1 << 16 | level & 1
                    size += 1
    for n in range(size):
        counts[tokens[n] >> 20] += 1
    return size


@kernel
def _pack(tokens: np.ndarray, codes: np.ndarray, out: np.ndarray) -> int:
    size = held = count = 0
    for n in range(len(tokens) + 1):
        token = np.int64(tokens[n]) if n < len(tokens) else RESTART
        if token >= RESTART:
            length, bits = -count & 7, (1 << (-count & 7)) - 1
        else:
            code, extra = codes[token >> 20], token >> 16 & 15
            length, bits = (code & 255) + extra, code >> 8 << extra | token & 0xFFFF
        held, count = (held & 255) << length | bits, count + length
        while count >= 8:
            count -= 8
            out[size], out[size + 1] = held >> count & 255, 0
            size += 2 if out[size] == 255 else 1
        if token >= RESTART and n < len(tokens):
            out[size], out[size + 1] = 0xFF, 0xD0 | token & 7
            size += 2
    return size
