"""Reading the files that people write, however their editor saved them."""

import codecs
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from igroteka.mistakes import BadValue

MAX_BYTES = 16 * 2**20

# UTF-32 comes first, as its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)

_HINTS = (
    ("[\u2018\u2019\u201c\u201d\xab\xbb]", "; use straight quotes"),
    ("[\xa0\u202f]", "; it has a non-breaking space"),
    (r"\d[, ]\d{3}\b", "; write a thousand as 1000 or 1_000"),
    (r"\w +\w+ *=", "; put a name with a space in quotes"),
)


def read_text(path: str | os.PathLike[str], legacy: str | None = None) -> str:
    """A file's text with plain line ends. A `ValueError` names the file and what is wrong.

    `legacy` is the encoding of a file that has no mark and is not UTF-8.
    """
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadValue(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise BadValue(f"{path}: is larger than {MAX_BYTES // 2**20} MB")
    text = _decode(data, str(path), legacy)
    if "\0" in text:
        raise BadValue(f"{path}: is not text, or is UTF-16 without a mark; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """The tables of a TOML text; `source` names it in a complaint."""
    try:
        return tomllib.loads(text, parse_float=_number)
    except (ValueError, RecursionError) as error:
        raise BadValue(f"{source}: is not valid TOML: {error}{_quote(text, error)}") from None


def _number(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        raise BadValue(f"{text} could be {text[:-4]} or {text[:-4]}000; write one of those")
    return float(text)


def _quote(text: str, error: Exception) -> str:
    """The line that an error is in, and the likely cause."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f": {line[:80]!r}{hint}" if line else ""


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def _decode(data: bytes, source: str, legacy: str | None) -> str:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    body = data.removeprefix(mark)
    try:
        return body.decode(encoding)
    except UnicodeDecodeError as error:
        if legacy and not mark:
            return body.decode(legacy)
        line = body[: error.start].decode(encoding).count("\n") + 1
        raise BadValue(
            f"{source}: line {line} is not {encoding.upper()} text; save the file as UTF-8"
        ) from None
