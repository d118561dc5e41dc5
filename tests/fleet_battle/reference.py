"""The battle written plainly and slowly from the rules, sharing no code with the compiled one."""

from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(eq=False)
class Ship:
    name: str
    spec: object
    attack: float
    full_shield: float
    shield: float
    armour: float
    changes: list = field(default_factory=list)


def muster(units, fleets):
    return [
        Ship(name, spec, spec.attack, spec.shield, spec.shield, spec.armour)
        for fleet in fleets
        for name, spec in units.items()
        for _ in range(fleet.get(name, 0))
    ]


def hit(target, listed, damage, pierces):
    absorbed = 0 if pierces else min(target.shield, damage)
    target.shield -= absorbed
    target.armour = max(target.armour - (damage - absorbed), 0)
    if target in listed and 0 in (target.shield, target.armour):
        listed.remove(target)


def fire(ships, foes, random):
    listed = [foe for foe in foes if foe.spec.priority and foe.shield > 0]
    for ship in ships:
        while ship.attack > 0:
            target = random.choice(listed or foes)
            hit(target, listed, ship.attack, ship.spec.pierces_shield)
            if random.random() < 1 / Fraction(ship.spec.rapid_fire.get(target.name, 1)):
                break
        for ability in ship.spec.abilities:
            target = random.choice(listed or foes)
            hit(target, listed, ability.damage, ability.pierces_shield)
            target.changes.append(ability)


def recover(ships):
    for ship in ships:
        while ship.changes:
            change = ship.changes.pop(0)
            ship.attack = max(ship.attack + change.attack, 0)
            ship.full_shield = max(ship.full_shield + change.shield, 0)
    living = [ship for ship in ships if ship.armour > 0]
    for ship in living:
        ship.shield = ship.full_shield
        ship.armour = min(ship.armour + ship.spec.regeneration * ship.spec.armour, ship.spec.armour)
    return living


def battle(units, attacking, defending, random):
    """The survivors of each side, and the rounds."""
    attackers, defenders, rounds = muster(units, attacking), muster(units, defending), 0
    while attackers and defenders and rounds < 8:
        fire(attackers, defenders, random)
        fire(defenders, attackers, random)
        attackers, defenders, rounds = recover(attackers), recover(defenders), rounds + 1
    return attackers, defenders, rounds
