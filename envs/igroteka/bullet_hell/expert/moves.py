"""Choosing the move that is safest, and among safe ones nearest to a goal."""

import math

from igroteka.bullet_hell.expert.foresight import NARROW, WIDE, clearance, freedom, survey
from igroteka.bullet_hell.names import DIRECTIONS
from igroteka.bullet_hell.rules.movement import velocity, within_walls
from igroteka.bullet_hell.state import Dodge, Field, World
from igroteka.bullet_hell.tables import START_X
from igroteka.kit import compiled

WAYS = len(DIRECTIONS)
HIT = 1000.0  # the weights of a move's worth
NARROW_FREEDOM, WIDE_FREEDOM = 6.0, 1.0
GAP, ENOUGH_GAP = 0.5, 8.0  # for a pixel of clearance, up to so many
PROGRESS = 0.12  # for a pixel nearer to the goal
GRAZING = 0.15  # for a pixel less of clearance beyond `ENOUGH_GAP`, when grazes pay

DODGE_Y = 360.0


@compiled
def best_move(
    game: Field, world: World, goal_x: float, goal_y: float, for_focus: float, grazing: bool
) -> tuple[int, int, bool]:
    """The direction and the focus, and whether even they lead to a hit."""
    scratch, player, frames = world.scratch[0], game.player, world.frame_skip
    survey(game, scratch, frames)
    calm = scratch.near.count == 0 and scratch.near.laser_count == 0
    best, best_way, best_focus, doomed = -math.inf, 0, 0, False
    for focus in range(2):
        for way in range(WAYS):
            vx, vy = velocity(game, way, focus == 1)
            x, y = within_walls(player.x + vx * frames, player.y + vy * frames)
            worth = for_focus * focus - PROGRESS * math.sqrt((x - goal_x) ** 2 + (y - goal_y) ** 2)
            gap = ENOUGH_GAP
            if not calm:
                gap = clearance(game, scratch.near, vx, vy, frames)
                worth += GAP * min(gap, ENOUGH_GAP) - HIT * (gap < 0.1)
                worth -= GRAZING * grazing * min(max(gap - 2 * ENOUGH_GAP, 0.0), 24.0)
                dx, dy = x - player.x, y - player.y
                worth += NARROW_FREEDOM * freedom(game, scratch.maps, NARROW, dx, dy)
                worth += WIDE_FREEDOM * freedom(game, scratch.maps, WIDE, dx, dy)
            if worth > best:
                best, best_way, best_focus, doomed = worth, way, focus, gap < 0.1
    return best_way, best_focus, doomed


@compiled
def dodge(game: Dodge, world: World, seat: int, bot: int, out: list[int]) -> None:
    out[0], out[1], _ = best_move(game, world, START_X, DODGE_Y, 0.0, False)
