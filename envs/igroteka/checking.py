"""The contract suite: what every game must keep to, tried by playing it."""

import contextlib
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine import slips
from igroteka.engine.batch import Batch, Outputs
from igroteka.engine.kernels import Mode
from igroteka.engine.options import Options
from igroteka.engine.records import bytes_of
from igroteka.engine.task import Task
from igroteka.mistakes import BadValue
from igroteka.viewer.display import Display

GAMES = 16
SHORT_RUN = 40  # steps of the checks that compare two runs
CHECKS = {
    "bounds": "every index is inside its array",
    "outputs": "observations are within their bounds, and rewards and stats are finite",
    "masks": "masks are never empty, and bots keep to them",
    "whole": "observations and masks are written whole",
    "writing": "nothing but reset and step writes to a game, and nothing to the world",
    "lanes": "an episode is the same in any lane",
    "snapshots": "a snapshot brings back the observation and the future",
    "screen": "the screen draws, and changes nothing",
}

Actions = NDArray[np.int64]


def check(task: Task, steps: int, bounds: bool, options: Options) -> dict[str, Any]:
    types = [options["obs_type"]] if "obs_type" in options else list(task.observers)
    episodes = 0
    with _naming_stray_indices():
        for obs_type in types:
            trial = _Trial(task, {**options, "obs_type": obs_type}, bounds)
            episodes += trial.play(steps)
            trial.watch_writing()
            trial.compare_lanes()
        trial.draw()
    tried = {"bounds": bounds, "masks": task.has_masks or task.expert, "screen": task.screen}
    return {
        "task": task.id,
        "obs_types": types,
        "steps": len(types) * GAMES * steps,
        "episodes": episodes,
        "passed": [said for name, said in CHECKS.items() if tried.get(name, True)],
    }


@contextlib.contextmanager
def _naming_stray_indices() -> Iterator[None]:
    try:
        yield
    except IndexError as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = "uses an index that is outside its array, or negative"
        raise slips.slip(place.name, place.filename, place.lineno, cause) from error


class _Trial:
    """One type of observation. In a game for two, agents have both seats."""

    def __init__(self, task: Task, options: Options, bounds: bool) -> None:
        self._task, self._options, self._bounds = task, options, bounds
        self._random = np.random.default_rng(0)
        self._observe = self._batch().observation.write
        self._bots = task.bots or ([None] if task.expert else [])

    def play(self, steps: int) -> int:
        """Returns how many episodes ended."""
        batch, endings = self._started(), 0
        tables = _tables(batch)
        self._check_view(batch, batch.look().observations)
        for _ in range(steps):
            outputs = self._step(batch, self._actions(batch))
            ended = outputs.terminated | outputs.truncated
            endings += int(ended.sum()) // batch.seats
            self._check_view(batch, outputs.observations)
            self._check_view(batch, outputs.final_observations[ended])
            if not np.isfinite(outputs.rewards).all():
                raise _blame(self._task.step, "gives a reward that is NaN or infinite")
            for name in self._task.stat_names:
                if not np.isfinite(outputs.final_stats[name]).all():
                    raise _blame(self._task.layout.write_stats, f"makes {name} NaN or infinite")
        for name, table in _tables(batch).items():
            if table != tables[name]:
                raise BadValue(
                    f"{self._task.id} writes to world.{name}, which all games share: keep it in "
                    "the game's record, or work in world.scratch"
                )
        return endings

    def watch_writing(self) -> None:
        task, batch = self._task, self._started()
        questions: list[Any] = [(task.layout.write_stats, batch.stats), (task.mask, batch.masks)]
        questions += [
            (task.expert, lambda bot=bot: batch.expert_actions(bot)) for bot in self._bots
        ]
        for _ in range(SHORT_RUN):
            actions, before = self._actions(batch), batch.games.copy()
            batch.advance(Mode.BLIND, actions[:, None], batch.allocate(Mode.BLIND))
            before["steps"] += 1
            for name in ("steps", "seed", "noise_key", *["seat"] * (task.players - 1)):
                if (batch.games[name] != before[name]).any():
                    raise _blame(task.step, f"writes to game.{name}, which is the engine's")
            for function, ask in (*questions, (self._observe, batch.look)):
                with _unchanged(batch, function):
                    ask()
            self._check_whole(batch)
            batch.reset(None, None, np.random.default_rng, batch.finished())

    def compare_lanes(self) -> None:
        """The second batch has the same episodes in the opposite order, on two threads."""
        first, second, twin = self._started(), self._batch(threads=2), self._batch()
        second.reset(list(range(GAMES))[::-1], None, np.random.default_rng)
        order = np.arange(first.lanes).reshape(GAMES, -1)[::-1].ravel()
        for step in range(SHORT_RUN):
            actions = self._actions(first)
            if step % 10 == 5:
                twin = self._batch()
                restored = twin.set_state(first.get_state(None), None, None)
                self._expect(first.look(), restored, slice(None), "after a snapshot")
            outputs = self._step(first, actions)
            self._expect(outputs, self._step(second, actions[order]), order, "in another lane")
            if twin.started:
                self._expect(outputs, self._step(twin, actions), slice(None), "after a snapshot")

    def draw(self) -> None:
        if self._task.screen is None:
            return
        batch = self._started()
        screen = Display(batch).screen
        for _ in range(3):
            self._step(batch, self._actions(batch))
            with _unchanged(batch, self._task.screen):
                screen.draw(batch.games[0])

    def _batch(self, threads: int = 1) -> Batch:
        return Batch(self._task, GAMES, self._options, threads, self._task.players, self._bounds)

    def _started(self) -> Batch:
        batch = self._batch()
        batch.reset(0, None, np.random.default_rng)
        return batch

    def _step(self, batch: Batch, actions: Actions) -> Outputs:
        outputs = batch.allocate(Mode.SAME_STEP)
        batch.advance(Mode.SAME_STEP, actions[:, None], outputs)
        return outputs

    def _actions(self, batch: Batch) -> Actions:
        """A quarter of the lanes ignore the mask. A bot has half, as it reaches other states."""
        sizes, masks = batch.action_sizes, batch.masks()
        starts = np.cumsum([0, *sizes[:-1]])
        if not np.logical_or.reduceat(masks, starts, axis=1).all():
            raise _blame(self._task.mask, "allows no action in a game that is not over")
        scores = (
            self._random.random(masks.shape) + masks * (np.arange(batch.lanes) % 4 != 1)[:, None]
        )
        actions = np.column_stack([x.argmax(axis=1) for x in np.split(scores, starts[1:], axis=1)])
        if self._bots:
            bot = self._bots[self._random.integers(len(self._bots))]
            chosen = batch.expert_actions(bot).reshape(actions.shape)
            if ((chosen < 0) | (chosen >= sizes)).any():
                raise _blame(self._task.expert, "chooses an action that does not exist")
            if not np.take_along_axis(masks, chosen + starts, axis=1).all():
                raise _blame(self._task.expert, "chooses an action that is masked")
            actions[::2] = chosen[::2]
        return actions

    def _check_view(self, batch: Batch, observations: NDArray[Any]) -> None:
        space = batch.observation.space
        for lane, *place in np.argwhere(
            ~((space.low <= observations) & (observations <= space.high))
        ):
            self._check_whole(batch)
            at = tuple(place)
            raise _blame(
                self._observe,
                f"writes {observations[lane][at]:g} to {_element(batch, place)}, whose bounds "
                f"are {space.low[at]:g} to {space.high[at]:g}",
            )

    def _check_whole(self, batch: Batch) -> None:
        """Old data of two kinds must make no difference."""
        looks = [batch.allocate(Mode.LOOK) for _ in range(2)]
        for old, outputs in enumerate(looks):
            outputs.observations[:] = outputs.masks[:] = old
            batch.advance(Mode.LOOK, np.zeros((0, 1, len(batch.action_sizes)), np.int64), outputs)
        cure = "`out` holds old data, so set all of it, or begin with kit.clear(out)"
        same = looks[0].observations == looks[1].observations
        for _, *place in np.argwhere(~same & ~np.isnan(looks[0].observations)):
            raise _blame(self._observe, f"does not always set {_element(batch, place)}: {cure}")
        for _, action in np.argwhere(looks[0].masks != looks[1].masks):
            raise _blame(self._task.mask, f"does not always set out[{action}]: {cure}")
        if not np.isin(looks[0].masks, (0, 1)).all():
            raise _blame(self._task.mask, "must write only 0 and 1")

    def _expect(self, ours: Outputs, theirs: Outputs, order: Any, where: str) -> None:
        for name in ("observations", "masks", "rewards", "terminated", "final_stats"):
            if not np.array_equal(getattr(ours, name)[order], getattr(theirs, name)):
                raise BadValue(
                    f"an episode of {self._task.id} has other {name.replace('_', ' ')} {where}: "
                    "all that a game remembers must be in its record, and none of it in "
                    "world.scratch"
                )


def _blame(function: Any, cause: str) -> BadValue:
    return BadValue(f"{function.__name__}() {cause}")


@contextlib.contextmanager
def _unchanged(batch: Batch, function: Any) -> Iterator[None]:
    before = bytes_of(batch.games).copy()
    yield
    for offset in np.flatnonzero(bytes_of(batch.games) != before) % batch.games.itemsize:
        fields: Any = batch.games.dtype.fields
        name = max((x for x in fields if fields[x][1] <= offset), key=lambda x: fields[x][1])
        if name == "rng":
            raise _blame(
                function,
                "draws a random number, which only reset and step may: "
                "use kit.noise(game.noise_key, game.steps, 0)",
            )
        raise _blame(function, f"writes to game.{name}, which only reset and step may")


def _tables(batch: Batch) -> dict[str, bytes]:
    arrays = {name: x for name, x in batch.world._asdict().items() if isinstance(x, np.ndarray)}
    return {name: array.tobytes() for name, array in arrays.items() if name != "scratch"}


def _element(batch: Batch, place: list[Any]) -> str:
    """An element of an observation, as its author writes it."""
    if batch.observation.record is None:
        return f"out[{', '.join(map(str, place))}]"
    layout = batch.observation.layout
    return f"out.{next(name for name, part in layout.items() if place[0] < part.stop)}"
