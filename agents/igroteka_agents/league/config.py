"""What a self-play config may say."""

import warnings
from typing import Annotated, Self

from pydantic import Field, JsonValue, NonNegativeFloat, PositiveFloat

from igroteka.support.documents import Typed
from igroteka.support.mistakes import BadValue
from igroteka_agents.evaluation.matches import paired_seeds
from igroteka_agents.runs.algorithm import Algorithm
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
    mixture: dict[str, JsonValue] | None = None  # of a league that an earlier release trained

    def resolved(self, source: object) -> Self:
        if self.mixture is not None:
            return self._anchored().resolved(source)
        named = f"{source}: {self.algorithm.name}"
        if not self.algorithm.learner_from(source).plays_lanes:
            raise BadValue(f"{named} plays no lanes, so it cannot play in a league")
        for key in self.opponents.model_dump(exclude_defaults=True, exclude={"snapshot_steps"}):
            if self.plays_itself:
                raise BadValue(f"{named} plays both seats, so opponents.{key} has no effect")
        return super().resolved(source)

    def _anchored(self) -> Self:
        """What succeeds a mixture. Links would not fit its checkpoints."""
        warnings.warn(
            "algorithm.anchor stands in for the table `mixture`: what is trained is one network",
            stacklevel=1,
        )
        settings = self.algorithm.model_dump()
        anchored = Algorithm(**settings | {"anchor": settings.get("anchor") or {}})
        return self.model_copy(update={"mixture": None, "algorithm": anchored})

    @property
    def plays_itself(self) -> bool:
        return bool(self.algorithm.learner.plays_itself)

    @property
    def evaluation_seeds(self) -> range:
        return paired_seeds(self.measuring.seed, self.measuring.final_matches)


LEAGUE = Kind(
    LeagueConfig,
    Format("league", (begun_by_first_release,)),
    LeagueReport,
    LEAGUES,
    "-selfplay",
    (*TRAINING.may_change, "minutes"),
    players=2,
    in_turns="ExpertIteration",
)
EXPLOITER = Kind(LeagueConfig, None, Report, LEAGUES, "-exploiter", players=2)
