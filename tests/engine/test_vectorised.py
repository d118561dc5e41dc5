"""The loops that must use vector instructions do, as the assembly shows."""

import platform
import re

import pytest

from igroteka.bullet_hell import threats
from igroteka.bullet_hell.rules import flight
from igroteka.bullet_hell.scratch import Near, Scratch
from igroteka.bullet_hell.state import Dodge
from igroteka.engine.compiler import entry_to
from igroteka.engine.records import blank
from igroteka.fleet_battle.rules import fire
from igroteka.fleet_battle.state import Dice
from igroteka.kombat.pixels import walls
from igroteka.kombat.pixels.canvas import Canvas
from igroteka.tetris import features
from igroteka.tetris.state import PlacementGame

LOOPS = {
    "moving bullets": (flight._advance, lambda: (blank(Dodge), blank(Scratch).marks), "addps"),
    "the time to a hit": (threats._first_touch, lambda: (blank(Near), (1.0,) * 5, 1.0), "divps"),
    "walls and floors": (walls._draw_columns, lambda: (blank(Canvas), 0), "pmull[dq]|pmuludq"),
    "dice": (fire._throw, lambda: (blank(Dice), 0, 0), "pmullq|pmuludq"),
    "afterstates": (
        features.survey,
        lambda: (blank(features.Afterstates), blank(PlacementGame)),
        "paddw",
    ),
}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the instructions are x86's")
@pytest.mark.parametrize("loop", LOOPS)
def test_the_assembly_has_packed_instructions(loop):
    function, arguments, instruction = LOOPS[loop]
    kernel = entry_to(function)
    kernel(*arguments())
    assert re.search(instruction, kernel.inspect_asm(kernel.signatures[0]))
