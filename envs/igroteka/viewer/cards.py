"""The pictures that all games share: the first screen, and the card over a halted game."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from igroteka.viewer.guide import spoken
from igroteka.viewer.menu import Menu
from igroteka.viewer.scoreboard import UNSAVED, Scoreboard, figure
from igroteka.viewer.text import CELL_HEIGHT, CELL_WIDTH, Colour, write, write_centred

if TYPE_CHECKING:
    from igroteka.viewer.screen import Frame

WIDTH, HEIGHT = 960, 540

_WHITE, _GREY, _RED, _NIGHT = (240, 240, 240), (156, 160, 180), (255, 110, 100), (12, 12, 24)
_LETTER, _LINE = 2 * CELL_WIDTH, 22  # pixels
_MARGIN, _PADDING, _GAP = 28, 14, 12
_LEFT_WIDTH = 500
_PANELS_TOP, _PANELS_BOTTOM = 156, 472
_HEADING = 36  # from a panel's top to its first line
_MOSAIC = 20  # the side of a square of the backdrop


def backdrop_of(frame: Frame) -> Frame:
    """A dim mosaic in the colours of a game's picture."""
    rows, columns = (
        np.linspace(0, side - 1, 4 * whole // _MOSAIC).astype(int)
        for side, whole in zip(frame.shape, (HEIGHT, WIDTH), strict=False)
    )
    squares = frame[rows][:, columns].reshape(len(rows) // 4, 4, -1, 4, 3).mean((1, 3))
    dimmed: Frame = (0.22 * squares + _NIGHT).astype(np.uint8)
    return dimmed.repeat(_MOSAIC, 0).repeat(_MOSAIC, 1)


def first_screen(backdrop: Frame, menu: Menu, board: Scoreboard, quit_key: str) -> Frame:
    frame, guide = backdrop.copy(), board.guide
    write(frame, guide.title, _MARGIN + 3, 25, (0, 0, 0), 5)
    write(frame, guide.title, _MARGIN, 22, guide.colour, 5)
    _paragraph(frame[:_PANELS_TOP, _MARGIN:-_MARGIN], guide.goal, 78, _WHITE)

    body = frame[_PANELS_TOP:_PANELS_BOTTOM, _MARGIN:-_MARGIN]
    left, right = body[:, :_LEFT_WIDTH], body[:, _LEFT_WIDTH + _GAP :]
    if menu.rows:
        height = _HEADING + _LINE * (len(menu.rows) + 2) + 6
        _draw_choices(_panel(left[:height], "choose", guide.colour), menu, guide.colour)
        left = left[height + _GAP :]
    _draw_scores(_panel(left, guide.heading, guide.colour), board)
    if guide.keys:
        _draw_keys(_panel(right, "keys", guide.colour), guide.keys)

    if guide.pad:
        write_centred(frame, f"gamepad: {guide.pad}", WIDTH // 2, 483, _GREY, 2)
    hint = (
        "arrows: choose     " * bool(menu.rows) + f"enter: play     p: pause     {quit_key}: quit"
    )
    write_centred(frame, hint, WIDTH // 2, 511, guide.colour, 2)
    return frame


def with_card(frame: Frame, news: Sequence[str], offers: Sequence[str], colour: Colour) -> Frame:
    """A copy of a frame with some lines on a dark card, and under them what keys will do."""
    frame = frame.copy()
    lines = [*news, *offers]
    height, width = frame.shape[:2]
    longest = max(map(len, lines)) + 3
    scale = 2 if longest * _LETTER <= width and (len(lines) + 2) * _LINE <= height else 1
    line = _LINE * scale // 2
    card_height = len(lines) * line + (3 + bool(news)) * line // 3
    top = max((height - card_height) // 2, 0)
    left = max((width - longest * CELL_WIDTH * scale) // 2, 0)
    card = frame[top : top + card_height, left : width - left]
    card //= 8
    card[[0, -1]] = card[:, [0, -1]] = colour
    for place, text in enumerate(lines):
        offer = place >= len(news)
        y = place * line + (2 + (offer and bool(news))) * line // 3
        write_centred(card, text, card.shape[1] // 2, y, _WHITE if offer else colour, scale)
    return frame


def _panel(area: Frame, heading: str, colour: Colour) -> Frame:
    """Darkens an area and heads it. Returns the part that is left to write in."""
    area //= 2
    area[:2] = colour
    write(area, heading, _PADDING, 11, colour, 2)
    return area[_HEADING - 4 : -4, _PADDING - 6 : 6 - _PADDING]


def _put(area: Frame, text: str, line: int, colour: Colour, column: int = 0) -> None:
    """A whole line or none."""
    if line * _LINE + 2 * CELL_HEIGHT + 4 <= len(area):
        write(area, text, 6 + column * _LETTER, 4 + line * _LINE, colour, 2)


def _columns(area: Frame) -> int:
    return int(area.shape[1] // _LETTER - 1)


def _paragraph(area: Frame, text: str, top: int, colour: Colour) -> None:
    most = (len(area) - top + 6) // _LINE
    lines = textwrap.wrap(text, _columns(area), max_lines=max(most, 1), placeholder="...")
    for place, line in enumerate(lines):
        write(area, line, 0, top + place * _LINE, colour, 2)


def _draw_choices(area: Frame, menu: Menu, colour: Colour) -> None:
    labels = [(pick.label or spoken(pick.option))[:16] for pick in menu.rows]
    start = max(map(len, labels)) + 1
    room = _columns(area) - start - 3
    for row, pick in enumerate(menu.rows):
        value, here = menu.shown(pick)[-room:], row == menu.row
        if here:
            area[row * _LINE : (row + 1) * _LINE] = np.array(colour) // 4
            _put(area, f"<{'':{room + 1}}>", row, colour, start)
        _put(area, labels[row], row, _WHITE if here else _GREY)
        _put(area, value.center(room + 1), row, _WHITE, start + 1)
    _paragraph(area[:, 6:], menu.note(), len(menu.rows) * _LINE + 6, _GREY)


def _draw_scores(area: Frame, board: Scoreboard) -> None:
    lines = [(UNSAVED, _RED)] if board.memory.trouble else []
    lines += [(text, _WHITE) for text in board.standing()]
    width = _columns(area) - len("2000-01-01") - 4
    for place, score in enumerate(board.best, 1):
        lines.append((f"{place:>2}. {figure(score.score):<{width}}{score.date}", _WHITE))
    empty = "none yet" if board.ranks else "kept when you play against a bot"
    for place, (text, colour) in enumerate(lines or [(empty, _GREY)]):
        _put(area, text, place, colour)


def _draw_keys(area: Frame, rows: Sequence[Sequence[str]]) -> None:
    """A row's last cell may run on under the next columns."""
    start = 0
    for column in range(max(map(len, rows))):
        for line, row in enumerate(rows):
            if column < len(row):
                _put(area, row[column], line, _GREY if column else _WHITE, start)
        start += max((len(row[column]) for row in rows if column < len(row) - 1), default=0) + 2
