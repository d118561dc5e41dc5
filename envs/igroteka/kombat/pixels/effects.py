"""What stuns, pain and death do to a view once it is drawn."""

from igroteka.engine.angles import TURN, angle_of, direction
from igroteka.kit import compiled, inlined
from igroteka.kombat.pixels.art import atlas, palette
from igroteka.kombat.pixels.art.palette import FULL, LEVELS, LIT, Ramp
from igroteka.kombat.pixels.canvas import RISE_SLOPE, SIDE_SLOPE, Canvas
from igroteka.kombat.pixels.stamps import IN_FRONT, queue
from igroteka.kombat.pixels.walls import column_slope
from igroteka.kombat.rules.sight import behind_tears, tears
from igroteka.kombat.state import Player
from igroteka.kombat.tables import (
    DEAD_TIME,
    HALF_VIEW,
    PAIN_TIME,
    SWAY_PERIOD,
    VIEW_STRIPS,
    VISION_TIME,
    Stun,
)

_ROLL, _SWELL = 0.16, 0.06  # of a dizzy view, as shares of its height
_SWELLS = 2  # across the view
_COLLAPSE, _COLLAPSE_TIME = 0.2, 8  # the roll of a dead player's view; ticks
_WATER = Ramp.BLUE * LEVELS + FULL
_RIPPLES = 3  # down the view
_DROP_SIZE, _DROP_TIME = 0.15, 40  # a slope; ticks to run down
_DROP_STAGGER = 17  # ticks between the drops of neighbouring strips
_EMBLEM_SIZE = 0.262  # a slope: a pixel for each of its dots, in a view 84 wide


@inlined
def palette_of(player: Player) -> int:
    if player.dead_for:
        return palette.DEATH
    if player.stun == Stun.HALLUCINATION:
        return palette.DELIRIUM + player.stunned_for // VISION_TIME % palette.HUES
    if player.pain:
        return palette.PAIN + (player.pain - 1) * palette.PAINS // PAIN_TIME
    return palette.PLAIN


@compiled
def reel(canvas: Canvas) -> None:
    """The horizon of the dead keels over and that of the dizzy heaves. Bearings stay true."""
    eye = canvas.eye
    phase = eye.stunned_for * TURN // SWAY_PERIOD
    roll, swell = _ROLL * direction(phase)[0], _SWELL
    if eye.dead_for:
        roll, swell = _COLLAPSE * min((DEAD_TIME + 1 - eye.dead_for) / _COLLAPSE_TIME, 1.0), 0.0
    for column in range(canvas.width):
        wave = direction(2 * phase + column * _SWELLS * TURN // canvas.width)[1]
        lift = roll * column_slope(canvas, column) + swell * wave
        _lift_column(canvas, column, int(lift * canvas.height))


@inlined
def _lift_column(canvas: Canvas, column: int, rows: int) -> None:
    """Up or, if `rows` is negative, down, by less than its height. Its end fills the gap."""
    pixels, width = canvas.pixels, canvas.width
    top, bottom, gap = column, (canvas.height - 1) * width + column, rows * width
    at, last, step = (top, bottom, width) if rows > 0 else (bottom, top, -width)
    while at != last - gap:
        pixels[at] = pixels[at + gap]
        at += step
    filler = pixels[last]
    while at != last:
        pixels[at] = filler
        at += step


@compiled
def weep(canvas: Canvas) -> None:
    """Streams that hide all behind them, as they do in the vector, and drops that run down them."""
    eye, width = canvas.eye, canvas.width
    for column in range(width):
        if behind_tears(eye, angle_of(1.0, column_slope(canvas, column))):
            bend = int(direction(column * VIEW_STRIPS * TURN // (2 * width))[1] * TURN / 4)
            for row in range(canvas.height):
                flow = row * _RIPPLES * TURN // canvas.height + eye.stunned_for * TURN // _DROP_TIME
                canvas.pixels[row * width + column] = _WATER + int(2.5 * direction(flow + bend)[1])
    waiting, strip = tears(eye), 0
    while waiting >> strip:
        if ((waiting >> strip) & 3) == 3:
            x, y = direction((strip + 1) * 2 * HALF_VIEW // VIEW_STRIPS - HALF_VIEW)
            to_go = (eye.stunned_for + strip * _DROP_STAGGER) % _DROP_TIME / _DROP_TIME
            rise = RISE_SLOPE * (2 * to_go - 1)
            queue(canvas, atlas.TEARDROP, LIT, IN_FRONT, y / x, rise, _DROP_SIZE)
            strip += 1
        strip += 1


@inlined
def queue_emblem(canvas: Canvas, stun: int) -> None:
    emblem = atlas.EMBLEMS + stun - 1
    queue(canvas, emblem, LIT, IN_FRONT, -SIDE_SLOPE, RISE_SLOPE, _EMBLEM_SIZE)


@compiled
def turn_over(canvas: Canvas) -> None:
    pixels, last = canvas.pixels, canvas.width * canvas.height - 1
    for i in range((last + 1) // 2):
        pixels[i], pixels[last - i] = pixels[last - i], pixels[i]
