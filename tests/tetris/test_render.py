import gymnasium as gym
from tests.tetris.reference import board_of
from tests.viewer import player

from igroteka.tetris.render.prompts import records_page
from igroteka.tetris.state import Key
from igroteka.viewer.screen import Keys


def start(task="Tetris", **options):
    env = gym.make(f"igroteka/{task}-v0", render_mode="ansi", **options).unwrapped
    env.reset(seed=0, options={"board": board_of("##.......#"), "pieces": "TI"})
    return env, env.display.screen, env.batch.games[0]


def test_the_well_looks_like_the_terminal():
    well = [line[24:48] for line in start()[0].render().splitlines()]
    assert well[:2] == ["<! . . . .[][][] . . .!>", "<! . . . . .[] . . . .!>"]
    assert well[19:] == ["<![][] . . . . . . .[]!>", "<!====================!>", "  " + "\\/" * 10]


def test_the_score_has_three_digits_and_a_mark_for_each_thousand():
    env, _, game = start()
    game.score = 3_042
    assert [line[:24].split() for line in env.render().splitlines()[2:4]] == [
        ["SCORE:", "42"],
        ["***"],
    ]


def test_the_preview_and_the_help_come_and_go():
    env, screen, game = start()
    assert "[][][][]" not in env.render()
    assert "7: LEFT" in env.render()
    assert "ARROWS" in env.render()
    env.step(screen.act(game, Keys(["1", "0"])))
    assert "[][][][]" in env.render()
    assert "7: LEFT" not in env.render()


def test_quick_keys_are_played_one_a_step_and_a_held_one_repeats():
    env, screen, game = start()
    env.step(0)
    played = [screen.act(game, Keys(["7", "up", "[9]", "4", "space"]))]
    played += [screen.act(game, Keys()) for _ in range(5)]
    assert played == [Key.LEFT, Key.ROTATE, Key.RIGHT, Key.SPEED_UP, Key.DROP, Key.NOOP]
    held = [screen.act(game, Keys(held={"left", "space"})) for _ in range(5)]
    assert held == [Key.NOOP] * 3 + [Key.LEFT] * 2


def test_a_person_aims_a_placement():
    _, screen, game = start("TetrisPlacement")
    assert screen.act(game, Keys(["up"] + ["right"] * 9)) is None
    assert screen.act(game, Keys(["up", "space"])) == 27


def test_the_table_of_records_has_the_best_ten_and_marks_the_last_game():
    board = player.board_of(start()[0])
    for score in (*range(100, 1300, 100), 1150):
        board.enter({"score": score, "level": 3, "lines": 7}, True, f"n{score}")
    rows = [line.split() for line in records_page(board).lines[4:15]]
    assert [row[1] for row in rows[:10]] == [
        f"n{score}" for score in (1200, 1150, *range(1100, 300, -100))
    ]
    assert rows[1][:5] == ["2.", "n1150", "3", "7", "1150"]
    assert ["**" in row for row in rows] == [False, True] + [False] * 9
