"""For the simulator: all that the traveller does not know, drawn anew to fit what he does."""

from igroteka.engine.primitives import count_bits, lowest_bit
from igroteka.kit import compiled, inlined, random_below, wide
from igroteka.monster_land.names import GOLD_IN, SIDE, Cell, Mark
from igroteka.monster_land.rules import land, patrol
from igroteka.monster_land.rules.sight import FAR_LOOK, NEAR_LOOK, is_within
from igroteka.monster_land.state import Game, World

TRIES = 100  # to draw what fits; a scene or a user's map may leave no room for it

# What the generator draws away from the river, each with its chance. `LAND` stands for a monster.
_DRAWN = land.SUBSTITUTE[Cell.TRAP : Cell.LAST_ROCK + 1]
_FROM_AFAR = _DRAWN[FAR_LOOK[_DRAWN] == Mark.UNSEEN_LAND]
_FROM_NEAR_BY = _DRAWN[(NEAR_LOOK[_DRAWN] == Cell.LAND) & (_DRAWN != Cell.LAND)]


@compiled
def redraw(game: Game, world: World, seat: int) -> None:
    """Whether the land gate is open is known, and so whether any gold is left."""
    has_gold = not land.is_gate_open(game)
    for _ in range(TRIES):
        _draw_cells(game, has_gold)
        land.count_gold(game)
        if game.gold_left or not has_gold:
            break
    game.gold_left = max(game.gold_left, wide(has_gold))
    if game.wanderer.place.exists and not game.wanderer.in_sight:
        _place_wanderer(game)
    if game.serpent.place.exists and not game.serpent.in_sight:
        _place_serpent(game)


@inlined
def _draw_cells(game: Game, has_gold: bool) -> None:
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            known, number = game.known[row, column], wide(game.cells[row, column])
            untrodden = (game.trodden[row] >> column) & 1 == 0
            if known == Mark.UNSEEN_LAND or known == Mark.UNSEEN_WATER:
                number = _draw_unseen(game, known)
                while GOLD_IN[number] and not has_gold:
                    number = _draw_unseen(game, known)
            elif known == Cell.LAND and untrodden:
                number = _draw_land(game)
            game.cells[row, column] = number
            beneath = game.beneath[row, column]
            if beneath and untrodden and NEAR_LOOK[beneath] == Cell.LAND:
                game.beneath[row, column] = _draw_land(game)


@inlined
def _draw_unseen(game: Game, look: int) -> int:
    if look == Mark.UNSEEN_WATER:
        return Cell.WATER + random_below(game, 2)
    number = wide(_FROM_AFAR[random_below(game, len(_FROM_AFAR))])
    return land.draw_monster(game) if number == Cell.LAND else number


@inlined
def _draw_land(game: Game) -> int:
    """Or a trap. Where reading the map has left a monster unseen, there is none here."""
    return wide(_FROM_NEAR_BY[random_below(game, len(_FROM_NEAR_BY))])


@inlined
def _place_wanderer(game: Game) -> None:
    """Where he was last seen, or else on any dry cell out of sight."""
    place, seen = game.wanderer.place, game.wanderer.last_seen
    land.put(place, seen.row, seen.column)
    for _ in range(0 if seen.exists else TRIES):
        land.put(place, 1 + random_below(game, SIDE - 2), 1 + random_below(game, SIDE - 2))
        hidden = not is_within(game, place, game.settings.sight)
        if hidden and land.is_dry(game.cells[place.row, place.column]):
            break


@inlined
def _place_serpent(game: Game) -> None:
    """At any place of its lap that the sightings leave open."""
    places = patrol.WHOLE_LAP & ~game.serpent_is_not or patrol.WHOLE_LAP
    for _ in range(random_below(game, count_bits(places))):
        places &= places - 1
    game.serpent.place.column, game.serpent_heading = patrol.course_at(lowest_bit(places))
