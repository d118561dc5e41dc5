"""Writing files so that a reader, or a kill, never meets half of one."""

import contextlib
import itertools
import json
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

PARTIAL = ".*.partial"  # what a killed writer leaves behind


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block finishes."""
    target = path.resolve()
    partial, file = _open_beside(path)
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work that `path` is to hold."""
    partial, file = _open_beside(path)
    file.close()
    partial.unlink()


def write_json(path: Path, document: Any) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(document, indent=2).encode() + b"\n")


def numbered(path: Path) -> Iterator[Path]:
    """`path`, then the same name with -2, -3 and so on."""
    yield path
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def _open_beside(path: Path) -> tuple[Path, BinaryIO]:
    if path.exists() and not path.is_file():
        raise OSError(f"cannot write {path}: it is not a plain file")
    partial = path.resolve().with_name(PARTIAL.replace("*", secrets.token_hex(8)))
    try:
        return partial, partial.open("xb")
    except FileNotFoundError:
        raise OSError(f"cannot write {path}: there is no folder {path.parent}") from None
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
