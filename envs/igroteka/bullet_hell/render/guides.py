"""What the first screens say."""

from collections.abc import Callable

from igroteka.bullet_hell.names import STAGE_NAMES
from igroteka.bullet_hell.patterns.library import CARDS
from igroteka.bullet_hell.pilots import CREW_NAMES
from igroteka.bullet_hell.tables import DODGE_FRAMES, SECOND
from igroteka.engine.levels import GENERATED
from igroteka.kit import Guide, Options
from igroteka.viewer.guide import Pick

_TEAMS = {
    "barrier": "Reimu and Yukari: homing shots, and the smallest hitbox.",
    "magic": "Marisa and Alice: missiles and a beam. They gather items from afar.",
    "scarlet": "Sakuya and Remilia: a wide fan. They graze from afar.",
    "ghost": "Youmu and Yuyuko: the strongest shot, and spare bombs.",
}
_MODES = {
    "stage": "One stage and its boss.",
    "night": "The whole game: six stages before the dawn.",
    "spell": "Practise one card, with one life and no bombs.",
    "extra": "The extra stage, which has one difficulty.",
}
_TEAM = Pick("team", {name: _TEAMS.get(name, "One character alone.") for name in CREW_NAMES})
_CARDS = {GENERATED: "A new pattern every time.", **dict.fromkeys(CARDS, "")}
_MOVES = (("arrows", "move"), ("shift", "focus: go slowly"))
_MENU = (("P, esc", "pause"), ("R", "in a pause: restart"), ("Q", "in a pause: quit"))
_COLOUR = (255, 208, 100)


def _in(*modes: str) -> Callable[[Options], bool]:
    return lambda options: options["mode"] in modes


DODGE = Guide(
    title="Bullet hell: dodge",
    goal=(
        f"Stay alive for {DODGE_FRAMES // SECOND} seconds, with one life and no weapon. Only the "
        "dot at your centre can be hit: hold Shift to see it."
    ),
    keys=(*_MOVES, *_MENU),
    pad="stick moves, X or a shoulder focuses, start pauses",
    picks=(Pick("difficulty"), Pick("team", CREW_NAMES), Pick("card", _CARDS)),
    colour=_COLOUR,
)
GAME = Guide(
    title="Bullet hell",
    goal=(
        "Shoot your way to the boss and break her spell cards. Only the dot at your centre can be "
        "hit: hold Shift to see it. Win a card with no death and no bomb to capture its bonus."
    ),
    keys=(*_MOVES, ("Z", "shoot"), ("X", "bomb"), *_MENU),
    pad="stick moves, A shoots, B bombs, X or a shoulder focuses",
    picks=(
        Pick("mode", _MODES),
        _TEAM,
        Pick("difficulty", when=_in("stage", "night", "spell")),
        Pick("stage", STAGE_NAMES, when=_in("stage")),
        Pick("card", _CARDS, when=_in("spell")),
        Pick("final", label="last stage", when=_in("night")),
    ),
    colour=_COLOUR,
    running=True,
)
