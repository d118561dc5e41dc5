"""A game's last battle in detail. It is a function of its key, so it is fought again with a log."""

from typing import Any, NamedTuple

import numpy as np

from igroteka.fleet_battle.catalogue import CATALOGUE, KINDS
from igroteka.fleet_battle.games import ALLY, Battle
from igroteka.fleet_battle.simulator.arena import Arena
from igroteka.fleet_battle.simulator.scenario import Scenario
from igroteka.fleet_battle.state import Counts, Log
from igroteka.kit import blank_array

Names = tuple[tuple[str, ...], ...]  # by side and fleet


class Course(NamedTuple):
    kinds: Any  # as the episode amends them
    forces: Counts  # at the start and after each round, by side, fleet and kind
    totals: Any  # the `Totals` by round and side

    @property
    def rounds(self) -> int:
        return len(self.totals)


def scenario_of(kinds: Any, battle: Battle, names: Names) -> Scenario:
    counts = battle.forces.astype(np.int64)
    present = tuple(own if counts[side, ALLY].any() else own[:1] for side, own in enumerate(names))
    return Scenario(CATALOGUE, counts, present, battle.mission, battle.resources, kinds=kinds)


def course_of(kinds: Any, battle: Battle, names: Names) -> Course:
    logs = blank_array(Log, 1)
    runs, _ = Arena(scenario_of(kinds, battle, names)).fight(
        np.array([battle.key], np.uint64), logs
    )
    totals = logs[0].totals[: runs[0].rounds]
    left = totals["left"][:, :, : ALLY + 1, :KINDS]
    return Course(kinds, np.concatenate([battle.forces[None], left]), totals)
