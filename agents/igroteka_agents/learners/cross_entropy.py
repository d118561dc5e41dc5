"""The cross-entropy method over Tetris's afterstate features.

Each generation draws weights from a normal distribution, has each draw play one whole game, and
refits the distribution to the best. One game says little, so the distribution is kept wide and
its centre wanders: the policy is the centre's average over the generations.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt

from igroteka_agents.envs import BadValue, Envs, native, placements, refuse_unknown, with_known_keys
from igroteka_agents.evaluation.seeds import stream_seed
from igroteka_agents.learners.interface import Notes, Progress, Remaining, Update
from igroteka_agents.learners.settings import Bend, CrossEntropy
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import Layer
from igroteka_agents.policies.network import Header, Network
from igroteka_agents.storage.archives import read_archive, write_archive
from igroteka_agents.storage.formats import Format

SEARCH_FORMAT = Format("search")
RECENCY = 2  # in the average, generation g counts about as g to this power

Vector = NDArray[np.float64]


class _Generations(Progress):
    generation: NonNegativeInt


class CrossEntropySearch:
    """A step is a piece. `envs` only say which game it is."""

    def __init__(self, envs: Envs, seed: int, threads: int, settings: CrossEntropy) -> None:
        game = native(envs)
        if "afterstates" not in game.observation_layout:
            raise BadValue("CEM needs a placement task with obs_type 'vector'")
        if not game.step_limit:
            raise BadValue("CEM needs a step_limit, as a good player's game may last for hours")
        if len(set(game.options["piece_weights"])) > 1:
            raise BadValue("CEM deals all pieces alike, so it takes no piece_weights")
        features, trials, _ = placements()
        self.steps = self._generation = 0
        self._fit, self._seed, self._settings = Fit.of(envs), seed, settings
        rows = [_row(bend, features) for bend in settings.bends]
        self._bends = np.reshape(rows, (-1, len(features) + 1))
        height = game.options["height"]
        self._trials = trials(settings.population, height, game.step_limit, self._bends, threads)
        zeros = np.zeros(len(features) + len(rows))
        self._vectors = {"centre": zeros, "spread": zeros + 1, "average": zeros}

    def update(self, remaining: Remaining) -> Update:
        """One generation. Its score is the mean of its games' lines."""
        settings, before = self._settings, self._vectors
        chance = np.random.default_rng(stream_seed(self._seed, self.steps))
        size = settings.population, len(before["centre"])
        draws = chance.normal(before["centre"], before["spread"], size)
        draws /= np.linalg.norm(draws, axis=1, keepdims=True)  # their scale changes no move
        games = self._trials.play(draws, chance.integers(2**64, size=size[0], dtype=np.uint64))
        elite = draws[np.lexsort((-games["pieces"], -games["lines"]))[: settings.elite]]
        centre, share = elite.mean(axis=0), (RECENCY + 1) / (RECENCY + 1 + self._generation)
        self._vectors = {
            "centre": centre,
            "spread": np.hypot(elite.std(axis=0, ddof=1), settings.noise),
            "average": before["average"] + share * (centre - before["average"]),
        }
        self._generation += 1
        self.steps += int(games["pieces"].sum())
        return Update([float(games["lines"].mean())], {})

    def policy(self) -> Network:
        header = Header(
            fit=self._fit, architecture="afterstate", activation="relu", masks=True, samples=False
        )
        return Network(header, scorer_layers(self._vectors["average"], self._bends))

    def save_for_sb3(self, path: Path, game: object = None) -> None:
        """A search has no critic, and so no model."""

    def save(self, path: Path, notes: Notes) -> None:
        progress = _Generations(generation=self._generation, steps=self.steps, **notes._asdict())
        write_archive(path, SEARCH_FORMAT, progress, self._vectors)

    def load(self, path: Path) -> Notes:
        progress, arrays = read_archive(path, SEARCH_FORMAT, _Generations)
        shapes = {name: array.shape for name, array in arrays.items()}
        if shapes != {name: array.shape for name, array in self._vectors.items()}:
            raise BadValue(f"{path}: is not the search of this run's config")
        self._generation, self.steps, self._vectors = progress.generation, progress.steps, arrays
        return progress.notes


def scorer_layers(weights: Vector, bends: NDArray[Any]) -> tuple[Layer, ...]:
    """The network that scores as `Trials` does. Two rectified units carry the plain sum."""
    direct, bent = np.split(weights[:, None], [len(weights) - len(bends)])
    if not len(bends):
        return (_layer(direct, [0]),)
    hidden = _layer(np.hstack([direct, -direct, bends[:, :-1].T]), [0, 0, *-bends[:, -1]])
    return hidden, _layer(np.vstack([1, -1, bent]), [0])


def _layer(weight: Any, bias: Any) -> Layer:
    return Layer(np.array(weight, np.float32), np.array(bias, np.float32))


def _row(bend: Bend, features: tuple[str, ...]) -> list[float]:
    weights = with_known_keys(bend.of, features)
    refuse_unknown(weights, features, "feature")
    return [*(weights.get(name, 0.0) for name in features), bend.at]
