"""Games in turns."""

import json
import re
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, seed_test
from tests.agents.conftest import Command
from tests.contract.support import assert_same
from tests.viewer.player import script

import igroteka
from igroteka import kit, registry
from igroteka.mistakes import BadValue
from igroteka_agents import FastPPO, load_policy
from igroteka_agents.evaluation.replays import Replay

FOUR, RACE = "connect_four:example/ConnectFour-v0", "own/Race-v0"

pytestmark = pytest.mark.xdist_group("turns")


class Race(kit.TurnState):
    """Each move pays its mover 1 or 2. One time in three it moves again, and one in eight ends."""

    total: int


@kit.compiled
def reset(game, world):
    game.mover = kit.random_below(game, 2)


@kit.compiled
def step(game, world, actions):
    pay = (1 + actions[0, 0]) * (1 if game.mover == kit.LEFT else -1)
    game.total += pay
    game.mover = game.mover if kit.random_below(game, 3) == 0 else 1 - game.mover
    game.over = kit.random_below(game, 8) == 0
    return pay


@kit.compiled
def observe(game, world, seat, out):
    out[0], out[1], out[2] = game.mover == seat, game.total * (1 - 2 * seat), game.steps


@kit.compiled
def mask(game, world, seat, out):
    if seat != game.mover:
        raise ValueError("asked out of turn")
    out[0], out[1] = True, game.steps % 3 > 0


@kit.compiled
def expert(game, world, seat, bot, out):
    if seat != game.mover:
        raise ValueError("asked out of turn")
    out[0] = game.steps % 3 == 1


@kit.compiled
def allow_all(game, world, seat, out):
    out.fill(1)


def right_opens(scene, options):
    def rearrange(game, world):
        game.mover, game.total = kit.RIGHT, scene["total"]

    return rearrange


FIELDS = {
    "state": Race,
    "reset": reset,
    "step": step,
    "actions": ("one", "two"),
    "observations": kit.Observation.of_array(observe, 3, low=-99, high=99),
    "mask": mask,
    "expert": expert,
    "step_limit": 9,
    "scene_keys": ("total",),
    "read_scene": right_opens,
}
TASK = kit.Task(**FIELDS)


@pytest.fixture(autouse=True)
def command(own_folder):
    igroteka.register(TASK)
    shutil.copy(Path(__file__).parents[2] / "examples" / "connect_four.py", own_folder)
    return Command()


def against_the_expert(matches, **options):
    duels = igroteka.two_player_vec(RACE, matches, **options)
    return igroteka.versus(duels, lambda *_: duels.expert_action())


def test_a_lone_agent_sees_only_its_own_turns_and_is_paid_for_all():
    env, unplayed = gym.make(RACE), 0
    check_env(env.unwrapped, skip_render_check=True)
    for seed in range(200):
        (seen, _), total, ended = env.reset(seed=seed), 0, False
        unplayed += bool(over := env.unwrapped.batch.games[0].over)
        while not ended:
            assert seen[0] or over or seen[2] == 9
            seen, reward, terminated, truncated, info = env.step(0)
            total, ended = total + reward, terminated or truncated
        assert total == seen[1] == info["stats"]["return"]
        assert truncated == (seen[2] == 9)
    assert unplayed  # the opponent has ended some before the agent's first move


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
@pytest.mark.parametrize("reward", ["default", {"return": 2}])
def test_a_policy_is_met_as_a_bot_is(mode, reward):
    options = {"autoreset_mode": mode, "reward": reward}
    pair = gym.make_vec(RACE, 12, **options), against_the_expert(12, **options)
    assert_same(*(envs.reset(seed=0) for envs in pair))
    for actions in np.random.default_rng(0).integers(0, 2, (40, 12)):
        assert_same(*(results := [envs.step(actions) for envs in pair]))
        if mode == "Disabled" and (ended := results[0][2] | results[0][3]).any():
            assert_same(*(envs.reset(options={"reset_mask": ended}) for envs in pair))


def test_a_scene_comes_before_the_opponents_first_move():
    for envs in gym.make_vec(RACE, 8), against_the_expert(8):
        seen, _ = envs.reset(seed=0, options={"total": 50})
        left = envs.unwrapped.batch.games["seat"] == kit.LEFT
        assert 0 < left.sum() < 8
        assert (seen[left, 1] < 50).all()
        assert (seen[~left, 1:] == [-50, 0]).all()


def test_the_waiting_seats_action_is_ignored():
    duels = igroteka.two_player_vec(RACE, 6)
    seen, info = duels.reset(seed=0)
    assert (duels.waiting() == (seen[:, 0] == 0)).all()
    assert info["action_mask"].tolist() == [[1, int(waits)] for waits in duels.waiting()]
    rewards = duels.step(duels.waiting().astype(int))[1]
    assert (rewards == np.where(seen[:, 0], 1, -1)).all()


def test_a_memory_moves_only_on_its_own_turns():
    alone = gym.make_vec(RACE, 1, seat="left", autoreset_mode="Disabled")
    network = FastPPO(gym.make_vec(RACE, 8), memory=4, n_steps=4).learn(64).policy()
    duels = igroteka.two_player_vec(RACE, 1, autoreset_mode="Disabled")

    def values(envs, seed):
        policy, (seen, _), found = load_policy(network, envs), envs.reset(seed=seed), []
        starts = np.ones(envs.num_envs, bool)
        while envs.batch.going_on()[0]:
            policy(seen, envs.action_masks(), starts)
            found += [] if envs.waiting()[0] else [policy.estimates().values[0]]
            seen, starts = envs.step(envs.expert_action())[0], starts & False
        return found

    played = [(values(alone, seed), values(duels, seed)) for seed in range(6)]
    assert max(len(own) for own, _ in played) > 2
    for own, in_a_match in played:
        np.testing.assert_allclose(own, in_a_match, rtol=1e-5)


def test_pettingzoo_asks_only_the_mover():
    env = pettingzoo.make("aec", RACE)
    twice = 0
    for seed in range(20):
        env.reset(seed=seed)
        paid, last = {"left": 0, "right": 0}, None
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, info = env.last()
            paid[agent] += reward
            if terminated or truncated:
                assert paid[agent] == info["stats"]["return"]
            else:
                assert seen[0]
                twice, last = twice + (agent == last), agent
            env.step(None if terminated or truncated else 0)
    assert twice


def test_a_snapshot_undoes_an_ending_for_pettingzoo():
    env = pettingzoo.make("aec", RACE)
    env.reset(seed=1)
    snapshot, first = env.unwrapped.get_state(), (env.agent_selection, env.last())
    for _ in env.agent_iter():
        env.step(None if any(env.last()[2:4]) else 0)
    env.unwrapped.set_state(snapshot)
    assert_same((env.agent_selection, env.last()), first)
    env.step(0)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo_gets_a_mask_for_each_part():
    igroteka.register(kit.Task(**FIELDS | {"actions": (("one",), ("two",)), "mask": allow_all}))
    api_test(pettingzoo.make("aec", RACE), 20)


def test_a_game_in_turns_is_not_in_real_time():
    with pytest.raises(BadValue, match="no real_time"):
        kit.Task(**FIELDS, real_time=True)


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo's tastes, as in agents' names
def test_connect_four_passes_pettingzoos_tests():
    id_ = registry.resolve_id(FOUR)
    api_test(pettingzoo.make("aec", id_), 200)
    seed_test(lambda: pettingzoo.make("aec", id_), 50)
    parallel_api_test(pettingzoo.make("parallel", id_), 50)


@pytest.mark.parametrize(
    ("columns", "outcome"),
    [
        ("0101010", 1),
        ("60616253", -1),
        ("01122323363", 1),
        ("65544343303", 1),
        ("0000000", -1),  # a full column
        ("010101101010232323323232454545545454666666", 0),
    ],
)
def test_connect_fours_endings(columns, outcome):
    env = pettingzoo.make("aec", registry.resolve_id(FOUR))
    env.reset(seed=0)
    for column in columns:
        assert not any(env.terminations.values())
        env.step(int(column))
    assert env.infos["left"]["stats"]["outcome"] == outcome


def test_a_person_is_asked_only_for_a_move_of_their_own_that_is_allowed(command, monkeypatch):
    script(monkeypatch, *"1111111", "2")
    command.text("play", FOUR, "--seed", 0, "--record", "two.npz")
    assert Replay.load(Path("two.npz")).actions.max(axis=1).tolist() == [0] * 6 + [1]
    script(monkeypatch, "", "", "7", "", "", "")
    command.text("play", FOUR, "--policy", "careful", "--record", "bot.npz")
    actions = Replay.load(Path("bot.npz")).actions
    assert (len(actions), actions[1, kit.RIGHT]) == (3, 6)


def test_connect_four_goes_through_every_command(command):
    assert len(Path("connect_four.py").read_text().splitlines()) < 115
    assert "keeps the contract" in command.text("check", FOUR, "--steps", 20)
    small = "--steps", 60_000, "--set", "matches=128", "--set", "algorithm.name=FastPPO"
    report = command.json("selfplay", FOUR, *small, "--out", "league")
    assert report["results"]["random"]["score"] > 0.65
    ratings = command.json("tournament", FOUR, "random", "greedy", "careful")["ratings"]
    assert 0 < ratings["greedy"]["elo"] < ratings["careful"]["elo"]
    files = "--out", "match.html", "--record", "match.npz"
    command.text("watch", FOUR, "--policy", "league", "--versus", "careful", *files)
    command.text("replay", "match.npz", "--check")
    episode = re.search(r'(\{"task":.*\})', Path("match.html").read_text())[1]
    left, right = (seat["actions"] for seat in json.loads(episode)["seats"])
    assert left[1::2] + right[::2] == [None] * len(left)
    assert None not in left[::2] + right[1::2]
