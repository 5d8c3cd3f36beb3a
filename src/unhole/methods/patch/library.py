"""A folder of photographs, and the index of their gists that is kept in the user's cache.

The index is plain records behind a checksum. A record is found by its file's name, size, times and inode, so that a
file that has changed has none. Only the ranking comes from it: pixels are always read afresh.
"""

import hashlib
import os
from pathlib import Path

import numpy as np

from unhole import threads
from unhole.atomic import publish
from unhole.errors import UnholeError, warn
from unhole.images import read_picture
from unhole.images.codings import white
from unhole.images.formats import SUFFIXES
from unhole.methods.patch.gist import SHAPE, gist
from unhole.pixels import resize
from unhole.runtime.cache import cache_folder

VERSION = 1  # raise it when the gist changes
RECORD = np.dtype([("key", "V32"), ("gist", "<f4", SHAPE)])


def photograph(path: Path, longest: int | None = None) -> tuple[np.ndarray, tuple[int, ...]]:
    """As float32 RGB from 0 to 1, with no side over `longest`; and its own height and width."""
    picture = read_picture(path)
    pixels, shape = picture.pixels, picture.pixels.shape[:2]
    if picture.colour not in ("grey", "rgb") or pixels.dtype.kind not in "buf":
        raise UnholeError(f"Cannot use {path}: it is not a grey or RGB photograph.")
    rgb = pixels[..., :3] if picture.colour == "rgb" else pixels[..., [0, 0, 0]]
    if rgb.dtype not in (np.uint8, np.uint16):
        rgb = np.nan_to_num(rgb).clip(0, white(pixels.dtype)).astype(np.float32)
    if longest is not None and max(shape) > longest:
        rgb = resize(rgb, tuple(max(1, round(side * longest / max(shape))) for side in shape))
    return rgb / np.float32(white(pixels.dtype)), shape


def index(folder: Path) -> tuple[list[Path], np.ndarray]:
    """The photographs in a folder tree and their gists. Files that cannot be read are named, and left out."""
    keys, store = _keys(folder), _store(folder)
    cached, failures = _load(store), {}
    gists = {key: cached[key] for key in keys.values() if key in cached}

    def describe(path: Path) -> None:
        try:
            gists[keys[path]] = gist(photograph(path, 256)[0])
        except UnholeError as error:
            failures[path] = str(error)

    threads.each(describe, [path for path, key in keys.items() if key not in gists])
    if not gists:
        raise UnholeError(" ".join([f"There are no photographs to use in {folder}.", *sorted(failures.values())[:1]]))
    if failures:
        warn(f"Left out of the library: {len(failures)} of {len(keys)} files. {min(failures.values())}")
    if gists.keys() != cached.keys():
        _save(store, gists)
    paths = [path for path, key in keys.items() if key in gists]
    return paths, np.array([gists[keys[path]] for path in paths])


def _keys(folder: Path) -> dict[Path, bytes]:
    """For every picture file that is not hidden, in a fixed order."""
    if not os.path.isdir(folder):  # noqa: PTH112 (the method of Path raises for some bad names)
        raise UnholeError(f"The library {folder} is not a folder.")
    keys = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in SUFFIXES and os.path.isfile(path):  # noqa: PTH113
                status = path.stat()
                facts = str(path.relative_to(folder)), status.st_size, status.st_mtime_ns, status.st_ctime_ns
                keys[path] = hashlib.sha256(ascii((VERSION, *facts, status.st_ino)).encode()).digest()
    return keys


def _store(folder: Path) -> Path:
    return cache_folder("scenes") / hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]


def _load(store: Path) -> dict[bytes, np.ndarray]:
    """Nothing, if the file is missing or damaged."""
    try:
        data = store.read_bytes()
    except OSError:
        return {}
    if hashlib.sha256(data[32:]).digest() != data[:32] or (len(data) - 32) % RECORD.itemsize:
        return {}
    records = np.frombuffer(data[32:], RECORD)
    return dict(zip(records["key"].tolist(), records["gist"], strict=True))


def _save(store: Path, gists: dict[bytes, np.ndarray]) -> None:
    data = np.array(list(gists.items()), RECORD).tobytes()
    try:
        store.parent.mkdir(parents=True, exist_ok=True)
        publish([hashlib.sha256(data).digest(), data], store, overwrite=True)
    except OSError as error:
        warn(f"The library's index cannot be kept in {store.parent} ({error.strerror}), so every run will rebuild it.")
