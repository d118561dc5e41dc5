"""Reading `level.dat` files."""

import contextlib
import functools
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from numpy.typing import NDArray

from igroteka.engine.angles import DEGREE, TURN
from igroteka.engine.levels import GENERATED
from igroteka.engine.records import bytes_of
from igroteka.kit import blank_array
from igroteka.kombat.rules.space import build_wall, cell_index, wall_at
from igroteka.kombat.state import MAX_ITEMS, MAX_SIDE, STARTS, Arena, Level
from igroteka.kombat.tables import ITEM_KINDS
from igroteka.support import textfiles, user_files
from igroteka.support.mistakes import BadValue

DATA = Path(__file__).with_name("data")
BUILT_IN = ("arena", "duel", "halls", "maze", "ring")
FLOOR = ".0 "
TEXTURES = 8  # a wall's symbol chooses among them by its code point
DOS_ENCODING, WINDOWS_ENCODING = "cp866", "cp1251"
DOS_END = "\x1a"

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)", re.ASCII)


def load_levels(names: Sequence[str]) -> NDArray[Any]:
    """A record for each built-in name or path; the generated arena's stays blank."""
    levels = blank_array(Level, len(names))
    for row, name in zip(bytes_of(levels), names, strict=True):
        if name in BUILT_IN:
            row[:] = bytes_of(_built_in(name))
        elif name != GENERATED:
            row[:] = bytes_of(_read_level(name))
    return levels


def _read_level(path: str) -> NDArray[Any]:
    """The byte 255 is floor in DOS and a wall in Windows: only one reading may give a level."""
    text = user_files.read(path, DOS_ENCODING).partition(DOS_END)[0]
    if textfiles.UNSURE not in text:
        return parse_level(text, path)
    dos, readings = text.replace(textfiles.UNSURE, "\xa0"), []
    for encoding in (DOS_ENCODING, WINDOWS_ENCODING):
        with contextlib.suppress(ValueError):
            readings.append(parse_level(dos.encode(DOS_ENCODING).decode(encoding), path))
    if len(readings) != 1:
        line = text.partition(textfiles.UNSURE)[0].count("\n") + 1
        raise BadValue(
            f"{path}: line {line}: the byte 255 is a wall (\u044f) in {WINDOWS_ENCODING}, "
            f"and floor in {DOS_ENCODING}; save the file as UTF-8"
        )
    return readings[0]


@functools.cache
def _built_in(name: str) -> NDArray[Any]:
    return parse_level(textfiles.read_text(DATA / f"{name}.dat"), name)


def parse_level(text: str, source: str) -> NDArray[Any]:
    """An array of one level. A `ValueError` names the source, the line and the cause."""
    lines = _Lines(text, source)
    levels = blank_array(Level, 1)
    arena: Arena = levels[0].arena
    width, height = lines.numbers("the width and the height", 2)
    arena.width = lines.whole("the width", width, 1, MAX_SIDE)
    arena.height = lines.whole("the height", height, 1, MAX_SIDE)
    _read_grid(lines, levels[0])
    for i in range(STARTS):
        x, y, angle = lines.numbers(f"start {i + 1} of {STARTS} (x y angle)", 3)
        start = arena.starts[i]
        start.x, start.y = _place(lines, arena, f"start {i + 1}", x, y)
        start.heading = round(angle % 360 * DEGREE) % TURN
    (count,) = lines.numbers("the count of items", 1)
    arena.item_count = lines.whole("the count of items", count, 0, MAX_ITEMS)
    for i in range(arena.item_count):
        kind, x, y = lines.numbers(f"item {i + 1} of {arena.item_count} (number x y)", 3)
        arena.items.kind[i] = lines.whole("unknown item: its number", kind, 1, ITEM_KINDS)
        arena.items.x[i], arena.items.y[i] = _place(lines, arena, f"item {i + 1}", x, y)
    if lines.next_filled() is not None:
        lines.refuse(f"there are more lines than the count of items, {arena.item_count}, allows")
    return levels


class _Lines:
    def __init__(self, text: str, source: str) -> None:
        self._lines = text.partition(DOS_END)[0].removesuffix("\n").split("\n")
        self._source = source
        self._number = 0

    def refuse(self, cause: str) -> NoReturn:
        raise BadValue(f"{self._source}: line {self._number}: {cause}")

    def next_filled(self, row_width: int = -1) -> str | None:
        """The next line that is not blank. A row of spaces, though, is all floor."""
        while self._number < len(self._lines):
            line = self._lines[self._number]
            self._number += 1
            if line.strip() or line == " " * row_width != "":
                return line
        return None

    def expect(self, what: str, row_width: int = -1) -> str:
        line = self.next_filled(row_width)
        if line is None:
            self.refuse(f"the file ends before {what}")
        return line

    def numbers(self, what: str, count: int) -> list[float]:
        words = self.expect(what).split()
        if len(words) != count or not all(map(_NUMBER.fullmatch, words)):
            self.refuse(f"expected {what}, but found {' '.join(words)[:40]!r}")
        values = [float(word) for word in words]
        if not all(map(math.isfinite, values)):
            self.refuse(f"a number in {what} is too large")
        return values

    def whole(self, what: str, value: float, low: int, high: int) -> int:
        if not value.is_integer() or not low <= value <= high:
            large = "is too large: it " if value > high and "unknown" not in what else ""
            self.refuse(f"{what} {large}must be a whole number from {low} to {high}, not {value:g}")
        return int(value)


def _read_grid(lines: _Lines, level: Level) -> None:
    arena = level.arena
    width, height = int(arena.width), int(arena.height)
    for row in range(-1, height + 1):
        inside = 0 <= row < height
        symbols = _read_row(lines, row, width, height) if inside else "#" * width
        for column, symbol in enumerate(f"#{symbols}#", -1):
            if symbol not in FLOOR:
                build_wall(arena, column, row)
                level.textures[cell_index(arena, column, row)] = ord(symbol) % TEXTURES


def _read_row(lines: _Lines, row: int, width: int, height: int) -> str:
    line = lines.expect(f"row {row + 1} of {height}", width).replace("\xa0", " ")
    words = line.split()
    if len(words) == width and all(len(word) == 1 for word in words):
        line = "".join(words)
    line = line[:width] + line[width:].rstrip()
    if len(line) != width:
        fault = "short" if len(line) < width else "long"
        lines.refuse(f"row {row + 1} of {height} is too {fault}: {len(line)} cells, not {width}")
    if not line.isprintable():
        symbol = next(symbol for symbol in line if not symbol.isprintable())
        lines.refuse(f"row {row + 1} has the invisible character {symbol!r}")
    return line


def _place(lines: _Lines, arena: Arena, what: str, x: float, y: float) -> tuple[float, float]:
    """A whole number stands for the centre of that cell."""
    if not (0 <= x < arena.width and 0 <= y < arena.height):
        lines.refuse(f"{what} at ({x:g}, {y:g}) is outside the {arena.width}x{arena.height} grid")
    if wall_at(arena, int(x), int(y)):
        lines.refuse(f"{what} at ({x:g}, {y:g}) is inside a wall")
    return x + 0.5 * x.is_integer(), y + 0.5 * y.is_integer()
