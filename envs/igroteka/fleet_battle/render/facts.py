"""What a unit is good for, read from the numbers that the episode's battles use."""

import math
from typing import Any, NamedTuple

from igroteka.fleet_battle.catalogue import NAMES
from igroteka.fleet_battle.render.lettering import figure, signed
from igroteka.fleet_battle.state import POINT, ROLL_BITS, Kind, Mission
from igroteka.kit import Records

LABELS = tuple(name.replace("_", " ") for name in NAMES)

_MISSIONS = {Mission.INFECT: "infect", Mission.DESTROY_PLANET: "destroy"}  # those of a raid


class Match(NamedTuple):
    """How the gun of one kind does against another kind."""

    shots: int = 0  # that destroy a fresh unit within a round; 0 for no gun
    rapid_fire: float = 1
    stopped: bool = False  # a full shield takes the whole of a shot


def match(kinds: Records[Kind], shooter: int, target: int) -> Match:
    gun, hull = kinds[shooter], kinds[target]
    if not gun.attack:
        return Match()
    shield, again = 0 if gun.pierces else hull.shield, int(gun.again[target]) / 2**ROLL_BITS
    return Match(
        math.ceil((shield + hull.armour) / gun.attack),
        float(f"{1 / (1 - again):.4g}"),  # the chance was rounded to a whole roll
        bool(gun.attack <= shield),
    )


def can(kind: Kind, mission: int) -> bool:
    return bool((int(kind.missions) >> int(mission)) & 1)


def figures(kind: Kind) -> dict[str, float]:
    points = {"Attack": kind.attack, "Shield": kind.shield, "Armour": kind.armour}
    return {name: value / POINT for name, value in points.items()} | {
        "Cost": kind.cost,
        "Cargo": kind.cargo,
    }


def traits(kind: Kind) -> list[str]:
    """A sentence for each thing that sets it apart."""
    lines = []
    if not kind.attack:
        lines.append("Has no gun.")
    elif kind.pierces:
        lines.append("Its shots pass through shields.")
    if kind.priority and kind.shield:
        lines.append("Draws all fire while its shield holds.")
    if kind.healing:
        lines.append(f"Regains {figure(kind.healing / POINT)} armour a round.")
    lines += [_ability(kind.abilities[i]) for i in range(kind.ability_count)]
    if deeds := [deed for mission, deed in _MISSIONS.items() if can(kind, mission)]:
        lines.append(f"Can {' or '.join(deeds)} a planet.")
    return lines


def _ability(ability: Any) -> str:
    effects = [
        f"{signed(ability[name] / POINT)} {name}" for name in ("attack", "shield") if ability[name]
    ]
    if effects:
        effects[-1] += " for the battle"
    if ability["damage"]:
        piercing = " piercing" * bool(ability["pierces"])
        effects.insert(0, f"{figure(ability['damage'] / POINT)}{piercing} damage")
    return f"Each round, to one foe: {', '.join(effects)}."
