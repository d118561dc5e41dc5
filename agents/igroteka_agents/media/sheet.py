"""The video of a page: the screen and what the seats see, side by side, over a frame's number.

A browser cannot be trusted to say which frame it has drawn, so each frame says so itself.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import Env, Envs, Frame, native
from igroteka_agents.media.sights import sights
from igroteka_agents.media.video import Numbered, magnified

BLOCK = 16  # pixels that the codec treats together; pictures lie a block apart
BITS = 24  # of a number, a block each, after a white and a black one

_SCREEN_SIDE, _SIGHT_SIDE = 400, 160  # what is smaller is magnified, as a video blurs colours

Box = list[int]  # left, top, width, height


class Sheet:
    """It notes what each step showed, as its frames are taken."""

    def __init__(self, env: Env | Envs, seats: int) -> None:
        self._env, self._seats = env, seats
        self.boxes: list[Box] = []  # the screen's, then the sights'
        self.captions: list[str] = []  # of one seat's sights
        self.number_box: Box = []
        self.starts: list[int] = []  # the first frame that shows the game after each step
        # For a step that plays out, as a battle does: its first frame, and that of its result.
        self.scenes: dict[int, list[int]] = {}
        self.stats: dict[str, list[NDArray[Any]]] = {}  # by step and seat
        self.waiting: list[NDArray[np.bool_]] = []  # likewise, in a game in turns

    def frames(self, steps: Iterable[NDArray[Any]]) -> Iterator[Numbered]:
        """With their numbers. Repeats within a step are left out, which halves a raid's frames."""
        game, count, seen = native(self._env), 0, list[Frame]()
        for step, observations in enumerate(steps):
            before, seen = seen, self._sights(observations)
            pictures: list[int] = []  # the number of each new one
            shown, held = None, count
            for frame in game.film():
                if frame is not shown:
                    if shown is not None:  # what led up to this step was played from the last
                        yield pictures[-1], self._joined(shown, before or seen, pictures[-1])
                    shown = frame
                    pictures.append(count)
                count += 1
            assert shown is not None
            yield pictures[-1], (sheet := self._joined(shown, seen, pictures[-1]))
            self.starts.append(pictures[-1])
            if step and len(pictures) > 1:
                self.scenes[step - 1] = [held, pictures[-2]]
            self.waiting.append(game.batch.waiting())
            for name, values in game.episode_stats().items():
                self.stats.setdefault(name, []).append(np.array(values).ravel())
        yield count, sheet  # so that the middle of the last step lies within the video

    def sights_of(self, lane: int) -> list[dict[str, Any]]:
        boxes = self.boxes[1 + lane * len(self.captions) :]
        return [{"caption": x, "box": box} for x, box in zip(self.captions, boxes, strict=False)]

    def _sights(self, observations: NDArray[Any]) -> list[Frame]:
        shape = native(self._env).batch.observation.space.shape
        seen = [sights(self._env, row) for row in observations.reshape(self._seats, *shape)]
        self.captions = list(seen[0])
        return [_at_least(picture, _SIGHT_SIDE) for own in seen for picture in own.values()]

    def _joined(self, screen: Frame, seen: list[Frame], number: int) -> Frame:
        pictures = [_at_least(screen, _SCREEN_SIDE), *seen]
        if not self.boxes:
            self._lay_out(pictures)
        boxes = [*self.boxes, self.number_box]
        width, height = (max(box[at] + box[at + 2] for box in boxes) for at in (0, 1))
        sheet = np.zeros((height, width, 3), np.uint8)
        for picture, box in zip([*pictures, _in_blocks(number)], boxes, strict=True):
            left, top, width, height = box
            sheet[top : top + height, left : left + width] = picture
        return sheet

    def _lay_out(self, pictures: list[Frame]) -> None:
        left, top = _past(pictures[0].shape[1]), 0
        self.boxes = [[0, 0, *pictures[0].shape[1::-1]]]
        for picture in pictures[1:]:
            self.boxes.append([left, top, *picture.shape[1::-1]])
            top += _past(len(picture))
        self.number_box = [0, _past(len(pictures[0])), (2 + BITS) * BLOCK, BLOCK]
        if self.number_box[2] > left:  # it would run into the sights
            self.number_box[1] = max(self.number_box[1], top)


def _in_blocks(number: int) -> Frame:
    """In Gray's code, in which one block changes from a frame to the next."""
    bits = np.array([1, 0, *((number ^ (number >> 1)) >> np.arange(BITS)[::-1]) & 1], np.uint8)
    return np.broadcast_to(255 * bits.repeat(BLOCK)[:, None], (BLOCK, len(bits) * BLOCK, 3))


def _past(side: int) -> int:
    return (side // BLOCK + 1) * BLOCK


def _at_least(picture: Frame, side: int) -> Frame:
    return magnified(picture, -(-side // max(picture.shape[:2])))
