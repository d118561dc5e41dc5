"""Kinds of units: as files describe them, and as the battle takes them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from numpy.typing import NDArray
from pydantic import Field, model_validator

from igroteka.fleet_battle.state import MAX_ABILITIES, POINT, ROLL_BITS, Kind, Mission
from igroteka.kit import blank_array
from igroteka.support.documents import WHOLE, Typed, listed, one_of, validate
from igroteka.support.mistakes import BadValue, suggestion
from igroteka.support.textfiles import read_toml
from igroteka.support.values import tidy

MAX_STAT = 10**12
MAX_PRICE = 10**11  # of a unit, or its cargo: times the most units, it still fits 64 bits
MAX_RAPID_FIRE = 10_000


Stat = Annotated[float, Field(ge=0, le=MAX_STAT)]
Change = Annotated[float, Field(ge=-MAX_STAT, le=MAX_STAT)]
Price = Annotated[int, Field(ge=0, le=MAX_PRICE), WHOLE]
MissionName = Annotated[int, one_of(Mission)]


class Ability(Typed):
    name: str = ""
    damage: Stat = 0.0
    pierces_shield: bool = False
    attack: Change = 0.0
    shield: Change = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.damage or self.attack or self.shield):
            raise BadValue("needs `damage`, or a change of `attack` or `shield`")
        return self


class Unit(Typed):
    attack: Stat
    shield: Stat
    armour: Annotated[float, Field(ge=1 / POINT, le=MAX_STAT)]
    regeneration: Annotated[float, Field(ge=0, le=1)] = 0.0
    priority: bool = False
    pierces_shield: bool = False
    rapid_fire: dict[str, Annotated[float, Field(ge=1, le=MAX_RAPID_FIRE)]] = Field({})
    abilities: Annotated[list[Ability], Field(max_length=MAX_ABILITIES), listed] = Field([])
    missions: Annotated[list[MissionName], listed] = Field([])
    cargo: Price = 0
    cost: Price = 0
    defence: bool = False


def pack(units: Mapping[str, Unit]) -> NDArray[Any]:
    """A `Kind` for each unit, in their order."""
    kinds = blank_array(Kind, len(units))
    for kind, unit in zip(kinds, units.values(), strict=True):
        kind.attack, kind.shield, kind.armour = map(_exact, (unit.attack, unit.shield, unit.armour))
        kind.healing = _exact(unit.armour * unit.regeneration)
        kind.priority, kind.pierces = unit.priority, unit.pierces_shield
        kind.cargo, kind.cost = unit.cargo, unit.cost
        kind.missions = sum(1 << mission for mission in set(unit.missions))
        kind.ability_count = len(unit.abilities)
        for i, ability in enumerate(unit.abilities):
            changes = _exact(ability.attack), _exact(ability.shield)
            kind.abilities[i] = (_exact(ability.damage), ability.pierces_shield, *changes)
            kind.alters |= any(changes)
        for target, name in enumerate(units):
            kind.again[target] = chance_of_firing_again(unit.rapid_fire.get(name, 1))
    return kinds


def chance_of_firing_again(rapid_fire: float) -> int:
    """As a roll must be below it."""
    return round((1 - 1 / rapid_fire) * (1 << ROLL_BITS))


def amend(name: str, fields: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """A unit of the catalogue with these fields changed; rapid fire, target by target."""
    base = CATALOGUE[name]
    missions = [Mission(mission).name for mission in base.missions]
    if isinstance(rapid := fields.get("rapid_fire"), dict):
        rapid = by_name(rapid, names, f"units.{name}.rapid_fire")
        fields = fields | {"rapid_fire": base.rapid_fire | rapid}
    return base.model_dump() | {"missions": missions} | fields


def spellings(known: Iterable[str]) -> dict[str, str]:
    """Units' names by their bare letters."""
    return {name.replace("_", ""): name for name in known}


def by_name(table: Mapping[str, Any], names: Mapping[str, str], key: str) -> dict[str, Any]:
    """The same table with its units' names as the `spellings` of a catalogue have them."""
    result = {}
    for given, value in table.items():
        name = names.get(tidy(str(given)).replace("_", ""))
        if name is None:
            known = names.values()
            hint = suggestion(tidy(str(given)), known) or f"; the units are {', '.join(known)}"
            raise BadValue(f"{key}: unknown unit {given!r}{hint}")
        if name in result:
            raise BadValue(f"{key}: {name} is given twice")
        result[name] = value
    return result


def _exact(points: float) -> float:
    return float(round(points * POINT))


_FILE = Path(__file__).parent / "data" / "units.toml"
CATALOGUE = {name: validate(Unit, unit, _FILE) for name, unit in read_toml(_FILE).items()}
NAMES = tuple(CATALOGUE)
SPELLINGS = spellings(NAMES)
SHIP_NAMES = tuple(name for name in NAMES if not CATALOGUE[name].defence)
KINDS, SHIPS = len(NAMES), len(SHIP_NAMES)
