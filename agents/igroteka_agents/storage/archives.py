"""Policies, checkpoints and replays are each an `.npz` of plain arrays with a JSON header."""

import contextlib
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from igroteka.support.documents import Document
from igroteka.support.mistakes import BadValue
from igroteka_agents.limits import MOST_ARRAYS, MOST_HEADER_CHARACTERS
from igroteka_agents.storage.formats import D, Format
from igroteka_agents.storage.writing import atomic_write, check_writable

Arrays = dict[str, NDArray[Any]]

_CHARACTER_BYTES = 4  # in NumPy's strings


def write_archive(path: Path, form: Format, header: Document, arrays: Arrays) -> None:
    text = np.array(json.dumps(form.stamp(header)))
    with atomic_write(path) as file:
        np.savez_compressed(file, allow_pickle=False, header=text, **arrays)


def read_archive(path: Path, form: Format, kind: type[D]) -> tuple[D, Arrays]:
    """Nothing is unpickled, so a file cannot run code."""
    with _opened(path, form) as archive:
        text = str(archive["header"])
        arrays = {name: np.asarray(archive[name]) for name in archive.files if name != "header"}
    return form.parse(kind, text, path), arrays


def check_replaceable(path: Path, form: Format) -> None:
    """Refuse to write over anything but an empty file, or one of the same format."""
    check_writable(path)
    if path.exists() and path.stat().st_size and not has_format(path, form):
        raise BadValue(f"{path} is not a {form.name}, and would be replaced: choose another name")


def has_format(path: Path, form: Format) -> bool:
    with contextlib.suppress(BadValue), _opened(path, form) as archive:
        return bool(json.loads(str(archive["header"]))["format"] == form.label)
    return False


def check_unpacked(file: BinaryIO, most_bytes: int, source: object) -> None:
    """By the sizes in a zip file's directory, beyond which `zipfile` reads nothing."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    file.seek(0)
    if (size := sum(member.file_size for member in members)) > most_bytes:
        size, most = size // 2**20, most_bytes // 2**20
        raise BadValue(f"{source}: unpacks to {size:,} MB, and the limit is {most:,} MB")
    if len(members) > MOST_ARRAYS:
        raise BadValue(f"{source}: has {len(members):,} parts, and the limit is {MOST_ARRAYS:,}")
    headers = (each.file_size for each in members if each.filename in ("header", "header.npy"))
    if sum(headers) > _CHARACTER_BYTES * MOST_HEADER_CHARACTERS:
        raise BadValue(
            f"{source}: its header is over the limit of {MOST_HEADER_CHARACTERS:,} characters"
        )


@contextlib.contextmanager
def _opened(path: Path, form: Format) -> Iterator[Any]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadValue(f"{path}: cannot be read: {error.strerror}") from None
    try:
        with file:
            if not file.peek(1):
                raise BadValue(f"{path}: is empty, and so is not an Igroteka {form.name} file")
            check_unpacked(file, form.most_bytes, path)
            with np.load(file, allow_pickle=False) as archive:
                yield archive
    except BadValue:
        raise
    except Exception as error:  # zipfile, zlib and NumPy have a dozen kinds for a damaged file
        raise form.foreign(path) from error
