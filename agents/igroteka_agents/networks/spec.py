"""All that a network is told of its task."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Block:
    """A part of a flattened observation that has rows, columns and channels."""

    start: int
    rows: int
    columns: int
    channels: int
    codes: int = 0  # if any, each number is one of so many codes for what a cell holds
    centred: bool = False  # on the player, who is in a map's middle, or at the head of a list
    upright: bool = False  # things stack up in its columns

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.rows, self.columns, self.channels

    @property
    def part(self) -> slice:
        return slice(self.start, self.start + math.prod(self.shape))


@dataclass(frozen=True)
class Table:
    """Parts of a flattened observation that have a number for each row, or for each two rows."""

    rows: int
    columns: tuple[str, ...]  # names in the layout; one that is short is of the first rows
    relations: tuple[str, ...]
    acting: int  # the first rows, with which the action's first parts go, or its first choices


@dataclass(frozen=True)
class NetworkSpec:
    observation_shape: tuple[int, ...]
    layout: dict[str, slice]  # the named parts of an observation's last axis
    action_sizes: tuple[int, ...]  # the number of choices in each part of an action
    outputs: int  # a score for every choice, and then the value if the algorithm has a critic
    picture: Block | None = None  # an image or a map
    members: Block | None = None  # a list of like things, a row each
    table: Table | None = None
    overview: Block | None = None  # the whole picture, coarsely, where that is cut to a window

    @property
    def inputs(self) -> int:
        return math.prod(self.observation_shape)

    @property
    def choices(self) -> int:
        return sum(self.action_sizes)


def stretches(chosen: NDArray[np.bool_]) -> list[slice]:
    """Neighbouring places are copied as one slice, which is several times faster."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
