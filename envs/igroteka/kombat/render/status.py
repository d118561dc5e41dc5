"""The status bar under each half."""

import functools
import math

import numpy as np

from igroteka.kit import Frame
from igroteka.kombat.render.layout import (
    BAR_HEIGHT,
    GREY,
    HALF_WIDTH,
    RED,
    SEAT_COLOURS,
    WHITE,
    YELLOW,
    announce,
)
from igroteka.kombat.rules.weapons import is_loaded
from igroteka.kombat.state import Game, Player
from igroteka.kombat.tables import FULL_HEALTH, Stun, Weapon

_PANELS = {  # left and right edges
    "ammo": (0, 76),
    "health": (76, 168),
    "arms": (168, 254),
    "": (254, 308),
    "armour": (308, 400),
    "frags": (400, HALF_WIDTH),
}
_METAL, _LIT_EDGE, _DARK_EDGE, _UNLIT = (66, 64, 62), (112, 110, 106), (28, 27, 26), (98, 96, 94)
_FIGURE_TOP, _LABEL_TOP = 7, 35
_ARMS_PITCH = 11

_FACE = (  # the left half, which is mirrored
    "...HHHH",
    ".HHHHHH",
    "HHHHHHH",
    "HHhhhhh",
    "Hhsssss",
    "Hs{brow}ss",
    "Hs{eye}ss",
    "Hsssssn",
    "Hsssssn",
    "Hs{cheek}ssnn",
    "hs{cheek}ssss",
    ".h{cheek}{mouth}",
    ".hhssss",
    "...hnnn",
)
_FACE_SCALE = 3
_FACE_COLOURS = {
    ".": _DARK_EDGE,
    "s": (222, 160, 118),
    "n": (176, 116, 82),
    "k": (40, 24, 16),
    "w": WHITE,
    "r": (190, 20, 16),
    "y": YELLOW,
}


def draw_bar(game: Game, seat: int) -> Frame:
    player, bar = game.players[seat], _blank_bar().copy()
    rounds = "-" if player.weapon == Weapon.MELEE else str(player.rounds[player.weapon])
    _figure(bar, "ammo", "*" if player.magic else rounds)
    _figure(bar, "health", f"{math.ceil(player.health)}%")
    _figure(bar, "armour", f"{math.ceil(player.armour)}%")
    _figure(bar, "frags", str(game.tallies[seat].frags))
    for weapon in Weapon:
        colour = WHITE if is_loaded(player, weapon) else _UNLIT
        x = _middle("arms") + (weapon - len(Weapon) // 2) * _ARMS_PITCH
        in_hand = weapon == player.weapon
        announce(
            bar, str(weapon + 1), x, 14 - 4 * in_hand, YELLOW if in_hand else colour, 1 + in_hand
        )
    face = _face(seat, *_features(player))
    top, left = (BAR_HEIGHT - face.shape[0]) // 2, _middle("") - face.shape[1] // 2
    bar[top : top + face.shape[0], left : left + face.shape[1]] = face
    return bar


def _middle(panel: str) -> int:
    return sum(_PANELS[panel]) // 2


def _figure(bar: Frame, panel: str, text: str) -> None:
    announce(bar, text, _middle(panel), _FIGURE_TOP, RED, 3)


@functools.cache
def _blank_bar() -> Frame:
    bar = np.full((BAR_HEIGHT, HALF_WIDTH, 3), _METAL, np.uint8)
    for name, (left, right) in _PANELS.items():
        panel = bar[:, left:right]
        panel[:2] = panel[:, :2] = _LIT_EDGE
        panel[-2:] = panel[:, -2:] = _DARK_EDGE
        if name:
            announce(bar, name, _middle(name), _LABEL_TOP, GREY, 1)
        else:
            panel[2:-2, 2:-2] = _DARK_EDGE
    return bar


def _features(player: Player) -> tuple[str, str, str, str]:
    """The brow, the eye, the cheek and the mouth."""
    cheek = "r" if player.health < FULL_HEALTH / 2 else "s"
    if player.dead_for:
        return "rrr", "kkk", "r", "rrkk"
    if player.pain:
        return "skk", "kkk", cheek, "kwww"
    if player.stun != Stun.NONE:
        return "www", "kww", cheek, "sskk"
    return "kkk", "yyy" if player.quad else "wwk", cheek, "skkk"


@functools.cache
def _face(seat: int, brow: str, eye: str, cheek: str, mouth: str) -> Frame:
    helmet = np.array(SEAT_COLOURS[seat])
    colours = _FACE_COLOURS | {"H": tuple(helmet * 3 // 4), "h": tuple(helmet // 2)}
    rows = [row.format(brow=brow, eye=eye, cheek=cheek, mouth=mouth) for row in _FACE]
    face = np.array([[colours[dot] for dot in row + row[::-1]] for row in rows], np.uint8)
    return face.repeat(_FACE_SCALE, 0).repeat(_FACE_SCALE, 1)
