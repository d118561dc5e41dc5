"""Picking things up."""

from igroteka.engine.primitives import lowest_bit
from igroteka.engine.simd import Vector, bits_of, load
from igroteka.kit import compiled, inlined, random_below, wide
from igroteka.kombat.rules.magic import disarm
from igroteka.kombat.state import AT_ONCE, Arena, Game, Player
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


@inlined
def collect_items(game: Game) -> None:
    for first in range(0, game.arena.item_count, AT_ONCE):
        left, right = _reached(game, 0, first), _reached(game, 1, first)
        waiting = left | right
        while waiting:
            bit, waiting = lowest_bit(waiting), waiting & (waiting - 1)
            _offer(game, first + bit, (((left >> bit) & 1) == 1, ((right >> bit) & 1) == 1))


@inlined
def items_where(arena: Arena, first: int, flags: Vector) -> int:
    """A bit for each flagged one of the items from `first` on."""
    return bits_of(flags) & ((1 << min(arena.item_count - first, AT_ONCE)) - 1)


@inlined
def ways_to_items(arena: Arena, first: int, player: Player) -> tuple[Vector, Vector]:
    items = arena.items
    return load(items.x, first, AT_ONCE) - player.x, load(items.y, first, AT_ONCE) - player.y


@inlined
def _reached(game: Game, seat: int, first: int) -> int:
    x, y = ways_to_items(game.arena, first, game.players[seat])
    alive = game.players[seat].dead_for == 0
    return items_where(game.arena, first, x * x + y * y <= _REACH_SQUARED) * alive


@compiled
def _offer(game: Game, i: int, reach: tuple[bool, bool]) -> None:
    """A contested item goes by a coin toss. Whoever stands on its empty place learns of that."""
    items, kind = game.arena.items, wide(game.arena.items.kind[i])
    if items.back_at[i] <= game.tick:
        left = reach[0] and can_use(game.players[0], kind)
        right = reach[1] and can_use(game.players[1], kind)
        if not (left or right):
            return
        seat = random_below(game, 2) if left and right else int(right)
        give(game.players[seat], kind)
        game.tallies[seat].pickups += 1
        items.back_at[i] = items.expected_at[seat, i] = game.tick + RETURN_TIME[kind]
    for seat in range(2):
        if reach[seat] and items.expected_at[seat, i] <= game.tick:
            items.expected_at[seat, i] = game.tick + RETURN_TIME[kind] // 2


@inlined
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
            room |= (player.owned[weapon] != 0) & _has_room(player, weapon)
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
