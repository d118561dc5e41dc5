"""The fire phase: every unit's volley and abilities, shot by shot."""

from typing import Any

import numpy as np

from igroteka.engine.chance import mix
from igroteka.engine.jit import compiled, inlined
from igroteka.engine.primitives import wide
from igroteka.engine.records import Records
from igroteka.fleet_battle.state import (
    MAX_COMMENTS,
    ROLL_BITS,
    Ability,
    Army,
    Deed,
    Group,
    Kind,
    Log,
)

MOST = 1e15  # that abilities can raise an attack or a shield to


@compiled
def fire(
    own: Army, foe: Army, kinds: Records[Kind], key: Any, logs: Records[Log], side: int
) -> int:
    """One side's turn; returns its shots. `logs` holds one log, or none."""
    roster, first, draws, shots = own.roster[0], 0, 0, 0
    for g in range(roster.group_count):
        group = roster.groups[g]
        kind = kinds[group.kind]
        used = group.count * kind.ability_count
        simple = not (used or roster.altered or foe.roster[0].marked or len(logs))
        before = draws
        if simple:  # the same loop, compiled without the cases that cannot arise
            draws = _volleys(own, foe, kind, group, first, key, draws, logs, side, False)
        else:
            draws = _volleys(own, foe, kind, group, first, key, draws, logs, side, True)
        shots += draws - before - used
        first += group.count
    return shots


@inlined
def _volleys(
    own: Army,
    foe: Army,
    kind: Kind,
    group: Group,
    unit: int,
    key: Any,
    draws: int,
    logs: Records[Log],
    side: int,
    full: bool,
) -> int:
    """Rapid fire only holds `unit` back, as a branch on it would be mispredicted all the time."""
    stop, units, attack, pierces = (
        unit + group.count,
        foe.roster[0].units,
        kind.attack,
        kind.pierces,
    )
    if attack == 0 and not full:
        return draws
    while unit < stop:
        done = True
        if full and own.roster[0].altered:
            attack = own.traits[unit].attack
        if attack > 0:
            bits = mix(key, np.uint64(draws))
            draws += 1
            target, listed = _pick(foe, units, bits, full)
            absorbed, armour = _strike(foe, target, listed, attack, pierces)
            done = wide(bits & np.uint64(2**ROLL_BITS - 1)) >= wide(kind.again[foe.kinds[target]])
            if full and len(logs):
                _log_hit(logs[0], side, group, foe, target, Deed.SHOT, attack, absorbed, armour)
        if full and kind.ability_count and done:
            for a in range(kind.ability_count):
                _use(kind.abilities[a], foe, units, mix(key, np.uint64(draws)), logs, side, group)
                draws += 1
        unit += done
    return draws


@inlined
def _pick(foe: Army, units: int, bits: Any, full: bool) -> tuple[int, int]:
    """A target, and its place on the list of priority targets or -1."""
    high = wide(bits >> np.uint64(ROLL_BITS))
    if full and foe.roster[0].marked:
        listed = high * foe.roster[0].marked >> 64 - ROLL_BITS
        return wide(foe.marked[listed]), listed
    return high * units >> 64 - ROLL_BITS, -1


@inlined
def _strike(
    foe: Army, target: int, listed: int, damage: float, pierces: bool
) -> tuple[float, float]:
    """Returns what the shield absorbed, and the armour that the target had."""
    hull = foe.hulls[target]
    shield, armour = hull.shield, hull.armour
    stoppable = 0.0 if pierces else damage
    absorbed = shield if shield < stoppable else stoppable
    hull.shield, hull.armour = shield - absorbed, armour - (damage - absorbed)
    if listed >= 0 and (hull.shield <= 0 or hull.armour <= 0):
        foe.roster[0].marked -= 1
        foe.marked[listed] = foe.marked[foe.roster[0].marked]
    return absorbed, armour


@inlined
def _use(
    ability: Ability, foe: Army, units: int, bits: Any, logs: Records[Log], side: int, group: Group
) -> None:
    target, listed = _pick(foe, units, bits, True)
    if ability.damage:
        absorbed, armour = _strike(foe, target, listed, ability.damage, ability.pierces)
        if len(logs):
            _log_hit(
                logs[0], side, group, foe, target, Deed.STRIKE, ability.damage, absorbed, armour
            )
    if ability.attack or ability.shield:
        traits = foe.traits[target]
        attack, shield = traits.next_attack, traits.next_shield
        traits.next_attack = min(max(attack + ability.attack, 0.0), MOST)
        traits.next_shield = min(max(shield + ability.shield, 0.0), MOST)
        if len(logs) and ability.attack:
            change = traits.next_attack - attack
            _comment(
                logs[0],
                side,
                group,
                wide(foe.kinds[target]),
                Deed.ATTACK_CHANGE,
                0.0,
                change,
                False,
            )
        if len(logs) and ability.shield:
            change = traits.next_shield - shield
            _comment(
                logs[0],
                side,
                group,
                wide(foe.kinds[target]),
                Deed.SHIELD_CHANGE,
                0.0,
                change,
                False,
            )
    if len(logs):
        logs[0].totals[logs[0].number, side].abilities += 1


@inlined
def _log_hit(
    log: Log,
    side: int,
    group: Group,
    foe: Army,
    target: int,
    deed: Deed,
    damage: float,
    absorbed: float,
    armour: float,
) -> None:
    totals, taken = log.totals[log.number, side], min(damage - absorbed, max(armour, 0.0))
    totals.shots += deed == Deed.SHOT
    totals.absorbed += absorbed
    totals.damage += taken
    _comment(log, side, group, wide(foe.kinds[target]), deed, absorbed, taken, 0 < armour == taken)


@compiled
def _comment(
    log: Log,
    side: int,
    group: Group,
    target: int,
    deed: Deed,
    absorbed: float,
    amount: float,
    fatal: bool,
) -> None:
    place = log.deeds[side, group.fleet]
    log.deeds[side, group.fleet] += 1
    if place < MAX_COMMENTS:
        comment = log.comments[side, group.fleet, place]
        comment.number, comment.deed, comment.fatal = log.number, deed, fatal
        comment.kind, comment.target = group.kind, target
        comment.absorbed, comment.amount = absorbed, amount
