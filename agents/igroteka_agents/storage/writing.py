"""Writing files so that a reader, or a kill, never meets half of one."""

import contextlib
import hashlib
import itertools
import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from igroteka.support.mistakes import BadType, BadValue

PARTIAL = f".{'[0-9a-f]' * 16}.partial"  # what a killed writer leaves behind
_WAITS = (0.01, 0.05, 0.2, 0.75, 2, 2)  # seconds

# By these we know our pictures. The videos' marks come last, so that no converter copies them.
GIF_MARK = b"!\xfe\x08Igroteka\x00;"  # a comment, and the trailer
MP4_MARK = b"\x00\x00\x00\x10freeIgroteka"  # a box that players skip
_PNG_MARK = re.compile(rb"\x89PNG.{,512}tEXtSoftware\x00Igroteka", re.DOTALL)
_PAGE_MARK = re.compile(  # the first pages had no generator, but the same lines around it
    rb'<!doctype html>\s+<html lang="en">\s+<head>\s+<meta charset="utf-8">\s+'
    rb'(<meta name="generator" content="Igroteka">|<meta name="viewport"[^>]+>\s+'
    rb"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    rb"media-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\s+"
    rb'<link rel="icon" href="data:,">)'
)
_VIDEO_MARKS, _SEAL = (GIF_MARK, MP4_MARK), b"<!-- SHA-256 "
_MARKED_BYTES = 1024  # at each end of a file

Place = str | os.PathLike[str]


def path_of(place: Place) -> Path:
    """As a caller gave it. A shell too leaves the `~` of `--out=~/runs` as it is."""
    if not isinstance(place, str | os.PathLike):
        raise BadType(f"expected the path of a file or a folder, not a {type(place).__name__}")
    return Path(os.path.expanduser(place))


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block finishes."""
    target = path.resolve()
    partial, file = _open_beside(path)
    try:
        with naming(path), file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """The system's complaint about an open file does not say which."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename is not None:
            raise
        raise OSError(f"cannot write {path}: {error.strerror}") from error


def _replace(partial: Path, target: Path) -> None:
    """Windows replaces no file that another program has open, as a virus scanner briefly may."""
    for wait in _WAITS:
        with contextlib.suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(wait)
    complaint = f"cannot replace {target}, which another program may have open"
    with contextlib.suppress(OSError):
        spare = partial.rename(next(name for name in numbered(target) if not name.exists()))
        complaint += f"; the new one is {spare}"
    raise OSError(complaint)


@contextlib.contextmanager
def picture_write(path: Path) -> Iterator[BinaryIO]:
    """`atomic_write`, unless someone else's file has come to be there meanwhile."""
    with atomic_write(path) as file:
        yield file
        check_picture(path)


def check_picture(path: Path) -> None:
    """A picture, a video or a page may replace only an empty file, or one that we wrote."""
    check_writable(path)
    if not is_own_picture(path):
        raise BadValue(
            f"{path} is not a picture, a video or a page as Igroteka wrote it, "
            "and would be replaced: choose another name, or delete it"
        )


def is_own_picture(path: Path) -> bool:
    """Or nothing at all. A page that ends in a checksum must still fit it."""
    if not (path.is_file() and (size := path.stat().st_size)):
        return True
    with path.open("rb") as file:
        head = file.read(_MARKED_BYTES)
        file.seek(max(size - _MARKED_BYTES, 0))
        tail = file.read()
    if _PAGE_MARK.match(head) and _SEAL in tail:
        return (whole := path.read_bytes()) == sealed(whole[: whole.rindex(_SEAL)])
    return bool(_PAGE_MARK.match(head) or _PNG_MARK.match(head) or tail.endswith(_VIDEO_MARKS))


def sealed(page: bytes) -> bytes:
    return page + _SEAL + hashlib.sha256(page).hexdigest().encode() + b" -->\n"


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
    partial = path.resolve().with_name(f".{secrets.token_hex(8)}.partial")
    try:
        return partial, partial.open("xb")
    except FileNotFoundError:
        raise OSError(f"cannot write {path}: there is no folder {path.parent}") from None
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
