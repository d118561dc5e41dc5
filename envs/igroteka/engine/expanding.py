"""The simulator's two loops: one makes roots of games, and the other children of nodes."""

from collections.abc import Callable
from typing import Any

from igroteka.engine.chance import imagined_seed, seed_game
from igroteka.engine.compiler import compiled
from igroteka.engine.compiling import Kernel
from igroteka.engine.copying import copier
from igroteka.engine.kernels import player_of
from igroteka.engine.state import LEFT, Status, in_progress
from igroteka.engine.task import Task
from igroteka.engine.turns import StepPart, mover_of, turns_of


@compiled
def hides_nothing(game: Any, world: Any, seat: int) -> None:
    """The `redraw` of a game whose whole state a player can know."""


def root_kernel(task: Task) -> Kernel:
    copy, redraw = copier(task.layout.state), task.redraw or hides_nothing
    is_duel, takes_turns = task.players == 2, task.takes_turns

    def plant(
        start: int,
        stop: int,
        world: Any,
        games: Any,
        chosen: Any,
        seats: Any,
        seeds: Any,
        drawn: int,
        fair: bool,
        roots: Any,
    ) -> int:
        for i in range(start, stop):
            root = roots[i]
            copy(root, games[chosen[i]])
            seed_game(root, imagined_seed(root, seeds, drawn, i))
            if is_duel:
                root.seat = seats[i]
            if takes_turns:
                root.unpaid, root.step_part = 0.0, StepPart.WHOLE
            if fair and in_progress(root):
                redraw(root, world, seats[i])
        return 0

    return Kernel(plant, task.reset, task.safe)


def child_kernel(task: Task, observe: Callable[..., None], seats: int) -> Kernel:
    """With no actions it only observes the parents. Returns how many games were played.

    A node has a row of outputs for each of `seats`. In a game in turns that is one, the mover's.
    """
    copy, play, play_turn = copier(task.layout.state), player_of(task, seats), turns_of(task).play
    mask: Any = task.mask
    has_masks, takes_turns, against_bot = mask is not None, task.takes_turns, seats < task.players

    def expand(
        start: int,
        stop: int,
        world: Any,
        pool: Any,
        parents: Any,
        first_free: int,
        actions: Any,
        seeds: Any,
        drawn: int,
        step_limit: int,
        frame_skip: int,
        observations: Any,
        masks: Any,
        rewards: Any,
        ended: Any,
    ) -> int:
        played = 0
        for i in range(start, stop):
            node, reward = pool[first_free + i if len(actions) else parents[i]], 0.0
            if len(actions):
                copy(node, pool[parents[i]])
                node.rng = imagined_seed(node, seeds, drawn, i)
                if node.status == Status.PLAYING:
                    played += 1
                    if takes_turns:
                        mover = mover_of(node)
                        reward = play_turn(node, world, actions, i - mover, step_limit)
                        reward = reward if mover == LEFT else 0.0 - reward
                    else:
                        reward = play(node, world, actions, i * seats, step_limit, frame_skip)
            ended[i] = node.status != Status.PLAYING
            for lane in range(i * seats, (i + 1) * seats):
                if takes_turns:
                    seat, rewards[lane] = mover_of(node), reward
                else:
                    seat = node.seat if against_bot else lane - i * seats
                    rewards[lane] = reward if seat == LEFT else 0.0 - reward
                observe(node, world, seat, observations[lane])
                if has_masks:
                    if in_progress(node):
                        mask(node, world, seat, masks[lane])
                    else:
                        for action in range(masks.shape[1]):
                            masks[lane, action] = 1
        return played

    return Kernel(expand, task.reset, task.safe)
