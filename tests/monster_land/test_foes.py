import itertools

import gymnasium as gym
import numpy as np
import pytest
from tests.monster_land.scene import Scene, assert_share

from igroteka.monster_land.names import ACTION_NAMES, Duel, Phase

SAILOR = {"position": (10, 1), "items": "spear spear oar boat"}


def test_a_helmet_hides_from_one_monster():
    scene = Scene(100, items="helmet boots").do("east")
    assert (scene.phase, scene.pack, scene.strength) == ("walking", "boots", 10)
    assert scene.do("west east").open == {"fight", "evade"}


def test_evading_costs_half_a_point():
    scene = Scene(100, items="boots").do("east evade")
    assert (scene.phase, scene.strength, scene.cell(), scene.game.moves) == ("walking", 9.5, 100, 1)


@pytest.mark.parametrize(
    ("number", "strength", "items", "bonus", "left"),
    [
        (30, 10, "", 0, ""),
        (47, 10, "axe", 1, ""),
        (40, 10, "axe sword", 2, "axe"),
        (50, 10.5, "axe sword spear", 3, "axe sword"),
        (109, 26, "", 0, ""),
    ],
)
def test_the_odds_of_a_fight(number, strength, items, bonus, left):
    dice = itertools.product(range(1, 7), repeat=2)
    margins = np.array([strength + bonus + ours - 3 * (number // 10) - its for ours, its in dice])
    scene = Scene(number, items=f"{items} boots", strength=strength)
    won = scene.many("east fight")["phase"] != Phase.BEATEN
    assert_share(won, (margins > 0).sum() / (margins != 0).sum())
    assert scene.do("east fight").pack == f"{left} boots".strip()


def test_the_beaten_pay_an_ingot_or_lose_a_point():
    scene = Scene(108, items="boots", gold=3).do("east fight pay")
    assert (scene.cell(), scene.game.gold, scene.strength, scene.earned) == (109, 2, 10, -1)
    assert scene.do("west east fight").open == {"refuse"}
    assert scene.do("refuse").strength == 9
    assert Scene(100, strength=1).do("east fight").open == {"refuse"}
    assert Scene(100, strength=1).do("east fight refuse").ending == "monster"


def test_a_beaten_monster_pays_its_ransom_and_stays_or_dies_with_its_gold():
    scene = Scene(17).do("east fight ransom")
    assert (scene.cell(), scene.game.gold, scene.game.gold_left) == (10, 7, 1)
    scene = Scene(17).until("east fight kill", lambda scene: scene.cell() > 130)
    assert (scene.game.gold, scene.game.gold_left) == (0, 1)


def test_a_beaten_monster_with_no_gold_vanishes():
    games = Scene(10).many("east fight")
    assert (set(games["phase"]), (games["cells"][:, 5, 6] == 10).mean() < 0.01) == ({0}, True)


def test_a_random_throw_hits_40_percent_and_a_timed_one_75():
    envs = gym.make_vec("igroteka/MonsterLand-v0", 8_000, entry="river", obs_type="grid")
    observations, _ = envs.reset(seed=0)
    for _ in range(3):
        observations = envs.step(np.full(8_000, ACTION_NAMES.index("wait")))[0]
    surfaced = observations[:, envs.observation_layout["duel"]][:, 0] == 1
    envs.step(np.full(8_000, ACTION_NAMES.index("throw")))
    games = envs.batch.games
    hit = games["strength"] == 1500
    assert_share(hit, 0.4)
    assert_share(hit[surfaced], 0.75)
    assert set(games["pack"][:, 2]) == {1}
    assert set(games[["row", "column", "phase"]][hit].tolist()) == {(10, 1, Phase.WALKING)}


def test_the_serpent_arrives_in_8_steps_and_throws_the_traveller_ashore():
    scene = Scene(**SAILOR).do("west" + " wait" * 7)
    assert (scene.phase, scene.game.moves) == ("duel", 1)
    games = scene.many("wait")
    assert (set(games["strength"]), set(games["pack"][:, 10]), scene.pack) == (
        {500},
        {0},
        SAILOR["items"],
    )
    assert set(games[["row", "column"]].tolist()) == set(itertools.product((7, 8, 12, 13), (1, 2)))


@pytest.mark.parametrize(
    ("shore", "strength", "ending"),
    [(180, 10, "drowning"), (182, 10, "burial"), (150, 5, "serpent")],
)
def test_the_wreck_can_kill(shore, strength, ending):
    cells = dict.fromkeys(itertools.product((7, 8, 12, 13), (1, 2)), shore)
    assert Scene(cells=cells, strength=strength, **SAILOR).do("west" + " wait" * 8).ending == ending


def test_only_a_hit_lets_the_boat_out_and_escaping_pays_the_gold_again():
    scene = Scene(gold=7, **SAILOR).until("west throw", lambda scene: scene.ending == "escaped")
    assert (scene.earned, scene.strength, scene.info["stats"]["escaped"]) == (7, 15, 1)
    assert Scene(position=(10, 1), items="oar boat").do("west").open == {"wait"}


def test_the_second_serpent_swims_up_and_down():
    scene = Scene().add("serpent", 10, 3)
    assert [scene.do("wait").game.serpent.place.column for _ in range(22)] == [
        2,
        *range(1, 19),
        17,
        16,
        15,
    ]


def test_it_attacks_a_boat_next_to_it_and_not_a_walker():
    assert Scene(position=(9, 5), items="boat").add("serpent", 10, 7).do("wait").phase == "walking"
    scene = Scene(cells={(9, 5): 179}, position=(9, 5), items="boat").add("serpent", 10, 8)
    assert [scene.do("wait").phase for _ in range(2)] == ["walking", "duel"]
    assert scene.game.duel == Duel.ROAMING


def test_a_hit_drives_it_off_for_20_moves():
    scene = Scene(position=(10, 5), items="spear oar boat")
    while scene.strength != 15:
        scene.restart(int(scene.game.seed) + 1).add("serpent", 10, 6).do("wait throw")
    phases = [scene.add("serpent", 10, 6).do("wait").phase for _ in range(21)]
    assert phases == ["walking"] * 20 + ["duel"]


@pytest.mark.parametrize(
    ("shore", "phase", "strength"), [(50, "monster", 5), (110, "walking", 2.5)]
)
def test_the_shore_acts_on_one_whom_the_second_serpent_throws_there(shore, phase, strength):
    cells = dict.fromkeys(itertools.product((7, 8, 12, 13), (4, 5, 6)), shore)
    scene = Scene(cells=cells, position=(10, 5), items="oar boat").add("serpent", 10, 6)
    assert (scene.do("wait " * 9).phase, scene.strength, scene.pack) == (phase, strength, "oar")


def test_losing_at_the_entry_leaves_the_oar_and_the_spears():
    env = gym.make("igroteka/MonsterLand-v0", entry="river").unwrapped
    env.reset(seed=0)
    for _ in range(8):
        env.step(ACTION_NAMES.index("wait"))
    game = env.batch.games[0]
    assert (game.pack[[2, 9, 10]].tolist(), game.moves) == ([2, 1, 0], 0)
    assert abs(game.row - 10) in (2, 3)
