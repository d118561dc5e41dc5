"""Text: the shared capitals and digits, with small letters and signs, set by their own widths."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from igroteka.fleet_battle.render.layout import LINE, WHITE
from igroteka.kit import Frame
from igroteka.viewer.text import Colour, ink

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
Piece = tuple[str, Colour]

_ROWS = 9  # a capital has seven, and two more hang below the line
# The number of empty rows on top, and then the rows.
_SHAPES = {
    "a": "2 .##. ...# .### #..# .###",
    "b": "0 #... #... ###. #..# #..# #..# ###.",
    "c": "2 .### #... #... #... .###",
    "d": "0 ...# ...# .### #..# #..# #..# .###",
    "e": "2 .##. #..# #### #... .###",
    "f": "0 .## #.. ### #.. #.. #.. #..",
    "g": "2 .### #..# #..# #..# .### ...# .##.",
    "h": "0 #... #... ###. #..# #..# #..# #..#",
    "i": "0 # . # # # # #",
    "j": "0 .# .. .# .# .# .# .# .# #.",
    "k": "0 #... #... #..# #.#. ##.. #.#. #..#",
    "l": "0 #. #. #. #. #. #. .#",
    "m": "2 ####. #.#.# #.#.# #.#.# #.#.#",
    "n": "2 ###. #..# #..# #..# #..#",
    "o": "2 .##. #..# #..# #..# .##.",
    "p": "2 ###. #..# #..# #..# ###. #... #...",
    "q": "2 .### #..# #..# #..# .### ...# ...#",
    "r": "2 #.# ##. #.. #.. #..",
    "s": "2 .### #... .##. ...# ###.",
    "t": "1 .#. ### .#. .#. .#. ..#",
    "u": "2 #..# #..# #..# #..# .###",
    "v": "2 #...# #...# .#.#. .#.#. ..#..",
    "w": "2 #...# #.#.# #.#.# #.#.# .#.#.",
    "x": "2 #...# .#.#. ..#.. .#.#. #...#",
    "y": "2 #..# #..# #..# #..# .### ...# .##.",
    "z": "2 #### ...# .##. #... ####",
    "0": "0 .###. #...# #...# #...# #...# #...# .###.",  # no slash, as sums are full of them
    " ": "0 ..",
    ",": "6 .# .# #.",
    "▲": "2 ...#... ..###.. .#####. #######",
    "▼": "2 ####### .#####. ..###.. ...#...",
    "◆": "0 ####### ####### ####### ####### .#####. ..###.. ...#...",  # a shield
}


@functools.cache
def _glyph(character: str) -> NDArray[np.bool_]:
    if character in _SHAPES:
        skipped, *rows = _SHAPES[character].split()
        top, lit = int(skipped), np.array([list(row) for row in rows]) == "#"
    else:
        top, lit = 0, ink([character])
        used = np.flatnonzero(lit.any(axis=0))
        lit = lit[:, used[0] : used[-1] + 1]
    return np.pad(lit, ((top, _ROWS - top - len(lit)), (0, 1)))


@functools.lru_cache(maxsize=1024)
def _line(text: str, size: int) -> NDArray[np.bool_]:
    lit = np.hstack([np.zeros((_ROWS, 0), np.bool_), *map(_glyph, text)])
    return lit.repeat(size, 0).repeat(size, 1)


def width_of(text: str, size: int = 2) -> int:
    return size * sum(_glyph(character).shape[1] for character in text)


def write(
    frame: Frame,
    text: str,
    x: int,
    y: int,
    colour: Colour = WHITE,
    align: float = LEFT,
    size: int = 2,
) -> None:
    """One line with its top at `y`, which must fit the frame."""
    lit = _line(text, size)
    _print(frame, lit, x - int(align * lit.shape[1]), y, colour)


def _print(frame: Frame, lit: NDArray[np.bool_], x: int, y: int, colour: Colour) -> None:
    frame[y : y + lit.shape[0], x : x + lit.shape[1]][lit] = colour


def write_pieces(
    frame: Frame, pieces: Sequence[Piece], x: int, y: int, align: float = LEFT
) -> None:
    """One line in several colours, with a space between its pieces."""
    x -= int(align * _span(pieces))
    for text, colour in pieces:
        write(frame, text, x, y, colour)
        x += width_of(f"{text} ")


def _span(pieces: Sequence[Piece]) -> int:
    return width_of(" ".join(text for text, _ in pieces))


def words(text: str, colour: Colour = WHITE) -> list[Piece]:
    return [(word, colour) for word in text.split()]


def _wrapped(pieces: Sequence[Piece], width: int) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for piece in pieces:
        if lines and _span([*lines[-1], piece]) <= width:
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return lines


def write_paragraphs(
    frame: Frame, paragraphs: Sequence[Sequence[Piece]], x: int, y: int, width: int, height: int
) -> None:
    """Lines break between pieces. If they are too many, the longest paragraphs end in dots."""
    blocks = [_wrapped(paragraph, width) for paragraph in paragraphs]
    while sum(map(len, blocks)) > height // LINE:
        longest = max(reversed(blocks), key=len)
        longest.pop()
        if longest:
            dots = "...", longest[-1][-1][1]
            while _span([*longest[-1], dots]) > width:
                longest[-1].pop()
            longest[-1].append(dots)
    gap = min((height - LINE * sum(map(len, blocks))) // max(len(blocks), 1), LINE // 2)
    for block in blocks:
        for line in block:
            write_pieces(frame, line, x, y)
            y += LINE
        y += gap


def figure(value: float, room: int = 11) -> str:
    """A number in at most `room` characters, of which it needs four: 1,250,000, 1.25M or 1M."""
    forms = [f"{value:,.3f}".rstrip("0").rstrip(".")]
    power = min((len(f"{abs(value):.0f}") - 1) // 3, 4)
    for decimals in (2, 1, 0):
        short = round(value / 1000**power, decimals)
        forms.append(f"{short:g}{('', 'k', 'M', 'B', 'T')[power]}")
    return next(
        (form for form in forms if len(form) <= room),
        f"{value:.0e}".replace("+0", "+").replace("+", ""),
    )


def signed(value: float) -> str:
    return "+" * int(value > 0) + figure(value)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * int(count != 1)}"
