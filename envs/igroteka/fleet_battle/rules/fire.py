"""The fire phase: every unit's volley and abilities, shot by shot."""

from typing import Any

import numpy as np

from igroteka.engine.chance import mix
from igroteka.fleet_battle.state import (
    DRAWS,
    MAX_COMMENTS,
    ROLL_BITS,
    Ability,
    Army,
    Deed,
    Dice,
    Group,
    Kind,
    Log,
    Roster,
)
from igroteka.kit import Records, compiled, inlined, wide

MOST = 1e15  # that abilities can raise an attack or a shield to

_ROLL = np.uint64(2**ROLL_BITS - 1)
_RUN = 32  # draws that are made at once
_SHOTS, _RAPID_FIRE, _ABILITIES, _ALL = range(4)  # the cases that a loop covers, each with the last


@compiled
def fire(
    own: Army, foe: Army, kinds: Records[Kind], dice: Dice, logs: Records[Log], side: int
) -> int:
    """One side's turn; returns its shots. `logs` holds one log, or none."""
    roster, first, draws, shots = own.roster[0], 0, 0, 0
    for g in range(roster.group_count):
        group = roster.groups[g]
        kind = kinds[group.kind]
        used = group.count * kind.ability_count
        before = draws
        # One loop, compiled four times: without the cases that cannot arise it is much shorter.
        if roster.altered or foe.roster[0].marked or len(logs):
            draws = _volleys(own, foe, kind, group, first, dice, draws, logs, side, _ALL)
        elif used:
            draws = _volleys(own, foe, kind, group, first, dice, draws, logs, side, _ABILITIES)
        elif kind.attack and _has_rapid_fire(kind, foe.roster[0]):
            draws = _volleys(own, foe, kind, group, first, dice, draws, logs, side, _RAPID_FIRE)
        elif kind.attack:
            draws = _volleys(own, foe, kind, group, first, dice, draws, logs, side, _SHOTS)
        shots += draws - before - used
        first += group.count
    return shots


@inlined
def _has_rapid_fire(kind: Kind, foes: Roster) -> bool:
    rapid = False
    for g in range(foes.group_count):
        rapid |= (kind.again[foes.groups[g].kind] > 0) & (foes.groups[g].count > 0)
    return rapid


@inlined
def _volleys(
    own: Army,
    foe: Army,
    kind: Kind,
    group: Group,
    unit: int,
    dice: Dice,
    draws: int,
    logs: Records[Log],
    side: int,
    cases: int,
) -> int:
    """A group's fire; returns the draws made so far. `cases` is a constant.

    Rapid fire only holds `unit` back, as a branch on it would be mispredicted all the time.
    """
    stop, attack, pierces = unit + group.count, kind.attack, kind.pierces
    able, full, units = cases >= _ABILITIES, cases == _ALL, foe.roster[0].units
    abilities, logged = kind.ability_count if able else 0, full and len(logs) > 0
    while unit < stop:
        if not dice.first <= draws < dice.first + dice.count - abilities:
            _throw(dice, draws, stop - unit)
        k, ready = draws - dice.first, dice.count - abilities
        ready = min(ready, k + stop - unit) if cases == _SHOTS else ready
        while k < ready and (cases == _SHOTS or unit < stop):
            done = True
            if full and own.roster[0].altered:
                attack = own.traits[unit].attack
            if attack > 0 or not able:
                target, listed = _pick(foe, units, dice.draws[k], full)
                absorbed, armour = _strike(foe, target, listed, attack, pierces)
                roll = wide(dice.draws[k] & _ROLL)
                done = cases == _SHOTS or roll >= kind.again[foe.kinds[target]]
                k += 1
                if logged:
                    _log_hit(logs[0], side, group, foe, target, Deed.SHOT, attack, absorbed, armour)
            for a in range(abilities * done):
                _use(kind.abilities[a], foe, dice.draws[k], logs, side, group, full)
                k += 1
            unit += wide(done)
        draws = dice.first + k
    return draws


@inlined
def take_dice(army: Army, round_: int, key: Any) -> Dice:
    """Those for the shots at an army, with the draws that were already made from this key."""
    dice = army.roster[0].dice[round_]
    dice.key, dice.count = key, dice.count if dice.key == key else 0
    return dice


@compiled
def _throw(dice: Dice, first: int, shooters: int) -> None:
    """Make the draws from `first` on with vector instructions, about as many as are needed."""
    if not dice.first <= first <= dice.first + dice.count or dice.count == DRAWS:
        dice.first, dice.count = first, 0
    key, offset, made = dice.key, dice.first, dice.count
    dice.count = min(made + (shooters // _RUN + 1) * _RUN, DRAWS)
    for start in range(made, dice.count, _RUN):
        for k in range(start, start + _RUN):
            dice.draws[k] = mix(key, np.uint64(offset + k))


@inlined
def _pick(foe: Army, units: int, draw: Any, full: bool) -> tuple[int, int]:
    """The target of a draw, and its place on the list of priority targets or -1."""
    aim, marked = wide(draw >> np.uint64(ROLL_BITS)), foe.roster[0].marked
    if full and marked:
        listed = (aim * marked) >> (64 - ROLL_BITS)
        return wide(foe.marked[listed]), listed
    return (aim * units) >> (64 - ROLL_BITS), -1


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
    ability: Ability, foe: Army, draw: Any, logs: Records[Log], side: int, group: Group, full: bool
) -> None:
    target, listed = _pick(foe, foe.roster[0].units, draw, full)
    logged = full and len(logs) > 0
    if ability.damage:
        absorbed, armour = _strike(foe, target, listed, ability.damage, ability.pierces)
        if logged:
            _log_hit(
                logs[0], side, group, foe, target, Deed.STRIKE, ability.damage, absorbed, armour
            )
    if ability.attack or ability.shield:
        traits = foe.traits[target]
        attack, shield = traits.next_attack, traits.next_shield
        traits.next_attack = min(max(attack + ability.attack, 0.0), MOST)
        traits.next_shield = min(max(shield + ability.shield, 0.0), MOST)
        if logged and ability.attack:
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
        if logged and ability.shield:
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
    if logged:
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
