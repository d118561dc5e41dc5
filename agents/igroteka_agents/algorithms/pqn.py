"""The parallelised Q-network (Gallici and others, 2024).

It is Q(lambda) on many lanes at once. LayerNorm keeps it stable, so it needs neither a replay
buffer nor a target network. An action's Q is the mean of those of its parts.

To change it, copy this file to mine.py, edit the copy, and name it:

    igroteka train tetris-small --set algorithm.name=mine:PQN
"""

import torch
from torch import Tensor

from igroteka_agents.learning import (
    Batch,
    Categorical,
    Count,
    Learner,
    NonNegative,
    Outputs,
    Positive,
    Rollout,
    Share,
    lambda_returns,
)


class PQN(Learner):
    """For any vector env with a `Box` observation, and `Discrete` or `MultiDiscrete` actions."""

    values = "q"  # the network gives only scores, and a position is worth the best of them

    class Settings(Learner.Settings):
        """Beside those of the network and the optimizer."""

        layer_norm: bool = True
        muon_factor: NonNegative = 3.0
        gamma: Share = 0.99
        q_lambda: Share = 0.65
        n_steps: Count = 32
        batch_size: Count = 1024
        n_epochs: Count = 4
        exploration_initial_eps: Share = 1.0
        exploration_final_eps: Share = 0.05
        exploration_fraction: Positive = 0.1  # of the budget, over which epsilon falls

    settings: Settings

    def build(self) -> None:
        super().build()
        self.rollout = Rollout(self.settings.n_steps)

    def update(self, remaining: float) -> dict[str, float]:
        """Collect a rollout, and learn from it. `remaining` is the share of the budget left."""
        settings, epsilon = self.settings, self.epsilon(remaining)
        self.collect(epsilon)
        self.estimate_targets()
        losses = []
        for _ in range(settings.n_epochs):
            for batch in self.rollout.minibatches(settings.batch_size, self.random):
                loss = self.loss(self.model(batch.inputs), batch)
                self.optimizer.minimize(loss)
                losses.append(loss.item())
        return {"train/loss": sum(losses) / len(losses), "rollout/exploration_rate": epsilon}

    def epsilon(self, remaining: float) -> float:
        """A policy that it started from is not played at random first."""
        first, last = self.settings.exploration_initial_eps, self.settings.exploration_final_eps
        done = 1 if self.has_start else min((1 - remaining) / self.settings.exploration_fraction, 1)
        return first + (last - first) * done

    @torch.no_grad()
    def collect(self, epsilon: float) -> None:
        for t in range(self.settings.n_steps):
            inputs = self.lanes.inputs
            outputs = self.model(inputs)
            actions = self.explore(outputs.distribution, epsilon)
            step = self.lanes.step(actions, outputs)
            self.rollout.record(
                t,
                inputs,
                step,
                actions=actions,
                values=outputs.values,
                final_values=self.final_values(step),
            )
        self.rollout["values"] = self.model.value_normalizer.restore(self.rollout["values"])

    def explore(self, q: Categorical, epsilon: float) -> Tensor:
        """Each part is the best one, or with the chance `epsilon` any that is not masked."""
        uniform = Categorical(torch.zeros_like(q.scores), q.masks, q.sizes)
        random_actions, _ = uniform.sample(self.random)
        explores = torch.from_numpy(self.random.random(random_actions.shape) < epsilon)
        return torch.where(explores.to(self.device), random_actions, q.greedy())

    @torch.no_grad()
    def estimate_targets(self) -> None:
        rollout, settings = self.rollout, self.settings
        last_values = self.values_of(self.lanes.inputs)
        targets = lambda_returns(rollout, last_values, settings.gamma, settings.q_lambda)
        self.model.value_normalizer.observe(rollout.counted(targets))
        rollout["targets"] = self.model.value_normalizer(targets)

    def loss(self, outputs: Outputs, batch: Batch) -> Tensor:
        q = outputs.distribution
        chosen = q.pick(q.scores, batch.actions).mean(dim=1)
        return torch.nn.functional.mse_loss(chosen, batch.targets)
