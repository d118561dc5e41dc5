"""What the land does by itself, once a move: the bomb, weather, earthquakes and the roamers."""

from igroteka.kit import clear, compiled, inlined, random_below, random_fraction, wide
from igroteka.monster_land.names import (
    IS_SWAMP,
    MIDSTREAM,
    POINT,
    SIDE,
    STEPS,
    Achievement,
    Cell,
    Ending,
    Item,
    News,
    Phase,
)
from igroteka.monster_land.rules.belongings import remove_base
from igroteka.monster_land.rules.cells import check_footing
from igroteka.monster_land.rules.land import is_dry, put, set_cell
from igroteka.monster_land.rules.patrol import later
from igroteka.monster_land.rules.traveller import achieve, has, lose_strength, report, ruin, use_up
from igroteka.monster_land.state import Game

BOMB_ODDS = 200  # moves
QUAKE_STEPS = 10
LARGEST_SHIFT = 2
SLIP_ODDS = 3


@compiled
def pass_move(game: Game) -> None:
    if has(game, Item.BOMB) and random_below(game, BOMB_ODDS) == 0:
        clear(game.pack)
        report(game, News.BOMB_WENT_OFF)
        check_footing(game)
    if _happens(game):
        storm(game)
    if _happens(game):
        drought(game)
    game.earthquake_due = _happens(game)
    _move_wanderer(game)
    _move_serpent(game)


@inlined
def _happens(game: Game) -> bool:
    return random_fraction(game) < game.settings.event_rate and not game.over


@compiled
def storm(game: Game) -> None:
    """A flood follows it."""
    report(game, News.STORM)
    _endure(game, wide(Ending.STORM))
    ruin(game, Item.MAP, News.MAP_RUINED)
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            if IS_SWAMP[game.cells[row, column]]:
                set_cell(game, row, column, wide(game.cells[row, column]) + 1)
    check_footing(game)


@compiled
def drought(game: Game) -> None:
    report(game, News.DROUGHT)
    _endure(game, wide(Ending.DROUGHT))
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            number = wide(game.cells[row, column])
            if IS_SWAMP[number] or number == Cell.SHALLOWS:
                set_cell(game, row, column, number - 1)


@inlined
def _endure(game: Game, cause: int) -> None:
    if use_up(game, Item.JACKET):
        achieve(game, Achievement.SHELTER_FROM_WEATHER)
    else:
        lose_strength(game, POINT, cause)


@inlined
def begin_earthquake(game: Game) -> None:
    game.phase, game.countdown = Phase.EARTHQUAKE, QUAKE_STEPS
    _swing(game)


@compiled
def shake(game: Game, stops: bool) -> None:
    game.countdown -= 1
    if not stops or random_below(game, SLIP_ODDS) == 0:
        _swing(game)
    if stops or game.countdown == 0:
        game.phase = Phase.WALKING
        if game.shift:
            _shift_land(game)
        elif stops:
            achieve(game, Achievement.CALM_EARTHQUAKE)


@inlined
def _swing(game: Game) -> None:
    game.shift = random_below(game, 2 * LARGEST_SHIFT + 1) - LARGEST_SHIFT


@inlined
def _shift_land(game: Game) -> None:
    report(game, News.LAND_SHIFTED)
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            number = wide(game.cells[row, column])
            if _shifts(row, number):
                set_cell(game, row, column, shifted(row, number, game.shift))
    if game.base_place.exists and random_below(game, 2 * LARGEST_SHIFT) < abs(game.shift):
        remove_base(game)
        report(game, News.BASE_DESTROYED)
    check_footing(game)


@inlined
def _shifts(row: int, number: int) -> bool:
    return row != MIDSTREAM and Cell.SWAMP <= number <= Cell.LAST_ROCK


@inlined
def shifted(row: int, number: int, shift: int) -> int:
    """What an earthquake makes of a number."""
    moved = min(max(number + shift, wide(Cell.SWAMP)), wide(Cell.LAST_ROCK))
    return moved if _shifts(row, number) else number


@inlined
def _move_wanderer(game: Game) -> None:
    place = game.wanderer.place
    if place.exists:
        way = random_below(game, len(STEPS))
        row, column = place.row + wide(STEPS[way, 0]), place.column + wide(STEPS[way, 1])
        if is_dry(game.cells[row, column]):
            put(place, row, column)


@inlined
def _move_serpent(game: Game) -> None:
    place, game.serpent_is_not = game.serpent.place, later(game.serpent_is_not, 1)
    if place.exists:
        if not 0 < place.column + game.serpent_heading < SIDE - 1:
            game.serpent_heading = -game.serpent_heading
        place.column += game.serpent_heading
        game.serpent_away = max(game.serpent_away - 1, 0)
        game.serpent_due = game.serpent_away == 0
