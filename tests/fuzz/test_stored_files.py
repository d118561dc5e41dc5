"""Any header and any shapes of a policy or a replay are played, or refused in one line."""

import json
import math
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import strategies as st
from tests.fuzz.damage import fuzz, naming, trees

import igroteka
from igroteka import registry
from igroteka_agents import load_policy
from igroteka_agents.evaluation.replays import Recorder, Replay
from igroteka_agents.policies.files import pretrained_file, read_policy
from igroteka_agents.policies.fit import Fit

LEVEL = Path(igroteka.__file__).parent / "kombat" / "data" / "duel.dat"
GRAPH_FILE = Path(__file__).parents[1] / "agents" / "data" / "pqn-2" / "policy.npz"
FILLS = st.sampled_from([0, 1, -1, 99, 3e38, -3e38, math.nan])
TYPES = st.sampled_from(["f2", "f4", ">f4", "f8", "i1", ">i8", "u1", "u8", "?", "U1"])


@st.composite
def archives(draw, samples, keys, words=()):
    """One of the samples, with its header damaged, or its arrays."""
    header, arrays = draw(st.sampled_from(samples))
    if draw(st.booleans()):
        return draw(trees([header], keys, words)), arrays
    arrays = dict(arrays)
    for _ in range(draw(st.integers(1, 2))):
        name = draw(st.sampled_from(sorted(arrays)))
        array = arrays[name]
        match draw(st.sampled_from(["side", "side", "shape", "fill", "type", "drop", "copy"])):
            case "side" if array.ndim:  # in every array, so that they go on fitting each other
                old, new = draw(st.sampled_from(array.shape)), draw(st.integers(0, 9))
                for key, each in arrays.items():
                    arrays[key] = np.resize(each, [new if n == old else n for n in each.shape])
            case "shape":
                shape = draw(st.lists(st.sampled_from([0, 1, 2, *array.shape]), max_size=3))
                arrays[name] = np.resize(array, shape)
            case "fill" | "type" as change:
                with np.errstate(all="ignore"):
                    filled = np.full(array.shape, draw(FILLS)) if change == "fill" else array
                    kind = array.dtype if change == "fill" else draw(TYPES)
                    arrays[name] = filled.astype(kind) if filled.dtype.kind != "U" else filled
            case "drop":
                del arrays[name]
            case _:
                arrays[draw(st.sampled_from([*sorted(arrays), "weight_9", "a\nb"]))] = array
    return header, arrays


def write(file, header, arrays):
    np.savez(file, header=np.array(json.dumps(header)), **arrays)
    return file


def unpacked(file):
    with np.load(file) as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("header").item()), arrays


def policy(fit, architecture, shapes, **more):
    header = {"format": "igroteka-policy", "version": 2, "fit": fit.model_dump()}
    header |= {"architecture": architecture, "activation": "relu", "masks": True, "samples": True}
    arrays, random = {}, np.random.default_rng(0)
    for name, shape in shapes.items():
        arrays[name] = random.standard_normal(shape, np.float32)
        if "weight" in name:
            arrays[name.replace("weight", "bias")] = np.zeros(shape[-1], np.float32)
    return header | more, arrays


@pytest.mark.parametrize("name", ["tetris-small"])
def test_policies(name, tmp_path):
    envs = gym.make_vec(registry.resolve_id(name), 2)
    fit = Fit.of(envs)
    memory = {"memory_weight_0": (5, 6), "memory_weight_1": (2, 6), "memory_weight_2": (2, 40)}
    picture = {"start": 60, "rows": 10, "columns": 10}
    window = picture | {"channels": 3, "window": {"channel": 1, "side": 7}}
    codes = picture | {"channels": 1, "codes": 7}
    looking = {"convolution_weight_0": (3, 3, 3, 4), "weight_0": (64, 40)}
    coded = {"embedding": (7, 3), "convolution_weight_0": (4, 4, 3, 5), "weight_0": (305, 40)}
    samples = [
        policy(fit, "mlp", {"weight_0": (360, 5), "weight_1": (5, 40), **memory}),
        policy(fit, "afterstate", {"weight_0": (9, 5), "weight_1": (5, 1)}, samples=False),
        policy(fit, "cnn", looking, picture=window, strides=[2000]),
        policy(fit, "cnn", coded, picture=codes, strides=[3]),
    ]

    def play(case):
        file = write(tmp_path / "policy.npz", *case)
        with naming(file):
            network = read_policy(file)
            act = network(envs, file)
        observations, _ = envs.reset(seed=0)
        for step in range(3):
            masks = envs.action_masks()
            actions = act(observations, masks, np.full(2, step == 0))
            assert actions in envs.action_space
            assert masks[[0, 1], actions].all() or not network.header.masks
            observations = envs.step(actions)[0]

    for sample in samples[1:]:
        play(sample)
    keys = ["picture", "strides", "codes", "window", "height"]
    fuzz(200, samples[0], archives(samples, lambda _: keys, ["mlp", "cnn", "afterstate"]), play)


@st.composite
def graphs(draw, sample):
    """The sample, with a few bytes of its graph changed."""
    header, arrays = sample
    graph = arrays["graph"].copy()
    for _ in range(draw(st.integers(1, 3))):
        graph[draw(st.integers(0, len(graph) - 1))] = draw(st.integers(0, 255))
    return header, arrays | {"graph": graph}


@pytest.mark.parametrize(
    ("name", "kind"), [("tetris-small", "graph"), ("tetris-placement", "layers")]
)
def test_policies_of_version_3(name, kind, tmp_path):
    """They also play through a search, which alone reads the objective."""
    header, arrays = unpacked(GRAPH_FILE if kind == "graph" else pretrained_file(name))
    assert (header["version"], bool(header[kind])) == (3, True)
    samples = [
        (header | {"objective": {"gamma": 0.9, "reward": reward}}, arrays)
        for reward in ("lines", {"lines": 1.0, "pieces": -0.5})
    ]
    file, envs = tmp_path / "policy.npz", gym.make_vec(registry.resolve_id(name), 2)

    def play(case):
        write(file, *case)
        for spec in (str(file), f"search4:{file}"):
            observations, _ = envs.reset(seed=0)
            with naming(file):
                act = load_policy(spec, envs)
            for step in range(2):
                actions = act(observations, envs.action_masks(), np.full(2, step == 0))
                assert actions in envs.action_space
                observations = envs.step(actions)[0]

    def keys(path):
        known = {"objective": ["gamma", "reward", "lines"], "graph": ["state_size", "values"]}
        return known.get(path[0], ["height"]) if path else ["graph", "layers", "game"]

    words = ["lines", "score", "critic", "q", "none", "mlp", "afterstate"]
    objectives = trees([header["objective"] for header, _ in samples], lambda _: ["lines"], words)
    damaged = archives(samples, keys, words)
    damaged |= objectives.map(lambda objective: (header | {"objective": objective}, arrays))
    play(samples[1])
    fuzz(60, samples[0], damaged | graphs(samples[0]) if kind == "graph" else damaged, play)


@pytest.mark.parametrize(
    ("change", "arrays", "complaint"),
    [
        ({"objective": {"reward": {"lines": [math.inf]}}}, {}, r"objective\.reward\.lines\.0: "),
        ({}, {"a\nb": np.zeros(1)}, r"'a\\nb' must be float32"),
    ],
)
def test_damage_that_only_a_long_search_finds(change, arrays, complaint, tmp_path):
    header, good = unpacked(pretrained_file("tetris-placement"))
    with pytest.raises(ValueError, match=complaint):
        read_policy(write(tmp_path / "policy.npz", header | change, good | arrays))


def recorded(env, seats, scene, file):
    recorder = Recorder(env, 1, env.reset(seed=1, options=scene)[0], scene, seats)
    env.action_space.seed(0)
    for action in [env.action_space.sample() for _ in range(4)]:
        recorder.add(action, *env.step(action)[:4])
    recorder.replay().save(file)
    return unpacked(file)


@pytest.mark.parametrize(
    ("name", "options", "scene"),
    [
        ("tetris", {}, {"pieces": "IOT"}),
        ("kombat", {"level": str(LEVEL)}, {}),
        ("monster-land", {}, {}),
    ],
    ids=["tetris", "kombat", "monster-land"],
)
def test_replays(name, options, scene, tmp_path):
    file, task = tmp_path / "replay.npz", registry.load_task(name)
    samples = [recorded(gym.make(task.id, **options), 1, scene, file)]
    if task.players == 2:
        samples.append(recorded(igroteka.two_player_vec(name, 1, **options), 2, scene, file))
    of_make = ["task", "id", "num_envs", "threads", "max_episode_steps", "autoreset_mode"]
    for header, _ in samples:
        header["scene"] = scene or {task.scene_keys[0]: 0}
    samples += [(header | {"scene": scene}, arrays) for header, arrays in samples]

    def keys(path):
        known = {"options": [*of_make, "render_mode"], "scene": task.scene_keys}
        return known.get(path[0], ()) if path else ["seats"]

    def play(case):
        with naming(file):
            replay = Replay.load(write(file, *case))
        json.dumps(replay.verify(), allow_nan=False)

    for sample in samples[-task.players :]:
        play(sample)
    fuzz(60, samples[-1], archives(samples, keys, ["human", "rgb_array"]), play)
