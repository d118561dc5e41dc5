"""Expert iteration, as Gumbel AlphaZero does it (Danihelka and others, 2022).

A search on top of the network chooses every action. The network learns to give the search's
improved policy at once, and the value of what followed. The simulator's steps count as steps.

To change it, copy this file to mine.py, edit the copy, and name it:

    igroteka train bullet-hell-dodge --set algorithm.name=mine:ExpertIteration
"""

from collections import defaultdict

import torch
from torch import Tensor

from igroteka_agents.learning import (
    Batch,
    Categorical,
    Count,
    Learner,
    NonNegative,
    Outputs,
    Rollout,
    Search,
    Share,
    lambda_returns,
)

Terms = dict[str, Tensor]  # for the log, by name


class ExpertIteration(Learner):
    """For a game of Igroteka, ours or a user's, that has a simulator."""

    plays_itself = True  # a league gives it both seats of every match

    class Settings(Learner.Settings):
        """Beside those of the network and the optimizer."""

        simulations: Count = 16  # for each move
        privileged: bool = False  # whether the search knows what the player has not seen
        # A target is the prior times what the search adds. With a weight of 1 the policy grows
        # ever surer, until all lanes play one game.
        prior_weight: Share = 0.7
        exploration: Share = 0.02  # the share of moves that are made at random
        gamma: Share = 0.99
        td_lambda: Share = 0.8  # 0 learns the search's value of the next step, and 1 the return
        n_steps: Count = 16
        batch_size: Count = 512
        n_epochs: Count = 2
        vf_coef: NonNegative = 1.0

    settings: Settings

    def build(self) -> None:
        super().build()
        settings = self.settings
        self.rollout = Rollout(settings.n_steps)
        self.search = Search(
            self, settings.simulations, settings.gamma, settings.prior_weight, settings.privileged
        )

    def update(self, remaining: float) -> dict[str, float]:
        """Collect a rollout, and learn from it. `remaining` is the share of the budget left."""
        before = self.search.steps
        self.collect()
        simulated, moves = self.search.steps - before, int(self.rollout["counted"].sum())
        self.steps += moves + simulated
        self.estimate_returns()
        return self.optimize() | {"rollout/simulated_steps_a_move": simulated / max(moves, 1)}

    @torch.no_grad()
    def collect(self) -> None:
        for t in range(self.settings.n_steps):
            inputs, waiting = self.lanes.inputs, self.lanes.waiting()
            found = self.search()
            actions, strays = self.explore(found.actions, inputs.masks)
            step = self.lanes.step(actions, found)
            values = self.of_the_mover(found.values, waiting)
            # What follows a random move says nothing of the position: its return is its value.
            strays = self.of_the_mover(strays.float(), waiting) != 0
            self.rollout.record(
                t,
                inputs,
                step._replace(
                    rewards=torch.where(strays, values, step.rewards),
                    ended=step.ended | strays,
                    counted=step.counted & ~waiting,
                ),
                policy=found.policy,
                values=values,
                final_values=self.final_values(step) * ~strays,
            )

    def explore(self, actions: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The actions with a few random ones among them, and which those are."""
        uniform = Categorical(torch.zeros_like(masks).float(), masks, self.model.spec.action_sizes)
        strays = torch.from_numpy(self.random.random(len(actions)) < self.settings.exploration)
        strays = strays.to(self.device)
        return torch.where(strays[:, None], uniform.sample(self.random)[0], actions), strays

    def of_the_mover(self, values: Tensor, waiting: Tensor) -> Tensor:
        """A lane that waits is worth the negative of its neighbour, whose move it is."""
        if not waiting.any():
            return values
        return torch.where(waiting, -values.view(-1, 2).flip(1).flatten(), values)

    @torch.no_grad()
    def estimate_returns(self) -> None:
        rollout, settings = self.rollout, self.settings
        last_values = self.of_the_mover(self.values_of(self.lanes.inputs), self.lanes.waiting())
        returns = lambda_returns(rollout, last_values, settings.gamma, settings.td_lambda)
        self.model.value_normalizer.observe(rollout.counted(returns))
        rollout["returns"] = self.model.value_normalizer(returns)

    def optimize(self) -> dict[str, float]:
        logged = defaultdict(list)
        for _ in range(self.settings.n_epochs):
            for batch in self.rollout.minibatches(self.settings.batch_size, self.random):
                loss, terms = self.loss(self.model(batch.inputs), batch)
                self.optimizer.minimize(loss)
                for name, term in terms.items():
                    logged[name].append(term.item())
        return {f"train/{name}": sum(each) / len(each) for name, each in logged.items()}

    def loss(self, outputs: Outputs, batch: Batch) -> tuple[Tensor, Terms]:
        policy_loss = -(batch.policy * outputs.distribution.log_softmax()).sum(dim=1).mean()
        value_loss = torch.nn.functional.mse_loss(outputs.values, batch.returns)
        terms = {"policy_loss": policy_loss, "value_loss": value_loss}
        return policy_loss + self.settings.vf_coef * value_loss, terms
