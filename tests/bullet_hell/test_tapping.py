"""Tapping focus mixes the two forms' shots, and never beats the better one."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from tests.bullet_hell.field import card_file, emitter
from tests.bullet_hell.scene import CREWS

FRAMES = 240
SHORT = [each for size in (2, 3, 4, 5, 6) for each in itertools.product((0, 1), repeat=size)]
# One form on the very frames at which some of its shots are due, and the other form between them.
TIMED = [
    (np.arange(60)[:, None] % periods == 0).any(1) ^ focus
    for periods in ([10], [12], [4, 10], [4, 6], [4, 5], [5, 6], [10, 12])
    for focus in (False, True)
]
DRAWN = [np.random.default_rng(0).random(FRAMES) < share for share in (0.2, 0.5, 0.8)]
TAPS = np.array([np.resize(each, FRAMES) for each in [[0], [1], *SHORT, *TIMED, *DRAWN]], int)


@pytest.fixture(scope="module")
def envs(tmp_path_factory):
    card = card_file(tmp_path_factory.mktemp("cards"), "health = 1e6\n" + emitter(start=9999))
    return gym.make_vec("igroteka/BulletHell-v0", len(TAPS), mode="spell", card=card, frame_skip=1)


def damages(envs, **scene):
    """By each pattern of tapping, until the last shot has landed."""
    envs.reset(seed=0, options=scene)
    actions = np.zeros((len(TAPS), 4), int)
    for frame in range(FRAMES + 30):
        actions[:, 1], actions[:, 2] = TAPS[:, frame % FRAMES], frame < FRAMES
        envs.step(actions)
    return envs.batch.games["shot_damage"]


@pytest.mark.parametrize("crew", CREWS)
def test_no_pattern_beats_the_better_form_by_a_tenth(envs, crew):
    envs.set_options(team=crew)
    for scene in ({}, {"y": 170, "power": 30}, {"x": 212, "y": 290}):
        human, youkai, *tapped = damages(envs, **scene)
        assert 0 < max(tapped) <= 1.1 * max(human, youkai)
