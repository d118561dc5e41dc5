"""Text in a 5x7 capitals font of our own, so that frames are the same on every machine."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from igroteka.viewer.screen import Frame

Colour = tuple[int, int, int]

CELL_WIDTH, CELL_HEIGHT = 6, 8  # pixels, with the gaps

# ASCII 32 to 95. A glyph is seven bytes, top row first; bit 4 is its left column.
_GLYPH_BYTES = (
    "00000000000000 04040404040004 0A0A0A00000000 0A0A1F0A1F0A0A "  # space ! " #
    "040F140E051E04 19190204081313 0814140815120D 04040800000000 "  # $ % & '
    "02040808080402 08040202020408 00150E1F0E1500 0004041F040400 "  # ( ) * +
    "00000000040408 0000001F000000 00000000000004 01010204081010 "  # , - . /
    "0E11131519110E 040C140404041F 0E11010608101F 1E01010E01011E "  # 0 1 2 3
    "02060A121F0202 1F101E0101110E 0E10101E11110E 1F010204040404 "  # 4 5 6 7
    "0E11110E11110E 0E11110F01010E 00000400000400 00000400040408 "  # 8 9 : ;
    "02040810080402 00001F001F0000 08040201020408 0E110106040004 "  # < = > ?
    "0E11171517100F 0E11111F111111 1E11111E11111E 0F10101010100F "  # @ A B C
    "1E11111111111E 1F10101E10101F 1F10101E101010 0F10101311110F "  # D E F G
    "1111111F111111 0E04040404040E 0701010101110E 11121418141211 "  # H I J K
    "1010101010101F 111B1515111111 11191915131311 0E11111111110E "  # L M N O
    "1E11111E101010 0E11111115120D 1E11111E121111 0F10100E01011E "  # P Q R S
    "1F040404040404 1111111111110E 1111110A0A0404 11111115151B11 "  # T U V W
    "11110A040A1111 11110A04040404 1F01020408101F 1F18181818181F "  # X Y Z [
    "10100804020101 1F03030303031F 040A1100000000 0000000000001F "  # \ ] ^ _
)
# For names, the Russian capitals: those with a shape of their own, then those with a Latin twin.
_RUSSIAN = "БГДЁЖЗИЙЛПУФЦЧШЩЪЫЬЭЮЯ"
_RUSSIAN_BYTES = (
    "1F10101E11111E 1F101010101010 060A0A0A0A1F11 0A001F101E101F 1515150E151515 0E11010601110E "
    "11111315191111 0A041113151911 07090909090911 1F111111111111 1111110F01110E 040E1515150E04 "
    "12121212121F01 1111110F010101 1515151515151F 15151515151F01 1808080E09090E 11111119151519 "
    "1010101E11111E 0E11010701110E 1215151D151512 0F11110F050911"
)
_TWINS = dict(zip("АВЕКМНОРСТХ", "ABEKMHOPCTX", strict=True))  # noqa: RUF001
_CHARACTERS = "".join(map(chr, range(32, 96))) + _RUSSIAN


def _load_glyphs() -> NDArray[np.bool_]:
    rows = np.frombuffer(bytes.fromhex(_GLYPH_BYTES + _RUSSIAN_BYTES), np.uint8)
    rows = rows.reshape(-1, 7, 1)
    return np.pad(np.unpackbits(rows, axis=2)[:, :, 3:], ((0, 0), (0, 1), (0, 1))).astype(np.bool_)


_GLYPHS = _load_glyphs()


@lru_cache(maxsize=1024)
def _glyph_of(character: str) -> int:
    """A letter with an accent that the font lacks is shown without it."""
    capital = character.upper()[0]
    bare = unicodedata.normalize("NFD", capital)[0]
    places = (_CHARACTERS.find(_TWINS.get(each, each)) for each in (capital, bare, "?"))
    return next(place for place in places if place >= 0)


def ink(lines: Sequence[str]) -> NDArray[np.bool_]:
    """The lit pixels of some lines of text. A character that the font lacks shows as "?"."""
    width = max(map(len, lines))
    text = "".join(line.ljust(width) for line in lines)
    codes = np.array(list(map(_glyph_of, text)), np.intp).reshape(len(lines), width)
    cells = _GLYPHS[codes].transpose(0, 2, 1, 3)
    return cells.reshape(len(lines) * CELL_HEIGHT, width * CELL_WIDTH)


def write(frame: Frame, text: str, x: int, y: int, colour: Colour, scale: int = 1) -> None:
    """Draw text with its top left corner at (x, y); what falls outside the frame is cut off."""
    lit = ink(text.split("\n")).repeat(scale, 0).repeat(scale, 1)[max(0, -y) :, max(0, -x) :]
    x, y = max(0, x), max(0, y)
    area = frame[y : y + lit.shape[0], x : x + lit.shape[1]]
    area[lit[: area.shape[0], : area.shape[1]]] = colour


def write_centred(frame: Frame, text: str, x: int, y: int, colour: Colour, scale: int = 1) -> None:
    """Draw one line with the middle of its top edge at (x, y)."""
    write(frame, text, x - len(text) * CELL_WIDTH * scale // 2, y, colour, scale)
