import itertools
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from igroteka_agents import FastPPO, evaluate, load_policy
from igroteka_agents.envs import make_envs
from igroteka_agents.learners.fast_ppo import loss
from igroteka_agents.learning.learner import Notes
from igroteka_agents.policies.layers import OUTSIDE, Window
from igroteka_agents.policies.network import Network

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
PLANNER = "monster-land", {"entry": "river"}, {"network": "planner", "ignore": ["window"]}

every_network = pytest.mark.parametrize("name", NETWORKS)
with_any_memory = pytest.mark.parametrize(
    ("name", "memory"), [*itertools.product(NETWORKS, [0, 5]), ("planner", 0)]
)


def learner_of(name, memory=0, **more):
    task, options, settings = NETWORKS.get(name, PLANNER)
    envs = make_envs(task, LANES, options | {"step_limit": 5}, autoreset_mode="SameStep")
    small = {"hidden": [8, 8], "n_steps": 8, "n_epochs": 1, "memory": memory}
    return FastPPO(envs, **small | settings | more), envs


def scrambled(name, memory=0):
    """With its inputs scaled by two updates, and a head that tells actions apart."""
    learner, envs = learner_of(name, memory)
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


def torch_outputs(learner, observations, masks, starts, state):
    rollout, memories = learner._rollout, learner._memories
    memories[starts] = 0
    inputs = memories, rollout.numbers[0], rollout.pixels[0]
    learner._view.split(observations, learner._scaling, *inputs)
    with torch.no_grad():
        return learner._think((rollout.numbers[0], rollout.pixels[0], starts, masks), state)


@with_any_memory
def test_the_policy_file_scores_as_torch_does(name, memory):
    learner, envs = scrambled(name, memory)
    learner.policy().save("p.npz")
    network, state = Network.load(Path("p.npz")), torch.zeros(LANES, memory)
    states, policy = [network.blank_state(LANES) for _ in range(2)], load_policy("p.npz", envs)
    for observations, masks, starts in seen_in_play(envs):
        outputs, values, state = torch_outputs(learner, observations, masks, starts, state)
        logits = outputs[:, :-1] - outputs[:, :1]
        assert np.ptp(logits) > 0.01
        for held, exact in zip(states, (False, True), strict=True):
            held[starts] = 0
            scores = network.scores(observations, held, exact)
            np.testing.assert_allclose(scores - scores[:, :1], logits, atol=2e-4)
        np.testing.assert_array_equal(
            policy(observations, masks, starts), network.choose(scores, masks, None)
        )
        estimates = policy.estimates()
        parts = torch.tensor(np.where(masks, logits, -np.inf)).split(learner._sizes, dim=1)
        chances = torch.hstack([part.softmax(dim=1) for part in parts])
        np.testing.assert_allclose(estimates.chances, chances, atol=2e-4)
        np.testing.assert_allclose(estimates.values, values, rtol=1e-3, atol=1e-3)


@with_any_memory
def test_every_weight_gets_autograds_gradient(name, memory, monkeypatch):
    gradients = []
    for compiled in (True, False):
        learner, _ = scrambled(name, memory)

        def keep(*_, model=learner.model):
            gradients.append({key: x.grad.clone() for key, x in model.named_parameters()})
            return 1.0

        with monkeypatch.context() as patch:
            patch.setattr(loss, "COMPILED", compiled)
            patch.setattr(learner._optimiser, "step", keep)
            learner.learn(1)
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)
    assert all(each.any() for key, each in gradients[0].items() if key.endswith("weight"))


@with_any_memory
def test_learning_sees_the_chances_that_acting_saw(name, memory):
    learner, _ = learner_of(name, memory, learning_rate=1e-12, batch_size=16)
    for weights in learner.model.parameters():
        weights.data += 0.1 * torch.randn(weights.shape, generator=torch.manual_seed(0))
    for _ in range(2):  # the second begins in mid-episode
        assert learner.update(lambda _: 1).figures["train/approx_kl"] < 1e-7


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("mlp", PPO),
        ("linear", PPO),
        ("critic", MaskablePPO),
        ("afterstate", MaskablePPO),
        ("linear afterstate", MaskablePPO),
    ],
)
def test_stable_baselines_opens_a_plain_network_and_acts_alike(name, kind):
    learner, envs = scrambled(name)
    learner.save_for_sb3(Path("model.zip"))
    model, policies = kind.load("model.zip"), [learner.policy(), "model.zip"]
    assert (model.n_steps, model.gae_lambda) == (8, learner.settings.gae_lambda)
    for observations, masks, starts in seen_in_play(envs):
        given = {"action_masks": masks} if kind is MaskablePPO else {}
        actions, _ = model.predict(observations, deterministic=True, **given)
        for spec in policies:
            assert (load_policy(spec, envs)(observations, masks, starts) == actions).all()
        if "afterstate" in name:  # one critic reads the mean row, and the other the best
            observations = np.tile(observations[:, :9], 40)
        values = model.policy.predict_values(torch.tensor(observations)).detach()[:, 0]
        expected = torch_outputs(learner, observations, masks, starts, torch.zeros(LANES, 0))[1]
        np.testing.assert_allclose(values, expected, atol=1e-3, rtol=1e-3)


def test_a_position_is_valued_by_its_best_afterstate_that_exists():
    learner, envs = scrambled("afterstate")
    observations, masks, starts = list(seen_in_play(envs))[2]
    assert not masks.all()
    assert (learner._view.guess_masks(observations) == masks).all()
    best = learner.policy()(envs)(observations, masks, starts)
    only_best = np.tile(observations.reshape(LANES, 40, 9)[range(LANES), best], 40)
    state = torch.zeros(LANES, 0)
    values = [torch_outputs(learner, x, masks, starts, state)[1] for x in (observations, only_best)]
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
    first._lanes = None  # both start new episodes
    assert second.load(Path("c.npz")) == notes
    torch.testing.assert_close(*(x.learn(1).model.state_dict() for x in (first, second)))
    with pytest.raises(ValueError, match="not a checkpoint of this network"):
        learner_of(name, memory=4)[0].load(Path("c.npz"))


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("mlp", {"network": "cnn"}, "needs an image or a map"),
        ("linear", {"network": "afterstate"}, "a row of features for each action"),
        ("grid", {"ignore": ["map"]}, "cannot ignore what it looks at"),
        ("mlp", {"network": "set"}, "needs a list of things"),
        ("mlp", {"network": "planner", "ignore": []}, "needs Monster Land, with obs_type 'vector'"),
        ("grid", {"network": "planner"}, "needs Monster Land, with obs_type 'vector'"),
        ("planner", {"memory": 2}, "can have no memory"),
        ("mlp", {"members": [4]}, "members need the set network"),
        ("channels", {"window": {"side": 21}}, "does not fit an image of 20x20"),
        ("pixels", {"convolutions": [{"channels": 1, "size": 99, "stride": 1}]}, "does not fit"),
        ("pixels", {"window": {"channel": 3, "side": 5}}, "an image with a channel 3"),
        ("mlp", {"window": {"channel": 0, "side": 5}}, "needs the cnn network"),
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
    assert learner_of("mlp", device="auto")[0].learn(1).model.head.weight.is_cpu


def test_a_set_does_not_mind_the_order_of_its_members():
    learner, envs = scrambled("set")
    observations, network = list(seen_in_play(envs))[4][0], learner.policy()
    members = observations[:, 3:].reshape(LANES, 32, 8)
    scores = [
        network.scores(np.hstack([observations[:, :3], each.reshape(LANES, -1)]))
        for each in (members, members[:, ::-1], members[..., ::-1])
    ]
    np.testing.assert_allclose(scores[0], scores[1], atol=1e-6)
    assert not np.allclose(scores[0], scores[2], atol=1e-3)


def test_a_window_with_no_channel_is_the_middle():
    images = np.arange(24).reshape(1, 4, 6, 1)
    assert Window(side=3).cut(images)[0, :, :, 0].tolist() == [
        [8, 9, 10],
        [14, 15, 16],
        [20, 21, 22],
    ]


def test_a_window_follows_the_leftmost_brightest_pixel_and_shows_the_edge():
    images = np.zeros((1, 4, 6, 2), np.uint8)
    images[0, :, :, 0] = np.arange(24).reshape(4, 6)
    images[0, 3, 1, 1] = images[0, 0, 4, 1] = 255
    seen = Window(channel=1, side=3).cut(images)
    assert seen[0, :, :, 0].tolist() == [[12, 13, 14], [18, 19, 20], [OUTSIDE] * 3]
