"""What a self-play config may say."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, NonNegativeFloat, PositiveFloat

from igroteka.documents import Document, validate
from igroteka.textfiles import read_toml
from igroteka_agents.training.config import (
    PPO,
    Count,
    Lanes,
    Seed,
    Share,
    Threads,
    overridden,
    read_shipped,
)

Matches = Annotated[int, Field(ge=2, le=2**20, multiple_of=2)]  # half from each seat


class Opponents(Document):
    self_share: Share = 0.5  # of matches; the others are against snapshots
    narrow_share: Share = 0.0  # of matches, in which the opponent keeps to a few parts of an action
    snapshot_steps: Count = 1_000_000
    priority: Annotated[NonNegativeFloat, Field(le=16)] = 2.0  # the power in (1 - score) ** power
    lineup_updates: Count = 8  # how long new matches draw from one lineup
    lineup_snapshots: Annotated[int, Field(ge=1, le=1024)] = 2


class Measuring(Document):
    time_share: Share = 0.08  # of the run, at most
    matches: Matches = 32  # against each opponent, during training
    final_matches: Matches = 200
    seed: Seed = 0  # of the first final match


class LeagueConfig(Document):
    version: Literal[1] = 1
    steps: Count
    minutes: PositiveFloat | None = None
    exploiter_steps: Count = 5_000_000
    seed: Seed = 0
    matches: Lanes = 512
    torch_threads: Threads | None = None
    options: dict[str, JsonValue] = Field(default={})
    algorithm: PPO
    opponents: Opponents = Opponents()
    measuring: Measuring = Measuring()

    def overridden(
        self, options: dict[str, Any], changes: dict[str, Any] | None = None, **given: Any
    ) -> "LeagueConfig":
        return overridden(self, given, options, changes or {})


def league_config(name: str, file: Path | None) -> LeagueConfig:
    """The config in `file`, or the one that comes with the task of this short name."""
    if file is None:
        complaint = f"no self-play config ships for {name}"
        return read_shipped(LeagueConfig, f"selfplay/{name}", complaint)
    return validate(LeagueConfig, read_toml(file), file)
