"""The cross-entropy method over Tetris's afterstate features.

Each generation draws weights from a normal distribution, has each draw play one whole game, and
refits the distribution to the best. One game says little, so the distribution is kept wide and
its centre wanders: the policy is the centre's average over the generations.
"""

import contextlib
import copy
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt

from igroteka.documents import Document, Format
from igroteka.engine.options import refuse_unknown
from igroteka.tetris.features import FEATURES, Feature
from igroteka.tetris.trials import Trials
from igroteka_agents.archives import read_archive, write_archive
from igroteka_agents.environments import make_envs, native
from igroteka_agents.policies.loading import POLICY_FILE
from igroteka_agents.policies.network import Fit, Header, Layer, Network
from igroteka_agents.training.checkpoints import tensorboard_log
from igroteka_agents.training.config import Bend, Config, CrossEntropy
from igroteka_agents.training.folder import LOGS
from igroteka_agents.training.history import History, Recorder, blank_history
from igroteka_agents.training.models import use_threads
from igroteka_agents.training.seeds import stream_seed

SEARCH_FORMAT = Format("search", 1)
SEARCH_FILE = "search.npz"
RECENCY = 2  # in the average, generation g counts about as g to this power

_NAMES = tuple(feature.name.lower() for feature in Feature)
_VECTORS = ("centre", "spread", "average")

Vector = NDArray[np.float64]


class Progress(Document):
    generation: NonNegativeInt
    steps: NonNegativeInt  # pieces placed
    history: History
    recent: list[float]  # mean lines of the generations that the history does not have yet


@dataclass(frozen=True)
class Search:
    """All that one generation hands to the next."""

    progress: Progress
    centre: Vector
    spread: Vector
    average: Vector


class CrossEntropyTrainer:
    def __init__(self, task: str, config: Config, algorithm: CrossEntropy) -> None:
        with contextlib.closing(make_envs(task, 1, config.options)) as envs:
            if "afterstates" not in native(envs).observation_layout:
                raise ValueError("CEM needs a placement task with obs_type 'vector'")
            self._fit = Fit.of(envs)
            height, step_limit = native(envs).options["height"], native(envs).batch.step_limit
        if not step_limit:
            raise ValueError("CEM needs a step_limit, as a good player's game may last for hours")
        self._config = config
        self._algorithm = algorithm
        self._bends = np.reshape([_row(bend) for bend in algorithm.bends], (-1, FEATURES + 1))
        threads = use_threads(config.torch_threads)
        self._trials = Trials(algorithm.population, height, step_limit, self._bends, threads)
        zeros = np.zeros(FEATURES + len(self._bends))
        start = Progress(generation=0, steps=0, history=blank_history(), recent=[])
        self._search = Search(start, zeros, zeros + 1, zeros)

    @property
    def steps(self) -> int:
        return self._search.progress.steps

    @property
    def history(self) -> History:
        return self._search.progress.history

    def network(self) -> Network:
        header = Header(
            fit=self._fit, architecture="afterstate", activation="relu", masks=True, samples=False
        )
        return Network(header, scorer_layers(self._search.average, self._bends))

    def restore(self, folder: Path) -> None:
        if (path := folder / SEARCH_FILE).exists():
            progress, arrays = read_archive(path, SEARCH_FORMAT, Progress)
            shapes = {name: array.shape for name, array in arrays.items()}
            if shapes != dict.fromkeys(_VECTORS, self._search.centre.shape):
                raise ValueError(f"{path}: is not the search of this run's config")
            self._search = Search(progress, **arrays)

    def train(self, folder: Path, recorder: Recorder) -> None:
        saved_at = time.monotonic()
        with contextlib.closing(tensorboard_log(folder / LOGS)) as log:
            try:
                while self.steps < self._config.steps:
                    for name, value in self._advance(recorder).items():
                        log.record(name, value)
                    log.dump(self.steps)
                    if time.monotonic() - saved_at >= self._config.checkpoint_seconds:
                        self.finish(folder)
                        saved_at = time.monotonic()
            finally:
                self.finish(folder)

    def finish(self, folder: Path) -> None:
        arrays = {name: getattr(self._search, name) for name in _VECTORS}
        write_archive(folder / SEARCH_FILE, SEARCH_FORMAT, self._search.progress, arrays)
        self.network().save(folder / POLICY_FILE)

    def close(self) -> None:
        pass

    def _advance(self, recorder: Recorder) -> dict[str, float]:
        """A generation counts only once its points are on the curve."""
        before = self._search
        try:
            self._search = self._next_generation(before)
            recorder.advance(self.steps)
            return recorder.note(self.history, self.steps, self._search.progress.recent)
        except BaseException:
            self._search = before
            raise

    def _next_generation(self, search: Search) -> Search:
        algorithm, before = self._algorithm, search.progress
        chance = np.random.default_rng(stream_seed(self._config.seed, before.steps))
        size = algorithm.population, len(search.centre)
        draws = chance.normal(search.centre, search.spread, size)
        draws /= np.linalg.norm(draws, axis=1, keepdims=True)  # their scale changes no move
        games = self._trials.play(draws, chance.integers(2**64, size=size[0], dtype=np.uint64))
        elite = draws[np.lexsort((-games["pieces"], -games["lines"]))[: algorithm.elite]]
        centre = elite.mean(axis=0)
        spread = np.hypot(elite.std(axis=0, ddof=1), algorithm.noise)
        share = (RECENCY + 1) / (RECENCY + 1 + before.generation)
        progress = Progress(
            generation=before.generation + 1,
            steps=before.steps + int(games["pieces"].sum()),
            history=copy.deepcopy(before.history),
            recent=[*before.recent, float(games["lines"].mean())],
        )
        return Search(progress, centre, spread, search.average + share * (centre - search.average))


def scorer_layers(weights: Vector, bends: NDArray[Any]) -> tuple[Layer, ...]:
    """The network that scores as `Trials` does. Two rectified units carry the plain sum."""
    direct = weights[:FEATURES, None]
    if not len(bends):
        return (_layer(direct, [0]),)
    hidden = _layer(np.hstack([direct, -direct, bends[:, :-1].T]), [0, 0, *-bends[:, -1]])
    return hidden, _layer(np.array([1, -1, *weights[FEATURES:]])[:, None], [0])


def _layer(weight: Any, bias: Any) -> Layer:
    return Layer(np.array(weight, np.float32), np.array(bias, np.float32))


def _row(bend: Bend) -> list[float]:
    refuse_unknown(bend.of, _NAMES, "feature")
    return [*(bend.of.get(name, 0.0) for name in _NAMES), bend.at]
