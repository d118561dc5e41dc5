"""Reading the files that people write, however their editor saved them."""

import codecs
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from igroteka.support.limits import MOST_NESTED, MOST_TEXT_BYTES, MOST_TOML_MARKS
from igroteka.support.mistakes import BadValue
from igroteka.support.values import read_float

# A legacy encoding's no-break space, which may be a letter of the one that was really used.
UNSURE = "\uffff"

_ANY_BYTES = "latin-1"
_NOTHING = {b"", *(getattr(codecs, name) for name in dir(codecs) if name.startswith("BOM"))}
_STRINGS_AND_COMMENTS = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?|#[^\n]*+",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[\w \t-]++){{{MOST_NESTED}}}")

_HINTS = (
    ("[\u2018\u2019\u201c\u201d\xab\xbb]", "; use straight quotes"),
    ("[\xa0\u202f]", "; it has a non-breaking space"),
    (r"\d[, ]\d{3}\b|\.\d{3}\.\d{3}\b", "; write a thousand as 1000 or 1_000"),
    (r"\w +\w+ *=", "; put a name with a space in quotes"),
)


def read_text(path: str | os.PathLike[str], legacy: str | None = None) -> str:
    """A file's text with plain line ends. A `ValueError` names the file and what is wrong.

    `legacy` is the encoding of a file that has no mark and is not UTF-8.
    """
    from bs4.dammit import UnicodeDammit  # slow to import, and most envs read no file

    try:
        with Path(path).open("rb") as file:
            data = file.read(MOST_TEXT_BYTES + 1)
    except OSError as error:
        raise BadValue(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MOST_TEXT_BYTES:
        raise BadValue(f"{path}: is larger than {MOST_TEXT_BYTES // 2**20} MB, which is the limit")
    if data.strip() in _NOTHING:
        raise BadValue(f"{path}: is empty")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", legacy or _ANY_BYTES])
    text = decoded.unicode_markup or ""
    if decoded.original_encoding == _ANY_BYTES:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise BadValue(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8")
    if decoded.original_encoding == legacy:
        text = text.replace("\xa0", UNSURE)
    if "\0" in text:
        raise BadValue(f"{path}: is not text, or is UTF-16 without a mark; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """The tables of a TOML text; `source` names it in a complaint."""
    _check_size(text, source)
    try:
        return tomllib.loads(text, parse_float=read_float)
    except (ValueError, RecursionError) as error:
        raise BadValue(f"{source}: is not valid TOML: {error}{_quote(text, error)}") from None


def _check_size(text: str, source: str) -> None:
    """`tomllib` takes a kilobyte for each table, and time by the square of a key's parts."""
    bare = _STRINGS_AND_COMMENTS.sub("_", text)
    if sum(map(bare.count, ".,=[{")) > MOST_TOML_MARKS:
        raise BadValue(f"{source}: has more keys and values than the limit of {MOST_TOML_MARKS:,}")
    if _LONG_KEY.search(bare):
        raise BadValue(f"{source}: a dotted key has more parts than the limit of {MOST_NESTED}")


def _quote(text: str, error: Exception) -> str:
    """The line that an error is in, and the likely cause."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f": {line[:80]!r}{hint}" if line else ""


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))
