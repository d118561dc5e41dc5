"""The strip of bars below the view, from which an agent reads its status.

health            | armour            | rounds for the weapon in hand
loaded weapons    | Quad Damage       | the stun, by colour, and its time
frags             | the match clock   | deaths
"""

import numpy as np

from igroteka.kit import compiled, inlined
from igroteka.kombat.pixels.art.emblems import STUN_RAMPS
from igroteka.kombat.pixels.art.palette import FULL, LEVELS, Ramp
from igroteka.kombat.pixels.canvas import Canvas
from igroteka.kombat.rules.match import ticks_left
from igroteka.kombat.rules.weapons import is_loaded
from igroteka.kombat.state import Game
from igroteka.kombat.tables import (
    ARSENAL,
    FULL_ARMOUR,
    FULL_HEALTH,
    QUAD_TIME,
    SECOND,
    STUN_TIME,
    WEAPONS,
)

_PANELS = 3
_LINE_EDGES = np.array([0, 2, 3, 4])  # in quarters of the strip
_EMPTY = Ramp.GREY * LEVELS + 1
_ROUND_SHARE = 1 / np.maximum(ARSENAL["capacity"], 1)


@inlined
def view_height(height: int) -> int:
    """The rows of a picture that are left above the gauges: an even number."""
    return (height - max(height // 10, 4)) // 2 * 2


@compiled
def draw_gauges(game: Game, seat: int, canvas: Canvas, height: int) -> None:
    player, tally, settings = game.players[seat], game.tallies[seat], game.settings
    pixels = canvas.pixels
    for i in range(canvas.height * canvas.width, height * canvas.width):
        pixels[i] = _EMPTY
    rounds = player.rounds[player.weapon] * _ROUND_SHARE[player.weapon]
    stun_left = player.stunned_for / max(STUN_TIME[player.stun], 1)
    clock = ticks_left(game) / (settings.match_seconds * SECOND)
    _bar(canvas, height, 0, 0, player.health / FULL_HEALTH, Ramp.RED.value)
    _bar(canvas, height, 0, 1, player.armour / FULL_ARMOUR, Ramp.BLUE.value)
    _bar(canvas, height, 0, 2, rounds, Ramp.YELLOW.value)
    _bar(canvas, height, 1, 1, player.quad / QUAD_TIME, Ramp.VIOLET.value)
    _bar(canvas, height, 1, 2, stun_left, STUN_RAMPS[player.stun])
    _bar(canvas, height, 2, 0, tally.frags / settings.frag_limit, Ramp.GREEN.value)
    _bar(canvas, height, 2, 1, clock, Ramp.GREY.value)
    _bar(canvas, height, 2, 2, tally.deaths / settings.frag_limit, Ramp.ORANGE.value)
    slot = canvas.width / (_PANELS * WEAPONS)
    for weapon in range(WEAPONS):
        if is_loaded(player, weapon):
            ramp = Ramp.WHITE.value if weapon == player.weapon else Ramp.STEEL.value
            _fill(canvas, height, 1, weapon * slot, (weapon + 0.75) * slot, ramp)


@inlined
def _bar(canvas: Canvas, height: int, line: int, panel: int, share: float, ramp: int) -> None:
    left = panel * canvas.width // _PANELS
    room = (panel + 1) * canvas.width // _PANELS - left - 1
    _fill(canvas, height, line, float(left), left + room * min(max(share, 0.0), 1.0), ramp)


@compiled
def _fill(canvas: Canvas, height: int, line: int, left: float, right: float, ramp: int) -> None:
    """The last pixel is as bright as it is full, so a bar tells more than its length in pixels."""
    strip, quarters = height - canvas.height, _LINE_EDGES[len(_LINE_EDGES) - 1]
    tip, pixels = int(right), canvas.pixels
    top, bottom = strip * _LINE_EDGES[line] // quarters, strip * _LINE_EDGES[line + 1] // quarters
    for row in range(canvas.height + top, canvas.height + bottom):
        start = row * canvas.width
        for column in range(int(left), tip):
            pixels[start + column] = ramp * LEVELS + FULL
        if right > tip:
            pixels[start + tip] = ramp * LEVELS + 2 + int((right - tip) * (FULL - 1))
