"""Callers' values as plain Python holds them, and their names as we spell them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

from igroteka.support.limits import MOST_LANES, MOST_NESTED
from igroteka.support.mistakes import BadValue

_ATOMS = frozenset({int, float, bool, str, bytes, type(None)})


class Thousand(float):
    """Such as 1.000, which is how half of Europe writes a thousand."""


def read_float(text: str) -> float:
    """A typed number. One that may be a thousand is marked, for where a whole one is wanted."""
    return Thousand(text) if re.fullmatch(r"[+-]?[1-9]\d{0,2}\.000", text) else float(text)


def thousand_hint(value: Any) -> str:
    """Why it is no whole number, if it is a `Thousand`; else nothing."""
    if not isinstance(value, Thousand):
        return ""
    return f"{value:.3f} could be {value:.0f} or {value:.0f}000; write one of those"


def plain(value: Any, depth: int = 0) -> Any:
    """A dict for any mapping, a list for any sequence or array, and a number for NumPy's."""
    if type(value) in _ATOMS:
        return value
    if depth > MOST_NESTED:
        raise BadValue(f"lists and tables are nested deeper than the limit of {MOST_NESTED}")
    if isinstance(value, Mapping):
        return {_key(key): plain(each, depth + 1) for key, each in value.items()}
    if hasattr(value, "tolist") and not isinstance(value, type):
        listed = value.tolist()
        return plain(listed, depth + 1) if getattr(value, "dtype", None) == "O" else listed
    if isinstance(value, Sequence) and not isinstance(value, str):
        if len(value) > MOST_LANES:
            raise BadValue(f"a list is longer than the limit of {MOST_LANES:,}")
        return [each if type(each) in _ATOMS else plain(each, depth + 1) for each in value]
    return value


def sealed(value: Any) -> Any:
    """A copy of a setting that refuses to change, as a change would not reach the game."""
    if isinstance(value, dict):
        return _SealedDict({key: sealed(each) for key, each in value.items()})
    return _SealedList(map(sealed, value)) if isinstance(value, list) else value


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise BadValue("a change inside an option would be ignored: assign the whole option anew")


class _SealedDict(dict[Any, Any]):
    __setitem__ = __delitem__ = update = pop = popitem = setdefault = clear = _refuse

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


class _SealedList(list[Any]):
    __setitem__ = __delitem__ = append = extend = insert = pop = remove = clear = _refuse

    def __reduce__(self) -> Any:
        return list, (list(self),)


def _key(key: Any) -> Any:
    return key.tolist() if hasattr(key, "tolist") else key


def tidy(name: str) -> str:
    """A name in lower case, with underscores for spaces and dashes."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def as_known(name: Any, known: Iterable[Any]) -> Any:
    """The one of `known` that `name` is, however it was typed; else `name` itself."""
    names = [each for each in known if isinstance(each, str)]
    if not isinstance(name, str) or name in names:
        return name
    typed = tidy(name)
    alike = [each for each in names if tidy(each) == typed]
    return alike[0] if len(alike) == 1 else name


def with_known_keys(table: Mapping[str, Any], known: Iterable[str]) -> dict[str, Any]:
    names, spelled = list(known), {}
    for key, value in table.items():
        if (name := as_known(key, names)) in spelled:
            raise BadValue(f"`{name}` is given twice")
        spelled[name] = value
    return spelled
