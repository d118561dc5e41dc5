"""The two bullet-hell tasks: their options, rewards and stats."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from igroteka.bullet_hell import generator, observe, pixels, render, scenes, swarm
from igroteka.bullet_hell.expert import moves, player
from igroteka.bullet_hell.names import (
    DIFFICULTIES,
    DIRECTIONS,
    STAGE_NAMES,
    Control,
    Difficulty,
    Mode,
    spelled,
)
from igroteka.bullet_hell.patterns import library
from igroteka.bullet_hell.pilots import CREW_NAMES
from igroteka.bullet_hell.rules import dodge
from igroteka.bullet_hell.rules import game as whole_game
from igroteka.bullet_hell.scratch import Scratch
from igroteka.bullet_hell.state import Dodge, Game, World
from igroteka.bullet_hell.tables import FRESH_BOMBS, MAX_BOMBS, MAX_LIVES, SECOND
from igroteka.engine.levels import GENERATED, Library, numbering
from igroteka.engine.options import Need
from igroteka.kit import (
    Choice,
    Integer,
    Number,
    Option,
    Options,
    Record,
    Task,
    blank_array,
    compiled,
    inlined,
)
from igroteka.support.values import as_known

GRAZE_WORTH = 0.01  # in seconds

# The `progress` reward. Damage by bombs pays nothing, so a death's fresh bombs never repay it;
# nor does damage to familiars, which come again and again.
DAMAGE_WORTH = 0.001
CAPTURE_WORTH = 2.0
CLEAR_WORTH = 3.0
DEATH_COST = 5.0


@dataclass(frozen=True)
class StageLibrary(Library):
    """Takes 1 for "1"."""

    def _check_one(self, name: str, value: Any) -> str:
        named = as_known(str(value), STAGE_NAMES)
        return super()._check_one(name, named if named in STAGE_NAMES else value)


CARD = Library(GENERATED, "the pattern", (GENERATED, *library.CARDS), per_episode=True)
STAGE = StageLibrary("1", "the stage of `stage` mode", STAGE_NAMES, per_episode=True)

_GENERATED = Need("card", (GENERATED,))
_SPELL, _STAGE, _NIGHT = (Need("mode", (mode,)) for mode in ("spell", "stage", "night"))
_NO_SPELL = Need("mode", ("spell",), bars=True)
_NO_EXTRA = Need("mode", ("extra",), bars=True), Need("stage", ("extra",), bars=True)

_SHARED_OPTIONS: dict[str, Option] = {
    "frame_skip": Integer(2, "frames a step", 1, SECOND),
    "difficulty": Choice(
        "normal", "of the patterns", spelled(Difficulty)[:DIFFICULTIES], per_episode=True
    ),
    "team": Choice("barrier", "a team, or a character alone", CREW_NAMES, per_episode=True),
    "card": CARD,
    **numbering(_GENERATED),
    "bullet_speed": Number(1.0, "times the pattern's", 0.1, 10, per_episode=True),
    "bullet_rate": Number(1.0, "times as many volleys a second", 0.1, 10, per_episode=True),
}


class DodgeStats(Record):
    seconds: float
    survived: int
    graze: int
    peak_bullets: int
    level_index: int


class Stats(Record):
    score: int
    cleared: int
    stages: int
    deaths: int
    bombs: int
    graze: int
    captures: int
    orbs: int
    quotas: int
    continues: int
    clock: int
    ending: int
    seconds: float
    level_index: int
    progress: float


def make_world(options: Options) -> World:
    whole = "stage" in options
    cards, stages = CARD.given(options["card"]), STAGE.given(options.get("stage", "1"))
    tables: Any = library.load_tables(cards.loaded, stages.loaded if whole else ())
    return World(
        other_reward=options["reward"] in ("graze", "score"),
        frame_skip=options["frame_skip"],
        card_menu=cards.positions(),
        stage_menu=stages.positions() if whole else np.zeros(1, np.int64),
        scratch=blank_array(Scratch, 1),
        **tables,
    )


@compiled
def step_dodge(game: Dodge, world: World, actions: Any) -> float:
    dodge.tick(game, world, actions[0, Control.DIRECTION], actions[0, Control.FOCUS] == 1)
    return 1 / SECOND + GRAZE_WORTH * game.touches * world.other_reward


@compiled
def write_dodge_stats(game: Dodge, world: World, seat: int, out: DodgeStats) -> None:
    out.seconds, out.survived, out.graze = game.frame / SECOND, game.survived, game.graze
    out.peak_bullets, out.level_index = game.peak_bullets, game.level_index


@compiled
def step(game: Game, world: World, actions: Any) -> float:
    before, keys = _worth(game, world), actions[0]
    focus, fire, bomb = keys[Control.FOCUS] == 1, keys[Control.SHOOT] == 1, keys[Control.BOMB] == 1
    whole_game.tick(game, world, keys[Control.DIRECTION], focus, fire, bomb)
    return _worth(game, world) - before


@inlined
def _worth(game: Game, world: World) -> float:
    """A frame's reward is the change in this."""
    return float(game.score) if world.other_reward else _progress(game)


@inlined
def _progress(game: Game) -> float:
    earned = DAMAGE_WORTH * game.shot_damage + CAPTURE_WORTH * game.captures
    return earned + CLEAR_WORTH * game.earned_clears - DEATH_COST * game.deaths


@compiled
def write_stats(game: Game, world: World, seat: int, out: Stats) -> None:
    out.score, out.cleared, out.stages = game.score, game.cleared, game.stages
    out.deaths, out.bombs, out.graze = game.deaths, game.bombs_used, game.graze
    out.captures, out.orbs, out.quotas = game.captures, game.orbs, game.quotas
    out.continues, out.clock, out.ending = game.continues, game.clock, game.ending
    out.seconds, out.level_index = game.frame / SECOND, game.level_index
    out.progress = _progress(game)


def say_action(action: Sequence[int]) -> str:
    move = f"move {DIRECTIONS[action[0]]}" if action[0] else "stay still"
    return ", ".join([move, *itertools.compress(("focused", "shoot", "bomb"), action[1:])])


_MOVES = {"move": DIRECTIONS, "focus": ("unfocused", "focused")}

DODGE = Task(
    id="igroteka/BulletHellDodge-v0",
    summary="outlast a pattern of bullets for 30 seconds",
    state=Dodge,
    stats=DodgeStats,
    main_stat="seconds",
    reset=dodge.start,
    step=step_dodge,
    write_stats=write_dodge_stats,
    expert=moves.dodge,
    redraw=generator.redraw,
    world=make_world,
    actions=_MOVES,
    say_action=say_action,
    observations={
        "vector": observe.dodge_vector,
        "pixels": pixels.DODGE_PIXELS,
        "swarm": swarm.SWARM,
    },
    rewards=("survival", "graze"),
    step_limit=None,
    own_options=_SHARED_OPTIONS,
    scene_keys=tuple(scenes.PLACE),
    read_scene=scenes.read_scene,
    screen=render.DodgeScreen,
    fps=SECOND,
    real_time=True,
    play_options={"frame_skip": 1},
)
GAME = Task(
    id="igroteka/BulletHell-v0",
    summary="the whole shooter: cards, stages and the night",
    state=Game,
    stats=Stats,
    main_stat="score",
    reset=whole_game.start,
    step=step,
    write_stats=write_stats,
    expert=player.play,
    redraw=generator.redraw,
    world=make_world,
    actions={**_MOVES, "trigger": ("hold", "shoot"), "bomb": ("keep", "bomb")},
    say_action=say_action,
    observations={
        "vector": observe.game_vector,
        "pixels": pixels.GAME_PIXELS,
        "views": pixels.VIEWS,
    },
    rewards=("progress", "score"),
    step_limit=None,
    own_options={
        **_SHARED_OPTIONS,
        "difficulty": replace(_SHARED_OPTIONS["difficulty"], needs=_NO_EXTRA),
        "card": replace(CARD, needs=(_SPELL,)),
        **numbering(_SPELL, _GENERATED),
        "mode": Choice("stage", "what an episode is", spelled(Mode), per_episode=True),
        "stage": replace(STAGE, needs=(_STAGE,)),
        "lives": Integer(
            3, "with the current one", 1, MAX_LIVES, per_episode=True, needs=(_NO_SPELL,)
        ),
        "fresh_bombs": Integer(
            FRESH_BOMBS, "a life starts with", 0, MAX_BOMBS, per_episode=True, needs=(_NO_SPELL,)
        ),
        "continues": Integer(
            0, "used by themselves, in a night", 0, 12, per_episode=True, needs=(_NIGHT,)
        ),
        "final": Choice("A", "a night's last stage", ("A", "B"), per_episode=True, needs=(_NIGHT,)),
    },
    scene_keys=(*scenes.PLACE, *scenes.BELONGINGS),
    read_scene=scenes.read_scene,
    screen=render.GameScreen,
    fps=SECOND,
    real_time=True,
    play_options={"frame_skip": 1},
    bots=spelled(player.Bot),
)

TASKS = (
    DODGE,
    GAME,
    DODGE.posed(
        "igroteka/BulletHellSwarm-v0",
        "many objects: dodge from a list of the nearest threats",
        "seconds",
        obs_type="swarm",
        difficulty="lunatic",
        frame_skip=4,
        repeat_action_probability=0.5,
    ),
    GAME.posed(
        "igroteka/BulletHellPixels-v0",
        "vision and risk: a stage from two small views",
        "progress",
        obs_type="views",
        frame_skip=3,
        reward={"progress": 1, "seconds": 0.05},
        stage="3",
        difficulty="hard",
        lives=1,
        fresh_bombs=0,
    ),
)
