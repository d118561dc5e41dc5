"""The simulator plays each game as its env does, and never touches the env."""

import numpy as np
import pytest
from tests.contract.support import every_task, make, make_vec

from igroteka import two_player_vec
from igroteka.engine.chance import imagined_seed, seed_game
from igroteka.engine.records import bytes_of
from igroteka.mistakes import BadType, BadValue

LANES = 6


def played(name, steps, lanes=LANES, **options):
    envs = make_vec(name, lanes, **options)
    envs.action_space.seed(0)
    envs.reset(seed=0)
    for _ in range(steps):
        envs.step(envs.expert_action())
    return envs


def share_the_chance(envs, seeds, of_root):
    """Give the env's games what a simulator draws from these seeds."""
    for lane, game in enumerate(envs.batch.games):
        key = imagined_seed(game, seeds, 0, lane)
        if of_root:
            seed_game(game, key)
        else:
            game.rng = key


def assert_plays_as_the_env(envs, steps=25):
    """Its pool is used again and again, so old games lie under the new ones."""
    simulator = envs.simulator(3 * envs.num_envs, privileged=True)
    for step in range(steps):
        seeds = np.arange(envs.num_envs, dtype=np.uint64) + 100 * step
        simulator.clear()
        nodes = simulator.roots(np.roll(np.arange(envs.num_envs), step), np.roll(seeds, step))
        share_the_chance(envs, seeds, of_root=True)
        nodes, going = np.roll(nodes, -step), ~envs.batch.finished()
        for depth in (1, 2):
            actions = envs.action_space.sample() if step % 3 else envs.expert_action()
            share_the_chance(envs, seeds + depth, of_root=False)
            nodes, seen, rewards, ended, masks = simulator.step(nodes, actions, seeds + depth)
            observations, paid, terminated, truncated, _ = envs.step(actions)
            assert np.array_equal(seen[going], observations[going])
            assert rewards[going] == pytest.approx(paid[going], abs=1e-9)
            assert np.array_equal(ended[going], (terminated | truncated)[going])
            assert np.array_equal(masks[going], envs.action_masks()[going])
            going &= ~ended


@every_task
def test_a_privileged_node_plays_as_the_game_that_it_is_of(name):
    assert_plays_as_the_env(played(name, 120 if "bullet" in name or name == "kombat" else 3))


@every_task
def test_a_root_shows_what_the_lane_shows_and_the_env_is_not_changed(name):
    envs = played(name, 0)
    simulator = envs.simulator(2 * LANES)
    for _ in range(40):
        observations, *_ = envs.step(envs.expert_action())
        before = bytes_of(envs.batch.games).copy()
        simulator.clear()
        seen, masks = simulator.observe(roots := simulator.roots())
        simulator.step(roots, envs.action_space.sample())
        assert np.array_equal(seen, observations)
        assert np.array_equal(masks, envs.action_masks())
        assert np.array_equal(before, bytes_of(envs.batch.games))


@every_task
def test_a_root_knows_nothing_of_the_true_chance(name):
    envs = played(name, 3)
    simulator, actions, futures = envs.simulator(10 * LANES), envs.expert_action(), []
    for truth in (1, 2):
        envs.set_state(envs.get_state(), seed=truth * 1000)
        simulator.clear()
        nodes = simulator.roots(seed=7)
        for depth in range(8):
            nodes, seen, *_ = simulator.step(nodes, actions, seed=depth * LANES)
        futures.append(seen)
    assert np.array_equal(*futures)


@pytest.mark.parametrize("name", ["tetris-small"])
class TestThePool:
    def test_a_table_of_rewards_is_paid(self, name):
        assert_plays_as_the_env(played(name, 3, reward={"lines": 2, "pieces": 0.5}), 10)

    def test_another_reward_may_be_asked_for(self, name):
        envs = played(name, 3)
        simulator = envs.simulator(2 * LANES, reward={"pieces": 0.25})
        assert list(simulator.step(simulator.roots(), envs.expert_action()).rewards) == [0.25] * 6

    def test_each_child_has_chance_of_its_own_unless_seeds_are_equal(self, name):
        envs = played(name, 3)
        simulator, actions = envs.simulator(1000), [envs.expert_action()[0]] * 200
        nodes = simulator.roots(0).repeat(200)
        assert len(np.unique(simulator.step(nodes, actions).observations, axis=0)) == 7
        assert len(np.unique(simulator.step(nodes, actions, [5] * 200)[1], axis=0)) == 1

    def test_an_ended_node_stays_ended_and_the_others_go_on(self, name):
        envs = played(name, 0, step_limit=4)
        simulator = envs.simulator(100)
        nodes = simulator.roots([0])
        for _ in range(4):
            nodes, last, _, ended, _ = simulator.step(nodes, [0])
        assert ended[0]
        child = simulator.step([*nodes, *simulator.roots([1])], [0, 0])
        assert child.ended.tolist() == [True, False]
        assert (child.rewards[0], child.masks[0].all(), simulator.steps) == (0, True, 5)
        assert np.array_equal(child.observations[0], last[0])

    def test_mistakes_are_named_and_leave_the_pool_as_it_was(self, name):
        envs = played(name, 0)
        simulator, other = envs.simulator(LANES + 1), envs.simulator(LANES)
        stale = simulator.roots()
        simulator.clear()
        roots = simulator.roots()
        for nodes, actions, kind, words in (
            (roots[:2], [0, 0], BadValue, "is full: it holds 6 of its 7 nodes"),
            (stale[:1], [0], BadValue, "is stale"),
            (other.roots()[:1], [0], BadValue, "no node of this simulator"),
            ([0], [0], BadValue, "no node of this simulator"),
            (roots[:1], [40], BadValue, r"action 40 is outside Discrete\(40\)"),
            (roots[:1], [0, 0], BadValue, r"must have shape \(1,\)"),
            ([0.5], [0], BadType, "nodes must be a list"),
        ):
            with pytest.raises(kind, match=words):
                simulator.step(nodes, actions)
        assert len(simulator) == LANES
        assert len(simulator.step([], []).children) == 0
        with pytest.raises(BadValue, match="nodes must be"):
            envs.simulator(0)

    def test_one_env_has_one_too(self, name):
        env = make(name).unwrapped
        observation, _ = env.reset(seed=0)
        simulator = env.simulator(1)
        assert np.array_equal(simulator.observe(simulator.roots())[0], [observation])


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_where_both_seats_are_lanes_a_step_takes_both_actions(name):
    duels = two_player_vec(name, 2)
    duels.reset(seed=0)
    simulator, actions, seeds = duels.simulator(4), duels.expert_action(), np.uint64([1, 2])
    roots = simulator.roots([1, 2])
    child = simulator.step(roots, actions.reshape(2, 2, -1), seeds)
    share_the_chance(duels, seeds, of_root=False)
    observations, rewards, *_ = duels.step(actions)
    assert simulator.movers(roots).tolist() == [1, 0]
    assert np.array_equal(child.observations.reshape(4, -1), observations)
    assert np.array_equal(child.rewards.ravel(), rewards)
