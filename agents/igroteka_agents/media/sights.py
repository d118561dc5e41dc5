"""What an agent sees, as pictures, where its observation is an image or has a map."""

import colorsys
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import Env, Envs, Frame, native, spaces_of

_GOLDEN = 0.618034  # of a turn between the hues of two codes, so that no two are alike
_EMPTY = 24, 24, 28
_ALIKE = "like cells have like colours"


def sights(env: Env | Envs, observation: NDArray[Any]) -> dict[str, Frame]:
    """Of one lane's observation, by caption. An image with six channels is two pictures."""
    game, space = native(env), spaces_of(env)[0]
    if game.observation_map is not None:
        name, shape, _ = game.observation_map
        cells = observation[game.observation_layout[name]].reshape(shape)
        return {f"{name}; {_ALIKE}": _cells(cells)}
    if observation.ndim not in (2, 3) or game.observation_list or min(observation.shape[:2]) < 2:
        return {}
    low, high = (np.atleast_3d(getattr(space, end)).astype(float) for end in ("low", "high"))
    shades = 255 * (np.atleast_3d(observation) - low) / np.maximum(high - low, 1e-9)
    shades, channels = shades.clip(0, 255).round().astype(np.uint8), low.shape[2]
    if channels not in (1, 3, 6):
        return {f"its cells; {_ALIKE}": _cells(shades)}
    if channels == 6:
        names = list(game.observation_layout)
        names = names if len(names) == 2 else ["channels 1 to 3", "channels 4 to 6"]
        return dict(zip(names, np.split(shades, 2, axis=2), strict=True))
    panes = game.batch.observation.panes or {"the image": slice(None)}
    return {name: shades[:, part].repeat(3 // channels, axis=2) for name, part in panes.items()}


def _cells(cells: NDArray[Any]) -> Frame:
    """Like cells get like colours: by their code, or by which of their channels are set."""
    rows = np.packbits(cells > 0, axis=2) if cells.ndim == 3 else cells[..., None].astype(int)
    kinds, places = np.unique(rows.reshape(-1, rows.shape[2]), axis=0, return_inverse=True)
    codes = [kind[0] if cells.ndim == 2 else kind.any() * zlib.crc32(kind) for kind in kinds]
    return np.array([_colour(int(code)) for code in codes], np.uint8)[
        places.reshape(rows.shape[:2])
    ]


def _colour(code: int) -> tuple[float, ...]:
    shares = colorsys.hsv_to_rgb(code * _GOLDEN % 1, 0.25 + 0.2 * (code % 3), 0.95 - code % 2 / 3)
    return tuple(255 * each for each in shares) if code else _EMPTY
