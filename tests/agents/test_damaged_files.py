"""Whatever is done to a file, a command either works or says what is wrong in one line."""

import json
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tests.bullet_hell.reading import read_stage

import igroteka
from igroteka import registry
from igroteka.bullet_hell.patterns.library import load_tables
from igroteka.fleet_battle.simulator.scenario import read_scenario
from igroteka.monster_land.names import SIDE
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.runs.config import Config

TESTS = Path(__file__).parents[1]
LEVEL = Path(igroteka.__file__).parent / "kombat" / "data" / "duel.dat"

WRITTEN = {
    "config": (TESTS / "agents/data/config-1.toml", Config.read),
    "league config": (
        TESTS / "agents/data/league-1.toml",
        lambda file: LeagueConfig.read(file),
    ),
    "scenario": (
        TESTS / "fleet_battle/data/scenario-1.toml",
        lambda file: repr(read_scenario(file)),
    ),
    "card": (TESTS / "bullet_hell/data/card-1.toml", lambda file: packed(("random", str(file)))),
    "stage": (TESTS / "bullet_hell/data/stage-1.toml", lambda file: read_stage(str(file))),
    "level": (
        LEVEL,
        lambda file: (
            gym.make("igroteka/Kombat-v0", level=file).unwrapped.batch.world.levels[-1].tobytes()
        ),
    ),
}
STORED = {"replay": (TESTS / "agents/data/replay-1.npz", Replay.load)}

SAVINGS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "blank lines at the end": lambda text: (text + "\n\n").encode(),
}


def packed(cards):
    return [table.tobytes() for table in load_tables(cards, ()).values()]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", WRITTEN)
def test_a_file_as_an_editor_saves_it_reads_as_a_clean_one(kind, saving):
    sample, read = WRITTEN[kind]
    Path(sample.name).write_bytes(SAVINGS[saving](sample.read_text()))
    assert read(Path(sample.name)) == read(sample)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", ["monster-land"])
def test_so_do_maps(name, saving):
    insides = np.random.default_rng(0).integers(121, 256, (2, SIDE - 2, SIDE - 2))
    maps = np.pad(insides, [(0, 0), (1, 1), (1, 1)], constant_values=190)
    text = "\n\n".join("\n".join(" ".join(map(str, row)) for row in each) for each in maps)
    Path("maps.txt").write_bytes(SAVINGS[saving](text + "\n"))

    def cells(given):
        envs = gym.make_vec(registry.resolve_id(name), 8, maps=given)
        envs.reset(seed=0)
        return envs.batch.games["cells"].tobytes()

    assert cells("maps.txt") == cells(maps)


PIECES = st.binary(max_size=3) | st.sampled_from(
    [
        b"\n",
        b"0",
        b"-",
        b"9" * 25,
        b"nan",
        b"[",
        b"]]",
        b'"',
        b"=",
        b"{",
        b"\xff\xfe",
        b"\x1a",
        b"1e999",
    ]
)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 7, 10**6]), PIECES), min_size=1, max_size=3
)


def edited(data, edits):
    for place, removed, piece in edits:
        at = int(place * len(data))
        data = data[:at] + piece + data[at + removed :]
    return data


def answer(read, file):
    try:
        read(file)
    except ValueError as error:
        return str(error)
    return f"{file}: is read"


@pytest.mark.parametrize("kind", [*WRITTEN, *STORED])
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_any_damage_is_harmless_or_refused_with_the_files_name(kind, edits):
    sample, read = (WRITTEN | STORED)[kind]
    Path(sample.name).write_bytes(edited(sample.read_bytes(), edits))
    assert answer(read, Path(sample.name)).startswith(sample.name)


@pytest.mark.parametrize("file", ["run.json", "results.json", "snapshots/256.npz"])
@pytest.mark.parametrize("foreign", [False, True])
def test_a_cut_off_or_foreign_file_of_a_league_is_refused(command, data, file, foreign):
    shutil.copytree(data / "league-1", "league")
    path = Path("league", file)
    path.write_bytes((data / "replay-1.npz").read_bytes() if foreign else path.read_bytes()[:99])
    assert path.name in command.mistake(
        "selfplay", "kombat", "--out=league", "--resume", "--steps=512"
    )


def test_a_replay_cannot_import_a_module_or_unpickle(command, data):
    Path("trap.py").write_text("open('sprung', 'w')")
    with np.load(data / "replay-1.npz") as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].item())
    np.savez(
        "module.npz",
        **arrays | {"header": np.array(json.dumps(header | {"id": f"trap:{header['id']}"}))},
    )
    options = {"options": {"task": f"trap:{header['id']}"}}
    np.savez("option.npz", **arrays | {"header": np.array(json.dumps(header | options))})
    np.savez("pickled.npz", **arrays | {"actions": np.array([Trap()])})
    sys.path.append(".")
    try:
        for file in ("module.npz", "option.npz", "pickled.npz"):
            assert file in command.mistake("replay", file, "--check")
    finally:
        sys.path.remove(".")
    assert not Path("sprung").exists()


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")
