"""What a self-play config may say."""

import warnings
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat

from igroteka.support.documents import Typed
from igroteka.support.mistakes import BadValue
from igroteka.support.values import as_known
from igroteka_agents.evaluation.matches import paired_seeds
from igroteka_agents.runs.config import RunConfig
from igroteka_agents.runs.plan import TRAINING, Kind, begun_by_first_release
from igroteka_agents.runs.reports import LeagueReport, Report
from igroteka_agents.seeds import EVALUATION_SEED
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.shipped import LEAGUES
from igroteka_agents.values import Count, GameCount, Seed, Share

Matches = Annotated[int, Field(ge=2, le=2**20, multiple_of=2)]  # half from each seat


class Opponents(Typed):
    self_share: Share = 0.5  # of matches; the others are against snapshots
    expert_share: Share = 0.0  # of matches, which are against the scripted expert instead
    narrow_share: Share = 0.0  # of matches, in which the opponent keeps to a few parts of an action
    snapshot_steps: Count = 1_000_000
    priority: Annotated[NonNegativeFloat, Field(le=16)] = 2.0  # the power in (1 - score) ** power
    lineup_updates: Count = 8  # how long new matches draw from one lineup
    lineup_snapshots: Annotated[int, Field(ge=1, le=1024)] = 2


class Measuring(Typed):
    time_share: Share = 0.08  # of the run, at most
    matches: Matches = 32  # against each opponent, during training
    final_matches: Matches = 200
    seed: Seed = EVALUATION_SEED  # of the first final match


class LeagueConfig(RunConfig):
    minutes: PositiveFloat | None = None
    exploiter_steps: Count = 5_000_000
    matches: GameCount = 512
    opponents: Opponents = Opponents()
    measuring: Measuring = Measuring()

    @classmethod
    def upgraded(cls, fields: dict[str, Any], path: Path) -> dict[str, Any]:
        if as_known("mixture", fields) in fields:
            warnings.warn(
                f"{path}: one network with an anchor stands in for a mixture; "
                "replace that table by `anchor = {}` under [algorithm]",
                stacklevel=1,
            )
        return dict(_anchored(fields))

    def resolved(self, source: object) -> Self:
        named = f"{source}: {self.algorithm.name}"
        if not self.algorithm.learner_from(source).plays_lanes:
            raise BadValue(f"{named} plays no lanes, so it cannot play in a league")
        for key in self.opponents.model_dump(exclude_defaults=True, exclude={"snapshot_steps"}):
            if self.plays_itself:
                raise BadValue(f"{named} plays both seats, so opponents.{key} has no effect")
        return super().resolved(source)

    @property
    def plays_itself(self) -> bool:
        return bool(self.algorithm.learner.plays_itself)

    @property
    def evaluation_seeds(self) -> range:
        return paired_seeds(self.measuring.seed, self.measuring.final_matches)


def _anchored(config: Any) -> Any:
    """With an anchor in place of 0.1.0's table `mixture`. Links would not fit its checkpoints."""
    if not isinstance(config, dict):
        return config
    config, key = dict(config), as_known("algorithm", config)
    mixture = config.pop(as_known("mixture", config), None)
    if mixture is not None and isinstance(config.get(key), dict):
        config[key] = {"anchor": {}} | config[key]
    return config


def _of_version_1(record: dict[str, Any]) -> dict[str, Any]:
    return begun_by_first_release(record) | {"config": _anchored(record.get("config"))}


LEAGUE = Kind(
    LeagueConfig,
    Format("league", (_of_version_1,)),
    LeagueReport,
    LEAGUES,
    "-selfplay",
    (*TRAINING.may_change, "minutes"),
    players=2,
    in_turns="ExpertIteration",
)
EXPLOITER = Kind(LeagueConfig, None, Report, LEAGUES, "-exploiter", players=2)
