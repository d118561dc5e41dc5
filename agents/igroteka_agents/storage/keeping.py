"""Files of ours that people edit, such as a table of results. An edited one is never lost."""

import hashlib
import warnings
from pathlib import Path

from igroteka_agents.storage.writing import atomic_write, numbered


def write_keeping_edits(path: Path, data: bytes) -> None:
    """A hidden file beside it has the checksums of what was written last."""
    before = path.read_bytes() if path.is_file() else data
    if before != data and not is_as_written(path):
        set_aside(path, "is not as it was written" if was_edited(path) else "may have been edited")
    with atomic_write(_checksums(path)) as file:  # a kill may leave either text in place
        file.write(b"\n".join(map(_checksum, (before, data) if path.exists() else (data,))))
    with atomic_write(path) as file:
        file.write(data)


def is_as_written(path: Path) -> bool:
    known = _checksums(path)
    return known.is_file() and _checksum(path.read_bytes()) in known.read_bytes().split()


def was_edited(path: Path) -> bool:
    """As far as is known: a file of release 0.1.0 has no checksum."""
    return _checksums(path).is_file() and not is_as_written(path)


def set_aside(path: Path, cause: str) -> None:
    names = numbered(path.with_stem(f"{path.stem}-kept"))
    kept = path.rename(next(name for name in names if not name.exists()))
    warnings.warn(f"{path} {cause}, so it is kept as {kept}", stacklevel=1)


def _checksums(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
