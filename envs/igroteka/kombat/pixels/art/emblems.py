"""A badge for each stun, as five of the nine leave no other mark on a still picture."""

import numpy as np

from igroteka.kombat.pixels.art.palette import Ramp, colour
from igroteka.kombat.pixels.art.solids import Frame, Sprite

STUN_RAMPS = np.array(  # by stun
    [
        *(Ramp.GREY, Ramp.WHITE, Ramp.ORANGE, Ramp.RED, Ramp.TAN),
        *(Ramp.CYAN, Ramp.YELLOW, Ramp.BLUE, Ramp.GREEN, Ramp.VIOLET),
    ]
)

# A padlock, a spiral, an about-turn, a snail, a skate, two arrows, a tear, waves and an eye.
_DRAWINGS = """
..#####.. ######### ..#####.. ......#.# .###..... ..#...#.. ....#.... .##....## .........
..#...#.. ........# .##...##. .###..#.# .###..... .###..#.. ....#.... #..#..#.. ..#####..
..#...#.. #######.# .#.....#. #...#..#. .###..... #####.#.. ...###... ....##... .#.....#.
.#######. #.....#.# .#.....#. #.#.#.### .######.. ..#...#.. ..#####.. .##....## #..###..#
.#######. #.###.#.# .#.....#. #.###.##. .#######. ..#...#.. .#######. #..#..#.. #..#.#..#
.###.###. #.#...#.# .#...#.## #.....##. .#######. ..#...#.. .#.#####. ....##... #..###..#
.###.###. #.#####.# .#...#### .#######. ..#...#.# ..#.##### .#.#####. .##....## .#.....#.
.#######. #.......# .#....### ########. ######### ..#..###. .##.####. #..#..#.. ..#####..
.#######. ######### .#.....#. ......... ......... ..#...#.. ..#####.. ....##... .........
"""


def emblems() -> list[Sprite]:
    """From the first stun on. Each is one unit wide and hangs from its top left corner."""
    rows = [line.split() for line in _DRAWINGS.strip().splitlines()]
    sprites = []
    for ramp, drawing in zip(STUN_RAMPS[1:], zip(*rows, strict=True), strict=True):
        lit = np.pad([[dot == "#" for dot in row] for row in drawing], 1)
        sprites.append(Sprite(colour(ramp, np.where(lit, 1.1, 0.15)), Frame(0, 1, -1, 0, len(lit))))
    return sprites
