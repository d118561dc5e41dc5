"""How fairies, bosses and familiars come, move, fire and go."""

from igroteka.bullet_hell.names import Character, Phase, Role
from igroteka.bullet_hell.patterns.rows import NONE, PROD, Troop
from igroteka.bullet_hell.rules.emitters import RING, fire, run_emitters
from igroteka.bullet_hell.rules.movement import character_when, exposed
from igroteka.bullet_hell.rules.space import CENTRE, along, either_way, outside, troop_at
from igroteka.bullet_hell.state import BOSS, NEVER, Enemy, Field, World
from igroteka.bullet_hell.tables import BODY_SIDES, ENTRANCE_FRAMES, MAX_ENEMIES, STAYING, WIDTH
from igroteka.kit import clear, compiled, inlined, wide

FAIRY_EASE, BOSS_EASE = 0.1, 0.05  # the share of the way to its guide that it goes in a frame
UNFOLDING = 30  # frames in which a familiar reaches its radius; it is harmless until then
LEAVING = 30  # frames that a fairy has to catch up with its guide at the end of its path
BOSS_MARGIN = 32.0
STRAY = 96.0  # a familiar so far outside the field is gone


@compiled
def enlist(game: Field, world: World, place: int, row: int, x: float, y: float) -> None:
    enemy, troop = game.enemies[place], troop_at(game, world, row)
    clear(enemy)
    enemy.role, enemy.troop, enemy.look, enemy.colour = troop.role, row, troop.look, troop.colour
    enemy.health = enemy.full_health = troop.health
    enemy.x = enemy.guide_x = x
    enemy.y = enemy.guide_y = y
    enemy.sense, enemy.hurt_at = 1, -LEAVING
    game.enemy_top = max(game.enemy_top, place + 1)


@compiled
def wipe_enemies(game: Field) -> None:
    """Places are filled from the lowest up, and one that was ever filled has a sense."""
    for place in range(MAX_ENEMIES):
        if place != BOSS and game.enemies[place].sense == 0:
            break
        clear(game.enemies[place])


@compiled
def free_place(game: Field) -> int:
    """-1 if the pool is full."""
    for place in range(BOSS + 1, MAX_ENEMIES):
        if game.enemies[place].role == Role.NONE:
            return place
    game.refused += 1
    return -1


@compiled
def dismiss_familiars(game: Field, master: int) -> None:
    for place in range(game.enemy_top):
        if serves(game.enemies[place], master):
            game.enemies[place].role = Role.NONE


@inlined
def serves(enemy: Enemy, master: int) -> bool:
    return enemy.role == Role.FAMILIAR and enemy.master == master


@inlined
def harmless_for(game: Field, enemy: Enemy, focused: bool) -> int:
    """Frames until touching an enemy is a hit, for a player who keeps this focus."""
    if enemy.role == Role.FAMILIAR:
        spared = character_when(game, focused) == Character.REIMU
        return NEVER if spared else max(UNFOLDING - enemy.age, 0)
    if enemy.role == Role.BOSS and game.phase != Phase.ATTACK:
        return ENTRANCE_FRAMES - game.timer
    return 0


@compiled
def run_enemies(game: Field, world: World) -> None:
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        if enemy.role == Role.NONE:
            continue
        troop = troop_at(game, world, enemy.troop)
        if enemy.role == Role.BOSS and game.phase != Phase.ATTACK:
            _trail(enemy, BOSS_EASE)
            continue
        if not (_circle(game, enemy, troop) if troop.count else _walk(game, enemy, troop)):
            enemy.role = Role.NONE
            dismiss_familiars(game, place)
            continue
        if not outside(enemy.x, enemy.y, 0.0):
            run_emitters(game, world, enemy, troop.emitter)
        if troop.patience:
            _watch(game, world, enemy, troop.patience)
        if troop.escort != NONE:
            _summon(game, world, place, troop.escort)
        reach = BODY_SIDES[enemy.role] / 2 + game.crew.half
        if max(abs(enemy.x - game.player.x), abs(enemy.y - game.player.y)) < reach:
            game.struck |= exposed(game) and harmless_for(game, enemy, game.player.focused) == 0
        enemy.age += 1
    while game.enemy_top and game.enemies[game.enemy_top - 1].role == Role.NONE:
        game.enemy_top -= 1


@inlined
def _watch(game: Field, world: World, boss: Enemy, patience: int) -> None:
    """Prod a player who stays in one place.

    Aimed bullets cannot do that everywhere: close to their shooter they pass before they hatch.
    """
    player = game.player
    if boss.age == 0 or max(abs(player.x - player.post_x), abs(player.y - player.post_y)) > STAYING:
        player.post_x, player.post_y, player.stayed = player.x, player.y, 0
    player.stayed += 1
    if player.stayed >= patience:
        player.stayed = 0
        fire(game, world, wide(PROD), boss.x, boss.y, boss.angle, boss.sense, wide(0), wide(0))


@inlined
def waypoint(enemy: Enemy, troop: Troop, point: int) -> tuple[float, float]:
    x = CENTRE + enemy.sense * (troop.path[point, 0] + enemy.shift_x - CENTRE)
    return x, troop.path[point, 1] + enemy.shift_y


@inlined
def _walk(game: Field, enemy: Enemy, troop: Troop) -> bool:
    """A boss goes round her path for ever; a fairy leaves, with False, at the end of hers."""
    if enemy.frames_left == 0:
        enemy.point += 1
        if enemy.role == Role.BOSS or enemy.point < troop.points:
            _head_for(game, enemy, troop, enemy.point % troop.points)
        elif enemy.point > troop.points:
            return False
        else:
            enemy.frames_left, enemy.guide_vx, enemy.guide_vy = LEAVING, 0.0, 0.0
    enemy.frames_left -= 1
    enemy.guide_x += enemy.guide_vx
    enemy.guide_y += enemy.guide_vy
    _trail(enemy, BOSS_EASE if enemy.role == Role.BOSS else FAIRY_EASE)
    return True


@inlined
def _head_for(game: Field, enemy: Enemy, troop: Troop, point: int) -> None:
    x, y = waypoint(enemy, troop, point)
    frames = troop.path[point, 2]
    if troop.wander_x or troop.wander_y or troop.chase:  # she darts there, and waits
        x += (game.player.x - x) * troop.chase + either_way(game, troop.wander_x)
        y += either_way(game, troop.wander_y)
        x = min(max(x, BOSS_MARGIN), WIDTH - BOSS_MARGIN)
        enemy.guide_x, enemy.guide_y = x, y
    enemy.guide_vx, enemy.guide_vy = (x - enemy.guide_x) / frames, (y - enemy.guide_y) / frames
    enemy.frames_left = int(frames)


@inlined
def _trail(enemy: Enemy, ease: float) -> None:
    enemy.vx, enemy.vy = (enemy.guide_x - enemy.x) * ease, (enemy.guide_y - enemy.y) * ease
    enemy.x += enemy.vx
    enemy.y += enemy.vy


@inlined
def _circle(game: Field, enemy: Enemy, troop: Troop) -> bool:
    """A familiar goes round its master; False when it leaves."""
    master = game.enemies[enemy.master]
    enemy.angle += enemy.sense * troop.spin
    radius = troop.radius * min(enemy.age / UNFOLDING, 1.0) + troop.drift * enemy.age
    dx, dy = along(enemy.angle)
    enemy.guide_x, enemy.guide_y = master.x + dx * radius, master.y + dy * radius * troop.squash
    _trail(enemy, 1.0)
    return enemy.age < troop.life and not outside(enemy.x, enemy.y, STRAY)


@compiled
def _summon(game: Field, world: World, master_place: int, row: int) -> None:
    master = game.enemies[master_place]
    while row != NONE:
        group = troop_at(game, world, row)
        since = master.age - group.start
        if since >= 0 and since % group.every == 0:
            for k in range(group.count):
                place = free_place(game)
                if place < 0:
                    return
                enlist(game, world, place, row, master.x, master.y)
                familiar = game.enemies[place]
                familiar.master, familiar.sense = master_place, master.sense
                angle = group.angle + group.spin * since + RING * k / group.count
                familiar.angle = master.sense * angle
                master.spared += 1
        row = group.following
