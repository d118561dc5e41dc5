"""What a search sees of a hidden fact does not depend on the truth."""

import numpy as np
import pytest
from tests.contract.support import make_vec
from tests.contract.test_simulator import played

from igroteka.bullet_hell import generator
from igroteka.kombat.tables import Stun
from igroteka.mistakes import BadValue
from igroteka.monster_land.names import GOLD_IN, Cell, Mark
from igroteka.monster_land.rules import patrol
from igroteka.monster_land.rules.sight import FAR_LOOK, NEAR_LOOK
from igroteka.tetris.pieces import PIECE_OF
from igroteka.tetris.state import Key


def roots_of(envs, lanes=None, seed=None, privileged=False):
    """Their records."""
    simulator = envs.simulator(envs.num_envs if lanes is None else len(lanes), privileged)
    simulator.roots(lanes, seed)
    return simulator._pool


def independence(truth, drawn):
    """Pearson's chi-squared as a z-score, which stays near 0 for independent columns."""
    _, rows = np.unique(truth, return_inverse=True)
    _, columns = np.unique(drawn, return_inverse=True)
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return (((table - expected) ** 2 / expected).sum() - freedom) / np.sqrt(2 * freedom)


def next_pieces(envs, privileged=False):
    """Those that a search sees after a drop, and those that then come."""
    drops, shapes = np.full(envs.num_envs, Key.DROP), envs.observation_layout["falling_shape"]
    simulator = envs.simulator(2 * envs.num_envs, privileged)
    seen = simulator.step(simulator.roots(), drops).observations, envs.step(drops)[0]
    return [PIECE_OF[each[:, shapes].argmax(axis=1)] for each in seen]


@pytest.mark.parametrize("name", ["tetris"])
class TestTetris:
    def test_the_next_piece_is_independent_of_the_true_one(self, name):
        drawn, truth = next_pieces(played(name, 2, 7000))
        assert abs(independence(truth, drawn)) < 3
        assert np.bincount(drawn) == pytest.approx([1000] * 7, abs=120)

    def test_a_privileged_root_has_the_true_one(self, name):
        assert np.array_equal(*next_pieces(played(name, 2, 50), privileged=True))

    def test_a_piece_that_was_previewed_is_kept_after_the_preview_is_off(self, name):
        envs = played(name, 0, 50, preview=True)
        envs.step(np.full(50, Key.TOGGLE_NEXT))
        assert np.array_equal(*next_pieces(envs))

    def test_a_scenes_pieces_are_not_known(self, name):
        envs = make_vec(name, 700)
        envs.reset(seed=0, options={"pieces": "IIII"})
        drawn, truth = next_pieces(envs)
        assert (len(set(truth)), len(set(drawn))) == (1, 7)


@pytest.mark.parametrize("name", ["monster-land"])
class TestMonsterLand:
    @pytest.fixture
    def envs(self, name):
        envs = played(name, 0, 300, entry="river")
        for _ in range(30):
            envs.step(envs.expert_action())
        return envs

    @pytest.mark.parametrize("look", [Mark.UNSEEN_LAND, Mark.UNSEEN_WATER, Cell.LAND])
    def test_unseen_cells_are_independent_of_the_truth_and_as_common(self, envs, look):
        games = envs.batch.games
        untrodden = (games["trodden"][:, :, None] >> np.arange(20)) & 1 == 0
        hidden = (games["known"] == look) & untrodden & ~games["over"][:, None, None]
        truth, drawn = (x["cells"][hidden] for x in (games, roots_of(envs)))
        truth, drawn = (np.where(x == Cell.TRAP, x, NEAR_LOOK[x]) for x in (truth, drawn))
        assert abs(independence(truth, drawn)) < 3.5
        for number in Cell.GOLD, Cell.TRAP, Cell.SUNKEN_GOLD:
            assert np.mean(drawn == number) == pytest.approx(np.mean(truth == number), abs=0.03)

    def test_a_root_fits_all_that_is_remembered(self, envs):
        roots = roots_of(envs)[~envs.batch.games["over"]]
        cells, known = (roots[name][:, 1:-1, 1:-1] for name in ("cells", "known"))
        stale = known == Cell.SUNKEN_GOLD  # an earthquake may have moved it
        assert (
            (NEAR_LOOK[cells] == known) | (FAR_LOOK[cells] == known) | (cells == known) | stale
        ).all()
        assert np.array_equal(roots["gold_left"], GOLD_IN[cells].sum(axis=(1, 2)))

    def test_other_truths_give_the_very_same_roots(self, envs):
        first = roots_of(envs, seed=1)
        envs.batch.games[:] = roots_of(envs, seed=1000)
        second, going = roots_of(envs, seed=1), ~first["over"]
        for field in "cells", "beneath", "gold_left", "wanderer", "serpent", "serpent_heading":
            assert np.array_equal(first[field][going], second[field][going])

    def test_a_serpent_out_of_sight_is_where_the_sightings_allow(self, envs):
        games, roots = envs.batch.games, roots_of(envs)
        courses = zip(roots["serpent"]["place"]["column"], roots["serpent_heading"], strict=True)
        lap = {patrol.course_at(place): place for place in range(patrol.LAP)}
        places = np.array([lap.get(course, 0) for course in courses])
        unseen = ~games["serpent"]["in_sight"] & ~games["over"]
        assert unseen.sum() > 50
        assert not ((games["serpent_is_not"] >> places) & 1)[unseen].any()
        assert (roots["serpent"] != games["serpent"])[unseen].any()


@pytest.mark.parametrize("name", ["fleet-battle"])
def test_a_raids_planet_follows_from_the_report_alone(name):
    envs = played(name, 1, 2000)
    games, roots = envs.batch.games, roots_of(envs)
    truth, drawn = (x["planet"]["resources"] / games["report"]["resources"] for x in (games, roots))
    assert abs(np.corrcoef(truth, drawn)[0, 1]) < 0.07
    assert np.quantile(drawn, [0, 1]) == pytest.approx([1 / 1.25, 1 / 0.75], abs=0.01)
    forces, reported = roots["planet"]["forces"], games["report"]["forces"]
    assert (abs(reported - forces) <= 0.25 * forces + 1).all()
    assert (forces != games["planet"]["forces"]).any(axis=(1, 2, 3)).mean() > 0.5


@pytest.mark.parametrize("name", ["bullet-hell-dodge"])
def test_a_generated_pattern_is_known_only_as_far_as_it_has_fired(name):
    for steps, hidden in (
        (0, (generator.FIRST, generator.AIMED)),
        (40, (generator.AIMED,)),
        (120, ()),
    ):
        envs = played(name, steps, 8)
        truth, drawn = (x["own"]["emitters"] for x in (envs.batch.games, roots_of(envs)))
        for row in generator.FIRST, generator.AIMED:
            assert (truth["speed"][:, row] != drawn["speed"][:, row]).tolist() == [
                row in hidden
            ] * 8
            assert np.array_equal(truth["following"][:, row], drawn["following"][:, row])


@pytest.mark.parametrize("name", ["kombat"])
class TestKombat:
    @pytest.mark.parametrize(
        "options", [{"peek": False}, {"level": ["arena", "random"]}, {"obs_type": "pixels"}]
    )
    def test_what_cannot_be_drawn_anew_needs_a_privileged_simulator(self, name, options):
        envs = make_vec(name, 1, **options)
        with pytest.raises(BadValue, match=r"has no fair simulator, as .* privileged=True"):
            envs.simulator(1)
        assert envs.simulator(1, privileged=True).privileged

    def test_so_does_an_arena_that_was_set_later(self, name):
        envs = make_vec(name, 1)
        envs.set_options(level="random")
        envs.reset(seed=0)
        with pytest.raises(BadValue, match="generated arena"):
            envs.simulator(1).roots()

    @pytest.mark.parametrize("stun", [Stun.NOSTALGIA, Stun.HALLUCINATION])
    def test_a_stun_hides_the_opponent_from_a_search_too(self, name, stun):
        envs = make_vec(name, 40, seat="left", opponent="random")
        envs.reset(seed=0, options={"left": {"stun": stun.name.lower()}})
        for _ in range(20):
            observations, *_ = envs.step(np.zeros((40, 5), int))
        simulator = envs.simulator(40)
        assert np.array_equal(simulator.observe(simulator.roots())[0], observations)
        truth, drawn = (x["players"]["x"][:, 1] for x in (envs.batch.games, simulator._pool))
        assert np.mean(truth != drawn) > 0.7
