import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import igroteka
from igroteka_agents.league.budget import Budget, can_measure
from igroteka_agents.league.config import Opponents
from igroteka_agents.league.pool import Opponent, Pool, narrowings, priorities


class Scene:
    """A pool at play, which shows what it saw and chose."""

    def __init__(self, network, matches, form, **settings):
        self.duels = igroteka.two_player_vec(
            "kombat", matches, autoreset_mode="SameStep", step_limit=5
        )
        self.pool = Pool(Opponents(**settings), matches)
        self.envs = igroteka.versus(self.duels, self._act)
        self.pool.join(self.envs, seed=0)
        self.pool.form = form
        self.envs.reset(seed=0)
        self._network = network(self.duels, samples=True)
        self._random = np.random.default_rng(0)

    def line_up(self):
        learner = self._another()
        self.pool.line_up(
            Opponent(None, learner), self.pool.draw_snapshots(lambda _: self._another())
        )
        return learner

    def step(self):
        self.envs.step(np.zeros(self.envs.action_space.shape, np.int64))
        return [self.pool.opponent(match) for match in range(self.envs.num_envs)]

    def _another(self):
        arrays = self._network.arrays
        bias = 3 * self._random.standard_normal(len(arrays["bias_1"]), np.float32)
        return type(self._network)(self._network.header, arrays | {"bias_1": bias})

    def _act(self, *seen):
        actions = self.pool(*seen)
        self.pairs = [
            (actions[lane], self.pool.opponent(match).player(self.duels)(*seen)[lane])
            for match, lane in enumerate(self.envs.opponent_lanes[:16])
        ]
        return actions


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.floats(0, 16))
def test_a_harder_snapshot_is_never_less_likely_and_none_is_ruled_out(scores, power):
    chances = priorities(np.sort(scores), power)
    assert chances.sum() == pytest.approx(1)
    assert (chances > 0).all()
    assert (np.diff(chances) <= 1e-12).all()


def test_matches_are_shared_between_self_and_snapshots_by_priority(random_network):
    form = {"beaten": 0.8, "unbeaten": 0.4}
    scene = Scene(random_network, 2000, form, self_share=0.3, lineup_snapshots=1000)
    scene.line_up()
    names = [opponent.name for opponent in scene.step()]
    shares = [names.count(name) / len(names) for name in (None, "beaten", "unbeaten")]
    assert shares == pytest.approx([0.3, 0.7 * 0.1, 0.7 * 0.9], abs=0.03)


def test_an_opponent_stays_for_a_whole_match_though_the_learner_changes(random_network):
    scene = Scene(random_network, 16, {"a": 0.5, "b": 0.5})
    for _ in range(3):
        learner = scene.line_up()
        first = scene.step()
        assert {id(each.player) for each in first if each.name is None} == {id(learner)}
        for _ in range(4):
            scene.line_up()
            assert all(now is then for now, then in zip(scene.step(), first, strict=True))


def test_each_opponent_moves_as_its_own_policy_would(random_network):
    scene = Scene(random_network, 16, {"a": 0.5, "b": 0.5}, lineup_snapshots=8)
    scene.line_up()
    assert len({opponent.name for opponent in scene.step()}) == 3
    batched, alone = zip(*scene.pairs, strict=True)
    np.testing.assert_array_equal(batched, alone)


def test_only_matches_against_a_snapshot_move_its_score(random_network):
    form = {"a": 0.5}
    scene = Scene(random_network, 16, form)
    scene.line_up()
    names = [opponent.name for opponent in scene.step()]
    scene.pool.note(scene.pool.finish(names.index(None)), 1)
    assert form == {"a": 0.5}
    name = scene.pool.finish(names.index("a"))
    assert scene.pool.finish(names.index("a")) is None  # until its opponent has moved again
    for _ in range(300):
        scene.pool.note(name, 1)
    assert form == {"a": pytest.approx(1, abs=0.01)}


@pytest.mark.parametrize(
    ("minutes", "steps", "seconds", "spent"),
    [(None, 250, 1e9, 0.25), (1, 250, 30, 0.5), (1, 750, 30, 0.75), (1, 0, 90, 1)],
)
def test_a_budget_follows_whichever_ends_first(minutes, steps, seconds, spent):
    assert Budget(1000, minutes).spent(steps, seconds) == spent


def test_measuring_keeps_within_its_share():
    assert can_measure(0.1, training=91, measuring=10)
    assert not can_measure(0.1, training=89, measuring=10)


def test_a_narrow_opponent_must_use_a_few_parts_and_no_others():
    barred = narrowings(np.random.default_rng(0), 300, [3] * 6).reshape(300, 6, 3)
    used = barred[:, :, 0]
    assert set(used.sum(axis=1)) == {1, 2, 3}
    assert np.array_equal(barred[:, :, 1:].all(axis=2), ~used)
    assert np.array_equal(barred[:, :, 1:].any(axis=2), ~used)


def test_a_share_of_the_matches_is_against_the_expert(random_network):
    duels = igroteka.two_player_vec("kombat", 1000)
    pool = Pool(Opponents(expert_share=0.3), 1000)
    envs, network = igroteka.versus(duels, pool), random_network(duels)
    pool.join(envs, seed=0)
    for _ in range(2):  # it outlasts a lineup in which it has no match
        pool.line_up(Opponent(None, network), [Opponent("a", network)])
    observations, _ = duels.reset(seed=0)
    actions = pool(observations, duels.action_masks(), np.ones(2000, bool))
    lanes = envs.opponent_lanes[[pool.opponent(i).player is not network for i in range(1000)]]
    assert len(lanes) == pytest.approx(300, abs=45)
    assert np.array_equal(actions[lanes], duels.expert_action()[lanes])
