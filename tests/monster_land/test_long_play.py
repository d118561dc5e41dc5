import gymnasium as gym
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.monster_land.scene import Scene

from igroteka.monster_land.names import GOLD_IN, IS_ROCK, IS_WATER, Ending, Item, Phase

BORDER = np.pad(np.zeros((18, 18), bool), 1, constant_values=True)


@numba.njit
def broken_invariant(games, masks):
    for lane, game in enumerate(games):
        bases = gold = breaches = 0
        for row in range(20):
            for column in range(20):
                number = game.cells[row, column]
                bases += number == 120
                gold += GOLD_IN[number]
                breaches += BORDER[row, column] & (number != 190)
        here = game.cells[game.row, game.column]
        walking = (
            not game.over and game.phase != Phase.CHOOSING_GATE and game.phase != Phase.PACKING
        )
        for name, holds in (
            ("an unbroken border", breaches == 0),
            ("the count of gold", gold == game.gold_left and game.gold >= 0),
            ("one base", bases == game.base_place.exists),
            ("four items", game.pack.min() >= 0 and game.pack.sum() <= 4),
            ("nine stored", game.stock.min() >= 0 and game.stock.sum() <= 9),
            ("a mask", masks[lane].any()),
            ("Strength", not walking or game.strength > 0),
            ("not in rock", not (walking and IS_ROCK[here])),
            ("afloat", not (walking and IS_WATER[here]) or game.pack[Item.BOAT] > 0),
        ):
            if not holds:
                return name
    return ""


@numba.njit
def choose_open(masks, rng):
    actions = rng.integers(0, masks.shape[1], len(masks))
    for lane in range(len(masks)):
        while not masks[lane, actions[lane]]:
            actions[lane] = int(rng.random() * masks.shape[1])
    return actions


def test_ten_million_random_steps_keep_the_invariants():
    envs = gym.make_vec("igroteka/MonsterLand-v0", 500, obs_type="grid")
    envs.set_options(range(250), event_rate=0.05)
    _, info = envs.reset(seed=0)
    rng, episodes = np.random.default_rng(0), 0
    for _ in range(20_000):
        *_, terminated, _, info = envs.step(choose_open(info["action_mask"], rng))
        assert broken_invariant(envs.batch.games, info["action_mask"]) == ""
        episodes += terminated.sum()
    assert episodes > 100_000


@pytest.mark.parametrize(
    "loop",
    [
        "put_down_key pick_up",
        "put_down_key east west pick_up",
        "build_base put_down_key take_key remove_base",
        "build_base east remove_base west",
    ],
)
def test_putting_down_and_building_farm_nothing(loop):
    scene = Scene(items="boots key")
    before = scene.game.cells.copy()
    scene.do(f"{loop} " * 100)
    assert np.array_equal(scene.game.cells, before)
    assert (scene.earned, scene.strength) == (0, 10)


def test_paying_a_monster_and_winning_it_back_earns_nothing():
    scene = Scene(50, items="boots", gold=5)
    for _ in range(20):
        scene.game.strength = 100
        scene.do("east fight pay west").game.strength = 3000
        scene.do("east fight ransom west")
    assert (scene.game.gold, scene.earned, scene.cell()) == (5, 0, 50)


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32), first=st.sampled_from([113, 130, 181]))
def test_a_greedy_traveller_exhausts_any_patch(seed, first):
    """Every gain empties a cell, and a new one is worth less than one more gain on average."""
    scene = Scene(first, items="boots boat", strength=1e6).restart(seed)
    greed = ["drink", "fight", "ransom", "fell_for_strength", "pick_up"]
    history = []
    for _ in range(600):
        scene.game.pack[:] = 0
        scene.game.pack[[Item.AXE, Item.KEY, Item.BOAT]] = 1
        wanted = sorted(scene.open.intersection(greed), key=greed.index)
        scene.do(wanted[0] if wanted else "east" if scene.game.column == 5 else "west")
        history.append((scene.game.gold, scene.game.strength))
    gold, strength = np.diff(history[100:], axis=0).T
    assert not gold.any()
    assert (strength <= 0).all()


def test_waiting_for_earthquakes_is_paid_for_in_strength():
    scene = Scene(position=(10, 5), items="oar boat", options={"event_rate": 1 / 200})
    games = scene.many("wait " * 4_000, 20)
    assert set(games["ending"]) <= {Ending.STORM, Ending.DROUGHT}
