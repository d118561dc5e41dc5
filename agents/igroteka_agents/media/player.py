"""An episode as a page. Its pictures are one video, so that they are small and stay in step."""

import base64
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import Env, Envs, native
from igroteka_agents.evaluation.matches import SEATS
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.games import changed_options, worded
from igroteka_agents.media.marks import marks
from igroteka_agents.media.pages import page, shipped
from igroteka_agents.media.sheet import Sheet
from igroteka_agents.media.video import seekable_mp4
from igroteka_agents.policies.interface import Estimates
from igroteka_agents.printable import printable

_SCRIPTS = "panel.js", "timeline.js", "film.js", "player.js"


@dataclass(frozen=True)
class Seat:
    name: str
    estimates: Sequence[Estimates] = ()  # before each step, of this seat's lane


def player_page(
    env: Env | Envs, replay: Replay, seats: Sequence[Seat], steps: Iterable[NDArray[Any]]
) -> str:
    """`steps` moves `env` through the replay, and gives the observations on the way."""
    game, sheet = native(env), Sheet(env, len(seats))
    has_scenes = game.display.screen.film_fps is not None  # a step plays out on a still board
    video = seekable_mp4(sheet.frames(steps), game.film_fps, mostly_still=has_scenes)
    count, sides = len(sheet.starts) - 1, [*SEATS] if len(seats) == 2 else [""]
    names = list(dict.fromkeys(seat.name for seat in seats))
    if len(seats) < game.task.players:
        sides = [SEATS[game.batch.games[0]["seat"]]]
        names.append(game.options["opponent"])
    actions = replay.actions[:count].reshape(count, len(seats), len(game.task.parts))
    rewards = replay.rewards[:count].reshape(count, len(seats))
    ended = bool(np.all(game.batch.finished()))
    distinct, said = np.unique(actions.reshape(-1, actions.shape[2]), axis=0, return_inverse=True)
    episode = {
        "task": game.task.name,
        "seed": str(replay.header.seed),  # too long for a number of JavaScript's
        "options": [worded({name: value}) for name, value in changed_options(env).items()],
        "ended": ended,
        "fps": game.film_fps,
        "starts": sheet.starts,
        "scenes": sheet.scenes,
        "screen": sheet.boxes[0],
        "numberBox": sheet.number_box,
        "parts": list(map(_part, game.task.part_names, game.task.parts)),
        "words": [printable(game.task.in_words(action)) for action in distinct.tolist()],
        "mainStat": game.task.main_stat,
        "seats": [
            _seat(seat, actions[:, lane], rewards[:, lane], sheet, lane, ended)
            | {"side": sides[lane], "said": said.reshape(count, len(seats))[:, lane].tolist()}
            for lane, seat in enumerate(seats)
        ],
    }
    body = Template(shipped("player.html")).substitute(
        episode=json.dumps(episode, separators=(",", ":")).replace("<", r"\u003c"),
        video=base64.b64encode(video).decode(),
    )
    title = f"{' against '.join(names)} on {game.task.name}"
    return page(title, body, "player.css", _SCRIPTS)


def _part(name: str, choices: Sequence[str]) -> dict[str, Any]:
    """Words with which all its choices begin, as `dart` in `dart 1`, are left to its name."""
    shared = os.path.commonprefix(list(choices)).rpartition(" ")[0]  # noqa: RUF071
    repeated = f"{shared} " if shared and name.startswith(shared) else ""
    return {"name": name, "choices": [choice.removeprefix(repeated) for choice in choices]}


def _seat(
    seat: Seat, actions: NDArray[Any], rewards: NDArray[Any], sheet: Sheet, lane: int, ended: bool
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
        "marks": marks(rewards, stats, ended and not lane),
    }


def _brief(numbers: Any) -> list[float]:
    """Whole numbers stay whole, and others keep six digits."""
    finite = np.nan_to_num(np.asarray(numbers, float)).tolist()
    return [int(x) if x.is_integer() and abs(x) < 2**53 else float(f"{x:.6g}") for x in finite]
