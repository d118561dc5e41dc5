"""The duel with a river serpent."""

from igroteka.kit import compiled, inlined, random_below, random_fraction
from igroteka.monster_land.names import (
    MIDSTREAM,
    POINT,
    SIDE,
    Achievement,
    Duel,
    Ending,
    Item,
    News,
    Phase,
)
from igroteka.monster_land.rules.cells import enter
from igroteka.monster_land.rules.traveller import achieve, end, lose_strength, report, use_up
from igroteka.monster_land.state import Game

APPROACH = 8  # steps
STAKE = 5 * POINT
RETREAT = 20  # moves
# Spells have no memory, so a throw at a surfaced serpent hits 75% of the time and one at a random
# moment 40%: the share of its time that it spends on the surface.
STAYS_UP, COMES_UP = 0.75, 1 / 6
SURFACE_SHARE = COMES_UP / (1 - STAYS_UP + COMES_UP)


@compiled
def begin_duel(game: Game, duel: int) -> None:
    game.phase, game.duel, game.countdown = Phase.DUEL, duel, APPROACH
    game.surfaced = random_fraction(game) < SURFACE_SHARE


@compiled
def fight_serpent(game: Game, throws: bool) -> None:
    """The serpent swims a step on; only then does a spear come down."""
    game.surfaced = random_fraction(game) < (STAYS_UP if game.surfaced else COMES_UP)
    game.countdown -= 1
    if throws:
        use_up(game, Item.SPEAR)
        if game.surfaced:
            _drive_off(game)
            return
        report(game, News.SPEAR_MISSED)
    if game.countdown == 0:
        _smash_boat(game)


@inlined
def _drive_off(game: Game) -> None:
    game.phase = Phase.WALKING
    game.strength += STAKE
    achieve(game, Achievement.SPEAR_SERPENT)
    if game.duel == Duel.ENTERING:
        enter(game, MIDSTREAM, 1)
    elif game.duel == Duel.LEAVING:
        achieve(game, Achievement.ESCAPE)
        end(game, Ending.ESCAPED)
    else:
        game.serpent_away = RETREAT + 1  # counted down before the serpent acts


@inlined
def _smash_boat(game: Game) -> None:
    """The traveller is thrown two or three rows from midstream, onto whatever is there."""
    game.phase = Phase.WALKING
    use_up(game, Item.BOAT)
    report(game, News.BOAT_SMASHED)
    lose_strength(game, STAKE, Ending.SERPENT)
    if not game.over:
        row = MIDSTREAM + (2 + random_below(game, 2)) * (2 * random_below(game, 2) - 1)
        first, last = max(game.column - 1, 1), min(game.column + 1, SIDE - 2)
        enter(game, row, first + random_below(game, last - first + 1))
