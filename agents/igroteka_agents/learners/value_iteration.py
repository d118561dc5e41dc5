"""Fitted value iteration over Tetris's afterstates.

A network learns each well's *risk*: the log of the discounted chance of losing from it. Lines would
tell a safe well from a safer one only after thousands of pieces, but their risks differ at once.
The target is exact, as the game's model gives every placement of every next piece.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from igroteka_agents.envs import BadValue, Envs, check_memory, native, placements
from igroteka_agents.evaluation.seeds import stream_seed
from igroteka_agents.learners.fast_ppo.model import Scaler, stack
from igroteka_agents.learners.fast_ppo.optimiser import Optimiser
from igroteka_agents.learners.interface import Notes, Remaining, Update, diverged
from igroteka_agents.learners.settings import ValueIteration
from igroteka_agents.learners.tensors import load_tensors, save_tensors
from igroteka_agents.limits import check_weights
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import Floats, Layer, activate, floats_of
from igroteka_agents.policies.network import Header, Network

Bytes = NDArray[np.uint8]

ROUNDS = 32  # in an update; in a round each well takes a piece
LEAST_VARIANCE = 0.25  # the top rows' cells are hardly ever filled
CHUNK = 648  # afterstates that are scored at once, so that their layers stay in the cache
REFILL = 8  # minibatches that the buffer holds before it is learned from


class FittedValues:
    """A step is a new target. `envs` only say which game it is, and how many wells play."""

    def __init__(self, envs: Envs, seed: int, settings: ValueIteration) -> None:
        game = native(envs)
        if "wells" not in game.observation_layout:
            raise BadValue("FVI needs a placement task with obs_type 'afterstates'")
        self.steps = 0
        self._fit, self._seed, self._settings = Fit.of(envs), seed, settings
        (numbers,), (actions,) = self._fit.observation_shape, self._fit.action_sizes
        width, weights = numbers // actions, game.options["piece_weights"]
        check_weights(settings.weights(width))
        check_memory("the wells' afterstates", 5 * numbers * envs.num_envs)
        check_memory("the buffer", (width + 4) * settings.buffer_size)
        check_memory("a minibatch", 8 * (width + sum(settings.hidden)) * settings.batch_size)
        self._prospects = placements().prospects(envs.num_envs, game.options["height"])
        self._chances = np.divide(weights, sum(weights))
        self._mirror = self._prospects.mirror(weights)
        self._scaler = Scaler(width, LEAST_VARIANCE)
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(stream_seed(seed, 0))
            trunk = stack(width, settings.hidden, settings)
            self._model = nn.Sequential(*trunk, nn.Linear([width, *settings.hidden][-1], 1))
        matrices: Any = [layer.weight for layer in trunk if isinstance(layer, nn.Linear)]
        self._optimiser = Optimiser(self._model, matrices, settings.muon_factor)
        self._known = np.zeros((settings.buffer_size, width), np.uint8)
        self._targets = np.zeros(settings.buffer_size, np.float32)
        self._wells = np.zeros((envs.num_envs, width), np.uint8)
        self._openings = self._prospects(self._wells)[0][0].copy()
        self._start()

    def _start(self) -> None:
        self._random = np.random.default_rng(stream_seed(self._seed, self.steps))
        self._wells[:] = self._random.choice(self._openings, len(self._wells))
        self._pieces, self._stored = np.ones(len(self._wells), np.int64), 0

    def update(self, remaining: Remaining) -> Update:
        settings, lines, losses = self._settings, [], []
        rate = settings.rate(remaining(self.steps))
        self._scaler.observe(torch.from_numpy(self._wells).float())
        for _ in range(ROUNDS):
            afterstates, safe = self._prospects(self._wells)
            best, risks = self._best(afterstates, safe)
            self._store(self._risk(risks, safe))
            lines += self._play(afterstates, safe, best)
            if self._stored >= min(REFILL * settings.batch_size, settings.buffer_size):
                losses += [self._descend(rate) for _ in range(settings.gradient_steps)]
        self.steps += ROUNDS * len(self._wells)
        figures = {"train/loss": float(np.mean(losses))} if losses else {}
        return Update(lines, figures | {"train/learning_rate": rate})

    def _best(self, afterstates: Bytes, safe: NDArray[Any]) -> tuple[NDArray[np.intp], Floats]:
        """By well and piece: the place of the afterstate of least risk, and that risk."""
        *hidden, head = self._layers()
        rows = afterstates.reshape(-1, afterstates.shape[-1])
        scores = np.empty(len(rows), np.float32)
        for first in range(0, len(rows), CHUNK):
            values = rows[first : first + CHUNK].astype(np.float32)
            for layer in hidden:
                values = activate(layer(values), self._settings.activation)
            scores[first : first + CHUNK] = head(values)[:, 0]
        risks, edges = scores.reshape(len(safe), -1), self._prospects.edges
        risks[np.arange(edges[-1]) >= (edges[:-1] + safe).repeat(np.diff(edges), axis=1)] = np.inf
        by_piece = np.split(risks, edges[1:-1], axis=1)
        best = np.stack([each.argmin(axis=1) for each in by_piece], axis=1) + edges[:-1]
        return best, np.take_along_axis(risks, best, axis=1)

    def _risk(self, risks: Floats, safe: NDArray[Any]) -> NDArray[Any]:
        """The log of the mean over the pieces of 1 for a loss, or else of the discounted chance."""
        logs = np.where(safe > 0, np.minimum(risks, 0) + math.log(self._settings.gamma), 0)
        dealt = self._chances > 0
        return np.asarray(
            np.logaddexp.reduce(logs[:, dealt] + np.log(self._chances[dealt]), axis=1)
        )

    def _store(self, targets: NDArray[Any]) -> None:
        places = (self._stored + np.arange(len(targets))) % len(self._targets)
        self._known[places], self._targets[places] = self._wells, targets
        self._stored += len(targets)

    def _play(self, afterstates: Bytes, safe: NDArray[Any], best: NDArray[Any]) -> list[float]:
        """Move each well on by a piece. Returns the lines of the games that this ends."""
        random, wells = self._random, np.arange(len(safe))
        pieces = random.choice(len(self._chances), len(wells), p=self._chances)
        choices = safe[wells, pieces]
        stray = self._prospects.edges[pieces] + random.integers(np.maximum(choices, 1))
        astray, lost = random.random(len(wells)) < self._settings.exploration, choices == 0
        lines: list[float] = self._prospects.lines(self._wells[lost], self._pieces[lost]).tolist()
        self._wells = afterstates[wells, np.where(astray, stray, best[wells, pieces])]
        self._wells[lost] = random.choice(self._openings, len(lines))
        self._pieces = np.where(lost, 1, self._pieces + 1)
        return lines

    def _descend(self, rate: float) -> float:
        size = self._settings.batch_size
        chosen = self._random.integers(min(self._stored, len(self._targets)), size=size)
        wells = self._known[chosen]
        if self._mirror is not None:
            wells[size // 2 :] = wells[size // 2 :].take(self._mirror, axis=1)
        risks = self._model(self._scaler(torch.from_numpy(wells).float()))[:, 0]
        loss = nn.functional.huber_loss(risks, torch.from_numpy(self._targets[chosen]))
        torch.autograd.backward(loss)
        if not math.isfinite(self._optimiser.step(rate, math.inf)):
            raise diverged()
        return loss.item()

    def _layers(self) -> list[Layer]:
        """A copy of the model, which reads raw rows."""
        first, *rest = (Layer.of(each) for each in self._model if isinstance(each, nn.Linear))
        weight = first.weight / floats_of(self._scaler.spread)[:, None]
        return [Layer(weight, first.bias - floats_of(self._scaler.mean) @ weight), *rest]

    def policy(self) -> Network:
        *hidden, head = self._layers()
        header = Header(
            fit=self._fit,
            architecture="afterstate",
            activation=self._settings.activation,
            masks=True,
            samples=False,
        )
        return Network(header, (*hidden, Layer(-head.weight, -head.bias)))

    def save_for_sb3(self, path: Path, game: object = None) -> None:
        """Stable-Baselines3 has no such learner."""

    def save(self, path: Path, notes: Notes) -> None:
        save_tensors(path, self._stateful(), self.steps, notes)

    def load(self, path: Path) -> Notes:
        progress = load_tensors(path, self._stateful())
        self.steps = progress.steps
        self._start()
        return progress.notes

    def _stateful(self) -> nn.Module:
        parts = {"model": self._model, "scaler": self._scaler, "optimiser": self._optimiser}
        return nn.ModuleDict(parts)
