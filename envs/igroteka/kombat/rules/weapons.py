"""Choosing and firing weapons, missiles in flight, and the harm that they do."""

import math

from igroteka.engine.angles import TURN, angle_of, direction, signed
from igroteka.kit import LEFT, compiled, copy_record, inlined, random_below
from igroteka.kombat.rules.space import clear_line, free_run, length
from igroteka.kombat.state import MAX_MISSILES, Game, Missile, Player
from igroteka.kombat.tables import (
    ARMOUR_SHARE,
    ARSENAL,
    BITE_CYCLE,
    BITES,
    FLASH_TIME,
    MELEE_ARC,
    MISSILE_RADIUS,
    PAIN_TIME,
    RADIUS,
    SLOWNESS,
    SPLASH_RADIUS,
    WEAPONS,
    Control,
    Stun,
    Weapon,
)

BLAST_TIME = 9  # ticks for which an explosion is seen
_WALL_GAP = 0.02  # a missile bursts this far before a wall, so that the wall does not shield it


@compiled
def use_weapon(game: Game, seat: int) -> None:
    player, keys = game.players[seat], game.actions[seat]
    if player.dead_for:
        return
    wanted = keys[Control.WEAPON] - 1
    if wanted >= 0 and is_loaded(player, wanted):
        player.weapon = wanted
    if keys[Control.FIRE] and player.magic:
        player.casting = True
    elif player.stun != Stun.SLOWNESS or game.tick % SLOWNESS == 0:
        player.cooldown = max(player.cooldown - 1, 0)
        player.closing = (player.closing + BITES) % BITE_CYCLE
        if keys[Control.FIRE] and player.cooldown == 0:
            if player.weapon == Weapon.MELEE:
                _strike(game, seat)
            else:
                _shoot(game, seat)


@inlined
def is_loaded(player: Player, weapon: int) -> bool:
    return weapon == Weapon.MELEE or player.rounds[weapon] > 0


@inlined
def boost(player: Player) -> int:
    """Which of a weapon's two figures applies."""
    return 1 if player.quad else 0


@inlined
def _strike(game: Game, seat: int) -> None:
    """The left player's drill works every tick. The tongs do the same harm in bites."""
    player, other = game.players[seat], game.players[1 - seat]
    melee = ARSENAL[Weapon.MELEE]
    damage = melee["damage"][boost(player)]
    if seat != LEFT:
        if player.closing >= BITES:
            return
        damage *= BITE_CYCLE / BITES
        player.cooldown = BITE_CYCLE // BITES  # or a gun could be fired between two bites
    player.flash = FLASH_TIME
    x, y = other.x - player.x, other.y - player.y
    if (
        length(x, y) <= melee["reach"]
        and abs(signed(angle_of(x, y) - player.heading)) <= MELEE_ARC
        and clear_line(game.arena, player.x, player.y, other.x, other.y)
    ):
        hurt(game, 1 - seat, damage, seat, player.weapon)


@compiled
def _shoot(game: Game, seat: int) -> None:
    player = game.players[seat]
    weapon, quad = ARSENAL[player.weapon], boost(player)
    bullets, spread = weapon["bullets"][quad], weapon["spread"][quad]
    for bullet in range(bullets):
        if weapon["speed"] > 0:
            _launch(game, seat, player.heading + (bullet - bullets // 2) * spread)
        elif _bullet_hits(game, seat, player.heading + random_below(game, 2 * spread + 1) - spread):
            game.tallies[seat].hits += 1
            hurt(game, 1 - seat, weapon["damage"][quad], seat, player.weapon)
    game.tallies[seat].shots += bullets
    player.cooldown, player.flash = weapon["period"][quad], FLASH_TIME
    player.rounds[player.weapon] -= 1
    if not is_loaded(player, player.weapon):
        player.weapon = WEAPONS - 1
        while not is_loaded(player, player.weapon):
            player.weapon -= 1


@inlined
def _bullet_hits(game: Game, seat: int, heading: int) -> bool:
    player = game.players[seat]
    x, y = direction(heading)
    run = run_to_body(game.players[1 - seat], player.x, player.y, x, y, RADIUS)
    if run > ARSENAL[player.weapon]["reach"]:
        return False
    return free_run(game.arena, player.x, player.y, x, y, run) >= run


@inlined
def run_to_body(body: Player, x: float, y: float, dx: float, dy: float, radius: float) -> float:
    """How far a ray runs until it is within `radius` of a living player; infinite if never."""
    along = (body.x - x) * dx + (body.y - y) * dy
    aside = (body.y - y) * dx - (body.x - x) * dy
    if body.dead_for or abs(aside) > radius or along < 0:
        return math.inf
    return max(along - math.sqrt(radius * radius - aside * aside), 0.0)


@inlined
def _launch(game: Game, seat: int, heading: int) -> None:
    player = game.players[seat]
    if game.missile_count[seat] < MAX_MISSILES:
        missile = game.missiles[seat, game.missile_count[seat]]
        missile.x, missile.y, missile.heading = player.x, player.y, heading % TURN
        missile.weapon, missile.age = player.weapon, 0
        game.missile_count[seat] += 1


@compiled
def fly_missiles(game: Game, seat: int) -> None:
    for i in range(game.missile_count[seat] - 1, -1, -1):
        if not _fly(game, seat, game.missiles[seat, i]):
            game.missile_count[seat] -= 1
            copy_record(game.missiles[seat, i], game.missiles[seat, game.missile_count[seat]])


@inlined
def _fly(game: Game, seat: int, missile: Missile) -> bool:
    """Move a missile for a tick; return whether it is still in the air."""
    weapon = ARSENAL[missile.weapon]
    x, y = direction(missile.heading)
    to_wall = free_run(game.arena, missile.x, missile.y, x, y, weapon["speed"] + _WALL_GAP)
    to_body = run_to_body(
        game.players[1 - seat], missile.x, missile.y, x, y, RADIUS + MISSILE_RADIUS
    )
    room = max(to_wall - _WALL_GAP, 0.0)
    missile.x += x * min(room, to_body)
    missile.y += y * min(room, to_body)
    missile.age += 1
    struck = to_body <= room
    if not struck and to_wall == weapon["speed"] + _WALL_GAP:
        return bool((missile.age + 1) * weapon["speed"] <= weapon["reach"])
    if missile.weapon == Weapon.ROCKET_LAUNCHER:
        _explode(game, seat, missile)
    elif struck:
        game.tallies[seat].hits += 1
        hurt(game, 1 - seat, weapon["damage"][0], seat, missile.weapon)
    return False


@compiled
def _explode(game: Game, seat: int, rocket: Missile) -> None:
    """The splash fades with distance, stops at walls, and spares nobody."""
    blast = game.blasts[seat]
    blast.x, blast.y, blast.until = rocket.x, rocket.y, game.tick + BLAST_TIME
    for victim in range(2):
        body = game.players[victim]
        gap = max(length(body.x - rocket.x, body.y - rocket.y) - RADIUS - MISSILE_RADIUS, 0.0)
        near = gap < SPLASH_RADIUS and not body.dead_for
        if near and clear_line(game.arena, body.x, body.y, rocket.x, rocket.y):
            game.tallies[seat].hits += victim != seat
            damage = ARSENAL[rocket.weapon]["damage"][0] * (1 - gap / SPLASH_RADIUS)
            hurt(game, victim, damage, seat, rocket.weapon)


@compiled
def hurt(game: Game, victim: int, damage: float, attacker: int, weapon: int) -> None:
    """Death itself waits for the end of the tick, so that a dying player still fires."""
    player = game.players[victim]
    if player.health <= 0:
        return
    damage *= game.settings.damage[weapon]
    absorbed = min(damage * ARMOUR_SHARE, player.armour)
    lost = min(damage - absorbed, player.health)
    player.armour -= absorbed
    player.health -= lost
    player.pain = PAIN_TIME
    game.tallies[victim].damage_taken += lost
    if attacker != victim:
        game.tallies[attacker].damage_dealt += lost
        game.tallies[attacker].frags_by_weapon[weapon] += player.health <= 0
