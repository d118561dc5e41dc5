import gymnasium as gym
import numpy as np
import pytest
from tests.monster_land.scene import Scene, land

from igroteka.monster_land.names import ACTION_NAMES, Action
from igroteka.monster_land.render import keys
from igroteka.viewer.screen import Keys


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ({"map": np.zeros((19, 20))}, r"20 rows of 20 .* \(19, 20\)"),
        ({"map": land({(3, 4): 256})}, r"has 256 at \(3, 4\)"),
        ({"map": land({}) + 0.5}, "whole numbers"),
        ({"map": [["a"] * 20] * 20}, "holds <U1"),
        ({"map": land({(0, 4): 150})}, r"border must be rock .* 150 at \(0, 4\)"),
        ({"map": land({(3, 4): 120, (3, 5): 120})}, "2 bases"),
        ({"map": land({(3, 4): 185}), "position": (3, 4)}, r"\(3, 4\) is inside rock"),
        ({"position": (10, 4)}, "in water .* no boat"),
        ({"position": (0, 4)}, "inside rock"),
        ({"position": (20, 4)}, "position's row or column must be .* 0 to 19"),
        ({"position": 3}, r"position must be \(row, column\)"),
        ({"items": ["axe"] * 5}, "at most 4"),
        ({"items": ["gun"]}, "one of 'axe'.*not 'gun'"),
        ({"items": "axe"}, "list of names"),
        ({"strength": 0}, "strength must be"),
        ({"strength": float("nan")}, "strength must be"),
        ({"gold": -1}, "gold must be"),
        ({"land_gate": (5, 0)}, "top or bottom border"),
    ],
)
def test_a_bad_scene_is_refused_and_the_game_goes_on(scene, cause):
    env = Scene().do("east").env
    before = env.get_state()
    with pytest.raises((ValueError, TypeError), match=cause):
        env.reset(seed=1, options=scene)
    assert np.array_equal(env.get_state(), before)


@pytest.mark.parametrize("entry", ["choose", "land", "river"])
def test_a_scene_starts_past_the_entry_with_no_roamers(entry):
    env = gym.make("igroteka/MonsterLand-v0", entry=entry).unwrapped
    _, info = env.reset(seed=0, options={"items": ["key"], "strength": 3.5, "gold": 2})
    game = env.batch.games[0]
    assert info["action_mask"][:9].all()
    assert (game.pack.sum(), game.strength, game.gold) == (1, 350, 2)
    assert not game.wanderer.place.exists
    assert not game.serpent.place.exists


def test_the_text_view():
    lines = (
        Scene(130, cells={(4, 5): 47, (6, 5): 133}, items="boots")
        .do("north")
        .env.render()
        .splitlines()
    )
    assert [line[8:15] for line in lines[4:7]] == [". @ . .", ". . $ .", ". p . ."]
    assert lines[20:] == [
        "Strength 10.00  Gold 0  Moves 1",
        "Pack: boots",
        "A monster of Strength 12, with 7 gold.",
    ]


def test_a_person_steps_by_letters_and_chooses_by_digits():
    scene = Scene(50)
    screen = scene.env.display.screen
    assert screen.act(scene.game, Keys(["9", "y"])) is None
    assert ACTION_NAMES[screen.act(scene.game, Keys(["d", "d", "7"]))] == "east"
    assert ACTION_NAMES[screen.act(scene.do("east").game, Keys())] == "evade"


def test_a_key_that_is_pressed_twice_does_not_remove_the_base():
    scene = Scene(items="axe")
    screen = scene.env.display.screen

    def press(*pressed):
        action = screen.act(scene.game, Keys(list(pressed)))
        return None if action is None else ACTION_NAMES[action]

    assert press("4") == "build_base"
    scene.do("build_base")
    assert (press("4"), press("r"), press("left shift", "r")) == (None, None, "put_down_axe")
    scene.do("put_down_axe")
    assert (press("r"), press("0")) == ("take_axe", "remove_base")


def test_every_open_choice_has_a_key_of_its_own_that_never_changes():
    env = gym.make("igroteka/MonsterLand-v0").unwrapped
    game, rng, key_of = env.batch.games[0], np.random.default_rng(0), {}
    env.reset(seed=0)
    for _ in range(2000):
        allowed = np.flatnonzero(env.action_masks())
        menu = keys.menu(game)
        assert sorted(menu.values()) == allowed[allowed > Action.WAIT].tolist()
        assert all(key_of.setdefault(action, key) == key for key, action in menu.items())
        if any(env.step(rng.choice(allowed))[2:4]):
            env.reset()
    assert len(key_of) > 30
