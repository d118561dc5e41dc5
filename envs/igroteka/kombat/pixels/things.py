"""What stands or flies in the arena: which sprite shows it, and where in the view."""

import numpy as np

from igroteka.engine.angles import HALF_TURN, TURN, angle_of, direction
from igroteka.kit import compiled, fraction, inlined, noise, wide
from igroteka.kombat.pixels.art import atlas
from igroteka.kombat.pixels.art.palette import LIT, WOUNDED
from igroteka.kombat.pixels.canvas import BEAM_SPARKS, EYE_HEIGHT, SIDE_SLOPE, Canvas
from igroteka.kombat.pixels.stamps import queue
from igroteka.kombat.pixels.walls import darkness
from igroteka.kombat.rules.sight import apparent_item, phantom
from igroteka.kombat.rules.space import clear_line, free_run, length
from igroteka.kombat.rules.weapons import BLAST_TIME, run_to_body
from igroteka.kombat.state import Game, Player
from igroteka.kombat.tables import ARSENAL, DEAD_TIME, PAIN_TIME, RADIUS, Item, Stun, Weapon

FLICKER = 3  # ticks for which a flame keeps its shape

_NEAREST = 0.2  # cells ahead; nearer things are not drawn
_WIDEST = 1.0  # cells from a sprite's anchor to its side
_STRIDE, _FALL_TIME = 5, 6  # ticks
_AT_REST = 0.01  # cells a tick
_MUZZLE_REACH, _MUZZLE_HEIGHT, _FLASH_SIZE = 0.28, 0.73, 0.2
_FLIGHT_HEIGHT, _PLASMA_SIZE, _BLAST_SIZE = 0.45, 0.16, 0.9
_ROCKET_SIZE = 1.4  # larger than life, or one that flies straight at a player is a dot
_SPARK_SIZE, _SPARK_SCATTER = 0.035, 0.07
_BEAM_START, _BEAM_ASIDE, _BEAM_HEIGHT = 0.9, 0.16, 0.42  # at the muzzle of the gun in hand
_BEAM_REACH = float(ARSENAL[Weapon.ELECTRON_GUN]["reach"])


@compiled
def queue_things(game: Game, seat: int, canvas: Canvas) -> None:
    _queue_items(game, canvas)
    _queue_opponent(game, game.players[1 - seat], canvas)
    if canvas.eye.stun == Stun.HALLUCINATION:
        x, y = phantom(game.arena, canvas.eye)
        facing = _side(canvas, x, y, angle_of(x - canvas.eye.x, y - canvas.eye.y) + HALF_TURN)
        _place(canvas, atlas.STANDING + facing, _gloom(canvas, x, y), x, y, 0.0, 1.0)
    for owner in range(2):
        _queue_missiles(game, owner, canvas)
        _queue_blast(game, owner, canvas)
        if is_beaming(game.players[owner]):
            _queue_beam(game, owner, canvas)


@inlined
def is_beaming(player: Player) -> bool:
    firing = player.flash > 0 and player.cooldown > 0 and player.dead_for == 0
    return firing and player.weapon == Weapon.ELECTRON_GUN


@inlined
def _ahead_and_right(canvas: Canvas, x: float, y: float) -> tuple[float, float]:
    x, y = x - canvas.eye.x, y - canvas.eye.y
    return x * canvas.ahead_x + y * canvas.ahead_y, y * canvas.ahead_x - x * canvas.ahead_y


@compiled
def _place(
    canvas: Canvas, picture: int, shade: int, x: float, y: float, height: float, size: float
) -> None:
    ahead, right = _ahead_and_right(canvas, x, y)
    if ahead > _NEAREST and abs(right) < ahead * SIDE_SLOPE + _WIDEST:
        rise = (height - EYE_HEIGHT) / ahead
        queue(canvas, picture, shade, ahead, right / ahead, rise, size / ahead)


@inlined
def _gloom(canvas: Canvas, x: float, y: float) -> int:
    """Things darken half as fast as walls do, so that they stand out far away."""
    return darkness(abs(_ahead_and_right(canvas, x, y)[0])) // 2


@inlined
def _side(canvas: Canvas, x: float, y: float, heading: int) -> int:
    """From which side a thing with this heading is seen."""
    turned = heading - angle_of(x - canvas.eye.x, y - canvas.eye.y)
    return (turned + TURN // atlas.SIDES // 2) % TURN * atlas.SIDES // TURN


@inlined
def _queue_items(game: Game, canvas: Canvas) -> None:
    items = game.arena.items
    for i in range(game.arena.item_count):
        if items.back_at[i] <= game.tick:
            kind = apparent_item(canvas.eye, wide(items.kind[i]))
            picture = atlas.ITEMS + kind - Item.MEDKIT
            if kind == Item.MAGIC and game.tick // FLICKER % 2:
                picture = atlas.FLICKERING_MAGIC
            glows = kind == Item.MAGIC or kind == Item.QUAD_DAMAGE
            shade = LIT if glows else _gloom(canvas, items.x[i], items.y[i])
            _place(canvas, picture, shade, items.x[i], items.y[i], 0.0, 1.0)


@inlined
def _queue_opponent(game: Game, other: Player, canvas: Canvas) -> None:
    side = _side(canvas, other.x, other.y, other.heading)
    shade = LIT if other.flash else _gloom(canvas, other.x, other.y)
    if other.dead_for:
        picture = atlas.FALLING + (DEAD_TIME - other.dead_for >= _FALL_TIME)
    elif other.flash:
        picture = atlas.AIMING + side
    elif length(other.vx, other.vy) > _AT_REST:
        picture = atlas.WALKING + game.tick // _STRIDE % 2 * atlas.SIDES + side
    else:
        picture = atlas.STANDING + side
    if other.pain > PAIN_TIME // 2:
        shade = WOUNDED
    _place(canvas, picture, shade, other.x, other.y, 0.0, 1.0)
    if other.flash and not other.dead_for and other.weapon != Weapon.MELEE:
        x, y = direction(other.heading)
        x, y = other.x + x * _MUZZLE_REACH, other.y + y * _MUZZLE_REACH
        _place(canvas, atlas.FLASH + game.tick % 2, LIT, x, y, _MUZZLE_HEIGHT, _FLASH_SIZE)


@inlined
def _queue_missiles(game: Game, owner: int, canvas: Canvas) -> None:
    for i in range(game.missile_count[owner]):
        missile = game.missiles[owner, i]
        picture, size = atlas.PLASMA, _PLASMA_SIZE
        if missile.weapon == Weapon.ROCKET_LAUNCHER:
            picture, size = (
                atlas.ROCKET + _side(canvas, missile.x, missile.y, missile.heading),
                _ROCKET_SIZE,
            )
        _place(canvas, picture, LIT, missile.x, missile.y, _FLIGHT_HEIGHT, size)


@inlined
def _queue_blast(game: Game, owner: int, canvas: Canvas) -> None:
    """It is drawn a little nearer than it is, or the wall that it struck would cut it in half."""
    blast, eye = game.blasts[owner], canvas.eye
    age = BLAST_TIME - (blast.until - game.tick)
    if age < BLAST_TIME and clear_line(game.arena, eye.x, eye.y, blast.x, blast.y):
        gap = length(blast.x - eye.x, blast.y - eye.y)
        share = 1 - _BLAST_SIZE / (gap + 2 * _BLAST_SIZE)
        x, y = eye.x + (blast.x - eye.x) * share, eye.y + (blast.y - eye.y) * share
        picture = atlas.BLAST + age * atlas.BLAST_AGES // BLAST_TIME
        size = _BLAST_SIZE * share * (BLAST_TIME + age) / (2 * BLAST_TIME)
        _place(canvas, picture, LIT, x, y, EYE_HEIGHT, size)


@compiled
def _queue_beam(game: Game, owner: int, canvas: Canvas) -> None:
    """Sparks from the muzzle to whatever stops them, closer together near the gun."""
    player = game.players[owner]
    x, y = direction(player.heading)
    reach = min(run_to_body(game.players[1 - owner], player.x, player.y, x, y, RADIUS), _BEAM_REACH)
    reach = free_run(game.arena, player.x, player.y, x, y, reach)
    for spark in range(BEAM_SPARKS):
        share = spark / BEAM_SPARKS
        run = _BEAM_START + (_BEAM_REACH - _BEAM_START) * share * (1 + share) / 2
        if run < reach:
            aside = _BEAM_ASIDE * (1 - run / reach) + _scatter(game, 2 * spark)
            height = _BEAM_HEIGHT + _scatter(game, 2 * spark + 1)
            at_x, at_y = player.x + x * run - y * aside, player.y + y * run + x * aside
            _place(canvas, atlas.SPARK, LIT, at_x, at_y, height, _SPARK_SIZE * (1 + share))


@inlined
def _scatter(game: Game, stream: int) -> float:
    """Not from the episode's key: a snapshot that gets a new seed must look the same."""
    return _SPARK_SCATTER * (float(fraction(noise(np.uint64(0), game.tick, stream))) - 0.5)
