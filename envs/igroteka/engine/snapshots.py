"""Snapshots: a game's bytes behind a fingerprint and a checksum.

Compiled code trusts a record, so bytes from another task, or damaged ones, must never reach it.
"""

import hashlib
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

import igroteka
from igroteka.engine.options import Options, Shelf
from igroteka.engine.task import Task
from igroteka.mistakes import BadType, BadValue

_HEADER = 2  # 64-bit words: the fingerprint, then the checksum


class SnapshotCodec:
    def __init__(self, task: Task, options: Options, world: Any) -> None:
        layout = task.layout.dtype
        structure = [options[name] for name, kind in task.options.items() if kind.structural]
        digest = hashlib.sha256(repr((igroteka.__version__, task.id, layout, structure)).encode())
        for name, table in world._asdict().items():
            passing = name == "scratch" or isinstance(task.options.get(name), Shelf)
            if isinstance(table, np.ndarray) and not passing:
                digest.update(table.tobytes())
        self._task = task.id
        self._fingerprint = np.frombuffer(digest.digest(), np.uint64)[0]
        self._size = layout.itemsize + 8 * _HEADER

    def pack(self, games: NDArray[np.uint8]) -> NDArray[np.uint8]:
        words = np.empty((len(games), self._size // 8), np.uint64)
        words[:, _HEADER:] = games.view(np.uint64)
        words[:, 0] = self._fingerprint
        words[:, 1] = _checksums(words)
        return words.view(np.uint8)

    def unpack(self, snapshots: Any) -> NDArray[np.uint8]:
        """The games' bytes, a row each, from one snapshot or from rows of them."""
        rows = np.asarray(snapshots)
        if rows.dtype != np.uint8 or rows.ndim not in (1, 2):
            raise BadType(
                "a snapshot is a uint8 row from get_state(), "
                f"not {rows.dtype} of shape {rows.shape}"
            )
        if rows.shape[-1] != self._size:
            raise BadValue(
                f"a snapshot of {self._task} has {self._size} bytes, not {rows.shape[-1]}: "
                "this one is cut off, or from another task or release"
            )
        words = np.ascontiguousarray(np.atleast_2d(rows)).view(np.uint64)
        if (words[:, 0] != self._fingerprint).any():
            raise BadValue(
                f"the snapshot's fingerprint does not match this {self._task}: it is from another "
                "task or release, or was made with other tables or dimensions"
            )
        if (words[:, 1] != _checksums(words)).any():
            raise BadValue("the snapshot is damaged: its checksum does not match")
        return words.view(np.uint8)[:, 8 * _HEADER :]


def _checksums(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return np.fromiter(map(zlib.crc32, words[:, _HEADER:]), np.uint64, len(words))
