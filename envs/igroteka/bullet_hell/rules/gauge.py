"""The youkai gauge. Focus is the youkai's side of it, for a lone character too."""

from igroteka.bullet_hell.state import Game
from igroteka.bullet_hell.tables import GAUGE_DRIFT, IDLE_FRAMES, PERCENT
from igroteka.kit import inlined

WHOLE_GAUGE = 200 * PERCENT


@inlined
def is_human(game: Game) -> bool:
    return game.gauge <= game.crew.human_mark


@inlined
def is_youkai(game: Game) -> bool:
    return game.gauge >= game.crew.youkai_mark


@inlined
def lean(game: Game, amount: int) -> None:
    """Move the gauge towards the current form; a negative amount moves it away."""
    moved = game.gauge + (amount if game.player.focused else -amount)
    game.gauge = min(max(moved, game.crew.gauge_low), game.crew.gauge_high)


@inlined
def relax(game: Game, amount: int) -> None:
    """Move the gauge towards 0."""
    game.gauge -= min(max(game.gauge, -amount), amount)


@inlined
def drift(game: Game, busy: bool) -> None:
    game.idle = 0 if busy else game.idle + 1
    if game.idle > IDLE_FRAMES:
        relax(game, GAUGE_DRIFT)
