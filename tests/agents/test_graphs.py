"""What a policy file's graph may hold, and which observations a policy may be shown."""

import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnx
import pytest
from gymnasium.wrappers.vector import NormalizeObservation, TransformObservation
from onnx import TensorProto, helper

from igroteka_agents import FastPPO, evaluate, load_policy
from igroteka_agents.envs import make_envs

TASK = "tetris-small"


@pytest.fixture(scope="module")
def network():
    return FastPPO(make_envs(TASK, 2, {}), hidden=[4]).policy()


def outside_file(graph):
    Path("secret").write_bytes(graph.initializer[0].raw_data)
    onnx.external_data_helper.set_external_data(graph.initializer[0], "secret")
    graph.initializer[0].ClearField("raw_data")


def loop(graph):
    graph.node.append(helper.make_node("Loop", [], ["x"], body=helper.make_graph([], "g", [], [])))


def loop_in_a_branch(graph):
    loop(branch := helper.make_graph([], "branch", [], []))
    graph.node.append(helper.make_node("If", ["x"], ["y"], then_branch=branch, else_branch=branch))


def foreign_operator(graph):
    graph.node.append(helper.make_node("Gelu", ["scores"], ["x"], domain="com.microsoft"))


def huge_array(graph):
    graph.initializer.append(helper.make_tensor("size", TensorProto.INT64, [2], [10**6, 10**6]))
    graph.node.append(helper.make_node("ConstantOfShape", ["size"], ["x"]))


def no_scores(graph):
    del graph.output[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (outside_file, "names an outside file"),
        (loop, "has a loop"),
        (loop_in_a_branch, "has a loop"),
        (foreign_operator, "is not ONNX's own"),
        (huge_array, "has an array of more than"),
        (no_scores, "cannot be played"),
    ],
)
def test_a_graph_that_does_more_than_compute_is_refused(network, change, cause):
    network.save("p.npz")
    arrays = dict(np.load("p.npz"))
    model = onnx.load_model_from_string(arrays["graph"].tobytes())
    change(model.graph)
    np.savez("p.npz", **arrays | {"graph": np.frombuffer(model.SerializeToString(), np.uint8)})
    with pytest.raises(ValueError, match=f"p.npz: its graph .*{cause}"):
        evaluate(TASK, "p.npz", 1)


def test_a_graph_names_no_file_of_its_maker(network):
    assert b".py" not in network.arrays["graph"].tobytes()


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_playing_opens_no_network_connection(network):
    network.save("p.npz")
    play = sys.executable, "-m", "igroteka_agents", "evaluate", TASK, "--policy=p.npz"
    traced = (
        "strace",
        "--follow-forks",
        "--seccomp-bpf",
        "--trace=network,exit_group",
        "-o",
        "calls",
    )
    subprocess.run([*traced, *play], check=True, capture_output=True)
    assert "exit_group" in Path("calls").read_text()
    assert "AF_INET" not in Path("calls").read_text()


class Doubling(gym.vector.VectorWrapper):
    def reset(self, **given):
        observations, info = self.env.reset(**given)
        return 2 * observations, info

    def step(self, actions):
        observations, *rest = self.env.step(actions)
        return 2 * observations, *rest


class Harmless(gym.vector.VectorWrapper):
    pass


def halving(envs):
    return TransformObservation(envs, lambda observations: observations / 2)


def first_step(network, envs):
    observations, info = envs.reset(seed=0)
    return load_policy(network, envs)(observations, info["action_mask"], np.ones(2, bool))


@pytest.mark.parametrize("wrap", [NormalizeObservation, halving, Doubling])
def test_a_policy_plays_only_under_the_wrapper_that_it_learned_under(network, wrap):
    envs = wrap(make_envs(TASK, 2, {}))
    FastPPO(envs, hidden=[4]).learn(500).policy().save("p.npz")
    assert first_step("p.npz", envs).shape == (2,)
    with pytest.raises(ValueError, match="learned from observations under"):
        evaluate(TASK, "p.npz", 1)
    with pytest.raises(ValueError, match="learned from"):
        first_step(network, envs)


def test_a_normalizer_with_other_statistics_is_refused():
    trained = FastPPO(NormalizeObservation(make_envs(TASK, 2, {})), hidden=[4]).learn(500).policy()
    with pytest.raises(ValueError, match="with other statistics"):
        first_step(trained, NormalizeObservation(make_envs(TASK, 2, {})))


@pytest.mark.parametrize("wrap", [Harmless, gym.wrappers.vector.NormalizeReward])
def test_a_wrapper_that_leaves_observations_alone_does_not_count(network, wrap):
    envs = wrap(make_envs(TASK, 2, {}))
    assert first_step(network, envs).shape == (2,)
    assert evaluate(TASK, FastPPO(envs, hidden=[4]).learn(1).policy(), 1)["episodes"] == 1


@pytest.mark.parametrize("wrap", [NormalizeObservation, Doubling])
def test_the_planner_takes_no_wrapper_that_changes_them(wrap):
    with pytest.raises(ValueError, match="leave out the wrapper"):
        FastPPO(wrap(make_envs("monster-land", 2, {})), network="planner")


class Negating(gym.Wrapper):
    def reset(self, **given):
        observation, info = self.env.reset(**given)
        return -observation, info


@pytest.mark.parametrize(
    ("wrap", "other"),
    [
        (Negating, lambda env: env),
        (
            lambda env: gym.wrappers.TransformObservation(env, lambda x: x * 2, None),
            lambda env: gym.wrappers.TransformObservation(env, lambda x: x / 2, None),
        ),
    ],
)
def test_so_it_is_around_another_librarys_env(wrap, other):
    envs, others = (gym.make_vec("CartPole-v1", 2, "sync", wrappers=[x]) for x in (wrap, other))
    network = FastPPO(envs).learn(1).policy()
    assert callable(network(envs))
    with pytest.raises(ValueError, match="learned from observations under"):
        network(others)
