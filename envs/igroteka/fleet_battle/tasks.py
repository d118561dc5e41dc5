"""The raid and the duel: their actions, rewards and stats."""

from collections.abc import Sequence
from typing import Any

from igroteka.engine.state import SEATS
from igroteka.fleet_battle import expert, observe, scenes
from igroteka.fleet_battle.amendments import UNITS, amended
from igroteka.fleet_battle.catalogue import CATALOGUE, SHIP_NAMES, pack
from igroteka.fleet_battle.games import SHARES, Duel, Order, Raid, Scratch, World
from igroteka.fleet_battle.market import at_market
from igroteka.fleet_battle.render.duel import DuelScreen
from igroteka.fleet_battle.render.raid import RaidScreen
from igroteka.fleet_battle.rules import duel, planets, raid
from igroteka.fleet_battle.state import Log
from igroteka.kit import Flag, Options, Record, Task, blank_array, compiled, hides_nothing, inlined


class RaidStats(Record):
    profit: float
    wins: int
    draws: int
    losses: int
    plunder: int


class DuelStats(Record):
    outcome: int
    destroyed: int
    lost: int


def make_world(options: Options) -> World:
    return World(
        pack(CATALOGUE), blank_array(Log, 0), blank_array(Scratch, 1), options.get("market", False)
    )


@compiled
def step_raid(game: Raid, world: World, actions: Any) -> float:
    world = at_market(game, world)
    before = raid.net_worth(world, game.purse)
    raid.take_turn(game, world, actions[0])
    return (raid.net_worth(world, game.purse) - before) / raid.TREASURY


@compiled
def write_raid_stats(game: Raid, world: World, seat: int, out: RaidStats) -> None:
    world = at_market(game, world)
    out.profit = (raid.net_worth(world, game.purse) - game.starting_worth) / raid.TREASURY
    out.wins, out.draws, out.losses, out.plunder = game.wins, game.draws, game.losses, game.plunder


@inlined
def _lead(game: Duel) -> int:
    return game.admirals[0].destroyed - game.admirals[1].destroyed


@compiled
def step_duel(game: Duel, world: World, actions: Any) -> float:
    before = _lead(game)
    duel.take_turn(game, amended(game, world), actions)
    return (_lead(game) - before) / duel.INCOME


@compiled
def write_duel_stats(game: Duel, world: World, seat: int, out: DuelStats) -> None:
    out.destroyed, out.lost = game.admirals[seat].destroyed, game.admirals[1 - seat].destroyed
    out.outcome = int(out.destroyed > out.lost) - int(out.destroyed < out.lost)


def _shares(*names: str) -> dict[str, tuple[str, ...]]:
    return {f"{name} share": tuple(f"{name} {i}" for i in range(SHARES)) for name in names}


def say_purchase(shares: Sequence[int], total: int = 0) -> str:
    pairs = sorted(zip(shares, SHIP_NAMES, strict=True), key=lambda pair: -pair[0])
    bought = [f"{share / (total or sum(shares)):.0%} on {name}s" for share, name in pairs if share]
    return f"spend {', '.join(bought) or 'alike on all ships'}"


def say_raid(action: Sequence[int]) -> str:
    *shares, saving, order = action
    spent = say_purchase(shares, sum(shares) + saving) if any(shares) else "buy nothing"
    return f"{Order(order).name.lower()}; {spent}"


RAID = Task(
    id="igroteka/FleetBattle-v0",
    summary="build fleets and raid planets",
    state=Raid,
    stats=RaidStats,
    main_stat="profit",
    reset=raid.start,
    step=step_raid,
    write_stats=write_raid_stats,
    expert=expert.raid,
    redraw=planets.redraw,
    world=make_world,
    actions=_shares(*SHIP_NAMES, "saving") | {"order": [order.name.lower() for order in Order]},
    say_action=say_raid,
    observations={"vector": observe.raid_vector},
    rewards=("profit",),
    step_limit=None,
    own_options={
        "units": UNITS,
        "market": Flag(
            False, "whether prices and rapid fire are drawn anew", observed=True, structural=True
        ),
    },
    scene_keys=scenes.RAID_KEYS,
    read_scene=scenes.read_raid,
    screen=RaidScreen,
    fps=1,
    has_text=True,
)
DUEL = Task(
    id="igroteka/FleetDuel-v0",
    summary="five battles for two",
    state=Duel,
    stats=DuelStats,
    main_stat="outcome",
    reset=duel.start,
    step=step_duel,
    write_stats=write_duel_stats,
    expert=expert.duel,
    redraw=hides_nothing,
    world=make_world,
    actions=_shares(*SHIP_NAMES),
    say_action=say_purchase,
    observations={"vector": observe.duel_vector},
    rewards=("value",),
    step_limit=None,
    own_options={"units": UNITS},
    scene_keys=SEATS,
    read_scene=scenes.read_duel,
    screen=DuelScreen,
    fps=1,
    has_text=True,
    bots=tuple(bot.name.lower() for bot in expert.Bot),
    opponent="medium",
)

TASKS = (
    RAID,
    DUEL,
    RAID.posed(
        "igroteka/FleetMarket-v0",
        "reasoning from a description: raids with new prices and counters",
        "profit",
        market=True,
    ),
)
