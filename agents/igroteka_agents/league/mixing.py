"""The mixture of a league's snapshots that none of them beats: a double oracle's equilibrium."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from igroteka.support.documents import Document
from igroteka.support.textfiles import read_text
from igroteka_agents.evaluation.matches import Rival, paired_seeds
from igroteka_agents.league.config import LeagueConfig, Mixing
from igroteka_agents.league.pool import Chances
from igroteka_agents.policies.mixture import MOST_MEMBERS, Mixture
from igroteka_agents.policies.network import Network
from igroteka_agents.seeds import stream_seed
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.writing import write_json
from igroteka_agents.values import Share

PAYOFFS = "payoffs.json"
PAYOFFS_FORMAT = Format("payoffs")

TEMPERATURE = 0.02  # in outcomes. Snapshots that are about as good then share their chance
LEAST_CHANCE = 0.01  # of a member
_STEP, _ITERATIONS = 0.3, 5000
_STREAM = -3  # of the seeds of the matches


class Payoffs(Document):
    scores: dict[str, dict[str, Share]] = Field(default={})  # of each, against each earlier one
    chances: dict[str, Share] = Field(default={})  # of the members


def equilibrium(outcomes: NDArray[Any]) -> NDArray[np.float64]:
    """Chances that are the softmax of what each row gains against them, over `TEMPERATURE`.

    The matrix is that of a symmetric game of zero sum. This is optimistic multiplicative weights.
    """
    logits, chances = np.zeros(len(outcomes)), np.full(len(outcomes), 1 / len(outcomes))
    before = outcomes @ chances
    for _ in range(_ITERATIONS):
        gains = outcomes @ chances
        logits += _STEP * (2 * gains - before - TEMPERATURE * logits)
        chances, before = np.exp(logits - logits.max()), gains
        chances /= chances.sum()
    return chances


class Mixer:
    """`chances` are those with which the learner is to meet the snapshots."""

    def __init__(self, task: str, config: LeagueConfig, settings: Mixing, folder: Path) -> None:
        self.settings = settings
        self.chances: Chances = {}
        self._task, self._options, self._path = task, config.options, folder / PAYOFFS
        self._seeds = paired_seeds(stream_seed(config.seed, _STREAM) // 4, settings.matches)

    def mix(self, names: list[str], load: Callable[[str], Network]) -> Mixture:
        """Of these snapshots, from the oldest. Only pairs that have not met are played."""
        kept, scores = self._kept(), {}
        outcomes = np.zeros((len(names), len(names)))
        for place, name in enumerate(names):
            earlier = names[:place]
            known = name in kept and list(kept[name]) == earlier
            scores[name] = kept[name] if known else self._play(name, earlier, load)
            outcomes[place, :place] = [2 * score - 1 for score in scores[name].values()]
        chances = equilibrium(outcomes - outcomes.T)
        share = self.settings.uniform_share
        met = (1 - share) * chances + share / len(names)
        self.chances = dict(zip(names, met.tolist(), strict=True))
        best, *rest = np.argsort(-chances, kind="stable")[:MOST_MEMBERS]
        chosen = sorted([best, *(place for place in rest if chances[place] >= LEAST_CHANCE)])
        members = {names[x]: float(chances[x] / chances[chosen].sum()) for x in chosen}
        write_json(self._path, PAYOFFS_FORMAT.stamp(Payoffs(scores=scores, chances=members)))
        return Mixture(tuple(map(load, members)), tuple(members.values()))

    def _kept(self) -> dict[str, dict[str, float]]:
        if not self._path.exists():
            return {}
        return PAYOFFS_FORMAT.parse(Payoffs, read_text(self._path), self._path).scores

    def _play(self, name: str, others: list[str], load: Callable[[str], Network]) -> Chances:
        with Rival(self._task, load(name), self._seeds, self._options) as rival:
            return {other: 1 - float(rival.play_both_seats(load(other)).mean()) for other in others}
