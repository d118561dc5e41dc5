"""`reset(options=...)`: a given map and traveller, past the entry and with no roamers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Choice, Integer, Number, Options, Scene, clear
from igroteka.monster_land.maps import read_map
from igroteka.monster_land.names import (
    CARRIED,
    IS_ROCK,
    IS_WATER,
    ITEM_NAMES,
    ITEMS,
    POINT,
    SIDE,
    Item,
    Phase,
)
from igroteka.monster_land.observe import take_stock
from igroteka.monster_land.rules import land, sight
from igroteka.monster_land.state import Game, World
from igroteka.support.mistakes import BadType, BadValue

KEYS = ("map", "position", "items", "strength", "gold", "land_gate")
STRENGTH = Number(10.0, "at the start", 1 / POINT, 1_000_000, per_episode=True)


def read_scene(scene: Options, options: Options) -> Scene:
    cells = read_map(scene["map"], "map") if "map" in scene else None
    position = _read_place("position", scene["position"]) if "position" in scene else None
    gate = _read_gate(scene["land_gate"]) if "land_gate" in scene else None
    pack = _read_items(scene.get("items", []))
    strength = STRENGTH.check("strength", scene["strength"]) if "strength" in scene else None
    gold = Integer(None, "", 0, 1_000_000).check("gold", scene.get("gold", 0)) or 0

    def arrange(game: Game, world: World) -> None:
        if cells is not None:
            _lay_out(game, cells)
        if gate is not None:
            land.put(game.land_gate, *gate)
        game.row, game.column = position or (land.inside(game.land_gate), game.land_gate.column)
        _check_position(game, pack[Item.BOAT] > 0)
        game.pack[:], game.gold = pack, gold
        game.strength = game.strength if strength is None else round(strength * POINT)
        game.phase = Phase.WALKING
        clear(game.wanderer)
        clear(game.serpent)
        game.serpent_is_not = 0
        sight.survey(game)
        sight.look_around(game)
        take_stock(game, world)

    return arrange


def _lay_out(game: Game, cells: NDArray[np.uint8]) -> None:
    land.lay_out(game, cells)
    gate = game.land_gate  # the one that was drawn, or the first that is not walled up
    places = [(row, column) for row in (0, SIDE - 1) for column in range(1, SIDE - 1)]
    for row, column in [(gate.row, gate.column), *places]:
        if land.is_dry(cells[1 if row == 0 else SIDE - 2, column]):
            land.put(gate, row, column)
            break


def _check_position(game: Game, has_boat: bool) -> None:
    number, where = game.cells[game.row, game.column], f"position ({game.row}, {game.column})"
    if IS_ROCK[number]:
        raise BadValue(f"{where} is inside rock ({number})")
    if IS_WATER[number] and not has_boat:
        raise BadValue(f"{where} is in water ({number}), and items has no boat")


def _read_place(name: str, given: Any) -> tuple[int, int]:
    if not isinstance(given, list) or len(given) != 2:
        raise BadType(f"{name} must be (row, column), not {given!r}")
    row, column = (
        Integer(None, "", 0, SIDE - 1).check(f"{name}'s row or column", n) for n in given
    )
    return row or 0, column or 0


def _read_gate(given: Any) -> tuple[int, int]:
    row, column = _read_place("land_gate", given)
    if row not in (0, SIDE - 1) or not 0 < column < SIDE - 1:
        raise BadValue(f"land_gate must be on the top or bottom border, off the corners: {given!r}")
    return row, column


def _read_items(given: Any) -> NDArray[np.int64]:
    if not isinstance(given, list):
        raise BadType(f"items must be a list of names, not {given!r}")
    if len(given) > CARRIED:
        raise BadValue(f"items can hold at most {CARRIED} items, not {len(given)}")
    kind = Choice(None, "", ITEM_NAMES)
    chosen = [kind.encode(kind.check("each of items", name)) for name in given]
    return np.bincount(np.array(chosen, np.int64), minlength=ITEMS)
