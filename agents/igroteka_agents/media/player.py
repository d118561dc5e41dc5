"""An episode as a page. Its pictures are one video, so that they are small and stay in step."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import Env, Envs, Frame, native
from igroteka_agents.evaluation.matches import SEATS
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.games import changed_options, worded
from igroteka_agents.media.pages import page, shipped
from igroteka_agents.media.sights import sights
from igroteka_agents.media.video import Numbered, magnified, seekable_mp4
from igroteka_agents.policies.interface import Estimates
from igroteka_agents.printable import printable

MOST_MARKS = 20  # of large rewards, for a seat
LARGE = 1 / 3  # of the reward that is farthest from the usual one

_BLOCK = 16  # pixels that the codec treats together; pictures lie a block apart
_SCREEN_SIDE, _SIGHT_SIDE = 400, 160  # what is smaller is magnified, as a video blurs colours

Stats = dict[str, list[NDArray[Any]]]  # by step and seat


@dataclass(frozen=True)
class Seat:
    name: str
    estimates: Sequence[Estimates] = ()  # before each step, of this seat's lane


def player_page(
    env: Env | Envs, replay: Replay, seats: Sequence[Seat], steps: Iterable[NDArray[Any]]
) -> str:
    """`steps` moves `env` through the replay, and gives the observations on the way."""
    game, sheet = native(env), _Sheet(env, len(seats))
    has_scenes = game.display.screen.film_fps is not None  # a step plays out on a still board
    video = seekable_mp4(sheet.frames(steps), game.film_fps, mostly_still=has_scenes)
    count, sides = len(sheet.ends) - 1, [*SEATS] if len(seats) == 2 else [""]
    names = list(dict.fromkeys(seat.name for seat in seats))
    if len(seats) < game.task.players:
        sides = [SEATS[game.batch.games[0]["seat"]]]
        names.append(game.options["opponent"])
    actions = replay.actions[:count].reshape(count, len(seats), len(game.task.parts))
    rewards = replay.rewards[:count].reshape(count, len(seats))
    episode = {
        "task": game.task.name,
        "seed": str(replay.header.seed),  # too long for a number of JavaScript's
        "options": [worded({name: value}) for name, value in changed_options(env).items()],
        "ended": bool(np.all(game.batch.finished())),
        "fps": game.film_fps,
        "ends": sheet.ends,
        "screen": sheet.boxes[0],
        "parts": game.task.parts,
        "main_stat": game.task.main_stat,
        "seats": [
            _seat(seat, actions[:, lane], rewards[:, lane], sheet, lane) | {"side": sides[lane]}
            for lane, seat in enumerate(seats)
        ],
    }
    body = Template(shipped("player.html")).substitute(
        episode=json.dumps(episode, separators=(",", ":")).replace("<", r"\u003c"),
        video=base64.b64encode(video).decode(),
    )
    title = f"{' against '.join(names)} on {game.task.name}"
    return page(title, body, "player.css", ["panel.js", "timeline.js", "player.js"])


class _Sheet:
    """Lays the screen and what the seats see side by side, and notes what each step showed."""

    def __init__(self, env: Env | Envs, seats: int) -> None:
        self._env, self._seats = env, seats
        self.boxes: list[list[int]] = []  # left, top, width, height: the screen, then the sights
        self.ends: list[int] = []  # the frame that shows the game after each number of steps
        self.stats: Stats = {}
        self.waiting: list[NDArray[np.bool_]] = []  # by step and seat, in a game in turns

    def frames(self, steps: Iterable[NDArray[Any]]) -> Iterator[Numbered]:
        """With their numbers. Repeats within a step are left out, which halves a raid's frames."""
        game, count = native(self._env), 0
        for observations in steps:
            rows = observations.reshape(self._seats, *game.batch.observation.space.shape)
            seen = [_at_least(x, _SIGHT_SIDE) for row in rows for x in sights(self._env, row)]
            shown, repeated = None, False
            for frame in game.film():
                if not (repeated := frame is shown):
                    shown, sheet = frame, self._joined([_at_least(frame, _SCREEN_SIDE), *seen])
                    yield count, sheet
                count += 1
            if repeated:  # the player learns of a step's end from its last frame
                yield count - 1, sheet
            self.ends.append(count - 1)
            self.waiting.append(game.batch.waiting())
            for name, values in game.episode_stats().items():
                self.stats.setdefault(name, []).append(np.array(values).ravel())

    def sights_of(self, lane: int) -> list[list[int]]:
        each = (len(self.boxes) - 1) // self._seats
        return self.boxes[1 + lane * each :][:each]

    def _joined(self, pictures: list[Frame]) -> Frame:
        if not self.boxes:
            left, top = _past(pictures[0].shape[1]), 0
            self.boxes = [[0, 0, *pictures[0].shape[1::-1]]]
            for picture in pictures[1:]:
                self.boxes.append([left, top, *picture.shape[1::-1]])
                top += _past(len(picture))
        if len(pictures) == 1:
            return pictures[0]
        width, height = (max(box[at] + box[at + 2] for box in self.boxes) for at in (0, 1))
        sheet = np.zeros((height, width, 3), np.uint8)
        for picture, (left, top, width, height) in zip(pictures, self.boxes, strict=True):
            sheet[top : top + height, left : left + width] = picture
        return sheet


def _past(side: int) -> int:
    return (side // _BLOCK + 1) * _BLOCK


def _at_least(picture: Frame, side: int) -> Frame:
    return magnified(picture, -(-side // max(picture.shape[:2])))


def _seat(
    seat: Seat, actions: NDArray[Any], rewards: NDArray[Any], sheet: _Sheet, lane: int
) -> dict[str, Any]:
    stats = {name: np.array(values)[:, lane] for name, values in sheet.stats.items()}
    estimates = seat.estimates[: len(actions)]
    values = [each.values for each in estimates if each.values is not None]
    return {
        "name": printable(seat.name),
        "actions": [
            None if waiting[lane] else action
            for action, waiting in zip(actions.tolist(), sheet.waiting, strict=False)
        ],
        "rewards": _brief(np.append(0, rewards)),
        "returns": _brief(np.append(0, rewards).cumsum()),
        "stats": {name: _brief(column) for name, column in stats.items()},
        "chances": [
            np.nan_to_num(1000 * x.probabilities).round().astype(int).tolist() for x in estimates
        ],
        "values": _brief(values),
        "sights": sheet.sights_of(lane),
        "marks": marks(rewards, stats),
    }


def _brief(numbers: Any) -> list[float]:
    """Whole numbers stay whole, and others keep six digits."""
    finite = np.nan_to_num(np.asarray(numbers, float)).tolist()
    return [int(x) if x.is_integer() and abs(x) < 2**53 else float(f"{x:.6g}") for x in finite]


def marks(rewards: NDArray[Any], stats: dict[str, NDArray[Any]]) -> dict[int, str]:
    """`gain`, `loss` or `death`, by the number of steps after which it has happened."""
    found = {}
    if len(rewards):
        unusual = np.abs(rewards - np.median(rewards))
        least = max([LARGE * unusual.max(), *np.sort(unusual)[::-1][MOST_MARKS:][:1]])
        for step in np.flatnonzero((unusual > least) & (rewards != 0)).tolist():
            found[step + 1] = "gain" if rewards[step] > 0 else "loss"
    for name, column in stats.items():
        if name == "deaths" or name.startswith("death_"):
            found |= dict.fromkeys((np.flatnonzero(np.diff(column) > 0) + 1).tolist(), "death")
    return found
