import gymnasium as gym
import numpy as np
import pytest
from scipy import ndimage

import igroteka
from igroteka.kombat.levels import BUILT_IN, load_levels, parse_level
from igroteka.kombat.rules.space import wall_at

GRID = ["█######█", "#......#", "#..%%..#", "#......#", "########"]
REST = ["1 1 0", "6 3 180", "6.25 1.5 90", "1 3 -90", "2", "1 3 1", "3 4 3"]
LINES = ["8 5", *GRID, *REST]
CLEAN = "\n".join(LINES) + "\n"


def floor_of(arena):
    return np.array(
        [[not wall_at(arena, x, y) for x in range(arena.width)] for y in range(arena.height)]
    )


def edited(number, line):
    return "\n".join([*LINES[: number - 1], line, *LINES[number:]])


def test_a_level_reads_as_written():
    arena = parse_level(CLEAN, "level.dat")[0].arena
    assert floor_of(arena).tolist() == [[cell == "." for cell in row] for row in GRID]
    assert arena.starts.tolist() == [
        (1.5, 1.5, 0),
        (6.5, 3.5, 1800),
        (6.25, 1.5, 900),
        (1.5, 3.5, 2700),
    ]
    assert list(zip(arena.items.kind, arena.items.x, arena.items.y, strict=True))[:2] == [
        (1, 3.5, 1.5),
        (3, 4.5, 3.5),
    ]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("cp866") + b"\x1a",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\t").encode(),
        CLEAN.rstrip().replace("\n", "  \n\n").encode(),
        "\n".join(["8 5", *(" ".join(row) for row in GRID), *REST]).encode(),
        "\n".join(["8 5", *("\t".join(row).replace(".", "0") for row in GRID), *REST]).encode(),
        "\n".join(["8 5", *(row.replace(".", " ") for row in GRID), *REST]).encode(),
    ],
)
def test_a_level_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "level.dat").write_bytes(data)
    assert load_levels([str(tmp_path / "level.dat")]).tobytes() == parse_level(CLEAN, "").tobytes()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\u2588", "#").replace("#", "\u044f"), "cp1251"),
        ("\n".join(["8 5", *(row.replace(".", "\xa0") for row in GRID), *REST]), "cp866"),
        (CLEAN.replace(" ", "\xa0"), "cp866"),
    ],
)
def test_the_byte_255_is_what_makes_a_level(tmp_path, text, encoding):
    (tmp_path / "level.dat").write_bytes(text.encode(encoding))
    assert load_levels([str(tmp_path / "level.dat")]).tobytes() == parse_level(text, "").tobytes()


def test_the_byte_255_is_refused_where_it_could_be_a_wall_or_floor(tmp_path):
    text = edited(4, "#..\u044f\u044f..#").replace("\u2588", "#")
    (tmp_path / "level.dat").write_bytes(text.encode("cp1251"))
    with pytest.raises(ValueError, match=r"line 4: the byte 255 is a wall .* as UTF-8"):
        load_levels([str(tmp_path / "level.dat")])


@pytest.mark.parametrize(
    ("number", "line", "cause"),
    [
        (3, "#.....#", "line 3: row 2 of 5 is too short: 7 cells, not 8"),
        (3, "#.......#", "line 3: row 2 of 5 is too long"),
        (3, "#..\a...#", "line 3: row 2 has the invisible"),
        (7, "3 2 0", r"line 7: start 1 at \(3, 2\) is inside a wall"),
        (8, "8 1 0", "line 8: start 2 .* outside the 8x5 grid"),
        (8, "6,5 1 0", "line 8: expected start 2 of 4"),
        (12, "12 3 1", "line 12: unknown item: .* from 1 to 11, not 12"),
        (13, "3 0 0", "line 13: item 2 .* inside a wall"),
        (11, "3", "line 13: the file ends before item 3 of 3"),
        (11, "1", "line 13: there are more lines than the count of items, 1"),
        (11, "257", "line 11: the count of items is too large"),
        (1, "129 5", "line 1: the width is too large: .* 1 to 128"),
        (1, "8", "line 1: expected the width and the height"),
    ],
)
def test_a_broken_level_is_refused_with_file_line_and_cause(tmp_path, number, line, cause):
    (tmp_path / "level.dat").write_text(edited(number, line), encoding="utf-8")
    with pytest.raises(ValueError, match=f"level.dat: {cause}"):
        gym.make("igroteka/Kombat-v0", level=tmp_path / "level.dat")


def test_the_largest_level_plays_and_outside_the_grid_is_wall(tmp_path):
    items = [f"{1 + i % 11} {i % 16} {i // 16}" for i in range(256)]
    starts = ["0 0 180", "127.99 127.99 0", "0 0.01 270", "9 9 0"]
    text = "\n".join(["128 128", *[" " * 128] * 128, *starts, "256", *items])
    (tmp_path / "open.dat").write_text(text)
    duels = igroteka.two_player_vec("kombat", 4, level=str(tmp_path / "open.dat"))
    duels.reset(seed=0)
    for step in range(200):
        duels.step(duels.expert_action() if step > 20 else [[1, 0, 0, 1, 0]] * 8)
        for axis in "xy":
            assert (abs(duels.batch.games["players"][axis] - 64) <= 63.7 + 1e-9).all()


def test_generated_and_built_in_arenas_are_connected():
    envs = gym.make_vec("igroteka/Kombat-v0", 45, level="random")
    envs.set_options(range(len(BUILT_IN)), level=list(BUILT_IN))
    envs.reset(seed=0)
    floors = [floor_of(game.arena) for game in envs.batch.games]
    assert len({floor.tobytes() for floor in floors}) == 45
    for game, floor in zip(envs.batch.games, floors, strict=True):
        assert ndimage.label(floor)[1] == 1
        starts, items, count = game.arena.starts, game.arena.items, game.arena.item_count
        xs, ys = ([*starts[axis], *items[axis][:count]] for axis in "xy")
        assert floor[np.array(ys, int), np.array(xs, int)].all()


def test_a_fixed_set_of_arenas():
    envs = gym.make_vec("igroteka/Kombat-v0", 60, level="random", num_levels=3, start_level=10)
    envs.reset(seed=0)
    arenas = [game.arena.tobytes() for game in envs.batch.games]
    pairs = set(zip(envs.episode_stats()["level_index"], arenas, strict=True))
    assert sorted(index for index, _ in pairs) == [10, 11, 12]


def test_a_list_of_levels_is_drawn_from_and_a_lane_can_be_given_one(tmp_path):
    path = str(tmp_path / "level.dat")
    (tmp_path / "level.dat").write_text(CLEAN, encoding="utf-8")
    envs = gym.make_vec("igroteka/Kombat-v0", 30, level=["duel", path])
    envs.reset(seed=0)
    widths = envs.batch.games["arena"]["width"]
    assert set(zip(envs.episode_stats()["level_index"], widths, strict=True)) == {(0, 9), (1, 8)}
    assert envs.user_files == {path: CLEAN}
    envs.set_options(level=path)
    envs.reset()
    assert (set(widths), set(envs.episode_stats()["level_index"])) == ({8}, {1})
    with pytest.raises(ValueError, match="one of the loaded"):
        envs.set_options(level="other.dat")


def test_an_unknown_level_is_named():
    with pytest.raises(ValueError, match="did you mean 'maze'"):
        gym.make("igroteka/Kombat-v0", level="mace")
    with pytest.raises(ValueError, match=r"missing\.dat: cannot be read"):
        gym.make("igroteka/Kombat-v0", level="missing.dat")
