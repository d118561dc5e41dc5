"""A battle: the muster, up to eight rounds of fire and recovery, the result and the spoils."""

from typing import Any

from igroteka.fleet_battle.rules.fire import fire, take_dice
from igroteka.fleet_battle.state import (
    ATTACKER,
    DEFENDER,
    ROUNDS,
    Army,
    Counts,
    Kind,
    Log,
    Mission,
    Result,
)
from igroteka.kit import Records, clear, compiled, inlined, noise, wide


@compiled
def fight(
    attacker: Army, defender: Army, kinds: Records[Kind], key: Any, logs: Records[Log], least: int
) -> tuple[int, int, int]:
    """The `Result`, rounds and shots of a battle of enrolled armies, as a function of `key`.

    A bot's trial is broken off once the attacker's units cost less than `least`; a battle has 0.
    """
    _deploy(attacker, kinds, defender.roster[0].alters)
    _deploy(defender, kinds, attacker.roster[0].alters)
    rounds, shots = 0, 0
    while rounds < ROUNDS and attacker.roster[0].units and defender.roster[0].units:
        if len(logs):
            logs[0].number = rounds
        for side in range(2):
            own, foe = (attacker, defender) if side == ATTACKER else (defender, attacker)
            _list_priority_targets(foe, kinds)
            dice = take_dice(foe, rounds, noise(key, rounds, side))
            shots += fire(own, foe, kinds, dice, logs, side)
        _recover(attacker, kinds)
        _recover(defender, kinds)
        if len(logs):
            count_survivors(attacker, logs[0].totals[rounds, ATTACKER].left)
            count_survivors(defender, logs[0].totals[rounds, DEFENDER].left)
        rounds += 1
        if least > 0 and _cost(attacker, kinds) < least:
            break
    if attacker.roster[0].units == 0:
        return wide(Result.DEFENDER_WINS), rounds, shots
    return wide(Result.DRAW if defender.roster[0].units else Result.ATTACKER_WINS), rounds, shots


@inlined
def _cost(army: Army, kinds: Records[Kind]) -> int:
    roster, cost = army.roster[0], 0
    for g in range(roster.group_count):
        cost += roster.groups[g].count * kinds[roster.groups[g].kind].cost
    return cost


@compiled
def enrol(army: Army, kinds: Records[Kind], counts: Counts) -> None:
    """Take a side's fleets, in the order in which they fire."""
    roster = army.roster[0]
    roster.units, roster.group_count, roster.alters = 0, 0, False
    for fleet in range(counts.shape[0]):
        for kind in range(counts.shape[1]):
            if counts[fleet, kind]:
                group = roster.groups[roster.group_count]
                group.fleet, group.kind, group.count = fleet, kind, counts[fleet, kind]
                roster.group_count += 1
                roster.units += group.count
                roster.alters |= kinds[kind].alters


@compiled
def _deploy(army: Army, kinds: Records[Kind], altered: bool) -> None:
    roster, first = army.roster[0], 0
    roster.altered = altered
    for g in range(roster.group_count):
        group = roster.groups[g]
        number, stop = group.kind, first + group.count
        attack, shield, armour = kinds[number].attack, kinds[number].shield, kinds[number].armour
        for unit in range(first, stop):
            army.hulls[unit].shield, army.hulls[unit].armour = shield, armour
            army.kinds[unit] = number
        for unit in range(first, stop if altered else first):
            traits = army.traits[unit]
            traits.attack, traits.next_attack, traits.next_shield = attack, attack, shield
        first = stop


@inlined
def _list_priority_targets(army: Army, kinds: Records[Kind]) -> None:
    roster, first, marked = army.roster[0], 0, 0
    for g in range(roster.group_count):
        group = roster.groups[g]
        if kinds[group.kind].priority:
            for unit in range(first, first + group.count):
                army.marked[marked] = unit
                marked += army.hulls[unit].shield > 0
        first += group.count
    roster.marked = marked


@compiled
def _recover(army: Army, kinds: Records[Kind]) -> None:
    """The dead leave, and the rest close ranks, regain their shields and heal.

    Every unit and group is copied and the dead are written over, which is faster than a test.
    """
    roster, first, kept, groups = army.roster[0], 0, 0, 0
    altered = roster.altered
    for g in range(roster.group_count):
        group = roster.groups[g]
        number, stop, start = group.kind, first + group.count, kept
        shield, full, healing = kinds[number].shield, kinds[number].armour, kinds[number].healing
        for unit in range(first, stop):
            armour = army.hulls[unit].armour
            if altered:
                attack, shield = army.traits[unit].next_attack, army.traits[unit].next_shield
                traits = army.traits[kept]
                traits.attack, traits.next_attack, traits.next_shield = attack, attack, shield
            healed = armour + healing
            army.hulls[kept].shield = shield
            army.hulls[kept].armour = healed if healed < full else full
            army.kinds[kept] = number
            kept += armour > 0
        left = roster.groups[groups]
        left.fleet, left.kind, left.count = group.fleet, number, kept - start
        groups, first = groups + (kept > start), stop
    roster.units, roster.group_count = kept, groups


@compiled
def count_survivors(army: Army, counts: Counts) -> None:
    roster = army.roster[0]
    clear(counts)
    for g in range(roster.group_count):
        counts[roster.groups[g].fleet, roster.groups[g].kind] = roster.groups[g].count


@compiled
def spoils(
    attacker: Army, kinds: Records[Kind], result: int, resources: int, mission: int
) -> tuple[int, bool]:
    """What the main fleet's survivors plunder, and whether one of them carries out its mission."""
    roster, taken, able = attacker.roster[0], 0, mission == Mission.ATTACK
    for g in range(roster.group_count):
        group = roster.groups[g]
        if group.fleet == 0 and group.count:
            taken = min(taken + group.count * kinds[group.kind].cargo, resources // 2)
            able |= ((kinds[group.kind].missions >> mission) & 1) == 1
    won = result == Result.ATTACKER_WINS
    return taken * won, able and won
