"""The memory and the kernel that fight a scenario."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.compiling import Kernel
from igroteka.fleet_battle.catalogue import pack
from igroteka.fleet_battle.rules.battle import enrol, fight, spoils
from igroteka.fleet_battle.simulator.scenario import Scenario
from igroteka.fleet_battle.state import ATTACKER, DEFENDER, Army, Hull, Log, Roster, Traits
from igroteka.kit import Record, blank_array


class Fought(Record):
    result: int
    rounds: int
    shots: int
    plunder: int
    mission: bool  # was carried out


@functools.cache
def _kernel() -> Kernel:
    def fight_runs(
        attacker: Army,
        defender: Army,
        kinds: Any,
        counts: Any,
        resources: int,
        mission: int,
        keys: Any,
        logs: Any,
        runs: Any,
        survivors: Any,
    ) -> int:
        for i in range(len(keys)):
            run = runs[i]
            enrol(attacker, kinds, counts[ATTACKER])
            enrol(defender, kinds, counts[DEFENDER])
            run.result, run.rounds, run.shots = fight(attacker, defender, kinds, keys[i], logs, 0)
            run.plunder, run.mission = spoils(attacker, kinds, run.result, resources, mission)
            for side in range(2):
                roster = attacker.roster[0] if side == ATTACKER else defender.roster[0]
                for g in range(roster.group_count):
                    survivors[i, side, roster.groups[g].kind] += roster.groups[g].count
        return 0

    return Kernel(fight_runs, fight)


class Arena:
    """Room for one battle at a time."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._kinds = pack(scenario.units) if scenario.kinds is None else scenario.kinds
        own, foe = scenario.counts.sum(axis=1)
        self._armies = self._army(own, foe), self._army(foe, own)
        self._entry = _kernel().bind(self._arguments(np.zeros(0, np.uint64), blank_array(Log, 0)))

    @property
    def bytes(self) -> int:
        return sum(np.asarray(part).nbytes for army in self._armies for part in army)

    def fight(self, keys: NDArray[np.uint64], logs: Any = None) -> tuple[Any, NDArray[np.int64]]:
        """A `Fought` for each key, and its survivors by side and kind. `logs` is for one key."""
        arguments = self._arguments(keys, blank_array(Log, 0) if logs is None else logs)
        self._entry(*arguments)
        return arguments[-2], arguments[-1]

    def _army(self, own: NDArray[np.int64], foe: NDArray[np.int64]) -> Army:
        units, altered = int(own.sum()), bool(foe @ self._kinds["alters"])
        return Army(
            blank_array(Roster, 1),
            blank_array(Hull, units),
            np.zeros(units, np.uint8),
            blank_array(Traits, units * altered),
            np.zeros(own @ self._kinds["priority"], np.int32),
        )

    def _arguments(self, keys: NDArray[np.uint64], logs: Any) -> tuple[Any, ...]:
        scenario = self._scenario
        results = (
            blank_array(Fought, len(keys)),
            np.zeros((len(keys), 2, len(self._kinds)), np.int64),
        )
        battle = self._kinds, scenario.counts, int(scenario.resources), int(scenario.mission)
        return *self._armies, *battle, keys, logs, *results
