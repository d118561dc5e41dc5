"""The three Tetris tasks: their options, rewards and stats."""

from enum import IntEnum
from typing import Any

import numpy as np

from igroteka.kit import (
    Flag,
    Integer,
    Numbers,
    Options,
    Record,
    Task,
    blank_array,
    compiled,
    inlined,
)
from igroteka.tetris import afterstates, cells, expert, observe, render, scenes
from igroteka.tetris.pieces import NAMES, PIECES, SPAN, WIDTH
from igroteka.tetris.rules import keyboard, placement
from igroteka.tetris.rules.well import count_holes, deal, roughness
from igroteka.tetris.state import (
    KEYBOARD_HEIGHT,
    MAX_HEIGHT,
    PLACEMENTS,
    TOP_LEVEL,
    Key,
    KeyboardGame,
    PlacementGame,
    World,
)


class Reward(IntEnum):
    LINES = 0
    SCORE = 1
    SHAPED = 2


# The potential behind the shaped reward, in lines.
EMPTY_WELL_WORTH = 20.0
CELL_WORTH = 1 / WIDTH  # so a line is paid for piece by piece, and not when it clears
HOLE_COST = 0.7
STEP_COST = 0.15  # for each row by which neighbouring columns differ in height


class PieceWeights(Numbers):
    def encode(self, value: Any) -> Any:
        """As `deal` takes them."""
        sums = np.cumsum(value)
        return sums / sums[-1] * (len(set(value)) > 1)


PIECE_WEIGHTS = PieceWeights(
    [1.0] * PIECES, "how often each piece comes", tuple(NAMES), 1e12, per_episode=True
)


class KeyboardStats(Record):
    lines: int
    score: int
    pieces: int
    level: int


class PlacementStats(Record):
    lines: int
    pieces: int


def make_world(options: Options) -> World:
    height = options.get("height", KEYBOARD_HEIGHT)
    return World(int(Reward[options["reward"].upper()]), height, blank_array(expert.Scratch, 1))


@compiled
def reset_keyboard(game: KeyboardGame, world: World) -> None:
    keyboard.start(game)


@inlined
def step_keyboard(game: KeyboardGame, world: World, actions: Any) -> float:
    if keyboard.play(game, actions[0, 0]):
        return 0.0
    before = earnings(game, world.reward)
    keyboard.settle(game)
    return earnings(game, world.reward) - before


@inlined
def earnings(game: KeyboardGame, reward: int) -> float:
    """A step's reward is the change in this."""
    if reward == Reward.SHAPED:
        return game.lines + potential(game)
    return float(game.score if reward == Reward.SCORE else game.lines)


@compiled
def potential(game: KeyboardGame) -> float:
    """Never negative, and 0 in a lost game: so losing early earns nothing."""
    if game.over:
        return 0.0
    cost = HOLE_COST * count_holes(game.well) + STEP_COST * roughness(game.well)
    return max(EMPTY_WELL_WORTH + CELL_WORTH * game.well.filled - cost, 0.0)


@compiled
def keyboard_stats(game: KeyboardGame, world: World, seat: int, out: KeyboardStats) -> None:
    out.lines, out.score, out.pieces, out.level = game.lines, game.score, game.pieces, game.level


@compiled
def redraw_keyboard(game: KeyboardGame, world: World, seat: int) -> None:
    redraw_placement(game, world, seat)
    if not game.previewed:
        game.next_piece = deal(game)


@compiled
def redraw_placement(game: KeyboardGame | PlacementGame, world: World, seat: int) -> None:
    """The player does not know a scene's pieces either."""
    game.script.length = game.script.dealt


@compiled
def reset_placement(game: PlacementGame, world: World) -> None:
    placement.start(game, world.height)


@compiled
def step_placement(game: PlacementGame, world: World, actions: Any) -> float:
    before = game.lines
    placement.play(game, actions[0, 0])
    return float(game.lines - before)


@compiled
def placement_stats(game: PlacementGame, world: World, seat: int, out: PlacementStats) -> None:
    out.lines, out.pieces = game.lines, game.pieces


KEYBOARD = Task(
    id="igroteka/Tetris-v0",
    summary="the 1984 Tetris, key by key",
    state=KeyboardGame,
    stats=KeyboardStats,
    main_stat="lines",
    reset=reset_keyboard,
    step=step_keyboard,
    write_stats=keyboard_stats,
    expert=expert.choose_key,
    redraw=redraw_keyboard,
    world=make_world,
    actions=tuple(key.name.lower() for key in Key),
    observations={
        "vector": observe.keyboard_vector,
        "board": observe.keyboard_board,
        "cells": cells.CELLS,
    },
    rewards=tuple(reward.name.lower() for reward in Reward),
    step_limit=100_000,
    own_options={
        "level": Integer(0, "the level at the start", 0, TOP_LEVEL, per_episode=True),
        "preview": Flag(False, "whether the next piece is shown at the start", per_episode=True),
        "piece_weights": PIECE_WEIGHTS,
    },
    scene_keys=scenes.KEYS,
    read_scene=scenes.keyboard_scene,
    screen=render.KeyboardScreen,
    fps=20,
    real_time=True,
    has_text=True,
    play_options={"step_limit": None},
)


def _placement_task(id_: str, height: int, step_limit: int) -> Task:
    meanings = (f"rotation_{i // WIDTH}_column_{i % WIDTH}" for i in range(PLACEMENTS))
    return Task(
        id=id_,
        summary=f"Tetris on {WIDTH}x{height}, one piece a step",
        state=PlacementGame,
        stats=PlacementStats,
        main_stat="lines",
        reset=reset_placement,
        step=step_placement,
        write_stats=placement_stats,
        expert=expert.choose_placement,
        redraw=redraw_placement,
        mask=observe.write_placement_mask,
        world=make_world,
        actions=tuple(meanings),
        observations={
            "vector": observe.placement_vector,
            "board": observe.placement_board,
            "afterstates": afterstates.placement_afterstates,
        },
        rewards=("lines",),
        step_limit=step_limit,
        own_options={
            "height": Integer(height, "rows in the well", SPAN, MAX_HEIGHT, structural=True),
            "piece_weights": PIECE_WEIGHTS,
        },
        scene_keys=scenes.KEYS,
        read_scene=scenes.placement_scene,
        screen=render.PlacementScreen,
        fps=10,
        has_text=True,
    )


TASKS = (
    KEYBOARD,
    _placement_task("igroteka/TetrisPlacement-v0", 20, 100_000),
    _placement_task("igroteka/TetrisSmall-v0", 10, 1_000_000),
    KEYBOARD.posed(
        "igroteka/TetrisCells-v0",
        "delayed credit: Tetris by keys, from the cells alone",
        "lines",
        obs_type="cells",
        reward="shaped",
        level=TOP_LEVEL,
        step_limit=1_000_000,
    ),
)
