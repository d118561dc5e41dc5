"""What it takes workers to average a gradient."""

import time

import torch

from igroteka_agents.teams.team import Team


def exchange_seconds(numbers: int, team: Team) -> float:
    gradient, repeats = torch.ones(numbers), 1000
    with team.patient(120):
        team.announce()
    began = time.monotonic()
    for _ in range(repeats):
        team.average([gradient])
    return (time.monotonic() - began) / repeats
