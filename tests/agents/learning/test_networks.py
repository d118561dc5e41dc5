import itertools
from pathlib import Path

import numpy as np
import pytest
import torch

from igroteka_agents import PQN, FastPPO, evaluate, load_policy
from igroteka_agents.envs import charting, make_envs
from igroteka_agents.learning import Inputs
from igroteka_agents.learning.checkpoints import Notes
from igroteka_agents.learning.pictures import OUTSIDE
from igroteka_agents.learning.view import View
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.networks.spec import Block, NetworkSpec

LANES = 6
SQUEEZE = [{"channels": 3, "size": 1, "stride": 1}, {"channels": 4, "size": 5, "stride": 1}]
NETWORKS = {
    "mlp": ("tetris", {}, {"ignore": ["cells", "level"]}),
    "linear": ("fleet-battle", {}, {"hidden": []}),
    "critic": ("monster-land", {}, {"critic": [5], "activation": "tanh"}),
    "afterstate": ("tetris-small", {}, {"network": "afterstate"}),
    "linear afterstate": ("tetris-small", {}, {"network": "afterstate", "hidden": []}),
    "pixels": ("bullet-hell-dodge", {"obs_type": "pixels"}, {}),
    "window": ("bullet-hell-dodge", {"obs_type": "pixels"}, {"window": {"channel": 1, "side": 31}}),
    "grid": ("monster-land", {"obs_type": "grid"}, {"network": "cnn", "ignore": ["gold"]}),
    "channels": ("monster-land-escape", {}, {"window": {"side": 5}, "convolutions": SQUEEZE}),
    "set": ("bullet-hell-swarm", {"frame_skip": 30}, {"members": [6, 4]}),
}
FITTED = {  # by `auto`
    "nearest": ("bullet-hell-swarm", {"frame_skip": 30}, {"members": [6, 4]}),
    "table": ("fleet-market", {}, {"members": [6, 4], "ignore": ["ally"], "critic": [5]}),
    "columns": ("tetris-cells", {}, {"blocks": 1}),
    "overview": ("monster-land-escape", {}, {}),
}
FITTED = {name: (*x[:2], x[2] | {"network": "auto"}) for name, x in FITTED.items()}
PLANNER = "monster-land", {"entry": "river"}, {"network": "planner", "ignore": ["window"]}

every_network = pytest.mark.parametrize("name", NETWORKS)
with_any_memory = pytest.mark.parametrize(
    ("name", "memory"),
    [*itertools.product(NETWORKS, [0, 5]), *itertools.product([*FITTED, "planner"], [0])],
)


def learner_of(name, memory=0, algorithm=FastPPO, **more):
    task, options, settings = (NETWORKS | FITTED).get(name, PLANNER)
    envs = make_envs(task, LANES, options | {"step_limit": 5}, autoreset_mode="SameStep")
    small = {"hidden": [8, 8], "n_steps": 8, "n_epochs": 1, "memory": memory}
    return algorithm(envs, **small | settings | more), envs


def scrambled(name, memory=0, **more):
    """With its inputs scaled by two updates, and a head that tells actions apart."""
    learner, envs = learner_of(name, memory, **more)
    learner.learn(2 * 8 * LANES)
    random = torch.Generator().manual_seed(0)
    for weights in learner.model.parameters():
        weights.data += 0.1 * torch.randn(weights.shape, generator=random)
    return learner, envs


def seen_in_play(envs, steps=12):
    observations, starts = envs.reset(seed=1)[0], np.ones(LANES, bool)
    walker = load_policy("random", envs)
    for _ in range(steps):
        yield (seen := (observations, envs.action_masks(), starts))
        observations, _, terminated, truncated, _ = envs.step(walker(*seen))
        starts = terminated | truncated


@torch.no_grad()
def torch_outputs(learner, observations, masks, starts, state=None):
    model, state = learner.model, torch.zeros(LANES, 0) if state is None else state
    seen = model.view(torch.tensor(observations)), torch.tensor(masks), torch.tensor(starts)
    outputs = model(Inputs(*seen, state))
    return outputs.distribution, model.value_normalizer.restore(outputs.values), outputs.state


def assert_plays_as_torch(learner, envs, spec):
    policy, state = load_policy(spec, envs), torch.zeros(LANES, learner.model.state_size)
    charts = np.zeros((LANES, charting().memory_size), np.float32)
    for observations, masks, starts in seen_in_play(envs):
        actions, shown, charts[starts] = policy(observations, masks, starts), observations, 0
        if learner.settings.network == "planner":
            shown = np.hstack([shown, charting().draw(shown, charts)], dtype=np.float32)
        distribution, values, state = torch_outputs(learner, shown, masks, starts, state)
        assert np.ptp(distribution.scores.numpy()) > 0.01
        chosen, best = torch.tensor(actions).view(LANES, -1), distribution.greedy()
        logs = (distribution.pick(distribution.log_softmax(), each) for each in (chosen, best))
        np.testing.assert_allclose(*logs, atol=1e-5)  # two placements may leave the same well
        estimates, probabilities = policy.estimates(), distribution.log_softmax().exp()
        np.testing.assert_allclose(estimates.probabilities, probabilities, atol=2e-4)
        np.testing.assert_allclose(estimates.values, values, rtol=1e-3, atol=1e-3)


@with_any_memory
def test_the_policy_file_plays_as_torch_does(name, memory):
    learner, envs = scrambled(name, memory)
    learner.policy().save("p.npz")
    assert_plays_as_torch(learner, envs, "p.npz")
    assert_plays_as_torch(learner.learn(1), envs, learner.policy())  # the same graph, filled again


@pytest.mark.parametrize(("name", "memory"), [("linear", 0), ("afterstate", 3), ("window", 3)])
def test_that_of_q_values_does_too(name, memory):
    learner, envs = scrambled(name, memory, algorithm=PQN)
    assert_plays_as_torch(learner, envs, learner.policy())


@with_any_memory
def test_a_start_plays_as_its_origin_while_the_scales_move(name, memory):
    origin, envs = scrambled(name, memory)
    learner, _ = learner_of(name, memory, start=origin.policy(), learning_rate=1e-12, seed=1)
    before = learner.model.value_normalizer.mean.clone()
    assert learner.learn(3 * 8 * LANES).model.value_normalizer.mean != before
    assert_plays_as_torch(origin, envs, learner.policy())


@with_any_memory
def test_every_weight_learns(name, memory):
    learner, _ = scrambled(name, memory)
    before = {key: each.clone() for key, each in learner.model.named_parameters()}
    for key, each in learner.learn(1).model.named_parameters():
        assert key.endswith("bias") or (each != before[key]).any(), key


@with_any_memory
def test_learning_sees_the_probabilities_that_acting_saw(name, memory):
    learner, _ = learner_of(name, memory, learning_rate=1e-12, batch_size=16)
    for weights in learner.model.parameters():
        weights.data += 0.1 * torch.randn(weights.shape, generator=torch.manual_seed(0))
    for _ in range(2):  # the second begins in mid-episode
        assert learner.advance(1).figures["train/approx_kl"] < 1e-7


def test_a_position_is_valued_by_its_best_afterstate_that_exists():
    learner, envs = scrambled("afterstate")
    observations, masks, starts = list(seen_in_play(envs))[2]
    assert not masks.all()
    assert (learner.model.final_masks(torch.tensor(observations)).numpy() == masks).all()
    best = learner.policy()(envs)(observations, masks, starts)
    only_best = np.tile(observations.reshape(LANES, 40, 9)[range(LANES), best], 40)
    values = [torch_outputs(learner, x, masks, starts)[1] for x in (observations, only_best)]
    np.testing.assert_allclose(*values, rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "memory"), [("pixels", 3), ("grid", 0), ("afterstate", 3), ("planner", 0)]
)
def test_a_policy_plays_alike_in_any_batch(name, memory):
    network, (task, options, _) = scrambled(name, memory)[0].policy(), NETWORKS.get(name, PLANNER)
    alone, together = (
        evaluate(task, network, 5, num_envs=lanes, step_limit=25, **options) for lanes in (1, 3)
    )
    assert alone == together


@every_network
def test_a_checkpoint_is_plain_arrays_and_holds_all_that_learning_needs(name):
    (first, _), (second, _) = scrambled(name, memory=3), learner_of(name, memory=3)
    notes = Notes({"training": [[1.0, 2.0]], "held_out": []}, [3.0])
    first.save(Path("c.npz"), notes)
    assert all(array.dtype != object for array in np.load("c.npz", allow_pickle=False).values())
    assert first.load(Path("c.npz")) == second.load(Path("c.npz")) == notes
    torch.testing.assert_close(*(x.learn(1).model.state_dict() for x in (first, second)))
    with pytest.raises(ValueError, match="not a checkpoint of this learner and network"):
        learner_of(name, memory=4)[0].load(Path("c.npz"))


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("mlp", {"network": "cnn"}, "needs an image or a map"),
        ("linear", {"network": "afterstate"}, "a row of features for each action"),
        ("grid", {"ignore": ["map"]}, "needs an image or a map"),
        ("mlp", {"network": "set"}, "needs a list of things"),
        ("mlp", {"network": "planner", "ignore": []}, "needs Monster Land, with obs_type 'vector'"),
        ("grid", {"network": "planner"}, "needs Monster Land, with obs_type 'vector'"),
        ("planner", {"memory": 2}, "can have no memory"),
        ("mlp", {"members": [4]}, "members would have no effect"),
        ("channels", {"window": {"side": 21}}, "does not fit an image of 20x20"),
        ("pixels", {"convolutions": [{"channels": 1, "size": 99, "stride": 1}]}, "does not fit"),
        ("pixels", {"window": {"channel": 3, "side": 5}}, "an image with a channel 3"),
        ("mlp", {"window": {"channel": 0, "side": 5}}, "a window needs an image"),
        ("mlp", {"gama": 0.9}, "did you mean 'gamma'"),
        ("mlp", {"device": "tpu"}, "'cpu', 'cuda', 'mps' or 'auto'"),
    ],
)
def test_settings_that_do_not_suit_are_named(name, settings, cause):
    with pytest.raises(ValueError, match=cause):
        learner_of(name, **settings)


def test_a_missing_device_is_named_and_auto_falls_back(monkeypatch):
    for backend in (torch.cuda, torch.mps):
        monkeypatch.setattr(backend, "is_available", lambda: False)
    with pytest.raises(ValueError, match="no cuda device"):
        learner_of("mlp", device="cuda")
    assert learner_of("mlp", device="auto")[0].learn(1).model.network.actor.head.weight.is_cpu


def test_a_set_does_not_mind_the_order_of_its_members():
    learner, envs = scrambled("set")
    (observations, masks, _), network = list(seen_in_play(envs))[4], learner.policy()
    members, state = observations[:, 3:].reshape(LANES, 32, 8), network.blank_state(LANES)
    scores = [
        network.forward(np.hstack([observations[:, :3], each.reshape(LANES, -1)]), masks, state)[0]
        for each in (members, members[:, ::-1], members[..., ::-1])
    ]
    np.testing.assert_allclose(scores[0], scores[1], atol=1e-6)
    assert not np.allclose(scores[0], scores[2], atol=1e-3)


def cut(images, **window):
    shape = images.shape[1:]
    spec = NetworkSpec(shape, {}, (2,), 2, picture=Block(0, *shape))
    return View(spec, Architecture(window=window))(torch.tensor(images))[0, :, :, 0].tolist()


def test_a_window_with_no_channel_is_the_middle():
    images = np.arange(24).reshape(1, 4, 6, 1)
    assert cut(images, side=3) == [[8, 9, 10], [14, 15, 16], [20, 21, 22]]


def test_a_window_follows_the_leftmost_brightest_pixel_and_shows_the_edge():
    images = np.zeros((1, 4, 6, 2), np.uint8)
    images[0, :, :, 0] = np.arange(24).reshape(4, 6)
    images[0, 3, 1, 1] = images[0, 0, 4, 1] = 255
    assert cut(images, channel=1, side=3) == [[12, 13, 14], [18, 19, 20], [OUTSIDE] * 3]
