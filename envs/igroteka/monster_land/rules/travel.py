"""Getting about: steps, rocks, the gates, the stream and the ferry."""

from igroteka.kit import compiled, inlined, random_below, wide
from igroteka.monster_land.names import (
    IS_BARE,
    IS_ROCK,
    IS_WATER,
    MIDSTREAM,
    POINT,
    SIDE,
    STEPS,
    Achievement,
    Duel,
    Ending,
    Item,
    Mark,
    News,
)
from igroteka.monster_land.rules.cells import enter
from igroteka.monster_land.rules.land import is_gate_open, is_inner, redraw
from igroteka.monster_land.rules.serpents import begin_duel
from igroteka.monster_land.rules.traveller import (
    achieve,
    end,
    has,
    is_afloat,
    lose_strength,
    report,
    use_up,
)
from igroteka.monster_land.state import Game

WALKING_COST = POINT // 100
DRAGGING_COST = POINT // 2
ROCK_COST = POINT // 2
FATAL_HITS = 4  # in a row; one fewer sinks the boat half the time
FARE = 5


@compiled
def walk(game: Game, way: int) -> None:
    row, column = game.row + wide(STEPS[way, 0]), game.column + wide(STEPS[way, 1])
    if game.known[row, column] == Mark.RIVER_GATE:
        _pass_river_gate(game)
    elif game.known[row, column] == Mark.LAND_GATE and is_gate_open(game):
        achieve(game, Achievement.WIN)
        end(game, Ending.WON)
    elif not IS_ROCK[game.cells[row, column]]:
        if not IS_WATER[game.cells[row, column]]:
            lose_strength(game, land_step_cost(game), Ending.EXHAUSTION)
        if not game.over:
            enter(game, row, column)
    else:
        _meet_rock(game, row, column)


@inlined
def land_step_cost(game: Game) -> int:
    return (0 if has(game, Item.BOOTS) else WALKING_COST) + DRAGGING_COST * has(game, Item.BOAT)


@inlined
def _meet_rock(game: Game, row: int, column: int) -> bool:
    """Blast it or hit it; return whether it was a hit."""
    if is_inner(row, column) and use_up(game, Item.BOMB):
        redraw(game, row, column)
        achieve(game, Achievement.BLAST_ROCK)
        return False
    report(game, News.HIT_ROCK)
    if not use_up(game, Item.JACKET):
        lose_strength(game, ROCK_COST, Ending.ROCK)
    return True


@inlined
def _pass_river_gate(game: Game) -> None:
    if has(game, Item.BOAT):
        begin_duel(game, wide(Duel.LEAVING))
    else:
        end(game, Ending.DROWNING)


@inlined
def is_adrift(game: Game) -> bool:
    return game.row == MIDSTREAM and is_afloat(game) and not has(game, Item.OAR)


@compiled
def drift(game: Game) -> None:
    """One cell downstream, onto any of three rows. Off a rock the boat glances into midstream."""
    row, column = MIDSTREAM - 1 + random_below(game, 3), game.column - 1
    if row == MIDSTREAM and column == 0:
        game.stream_hits = 0
        _pass_river_gate(game)
    elif not IS_ROCK[game.cells[row, column]]:
        game.stream_hits = 0
        achieve(game, Achievement.RIDE_STREAM)
        enter(game, row, column)
    else:
        game.stream_hits = game.stream_hits + 1 if _meet_rock(game, row, column) else 0
        if game.stream_hits + random_below(game, 2) >= FATAL_HITS:
            end(game, Ending.SHIPWRECK)
        elif not game.over and IS_WATER[game.cells[MIDSTREAM, column]]:
            enter(game, MIDSTREAM, column)


@compiled
def ride_ferry(game: Game) -> None:
    """To the nearest bare cell across the river from the wanderer. With none, he takes no fare."""
    northwards = game.wanderer.place.row > MIDSTREAM
    best_row, best_column, best = 0, 0, 2 * SIDE * SIDE
    for row in range(1 if northwards else MIDSTREAM + 1, MIDSTREAM if northwards else SIDE - 1):
        for column in range(1, SIDE - 1):
            down, across = row - game.row, column - game.column
            if IS_BARE[game.cells[row, column]] and down * down + across * across < best:
                best_row, best_column, best = row, column, down * down + across * across
    if best_row:
        game.gold -= FARE
        achieve(game, Achievement.RIDE_FERRY)
        enter(game, best_row, best_column)
