"""Time one peer, inside its own environment: `python peer_worker.py NAME SECONDS`.

It prints steps a second and the bytes of one observation. Actions are random and drawn beforehand,
and episodes start again by themselves, as in `igroteka speed`.
"""

import itertools
import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

Work = tuple[Callable[[], int], int]  # takes some steps and says how many; an observation's bytes

RANDOM = np.random.default_rng(0)


def bytes_of(observation: Any) -> int:
    if isinstance(observation, dict):
        return sum(map(bytes_of, observation.values()))
    return 0 if isinstance(observation, str) else int(np.asarray(observation).nbytes)


def single(id_: str, **options: Any) -> Work:
    env = import_module("gymnasium").make(id_, **options)
    size, actions = bytes_of(env.reset(seed=0)[0]), RANDOM.integers(env.action_space.n, size=4096)
    cycle = itertools.cycle(actions.tolist())

    def work() -> int:
        if any(env.step(next(cycle))[2:4]):
            env.reset()
        return 1

    return work, size


def pooled(id_: str, lanes: int, **options: Any) -> Work:
    envs = import_module("envpool").make_gymnasium(id_, num_envs=lanes, num_threads=1, **options)
    size = bytes_of(envs.reset()[0]) // lanes
    cycle = itertools.cycle(RANDOM.integers(envs.action_space.n, size=(256, lanes), dtype=np.int32))
    return lambda: len(envs.step(next(cycle))[1]), size


def tetris_jax(lanes: int = 1024) -> Work:
    jax, game = import_module("jax"), import_module("tetris_gymnasium.envs.tetris_fn")
    pieces = import_module("tetris_gymnasium.functional.tetrominoes").TETROMINOES
    config = import_module("tetris_gymnasium.functional.core").EnvConfig(10, 20, 4, 7)
    keys = jax.random.split(jax.random.PRNGKey(0), lanes)
    _, first, observations = game.batched_reset(pieces, keys, config=config)

    def restart(fresh: Any, state: Any, over: Any) -> Any:
        return jax.numpy.where(over.reshape(-1, *[1] * (fresh.ndim - 1)), fresh, state)

    def advance(states: Any, actions: Any) -> Any:
        states, seen, _, over, _ = game.batched_step(pieces, states, actions, config=config)
        return jax.tree.map(lambda *pair: restart(pair[0], pair[1], over), first, states), seen

    step, states = jax.jit(advance), first
    cycle = itertools.cycle(
        [jax.numpy.asarray(row) for row in RANDOM.integers(7, size=(256, lanes))]
    )

    def work() -> int:
        nonlocal states
        states, seen = step(states, next(cycle))
        return len(seen.block_until_ready())

    return work, bytes_of(observations) // lanes


def vizdoom() -> Work:
    doom = import_module("vizdoom")
    game = doom.DoomGame()
    game.load_config(f"{doom.scenarios_path}/deathmatch.cfg")
    game.set_window_visible(False)
    game.set_screen_resolution(doom.ScreenResolution.RES_160X120)
    game.init()
    cycle = itertools.cycle(
        RANDOM.integers(2, size=(4096, game.get_available_buttons_size())).tolist()
    )

    def work() -> int:
        game.make_action(next(cycle))
        if game.is_episode_finished():
            game.new_episode()
        game.get_state()
        return 1

    return work, bytes_of(game.get_state().screen_buffer)


def puffer(name: str, choices: Any, observation: Any, lanes: int = 1024, **options: Any) -> Work:
    """The C binding that `peers.py` has built, with buffers like those of its own Python class."""
    sys.path.insert(0, f"pufferlib/{name}")
    binding = import_module("binding")
    if "num_maps" in options:
        options["state"] = binding.shared(size=-1, **options)
    actions, flags = np.zeros(lanes, choices.dtype), np.zeros((2, lanes), np.bool_)
    buffers = np.tile(observation, (lanes, 1)), actions, np.zeros(lanes, np.float32), *flags
    envs = binding.vec_init(*buffers, lanes, 0, **options)
    binding.vec_reset(envs, 0)
    cycle = itertools.cycle(RANDOM.choice(choices, (1024, lanes)))

    def work() -> int:
        actions[:] = next(cycle)
        binding.vec_step(envs)
        return len(buffers[0])  # it also keeps them alive

    return work, observation.nbytes


def puffer_tetris() -> Work:
    keys, observation = np.arange(7, dtype=np.int32), np.zeros(200 + 6 + 7 * 4, np.float32)
    return puffer("tetris", keys, observation, n_cols=10, n_rows=20, deck_size=3)


def puffer_maze() -> Work:
    keys, observation = np.arange(5, dtype=np.float32), np.zeros(11 * 11, np.uint8)
    return puffer("grid", keys, observation, max_size=47, num_maps=8192)


WORKS: dict[str, Callable[[], Work]] = {
    "tetris-gymnasium": lambda: single("tetris_gymnasium.envs:tetris_gymnasium/Tetris"),
    "tetris-gymnasium, JAX": tetris_jax,
    "Minigrid": lambda: single("minigrid:MiniGrid-DoorKey-16x16-v0"),
    "EnvPool MiniGrid": lambda: pooled("MiniGrid-DoorKey-16x16-v0", 256),
    "PufferLib Tetris": puffer_tetris,
    "PufferLib maze": puffer_maze,
    "ViZDoom": vizdoom,
    "ALE Phoenix": lambda: single("ale_py:ALE/Phoenix-v5", frameskip=1),
    "EnvPool Phoenix": lambda: pooled("Phoenix-v5", 16, frame_skip=1, stack_num=1),
}


def rate(work: Callable[[], int], seconds: float) -> float:
    began, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - began) < seconds:
        steps += work()
    return steps / elapsed


if __name__ == "__main__":
    timed, size = WORKS[sys.argv[1]]()
    timed()  # compiles
    rate(timed, float(sys.argv[2]) / 4)
    print(json.dumps({"speed": rate(timed, float(sys.argv[2])), "bytes": size}))
