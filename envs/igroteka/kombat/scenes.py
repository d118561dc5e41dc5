"""`reset(options={"left": {...}, "right": {...}})`: where each player starts, and with what."""

from typing import Any

from igroteka.engine.angles import DEGREE, TURN
from igroteka.engine.state import SEATS
from igroteka.kit import Choice, Flag, Number, Option, Options, Scene
from igroteka.kombat.rules import items, magic, match
from igroteka.kombat.rules.space import keep_off_walls, wall_at
from igroteka.kombat.state import MAX_SIDE, Game, Player, World
from igroteka.kombat.tables import FULL_ARMOUR, FULL_HEALTH, WEAPON_ITEM, Item, Stun, Weapon
from igroteka.support.mistakes import BadType, BadValue, refuse_unknown

FIELDS: dict[str, Option] = {
    "x": Number(None, "", 0, MAX_SIDE),
    "y": Number(None, "", 0, MAX_SIDE),
    "heading": Number(None, "", -360, 360),
    "health": Number(None, "", 1, FULL_HEALTH),
    "armour": Number(None, "", 0, FULL_ARMOUR),
    "magic": Flag(None, ""),
    "weapon": Choice(None, "", tuple(weapon.name.lower() for weapon in Weapon)),
    "quad": Flag(None, ""),
    "stun": Choice(None, "", tuple(stun.name.lower() for stun in Stun)),
}


def read_scene(scene: Options, options: Options) -> Scene:
    wishes = [_read_player(seat, scene.get(seat, {})) for seat in SEATS]

    def arrange(game: Game, world: World) -> None:
        for seat, wish in enumerate(wishes):
            _place(game, SEATS[seat], game.players[seat], wish)
            _equip(game, game.players[seat], wish)
        match.look_around(game, world.peek)

    return arrange


def _read_player(seat: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise BadType(f"{seat} must be a dict with any of {', '.join(FIELDS)}, not {given!r}")
    refuse_unknown(given, FIELDS, f"key of {seat}")
    checked = {key: FIELDS[key].check(f"{seat}'s {key}", value) for key, value in given.items()}
    return {key: FIELDS[key].encode(value) for key, value in checked.items()}


def _place(game: Game, seat: str, player: Player, wish: Options) -> None:
    arena, x, y = game.arena, wish.get("x", player.x), wish.get("y", player.y)
    if x >= arena.width or y >= arena.height or wall_at(arena, int(x), int(y)):
        raise BadValue(f"{seat} cannot start at ({x:g}, {y:g}): that is inside a wall")
    player.x, player.y = keep_off_walls(arena, x, y)
    if "heading" in wish:
        player.heading = round(wish["heading"] * DEGREE) % TURN


def _equip(game: Game, player: Player, wish: Options) -> None:
    player.health = wish.get("health", player.health)
    player.armour = wish.get("armour", player.armour)
    if wish.get("magic"):
        items.give(player, Item.MAGIC)
    if wish.get("quad"):
        items.give(player, Item.QUAD_DAMAGE)
    player.weapon = wish.get("weapon", player.weapon)
    if player.weapon != Weapon.MELEE and player.rounds[player.weapon] == 0:
        items.give(player, player.weapon + WEAPON_ITEM)
    if wish.get("stun"):
        magic.stun(game, player, wish["stun"])
