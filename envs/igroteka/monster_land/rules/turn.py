"""An expedition from its entry on, one action at a time."""

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.levels import draw_level_number
from igroteka.kit import compiled, inlined, wide
from igroteka.monster_land.names import CARRIED, MIDSTREAM, POINT, TAKE, Action, Duel, Item, Phase
from igroteka.monster_land.rules import belongings, encounters, events, land, sight, travel
from igroteka.monster_land.rules.cells import enter
from igroteka.monster_land.rules.serpents import begin_duel, fight_serpent
from igroteka.monster_land.rules.traveller import is_afloat, total
from igroteka.monster_land.state import Game

ENTRIES = ("choose", "land", "river")
BY_LAND, BY_RIVER = 1, 2


@compiled
def start(game: Game, maps: NDArray[np.uint8]) -> None:
    first, count = wide(game.settings.maps[0]), wide(game.settings.maps[1])
    game.level_index = draw_level_number(game)
    if count:
        game.level_index %= count
        land.adopt(game, game.level_index, maps[first + game.level_index])
    else:
        land.generate(game, game.level_index)
    sight.survey(game)
    game.strength = int(game.settings.strength * POINT + 0.5)
    game.row, game.column = game.land_gate.row, game.land_gate.column
    game.phase = Phase.PACKING if game.settings.entry == BY_LAND else Phase.CHOOSING_GATE
    if game.settings.entry == BY_RIVER:
        _enter_by_river(game)


@compiled
def act(game: Game, action: int) -> None:
    """The action must be open."""
    game.news = game.deeds = 0
    if game.phase == Phase.WALKING:
        _move(game, action)
    elif game.phase == Phase.DUEL:
        fight_serpent(game, action == Action.THROW)
    elif game.phase == Phase.EARTHQUAKE:
        events.shake(game, action == Action.STOP)
    elif game.phase == Phase.CHOOSING_GATE or game.phase == Phase.PACKING:
        _prepare(game, action)
    else:
        encounters.choose(game, action)
    _catch_up(game)
    if game.phase != Phase.PACKING:
        sight.look_around(game)


@inlined
def _prepare(game: Game, action: int) -> None:
    if action == Action.ENTER_BY_RIVER:
        _enter_by_river(game)
    elif action == Action.ENTER_BY_LAND:
        game.phase = Phase.PACKING
    else:
        game.pack[action - TAKE] += 1
        if total(game.pack) == CARRIED:
            game.phase = Phase.WALKING
            enter(game, land.inside(game.land_gate), game.column)


@compiled
def _enter_by_river(game: Game) -> None:
    game.pack[Item.BOAT], game.pack[Item.OAR], game.pack[Item.SPEAR] = 1, 1, 2
    game.row, game.column = MIDSTREAM, 1
    sight.look_around(game)
    begin_duel(game, wide(Duel.ENTERING))


@inlined
def _move(game: Game, action: int) -> None:
    """In the stream a step goes where the water takes it."""
    game.moves += 1
    game.world_due = True
    if action == Action.FERRY:
        travel.ride_ferry(game)
    elif action > Action.WAIT:
        belongings.handle(game, action)
    if travel.is_adrift(game):
        travel.drift(game)
    elif action < Action.WAIT:
        travel.walk(game, action)
    if game.row != MIDSTREAM:
        game.stream_hits = 0


@inlined
def _catch_up(game: Game) -> None:
    """The land has its turn once the move's own encounter is over, one thing after another."""
    if _is_free(game) and game.world_due:
        game.world_due = False
        events.pass_move(game)
    if _is_free(game) and game.earthquake_due:
        game.earthquake_due = False
        events.begin_earthquake(game)
    if _is_free(game) and game.serpent_due:
        game.serpent_due = False
        if sight.is_within(game, game.serpent.place, 1) and is_afloat(game):
            begin_duel(game, wide(Duel.ROAMING))


@inlined
def _is_free(game: Game) -> bool:
    return game.phase == Phase.WALKING and not game.over
