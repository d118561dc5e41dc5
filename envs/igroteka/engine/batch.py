"""A batch of games of one task: their records, and the calls into the kernels."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from igroteka.engine import chance, kernels
from igroteka.engine.cache import Kernel
from igroteka.engine.checks import check_lanes, spread_seeds
from igroteka.engine.kernels import Mode
from igroteka.engine.options import Options, refuse_unknown, resolve
from igroteka.engine.records import blank_array, bytes_of, dtype_of
from igroteka.engine.snapshots import SnapshotCodec
from igroteka.engine.state import Status
from igroteka.engine.task import Scene, Task
from igroteka.engine.threads import Runner, thread_worlds


class Outputs(NamedTuple):
    """What one call of the kernel writes, a row for each lane."""

    observations: NDArray[Any]
    final_observations: NDArray[Any]  # in lanes that ended and were reset in the same step
    written_observations: NDArray[Any]  # from here on, the kernel's own arguments
    masks: NDArray[np.int8]
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    final_stats: NDArray[Any]  # in lanes that ended
    written_final_observations: NDArray[Any]


class Batch:
    def __init__(self, task: Task, count: int, given: Options, threads: int = 1) -> None:
        self.task = task
        self.count = count
        self.options = resolve(task.options, given)
        self.world = task.world(self.options)
        self.observation = task.observations[self.options["obs_type"]](self.options)
        self.step_limit: int = self.options["step_limit"] or 0
        self.frame_skip: int = self.options.get("frame_skip", 1)
        self.action_sizes = [len(part) for part in task.actions]
        self.games = blank_array(task.state, count)
        self.started = False
        self._threads = threads
        self._stats_dtype = dtype_of(task.stats)
        self._mask_size = sum(self.action_sizes) if task.has_masks else 0
        self._no_actions = np.zeros((0, len(task.actions)), np.int64)
        self._runners: dict[Kernel, Runner] = {}

        # What each game's next episode is played with. These belong to the lane, so they stay
        # when a snapshot of another game is put there.
        self._per_episode = {name: kind for name, kind in task.options.items() if kind.per_episode}
        self._settings = np.zeros(count, self.games.dtype["settings"] if self._per_episode else int)
        self.set_options(None, {name: self.options[name] for name in self._per_episode})

    def __getstate__(self) -> dict[str, Any]:
        """Everything but the machine code."""
        kept = {name: value for name, value in vars(self).items() if name != "_advance"}
        return kept | {"_runners": {}}

    # Stepping

    def allocate(self, mode: Mode) -> Outputs:
        lanes = self.count
        observations, written = self.observation.allocate(lanes)
        final, written_final = (
            self.observation.allocate(lanes) if mode == Mode.SAME_STEP else (observations, written)
        )
        return Outputs(
            observations,
            final,
            written,
            np.empty((lanes, self._mask_size), np.int8),
            np.empty(lanes),
            np.empty(lanes, np.bool_),
            np.empty(lanes, np.bool_),
            np.zeros(lanes, self._stats_dtype),
            written_final,
        )

    def advance(self, mode: Mode, actions: NDArray[np.int64], outputs: Outputs) -> int:
        """Run the main kernel on checked actions; return how many games ended."""
        if not self.started:
            raise ResetNeeded("call reset() before the first step")
        return self._advance(
            self.games,
            self._settings,
            int(mode),
            self.step_limit,
            self.frame_skip,
            actions,
            *outputs[2:],
        )

    def look(self) -> Outputs:
        """Observe every game as it stands."""
        outputs = self.allocate(Mode.LOOK)
        self.advance(Mode.LOOK, self._no_actions, outputs)
        return outputs

    # Starting and stopping episodes

    def read_scene(self, options: Options | None) -> Scene | None:
        if options is not None and not hasattr(options, "keys"):
            raise TypeError(f"reset's options must be a dict, not {options!r}")
        return self.task.read_scene(options, self.options) if options else None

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
        if not self.started:
            empty = status == Status.EMPTY
            if (empty & ~chosen).any():
                raise ResetNeeded("the first reset must take in every lane")
            if (missing := empty & ~seeded).any():
                seeds[missing] = entropy().integers(2**64, size=missing.sum(), dtype=np.uint64)
                seeded |= missing
            self.started = True
        seeded &= chosen
        status[chosen] = int(Status.DUE)
        status[seeded] = int(Status.SEEDED)
        self.games["seed"][seeded] = seeds[seeded]
        outputs = self.look()
        if scene is None:
            return outputs
        for game in np.flatnonzero(chosen):
            scene(self.games[game], self.world)
        return self.look()

    def park(self, lanes: Any) -> None:
        self.require_started()
        self.games["status"][check_lanes(lanes, self.count)] = Status.PARKED

    def finished(self) -> NDArray[np.bool_]:
        status = self.games["status"]
        finished: NDArray[np.bool_] = (status == int(Status.TERMINATED)) | (
            status == int(Status.TRUNCATED)
        )
        return finished

    def set_options(self, lanes: Any, given: Options) -> None:
        """Set per-episode options, each to one value or to one for each of `lanes`."""
        chosen = check_lanes(lanes, self.count)
        refuse_unknown(given, self._per_episode, "per-episode option")
        encoded = {}
        for name, value in given.items():
            kind = self._per_episode[name]
            several = isinstance(value, list | tuple | range | np.ndarray)
            if several and len(value) != len(chosen):
                raise ValueError(
                    f"{name} needs one value, or one for each of {len(chosen)} lanes, "
                    f"not {len(value)}"
                )
            values = value if several else [value]
            encoded[name] = [kind.encode(kind.check(name, each)) for each in values]
        for name, values in encoded.items():
            self._settings[name][chosen] = values

    # Questions, which change nothing

    def masks(self) -> NDArray[np.bool_]:
        self.require_started()
        masks = np.ones((self.count, sum(self.action_sizes)), np.int8)
        if self.task.rules.mask is not None:
            self._runner(kernels.query_kernel(self.task.rules.mask, True))(self.games, masks)
        return masks.view(np.bool_)

    def stats(self) -> NDArray[Any]:
        self.require_started()
        stats = np.zeros(self.count, self._stats_dtype)
        self._runner(kernels.query_kernel(self.task.rules.stats, False))(self.games, stats)
        return stats

    def expert_actions(self, bot: str | None) -> NDArray[np.int64]:
        """The expert's or a named bot's actions, shaped like a batch of the action space."""
        self.require_started()
        bots = self.task.bots
        if bot is not None and bot not in bots:
            raise ValueError(f"unknown bot {bot!r}; this task has {', '.join(bots) or 'none'}")
        skill = len(bots) - 1 if bot is None else bots.index(bot)
        actions = np.zeros((self.count, len(self.action_sizes)), np.int64)
        self._runner(kernels.expert_kernel(self.task.rules.expert))(self.games, skill, actions)
        return actions.ravel() if len(self.action_sizes) == 1 else actions

    def seeds(self) -> NDArray[np.uint64]:
        self.require_started()
        return np.array(self.games["seed"])

    def policy_noise(self, count: int) -> NDArray[np.float64]:
        seats = np.zeros(self.count, np.int64)
        noise: NDArray[np.float64] = chance.policy_noise(
            self.seeds(), self.games["steps"], seats, count
        )
        return noise

    # Snapshots

    def get_state(self, lanes: Any) -> NDArray[np.uint8]:
        self.require_started()
        return self._codec.pack(bytes_of(self.games)[check_lanes(lanes, self.count)])

    def set_state(self, snapshots: Any, lanes: Any, seed: Any) -> Outputs:
        chosen = check_lanes(lanes, self.count)
        rows = self._codec.unpack(snapshots)
        if len(rows) not in (1, len(chosen)):
            raise ValueError(f"{len(rows)} snapshots do not fit {len(chosen)} lanes")
        seeds, seeded = spread_seeds(seed, len(chosen))
        if len(np.unique(chosen)) < self.count:
            self.require_started()
        bytes_of(self.games)[chosen] = rows
        self.started = True
        if seeded.any():
            games = self.games[chosen[seeded]].view(np.recarray)
            chance.seed_game(games, seeds[seeded])  # type: ignore[arg-type]
            self.games[chosen[seeded]] = games
        return self.look()

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("there is no game yet: call reset() first")

    @cached_property
    def _codec(self) -> SnapshotCodec:
        return SnapshotCodec(self.task, self.options, self.world)

    @cached_property
    def _advance(self) -> Runner:
        write = self.observation.write
        return self._runner(kernels.advance_kernel(self.task.rules, write, bool(self._per_episode)))

    def _runner(self, kernel: Kernel) -> Runner:
        if kernel not in self._runners:
            worlds = thread_worlds(self.world, self._threads)
            self._runners[kernel] = Runner(kernel, self.count, worlds)
        return self._runners[kernel]
