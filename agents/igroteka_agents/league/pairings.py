"""One pair of a tournament, packed so that any process or machine can play it."""

import os
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

from igroteka_agents.envs import Envs, Options, user_files
from igroteka_agents.evaluation.matches import Rival, Scores
from igroteka_agents.policies.interface import Spec
from igroteka_agents.policies.loading import policy_file
from igroteka_agents.policies.sb3.beside import statistics_beside
from igroteka_agents.storage.writing import naming


@dataclass(frozen=True)
class Parcel:
    """A policy's file, by its contents."""

    name: str
    data: bytes
    statistics: bytes | None  # those beside a Stable-Baselines3 model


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
    beside = statistics_beside(file) if file.suffix.lower() == ".zip" else None
    statistics = beside.read_bytes() if beside else None
    return Parcel(file.name, file.read_bytes(), statistics)


def play_pairing(pairing: Pairing) -> Scores:
    """The first player's `scores[seat, seed]`."""
    with (
        user_files.provided(pairing.texts),
        tempfile.TemporaryDirectory() as scratch,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", ".* without VecNormalize")  # said once, by its real name
        first, second = (_unpacked(player, scratch) for player in pairing.players)
        with Rival(pairing.task, second, pairing.seeds, pairing.options, pairing.at_once) as rival:
            return rival.play_both_seats(first)


def _unpacked(player: Spec | Parcel, scratch: str) -> Spec:
    if not isinstance(player, Parcel):
        return player
    file = Path(tempfile.mkdtemp(dir=scratch)) / player.name
    with naming(file):
        file.write_bytes(player.data)
        if player.statistics is not None:
            file.with_name("vecnormalize.pkl").write_bytes(player.statistics)
    return os.fspath(file)
