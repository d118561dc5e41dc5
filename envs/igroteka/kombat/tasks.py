"""The kombat task: its options, rewards and stats."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.levels import GENERATED, Library, numbering
from igroteka.engine.options import Need
from igroteka.engine.state import SEATS
from igroteka.kit import (
    Choice,
    Flag,
    Integer,
    Labels,
    Number,
    Numbers,
    Options,
    Record,
    Task,
    blank_array,
    compiled,
    inlined,
)
from igroteka.kombat import levels, observe, render, scenes, unseen
from igroteka.kombat.expert.bots import Bot, choose_keys
from igroteka.kombat.expert.paths import Search
from igroteka.kombat.pixels.canvas import LARGEST_SIDE, SMALLEST_SIDE, Canvas
from igroteka.kombat.pixels.observation import pixels
from igroteka.kombat.rules import match
from igroteka.kombat.state import Game, World
from igroteka.kombat.tables import ARSENAL, FASTEST, FULL_HEALTH, SECOND, WEAPONS, Weapon

HEALTH_BAR_WORTH = 0.5  # in frags, under the shaped reward

# Against a strong bot a zero-sum reward teaches a beginner to hide.
AGGRESSION = {"damage_dealt": 0.01, "frags": 0.5, "deaths": -0.25, "pickups": 0.05}

WEAPON_NAMES = tuple(weapon.name.lower() for weapon in Weapon)
LEVEL = Library("arena", "where the match is", (GENERATED, *levels.BUILT_IN), per_episode=True)
ACTIONS = {
    "move": ("none", "forward", "back"),
    "turn": ("none", "left", "right"),
    "turn keys": ("turn", "strafe"),
    "trigger": ("hold", "fire"),
    "weapon": ("keep", *WEAPON_NAMES),
}


def say_action(action: Sequence[int]) -> str:
    move, side, way, _, weapon = (x[i] for x, i in zip(ACTIONS.values(), action, strict=True))
    deeds = f"run {move}", f"{way} {side}", "fire", f"take the {weapon.replace('_', ' ')}"
    pressed = action[0], action[1], action[3], action[4]
    return ", ".join(itertools.compress(deeds, pressed)) or "stand still"


class Scratch(Record):
    search: Search
    canvas: Canvas


class Stats(Record):
    outcome: int
    frags: int
    deaths: int
    damage_dealt: float
    shots: int
    hits: int
    pickups: int
    spells: int
    frags_by: Annotated[NDArray[np.int64], Labels(*WEAPON_NAMES)]
    level_index: int


def make_world(options: Options) -> World:
    library = LEVEL.given(options["level"])
    return World(
        shaped=options["reward"] == "shaped",
        peek=options["peek"],
        frame_skip=options["frame_skip"],
        levels=levels.load_levels(library.loaded),
        menu=library.positions(),
        scratch=blank_array(Scratch, 1),
    )


@compiled
def step(game: Game, world: World, actions: Any) -> float:
    before = lead(game, world)
    match.tick(game, world)
    return lead(game, world) - before


@inlined
def lead(game: Game, world: World) -> float:
    """How far the left player is ahead; a tick's reward is the change in this."""
    left, right = game.tallies[0], game.tallies[1]
    harm = (right.damage_taken - left.damage_taken) * (HEALTH_BAR_WORTH / FULL_HEALTH)
    return left.frags - right.frags + (harm if world.shaped else 0.0)


@compiled
def write_stats(game: Game, world: World, seat: int, out: Stats) -> None:
    tally = game.tallies[seat]
    out.outcome = int(tally.frags > tally.deaths) - int(tally.frags < tally.deaths)
    out.frags, out.deaths, out.damage_dealt = tally.frags, tally.deaths, tally.damage_dealt
    out.shots, out.hits = tally.shots, tally.hits
    out.pickups, out.spells = tally.pickups, tally.spells
    for weapon in range(WEAPONS):
        out.frags_by[weapon] = tally.frags_by_weapon[weapon]
    out.level_index = game.level_index


_MOST_ROUNDS = int(ARSENAL[Weapon.PISTOL]["capacity"])
_PIXELS = (Need("obs_type", ("pixels",)),)
_SIDE = Integer(84, "of `pixels`", SMALLEST_SIDE, LARGEST_SIDE, observed=True, needs=_PIXELS)

MATCH = Task(
    id="igroteka/Kombat-v0",
    summary="a first-person deathmatch for two",
    state=Game,
    stats=Stats,
    main_stat="outcome",
    reset=match.start,
    step=step,
    write_stats=write_stats,
    expert=choose_keys,
    redraw=unseen.redraw,
    secret=unseen.secret,
    world=make_world,
    actions=ACTIONS,
    say_action=say_action,
    observations={"vector": observe.vector, "pixels": pixels},
    rewards=("frags", "shaped"),
    step_limit=None,
    own_options={
        "frame_skip": Integer(2, "ticks a step", 1, SECOND),
        "peek": Flag(
            True, "whether a player sees the other's half", observed=True, structural=True
        ),
        "pixel_width": _SIDE,
        "pixel_height": _SIDE,
        "render_view": Choice("split", "what render() shows", ("split", "map")),
        "level": LEVEL,
        **numbering(Need("level", (GENERATED,))),
        "frag_limit": Integer(5, "frags that end the match", 1, 1000, per_episode=True),
        "match_seconds": Integer(120, "the match clock", 1, 86_400, per_episode=True),
        "pistol_rounds": Integer(20, "at a life's start", 0, _MOST_ROUNDS, per_episode=True),
        "damage": Numbers(
            [1.0] * WEAPONS, "times each weapon's", WEAPON_NAMES, 1000, per_episode=True
        ),
        "run_speed": Number(1.0, "times the usual", 0.01, FASTEST, per_episode=True),
    },
    scene_keys=SEATS,
    read_scene=scenes.read_scene,
    screen=render.SplitScreen,
    fps=SECOND,
    real_time=True,
    play_options={"frame_skip": 1},
    bots=tuple(bot.name.lower() for bot in Bot),
    opponent="medium",
)

TASKS = (
    MATCH,
    MATCH.posed(
        "igroteka/KombatArenas-v0",
        "generalisation: kombat in a new arena each match",
        "outcome",
        reward=AGGRESSION,
        opponent="hard",
        level=GENERATED,
        pistol_rounds=0,
        frag_limit=10,
        match_seconds=240,
        peek=False,
    ),
    MATCH.posed(
        "igroteka/KombatPixels-v0",
        "first-person vision: kombat from small frames",
        "outcome",
        obs_type="pixels",
        reward=AGGRESSION,
        opponent="hard",
        frame_skip=3,
        peek=False,
        pixel_width=32,
        pixel_height=20,
    ),
)
