"""What the rows of a comparison are called: by their entrant, or by what sets them apart."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

MOST_KEYS = 3  # in a label; where more differ, the learner or the folder tells more

_LEARNER = "algorithm.name"


def of_runs(names: Sequence[str], differs: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """`differs` has each row's value by key, where not all have the same."""
    shared = [key for key, values in differs.items() if len(values) == len(names)]
    keys = shared if _LEARNER in differs else list(differs)
    keys = keys if len(keys) <= MOST_KEYS else [_LEARNER] * (_LEARNER in differs)
    tails = Counter(key.rpartition(".")[2] for key in keys)
    short = {key: x if tails[x := key.rpartition(".")[2]] == 1 else key for key in keys}

    def setting(key: str, name: str) -> str:
        value = value_in_words(differs[key][name])
        return value if key == _LEARNER else f"{short[key]}={value}"

    def label(name: str) -> str:
        return ", ".join(setting(key, name) for key in keys if name in differs[key])

    return distinct({name: label(name) for name in names})


def distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """A label that is empty gives way to the row's name, and one that comes twice gets it too."""
    counts = Counter(labels.values())

    def called(name: str, label: str) -> str:
        if label in ("", name):
            return name
        return label if counts[label] == 1 else f"{label}, in {name}"

    return {name: called(name, label) for name, label in labels.items()}


def value_in_words(value: Any) -> str:
    if value is None:
        return "unset"
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
