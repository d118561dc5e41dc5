import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from igroteka_agents import PQN, FastPPO, load_policy

every_autoreset = pytest.mark.parametrize("mode", AutoresetMode)
both = pytest.mark.parametrize("algorithm", [FastPPO, PQN])


def first_returns(network, envs):
    """Of each lane's first episode."""
    policy, lanes = load_policy(network, envs), envs.num_envs
    (observations, info), starts = envs.reset(seed=99), np.ones(lanes, bool)
    returns, playing = np.zeros(lanes), starts.copy()
    while playing.any():
        actions = policy(observations, info.get("action_mask", True), starts)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        returns += rewards * playing
        playing, starts = playing & ~(terminated | truncated), np.zeros(lanes, bool)
    return returns


@both
def test_it_solves_cartpole(algorithm):
    envs = gym.make_vec("CartPole-v1", 128)
    network = algorithm(envs).learn({FastPPO: 300_000, PQN: 500_000}[algorithm]).policy()
    assert first_returns(network, envs).mean() >= gym.spec("CartPole-v1").reward_threshold


class Recall(gym.Env):
    """It shows one of three signs, then nothing for four steps, and then asks which it was."""

    observation_space, action_space = Box(0, 1, (4,)), Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.sign, self.time = self.np_random.integers(3), 0
        return np.eye(4, dtype=np.float32)[self.sign], {}

    def step(self, action):
        self.time += 1
        over, seen = self.time == 6, np.float32([0, 0, 0, self.time == 5])
        return seen, float(over and action == self.sign), over, False, {}


@both
@pytest.mark.parametrize(("memory", "least", "most"), [(16, 1, 1), (0, 0.2, 0.45)])
def test_only_a_memory_recalls(algorithm, memory, least, most):
    learner = algorithm(SyncVectorEnv([Recall] * 32), memory=memory, hidden=[16], batch_size=256)
    returns = first_returns(learner.learn(30_000).policy(), SyncVectorEnv([Recall] * 200))
    assert least <= returns.mean() <= most


class Treadmill(gym.Env):
    """It pays 1 a step for three steps. An episode that is only cut off would go on doing so."""

    observation_space, action_space = Box(0, 9, (1,)), Discrete(2)

    def __init__(self, cut):
        self.cut = cut

    def reset(self, *, seed=None, options=None):
        self.time = 0
        return np.float32([0]), {}

    def step(self, action):
        self.time += 1
        over = self.time == 3
        return np.float32([self.time]), 1.0, over and not self.cut, over and self.cut, {}


class Optimist(torch.nn.Module):
    """Every output is ten times the time."""

    unscaled = slice(None)

    def __init__(self, spec):
        super().__init__()
        self.outputs = spec.outputs
        self.idle = torch.nn.Parameter(torch.zeros(spec.outputs))

    def forward(self, observations):
        return 10 * observations + 0 * self.idle


@both
@every_autoreset
@pytest.mark.parametrize(("cut", "due"), [(False, 0), (True, 0.5 * 30)])
def test_the_last_observations_value_is_due_only_after_truncation(algorithm, mode, cut, due):
    envs = SyncVectorEnv([lambda: Treadmill(cut)] * 2, autoreset_mode=mode)
    whole, column = {FastPPO: ("gae_lambda", "returns"), PQN: ("q_lambda", "targets")}[algorithm]
    learner = algorithm(envs, network=Optimist, gamma=0.5, n_steps=8, **{whole: 1})
    assert learner.advance(1).scores == [3.0] * 4
    rollout, last = learner.rollout, 1 + due
    counted = rollout["counted"][:, 0]
    assert rollout["observations"][counted, 0, 0].tolist()[:6] == [0, 1, 2] * 2
    returns = learner.model.value_normalizer.restore(rollout[column])[counted, 0].tolist()
    assert returns[:6] == pytest.approx([1.5 + last / 4, 1 + last / 2, last] * 2, rel=1e-5)


class Forbidding(gym.Env):
    """Two hands, counted from 5 and from -1. The higher pays more, but one choice is barred."""

    observation_space, action_space = Box(0, 1, (1,)), MultiDiscrete([3, 2], start=[5, -1])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.barred = self.np_random.integers(3)
        return np.float32([0]), {"action_mask": np.arange(5) != self.barred}

    def step(self, action):
        assert action in self.action_space
        assert action[0] != 5 + self.barred
        return np.float32([0]), float(sum(action)), True, False, {"action_mask": np.zeros(5, bool)}


class ForbiddingByMethod(Forbidding):
    """As the users of sb3-contrib write it."""

    def action_masks(self):
        return np.arange(5) != self.barred

    def reset(self, *, seed=None, options=None):
        return super().reset(seed=seed)[0], {}

    def step(self, action):
        return *super().step(action)[:4], {}


@both
@every_autoreset
@pytest.mark.parametrize("game", [Forbidding, ForbiddingByMethod])
def test_it_keeps_to_masks_and_to_the_space(algorithm, mode, game):
    envs = SyncVectorEnv([game] * 8, autoreset_mode=mode)
    exploring = {"exploration_final_eps": 0.5} if algorithm is PQN else {}
    learner = algorithm(envs, learning_rate=0.02, **exploring)
    policy = load_policy(learner.learn(4000).policy(), learner.envs)
    masks = np.arange(5) != np.arange(8)[:, None] % 3
    actions = policy(np.zeros((8, 1)), masks, np.ones(8, bool))
    assert actions[:3].tolist() == [[7, 0], [7, 0], [6, 0]]


@both
def test_a_seed_decides_the_weights(algorithm):
    first, same, other = (
        algorithm(gym.make_vec("CartPole-v1", 4), seed).learn(300).model.network.actor.head.weight
        for seed in (1, 1, 2)
    )
    assert (first == same).all()
    assert (first != other).any()


def test_target_kl_ends_an_update_early():
    counts = []
    for limit in (None, 1e-6):
        learner = FastPPO(gym.make_vec("CartPole-v1", 4), batch_size=32, target_kl=limit)
        counts.append(int(learner.learn(1).optimizer.count))
    assert counts[0] == 16 > counts[1]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gym.make("CartPole-v1"), "needs a Gymnasium vector env"),
        (lambda: gym.make_vec("Pendulum-v1", 2), "Discrete or MultiDiscrete"),
        (lambda: gym.make_vec("FrozenLake-v1", 2), "must be a Box"),
    ],
)
def test_envs_that_do_not_suit_are_named(make, cause):
    with pytest.raises(TypeError, match=cause):
        FastPPO(make())


def test_wrappers_that_would_be_misread_are_named():
    with pytest.raises(TypeError, match="DictInfoToList"):
        FastPPO(gym.wrappers.vector.DictInfoToList(gym.make_vec("CartPole-v1", 2))).learn(1)
    envs = gym.make_vec("CartPole-v1", 2)
    envs.single_observation_space = Box(0, 255, (4, 84, 84), np.uint8)
    with pytest.raises(ValueError, match="channels first"):
        FastPPO(envs)


def test_it_takes_numpys_numbers_and_tuples():
    learner = FastPPO(gym.make_vec("CartPole-v1", 2), np.int64(1), hidden=(8, np.int8(4)))
    assert learner.learn(1).settings.hidden == [8, 4]
