"""Any level, card, stage, scenario, map or config is used within bounds, or refused in one line."""

import json
import tomllib
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import strategies as st
from tests.fuzz.damage import LONG, fuzz, grids, naming, play_on, save, toml, trees

from igroteka import registry
from igroteka.bullet_hell import names
from igroteka.bullet_hell.patterns import library, rows, schema
from igroteka.fleet_battle import catalogue, simulate
from igroteka.fleet_battle.simulator.report import report_text
from igroteka.fleet_battle.simulator.scenario import read_scenario
from igroteka.kombat import levels
from igroteka.kombat.rules.space import wall_at
from igroteka.monster_land.names import SIDE
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.names import LEARNERS, NETWORKS
from igroteka_agents.runs.config import Config

TESTS = Path(__file__).parents[1]


def load(name, file, **options):
    with naming(file):
        return gym.make_vec(registry.resolve_id(name), 1, render_mode="rgb_array", **options)


def tables(*files):
    return [tomllib.loads(file.read_text()) for file in files]


@pytest.mark.parametrize("name", ["kombat"])
def test_levels(name, tmp_path):
    samples = [
        "4 3\n. . . .\n. % . .\n. . . .\n0 0 0\n3 2 180\n2.25 1.5 90\n1 2 -90\n2\n1 3 1\n11 2 2",
        "1 1\n.\n0 0 0\n0 0 0\n0.5 0.5 0\n0 0 0\n1\n7 0 0",
        (levels.DATA / "duel.dat").read_text(),
    ]
    edges = ["0.00000000000000000001", "0.9999999999999999", "2.9999999999999996", "9" * 300]
    words = st.sampled_from([*"01237.#█", "11", "128", "-0", *edges])

    def play(text):
        file = save(tmp_path / "level.dat", text)
        envs = load(name, file, level=file)
        arena = envs.batch.world.levels[-1].arena
        assert not any(wall_at(arena, int(start.x), int(start.y)) for start in arena.starts)
        play_on(envs, 200 if LONG else 20)

    fuzz(100, samples[0], grids(samples, words), play)


@pytest.mark.parametrize("name", ["monster-land"])
def test_maps(name, tmp_path):
    random = np.random.default_rng(0)
    insides = [np.zeros((SIDE - 2,) * 2, int), random.integers(121, 256, (SIDE - 2,) * 2)]
    insides += [random.integers(0, 120, (SIDE - 2,) * 2)]
    samples = [
        "\n".join(" ".join(map(str, row)) for row in np.pad(inside, 1, constant_values=190))
        for inside in insides
    ]

    def play(text):
        file = save(tmp_path / "maps.txt", text)
        play_on(load(name, file, maps=file), 200 if LONG else 20)

    fuzz(40, samples[0], grids(samples, st.integers(0, 255).map(str)), play)


MODELS = {
    "emitter": schema.Emitter,
    "split": schema.Emitter,
    "then": schema.Change,
    "focused": schema.Focused,
    "familiars": schema.Familiars,
    "part": schema.Part,
    "waves": schema.Wave,
    "fairy": schema.Fairy,
    "attack": schema.Attack,
}
KINDS = (names.Bullet, names.Boss, names.Fairy, names.Form, names.AttackKind, names.Item)
WORDS = [each.name for kind in (*KINDS, rows.Origin, rows.Aim, rows.Dye) for each in kind]
WORDS += [*schema.SHAPES, *schema.SIDES, *names.STAGE_NAMES]


def pattern_keys(top):
    def keys(path):
        return [*next((MODELS[key] for key in reversed(path) if key in MODELS), top).model_fields]

    return keys


@pytest.fixture
def bare_library(monkeypatch):
    """Every new file has all the built-in ones packed again, which would take most of the time."""
    texts = {"cards": 'emitter = {shape = "ring"}', "stages": "part = [{}]"}
    monkeypatch.setattr(library, "_built_in_text", lambda file: texts[file.parent.name])


@pytest.mark.usefixtures("bare_library")
@pytest.mark.parametrize("name", ["bullet-hell"])
@pytest.mark.parametrize("kind", ["card", "stage"])
def test_patterns(name, kind, tmp_path):
    samples = tables(TESTS / f"bullet_hell/data/{kind}-1.toml")
    if kind == "card":
        samples += tables(*library._CARD_FILES.values())
    else:
        samples.append(samples[0] | {"part": [{"attacks": ["rings"] * 2, "gift": "power"}]})

    def play(case):
        tree, difficulty = case
        file = save(tmp_path / f"{kind}.toml", toml(tree))
        options = {kind: file} | ({"mode": "spell"} if kind == "card" else {"lives": 8})
        envs = load(name, file, difficulty=difficulty, frame_skip=20, **options)
        play_on(envs, 60 if LONG else 15)

    keys = pattern_keys(schema.Card if kind == "card" else schema.StageFile)
    cases = st.tuples(trees(samples, keys, WORDS), st.sampled_from(["lunatic", "easy"]))
    fuzz(25, (samples[0], "easy"), cases, play)


@pytest.mark.parametrize("name", ["fleet-battle"])
def test_scenarios(name, tmp_path):
    samples = tables(TESTS / "fleet_battle/data/scenario-1.toml")
    attackers = [{"mission": "infect", "units": {"spore": 2, "hauler": 3}}, {"units": {"wasp": 9}}]
    samples.append(samples[0] | {"attacker": attackers, "planet": {"resources": 1000}})

    def keys(path):
        if path[:1] == ("units",) and len(path) == 2:
            return [*catalogue.Unit.model_fields]
        known = {"abilities": catalogue.Ability.model_fields, "planet": ["resources"]}
        known |= dict.fromkeys(["attacker", "defender"], ("name", "mission"))
        return [*known.get(path[-1], catalogue.NAMES)] if path else ["planet", "version"]

    def play(tree):
        file = save(tmp_path / "battle.toml", toml(tree))
        with naming(file):
            scenario = read_scenario(file)
        if scenario.expected_shots() + scenario.counts.sum() < 10**6:  # more is allowed to be slow
            result = simulate(file, 2, report=True, threads=1)
            json.dumps(result, allow_nan=False)
            report_text(result["report"]).encode()

    fuzz(200, samples[0], trees(samples, keys, ["wasp", "Ion Gun", "destroy_moon"]), play)


@pytest.mark.parametrize(("kind", "sample"), [(Config, "config-1"), (LeagueConfig, "league-1")])
def test_configs(kind, sample, tmp_path):
    """They are read and stored. Training would take as long as a config says."""
    samples = tables(TESTS / f"agents/data/{sample}.toml")
    samples += [
        samples[0] | {"algorithm": {"name": name, "hidden": [4]}} for name in ("FastPPO", "PQN")
    ]
    file = tmp_path / "config.toml"

    def read(tree):
        with naming(save(file, toml(tree))):
            return kind.read(file).resolved(file).model_dump()

    whole = [read(each) for each in samples]

    def keys(path):
        found = [each.get(path[0]) if path else each for each in whole]
        return sorted({key for each in found if isinstance(each, dict) for key in each})

    def play(tree):
        json.dumps(read(tree))

    fuzz(100, samples[0], trees(samples, keys, [*LEARNERS, *NETWORKS]), play)
