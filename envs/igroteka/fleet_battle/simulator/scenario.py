"""Reading a scenario, and refusing one that is wrong or past the limits."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from igroteka.fleet_battle.catalogue import (
    CATALOGUE,
    MissionName,
    Unit,
    amend,
    by_name,
    spellings,
)
from igroteka.fleet_battle.state import MAX_FLEETS, MAX_KINDS, ROUNDS, SIDES
from igroteka.support.documents import WHOLE, Typed, Versioned, listed, validate
from igroteka.support.mistakes import BadType, BadValue, suggestion
from igroteka.support.textfiles import read_toml
from igroteka.support.values import tidy

MAX_UNITS = 10_000_000  # a side
MAX_SHOTS = 10**10  # expected, in a battle
MAX_RESOURCES = 10**18

_LUCK = 20  # a unit does not outlive a round that deals it so many times its shield and armour
_STATS = {"attack", "shield", "armour"}


class _Fleet(Typed):
    name: str = ""
    units: dict[str, Annotated[int, Field(ge=0), WHOLE]]


class _AttackingFleet(_Fleet):
    mission: MissionName = 0


class _Planet(Typed):
    resources: Annotated[int, Field(ge=0, le=MAX_RESOURCES), WHOLE] = 0


class _File(Versioned):
    units: dict[str, dict[str, Any]] = Field({})
    attacker: Annotated[list[_AttackingFleet], listed] = Field([])
    defender: Annotated[list[_Fleet], listed] = Field([])
    planet: _Planet = _Planet()


@dataclass(frozen=True)
class Scenario:
    units: Mapping[str, Unit]  # in the order in which they fire
    counts: NDArray[np.int64]  # by side, fleet and kind
    fleets: tuple[tuple[str, ...], ...]  # their names, by side
    mission: int = 0
    resources: int = 0
    notes: tuple[str, ...] = ()  # what its writer may not have meant
    kinds: NDArray[Any] | None = None  # the units' numbers, if they are not as `units` has them

    def expected_shots(self) -> float:
        """In eight rounds at full strength, at all of the enemy's units or at the worst one kind.

        A kind can be the only target if it has priority, or may outlive the others. A unit without
        an attack fires once an enemy's ability has given it one.
        """
        units, totals, shots = list(self.units.values()), self.counts.sum(axis=1), 0.0
        rapid = np.array([[unit.rapid_fire.get(name, 1) for name in self.units] for unit in units])
        attacks, bulks, priority = np.array(
            [(unit.attack, unit.shield + unit.armour, unit.priority) for unit in units], float
        ).T
        loaders = [sum(ability.attack > 0 for ability in unit.abilities) for unit in units]
        for own, foe in (totals, totals[::-1]):
            armed = np.where(attacks > 0, own, np.minimum(own, ROUNDS * foe @ loaders))
            spread = armed / ((1 / rapid) @ foe / foe.sum())
            lasting = (foe > 0) & ((priority > 0) | (_LUCK * bulks > spread @ attacks / foe.sum()))
            shots += (armed @ rapid)[lasting].max(initial=spread.sum())
        return ROUNDS * shots


def read_scenario(given: str | os.PathLike[str] | Mapping[str, Any]) -> Scenario:
    if not isinstance(given, Mapping | str | os.PathLike):
        raise BadType(f"a scenario is a file's path or a dict of its tables, not {given!r}")
    source = "scenario" if isinstance(given, Mapping) else str(given)
    file = validate(_File, dict(given) if isinstance(given, Mapping) else read_toml(given), source)
    try:
        return _assemble(file)
    except BadValue as error:
        raise BadValue(f"{source}: {error}") from None


def _assemble(file: _File) -> Scenario:
    known = _catalogue(file.units)
    sides: tuple[list[Any], ...] = file.attacker, file.defender
    spelled = spellings(known)
    fleets = [
        [by_name(fleet.units, spelled, f"{side}.{i}.units") for i, fleet in enumerate(listing)]
        for side, listing in zip(SIDES, sides, strict=True)
    ]
    for side, listing in zip(SIDES, fleets, strict=True):
        _check_side(side, listing, known)
    named = {name for listing in fleets for fleet in listing for name in fleet}
    if len(named) > MAX_KINDS:
        raise BadValue(f"a battle takes {MAX_KINDS} kinds of units, not {len(named)}")
    units = {name: unit for name, unit in known.items() if name in named}
    counts = np.zeros((2, max(map(len, fleets)), len(units)), np.int64)
    for rows, listing in zip(counts, fleets, strict=True):
        rows[: len(listing)] = [[fleet.get(name, 0) for name in units] for fleet in listing]
    names = tuple(
        tuple(fleet.name or f"{side} {i + 1}" for i, fleet in enumerate(listing))
        for side, listing in zip(SIDES, sides, strict=True)
    )
    scenario = Scenario(
        units, counts, names, file.attacker[0].mission, file.planet.resources, _notes(file)
    )
    if (shots := scenario.expected_shots()) > MAX_SHOTS:
        raise BadValue(
            f"the battle would take about {shots:.1e} shots, and the limit is {MAX_SHOTS:.0e}: "
            "lower the counts or the rapid fire"
        )
    return scenario


def _notes(file: _File) -> tuple[str, ...]:
    replaced = [
        name
        for name, table in file.units.items()
        if tidy(name) in CATALOGUE and Unit.prepared(table).keys() >= _STATS
    ]
    notes = [f"units.{name} replaces the catalogue's {tidy(name)} whole" for name in replaced]
    if any(fleet.mission for fleet in file.attacker[1:]):
        notes.append("only the first attacker's mission is carried out")
    return tuple(notes)


def _catalogue(tables: dict[str, dict[str, Any]]) -> dict[str, Unit]:
    """A table with attack, shield and armour is a whole unit; one with fewer amends a known one."""
    names = spellings([*map(tidy, tables), *CATALOGUE])
    units = dict(CATALOGUE)
    for name, table in by_name(tables, names, "units").items():
        fields = Unit.prepared(table)
        if name in CATALOGUE and not fields.keys() >= _STATS:
            fields = amend(name, fields, names)
        elif not fields.keys() >= _STATS and (hint := suggestion(name, CATALOGUE)):
            raise BadValue(f"units.{name}: a new unit needs attack, shield and armour{hint}")
        units[name] = validate(Unit, fields, f"units.{name}")
    return {
        name: unit.model_copy(
            update={"rapid_fire": by_name(unit.rapid_fire, names, f"units.{name}.rapid_fire")}
        )
        for name, unit in units.items()
    }


def _check_side(side: str, fleets: list[dict[str, int]], known: Mapping[str, Unit]) -> None:
    total = sum(sum(fleet.values()) for fleet in fleets)
    if total == 0:
        raise BadValue(f"the {side}'s side is empty: it needs a [[{side}]] table with units")
    if len(fleets) > MAX_FLEETS:
        raise BadValue(f"the {side} has {len(fleets)} fleets, and the limit is {MAX_FLEETS}")
    if total > MAX_UNITS:
        raise BadValue(f"the {side} has {total:,} units, and the limit is {MAX_UNITS:,}")
    if side == "attacker" and not any(fleets[0].values()):
        raise BadValue("attacker.0.units: the main fleet is empty")
    for i, fleet in enumerate(fleets):
        grounded = [name for name, count in fleet.items() if count and known[name].defence]
        if grounded and (side, i) != ("defender", 0):
            raise BadValue(
                f"{side}.{i}.units: {grounded[0]} is a defence, "
                "and only the first defender, on the planet, can have one"
            )
