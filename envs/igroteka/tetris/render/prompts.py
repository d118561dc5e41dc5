"""The pages around a game: the title with its question, and the table of records."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from igroteka.tetris.render.terminal import COLUMNS, Page
from igroteka.viewer.scoreboard import UNSAVED

if TYPE_CHECKING:
    from igroteka.viewer.menu import Menu
    from igroteka.viewer.scoreboard import Scoreboard

ROWS = 22

_TITLE = ("[ ]        ", "T E T R I S", "        [ ]")
_KEYS_A_COLUMN = 4


def title_page(menu: Menu, board: Scoreboard) -> Page:
    page, guide = Page(ROWS), board.guide
    page.put_centred(0, *_TITLE)
    page.put_centred(4, *textwrap.wrap(guide.goal, COLUMNS - 12))
    for place, (key, meaning) in enumerate((*guide.keys, ("P", "pause"))):
        column, row = divmod(place, _KEYS_A_COLUMN)
        page.put(7 + row, 6 + 36 * column, f"{key:<{(16, 4)[column]}}{meaning}")
    page.put_centred(12, f"PAD: {guide.pad}")
    if best := board.best[:1]:
        page.put_centred(14, f"THE RECORD: {best[0].score:.0f}  {best[0].name}".rstrip())
    if menu.rows:
        page.put_centred(17, f"YOUR LEVEL? (0-9) - {menu.shown(menu.rows[0])}_")
    page.put_centred(20, UNSAVED * bool(board.memory.trouble), "ENTER: PLAY    ESC: QUIT")
    return page


def records_page(board: Scoreboard) -> Page:
    page, columns = Page(ROWS), (*board.guide.details, board.guide.score)
    heading = "".join(f"{name:>10}" for name in columns)
    rows = [f"    {'NAME':<12}{heading}{'DATE':>13}   ", ""]
    for place, score in enumerate(board.best):
        figures = {**score.details, board.guide.score: score.score}
        cells = "".join(f"{figures.get(name, 0):>10.0f}" for name in columns)
        mark = "**" if place == board.place else ""
        rows.append(f"{place + 1:>2}. {score.name:<12}{cells}{score.date:>13} {mark:2}")
    page.put_centred(0, "R E C O R D S")
    page.put_centred(2, *rows)
    if board.latest is not None:
        page.put_centred(16, f"YOUR {board.guide.score}: {board.latest.score:.0f}")
    page.put_centred(18, "ANOTHER GAME? _", "", UNSAVED * bool(board.memory.trouble))
    page.put_centred(21, "ENTER: YES    M: FIRST SCREEN    ESC: NO")
    return page
