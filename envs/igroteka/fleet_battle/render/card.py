"""The card beside the table: all about one unit, or about a row that is not a unit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from igroteka.fleet_battle.catalogue import KINDS, SHIPS
from igroteka.fleet_battle.render import facts
from igroteka.fleet_battle.render.facts import LABELS, Match
from igroteka.fleet_battle.render.icons import stamp
from igroteka.fleet_battle.render.layout import (
    BAD,
    FOOT_TOP,
    GOLD,
    GOOD,
    GREY,
    LINE,
    MARGIN,
    PANEL_TOP,
    SHIELD,
    STRIPE,
    WHITE,
    WIDTH,
    fill,
)
from igroteka.fleet_battle.render.lettering import (
    RIGHT,
    Piece,
    figure,
    words,
    write,
    write_paragraphs,
)
from igroteka.fleet_battle.state import ROUNDS, Counts, Kind
from igroteka.kit import Frame, Records
from igroteka.viewer.text import Colour

EDGE = 846
_LEFT, _WIDTH = EDGE + MARGIN, WIDTH - EDGE - 2 * MARGIN
_TOP, _BOTTOM = PANEL_TOP + 10, FOOT_TOP - 2
_ICON = 78

_HELP = (
    words("Shares divide your money among ships. All your ships fight."),
    words(
        f"A battle has up to {ROUNDS} rounds. Each unit fires at a random foe, whose shield takes "
        "what it can and the armour the rest. Shields are whole again every round."
    ),
    [("x3", GOOD), *words("is rapid fire: on average, 3 shots a round at a fleet of that kind.")],
    [("▲", GOOD), *words("has rapid fire against a foe here.")],
    [("▼", BAD), *words("a foe here has it against this ship.")],
    [("◆", SHIELD), *words("a full shield takes a whole shot. Several in one round wear it down.")],
)


class Subject(NamedTuple):
    """The unit that is being looked at."""

    kind: int
    colour: Colour
    opponents: Counts  # by kind; not 0 for those that it may meet
    dealt: Colour  # of its rapid fire, which is good news or bad
    taken: Colour


def draw_note(frame: Frame, title: str, paragraphs: Sequence[Sequence[Piece]]) -> None:
    _begin(frame, title, GOLD)
    write_paragraphs(frame, paragraphs, _LEFT, _TOP + 36, _WIDTH, _BOTTOM - _TOP - 36)


def draw_help(frame: Frame) -> None:
    draw_note(frame, "How it works", _HELP)


def draw_card(frame: Frame, kinds: Records[Kind], subject: Subject) -> None:
    unit, colour = subject.kind, subject.colour
    _begin(frame, LABELS[unit].capitalize(), colour)
    stamp(frame, unit, _LEFT + _WIDTH - _ICON // 2, _TOP + _ICON // 2, colour, _ICON)
    figures = facts.figures(kinds[unit])
    if unit >= SHIPS:
        del figures["Cargo"]
    for i, (name, value) in enumerate(figures.items()):
        x, y = _LEFT + 154 * (i // 3), _TOP + 32 + LINE * (i % 3)
        write(frame, name, x, y, GREY)
        write(frame, figure(value, 7 if i >= 3 else 6), x + 134, y, WHITE, RIGHT)
    top = _TOP + 38 + 3 * LINE
    write_paragraphs(frame, describe(kinds, subject), _LEFT, top, _WIDTH, _BOTTOM - top)


def describe(kinds: Records[Kind], subject: Subject) -> list[list[Piece]]:
    """Its traits, and whom it is good and bad against. Its opponents come first, in white."""
    unit, foes = subject.kind, subject.opponents
    others = sorted(range(KINDS), key=lambda other: not foes[other])
    dealt = {other: facts.match(kinds, unit, other) for other in others}
    taken = {other: facts.match(kinds, other, unit) for other in others}
    lists = (
        ("▲ Rapid fire against:", subject.dealt, _rapid(dealt)),
        ("▼ Rapid fire from:", subject.taken, _rapid(taken)),
        ("◆ Its shot is stopped by the shield of:", SHIELD, _stopped(dealt)),
        ("◆ Its shield stops a shot of:", SHIELD, _stopped(taken)),
    )
    paragraphs = [words(trait, GOLD) for trait in facts.traits(kinds[unit])]
    for heading, colour, named in lists:
        items = [
            (text + "," * (i < len(named)), WHITE if foes[other] else GREY)
            for i, (other, text) in enumerate(named.items(), 1)
        ]
        paragraphs.append(words(heading, colour) + (items or [("none", GREY)]))
    return paragraphs


def _rapid(matches: Mapping[int, Match]) -> dict[int, str]:
    return {
        other: f"{LABELS[other]} x{figure(match.rapid_fire)}"
        for other, match in matches.items()
        if match.rapid_fire > 1
    }


def _stopped(matches: Mapping[int, Match]) -> dict[int, str]:
    return {other: LABELS[other] for other, match in matches.items() if match.stopped}


def _begin(frame: Frame, title: str, colour: Colour) -> None:
    fill(frame, EDGE, PANEL_TOP, WIDTH - EDGE, FOOT_TOP - PANEL_TOP, STRIPE)
    write(frame, title, _LEFT, _TOP, colour, size=3)
