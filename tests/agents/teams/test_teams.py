"""Workers that learn together take the step that one process takes on all their data."""

import functools

import pytest
import torch

from igroteka_agents import PQN, FastPPO
from igroteka_agents.envs import make_envs
from igroteka_agents.learning import Inputs
from igroteka_agents.runs.worker import STARTING_SECONDS
from igroteka_agents.teams import local
from igroteka_agents.teams.local import local_team
from igroteka_agents.teams.team import Team, WorkerFailed

LANES = 7  # which no team divides evenly
WHOLE = {"n_steps": 12, "n_epochs": 1, "batch_size": 12 * LANES, "max_grad_norm": 1e6}
CASES = [(FastPPO, {}), (FastPPO, {"memory": 8}), (PQN, {})]


class WithTorchsAdam(FastPPO):
    def build(self):
        super().build()
        self.adam = torch.optim.Adam(self.model.parameters())

    def optimize(self):
        (batch,) = self.rollout.minibatches(float("inf"), self.random)
        self.loss(self.model(batch.inputs), batch)[0].backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 0.01)
        self.adam.step()
        self.optimizer.first.copy_(torch.cat([x.grad.flatten() for x in self.model.parameters()]))
        return {}


def learner_of(team, kind, settings):
    with team.joined():
        envs = make_envs("monster-land", len(team.share(LANES)), {"step_limit": 4})
        return kind(envs, seed=3, **WHOLE, **settings)


def update_together(team):
    found, team.least_patience = [], STARTING_SECONDS
    for kind, settings in (*CASES, (WithTorchsAdam, {})):
        (learner := learner_of(team, kind, settings)).advance(1)
        found.append(
            (kind, settings, learner, team.gather((learner.rollout, learner.lanes.inputs)))
        )
    return found


def test_the_gradient_of_three_workers_is_that_of_one_process_on_the_same_data():
    with local_team(3, update_together) as team:
        found = update_together(team)
    for kind, settings, shared, played in found:
        alone, (rollouts, lasts) = learner_of(Team(), kind, settings), zip(*played, strict=True)

        def collect(*_, alone=alone, rollouts=rollouts, lasts=lasts):
            for name in rollouts[0]._columns.keys() - {"returns", "advantages", "targets"}:
                alone.rollout[name] = torch.cat([each[name] for each in rollouts], dim=1)
            alone.rollout._state = torch.cat([each._state for each in rollouts])
            alone.lanes.inputs = Inputs(*map(torch.cat, zip(*(x[:4] for x in lasts), strict=True)))
            alone.lanes.steps = int(alone.rollout["counted"].sum())

        alone.collect = collect
        alone.advance(1)
        assert alone.steps == shared.steps
        assert not torch.equal(*(each["observations"][:, :2] for each in rollouts[:2]))
        gradient = alone.optimizer.first  # the first moment, after one step
        assert gradient.dist(shared.optimizer.first) < 1e-5 * gradient.norm()
        torch.testing.assert_close(
            shared.model.state_dict(), alone.model.state_dict(), atol=2e-4, rtol=1e-4
        )


def exchange(team):
    team.least_patience = STARTING_SECONDS
    long = team.sum(torch.arange(local.SLOT_BYTES // 3) * (team.rank + 1))
    return long, team.mean(torch.ones(team.rank + 1) * team.rank), team.gather("x" * team.rank)


def part_ways(team, first):
    first(team)
    team.sum(torch.zeros(team.rank + 1))


def test_a_team_sums_and_gathers_and_notices_a_worker_on_another_path():
    with local_team(2, functools.partial(part_ways, first=exchange)) as team:
        long, mean, gathered = exchange(team)
        with pytest.raises(WorkerFailed, match="another path"):
            team.sum(torch.zeros(1))
    assert torch.equal(long, 3 * torch.arange(len(long)))
    assert (mean.item(), gathered) == (pytest.approx(2 / 3), ["", "x"])
    assert not team.processes[0].is_alive()
