"""The window: the remembered map, a panel with the pack and the choices, and the narration."""

import textwrap
from collections import deque

import numpy as np

from igroteka.kit import Frame, Keys, Options, Screen
from igroteka.monster_land.names import (
    ACTION_NAMES,
    ACTIONS,
    CARRIED,
    IS_MONSTER,
    POINT,
    SIDE,
    Action,
    Phase,
)
from igroteka.monster_land.render import words
from igroteka.monster_land.render.tiles import TILE, stamp, tile
from igroteka.monster_land.rules.choices import is_open, open_actions
from igroteka.monster_land.rules.daylight import is_night
from igroteka.monster_land.rules.encounters import monster_strength
from igroteka.monster_land.rules.land import is_gate_open
from igroteka.monster_land.state import Game, World
from igroteka.viewer.text import CELL_HEIGHT, CELL_WIDTH, write

MAP_SIDE = SIDE * TILE
PANEL_LEFT = MAP_SIDE + 12
WIDTH, HEIGHT = MAP_SIDE + 272, MAP_SIDE + 48
LINE = 2 * CELL_HEIGHT
SLOT = TILE + 4
DIMMED = 0.62  # the brightness of what is only remembered
MOONLIGHT = np.array([0.66, 0.7, 1.0])  # what night leaves of red, green and blue

BACKGROUND, SLOT_GROUND = (24, 22, 28), (96, 104, 96)
INK, FAINT, GOLDEN, ALARM = (236, 232, 220), (140, 136, 140), (255, 216, 48), (255, 96, 80)

_STEP_KEYS = (
    ("w", "up", "[8]"),
    ("e", "page up", "[9]"),
    ("d", "right", "[6]"),
    ("c", "page down", "[3]"),
    ("x", "down", "[2]"),
    ("z", "end", "[1]"),
    ("a", "left", "[4]"),
    ("q", "home", "[7]"),
    ("s", "space", "[5]"),
)
STEP_OF = {key: action for action, keys in enumerate(_STEP_KEYS) for key in keys}
MENU_KEYS = "1234567890fghjklvb"  # as many as there can be choices


def menu(game: Game) -> dict[str, int]:
    """A key for each open action but steps and waiting."""
    actions = open_actions(game)
    choices = [action for action in range(Action.WAIT + 1, ACTIONS) if is_open(actions, action)]
    return dict(zip(MENU_KEYS, choices, strict=False))


class LandScreen(Screen):
    def __init__(self, options: Options, world: World) -> None:
        self._waiting: deque[str] = deque(maxlen=4)

    def text(self, game: Game) -> str:
        return words.as_text(game)

    def draw(self, game: Game) -> Frame:
        frame = np.full((HEIGHT, WIDTH, 3), BACKGROUND, np.uint8)
        frame[:MAP_SIDE, :MAP_SIDE] = _draw_map(game)
        _draw_panel(frame, game)
        told = textwrap.wrap(words.narration(game), WIDTH // (2 * CELL_WIDTH) - 1)[-2:]
        write(frame, "\n".join(told) or " ", 8, MAP_SIDE + 8, INK, 2)
        return frame

    def act(self, game: Game, keys: Keys) -> int | None:
        self._waiting.extend(keys.pressed)
        while self._waiting:
            action = (STEP_OF | menu(game)).get(self._waiting.popleft())
            if action is not None and is_open(open_actions(game), action):
                return action
        return None


def _draw_map(game: Game) -> Frame:
    tiles = np.array([[tile(name) for name in row] for row in words.names_on_map(game)])
    if is_night(game):
        tiles = (tiles * MOONLIGHT).astype(np.uint8)
    for row, column in np.argwhere(IS_MONSTER[game.known]):
        label = str(round(monster_strength(game, int(game.known[row, column])) / POINT))
        tiles[row, column, -CELL_HEIGHT - 1 :, : CELL_WIDTH * len(label) + 1] = BACKGROUND
        write(tiles[row, column], label, 1, TILE - CELL_HEIGHT, INK)
    for row, column, name in words.figures(game):
        stamp(tiles[row, column], name)
    rows, columns = np.indices((SIDE, SIDE))
    sight = 0 if game.phase in (Phase.CHOOSING_GATE, Phase.PACKING) else game.settings.sight
    remembered = np.maximum(abs(rows - game.row), abs(columns - game.column)) > sight
    tiles[remembered] = (np.arange(256) * DIMMED).astype(np.uint8)[tiles[remembered]]
    return tiles.transpose(0, 2, 1, 3, 4).reshape(MAP_SIDE, MAP_SIDE, 3)


def _draw_panel(frame: Frame, game: Game) -> None:
    weak = game.strength < 3 * POINT
    write(frame, f"STRENGTH {game.strength / POINT:.2f}", PANEL_LEFT, 8, ALARM if weak else INK, 2)
    write(frame, f"GOLD     {game.gold}", PANEL_LEFT, 8 + LINE + 2, GOLDEN, 2)
    gate = "OPEN" if is_gate_open(game) else "SHUT"
    write(frame, f"MOVE {game.moves}   THE LAND GATE IS {gate}", PANEL_LEFT, 48, FAINT)
    if game.day_length:
        write(frame, words.time_of_day(game).upper(), PANEL_LEFT, 144, INK)
    _draw_slots(frame, "PACK", words.listed(game.pack), CARRIED, 64)
    if game.base_place.exists:
        stock = words.listed(game.stock)
        _draw_slots(frame, "BASE", stock, len(stock), 106)
    choices = [f"{key} {ACTION_NAMES[action]}" for key, action in menu(game).items()]
    write(frame, "\n".join(choices).replace("_", " ") or " ", PANEL_LEFT, 156, INK, 2)
    if not game.over:
        steps = "QWE A D ZXC OR ARROWS: STEP   " if game.phase == Phase.WALKING else ""
        waits = is_open(open_actions(game), Action.WAIT)
        write(frame, steps + ("S: WAIT" if waits else " "), PANEL_LEFT, MAP_SIDE - 12, FAINT)


def _draw_slots(frame: Frame, title: str, items: list[str], slots: int, top: int) -> None:
    write(frame, f"{title}: {', '.join(items) if title == 'PACK' else ''}", PANEL_LEFT, top, FAINT)
    for slot in range(slots):
        left = PANEL_LEFT + slot * SLOT
        area = frame[top + 10 : top + 10 + TILE, left : left + TILE]
        area[:] = SLOT_GROUND
        stamp(area, items[slot] if slot < len(items) else "")
