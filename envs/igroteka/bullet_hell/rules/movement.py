"""The player's movement and form."""

from igroteka.bullet_hell.names import Fate
from igroteka.bullet_hell.pilots import CREWS
from igroteka.bullet_hell.state import Field
from igroteka.bullet_hell.tables import (
    BOTTOM_WALL,
    LEFT_WALL,
    RIGHT_WALL,
    START_X,
    START_Y,
    STEP_X,
    STEP_Y,
    TOP_WALL,
)
from igroteka.kit import copy_record, inlined


@inlined
def enter(game: Field, crew: int) -> None:
    copy_record(game.crew, CREWS[crew])
    go_to_start(game)


@inlined
def go_to_start(game: Field) -> None:
    player = game.player
    player.x = player.companion_x = START_X
    player.y = player.companion_y = START_Y


@inlined
def character(game: Field) -> int:
    return character_when(game, game.player.focused)


@inlined
def character_when(game: Field, focused: bool) -> int:
    return game.crew.focused if focused else game.crew.unfocused


@inlined
def exposed(game: Field) -> bool:
    """Whether the player can be hit, and so can graze."""
    return game.player.fate == Fate.ALIVE and game.player.invulnerable == 0


@inlined
def velocity(game: Field, direction: int, focused: bool) -> tuple[float, float]:
    speed = game.crew.focused_speed if focused else game.crew.speed
    return STEP_X[direction] * speed, STEP_Y[direction] * speed


@inlined
def within_walls(x: float, y: float) -> tuple[float, float]:
    return min(max(x, LEFT_WALL), RIGHT_WALL), min(max(y, TOP_WALL), BOTTOM_WALL)


@inlined
def move_player(game: Field, direction: int, focused: bool) -> None:
    player = game.player
    vx, vy = velocity(game, direction, focused)
    player.x, player.y = within_walls(player.x + vx, player.y + vy)
    player.direction, player.focused = direction, focused
