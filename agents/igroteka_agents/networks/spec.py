"""All that a network is told of its task."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Block:
    """A part of a flattened observation that has rows, columns and channels."""

    start: int
    rows: int
    columns: int
    channels: int
    codes: int = 0  # if any, each number is one of so many codes for what a cell holds

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.rows, self.columns, self.channels

    @property
    def part(self) -> slice:
        return slice(self.start, self.start + math.prod(self.shape))


@dataclass(frozen=True)
class NetworkSpec:
    observation_shape: tuple[int, ...]
    layout: dict[str, slice]  # the named parts of an observation's last axis
    action_sizes: tuple[int, ...]  # the number of choices in each part of an action
    outputs: int  # a score for every choice, and then the value if the algorithm has a critic
    picture: Block | None = None  # an image or a map
    members: Block | None = None  # a list of like things, a row each

    @property
    def inputs(self) -> int:
        return math.prod(self.observation_shape)

    @property
    def choices(self) -> int:
        return sum(self.action_sizes)
