"""The cross-entropy method over Tetris's afterstate features.

Each generation draws weights from a normal distribution, has each draw play one whole game, and
refits the distribution to the best. One game says little, so the distribution is kept wide and
its centre wanders: the policy is the centre's average over the generations.
"""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, model_validator

from igroteka.support.documents import Typed
from igroteka.support.mistakes import BadValue, refuse_unknown
from igroteka.support.values import with_known_keys
from igroteka_agents.envs import native, placements
from igroteka_agents.learning.checkpoints import Header, Notes
from igroteka_agents.learning.learner import Learner
from igroteka_agents.learning.model import Model
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.policies.network import Network
from igroteka_agents.seeds import stream_seed
from igroteka_agents.storage.archives import read_archive, write_archive
from igroteka_agents.storage.formats import Format
from igroteka_agents.values import Count, GameCount, Share

SEARCH_FORMAT = Format("search")
RECENCY = 2  # in the average, generation g counts about as g to this power

Vector = NDArray[np.float64]


class _Generations(Header):
    generation: NonNegativeInt


class Bend(Typed):
    """How far a weighted sum of afterstate features passes a threshold."""

    of: dict[str, float] = Field(min_length=1)
    at: float


class CrossEntropy(Learner):
    """A step is a piece, and an update a generation."""

    class Settings(Typed):
        population: GameCount = 64  # games a generation
        elite: Annotated[Count, Field(ge=2)] = 16
        noise: Share = 0.02  # keeps the spread up; the weights have length 1
        bends: list[Bend] = Field(default=[])

        @model_validator(mode="after")
        def _elite_is_a_part(self) -> Self:
            if self.elite >= self.population:
                raise BadValue(f"elite must be under population = {self.population}")
            return self

    plays_lanes = takes_workers = False
    most_threads, checkpoint_name = 8, "search.npz"

    def build(self) -> None:
        game, settings = native(self.envs), self.settings
        if "afterstates" not in game.observation_layout:
            raise BadValue("CEM needs a placement task with obs_type 'vector'")
        if not game.step_limit:
            raise BadValue("CEM needs a step_limit, as a good player's game may last for hours")
        if len(set(game.options["piece_weights"])) > 1:
            raise BadValue("CEM deals all pieces alike, so it takes no piece_weights")
        features, trials, _ = placements()
        rows = [_row(bend, features) for bend in settings.bends]
        self._bends = np.reshape(rows, (-1, len(features) + 1))
        height = game.options["height"]
        self._trials = trials(
            settings.population, height, game.step_limit, self._bends, game.num_threads
        )
        zeros = np.zeros(len(features) + len(rows))
        self._vectors = {"centre": zeros, "spread": zeros + 1, "average": zeros}
        hidden = [2 + len(rows)] if rows else []
        scorer = Architecture(network="afterstate", hidden=hidden, network_settings={"gain": 1.0})
        self.model = Model(self.envs, scorer, "none")
        self.model.normalizer.set(mean=0, spread=1)

    def update(self, remaining: float) -> None:
        """Its score is the mean of its games' lines."""
        settings, before = self.settings, self._vectors
        chance = np.random.default_rng(stream_seed(self.seed, self.steps))
        size = settings.population, len(before["centre"])
        draws = chance.normal(before["centre"], before["spread"], size)
        draws /= np.linalg.norm(draws, axis=1, keepdims=True)  # their scale changes no move
        games = self._trials.play(draws, chance.integers(2**64, size=size[0], dtype=np.uint64))
        elite = draws[np.lexsort((-games["pieces"], -games["lines"]))[: settings.elite]]
        centre, share = elite.mean(axis=0), (RECENCY + 1) / (RECENCY + 1 + self.updates)
        self._vectors = {
            "centre": centre,
            "spread": np.hypot(elite.std(axis=0, ddof=1), settings.noise),
            "average": before["average"] + share * (centre - before["average"]),
        }
        self.steps += int(games["pieces"].sum())
        self.scores.append(float(games["lines"].mean()))

    @torch.no_grad()
    def policy(self) -> Network:
        layers = scorer_layers(self._vectors["average"], self._bends)
        for linear, (weight, bias) in zip(self.model.network.actor.linears, layers, strict=True):
            linear.weight[:], linear.bias[:] = torch.tensor(weight.T), torch.tensor(bias)
        return super().policy()

    def save(self, path: Path, notes: Notes | None = None) -> None:
        kept = (notes or Notes.blank())._asdict()
        header = _Generations(generation=self.updates, steps=self.steps, **kept)
        write_archive(path, SEARCH_FORMAT, header, self._vectors)

    def load(self, path: Path) -> Notes:
        progress, arrays = read_archive(path, SEARCH_FORMAT, _Generations)
        shapes = {name: array.shape for name, array in arrays.items()}
        if shapes != {name: array.shape for name, array in self._vectors.items()}:
            raise BadValue(f"{path}: is not the search of this run's config")
        self.updates, self.steps, self._vectors = progress.generation, progress.steps, arrays
        return Notes(progress.history, progress.recent)


def scorer_layers(weights: Vector, bends: NDArray[Any]) -> list[tuple[Any, Any]]:
    """Weights and biases that score as `Trials` does. Two rectified units carry the plain sum."""
    direct, bent = np.split(weights[:, None], [len(weights) - len(bends)])
    if not len(bends):
        return [(direct, [0])]
    hidden = np.hstack([direct, -direct, bends[:, :-1].T]), [0, 0, *-bends[:, -1]]
    return [hidden, (np.vstack([1, -1, bent]), [0])]


def _row(bend: Bend, features: tuple[str, ...]) -> list[float]:
    weights = with_known_keys(bend.of, features)
    refuse_unknown(weights, features, "feature")
    return [*(weights.get(name, 0.0) for name in features), bend.at]
