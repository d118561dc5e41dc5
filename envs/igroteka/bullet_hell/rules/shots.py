"""The player's shots, and the companions that fire some of them."""

import math

from igroteka.bullet_hell.names import Character, Flight, Role
from igroteka.bullet_hell.pilots import SHOT_HALF, SHOT_SPEED, STREAMS, Lineup, Source
from igroteka.bullet_hell.rules.combat import hurt, nearest_target, vulnerable
from igroteka.bullet_hell.rules.movement import character
from igroteka.bullet_hell.rules.space import along, heading_of, outside
from igroteka.bullet_hell.state import Game, Shot, World
from igroteka.bullet_hell.tables import MAX_SHOTS, POWER_LEVELS, STEP_X, STEP_Y, TARGET_SIDES
from igroteka.kit import compiled, copy_record, inlined

COMPANION_REACH = 28.0  # from the player
COMPANION_EASE = 0.2
HUNTING_REACH = 56.0  # below its prey
HOMING_PULL = 0.2  # the share of a homing shot's velocity that turns to its target in a frame
MOST_HOMING_PULL = 0.9  # close to the target
LONE_FOCUS = 0.5  # narrows a lone character's fan


@inlined
def power_level(power: int) -> int:
    level = 0
    for needed in POWER_LEVELS:
        level += power >= needed
    return level


@compiled
def move_companion(game: Game, was_focused: bool) -> None:
    player, who = game.player, character(game)
    if who == Character.REMILIA and player.focused and was_focused:
        return  # her servant stays where the focus began
    if who != Character.YOUMU:
        player.companion_angle = 0.0
    elif player.direction and not player.focused:  # her ghost half fires against her last move
        player.companion_angle = heading_of(-STEP_X[player.direction], STEP_Y[player.direction])
    dx, dy = along(player.companion_angle)
    x, y = player.x + dx * COMPANION_REACH, player.y - dy * COMPANION_REACH
    prey = nearest_target(game, player.x, player.y) if who == Character.YUKARI else -1
    if prey >= 0:
        x, y = game.enemies[prey].x, game.enemies[prey].y + HUNTING_REACH
    ease = 1.0 if who == Character.ALICE or who == Character.REMILIA else COMPANION_EASE
    player.companion_x += (x - player.companion_x) * ease
    player.companion_y += (y - player.companion_y) * ease


@compiled
def shoot(game: Game) -> None:
    """A form reloads only while it is in play, so tapping focus mixes two shots and adds none."""
    player, who, level = game.player, character(game), power_level(game.power)
    narrowing = LONE_FOCUS if player.focused and game.crew.lineup != Lineup.PAIR else 1.0
    clock = game.focused_frames if player.focused else game.frame - game.focused_frames
    for row in range(len(STREAMS)):
        stream = STREAMS[row]
        if stream["character"] != who or level < stream["level"] or clock % stream["every"]:
            continue
        x, y, ahead = player.x, player.y, 0.0
        if stream["source"] == Source.COMPANION:
            x, y, ahead = player.companion_x, player.companion_y, player.companion_angle
        for side in range(2 if stream["offset"] or stream["angle"] else 1):
            if game.shot_count == MAX_SHOTS:
                return
            shot, sense = game.shots[game.shot_count], 1 - 2 * side
            game.shot_count += 1
            dx, dy = along(ahead + sense * stream["angle"] * narrowing)
            shot.x, shot.y = x + sense * stream["offset"], y
            shot.vx, shot.vy = dx * SHOT_SPEED, -dy * SHOT_SPEED
            shot.damage = stream["damage"] + stream["gain"] * (level - stream["level"])
            shot.flight, shot.stream = stream["flight"], row


@compiled
def fade_beams(game: Game) -> None:
    """A beam lasts one frame. It stays until the next, to be drawn."""
    for i in range(game.shot_count - 1, -1, -1):
        if game.shots[i].flight == Flight.BEAM:
            _remove(game, i)


@compiled
def run_shots(game: Game, world: World) -> None:
    for i in range(game.shot_count - 1, -1, -1):
        shot = game.shots[i]
        if shot.flight == Flight.HOMING:
            _home(game, shot)
        if shot.flight != Flight.BEAM:
            shot.x += shot.vx
            shot.y += shot.vy
        if _spent(game, world, shot) or outside(shot.x, shot.y, SHOT_SPEED):
            _remove(game, i)


@inlined
def _home(game: Game, shot: Shot) -> None:
    target = nearest_target(game, shot.x, shot.y)
    if target >= 0:
        dx, dy = game.enemies[target].x - shot.x, game.enemies[target].y - shot.y
        distance = max(math.sqrt(dx * dx + dy * dy), 1.0)
        # Its turning circle must be tighter than the distance, or it orbits the target for ever.
        pull = min(max(HOMING_PULL, 2 * SHOT_SPEED / distance), MOST_HOMING_PULL)
        push = SHOT_SPEED * pull / distance
        vx, vy = shot.vx + dx * push, shot.vy + dy * push
        scale = SHOT_SPEED / math.sqrt(vx * vx + vy * vy)
        shot.vx, shot.vy = vx * scale, vy * scale


@inlined
def _spent(game: Game, world: World, shot: Shot) -> bool:
    """Let a shot hit. The boss comes last, so that her familiars shield her."""
    beam = shot.flight == Flight.BEAM
    for place in range(game.enemy_top - 1, -1, -1):
        enemy = game.enemies[place]
        reach = TARGET_SIDES[enemy.role] / 2 + SHOT_HALF
        if abs(enemy.x - shot.x) >= reach or not vulnerable(game, enemy):
            continue
        if enemy.y < shot.y + reach and (beam or enemy.y > shot.y - reach):
            counts = enemy.role != Role.FAMILIAR
            game.shot_damage += counts * hurt(game, world, place, shot.damage)
            if not beam:
                return True
    return False


@inlined
def _remove(game: Game, i: int) -> None:
    game.shot_count -= 1
    copy_record(game.shots[i], game.shots[game.shot_count])
