"""The goal and the meaning of each tile: the column at the window's side, and the first screen."""

import functools

import numpy as np

from igroteka.kit import Frame, Guide
from igroteka.monster_land.render.tiles import FAINT, GOLDEN, INK, TILE, tile
from igroteka.monster_land.rules.travel import FARE
from igroteka.viewer.guide import Pick
from igroteka.viewer.text import write

WIDTH = 208
LEGEND_KEY = "l"

_GROUND, _RULE = (34, 32, 40), (70, 66, 78)
_FIRST_ROW = 78

_LAND = {  # by tile
    "traveller": "every step tires you",
    "gold": "walk onto it",
    "sunken_gold": "needs a boat",
    "land_gate": "opens when no gold is left",
    "river_gate": "a way out, past a serpent",
    "monster": "shows its strength",
    "serpent": "attacks boats: spear it",
    "trap": "hidden until it is sprung",
    "anchar": "stings; an axe fells it",
    "spring": "a sip gives strength",
    "wanderer": f"ferries you for {FARE} gold",
    "base": "stores items",
    "water": "drowns you without a boat",
    "rock": "hurts if you walk into it",
    "unseen": "anything may lie there",
}
_ITEMS = {
    "axe": "fells anchars; +1 in fights",
    "sword": "+2 in a fight",
    "spear": "for serpents; +3 in a fight",
    "helmet": "hides you from one monster",
    "jacket": "takes one storm or one rock",
    "boots": "steps cost no strength",
    "key": "disarms one trap",
    "map": "shows all gold and items",
    "bomb": "blasts a rock; may go off",
    "oar": "holds against the stream",
    "boat": "floats; heavy on land",
}

GUIDE = Guide(
    title="Monster Land",
    goal=(
        "Gather gold and get out alive. The land gate opens when no gold is left in the land: that "
        "is the win. The river gate is always open to a boat that gets past its serpent."
    ),
    keys=(
        ("Q W E", ""),
        ("A   D", "step, or arrows"),
        ("Z X C", ""),
        ("S", "wait"),
        ("digits", "choices"),
        ("letter", "take an item"),
        ("+ shift", "put it down"),
        ("L", "legend of items"),
    ),
    picks=(
        Pick("sight", {2: "Gold and monsters are seen two cells away.", 4: "", 20: "All is seen."}),
        Pick("strength", (10.0, 20.0, 30.0), "your strength"),
        Pick("monster_strength", (0.5, 1.0, 1.5), "monsters' might"),
        Pick("day_length", {None: "", 40: "Monsters are fiercer by night."}, "day and night"),
    ),
    colour=GOLDEN,
    score="gold_out",
    points=lambda stats: stats["gold_out"] or None,
)


@functools.cache
def column(height: int, of_items: bool) -> Frame:
    frame = np.full((height, WIDTH, 3), _GROUND, np.uint8)
    write(frame, "gather gold and\nget out alive", 10, 8, GOLDEN, 2)
    frame[48, 8:-8] = _RULE
    write(frame, "items" if of_items else "the land", 10, 56, INK, 2)
    other = f"{LEGEND_KEY}: {'the land' if of_items else 'items'}"
    write(frame, f"{other:>11}", WIDTH - 76, 62, FAINT)
    entries = _ITEMS if of_items else _LAND
    pitch = (height - _FIRST_ROW) // len(entries)
    for row, (name, meaning) in enumerate(entries.items()):
        top = _FIRST_ROW + row * pitch
        frame[top : top + TILE, 10 : 10 + TILE] = tile(name)
        write(frame, "you" if name == "traveller" else name.replace("_", " "), 42, top, INK, 2)
        write(frame, meaning, 42, top + 17, FAINT)
    return frame
