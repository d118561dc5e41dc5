"""Fitted value iteration over Tetris's afterstates.

A network learns each well's *risk*: the log of the discounted chance of losing from it. Lines would
tell a safe well from a safer one only after thousands of pieces, but their risks differ at once.
The target is exact, as the game's model gives every placement of every next piece.
"""

import math
import re
from typing import Annotated, Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn

from igroteka.support.documents import Typed
from igroteka.support.limits import check_memory
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import native, placements
from igroteka_agents.learning.learner import Learner
from igroteka_agents.learning.model import Model
from igroteka_agents.learning.normalizer import Normalizer
from igroteka_agents.learning.optimizer import Optimizer
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.policies.network import Floats
from igroteka_agents.values import Activation, Count, NonNegative, Positive, Share, Widths

Bytes = NDArray[np.uint8]

ROUNDS = 32  # in an update; in a round each well takes a piece
LEAST_VARIANCE = 0.25  # the top rows' cells are hardly ever filled
CHUNK = 648  # afterstates that are scored at once, so that their layers stay in the cache
REFILL = 8  # minibatches that the buffer holds before it is learned from


class ValueIteration(Learner):
    """A step is a new target. `envs` only say which game it is, and how many wells play."""

    class Settings(Typed):
        hidden: Widths = Field(default=[96, 48])
        activation: Activation = "relu"
        learning_rate: Positive = 2e-3
        final_learning_rate: NonNegative | None = 0.0
        muon_factor: NonNegative = 0.0
        gamma: Annotated[Share, Field(gt=0)] = 0.9
        buffer_size: Count = 65_536
        batch_size: Count = 512
        gradient_steps: Count = 3  # for each round, in which every well gives a new target
        exploration: Share = 0.06  # the share of random moves, without which danger is hardly met
        network: None = None  # stored runs have these two
        ignore: list[str] = Field(default=[], max_length=0)

    plays_lanes = False

    def build(self) -> None:
        envs, settings, game = self.envs, self.settings, native(self.envs)
        if "wells" not in game.observation_layout:
            raise BadValue("FVI needs a placement task with obs_type 'afterstates'")
        (numbers,), (actions,) = self._fit.observation_shape, self._fit.action_sizes
        width, weights = numbers // actions, game.options["piece_weights"]
        check_memory("the wells' afterstates", 5 * numbers * envs.num_envs)
        check_memory("the buffer", (width + 4) * settings.buffer_size)
        check_memory("a minibatch", 8 * (width + sum(settings.hidden)) * settings.batch_size)
        self._prospects = placements().prospects(envs.num_envs, game.options["height"])
        self._chances = np.divide(weights, sum(weights))
        self._mirror = self._prospects.mirror(weights)
        layers = settings.model_dump(include={"hidden", "activation"})
        scorer: Any = {
            "network": "afterstate",
            "network_settings": {"gain": -1.0},
        }  # the least risk wins
        self.model = Model(
            envs, Architecture(**layers, **scorer, least_variance=LEAST_VARIANCE), "none"
        )
        for layer in self.model.network.actor.linears:
            layer.reset_parameters()
        self.optimizer = Optimizer(self.model, self.model.heads, settings.muon_factor, math.inf)
        self._known = np.zeros((len(self.team.share(settings.buffer_size)), width), np.uint8)
        self._targets = np.zeros(len(self._known), np.float32)
        self._wells = np.zeros((envs.num_envs, width), np.uint8)
        self._openings = self._prospects(self._wells)[0][0].copy()

    def restart(self, seed: int) -> None:
        self._wells[:] = self.random.choice(self._openings, len(self._wells))
        self._pieces, self._stored = np.ones(len(self._wells), np.int64), 0

    def state_dict(self) -> dict[str, Any]:
        """Its buffer fills again."""
        return {"model": self.model.state_dict(), "optimizer": self.optimizer.state_dict()}

    def upgraded(self, name: str) -> str:
        if layer := re.match(r"model\.(\d+)", name):
            is_head = int(layer[1]) == 2 * len(self.settings.hidden)
            name = name.replace(layer[0], "model.head" if is_head else f"model.trunk.{layer[1]}")
        return super().upgraded(re.sub("^scaler", "model.scaler", name))

    def update(self, remaining: float) -> dict[str, float]:
        settings, losses = self.settings, []
        Normalizer.observe(self.model.normalizer, torch.from_numpy(self._wells).float())
        self.model.normalizer.refresh()
        for _ in range(ROUNDS):
            afterstates, safe = self._prospects(self._wells)
            best, risks = self._best(afterstates, safe)
            self._store(self._risk(risks, safe))
            self.scores += self._play(afterstates, safe, best)
            stored = self.team.sum(torch.tensor(self._stored))
            if stored >= min(REFILL * settings.batch_size, settings.buffer_size):
                losses += [self._descend() for _ in range(settings.gradient_steps)]
        self.steps += ROUNDS * len(self._wells)
        return {"train/loss": float(np.mean(losses))} if losses else {}

    def _risks(self, wells: Bytes) -> Tensor:
        """The network's own outputs, for rows that are not a whole observation."""
        normalizer, width = self.model.normalizer, wells.shape[1]
        scaled = torch.from_numpy(wells).float().mul_(normalizer.scale[:width])
        risks: Tensor = self.model.network.actor(scaled.add_(normalizer.offset[:width]))[0]
        return risks[:, 0]

    @torch.no_grad()
    def _best(self, afterstates: Bytes, safe: NDArray[Any]) -> tuple[NDArray[np.intp], Floats]:
        """By well and piece: the place of the afterstate of least risk, and that risk."""
        rows = afterstates.reshape(-1, afterstates.shape[-1])
        scores = np.empty(len(rows), np.float32)
        for first in range(0, len(rows), CHUNK):
            scores[first : first + CHUNK] = self._risks(rows[first : first + CHUNK])
        risks, edges = scores.reshape(len(safe), -1), self._prospects.edges
        risks[np.arange(edges[-1]) >= (edges[:-1] + safe).repeat(np.diff(edges), axis=1)] = np.inf
        by_piece = np.split(risks, edges[1:-1], axis=1)
        best = np.stack([each.argmin(axis=1) for each in by_piece], axis=1) + edges[:-1]
        return best, np.take_along_axis(risks, best, axis=1)

    def _risk(self, risks: Floats, safe: NDArray[Any]) -> NDArray[Any]:
        """The log of the mean over the pieces of 1 for a loss, or else of the discounted chance."""
        logs = np.where(safe > 0, np.minimum(risks, 0) + math.log(self.settings.gamma), 0)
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
        random, wells = self.random, np.arange(len(safe))
        pieces = random.choice(len(self._chances), len(wells), p=self._chances)
        choices = safe[wells, pieces]
        stray = self._prospects.edges[pieces] + random.integers(np.maximum(choices, 1))
        astray, lost = random.random(len(wells)) < self.settings.exploration, choices == 0
        lines: list[float] = self._prospects.lines(self._wells[lost], self._pieces[lost]).tolist()
        self._wells = afterstates[wells, np.where(astray, stray, best[wells, pieces])]
        self._wells[lost] = random.choice(self._openings, len(lines))
        self._pieces = np.where(lost, 1, self._pieces + 1)
        return lines

    def _descend(self) -> float:
        size = len(self.team.share(self.settings.batch_size))
        chosen = self.random.integers(min(self._stored, len(self._targets)), size=size)
        wells = self._known[chosen]
        if self._mirror is not None:
            wells[size // 2 :] = wells[size // 2 :].take(self._mirror, axis=1)
        loss = nn.functional.huber_loss(self._risks(wells), torch.from_numpy(self._targets[chosen]))
        self.optimizer.minimize(loss)
        return loss.item()
