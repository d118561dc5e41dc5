"""The check of one type of observation."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.checking.faults import Faults
from igroteka.checking.twin import Difference, Twin
from igroteka.engine import kernels
from igroteka.engine.batch import Batch, Outputs
from igroteka.engine.compiling import Form
from igroteka.engine.kernels import Mode
from igroteka.engine.marks import is_ours
from igroteka.engine.options import Options
from igroteka.engine.records import bytes_of
from igroteka.engine.simulator import Simulator
from igroteka.engine.task import Task
from igroteka.support.mistakes import BadType, BadValue
from igroteka.viewer.display import Display

GAMES = 16
SHORT_RUN = 40  # steps of the checks that compare two runs
PYTHON_EVERY = 10  # after a short run, Python takes only one in so many steps
MOST_RESTARTS = 20  # after the game has raised

Actions = NDArray[np.int64]


class Trial:
    """In a game for two, agents have both seats."""

    def __init__(self, task: Task, options: Options, bounds: bool, faults: Faults) -> None:
        self._task, self._options, self._faults = task, options, faults
        self._random = np.random.default_rng(0)
        self._observe = Batch(task, 1, options, 1, task.players).observation.write
        self._bots = task.bots or ([None] if task.expert else [])
        functions = task.reset, task.step, self._observe, task.mask, task.write_stats, task.expert
        ours = [is_ours(function) for function in functions if function]
        self.has_users_code = not all(ours)
        tests_itself = task.safe and not any(ours)
        self._form: Form = "checked" if bounds and not tests_itself else "fast"

    def compiles(self) -> bool:
        """A kernel stops at its first function that does not, so then each is tried alone."""
        batch = self._batch()
        try:
            batch.reset(0, None, np.random.default_rng)
        except BadType as fault:
            self._faults.add(fault)
            for function, given in self._calls(batch):
                with self._faults.caught():
                    kernel = kernels.lone_kernel(self._task, function)
                    kernel.bind((batch.games, batch.world, *given), self._form)
            return False
        except Exception:  # `play` meets it again
            pass
        return True

    def _calls(self, batch: Batch) -> list[tuple[Any, tuple[Any, ...]]]:
        """Each function, with arguments like those that follow its game and its world."""
        task, out = self._task, batch.allocate(Mode.LOOK)
        moves = np.zeros((task.players, len(task.parts)), np.int64)
        calls = [
            (task.reset, ()),
            (task.step, (moves,)),
            (self._observe, (0, out.written_observations[0])),
            (task.mask, (0, out.masks[0])),
            (task.layout.write_stats, (0, out.written_stats[0])),
            (task.expert, (0, 0, moves[0])),
            (task.redraw, (0,)),
        ]
        return [(function, given) for function, given in calls if function]

    def play(self, steps: int) -> int:
        """Returns how many episodes ended."""
        batch = self._batch()
        tables, self._endings, self._left = _tables(batch), 0, steps
        self._twin = Twin(batch, self._batch(form="python")) if self.has_users_code else None
        for restart in range(MOST_RESTARTS):
            if self._left:
                with self._faults.caught():
                    self._play_from(batch, restart * GAMES)
        for name, table in _tables(batch).items():
            if table != tables[name]:
                cure = "keep it in the game's record, or work in world.scratch"
                shared = f"writes to world.{name}, which all games share"
                self._faults.add(BadValue(f"{self._task.id} {shared}: {cure}"))
        return self._endings

    def _play_from(self, batch: Batch, seed: int) -> None:
        self._check_view(batch, batch.reset(seed, None, np.random.default_rng).observations)
        if self._twin:
            self._expect_python(self._twin.after_reset(seed), "a reset")
        for step in range(self._left):
            self._left -= 1
            actions, due = self._actions(batch), step < SHORT_RUN or step % PYTHON_EVERY == 0
            if self._twin and due:
                self._twin.catch_up()
            if self._twin and due and self._task.expert:
                bot = self._bots[step % len(self._bots)]
                self._expect_python(self._twin.in_choice(bot), f"{step} steps")
            outputs = self._step(batch, actions)
            self._check_outputs(batch, outputs)
            if self._twin and due:
                self._expect_python(self._twin.after_step(actions, outputs), f"step {step + 1}")

    def _expect_python(self, difference: Difference | None, when: str) -> None:
        """Only the first is told, as the others may follow from it."""
        if difference is not None:
            what, compiled, own = difference
            cure = "" if self._task.safe else "; safe=False leaves arithmetic to the machine"
            told = f"after {when}, {what} is {compiled} when compiled, but {own} as Python{cure}"
            self._faults.add(BadValue(told))
            self._twin = None

    def _check_outputs(self, batch: Batch, outputs: Outputs) -> None:
        self._endings += int(outputs.ended.sum()) // batch.seats
        self._check_view(batch, outputs.observations)
        self._check_view(batch, outputs.final_observations[outputs.ended])
        if not np.isfinite(outputs.rewards).all():
            self._faults.blame(self._task.step, "gives a reward that is NaN or infinite")
        elif self._task.write_stats:  # the engine's own stats follow from the rewards
            for name in self._task.stat_names:
                if not np.isfinite(outputs.final_stats[name]).all():
                    self._faults.blame(self._task.write_stats, f"makes {name} NaN or infinite")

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
                    self._faults.blame(task.step, f"writes to game.{name}, which is the engine's")
            for function, ask in (*questions, (self._observe, batch.look)):
                with self._unchanged(batch, function):
                    ask()
            self._check_whole(batch)
            batch.reset(None, None, np.random.default_rng, batch.finished())

    def compare_lanes(self) -> None:
        """The second batch has the same episodes in the opposite order, on two threads."""
        if self._faults:  # most of them would show here again, under another cause
            return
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

    def redraw(self) -> None:
        """Those who may move must not be able to tell a root from their game."""
        batch = self._started()
        if self._task.secret_under(batch.options):
            return
        every = functools.partial(np.arange, batch.lanes)
        fair, privileged = (Simulator(batch, every, batch.lanes, x) for x in (False, True))
        for _ in range(0 if self._faults else SHORT_RUN):
            if change := self._change_in_roots(batch, privileged):
                cure = "hash a field that reset has drawn, for a root has another game.noise_key"
                self._faults.add(BadValue(f"new chance changes {change}: {cure}"))
            elif change := self._change_in_roots(batch, fair):
                self._faults.blame(self._task.redraw, f"changes {change}, which that seat observes")
            for _ in range(PYTHON_EVERY):
                self._step(batch, self._actions(batch))

    def _change_in_roots(self, batch: Batch, simulator: Simulator) -> str | None:
        simulator.clear()
        lanes = np.flatnonzero(~batch.waiting())
        seen, masks = simulator.observe(simulator.roots(lanes))
        if simulator.seats == 2:
            seen, masks = (x[np.arange(len(lanes)), lanes % 2] for x in (seen, masks))
        for _, *place in np.argwhere(seen != batch.look().observations[lanes])[:1]:
            return _element(batch, place)
        return "the mask" if (masks != batch.masks()[lanes]).any() else None

    def draw(self) -> None:
        if self._task.screen is None:
            return
        batch = self._started()
        screen = Display(batch).screen
        for _ in range(3):
            self._step(batch, self._actions(batch))
            with self._unchanged(batch, self._task.screen):
                screen.draw(batch.games[0])

    def _batch(self, threads: int = 1, form: Form | None = None) -> Batch:
        task = self._task
        return Batch(task, GAMES, self._options, threads, task.players, form or self._form)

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
            self._faults.blame(self._task.mask, "allows no action in a game that is not over")
        scores = (
            self._random.random(masks.shape) + masks * (np.arange(batch.lanes) % 4 != 1)[:, None]
        )
        actions = np.column_stack([x.argmax(axis=1) for x in np.split(scores, starts[1:], axis=1)])
        if self._bots:
            bot = self._bots[self._random.integers(len(self._bots))]
            chosen = batch.expert_actions(bot).reshape(actions.shape)
            if ((chosen < 0) | (chosen >= sizes)).any():
                self._faults.blame(self._task.expert, "chooses an action that does not exist")
                return actions
            if not np.take_along_axis(masks, chosen + starts, axis=1).all():
                self._faults.blame(self._task.expert, "chooses an action that is masked")
            actions[::2] = chosen[::2]
        return actions

    def _check_view(self, batch: Batch, observations: NDArray[Any]) -> None:
        space = batch.observation.space
        outside = np.argwhere(~((space.low <= observations) & (observations <= space.high)))
        if len(outside) and self._check_whole(batch):
            lane, *place = outside[0]
            at = tuple(place)
            self._faults.blame(
                self._observe,
                f"writes {observations[lane][at]:g} to {_element(batch, place)}, whose bounds "
                f"are {space.low[at]:g} to {space.high[at]:g}",
            )

    def _check_whole(self, batch: Batch) -> bool:
        """Old data of two kinds must make no difference. Tells whether that holds."""
        looks = [batch.allocate(Mode.LOOK) for _ in range(2)]
        for old, outputs in enumerate(looks):
            outputs.observations[:] = outputs.masks[:] = old
            batch.advance(Mode.LOOK, np.zeros((0, 1, len(batch.action_sizes)), np.int64), outputs)
        cure = "`out` holds old data, so set all of it, or begin with kit.clear(out)"
        same = looks[0].observations == looks[1].observations
        unset = np.argwhere(~same & ~np.isnan(looks[0].observations))
        for _, *place in unset[:1]:
            self._faults.blame(
                self._observe, f"does not always set {_element(batch, place)}: {cure}"
            )
        for _, action in np.argwhere(looks[0].masks != looks[1].masks)[:1]:
            self._faults.blame(self._task.mask, f"does not always set out[{action}]: {cure}")
        if not np.isin(looks[0].masks, (0, 1)).all():
            self._faults.blame(self._task.mask, "must write only 0 and 1")
        return not len(unset)

    def _expect(self, ours: Outputs, theirs: Outputs, order: Any, where: str) -> None:
        for name in ("observations", "masks", "rewards", "terminated", "final_stats"):
            if not np.array_equal(getattr(ours, name)[order], getattr(theirs, name)):
                raise BadValue(
                    f"an episode of {self._task.id} has other {name.replace('_', ' ')} {where}: "
                    "all that a game remembers must be in its record, and none of it in "
                    "world.scratch"
                )

    @contextlib.contextmanager
    def _unchanged(self, batch: Batch, function: Any) -> Iterator[None]:
        before = bytes_of(batch.games).copy()
        yield
        fields: Any = batch.games.dtype.fields
        for offset in np.flatnonzero((bytes_of(batch.games) != before).any(axis=0))[:1]:
            name = max((x for x in fields if fields[x][1] <= offset), key=lambda x: fields[x][1])
            cause = f"writes to game.{name}, which only reset and step may"
            if name == "rng":
                cure = "use kit.noise(game.noise_key, game.steps, 0)"
                cause = f"draws a random number, which only reset and step may: {cure}"
            self._faults.blame(function, cause)


def _tables(batch: Batch) -> dict[str, bytes]:
    arrays = {name: x for name, x in batch.world._asdict().items() if isinstance(x, np.ndarray)}
    return {name: array.tobytes() for name, array in arrays.items() if name != "scratch"}


def _element(batch: Batch, place: list[Any]) -> str:
    """An element of an observation, as its author writes it."""
    if batch.observation.record is None:
        return f"out[{', '.join(map(str, place))}]"
    layout = batch.observation.layout
    return f"out.{next(name for name, part in layout.items() if place[0] < part.stop)}"
