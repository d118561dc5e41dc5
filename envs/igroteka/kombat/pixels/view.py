"""A whole picture: the `pixels` observation, and a half of the window."""

import functools
from typing import Any

import numpy as np

from igroteka.engine.angles import direction
from igroteka.engine.compiling import Kernel
from igroteka.engine.primitives import flat
from igroteka.engine.shuffles import CAN_LOOK_UP, RUN, look_up, weaver
from igroteka.engine.simd import convert, load, pick, store
from igroteka.kit import compiled, copy_record, inlined
from igroteka.kombat.pixels import effects
from igroteka.kombat.pixels.art.palette import PALETTES, PLAIN, Pixels
from igroteka.kombat.pixels.canvas import PLANE, Canvas
from igroteka.kombat.pixels.gauges import draw_gauges, view_height
from igroteka.kombat.pixels.hand import queue_hand
from igroteka.kombat.pixels.stamps import draw_queued
from igroteka.kombat.pixels.things import queue_things
from igroteka.kombat.pixels.walls import draw_walls
from igroteka.kombat.rules.sight import gaze, handedness
from igroteka.kombat.state import Game, Player, World
from igroteka.kombat.tables import Stun

CHANNELS = 3  # of one half
COLOURS = 256
# Where bytes are looked up one by one, a colour's three are read as one number.
_PACKED = (256 ** np.arange(CHANNELS) @ PALETTES.reshape(-1, CHANNELS, COLOURS)).astype(np.uint32)
_PICKED = 16


@compiled
def write_pixels(game: Game, world: World, seat: int, out: Pixels) -> None:
    """One's own half and, if `out` has the channels for it, the other player's."""
    canvas: Canvas = world.scratch[0].canvas
    height, width, channels = out.shape
    canvas.width, canvas.height = width, view_height(height)
    view_end = width * canvas.height
    for half in range(channels // CHANNELS):
        shown = seat ^ half
        _draw_view(game, world, shown, game.players[seat], canvas)
        draw_gauges(game, shown, canvas, height)
        _develop(canvas, 0, view_end, effects.palette_of(canvas.eye), half)
        _develop(canvas, view_end, width * height, PLAIN, half)
    _print(canvas, out)


@functools.cache
def window_kernel() -> Kernel:
    """Draws a seat's view with no gauges, into RGB of an even height."""

    def paint(game: Any, world: Any, seat: int, out: Any) -> int:
        canvas = world.scratch[0].canvas
        canvas.height, canvas.width, _ = out.shape
        _draw_view(game, world, seat, game.players[seat], canvas)
        palette, end = effects.palette_of(canvas.eye), canvas.width * canvas.height
        _develop(canvas, 0, end, palette, 0)
        _print(canvas, out)
        return 0

    return Kernel(paint, write_pixels)


@compiled
def _draw_view(game: Game, world: World, seat: int, watcher: Player, canvas: Canvas) -> None:
    """A seat's half of the screen, as `watcher` sees it."""
    eye = canvas.eye
    copy_record(eye, game.players[seat])
    if _spoils_sight(watcher.stun):
        eye.stun, eye.stunned_for = watcher.stun, watcher.stunned_for
        eye.stun_key = watcher.stun_key
    canvas.ahead_x, canvas.ahead_y = direction(gaze(eye))
    draw_walls(game, world, canvas)
    queue_things(game, seat, canvas)
    draw_queued(canvas)
    if eye.dead_for or eye.stun == Stun.DIZZINESS:
        effects.reel(canvas)
    if eye.stun == Stun.NOSTALGIA:
        effects.weep(canvas)
    if not eye.dead_for:
        queue_hand(game, seat, canvas)
    draw_queued(canvas)
    if handedness(eye) < 0:
        effects.turn_over(canvas)
    if game.players[seat].stun != Stun.NONE:
        effects.queue_emblem(canvas, game.players[seat].stun)
        draw_queued(canvas)


@inlined
def _spoils_sight(stun: int) -> bool:
    moves_it = stun == Stun.INVERSION or stun == Stun.DIZZINESS
    return moves_it or stun == Stun.NOSTALGIA or stun == Stun.HALLUCINATION


@compiled
def _develop(canvas: Canvas, start: int, end: int, palette: int, half: int) -> None:
    """Turn a run of the canvas into red, green and blue. It may go on a little past `end`."""
    first = half * CHANNELS * PLANE
    if CAN_LOOK_UP:
        for channel in range(CHANNELS):
            plane, colours = first + channel * PLANE, (palette * CHANNELS + channel) * COLOURS
            for i in range(start, end, RUN):
                look_up(canvas.planes, plane + i, canvas.pixels, i, PALETTES, colours)
    else:
        for i in range(start, end, _PICKED):
            rgb = pick(_PACKED[palette], load(canvas.pixels, i, _PICKED))
            for channel in range(CHANNELS):
                shades = convert(rgb >> (8 * channel), np.uint8)
                store(canvas.planes, first + channel * PLANE + i, shades)


_weave_one, _weave_two = weaver(CHANNELS, PLANE), weaver(2 * CHANNELS, PLANE)


@compiled
def _print(canvas: Canvas, out: Pixels) -> None:
    """Interleave the planes. A picture has more than a run, so the last run may overlap."""
    height, width, channels = out.shape
    row, last = flat(out), height * width - RUN
    for start in range(0, last + RUN, RUN):
        i = min(start, last)
        if channels == CHANNELS:
            _weave_one(row, i * channels, canvas.planes, i)
        else:
            _weave_two(row, i * channels, canvas.planes, i)
