"""Writing files so that a reader, or a kill, never meets half of one."""

import contextlib
import itertools
import json
import os
import secrets
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any, BinaryIO

from igroteka.registry import suggestion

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


def shipped_file(name: str) -> Path:
    """A TOML file of `configs/`, such as `battles/siege`."""
    return _shipped_folder() / f"{name}.toml"


def file_or_shipped(path: Path, folder: str = "") -> Path:
    """`path`, unless it is no file but the name of one that ships in this folder of `configs/`."""
    shipped = {file.stem: file for file in (_shipped_folder() / folder).glob("*.toml")}
    if path.is_file() or (path.exists() and str(path) not in shipped):
        return path
    if str(path) not in shipped and (hint := suggestion(str(path), shipped)):
        raise ValueError(f"{path}: there is no such file or example{hint}")
    return shipped.get(str(path), path)


def _shipped_folder() -> Path:
    return Path(str(resources.files("igroteka_configs")))
