"""Turning, running and bumping into each other."""

from typing import Any

from igroteka.engine.angles import HALF_TURN, TURN, angle_of, direction, wrapped
from igroteka.engine.primitives import either
from igroteka.kit import compiled, inlined
from igroteka.kombat.rules.space import keep_off_walls, length
from igroteka.kombat.state import Game, Player
from igroteka.kombat.tables import (
    BACK,
    BACK_SPEED,
    FORWARD,
    LONGEST_STRIDE,
    RADIUS,
    RUN_SPEED,
    SKID,
    SKID_TURN,
    SLOWNESS,
    SPIN_RATE,
    TO_LEFT,
    TO_RIGHT,
    TURN_GAIN,
    TURN_TICKS,
    Control,
    Stun,
)

_DIAGONAL = 0.5**0.5
_TOUCHING = 2 * RADIUS


@compiled
def move_both(game: Game) -> None:
    left, right, run_speed = game.players[0], game.players[1], game.settings.run_speed
    for seat in range(2):
        steer(game.players[seat], game.actions[seat], run_speed)
    left_x, left_y, right_x, right_y = left.x, left.y, right.x, right.y
    solid = left.dead_for == 0 and right.dead_for == 0
    if solid:
        _block(left, right, run_speed)
    for seat in range(2):
        _run(game, game.players[seat])
    gap = length(right.x - left.x, right.y - left.y)
    if solid and gap < min(_TOUCHING, length(right_x - left_x, right_y - left_y)) - 1e-9:
        left.x, left.y, right.x, right.y = left_x, left_y, right_x, right_y  # a wall wedged them
    left.vx, left.vy = left.x - left_x, left.y - left_y
    right.vx, right.vy = right.x - right_x, right.y - right_y
    for seat in range(2):
        player, other = game.players[seat], game.players[1 - seat]
        if player.stun == Stun.STRANGE:
            player.heading = (angle_of(other.x - player.x, other.y - player.y) + HALF_TURN) % TURN


@inlined
def _run(game: Game, player: Player) -> None:
    strides, share = (2, 0.5) if top_speed(game) > LONGEST_STRIDE else (1, 1.0)
    for _ in range(strides):
        x, y = player.x + player.vx * share, player.y + player.vy * share
        player.x, player.y = keep_off_walls(game.arena, x, y)


@inlined
def top_speed(game: Game) -> float:
    return RUN_SPEED * game.settings.run_speed


@inlined
def steer(player: Player, keys: Any, run_speed: float) -> None:
    """Turn, and set the velocity that the keys ask for."""
    side = int(keys[Control.TURN] == TO_RIGHT) - int(keys[Control.TURN] == TO_LEFT)
    ahead = RUN_SPEED * (keys[Control.MOVE] == FORWARD) - BACK_SPEED * (keys[Control.MOVE] == BACK)
    across = RUN_SPEED * side * keys[Control.STRAFE]
    turn = side * (1 - keys[Control.STRAFE])
    if player.dead_for or player.stun == Stun.PARALYSIS or player.stun == Stun.SPIN:
        ahead, across, turn = 0.0, 0.0, 0

    player.turn_held = held_for(player.turn_held, turn)
    rate = float(SPIN_RATE if player.stun == Stun.SPIN else player.turn_held * TURN_GAIN)
    skidding = player.stun == Stun.INERTIA
    player.turn_rate += (rate - player.turn_rate) * (SKID_TURN if skidding else 1.0)
    player.heading = wrapped(player.heading + round(player.turn_rate))

    pace = run_speed * either((ahead != 0) & (across != 0), _DIAGONAL, 1.0)
    if player.stun == Stun.SLOWNESS:
        pace /= SLOWNESS
    x, y = direction(player.heading)
    vx, vy = (x * ahead - y * across) * pace, (y * ahead + x * across) * pace
    player.vx = player.vx + (vx - player.vx) * SKID if skidding else vx
    player.vy = player.vy + (vy - player.vy) * SKID if skidding else vy


@inlined
def held_for(held: int, turn: int) -> int:
    """Turning starts slowly, and starts again after a release or a change of side."""
    return turn * min(max(held * turn, 0) + 1, TURN_TICKS)


@inlined
def _block(left: Player, right: Player, run_speed: float) -> None:
    """Cut each one's speed towards the other so that they only touch; nobody is pushed."""
    x, y = right.x - left.x, right.y - left.y
    gap = length(x, y)
    if gap == 0 or gap > _TOUCHING + 2 * RUN_SPEED * run_speed:
        return
    x, y = x / gap, y / gap
    left_speed, right_speed = left.vx * x + left.vy * y, -(right.vx * x + right.vy * y)
    excess = left_speed + right_speed - max(gap - _TOUCHING, 0.0)
    if excess > 0:
        left_speed, right_speed = max(left_speed, 0.0), max(right_speed, 0.0)
        share = excess / (left_speed + right_speed)
        left.vx, left.vy = left.vx - x * left_speed * share, left.vy - y * left_speed * share
        right.vx, right.vy = right.vx + x * right_speed * share, right.vy + y * right_speed * share
