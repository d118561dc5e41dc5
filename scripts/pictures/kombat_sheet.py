"""Draw the manual's sheet of kombat's stuns, weapons and items."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import igroteka
from igroteka.kombat.tables import Control, Item, Stun, Weapon
from igroteka.viewer.screen import Frame
from igroteka.viewer.text import CELL_HEIGHT, write_centred

SHEET = Path(__file__).parents[2] / "docs" / "images" / "kombat-stuns.png"
WIDTH, HEIGHT, COLUMNS, GAP = 200, 156, 6, 2
LABEL = 2 * CELL_HEIGHT
TICKS = 10  # played before each picture

ROOM = """9 7
#%%#@#%%#
#.......$
%.......@
#.......$
%.......@
#.......$
#&&#!#&&#
1 3 0
7 3 180
1 1 0
7 5 180
"""
FEW_ITEMS = [(Item.MEDKIT, 3.6, 2.3), (Item.ARMOUR, 4.2, 5.2)]
ITEM_PLACES = [(3.2, 2.3), (3.7, 3.1), (3.7, 4.1), (3.2, 4.7)]


def picture(
    own: dict[str, Any],
    items: list[tuple[Item, float, float]] = FEW_ITEMS,
    fire: bool = False,
    seat: int = 0,
    reach: float = 3.0,
) -> Frame:
    """What a player observes, `reach` cells from the other."""
    lines = [str(len(items)), *(f"{kind.value} {x} {y}" for kind, x, y in items)]
    with tempfile.TemporaryDirectory() as folder:
        level = Path(folder) / "level.dat"
        level.write_text(ROOM + "\n".join(lines))
        size = {"pixel_width": WIDTH, "pixel_height": HEIGHT}
        duel: Any = igroteka.two_player_vec(
            "kombat", 1, level=str(level), obs_type="pixels", peek=False, frame_skip=1, **size
        )
    other = {"x": 1.5 + reach, "y": 3.5 - reach / 5, "heading": 160}
    scene = [{"x": 1.5, "y": 3.5, "heading": 0, **own}, other][:: -1 if seat else 1]
    duel.reset(seed=1, options=dict(zip(("left", "right"), scene, strict=True)))
    actions = np.zeros((2, len(Control)), np.int64)
    held = TICKS if own.get("weapon") in ("plasma", "rocket_launcher", "melee") else 1
    for tick in range(TICKS):
        actions[seat, Control.FIRE] = fire and tick >= TICKS - held
        observations = duel.step(actions)[0]
    return np.asarray(observations[seat])


def pictures() -> dict[str, Frame]:
    shown = {"no stun": picture({})}
    shown |= {stun.name: picture({"stun": stun.name.lower()}) for stun in Stun if stun}
    shown[Stun.SPIN.name] = picture({"stun": "spin", "heading": 150})  # nearly round again
    shown["magic"] = picture({"magic": True})
    shown["quad damage"] = picture({"weapon": "shotgun", "quad": True})
    for seat, name in enumerate(("drill", "tongs")):
        shown[name] = picture({"weapon": "melee"}, seat=seat, reach=1.4)
    for weapon in list(Weapon)[1:]:
        shown[weapon.name] = picture({"weapon": weapon.name.lower()}, fire=True)
    for first in range(0, len(Item), len(ITEM_PLACES)):
        kinds = list(Item)[first : first + len(ITEM_PLACES)]
        items = [(kind, x, y) for kind, (x, y) in zip(kinds, ITEM_PLACES, strict=False)]
        shown[f"items {kinds[0].value}-{kinds[-1].value}"] = picture({}, items, reach=6)
    shown["explosion"] = picture({"weapon": "rocket_launcher", "heading": -11}, fire=True)
    return shown


def labelled(name: str, frame: Frame) -> Frame:
    tile = np.pad(frame, ((LABEL, GAP), (GAP, GAP), (0, 0)))
    write_centred(tile, name.replace("_", " "), tile.shape[1] // 2, LABEL // 3, (255, 255, 255))
    return tile


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else SHEET
    tiles = [labelled(*entry) for entry in pictures().items()]
    sheet = np.vstack([np.hstack(tiles[i : i + COLUMNS]) for i in range(0, len(tiles), COLUMNS)])
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(sheet).save(path, optimize=True)
