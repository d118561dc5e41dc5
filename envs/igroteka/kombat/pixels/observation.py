"""The declaration of the `pixels` observation."""

import numpy as np
from gymnasium.spaces import Box

from igroteka.engine.observation import layout_of
from igroteka.kit import Observation, Options


def pixels(options: Options) -> Observation:
    # Importing the renderer builds its art, which users of the vector should not wait for.
    from igroteka.kombat.pixels.view import CHANNELS, write_pixels

    halves = ("view", "peek") if options["peek"] else ("view",)
    shape = (options["pixel_height"], options["pixel_width"], CHANNELS * len(halves))
    layout = layout_of(dict.fromkeys(halves, CHANNELS))
    return Observation(write_pixels, Box(0, 255, shape, np.uint8), layout)
