"""What the first screen says."""

from collections.abc import Sequence

from igroteka.kit import Guide
from igroteka.kombat.render.keyboard import COMMANDS, WEAPON_COMMANDS, Bindings, key_for
from igroteka.viewer.guide import Pick

_LEVELS = {
    "arena": "The usual level.",
    "duel": "A small level for a close fight.",
    "halls": "Rooms around a crossing.",
    "maze": "Corridors and corners.",
    "ring": "An empty room.",
    "random": "A new level for every match.",
}
_BOTS = {
    "idle": "A target for practice: it never moves or fires.",
    "random": "A bot that presses keys at random.",
    "easy": "A bot that is slow to react and aims badly.",
    "medium": "A bot that is a little slow and a little shaky.",
    "hard": "The best bot: it reacts at once and aims true.",
}
_SHORT = {
    "backspace": "bksp",
    "page down": "pg dn",
    "page up": "pg up",
    "right ": "r.",
    "left ": "l.",
}


def guide_of(bindings: Sequence[Bindings]) -> Guide:
    def row(label: str, command: str) -> tuple[str, ...]:
        return label, *(short_name(key_for(own, command)) for own in bindings)

    return Guide(
        title="kombat",
        goal=(
            "Frag the other player more often than you are fragged. Pick up weapons, armour, quad "
            "damage and magic on the way. A lone person may use either set of keys."
        ),
        keys=(
            ("", "left", "right"),
            *(row(command, command) for command in COMMANDS[: -len(WEAPON_COMMANDS)]),
            row("weapon 1", WEAPON_COMMANDS[0]),
            row("...to 7", WEAPON_COMMANDS[-1]),
            ("rebind", "F1", "F2"),
            ("speed", "- and +"),
        ),
        pad="stick moves, A fires, B strafes, the shoulders change weapon",
        picks=(
            Pick("level", _LEVELS),
            Pick("frag_limit", (1, 3, 5, 10, 20), "frags to win"),
            Pick("match_seconds", (60, 120, 300, 600), "seconds"),
        ),
        bots=_BOTS,
        colour=(255, 140, 60),
        unranked=frozenset({"render_view", "pixel_width", "pixel_height"}),
    )


def short_name(key: str) -> str:
    for long, short in _SHORT.items():
        key = key.replace(long, short)
    return key[:8]
