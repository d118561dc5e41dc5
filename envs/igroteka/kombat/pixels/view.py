"""A whole picture: the `pixels` observation, and a half of the window."""

import functools
from typing import Any

from igroteka.engine.angles import direction
from igroteka.engine.cache import Kernel
from igroteka.engine.jit import compiled, inlined
from igroteka.engine.primitives import copy_items, copy_record, wide
from igroteka.kombat.pixels import effects
from igroteka.kombat.pixels.art.palette import ENTRY, PALETTE_SIZE, PALETTES, PLAIN, Pixels
from igroteka.kombat.pixels.canvas import Canvas
from igroteka.kombat.pixels.gauges import draw_gauges, view_height
from igroteka.kombat.pixels.hand import queue_hand
from igroteka.kombat.pixels.stamps import draw_queued
from igroteka.kombat.pixels.things import queue_things
from igroteka.kombat.pixels.walls import draw_walls
from igroteka.kombat.rules.sight import gaze, handedness
from igroteka.kombat.state import Game, Player, World
from igroteka.kombat.tables import Stun

CHANNELS = 3  # of one half


@compiled
def write_pixels(game: Game, world: World, seat: int, out: Pixels) -> None:
    """One's own half and, if `out` has the channels for it, the other player's."""
    canvas: Canvas = world.scratch[0].canvas
    height, width, channels = out.shape
    canvas.width, canvas.height = width, view_height(height)
    flat, view_end = out.reshape(out.size), width * canvas.height
    for half in range(channels // CHANNELS):
        shown = seat ^ half
        _draw_view(game, world, shown, game.players[seat], canvas)
        draw_gauges(game, shown, canvas, height)
        first = half * CHANNELS
        _develop(canvas, 0, view_end, effects.palette_of(canvas.eye), flat, first, channels)
        _develop(canvas, view_end, width * height, PLAIN, flat, first, channels)


@functools.cache
def window_kernel() -> Kernel:
    """Draws a seat's view with no gauges, into RGB of an even height."""

    def paint(game: Any, world: Any, seat: int, out: Any) -> int:
        canvas = world.scratch[0].canvas
        canvas.height, canvas.width, channels = out.shape
        _draw_view(game, world, seat, game.players[seat], canvas)
        palette, end = effects.palette_of(canvas.eye), canvas.width * canvas.height
        _develop(canvas, 0, end, palette, out.reshape(out.size), 0, channels)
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
def _develop(
    canvas: Canvas, start: int, end: int, palette: int, out: Pixels, first: int, channels: int
) -> None:
    """Turn a run of the canvas into RGB, in the three channels from `first`."""
    pixels, colours = canvas.pixels, palette * PALETTE_SIZE
    if first == 0:
        # One move of four bytes in place of two: the spare one is overwritten later. With a
        # constant for `channels` the compiler would use scatters, which are twice as slow.
        for i in range(start, end - 1):
            copy_items(out, i * channels, PALETTES, colours + wide(pixels[i]) * ENTRY, ENTRY)
        start = end - 1
    for i in range(start, end):
        copy_items(out, i * channels + first, PALETTES, colours + wide(pixels[i]) * ENTRY, CHANNELS)
