import dataclasses
from pathlib import Path

import pytest
from PIL import Image

from igroteka.viewer.window import Window
from igroteka_agents.evaluation.replays import Replay

WATCH = ("watch", "kombat", "--seed", 1, "--out", "match.gif", "--record", "match.npz")


@pytest.mark.parametrize(("left", "right", "outcome"), [("hard", "idle", 1), ("idle", "hard", -1)])
def test_each_policy_has_its_own_seat(command, in_room, left, right, outcome, monkeypatch):
    monkeypatch.setattr(
        "igroteka_agents.media.video.write_video", lambda _, frames, *__: list(frames)
    )
    shown = command.json(*WATCH, "--policy", left, "--versus", right, *in_room)
    assert (shown["ended"], shown["stats"]["outcome"]) == (True, outcome)
    assert command.json("replay", "match.npz", "--check")["stats"] == shown["stats"]


@pytest.mark.parametrize("versus", [(), ("--versus", "random")])
def test_a_replay_carries_the_users_level(command, in_room, versus):
    command.json(*WATCH, "--policy", "hard", "--steps", 4, *versus, *in_room)
    Path("room.dat").unlink()
    assert command.json("replay", "match.npz", "--out", "again.gif")["difference"] is None
    assert Path("again.gif").read_bytes() == Path("match.gif").read_bytes()
    with Image.open("again.gif") as film:
        assert film.n_frames > 1


def test_a_changed_move_of_the_right_seat_is_found(command, in_room):
    command.json(*WATCH, "--policy", "idle", "--versus", "idle", "--steps", 4, *in_room)
    replay = Replay.load(Path("match.npz"))
    actions = replay.actions.copy()
    actions[2, 1, 0] = 1
    assert dataclasses.replace(replay, actions=actions).verify()["difference"]["step"] == 3


@pytest.mark.parametrize(
    ("flags", "acting"),
    [
        ((), [False, False]),
        (("--policy", "hard"), [True, False]),
        (("--versus", "hard"), [False, True]),
    ],
)
def test_a_seat_with_no_policy_is_a_persons(command, in_room, monkeypatch, flags, acting):
    show, frames = Window.show, iter(range(12))

    def show_and_leave(window, frame):
        show(window, frame)
        window.closed = next(frames, None) is None

    monkeypatch.setattr(Window, "show", show_and_leave)
    played = command.json("play", "kombat", "--seed", 1, "--record", "match.npz", *flags, *in_room)
    replay = Replay.load(Path("match.npz"))
    assert replay.actions.any(axis=(0, 2)).tolist() == acting
    assert replay.verify()["difference"] is None
    assert replay.verify()["stats"] == played["stats"]


@pytest.mark.parametrize("words", ["watch tetris --versus random", "play tetris --policy random"])
def test_a_one_player_task_has_no_seats(command, words):
    assert "player" in command.mistake(*words.split())
