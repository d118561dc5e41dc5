"""One pair of a tournament, packed so that any process or machine can play it."""

import dataclasses
import functools
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from igroteka.support import user_files
from igroteka_agents.envs import Envs, Options
from igroteka_agents.evaluation.matches import Rival, Scores
from igroteka_agents.loading.specs import Searching, policy_file
from igroteka_agents.policies.interface import Policy, Spec
from igroteka_agents.sb3.naming import NamedModel
from igroteka_agents.storage.writing import naming


@dataclass(frozen=True)
class Parcel:
    """A policy's file, by its contents."""

    name: str
    data: bytes
    load: Callable[[Path, Envs], Policy] | None = None  # for a search, or for a model's wrappers


@dataclass(frozen=True)
class Pairing:
    task: str
    players: tuple[Spec | Parcel, Spec | Parcel]
    seeds: range
    options: Options
    texts: dict[str, str]  # of the files that the options name
    at_once: int


def packed(spec: Spec, envs: Envs) -> Spec | Parcel:
    file = policy_file(spec, envs)
    if file is None:
        return spec
    if search := Searching.named(spec):
        return Parcel(file.name, file.read_bytes(), functools.partial(_searched, search))
    assert not callable(spec)
    if file.suffix.lower() != ".zip":
        return Parcel(file.name, file.read_bytes())
    from igroteka_agents.sb3.loading import loader_of_copies

    return Parcel(file.name, file.read_bytes(), loader_of_copies(NamedModel.parse(spec), envs))


def play_pairing(pairing: Pairing) -> Scores:
    """The first player's `scores[seat, seed]`."""
    with user_files.provided(pairing.texts), tempfile.TemporaryDirectory() as scratch:
        first, second = (_unpacked(player, scratch) for player in pairing.players)
        with Rival(pairing.task, second, pairing.seeds, pairing.options, pairing.at_once) as rival:
            return rival.play_both_seats(first)


def _searched(search: Searching, file: Path, envs: Envs) -> Policy:
    return dataclasses.replace(search, policy=file)(envs)


def _unpacked(player: Spec | Parcel, scratch: str) -> Spec:
    if not isinstance(player, Parcel):
        return player
    file = Path(tempfile.mkdtemp(dir=scratch)) / player.name
    with naming(file):
        file.write_bytes(player.data)
    return functools.partial(player.load, file) if player.load else os.fspath(file)
