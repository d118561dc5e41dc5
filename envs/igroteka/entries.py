"""The list of the built-in tasks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    """What is known of a task before its game is imported."""

    name: str
    id: str
    game: str  # the package whose `tasks.TASKS` declares it
    summary: str
    players: int = 1


TASKS = {
    entry.name: entry
    for entry in (
        Entry("tetris", "igroteka/Tetris-v0", "tetris", "the 1984 Tetris, key by key"),
        Entry(
            "tetris-placement",
            "igroteka/TetrisPlacement-v0",
            "tetris",
            "Tetris on 10x20, one piece a step",
        ),
        Entry(
            "tetris-small", "igroteka/TetrisSmall-v0", "tetris", "Tetris on 10x10, one piece a step"
        ),
        Entry("kombat", "igroteka/Kombat-v0", "kombat", "a first-person deathmatch for two", 2),
        Entry(
            "monster-land",
            "igroteka/MonsterLand-v0",
            "monster_land",
            "a hunt for gold: exploration, memory and tools",
        ),
        Entry(
            "bullet-hell-dodge",
            "igroteka/BulletHellDodge-v0",
            "bullet_hell",
            "outlast a pattern of bullets for 30 seconds",
        ),
        Entry(
            "bullet-hell",
            "igroteka/BulletHell-v0",
            "bullet_hell",
            "the whole shooter: cards, stages and the night",
        ),
        Entry(
            "fleet-battle",
            "igroteka/FleetBattle-v0",
            "fleet_battle",
            "build fleets and raid planets",
        ),
        Entry("fleet-duel", "igroteka/FleetDuel-v0", "fleet_battle", "five battles for two", 2),
    )
}
