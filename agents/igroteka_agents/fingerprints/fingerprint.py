"""All that made a result: the game's rules, and how it was learned."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from igroteka.support.documents import Document
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import RELEASE, Games, game_parts, make_envs, register_width
from igroteka_agents.fingerprints.code import OURS, Digests, digest, digests

MOST_NAMED = 3  # of the parts that differ

Changes = dict[tuple[str, str], str]  # a part and its digest after a run, to its first digest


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
            build=f"{RELEASE}, vectors of {register_width()}",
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

    def as_begun(self, changes: Changes) -> Self:
        """With each part that a run has changed as it was before any ran."""
        begun = {name: changes.get((name, x), x) for name, x in self.learning.items()}
        return self.model_copy(update={"learning": begun})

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

    def edited_since(self, result: os.stat_result) -> list[str]:
        """The files of the user's code that are newer than a result with no fingerprint."""
        modules = {sys.modules.get(_module_of(name)) for name in self.of_the_users_code.learning}
        files = (Path(getattr(each, "__file__", None) or "") for each in modules)
        return sorted(x.name for x in files if x.is_file() and x.stat().st_mtime > result.st_mtime)

    def check_worker(self, here: "Fingerprint") -> None:
        """This is the caller's. A worker imports the code anew, and misses what was set since."""
        if found := self.differences(here):
            raise BadValue(
                f"a worker would not run what its caller has, as they differ in {named(found)}: "
                "make the change in a module that both import, or leave the workers out"
            )


def named(parts: list[str]) -> str:
    more = len(parts) - MOST_NAMED
    return ", ".join(parts[:MOST_NAMED]).replace("'.", ".") + f" and {more} more" * (more > 0)


def _module_of(part: str) -> str:
    while "." in part and part not in sys.modules:
        part = part.rpartition(".")[0]
    return part


def _by_module(found: Digests) -> Digests:
    """Our own hundreds of functions and tables get one digest for each module."""
    own: dict[str, list[object]] = {}
    for name in sorted(filter(OURS.match, found)):
        own.setdefault(_module_of(name), []).append((name, found[name]))
    others = {name: value for name, value in found.items() if not OURS.match(name)}
    return others | {module: digest(parts) for module, parts in own.items()}
