"""Hurting and destroying enemies, and what that pays."""

from igroteka.bullet_hell.names import Item, Phase, Role
from igroteka.bullet_hell.pilots import Lineup
from igroteka.bullet_hell.rules import gauge, scoring
from igroteka.bullet_hell.rules.bullets import remove_bullet
from igroteka.bullet_hell.rules.drops import bullets_to_stars, drop
from igroteka.bullet_hell.rules.enemies import serves
from igroteka.bullet_hell.rules.signs import spark
from igroteka.bullet_hell.rules.space import outside, troop_at
from igroteka.bullet_hell.state import Enemy, Game, World
from igroteka.bullet_hell.tables import (
    DAMAGE_PER_ORB,
    FAMILIAR_BURST,
    GAUGE_PER_FAMILIAR,
    GAUGE_PER_KILL,
    ORBS_PER_FAMILIAR_SHOT,
    ORBS_PER_KILL,
    POINTS_PER_DAMAGE,
)
from igroteka.kit import compiled, double, inlined, wide

ITEMS = len(Item)
ORB = int(Item.ORB)


@inlined
def in_human_form(game: Game) -> bool:
    lineup = game.crew.lineup
    return lineup == Lineup.HUMAN or (lineup == Lineup.PAIR and not game.player.focused)


@inlined
def vulnerable(game: Game, enemy: Enemy) -> bool:
    if enemy.role == Role.NONE or enemy.health <= 0 or outside(enemy.x, enemy.y, 0.0):
        return False
    if enemy.role == Role.BOSS:
        return game.phase == Phase.ATTACK and not game.attack.survival
    return enemy.role == Role.FAIRY or in_human_form(game)


@compiled
def nearest_target(game: Game, x: float, y: float) -> int:
    """The place of the nearest fairy or boss that can be hurt, or -1."""
    best, nearest = -1, 1e9
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        distance = abs(enemy.x - x) + abs(enemy.y - y)
        if distance < nearest and enemy.role != Role.FAMILIAR and vulnerable(game, enemy):
            best, nearest = place, distance
    return best


@compiled
def hurt(game: Game, world: World, place: int, damage: float) -> float:
    """Returns the health taken. A boss's fall is settled with her attack."""
    enemy = game.enemies[place]
    taken = min(damage, enemy.health)
    enemy.health -= taken
    enemy.hurt_at = game.frame
    game.score += scoring.tens(int(taken * POINTS_PER_DAMAGE + 9))
    if gauge.is_human(game) and not game.player.focused:
        game.orb_damage += taken
        orbs = int(game.orb_damage / DAMAGE_PER_ORB)
        game.orb_damage -= orbs * DAMAGE_PER_ORB
        drop(game, ORB, orbs, enemy.x, enemy.y)
    if enemy.health <= 0 and enemy.role != Role.BOSS:
        _destroy(game, world, place)
    return taken


@compiled
def _destroy(game: Game, world: World, place: int) -> None:
    enemy = game.enemies[place]
    game.score += scoring.kill_worth(enemy.full_health)
    spark(game, enemy.x, enemy.y, enemy.role, 0, False)
    if enemy.role == Role.FAMILIAR:
        game.enemies[enemy.master].spared -= 1
        gauge.relax(game, GAUGE_PER_FAMILIAR)
        drop(game, ORB, ORBS_PER_FAMILIAR_SHOT, enemy.x, enemy.y)
    else:
        if gauge.is_youkai(game) if game.player.focused else gauge.is_human(game):
            drop(game, ORB, ORBS_PER_KILL, enemy.x, enemy.y)
        gauge.lean(game, GAUGE_PER_KILL)
        burst_familiars(game, place)
        leave_drops(game, world, enemy)
        if troop_at(game, world, enemy.troop).cancels:
            bullets_to_stars(game)
    enemy.role = Role.NONE


@compiled
def leave_drops(game: Game, world: World, enemy: Enemy) -> None:
    drops = troop_at(game, world, enemy.troop).drops
    for kind in range(ITEMS):
        drop(game, kind, wide(drops[kind]), enemy.x, enemy.y)


@compiled
def burst_familiars(game: Game, master_place: int) -> None:
    """A fallen master's familiars become orbs, and so do the bullets around them."""
    master, bullets, present = game.enemies[master_place], game.bullets, 0
    for place in range(game.enemy_top):
        familiar = game.enemies[place]
        if not serves(familiar, master_place):
            continue
        familiar.role = Role.NONE
        if outside(familiar.x, familiar.y, 0.0):
            continue
        present += 1
        before = bullets.count
        for i in range(bullets.count - 1, -1, -1):
            dx, dy = double(bullets.x[i]) - familiar.x, double(bullets.y[i]) - familiar.y
            if dx * dx + dy * dy < FAMILIAR_BURST**2:
                remove_bullet(bullets, i)
        drop(game, ORB, before - bullets.count, familiar.x, familiar.y)
        spark(game, familiar.x, familiar.y, wide(Role.FAMILIAR), 0, False)
    spared = master.spared if master.role == Role.BOSS else present
    drop(game, ORB, scoring.familiar_orbs(game.crew.lineup, present, spared), master.x, master.y)
