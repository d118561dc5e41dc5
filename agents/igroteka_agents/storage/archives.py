"""Policies, checkpoints and replays are each an `.npz` of plain arrays with a JSON header."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import BadValue, Document
from igroteka_agents.storage.formats import D, Format
from igroteka_agents.storage.writing import atomic_write

Arrays = dict[str, NDArray[Any]]


def write_archive(path: Path, form: Format, header: Document, arrays: Arrays) -> None:
    text = np.array(json.dumps(form.stamp(header)))
    with atomic_write(path) as file:
        np.savez_compressed(file, allow_pickle=False, header=text, **arrays)


def read_archive(path: Path, form: Format, kind: type[D]) -> tuple[D, Arrays]:
    """Nothing is unpickled, so a file cannot run code."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadValue(f"{path}: cannot be read: {error.strerror}") from None
    try:
        with file, np.load(file, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
        text = str(arrays.pop("header"))
    except Exception as error:  # zipfile, zlib and NumPy have a dozen kinds for a damaged file
        raise form.foreign(path) from error
    return form.parse(kind, text, path), arrays
