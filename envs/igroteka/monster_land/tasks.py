"""The Monster Land task: its options, rewards and stats."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.levels import NUMBERING
from igroteka.engine.primitives import count_bits
from igroteka.engine.records import Lined
from igroteka.kit import (
    Choice,
    Integer,
    Labels,
    Number,
    Options,
    Record,
    Shape,
    Task,
    blank_array,
    compiled,
    inlined,
)
from igroteka.monster_land import channels, maps, observe, scenes, unseen
from igroteka.monster_land.expert.player import Plan, choose_action
from igroteka.monster_land.names import ACTION_NAMES, POINT, SIDE, Achievement, Ending
from igroteka.monster_land.render.screen import LandScreen
from igroteka.monster_land.rules import turn
from igroteka.monster_land.rules.choices import is_open
from igroteka.monster_land.state import Game, World

ESCAPE_BONUS, WIN_BONUS = 1, 3  # times the gold carried
FIRST_DEATH = int(Ending.EXHAUSTION)

Flags = NDArray[np.int64]


class Scratch(Record):
    things: Annotated[NDArray[np.uint8], Lined(SIDE * SIDE)]  # for `take_stock`
    plan: Plan
    situation: Annotated[NDArray[np.float32], Shape(channels.SITUATION_SIZE)]


class Stats(Record):
    gold: int
    gold_out: int
    strength: float
    moves: int
    won: int
    escaped: int
    death: Annotated[Flags, Labels(*(cause.name.lower() for cause in list(Ending)[FIRST_DEATH:]))]
    achievement: Annotated[Flags, Labels(*(deed.name.lower() for deed in Achievement))]
    level_index: int


def make_world(options: Options) -> World:
    pays_achievements, day_length = options["reward"] == "achievements", options["day_length"] or 0
    return World(pays_achievements, day_length, maps.NONE, blank_array(Scratch, 1))


@compiled
def reset(game: Game, world: World) -> None:
    game.day_length = world.day_length
    turn.start(game, world.maps)
    observe.take_stock(game, world)


@inlined
def step(game: Game, world: World, actions: Any) -> float:
    if not is_open(game.outlook.actions[0], actions[0, 0]):
        return 0.0  # it changes nothing
    before = earnings(game, world)
    turn.act(game, actions[0, 0])
    observe.take_stock(game, world)
    return float(earnings(game, world) - before)


@inlined
def earnings(game: Game, world: World) -> int:
    """A step's reward is the change in this."""
    if world.pays_achievements:
        return count_bits(game.achievements)
    bonus = ESCAPE_BONUS * (game.ending == Ending.ESCAPED) + WIN_BONUS * (game.ending == Ending.WON)
    return game.gold * (1 + bonus)


@compiled
def write_stats(game: Game, world: World, seat: int, out: Stats) -> None:
    out.gold, out.strength, out.moves = game.gold, game.strength / POINT, game.moves
    out.won, out.escaped = game.ending == Ending.WON, game.ending == Ending.ESCAPED
    out.gold_out = game.gold * (out.won + out.escaped)
    for cause in range(len(out.death)):
        out.death[cause] = game.ending == FIRST_DEATH + cause
    for deed in range(len(out.achievement)):
        out.achievement[deed] = (game.achievements >> deed) & 1
    out.level_index = game.level_index


EXPEDITION = Task(
    id="igroteka/MonsterLand-v0",
    summary="a hunt for gold: exploration, memory and tools",
    state=Game,
    stats=Stats,
    main_stat="gold",
    reset=reset,
    step=step,
    write_stats=write_stats,
    expert=choose_action,
    redraw=unseen.redraw,
    mask=observe.write_mask,
    world=make_world,
    actions=ACTION_NAMES,
    observations={
        "vector": observe.vector,
        "grid": observe.grid,
        "map": channels.MAP,
        "sight": channels.SIGHT,
    },
    rewards=("gold", "achievements"),
    step_limit=2_000,
    own_options={
        "entry": Choice("choose", "the gate to come in by", turn.ENTRIES, per_episode=True),
        "sight": Integer(2, "cells within which things are seen", 1, SIDE, per_episode=True),
        "event_rate": Number(1 / 200, "each event's chance a move", 0, 1, per_episode=True),
        "strength": scenes.STRENGTH,
        "monster_strength": Number(1.0, "times every monster's", 0.01, 100, per_episode=True),
        "day_length": Integer(
            None, "moves in a day and its night", 0, 10**6, True, observed=True, structural=True
        ),
        "maps": maps.Maps(None, "your own, in place of generated ones", per_episode=True),
        **NUMBERING,
    },
    scene_keys=scenes.KEYS,
    read_scene=scenes.read_scene,
    screen=LandScreen,
    fps=8,
    has_text=True,
    play_options={"step_limit": None},
)

TASKS = (
    EXPEDITION,
    EXPEDITION.posed(
        "igroteka/MonsterLandEscape-v0",
        "exploration and tools: bring gold out of Monster Land",
        "gold_out",
        obs_type="map",
        reward={"gold_out": 1, "escaped": 1, "achievement_spear_serpent": 1},
    ),
    EXPEDITION.posed(
        "igroteka/MonsterLandFog-v0",
        "memory: Monster Land from what is in sight now",
        "gold",
        obs_type="sight",
        entry="land",
        sight=1,
        step_limit=300,
    ),
)
