"""Snapshots: a game's bytes behind a fingerprint and a checksum.

Compiled code trusts a record, so bytes from another task, or damaged ones, must never reach it.
"""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import mix, seed_game
from igroteka.engine.compiler import compiled
from igroteka.engine.compiling import cached_njit
from igroteka.engine.options import Options, Shelf
from igroteka.engine.primitives import copy_items, wide
from igroteka.engine.simd import convert, load, numbered, same, total_of, where
from igroteka.engine.task import Task
from igroteka.support import ids
from igroteka.support.mistakes import BadType, BadValue

_HEADER = 2  # 64-bit words: the fingerprint, then the checksum
_RUN = 8  # words; no snapshot is shorter
_SALTS = mix(np.uint64(0), np.arange(_RUN, dtype=np.uint64)) | np.uint64(1)
_FOREIGN, _DAMAGED = 1, 2

Words = NDArray[np.int64]


class SnapshotCodec:
    def __init__(self, task: Task, options: Options, world: Any) -> None:
        layout = task.layout.dtype
        structure = [options[name] for name, kind in task.options.items() if kind.structural]
        digest = hashlib.sha256(repr((ids.RELEASE, task.id, layout, structure)).encode())
        for name, table in world._asdict().items():
            passing = name == "scratch" or isinstance(task.options.get(name), Shelf)
            if isinstance(table, np.ndarray) and not passing:
                digest.update(table.tobytes())
        self._task = task.id
        self._fingerprint = int.from_bytes(digest.digest()[:8], "little", signed=True)
        self._size = layout.itemsize + 8 * _HEADER

    def pack(self, games: NDArray[np.uint8], lanes: NDArray[np.intp]) -> NDArray[np.uint8]:
        """Those of the games, which are rows of bytes."""
        words = np.empty((len(lanes), self._size // 8), np.int64)
        _pack(games.view(np.int64), lanes, self._fingerprint, words)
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
        rows = np.ascontiguousarray(rows).reshape(-1, self._size)
        if flaw := _find_flaw(rows.view(np.int64), self._fingerprint):
            raise BadValue(
                "the snapshot is damaged: its checksum does not match"
                if flaw == _DAMAGED
                else f"the snapshot's fingerprint does not match this {self._task}: it is from "
                "another task or release, or was made with other tables or dimensions"
            )
        return rows[:, 8 * _HEADER :]


@cached_njit
def reseed(games: Any, lanes: NDArray[np.intp], seeds: Any, given: NDArray[np.bool_]) -> None:
    for i in range(len(lanes)):
        if given[i]:
            seed_game(games[lanes[i]], seeds[i])


@cached_njit
def _pack(games: Words, lanes: NDArray[np.intp], fingerprint: int, snapshots: Words) -> None:
    for row in range(len(lanes)):
        copy_items(snapshots[row], _HEADER, games[lanes[row]], 0, games.shape[1])
        snapshots[row, 0], snapshots[row, 1] = fingerprint, _checksum(snapshots[row])


@cached_njit
def _find_flaw(snapshots: Words, fingerprint: int) -> int:
    for row in range(len(snapshots)):
        if snapshots[row, 0] != fingerprint:
            return _FOREIGN
        if snapshots[row, 1] != _checksum(snapshots[row]):
            return _DAMAGED
    return 0


@compiled
def _checksum(snapshot: Words) -> int:
    """A sum of products of half words, each salted by its place.

    On small records it is ten times as fast as xxHash, which Python would have to call for each.
    """
    total, salts = same(np.uint64(0), _RUN), load(_SALTS, 0, _RUN)
    for start in range(_HEADER, len(snapshot), _RUN):
        first = min(start, len(snapshot) - _RUN)
        words = convert(load(snapshot, first, _RUN), np.uint64)
        if first < start:  # the last run overlaps the one before it, or the header
            words = where(numbered(0, _RUN) >= start - first, words, 0)
        salted, salts = words ^ salts, salts + _SALTS[0]
        total = total + words + (salted & (2**32 - 1)) * (salted >> 32)
    return wide(total_of(convert(total, np.int64)))
