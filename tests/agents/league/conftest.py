from pathlib import Path

import pytest

ROOM = """\
5 3
#####
#...#
#####
1 1 0
3 1 180
1 1 0
3 1 180
0
"""


@pytest.fixture
def room():
    """Options under which a match is over in moments, and is seldom a draw."""
    Path("room.dat").write_text(ROOM)
    return {"level": "room.dat", "frag_limit": 1, "step_limit": 150}


@pytest.fixture
def in_room(room):
    return [word for key, value in room.items() for word in ("--option", f"{key}={value}")]


@pytest.fixture
def config(edited):
    """The flag for a tiny league's config, with one text replaced."""
    return lambda *change: ("--config", edited("league-1.toml", "league.toml", *change))
