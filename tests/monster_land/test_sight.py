import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.monster_land.scene import FAR_GOLD, Scene

from igroteka.monster_land.bearings import THINGS
from igroteka.monster_land.observe import CHANNELS
from igroteka.monster_land.rules import events


def test_terrain_is_seen_everywhere_and_things_only_near_by():
    terrain, things = [111, 112, 113, 120, 175, 179, 185], [130, 135, 55, 110, 181]
    cells = {(15, column): number for column, number in enumerate(terrain + things, 1)}
    cells |= {(3, column): number for column, number in enumerate(things, 3)}
    known = Scene(cells=cells).game.known
    assert known[15, 1:13].tolist() == [*terrain, 0, 0, 0, 0, 1]
    assert known[3, 3:8].tolist() == [130, 135, 55, 170, 181]
    assert (known[0, 5], known[10, 0], known[2, 5]) == (2, 3, 0)
    assert Scene(cells=cells, options={"sight": 10}).game.known[15, 8] == 130


def test_things_are_remembered_as_last_seen():
    scene = Scene(cells={(5, 3): 181, (4, 3): 130}).add("wanderer", 4, 4).do("wait")
    seen = scene.game.wanderer.last_seen.copy()
    scene.add("wanderer", 17, 17).game.column = 9
    scene.do("wait")
    assert (scene.game.known[4, 3], scene.game.known[5, 3]) == (130, 181)
    assert (scene.game.wanderer.last_seen, scene.game.wanderer.in_sight) == (seen, False)
    assert not scene.do("west " * 5).game.wanderer.last_seen.exists


def test_a_flood_is_seen_from_afar():
    scene = Scene(cells={(15, 15): 178})
    events.storm(scene.game)
    assert scene.game.known[15, 15] == 179


def test_the_vector_has_the_window_and_the_bearings():
    scene = Scene(182, cells={(3, 4): 130, (7, 7): 130, (5, 15): 113}, items="key key", strength=15)
    part = {name: scene.observation[place] for name, place in scene.env.observation_layout.items()}
    window = dict(zip(CHANNELS, part["window"].reshape(7, 7, -1).transpose(2, 0, 1), strict=True))
    assert np.argwhere(window["rock"]).tolist() == [[3, 4]]
    assert np.argwhere(window["gold"]).tolist() == [[1, 2], [5, 5]]
    assert window["unseen"].sum() == 49 - 25
    nearest = dict(zip(THINGS, part["nearest"].reshape(-1, 3).tolist(), strict=True))
    assert nearest["gold"] == pytest.approx([1 / 3, -1, -0.5])
    assert nearest["spring"] == pytest.approx([1 / 11, 0, 1])
    assert nearest["axe"] == [0, 0, 0]
    assert (part["strength"], part["inventory"][6], part["gate_open"]) == (0.5, 0.5, 0)


def reshuffle_the_unseen(game, rng):
    """Change all that the traveller cannot know, and keep the gate as open or shut as it was."""
    known, cells = game.known, game.cells
    plain = (known == 170) & ((cells == 110) | (cells > 141) | (abs(cells - 117.0) < 4))
    for hidden, numbers in (
        (known == 0, [130, 133, 110, 150, 47, 100]),
        (known == 1, [180, 181]),
        (plain, [110, 150]),
    ):
        cells[hidden] = rng.choice(numbers, hidden.sum())
    game.gold_left *= 2
    game.rng, game.serpent_heading = rng.integers(2**63), -game.serpent_heading
    for roamer in (game.wanderer, game.serpent):
        column = (game.column + 8) % 18 + 1
        if not roamer.in_sight:
            roamer.place.column = column


@settings(max_examples=24)
@given(seed=st.integers(0, 2**32), obs_type=st.sampled_from(["vector", "grid", "map", "sight"]))
def test_nothing_hidden_leaks(seed, obs_type):
    rng = np.random.default_rng(seed)
    envs, twins = (
        gym.make_vec(
            "igroteka/MonsterLand-v0", 4, obs_type=obs_type, event_rate=0.02, render_mode="ansi"
        )
        for _ in range(2)
    )
    observations, info = envs.reset(seed=seed)
    for _ in range(60):
        twins.set_state(envs.get_state())
        for game in twins.batch.games:
            if not game.over:
                reshuffle_the_unseen(game, rng)
                if game.serpent.in_sight and obs_type in ("map", "sight"):
                    game.serpent_heading *= -1  # these show it
        assert np.array_equal(twins.set_state(twins.get_state()), observations)
        assert np.array_equal(twins.action_masks(), info["action_mask"])
        assert twins.render() == envs.render()
        actions = envs.expert_action()
        assert np.array_equal(twins.expert_action(), actions)
        actions[0] = rng.choice(np.flatnonzero(info["action_mask"][0]))
        observations, *_, info = envs.step(actions)


@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_what_lies_far_away_never_reaches_the_memory(seed):
    """Two games with other secrets on the far bank are played alike, events and all."""
    rng = np.random.default_rng(seed)
    places = [(row, column) for row in range(14, 19) for column in range(1, 17)]
    secrets = [130, 133, 110, 150, 170, 47]
    first, second = (
        Scene(
            cells=FAR_GOLD | dict(zip(places, rng.choice(secrets, len(places)), strict=True)),
            items="boots jacket key",
            strength=50,
            options={"event_rate": 0.1, "obs_type": "grid"},
        ).restart(seed)
        for _ in range(2)
    )
    while first.game.row < 9 and first.game.steps < 150 and not first.game.over:
        assert np.array_equal(first.observation, second.observation)
        action = rng.choice(sorted(first.open))
        first.do(action)
        second.do(action)


@pytest.mark.parametrize("ground", [150, 170])
def test_a_base_removed_from_afar_leaves_the_land_that_was_seen(ground):
    assert Scene(ground).do("east build_base west west west remove_base").game.known[5, 6] == 170
