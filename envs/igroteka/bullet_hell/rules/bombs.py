"""The player's bombs: each character's shape, and what it does to all that it touches."""

from igroteka.bullet_hell.names import Character, Item
from igroteka.bullet_hell.pilots import (
    BOMB_DAMAGE,
    BOMB_FRAMES,
    LAST_SPELL_DAMAGE,
    LAST_SPELL_FRAMES,
    LAST_SPELL_SIZE,
)
from igroteka.bullet_hell.rules import gauge
from igroteka.bullet_hell.rules.bullets import remove_bullet
from igroteka.bullet_hell.rules.combat import hurt, nearest_target, vulnerable
from igroteka.bullet_hell.rules.drops import drop, lose_orbs
from igroteka.bullet_hell.rules.lasers import put_out_near
from igroteka.bullet_hell.rules.movement import character
from igroteka.bullet_hell.rules.space import CENTRE, along, heading_of
from igroteka.bullet_hell.state import Bomb, Game, World
from igroteka.bullet_hell.tables import BOMB_AFTERGLOW, HEIGHT, LAST_SPELL_BOMBS, TARGET_SIDES
from igroteka.kit import compiled, double, inlined, wide


@compiled
def cast(game: Game, last_spell: bool) -> None:
    bomb, player = game.bomb, game.player
    spent = min(LAST_SPELL_BOMBS if last_spell else 1, game.bombs)
    game.bombs -= spent
    game.bombs_used += spent
    game.spell_bonus = 0
    bomb.character, bomb.last_spell, bomb.age = character(game), last_spell, 0
    bomb.frames = wide(BOMB_FRAMES[bomb.character]) + LAST_SPELL_FRAMES * last_spell
    bomb.x, bomb.y = player.x, player.y
    player.invulnerable = max(player.invulnerable, bomb.frames + BOMB_AFTERGLOW)
    gauge.lean(game, -gauge.WHOLE_GAUGE if last_spell else gauge.WHOLE_GAUGE)
    if last_spell:
        lose_orbs(game)


@compiled
def run_bomb(game: Game, world: World) -> None:
    bomb, bullets = game.bomb, game.bullets
    bomb.blast_count = 0
    if bomb.age == bomb.frames:
        bomb.frames = 0
        return
    _shape(game, bomb)
    bomb.age += 1
    for i in range(bullets.count - 1, -1, -1):
        x, y = double(bullets.x[i]), double(bullets.y[i])
        if touches(bomb, x, y, double(bullets.half[i])):
            remove_bullet(bullets, i)
            drop(game, wide(Item.STAR), 1, x, y)
    for k in range(bomb.blast_count):
        blast = bomb.blasts[k]
        put_out_near(game, blast.x, blast.y, min(blast.half_x, blast.half_y))
    damage = BOMB_DAMAGE[bomb.character] * (LAST_SPELL_DAMAGE if bomb.last_spell else 1.0)
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        if vulnerable(game, enemy) and touches(
            bomb, enemy.x, enemy.y, TARGET_SIDES[enemy.role] / 2
        ):
            hurt(game, world, place, damage)


@compiled
def touches(bomb: Bomb, x: float, y: float, half: float) -> bool:
    for k in range(bomb.blast_count):
        blast = bomb.blasts[k]
        dx, dy = abs(x - blast.x), abs(y - blast.y)
        if blast.disc:
            if dx * dx + dy * dy < (blast.half_x + half) ** 2:
                return True
        elif dx < blast.half_x + half and dy < blast.half_y + half:
            return True
    return False


@compiled
def _shape(game: Game, bomb: Bomb) -> None:
    """Lay out the bomb's blasts for this frame."""
    who, age, x, y = bomb.character, bomb.age, game.player.x, game.player.y
    size = LAST_SPELL_SIZE if bomb.last_spell else 1.0
    prey = nearest_target(game, x, y)
    prey_x, prey_y = (game.enemies[prey].x, game.enemies[prey].y) if prey >= 0 else (x, y - 200)
    if who == Character.REIMU:  # spheres that open out, and close on an enemy
        bomb.x += (prey_x - bomb.x) * 0.02
        bomb.y += (prey_y - bomb.y) * 0.02
        ring = 110 * along(180 * min(1.4 * age / bomb.frames, 0.9))[0]
        for k in range(8):
            _disc(bomb, bomb.x, bomb.y, 45.0 * k + 3 * age, ring, 44 * size)
    elif who == Character.YUKARI:  # four barriers, one inside another
        for k in range(4):
            half = min(6.0 * (age + 4), 80.0 + 60 * k) * size
            _box(bomb, bomb.x, bomb.y, half, half)
    elif who == Character.MARISA:  # a wide beam
        _box(bomb, x, y / 2, min(24.0 + 4 * age, 88.0) * size, y / 2 + 24)
    elif who == Character.ALICE:  # a doll that flies ahead and bursts
        radius = min(max(6.0 * (age - 24), 32.0), 190.0) * size
        _disc(bomb, bomb.x, bomb.y, 180.0, 5.0 * min(age, 28), radius)
    elif who == Character.SAKUYA:  # knives that fan out towards an enemy
        aim = heading_of(prey_x - x, prey_y - y)
        for k in range(24):
            flown = (9.0 * age + 67 * k) % 400
            _disc(bomb, x, y, aim + (k - 11.5) * (15 - flown / 30), flown, 22 * size)
    elif who == Character.REMILIA:  # a cross
        arm = min(16.0 + 2 * age, 52.0) * size
        _box(bomb, x, HEIGHT / 2, arm, HEIGHT / 2)
        _box(bomb, CENTRE, y, CENTRE, arm)
    elif who == Character.YOUMU:  # cuts from top to bottom, outwards from where she stood
        aside = age // 10 % 5 * 36 * size
        for k in range(-1, 2):
            _box(bomb, bomb.x + k * aside, HEIGHT / 2, 24 * size, HEIGHT / 2)
    else:  # rings of butterflies
        for k in range(24):
            flown = (2.5 * age + k // 8 * 110) % 330
            _disc(bomb, bomb.x, bomb.y, 45.0 * k + flown / 3, flown, (26 + flown / 8) * size)


@inlined
def _disc(bomb: Bomb, x: float, y: float, heading: float, distance: float, radius: float) -> None:
    dx, dy = along(heading)
    _box(bomb, x + dx * distance, y + dy * distance, radius, radius)
    bomb.blasts[bomb.blast_count - 1].disc = True


@inlined
def _box(bomb: Bomb, x: float, y: float, half_x: float, half_y: float) -> None:
    blast = bomb.blasts[bomb.blast_count]
    blast.x, blast.y, blast.half_x, blast.half_y, blast.disc = x, y, half_x, half_y, False
    bomb.blast_count += 1
