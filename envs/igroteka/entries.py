"""The list of the built-in tasks."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from igroteka.support.ids import short_name

if TYPE_CHECKING:
    from igroteka.engine.task import Task


@dataclass(frozen=True)
class Entry:
    """Stands for a built-in task until it is used, as importing its game loads the compiler."""

    id: str
    game: str  # the package whose `tasks.TASKS` declares it
    players: int = 1

    @property
    def name(self) -> str:
        return short_name(self.id)

    def load(self) -> Task:
        declared: tuple[Task, ...] = importlib.import_module(f"igroteka.{self.game}.tasks").TASKS
        return next(task for task in declared if task.id == self.id)


GAME_TASKS = {
    entry.name: entry
    for entry in (
        Entry("igroteka/Tetris-v0", "tetris"),
        Entry("igroteka/TetrisPlacement-v0", "tetris"),
        Entry("igroteka/TetrisSmall-v0", "tetris"),
        Entry("igroteka/Kombat-v0", "kombat", players=2),
        Entry("igroteka/MonsterLand-v0", "monster_land"),
        Entry("igroteka/BulletHellDodge-v0", "bullet_hell"),
        Entry("igroteka/BulletHell-v0", "bullet_hell"),
        Entry("igroteka/FleetBattle-v0", "fleet_battle"),
        Entry("igroteka/FleetDuel-v0", "fleet_battle", players=2),
    )
}
PROBLEMS = {  # the benchmark's: each is one of those with other defaults
    entry.name: entry
    for entry in (
        Entry("igroteka/TetrisCells-v0", "tetris"),
        Entry("igroteka/KombatArenas-v0", "kombat", players=2),
        Entry("igroteka/KombatPixels-v0", "kombat", players=2),
        Entry("igroteka/MonsterLandEscape-v0", "monster_land"),
        Entry("igroteka/MonsterLandFog-v0", "monster_land"),
        Entry("igroteka/BulletHellSwarm-v0", "bullet_hell"),
        Entry("igroteka/BulletHellPixels-v0", "bullet_hell"),
        Entry("igroteka/FleetMarket-v0", "fleet_battle"),
    )
}
TASKS = GAME_TASKS | PROBLEMS
