import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from tests.viewer.player import board_of

from igroteka.bullet_hell.names import DIRECTIONS, Boss, Bullet, Character, Colour, spelled
from igroteka.bullet_hell.render import GameScreen, canvas, draw_field, panel
from igroteka.bullet_hell.render.bosses import boss_sketch
from igroteka.bullet_hell.render.bullets import bullet_sketch
from igroteka.bullet_hell.render.overlay import clock_text
from igroteka.bullet_hell.tables import BULLET_SIDES, DAWN, HATCHING, MAX_BULLETS
from igroteka.viewer.memory import Memory
from igroteka.viewer.screen import Keys


def started(task="BulletHell", **options):
    env = gym.make(f"igroteka/{task}-v0", render_mode="rgb_array", **options).unwrapped
    env.reset(seed=1)
    return env, env.batch.games[0]


def fresh_frame(env):
    return env.batch.task.screen(env.batch.options, env.batch.world).draw(env.batch.games[0])


@pytest.mark.parametrize(
    ("task", "options"),
    [("BulletHellDodge", {}), ("BulletHell", {}), ("BulletHell", {"mode": "spell"})],
)
def test_a_frame_depends_on_the_game_alone_and_leaves_it_unchanged(task, options):
    env, game = started(task, **options)
    env.action_space.seed(0)
    for step in range(400):
        env.step(env.action_space.sample())
        if step % 40 == 0 or game.over:
            before = env.batch.games.tobytes()
            frame = env.render()
            assert (frame.shape, frame.dtype) == ((480, 640, 3), np.uint8)
            assert np.array_equal(frame, fresh_frame(env))
            assert env.batch.games.tobytes() == before
        if game.over:
            break


@pytest.mark.parametrize("team", spelled(Character))
def test_every_bomb_shows(team):
    env, game = started(team=team)
    for _ in range(20):
        env.step([0, 0, 1, 1])
    bombing = env.render()
    game.bomb.frames = 0
    assert (np.abs(bombing.astype(int) - env.render()).max(2) > 80).sum() > 10_000


def test_the_order_of_the_pool_does_not_show():
    env, game = started("BulletHellDodge")
    rng, pool = np.random.default_rng(0), game.bullets
    game.frame, pool.count = 20, MAX_BULLETS
    ranges = {"kind": (0, 16), "colour": (0, 10), "born": (0, 21), "vx": (-2, 3)}
    ranges |= {"x": (-60, 444), "y": (-60, 508)}
    for name, (low, high) in ranges.items():
        pool[name][:] = rng.integers(low, high, MAX_BULLETS)
    first, order = draw_field(game, env.batch.world), rng.permutation(MAX_BULLETS)
    for name in ranges:
        pool[name][:] = pool[name][order]
    assert first.shape == (448, 384, 3)
    assert np.array_equal(first, draw_field(game, env.batch.world))


@pytest.mark.parametrize("kind", Bullet)
def test_a_bullet_is_drawn_where_it_is_and_no_smaller_than_it_hurts(kind):
    env, game = started("BulletHellDodge")
    game.frame, pool, half = HATCHING, game.bullets, int(BULLET_SIDES[kind] // 2)
    empty = env.render()
    pool.count, pool.kind[0], pool.x[0], pool.y[0] = 1, kind, 100, 300
    change = np.abs(env.render().astype(int) - empty).max(2)[16:, 32:]
    assert change[300 - half : 300 + half, 100 - half : 100 + half].mean() > 60


def test_a_laser_is_a_thin_line_until_it_is_lit():
    env, game = started("BulletHellDodge")
    lasers, widths = game.lasers, []
    lasers.x[0], lasers.dy[0], lasers.length[0], lasers.half[0] = 60, 1, 448, 6
    lasers.lit[0], lasers.due[0], lasers.count = 30, 90, 1
    for game.frame in (0, 30):
        widths.append((draw_field(game, env.batch.world)[300, :120].max(1) > 100).sum())
    assert 1 <= widths[0] <= 3
    assert 12 <= widths[1] <= 20


def test_no_two_bullets_or_bosses_look_alike():
    sketches = [bullet_sketch(kind, colour) for kind in Bullet for colour in Colour]
    sketches += map(boss_sketch, Boss)
    assert len({sketch.tobytes() for sketch in sketches}) == len(sketches)


def test_a_stamp_never_reads_beyond_its_sketch():
    memory = np.full((12, 10), 0xFFFFFFFF, np.uint32)
    memory[1:-1] = 0
    picture, rng = np.zeros((40, 40), np.uint32), np.random.default_rng(0)
    for _ in range(500):
        angle = rng.choice([rng.uniform(0, 7), rng.integers(4) * np.pi / 2])
        canvas.stamp(picture, memory[1:-1], *rng.uniform(-20, 60, 2), angle, rng.uniform(-30, 30))
    assert not picture.any()


@pytest.mark.parametrize(
    ("keys", "direction", "rest"),
    [
        (Keys(), "still", [0, 0, 0]),
        (Keys(held={"up", "left", "right shift", "z"}), "up-left", [1, 1, 0]),
        (Keys(held={"left", "right", "down"}), "down", [0, 0, 0]),
        (Keys(pressed=["x", "right", "left shift"]), "right", [1, 0, 1]),
    ],
)
def test_keys(keys, direction, rest):
    for task, parts in (("BulletHell", 4), ("BulletHellDodge", 2)):
        env, game = started(task)
        action = env.display.screen.act(game, keys)
        assert action.tolist() == [DIRECTIONS.index(direction), *rest][:parts]
        assert action in env.action_space


def test_the_high_score_and_history_outlast_a_game():
    env, game = started(mode="spell")
    screen = GameScreen(env.batch.options, env.batch.world)
    screen.remember(board_of(env))
    screen.follow(game)
    game.enemies[0].health = 0
    env.step([0, 0, 0, 0])
    screen.follow(game)
    env.reset(seed=1)
    screen.follow(game)
    assert (screen.high_score > 0, screen.history()) == (True, (1, 2))
    assert not np.array_equal(screen.draw(game), fresh_frame(env))


def test_a_cards_history_is_by_team_and_difficulty_whatever_the_limit():
    memory, histories = Memory(), []
    for options in ({}, {"step_limit": 9999}, {"team": "magic"}, {"difficulty": "hard"}, {}):
        env, game = started(mode="spell", card="spindle", **options)
        screen = env.display.screen
        screen.remember(board_of(env, memory))
        screen.follow(game)
        histories.append(screen.history()[1])
    assert histories == [1, 2, 1, 1, 3]


def test_the_bosss_name_is_clear_of_the_field():
    env, game = started(mode="spell")
    above = env.render()[: panel.FIELD_TOP]
    game.enemies[0].look = (game.enemies[0].look + 1) % len(Boss)
    assert not np.array_equal(above, env.render()[: panel.FIELD_TOP])


def test_the_prompt_to_play_again_leaves_the_results_readable():
    env, game = started()
    game.over = True
    frame = env.render()
    changed = (env.display.screen.ended(frame) != frame).any((1, 2))
    assert changed.any()
    assert not changed[:350].any()


def test_the_clock():
    assert [clock_text(minutes) for minutes in (0, 90, DAWN)] == ["23:00", "00:30", "05:00"]


def test_importing_the_screen_needs_no_pygame():
    program = "import sys, igroteka.bullet_hell.render; sys.exit('pygame' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
