"""Write a file whole or not at all."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from unhole.errors import UnholeError

EXISTS = "it exists already; use --overwrite (overwrite=True) to replace it"
LEFTOVERS = ".unhole-*.tmp"  # what a killed writer leaves behind


def publish(pieces: Iterable[bytes], path: Path, *, overwrite: bool) -> None:
    with publishing(path, overwrite=overwrite) as file:
        file.writelines(pieces)


@contextlib.contextmanager
def publishing(path: Path, *, overwrite: bool) -> Iterator[IO[bytes]]:
    """A file that gets this name only if the block ends without an error."""
    temporary = path.with_name(LEFTOVERS.replace("*", os.urandom(8).hex()))
    try:
        with temporary.open("xb") as file:
            with contextlib.suppress(OSError):  # there is no old file, or the disk knows no permissions
                shutil.copymode(path, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            try:
                path.hardlink_to(temporary)  # unlike a rename, this fails if the name has been taken
                return
            except OSError:  # taken, or a disk without links, such as a memory card: claim the name first
                path.touch(exist_ok=False)
        temporary.replace(path)
    except FileExistsError as error:
        raise UnholeError(EXISTS) from error
    finally:
        temporary.unlink(missing_ok=True)
