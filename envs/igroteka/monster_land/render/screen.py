"""The window: the remembered map, a panel with the pack and choices, the narration, a legend."""

import textwrap
from collections import deque

import numpy as np

from igroteka.kit import Frame, Guide, Keys, Options, Screen
from igroteka.monster_land.names import (
    ACTION_NAMES,
    CARRIED,
    IS_MONSTER,
    POINT,
    SIDE,
    Action,
    Phase,
)
from igroteka.monster_land.render import legend, words
from igroteka.monster_land.render.keys import SHIFTED, action_of, menu
from igroteka.monster_land.render.tiles import ALARM, FAINT, GOLDEN, INK, TILE, stamp, tile
from igroteka.monster_land.rules.choices import is_open, open_actions
from igroteka.monster_land.rules.daylight import is_night
from igroteka.monster_land.rules.encounters import monster_strength
from igroteka.monster_land.rules.land import is_gate_open
from igroteka.monster_land.state import Game, World
from igroteka.viewer.keys import SHIFT_KEYS
from igroteka.viewer.text import CELL_HEIGHT, CELL_WIDTH, write

MAP_SIDE = SIDE * TILE
PANEL_LEFT = MAP_SIDE + 12
WIDTH, HEIGHT = MAP_SIDE + 272, MAP_SIDE + 48
LINE = 2 * CELL_HEIGHT
SLOT = TILE + 4
DIMMED = 0.62  # the brightness of what is only remembered
MOONLIGHT = np.array([0.66, 0.7, 1.0])  # what night leaves of red, green and blue

BACKGROUND, SLOT_GROUND = (24, 22, 28), (96, 104, 96)


class LandScreen(Screen):
    def __init__(self, options: Options, world: World) -> None:
        self._waiting: deque[tuple[str, bool]] = deque(maxlen=4)  # with Shift or not
        self._shift_was_down = False
        self._other_legend = False

    def guide(self) -> Guide:
        return legend.GUIDE

    def follow(self, game: Game) -> None:
        if game.steps == 0:
            self._waiting.clear()
            self._other_legend = False

    def text(self, game: Game) -> str:
        return words.as_text(game)

    def draw(self, game: Game) -> Frame:
        frame = np.full((HEIGHT, WIDTH, 3), BACKGROUND, np.uint8)
        frame[:MAP_SIDE, :MAP_SIDE] = _draw_map(game)
        _draw_panel(frame, game)
        told = textwrap.wrap(words.narration(game), WIDTH // (2 * CELL_WIDTH) - 1)[-2:]
        write(frame, "\n".join(told) or " ", 8, MAP_SIDE + 8, INK, 2)
        of_items = bool(game.phase == Phase.PACKING) != self._other_legend
        return np.hstack([frame, legend.column(HEIGHT, of_items)])

    def rest(self, keys: Keys) -> None:
        self._other_legend ^= legend.LEGEND_KEY in keys.pressed

    def act(self, game: Game, keys: Keys) -> int | None:
        self.rest(keys)
        # Shift may have gone down, or come up, within the same frame as its letter.
        shifted = self._shift_was_down or not SHIFT_KEYS.isdisjoint((*keys.held, *keys.pressed))
        self._shift_was_down = not SHIFT_KEYS.isdisjoint(keys.held)
        self._waiting.extend((key, shifted) for key in keys.pressed)
        while self._waiting:
            if (action := action_of(game, *self._waiting.popleft())) is not None:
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
    choices = {} if game.over else menu(game)
    for row, (key, action) in enumerate(choices.items()):
        y = 156 + row * (LINE + 2)
        write(frame, key.rjust(2), PANEL_LEFT, y, GOLDEN, 2)
        write(frame, ACTION_NAMES[action].replace("_", " "), PANEL_LEFT + 36, y, INK, 2)
    if any(key.startswith(SHIFTED) for key in choices):
        write(frame, f"{SHIFTED} IS SHIFT", PANEL_LEFT, MAP_SIDE - 24, FAINT)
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
