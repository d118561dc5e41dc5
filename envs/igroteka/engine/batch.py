"""A batch of games of one task: their records, and the calls into the kernels."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from numpy.typing import NDArray

from igroteka.engine import chance, kernels, layout, vetting
from igroteka.engine.buffers import Buffers
from igroteka.engine.checks import check_lanes, spread_seeds
from igroteka.engine.compiling import Form, Kernel
from igroteka.engine.declaration import Scene
from igroteka.engine.kernels import Mode
from igroteka.engine.observation import Observation
from igroteka.engine.options import Options, resolve
from igroteka.engine.records import bytes_of, dtype_of, labelled_dtype, lined_zeros
from igroteka.engine.settings import Settings
from igroteka.engine.snapshots import SnapshotCodec, reseed
from igroteka.engine.state import GameState, Status
from igroteka.engine.task import Task
from igroteka.engine.threads import Runner, thread_worlds
from igroteka.support import aids, user_files
from igroteka.support.limits import check_memory
from igroteka.support.mistakes import BadType, BadValue, refuse_unknown
from igroteka.support.values import plain

_SAME_STEP = Mode.SAME_STEP  # a member of an enum is slow to look up
_STILL = Mode.LOOK, Mode.BEGIN
_BYTE, _FLAG = np.dtype(np.uint8), np.dtype(np.bool_)  # NumPy would convert a type at every call
_WITLESS = ("idle", "random")  # bots that know nothing of the game
_REMADE = ("_advance", "_bytes", "_heads")


class Outputs(NamedTuple):
    """What one call of the kernel writes, a row for each lane."""

    observations: NDArray[Any]
    final_observations: NDArray[Any]  # in lanes that ended and were reset in the same step
    final_stats: NDArray[Any]  # in lanes that ended; the others keep their zeros
    stats_memory: NDArray[np.uint8]
    written_observations: NDArray[Any]  # from here on, the kernel's own arguments
    masks: NDArray[np.int8]
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    ended: NDArray[np.bool_]  # either of the two
    written_stats: NDArray[Any]
    written_final_observations: NDArray[Any]


class Batch:
    def __init__(
        self,
        task: Task,
        count: int,
        given: Options,
        threads: int = 1,
        seats: int = 1,
        form: Form = "fast",
    ) -> None:
        """`seats` is how many agents, and so lanes, each of the `count` games has."""
        if seats > task.players:
            raise BadValue(f"{task.id} is a game for one player")
        self.task = task
        self.count = count
        self.seats = seats
        self.lanes = count * seats
        unused = task.solo_options if seats == 2 else {}
        declared = {name: kind for name, kind in task.options.items() if name not in unused}
        if given.get("render_mode") and not task.screen:
            raise BadValue(f"{task.id} cannot be drawn: give its Task a screen")
        self.options = resolve(declared, given)
        for name, need in task.idle(self.options).items():
            raise BadValue(f"{name} {need}: change that, or leave {name} out")
        records, what = count * task.layout.dtype.itemsize, f"{count:,} games of {task.id}"
        check_memory(what, records)
        with user_files.recorded() as self.user_files:
            self.settings = Settings(task, self.options, count, seats)
            self.reward_weights = self.settings.reward_weights
            self.game_options, self.world, self.observation = self._furnish(self.options)
        space = self.observation.space
        check_memory(what, records + self.lanes * space.low.nbytes)
        self._buffers = Buffers((self.lanes, *space.shape), space.dtype)
        self.step_limit: int = self.options["step_limit"] or 0
        self.frame_skip: int = self.options.get("frame_skip", 1)
        self.action_sizes = [len(part) for part in task.parts]
        self.games = lined_zeros(count, task.layout.dtype)
        self.started = False
        self.closed = False  # until the next reset
        self.draws_seeds = False  # whether the next reset draws missing seeds, as the first does
        self.meter: Callable[[int], None] | None = None  # counts steps against a budget
        self.threads, self.form = threads, form
        self._stats_dtypes = labelled_dtype(task.layout.stats), dtype_of(task.layout.stats)
        self._mask_size = sum(self.action_sizes) if task.has_masks else 0
        self._no_masks = np.empty((self.lanes, 0), np.int8)
        self._no_actions = np.zeros((0, 1, len(task.parts)), np.int64)
        self._own_seats = np.tile(np.arange(seats), (count, 1))
        self._runners: dict[object, Runner] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Everything but the machine code, and views that copying would part from their array."""
        kept = {name: value for name, value in vars(self).items() if name not in _REMADE}
        return kept | {"_runners": {}}

    def _furnish(self, options: Options) -> tuple[dict[str, Any], Any, Observation]:
        """What the game is told, its world and its observation. Of rewards it knows only names."""
        task, told = self.task, {**options, "reward": self.reward_weights.kind.names[0]}
        make_world = task.world or partial(layout.plain_world, task)
        world = make_world(vetting.WorldOptions(task, told))
        vetting.check_world(world)
        return told, world._replace(**self.settings.shelves), task.observation(told)

    def change_step_limit(self, steps: int | None) -> None:
        """A user's game may have read it for its world or its observation."""
        options = self.options | {"step_limit": steps}
        with user_files.provided(self.user_files):
            told, world, observation = self._furnish(options)
        if observation.space != self.observation.space:
            raise BadValue(f"the observations depend on the limit: make it with step_limit={steps}")
        self.game_options, self.world, self.observation = told, world, observation
        self.options, self.step_limit = options, steps or 0
        vars(self).pop("_codec", None)
        self._forget_runners()

    def next_values(self, name: str) -> list[Any]:
        """An option as each game's next episode will have it."""
        changed = self.settings.changed.get(name, {})
        return [changed.get(game, self.options[name]) for game in range(self.count)]

    def set_options(self, lanes: Any, given: Options) -> None:
        self.settings.change(lanes, given)
        if given.keys() & self.settings.shelves.keys():
            self.world = self.world._replace(**self.settings.shelves)
            self._forget_runners()

    def _forget_runners(self) -> None:
        """They hold the world and the step limit."""
        self._runners.clear()
        vars(self).pop("_advance", None)

    # Stepping

    def allocate(self, mode: Mode) -> Outputs:
        lanes, written_as = self.lanes, self.observation.as_written
        observations = final = self._buffers.take()
        written = written_final = written_as(observations)
        if mode is _SAME_STEP:
            final = self._buffers.take()
            written_final = written_as(final)
        labelled, plain = self._stats_dtypes
        stats = np.zeros(lanes * plain.itemsize, _BYTE)  # a view of bytes is cheaper to make
        return Outputs._make(
            (
                observations,
                final,
                np.frombuffer(stats, labelled),
                stats,
                written,
                np.empty((lanes, self._mask_size), np.int8) if self._mask_size else self._no_masks,
                np.empty(lanes),
                np.empty(lanes, _FLAG),
                np.empty(lanes, _FLAG),
                np.empty(lanes, _FLAG),
                np.frombuffer(stats, plain),
                written_final,
            )
        )

    def advance(self, mode: Mode, actions: NDArray[np.int64], outputs: Outputs) -> int:
        """Run the main kernel on checked actions; return how many lanes ended."""
        if self.closed or not self.started:
            self.require_open()
        if (aids.ledgers or self.meter) and mode not in _STILL:
            self.charge(int(np.count_nonzero(self.games["status"] == int(Status.PLAYING))))
        weighing = self.reward_weights.in_use and mode not in _STILL
        if weighing:
            seeds = self.seeds()
            before, played = self.stats(), self.games["status"] == int(Status.PLAYING)
        endings = self._advance(
            self.games,
            self.settings.records,
            int(mode),
            self.step_limit,
            self.frame_skip,
            actions,
            *outputs[4:],
        )
        if weighing:
            after, ended = self.stats(), outputs.ended
            bytes_of(after)[ended] = bytes_of(outputs.final_stats)[ended]  # they may be reset
            self.reward_weights.pay(before, after, played, outputs.rewards)
            self.reward_weights.begin(self.games["seed"] != seeds)
        return endings

    def charge(self, steps: int) -> None:
        """Of games that play, and not of those that are only reset."""
        if self.meter:
            self.meter(steps)
        else:
            aids.note("steps outside the budget")

    def look(self, into: Outputs | None = None, mode: Mode = Mode.LOOK) -> Outputs:
        """Observe every game as it stands."""
        outputs = into or self.allocate(Mode.LOOK)
        self.advance(mode, self._no_actions, outputs)
        return outputs

    # Starting and stopping episodes

    def read_scene(self, options: Options | None) -> Scene | None:
        if options is not None and not hasattr(options, "keys"):
            raise BadType(f"reset's options must be a dict, not {options!r}")
        if not options:
            return None
        for name in options:
            if name in self.settings.changeable and name not in self.task.scene_keys:
                raise BadValue(f"unknown reset option {name!r}: call set_options({name}=...) first")
        refuse_unknown(options, self.task.scene_keys, "reset option")
        assert self.task.read_scene is not None
        return self.task.read_scene(plain(options), self.game_options)

    def reset(
        self,
        seed: Any,
        scene: Scene | None,
        entropy: Callable[[], np.random.Generator],
        chosen: NDArray[np.bool_] | None = None,
    ) -> Outputs:
        """Begin an episode in the chosen games, or in all. `entropy` fills missing first seeds."""
        seeds, seeded = spread_seeds(seed, self.count)
        if chosen is None:
            chosen = np.ones(self.count, np.bool_)
        status = self.games["status"]
        if self.draws_seeds or not self.started:
            empty = status == Status.EMPTY
            if (empty & ~chosen).any():
                raise ResetNeeded("the first reset must take in every lane")
            if (missing := (empty | self.draws_seeds) & chosen & ~seeded).any():
                seeds[missing] = entropy().integers(2**64, size=missing.sum(), dtype=np.uint64)
                seeded |= missing
        self.started, self.closed, self.draws_seeds = True, False, False
        before: Any = None if scene is None else self._bytes.copy()
        seeded &= chosen
        status[chosen] = int(Status.DUE)
        status[seeded] = int(Status.SEEDED)
        self.games["seed"][seeded] = seeds[seeded]
        outputs = self.look(mode=Mode.BEGIN if scene and self.task.takes_turns else Mode.LOOK)
        if scene is not None:
            try:
                for game in np.flatnonzero(chosen):
                    scene(self.games[game], self.world)
            except BadValue:  # the scene does not fit the level that was drawn
                self._bytes[:] = before
                self.started = bool((status != Status.EMPTY).all())
                raise
            outputs = self.look()
        self.reward_weights.begin(chosen)
        return outputs

    def park(self, lanes: Any) -> None:
        self.require_started()
        self.games["status"][check_lanes(lanes, self.lanes) // self.seats] = Status.PARKED

    def parked(self) -> NDArray[np.bool_]:
        """For each lane."""
        parked: NDArray[np.bool_] = self.games["status"] == int(Status.PARKED)
        return parked.repeat(self.seats)

    def waiting(self) -> NDArray[np.bool_]:
        """For each lane: whether it is the other seat's move, in a game in turns that goes on."""
        if not self.task.takes_turns:
            return np.zeros(self.lanes, np.bool_)
        return np.ravel(
            (self.games["mover"][:, None] != self.lane_seats()) & self.going_on()[:, None]
        )

    def idle(self) -> NDArray[np.bool_]:
        """The lanes whose actions the next step ignores, though their games have not ended."""
        return self.parked() | self.waiting() if self.task.takes_turns else self.parked()

    def going_on(self) -> NDArray[np.bool_]:
        """For each game: whether there is a move to make."""
        games, limit = self.games, self.step_limit or np.inf
        playing = games["status"] == int(Status.PLAYING)
        return np.asarray(playing & ~games["over"] & (games["steps"] < limit))

    def finished(self) -> NDArray[np.bool_]:
        status = self.games["status"]
        finished: NDArray[np.bool_] = (status == int(Status.TERMINATED)) | (
            status == int(Status.TRUNCATED)
        )
        return finished

    # Questions, which change nothing

    def masks(self) -> NDArray[np.bool_]:
        self.require_started()
        masks = np.ones((self.lanes, sum(self.action_sizes)), np.int8)
        if self.task.mask is not None:
            self._ask(self._runner(kernels.query_kernel, self.task.mask, True), masks)
        return masks.view(np.bool_)

    def stats(self) -> NDArray[Any]:
        self.require_started()
        memory = np.zeros(self.lanes * self._stats_dtypes[1].itemsize, np.uint8)
        stats, written = (np.frombuffer(memory, dtype) for dtype in self._stats_dtypes)
        self._ask(self._runner(kernels.query_kernel, self.task.layout.write_stats, False), written)
        return stats

    def expert_actions(self, bot: str | None) -> NDArray[np.int64]:
        """The expert's or a named bot's actions, shaped like a batch of the action space."""
        self.require_started()
        bots = self.task.bots
        if bot is None:
            self.task.require_expert()
        elif bot not in bots:
            raise BadValue(f"unknown bot {bot!r}; this task has {', '.join(bots) or 'none'}")
        if bot not in _WITLESS:
            aids.note("the expert")
        skill = len(bots) - 1 if bot is None else bots.index(bot)
        actions = np.zeros((self.lanes, len(self.action_sizes)), np.int64)
        self._ask(self._runner(kernels.expert_kernel), skill, actions)
        return actions.ravel() if len(self.action_sizes) == 1 else actions

    def seeds(self) -> NDArray[np.uint64]:
        self.require_started()
        return np.array(self.games["seed"])

    def policy_noise(self, count: int) -> NDArray[np.float64]:
        seeds, steps = (row.repeat(self.seats) for row in (self.seeds(), self.games["steps"]))
        noise: NDArray[np.float64] = chance.policy_noise(
            seeds, steps, self.lane_seats().ravel(), count
        )
        return noise

    def lane_seats(self) -> NDArray[np.int64]:
        """For each game, the seat of each of its lanes."""
        if self.seats < self.task.players:
            return np.array(self.games["seat"]).reshape(-1, 1)
        return self._own_seats

    def _ask(self, runner: Runner, *arguments: Any) -> None:
        runner(self.games, self.lane_seats(), *arguments)

    # Snapshots

    def get_state(self, lanes: Any) -> NDArray[np.uint8]:
        self.require_started()
        return self._codec.pack(self._bytes, check_lanes(lanes, self.count))

    def set_state(self, snapshots: Any, lanes: Any, seed: Any, into: Any = None) -> Outputs:
        """And observe every game."""
        chosen, rows = check_lanes(lanes, self.count), self._codec.unpack(snapshots)
        count = len(chosen)
        if len(rows) not in (1, count):
            raise BadValue(f"{len(rows)} snapshots do not fit {count} lanes")
        seeds = None if seed is None else spread_seeds(seed, count)
        if not self.started and len(np.unique(chosen)) < self.count:
            self.require_started()
        self._bytes[slice(None) if lanes is None else chosen] = rows
        self.started, self.closed = True, False
        if seeds is not None:
            reseed(self._heads, chosen, *seeds)
        return self.look(into)

    def require_open(self) -> None:
        if self.closed:
            raise ClosedEnvironmentError("the environment is closed, so it takes no step")
        if not self.started:
            raise ResetNeeded("call reset() before the first step")

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("there is no game yet: call reset() first")

    @cached_property
    def _bytes(self) -> NDArray[np.uint8]:
        return bytes_of(self.games)

    @cached_property
    def _heads(self) -> NDArray[Any]:
        """The engine's part of each game."""
        return np.ndarray(self.count, dtype_of(GameState), self.games, 0, self.games.strides)

    @cached_property
    def _codec(self) -> SnapshotCodec:
        return SnapshotCodec(self.task, self.options, self.world)

    @cached_property
    def _advance(self) -> Runner:
        return self._runner(kernels.advance_kernel, self.observation.write, self.seats)

    def _runner(self, make: Callable[..., Kernel], *particulars: Any) -> Runner:
        if (key := (make, *particulars)) not in self._runners:
            kernel, worlds = make(self.task, *particulars), thread_worlds(self.world, self.threads)
            self._runners[key] = Runner(kernel, self.count, worlds, self.form)
        return self._runners[key]
