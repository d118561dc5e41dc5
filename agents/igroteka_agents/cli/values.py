"""Values as people type them on a command line: JSON, whose quotes may be left out."""

import contextlib
import json
import re
from typing import Any

from igroteka.support.limits import MOST_NESTED
from igroteka.support.mistakes import BadValue
from igroteka.support.values import read_float

_WORDS = {"true": True, "false": False, "null": None, "None": None}
_NUMBER = re.compile(r"[+-]?(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_PIECE = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|.""", re.DOTALL)


def parse_value(text: str, depth: int = 0) -> Any:
    """Such as `3`, `true`, `maze`, `[arena,maze]` or `{lines:1}`. Anything else is text."""
    word = text.strip()
    if depth > MOST_NESTED:
        raise BadValue(f"a value is nested deeper than the limit of {MOST_NESTED}")
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(word, parse_float=read_float)
    ends, inner = word[:1] + word[1:][-1:], word[1:-1]
    items = [item.strip() for item in split_values(inner) if item.strip()]
    if ends in ("[]", "()"):
        return [parse_value(item, depth + 1) for item in items]
    if ends == "{}":
        return dict(_pair(item, depth + 1) for item in items)
    if ends == "''":
        return inner
    if _NUMBER.fullmatch(word) and not re.match(r"0\d", word):
        return read_float(word) if re.search("[.eE]", word) else int(word)
    return _WORDS.get(word, _WORDS.get(word.lower(), text))


def split_values(text: str) -> list[str]:
    """At the commas that are outside brackets and quotes."""
    words, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in ("[", "{", "(")) - (piece in ("]", "}", ")"))
        if piece == "," and depth <= 0:
            words.append("")
        else:
            words[-1] += piece
    return words


def _pair(item: str, depth: int) -> tuple[str, Any]:
    key, *value = re.split("[:=]", item, maxsplit=1)
    if not value:
        raise BadValue(f"a table is written {{key:value,key:value}}, but {item!r} has no value")
    return key.strip().strip("\"'"), parse_value(value[0].strip(), depth)
