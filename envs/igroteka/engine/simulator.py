"""A pool of games to search in, beside an env that it never changes."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.engine import kernels
from igroteka.engine.batch import Batch
from igroteka.engine.buffers import Buffers
from igroteka.engine.checks import ActionCheck, check_lanes, spread_seeds
from igroteka.engine.compiling import Kernel, cached_njit
from igroteka.engine.expanding import child_kernel, root_kernel
from igroteka.engine.options import Flag, Integer
from igroteka.engine.records import dtype_of, labelled_dtype, lined_zeros
from igroteka.engine.threads import Runner, thread_worlds
from igroteka.support import aids, user_files
from igroteka.support.limits import MOST_NODES, check_memory
from igroteka.support.mistakes import BadType, BadValue, brief

Wholes = NDArray[np.int64]

_NO_SEEDS = np.zeros(0, np.uint64)
_SPAN = 2**44  # of the numbers that one simulator gives its nodes
_made = itertools.count(1)


class Expansion(NamedTuple):
    """A row for each child."""

    children: Wholes
    observations: NDArray[Any]
    rewards: NDArray[np.float64]
    ended: NDArray[np.bool_]
    masks: NDArray[np.bool_]


class Simulator:
    """A node is a number that no other node has had, so a stale or a foreign one is known."""

    def __init__(
        self,
        batch: Batch,
        lanes: Callable[[], Wholes],
        nodes: int,
        privileged: bool = False,
        reward: Any = None,
    ) -> None:
        """`lanes` gives those of the batch that the env shows."""
        self.capacity = Integer(1, "", 1, MOST_NODES).check("nodes", nodes) or 1
        self.privileged = Flag(False, "").check("privileged", privileged)
        task = self._task = batch.task
        if not privileged and (secret := task.secret_under(batch.options)):
            raise BadValue(
                f"{task.id} has no fair simulator, as {secret}. A privileged one knows what the "
                "player cannot: ask for it with privileged=True, as privileged-search:POLICY, or "
                "for a learner with --set algorithm.privileged=true"
            )
        check_memory(f"{nodes:,} nodes of {task.id}", nodes * batch.games.itemsize)
        self._batch, self._lanes, self._reward = batch, lanes, reward
        self.seats = 1 if task.takes_turns else batch.seats  # that act in a step
        self.steps = 0  # that it has played
        self._pool = lined_zeros(self.capacity, task.layout.dtype)
        self._origin = self._first = next(_made) * _SPAN  # the number of the pool's first node
        self._used = 0
        self._check_actions = ActionCheck(batch.action_sizes, (1,))
        self._no_actions = np.zeros((0, 1, len(task.parts)), np.int64)
        self._buffers = Buffers((0,), np.uint8)
        self._tables: _Tables | None = None
        self._follow_env()

    def __reduce__(self) -> Any:
        raise BadType("a simulator cannot be copied or pickled: ask the env for another")

    def __len__(self) -> int:
        return self._used

    def clear(self) -> None:
        """Forget all nodes."""
        self._first, self._used = self._first + self._used, 0

    def roots(self, lanes: Any = None, seed: Any = None) -> Wholes:
        """A node for each lane, with its future, and what its player has not seen, drawn anew."""
        batch = self._batch
        batch.require_started()
        aids.note("a privileged simulator" if self.privileged else "the simulator")
        if batch.world is not self._world:
            self._follow_env()
        shown = self._lanes()
        chosen = shown[check_lanes(lanes, len(shown))]
        games, seats = chosen // batch.seats, batch.lane_seats().ravel()[chosen]
        free, drawing = self._free(len(games)), self._drawing(seed, len(games))
        self._plant.count = len(games)
        self._plant(batch.games, games, seats, *drawing, not self.privileged, self._pool[free])
        weights = self._payer.reward_weights
        if self._tables is None and weights.in_use:
            self._tables = _Tables(self._pool, self._payer, self._runner)
        if self._tables is not None:
            self._tables.begin(free, weights.current[games if self._payer is batch else 0])
        return self._take(free)

    def step(self, nodes: Any, actions: Any, seed: Any = None) -> Expansion:
        """A child of each node, with chance of its own. Equal seeds give equal chance."""
        parents = self._places(nodes)
        self._check_actions.fit((len(parents), 2) if self.seats == 2 else (len(parents),))
        checked = self._check_actions(actions) if len(parents) else self._no_actions
        free = self._free(len(parents))
        played, observations, rewards, ended, masks = self._expand(parents, checked, seed)
        self._batch.charge(played)
        self.steps += played
        if self._tables is not None:
            self._tables.pay(parents, free, self._movers(parents), rewards)
        return Expansion(self._take(free), observations, rewards, ended, masks)

    def observe(self, nodes: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Their observations and masks."""
        _, observations, _, _, masks = self._expand(self._places(nodes), self._no_actions, None)
        return observations, masks

    def movers(self, nodes: Any) -> Wholes:
        """In a game in turns, whose move each node is. In others, the seat of its root's lane."""
        return self._movers(self._places(nodes))

    def _movers(self, places: Wholes) -> Wholes:
        if self._task.players == 1:
            return np.zeros(len(places), np.int64)
        return np.asarray(self._pool["mover" if self._task.takes_turns else "seat"][places])

    def _expand(self, parents: Wholes, actions: Wholes, seed: Any) -> Any:
        batch, count = self._batch, len(parents)
        lanes, space = count * self.seats, batch.observation.space
        if self._buffers.shape != (shape := (lanes, *space.shape)):
            self._buffers = Buffers(shape, space.dtype)
        masks = (np.empty if self._task.has_masks else np.ones)(
            (lanes, sum(batch.action_sizes)), np.int8
        )
        observations, rewards, ended = self._buffers.take(), np.empty(lanes), np.empty(count, bool)
        self._grow.count = count
        played = self._grow(
            *(self._pool, parents, self._used, actions, *self._drawing(seed, count)),
            *(batch.step_limit, batch.frame_skip),
            *(batch.observation.as_written(observations), masks, rewards, ended),
        )
        rows: Any = observations, rewards, masks.view(np.bool_)
        if self.seats == 2:
            rows = [x.reshape(count, 2, *x.shape[1:]) for x in rows]
        return played, rows[0], rows[1], ended, rows[2]

    def _follow_env(self) -> None:
        """Take up its world, which has the reward. A new step limit or new maps make another."""
        batch = self._payer = self._batch
        self._world = batch.world
        if self._reward is not None:
            with user_files.provided(batch.user_files):
                options = batch.options | {"reward": self._reward}
                self._payer = Batch(batch.task, 1, options, seats=batch.seats)
        self._plant = self._runner(root_kernel(self._task))
        self._grow = self._runner(child_kernel(self._task, batch.observation.write, self.seats))

    def _runner(self, kernel: Kernel) -> Runner:
        worlds = thread_worlds(self._payer.world, self._batch.threads)
        return Runner(kernel, self.capacity, worlds, self._batch.form)

    def _drawing(self, seed: Any, count: int) -> tuple[NDArray[np.uint64], int]:
        """What `imagined_seed` takes."""
        drawn = self._first + self._used - self._origin
        if seed is None:
            return _NO_SEEDS, drawn
        seeds, given = spread_seeds(seed, count)
        if not given.all():
            raise BadType("give a seed for every row, or for none")
        return seeds, drawn

    def _free(self, count: int) -> slice:
        if self._used + count > self.capacity:
            raise BadValue(
                f"the simulator is full: it holds {self._used:,} of its {self.capacity:,} nodes, "
                f"and is asked for {count:,} more. Call clear(), or make one with more nodes"
            )
        return slice(self._used, self._used + count)

    def _take(self, free: slice) -> Wholes:
        self._used = free.stop
        return np.arange(self._first + free.start, self._first + free.stop)

    def _places(self, nodes: Any) -> Wholes:
        given = np.asarray(nodes)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            raise BadType(f"nodes must be a list of what roots and step return, not {brief(nodes)}")
        places: Wholes = given.astype(np.int64, copy=False) - self._first
        if (stray := _first_outside(places, self._used)) >= 0:
            node = int(given[stray])
            raise BadValue(
                f"the node {node} is stale: the simulator has been cleared since it was made"
                if self._origin <= node < self._first
                else f"{node} is no node of this simulator: roots and step return those"
            )
        return places


@cached_njit
def _first_outside(places: Wholes, count: int) -> int:
    signs = 0
    for place in places:
        signs |= place | (count - 1 - place)
    return int(np.argmax((places < 0) | (places >= count))) if signs < 0 else -1


class _Tables:
    """For rewards from stats: each node's weights, and what its stats are worth to each seat."""

    def __init__(self, pool: NDArray[Any], payer: Batch, runner: Callable[[Kernel], Runner]):
        task = payer.task
        self._pool, self._stats, self._players = pool, task.layout.stats, task.players
        self._ask = runner(kernels.query_kernel(task, task.layout.write_stats, False))
        self._weights = np.zeros((len(pool), len(task.stat_names)))
        self._worth = np.zeros((len(pool), task.players))

    def begin(self, nodes: slice, weights: NDArray[Any]) -> None:
        self._weights[nodes], self._worth[nodes] = weights, 0
        count = self._ask.count = nodes.stop - nodes.start
        stats = np.zeros(count * self._players, dtype_of(self._stats))
        self._ask(self._pool[nodes], np.tile(np.arange(self._players), (count, 1)), stats)
        named = np.frombuffer(stats, labelled_dtype(self._stats)).reshape(count, self._players)
        for name, column in zip(named.dtype.names or (), self._weights[nodes].T, strict=True):
            if column.any():
                self._worth[nodes] += column[:, None] * named[name]

    def pay(self, parents: Wholes, children: slice, movers: Wholes, rewards: NDArray[Any]) -> None:
        self.begin(children, self._weights[parents])
        gains = self._worth[children] - self._worth[parents]
        if rewards.ndim == 1:
            gains = gains[np.arange(len(movers)), movers]
        tabled = self._weights[children].any(axis=1)
        rewards[tabled] = gains[tabled]
