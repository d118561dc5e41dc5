"""All that made a result: the game's rules, and how it was learned."""

import sys
from collections.abc import Container, Mapping
from typing import Any, Self

from pydantic import Field

from igroteka_agents.envs import (
    RELEASE,
    BadValue,
    Document,
    Games,
    game_parts,
    make_envs,
    register_lanes,
)
from igroteka_agents.fingerprints.code import OURS, Digests, digest, digests

MOST_NAMED = 3  # of the parts that differ


class Fingerprint(Document):
    """Digests by the name of each part. Results of release 0.1.0 have a blank one."""

    # Our own code is compared only within one build, as a released task keeps its episodes.
    build: str = ""
    python: str = ""  # whose bytecode it is
    rules: Digests = Field(default={})
    learning: Digests = Field(default={})  # the learner, and what it was shown

    @classmethod
    def of(cls, envs: "Games | None" = None, learning: Mapping[str, Any] | None = None) -> Self:
        """Of the game that `envs` play, and of all that the values in `learning` reach."""
        rules, shown = {}, {}
        if envs is not None:
            rules, shown = game_parts(make_envs(envs.task.id, 1, {}))[0], game_parts(envs)[1]
            rules |= {f"the file {path}": text for path, text in envs.user_files.items()}
        return cls(
            build=f"{RELEASE}, vectors of {register_lanes()}",
            python=str(sys.implementation.cache_tag),
            rules=_by_module(digests(rules)),
            learning=_by_module(digests({**shown, **(learning or {})})),
        )

    @property
    def game(self) -> Self:
        return self.model_copy(update={"learning": {}})

    @property
    def of_the_users_code(self) -> Self:
        """Less all that belongs to one task."""
        own = {k: x for k, x in self.learning.items() if " " not in k and not OURS.match(k)}
        return self.model_copy(update={"rules": {}, "learning": own})

    @property
    def short(self) -> str:
        return digest(sorted(self.rules.items()), sorted(self.learning.items()))

    def without(self, parts: Container[str]) -> Self:
        kept = {name: x for name, x in self.learning.items() if name not in parts}
        return self.model_copy(update={"learning": kept})

    def differences(self, other: "Fingerprint") -> list[str]:
        """The parts that both have, and that are not the same."""
        same_build = (self.build, self.python) == (other.build, other.python)
        found = [
            name
            for own, others in ((self.rules, other.rules), (self.learning, other.learning))
            for name, value in own.items()
            if others.get(name, value) != value and (same_build or not OURS.match(name))
        ]
        if found and self.python != other.python:
            return [f"Python ({self.python} and {other.python})"]
        return list(dict.fromkeys(found))

    def check_worker(self, here: "Fingerprint") -> None:
        """This is the caller's. A worker imports the code anew, and misses what was set since."""
        if found := self.differences(here):
            raise BadValue(
                f"a worker would not run what its caller has, as they differ in {named(found)}: "
                "make the change in a module that both import, or leave the workers out"
            )


def named(parts: list[str]) -> str:
    more = len(parts) - MOST_NAMED
    return ", ".join(parts[:MOST_NAMED]) + f" and {more} more" * (more > 0)


def _by_module(found: Digests) -> Digests:
    """Our own hundreds of functions and tables get one digest for each module."""
    own: dict[str, list[object]] = {}
    for name in sorted(filter(OURS.match, found)):
        module = name
        while "." in module and module not in sys.modules:
            module = module.rpartition(".")[0]
        own.setdefault(module, []).append((name, found[name]))
    others = {name: value for name, value in found.items() if not OURS.match(name)}
    return others | {module: digest(parts) for module, parts in own.items()}
