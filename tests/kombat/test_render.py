import subprocess
import sys

import numpy as np
import pytest
from tests.viewer.player import board_of

import igroteka
from igroteka.kombat.render import layout
from igroteka.kombat.render.keyboard import COMMANDS
from igroteka.kombat.tables import Stun
from igroteka.viewer.screen import Keys
from igroteka.viewer.text import ink

IDLE = [0, 0, 0, 0, 0]
NEW_KEYS = list("wsadqebcfghij")
LEFT_KEYS = ["y", "v", "t", "u", "x", "z", *"1234567"]
RIGHT_KEYS = [
    *("up", "down", "left", "right", "right alt", "right ctrl"),
    *("backspace", "insert", "home", "page up", "delete", "end", "page down"),
]
KEYPAD = [
    *("[8]", "[2]", "[4]", "[6]", "left alt", "left ctrl"),
    *("backspace", "[0]", "[7]", "[9]", "[.]", "[1]", "[3]"),
]
ACTIONS = [
    *([1, 0, 0, 0, 0], [2, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 2, 0, 0, 0]),
    *([0, 0, 1, 0, 0], [0, 0, 0, 1, 0], *([0, 0, 0, 0, weapon] for weapon in range(1, 8))),
]


class Match:
    def __init__(self, scene=None, **options):
        self.duel = igroteka.two_player_vec("kombat", 1, render_mode="rgb_array", **options)
        self.duel.reset(seed=0, options=scene)
        self.screen, self.game = self.duel.display.screen, self.duel.batch.games[0]

    def draw(self):
        return self.screen.draw(self.game)

    def press(self, *pressed, held=()):
        action = self.screen.act(self.game, Keys(list(pressed), set(held)))
        return None if action is None else action.tolist()


def shows(frame, text, colour, scale):
    """Whether this text is anywhere in the frame, in this colour."""
    wanted = ink([text]).repeat(scale, 0).repeat(scale, 1)
    lit = (frame == colour).all(axis=-1)
    down, across = np.argwhere(wanted)[0]
    return any(
        np.array_equal(lit[y : y + wanted.shape[0], x : x + wanted.shape[1]], wanted)
        for y, x in np.argwhere(lit) - (down, across)
    )


@pytest.mark.parametrize(("seat", "keys"), [(0, LEFT_KEYS), (1, RIGHT_KEYS), (1, KEYPAD)])
def test_each_key_of_the_original_works_tapped_or_held(seat, keys):
    match = Match()
    for key, action in zip(keys, ACTIONS, strict=True):
        expected = [action, IDLE] if seat == 0 else [IDLE, action]
        assert match.press(key) == match.press(held=[key]) == expected
    assert match.press() == [IDLE, IDLE]


def test_keys_combine_and_opposites_cancel():
    match = Match()
    held = ["y", "x", "u", "z", "7", "up", "down", "left"]
    assert match.press("3", held=held) == [[1, 2, 1, 1, 3], [0, 1, 0, 0, 0]]
    assert match.screen.act(match.game, Keys()).dtype == np.int64


@pytest.mark.parametrize("seat", [0, 1])
def test_a_lone_person_has_both_sets_of_keys(seat):
    match = Match()
    match.screen.people = (seat == 0, seat == 1)
    action = match.press("up", "z")
    assert (action[seat], action[1 - seat]) == ([1, 0, 0, 1, 0], IDLE)


@pytest.mark.parametrize(("seat", "key", "old"), [(0, "f1", "y"), (1, "f2", "[8]")])
def test_rebinding_asks_for_every_command(seat, key, old):
    match = Match()
    assert match.press(key) is None
    for command, new in zip(COMMANDS, NEW_KEYS, strict=True):
        assert match.screen.takes_every_key
        assert shows(match.draw(), command, layout.YELLOW, 3)
        assert match.press(new) is None
    assert not match.screen.takes_every_key
    assert [match.press(new)[seat] for new in NEW_KEYS] == ACTIONS
    assert match.press(old) == [IDLE, IDLE]


@pytest.mark.parametrize(
    ("key", "refusal"),
    [
        ("[8]", "the other player uses [8]"),
        ("w", "w is already forward"),
        *((key, f"the window uses {key}") for key in ("p", "return", "-", "f2")),
    ],
)
def test_rebinding_refuses_a_key_that_is_in_use(key, refusal):
    match = Match()
    match.press("f1", "w", key)
    frame = match.draw()
    assert shows(frame, refusal, layout.RED, 2)
    assert shows(frame, "back", layout.YELLOW, 3)
    assert match.screen.speed == 1


@pytest.mark.parametrize("key", ["f1", "escape"])
def test_rebinding_can_be_given_up(key):
    match = Match()
    match.press("f1", "w", key)
    assert (match.press("y"), match.press("w")) == ([ACTIONS[0], IDLE], [IDLE, IDLE])


def test_saved_keys_that_lack_a_command_are_not_used():
    match = Match()
    board = board_of(match.duel)
    board.memory.set_keys(board.task.id, [{"w": "forward"}, match.screen.bindings[1]])
    with pytest.warns(UserWarning, match="the saved keys of kombat are not used"):
        match.screen.remember(board)
    assert (match.press("y"), match.press("w")) == ([ACTIONS[0], IDLE], [IDLE, IDLE])


def test_each_person_has_a_gamepad_and_its_shoulders_find_loaded_weapons():
    match = Match()
    pads = [Keys(held={"up", "right trigger"}), Keys(["right shoulder"], {"left", "b"})]
    both = match.screen.act(match.game, Keys(pads=pads))
    assert both.tolist() == [[1, 0, 0, 1, 0], [0, 1, 1, 0, 1]]  # only melee is beside the pistol
    match.screen.people = (False, True)
    assert match.screen.act(match.game, Keys(pads=pads)).tolist() == [IDLE, [1, 1, 1, 1, 1]]


def test_plus_and_minus_set_the_speed_within_limits():
    match = Match()
    for keys, speed in ((["="], 1.25), (["[+]"] * 9, 3), (["-"] * 9, 0.25)):
        match.press(*keys)
        assert match.screen.speed == speed
        assert shows(match.draw()[-layout.FOOTER_HEIGHT :], f"speed {speed:.0%}", layout.GREY, 1)


def test_each_half_has_its_own_status():
    frame = Match({"left": {"health": 37}, "right": {"armour": 64}}, match_seconds=95).draw()
    left, right = np.hsplit(frame, 2)
    assert frame.shape == (400, 960, 3)
    assert [shows(half, "37%", layout.RED, 3) for half in (left, right)] == [True, False]
    assert [shows(half, "64%", layout.RED, 3) for half in (left, right)] == [False, True]
    assert shows(frame, "1:35", layout.WHITE, 2)


@pytest.mark.parametrize("stun", list(Stun)[1:])
def test_a_stun_is_named_on_its_victims_half(stun):
    halves = np.hsplit(Match({"right": {"stun": stun.name.lower()}}).draw(), 2)
    assert [shows(half, stun.name, layout.YELLOW, 2) for half in halves] == [False, True]


@pytest.mark.parametrize(
    ("frags", "text", "colour"),
    [
        ((5, 2), "left wins 5:2", layout.SEAT_COLOURS[0]),
        ((0, 1), "right wins 0:1", layout.SEAT_COLOURS[1]),
        ((3, 3), "a draw 3:3", layout.WHITE),
    ],
)
def test_the_result_is_shown_at_the_end(frags, text, colour):
    match = Match()
    match.game.tallies["frags"] = frags
    assert not shows(match.draw(), text, colour, 6)
    match.game.over = True
    assert shows(match.draw(), text, colour, 6)


@pytest.mark.parametrize(("width", "height"), [(2, 1), (128, 128), (128, 1), (3, 128)])
def test_the_map_shows_both_players_on_any_level(tmp_path, width, height):
    starts = ["0 0 45", f"{width - 1} {height - 1} 225"] * 2
    path = tmp_path / "level.dat"
    path.write_text(
        "\n".join([f"{width} {height}", *["." * width] * height, *starts, "1", "1 0 0"])
    )
    frame = Match(level=str(path), render_view="map").draw()
    assert frame.shape == Match(render_view="map").draw().shape
    for colour in layout.SEAT_COLOURS:
        assert (frame[: layout.MAP_HEIGHT] == colour).all(axis=-1).any()


def test_the_map_shows_missiles_and_items():
    match = Match({"left": {"weapon": "rocket_launcher"}}, render_view="map")

    def red_pixels():
        return (match.draw()[: layout.MAP_HEIGHT] == layout.RED).all(axis=-1).sum()

    assert red_pixels() == 0
    for _ in range(2):
        match.duel.step(np.array([ACTIONS[5], IDLE]))
    assert red_pixels() > 20
    with_items = match.draw()
    match.game.arena.items.back_at[:] = 1000
    assert not np.array_equal(match.draw(), with_items)


def test_an_env_that_draws_nothing_builds_no_art():
    program = (
        "import sys, igroteka; igroteka.two_player_vec('kombat', 1);"
        "sys.exit(any('pixels.art' in name or 'pygame' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
