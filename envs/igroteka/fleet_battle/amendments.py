"""The `units` option: an episode's own changes to the catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from igroteka.fleet_battle.catalogue import CATALOGUE, SPELLINGS, Unit, amend, by_name, pack
from igroteka.fleet_battle.games import MOST_CHANGES, Changes, World
from igroteka.kit import Option, blank_array, compiled, inlined
from igroteka.support.documents import validate
from igroteka.support.mistakes import BadType, BadValue

_USUAL = pack(CATALOGUE).view(np.uint64)


@dataclass(frozen=True)
class Units(Option):
    """A game holds only what differs: the whole catalogue would be eight times its size."""

    @property
    def allowed(self) -> str:
        return 'a table of changes by unit, such as {"dart": {"attack": 150}}'

    @property
    def field(self) -> Any:
        return Changes

    def check(self, name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping) or not all(
            isinstance(table, Mapping) for table in value.values()
        ):
            raise BadType(self.complaint(name, value))
        tables = by_name(dict(value), SPELLINGS, name)
        if (count := len(_changes(tables)[0])) > MOST_CHANGES:
            raise BadValue(f"{name} changes {count} numbers, and the limit is {MOST_CHANGES}")
        return tables

    def encode(self, value: Any) -> Any:
        (places, words), changes = _changes(value), blank_array(Changes, 1)[0]
        count = changes.count = len(places)
        changes.places[:count], changes.words[:count] = places, words
        return changes


UNITS = Units({}, "amendments to the catalogue", per_episode=True)


def _changes(tables: Mapping[str, Any]) -> tuple[Any, Any]:
    units = dict(CATALOGUE)
    for name, table in tables.items():
        unit = validate(Unit, amend(name, Unit.prepared(table), SPELLINGS), f"units.{name}")
        if unit.defence != CATALOGUE[name].defence:
            raise BadValue(f"units.{name}: `defence` cannot change, as each ship has an action")
        if unit.cost < 1:
            raise BadValue(f"units.{name}: the cost must be at least 1")
        units[name] = unit
    words = pack(units).view(np.uint64) if tables else _USUAL
    places = np.flatnonzero(words != _USUAL)
    return places, words[places]


@inlined
def amended(game: Any, world: World) -> World:
    """The world as this game knows it, until the next call with the same scratch.

    Where its kinds may differ from the catalogue's, they are a copy in the scratch.
    """
    kinds: Any = world.kinds
    if game.settings.units.count or world.has_market:
        _apply(game.settings.units, kinds.view(np.uint64), world.scratch[0].kinds)
        kinds = world.scratch[0].kinds.view(kinds.dtype)
    return World(kinds, world.no_logs, world.scratch, world.has_market)


@compiled
def _apply(changes: Changes, usual: Any, words: Any) -> None:
    for i in range(len(words)):
        words[i] = usual[i]
    for i in range(changes.count):
        words[changes.places[i]] = changes.words[i]
