"""The loops that must use vector instructions do, as the assembly shows."""

import platform
import re

import numba
import numpy as np
import pytest

from igroteka.bullet_hell import threats
from igroteka.bullet_hell.rules import flight
from igroteka.bullet_hell.scratch import Near
from igroteka.bullet_hell.state import Bullets, Dodge
from igroteka.engine.jit import FLAGS
from igroteka.engine.records import blank
from igroteka.kombat.pixels import walls
from igroteka.kombat.pixels.canvas import Canvas
from igroteka.tetris import features
from igroteka.tetris.state import PlacementGame

ONE = np.float32(1)

LOOPS = {
    "moving bullets": (flight._advance, lambda: (blank(Dodge), np.zeros(1, np.uint8)), "addps"),
    "steering bullets": (flight._steer, lambda: (blank(Bullets),), "mulps"),
    "the time to a hit": (threats.first_touch, lambda: (blank(Near), ONE, ONE, ONE), "divps"),
    "walls and floors": (walls._find_texels, lambda: (blank(Canvas), 0), "pmull[dq]|pmuludq"),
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
    kernel = numba.njit(**FLAGS)(function)
    kernel.compile(tuple(map(numba.typeof, arguments())))
    assert re.search(instruction, kernel.inspect_asm(kernel.signatures[0]))
