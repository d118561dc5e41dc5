"""Picking things up."""

from igroteka.kit import compiled, inlined, random_below
from igroteka.kombat.rules.magic import disarm
from igroteka.kombat.state import Game, Pickup, Player
from igroteka.kombat.tables import (
    ARSENAL,
    FULL_ARMOUR,
    FULL_HEALTH,
    MEDKIT_HEALTH,
    PICKUP_REACH,
    QUAD_TIME,
    RETURN_TIME,
    WEAPON_ITEM,
    WEAPONS,
    Item,
)

_REACH_SQUARED = PICKUP_REACH * PICKUP_REACH


@compiled
def collect_items(game: Game) -> None:
    for i in range(game.arena.item_count):
        item = game.arena.items[i]
        if _reaches(game.players[0], item) or _reaches(game.players[1], item):
            _offer(game, item)


@inlined
def _reaches(player: Player, item: Pickup) -> bool:
    x, y = item.x - player.x, item.y - player.y
    return x * x + y * y <= _REACH_SQUARED and player.dead_for == 0


@compiled
def _offer(game: Game, item: Pickup) -> None:
    """A contested item goes by a coin toss. Whoever stands on its empty place learns of that."""
    kind = item.kind
    if item.back_at <= game.tick:
        left = _reaches(game.players[0], item) and can_use(game.players[0], kind)
        right = _reaches(game.players[1], item) and can_use(game.players[1], kind)
        if not (left or right):
            return
        seat = random_below(game, 2) if left and right else int(right)
        give(game.players[seat], kind)
        game.tallies[seat].pickups += 1
        item.back_at = item.expected_at[seat] = game.tick + RETURN_TIME[kind]
    for seat in range(2):
        if _reaches(game.players[seat], item) and item.expected_at[seat] <= game.tick:
            item.expected_at[seat] = game.tick + RETURN_TIME[kind] // 2


@compiled
def can_use(player: Player, kind: int) -> bool:
    """An item that would add nothing is left lying."""
    if kind == Item.MEDKIT:
        return player.health < FULL_HEALTH
    if kind == Item.ARMOUR:
        return player.armour < FULL_ARMOUR
    if kind == Item.MAGIC:
        return not player.magic
    if kind == Item.AMMUNITION:
        room = False
        for weapon in range(WEAPONS):
            room |= player.owned[weapon] != 0 and _has_room(player, weapon)
        return room
    return kind == Item.QUAD_DAMAGE or _has_room(player, kind - WEAPON_ITEM)


@inlined
def _has_room(player: Player, weapon: int) -> bool:
    return bool(player.rounds[weapon] < ARSENAL[weapon]["capacity"])


@compiled
def give(player: Player, kind: int) -> None:
    if kind == Item.MEDKIT:
        player.health = min(player.health + MEDKIT_HEALTH, FULL_HEALTH)
    elif kind == Item.ARMOUR:
        player.armour = FULL_ARMOUR
    elif kind == Item.QUAD_DAMAGE:
        player.quad = QUAD_TIME
    elif kind == Item.MAGIC:
        disarm(player)
        player.magic = True
    elif kind == Item.AMMUNITION:
        for weapon in range(WEAPONS):
            if player.owned[weapon]:
                _load(player, weapon, ARSENAL[weapon]["refill"])
    else:
        weapon = kind - WEAPON_ITEM
        if player.rounds[weapon] == 0:  # a new weapon, or a spent one, goes into the hand
            player.weapon = weapon
        player.owned[weapon] = True
        _load(player, weapon, ARSENAL[weapon]["rounds"])


@inlined
def _load(player: Player, weapon: int, rounds: int) -> None:
    player.rounds[weapon] = min(player.rounds[weapon] + rounds, ARSENAL[weapon]["capacity"])
