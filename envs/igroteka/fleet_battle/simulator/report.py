"""The report of one battle: totals for each round, and comments for each fleet."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from igroteka.fleet_battle.simulator.arena import Arena
from igroteka.fleet_battle.simulator.scenario import Scenario
from igroteka.fleet_battle.state import MAX_COMMENTS, POINT, SIDES, Deed, Log, Mission, Result
from igroteka.kit import blank_array

Report = dict[str, Any]

VERDICTS = {
    "attacker_wins": "The attacker wins",
    "defender_wins": "The defender wins",
    "draw": "A draw",
}


def report_of(scenario: Scenario, key: int, arena: Arena | None = None) -> Report:
    logs, names = blank_array(Log, 1), list(scenario.units)
    run = (arena or Arena(scenario)).fight(np.array([key], np.uint64), logs)[0][0]
    log, before, rounds = logs[0], scenario.counts.sum(axis=1), []
    for totals in log.totals[: run.rounds]:
        left = totals["left"].sum(axis=1)[:, : len(names)]
        rounds.append(
            {
                side: {
                    "shots": int(totals[s]["shots"]),
                    "abilities": int(totals[s]["abilities"]),
                    "absorbed": float(totals[s]["absorbed"] / POINT),
                    "damage": float(totals[s]["damage"] / POINT),
                    "lost": _named(names, before[s] - left[s]),
                    "left": _named(names, left[s]),
                }
                for s, side in enumerate(SIDES)
            }
        )
        before = left
    fleets = {
        side: [
            {
                "name": name,
                "units": _named(names, scenario.counts[s, f]),
                "comments": [_words(each, names) for each in log.comments[s, f, : log.deeds[s, f]]],
                "omitted": max(int(log.deeds[s, f]) - MAX_COMMENTS, 0),
            }
            for f, name in enumerate(scenario.fleets[s])
        ]
        for s, side in enumerate(SIDES)
    }
    return {
        "result": Result(run.result).name.lower(),
        "plunder": int(run.plunder),
        "mission": Mission(scenario.mission).name.lower(),
        "mission_done": bool(run.mission),
        "rounds": rounds,
        "fleets": fleets,
    }


def _named(names: list[str], counts: Iterable[int]) -> dict[str, int]:
    return {name: int(count) for name, count in zip(names, counts, strict=True) if count}


def _points(value: float) -> str:
    return f"{value:,.3f}".rstrip("0").rstrip(".")


def _words(comment: Any, names: list[str]) -> str:
    doer, target, deed = names[comment["kind"]], names[comment["target"]], comment["deed"]
    amount, start = comment["amount"] / POINT, f"round {comment['number'] + 1}: {doer}"
    if deed >= Deed.ATTACK_CHANGE:
        what = "attack" if deed == Deed.ATTACK_CHANGE else "shield"
        return f"{start} changes the {what} of a {target} by {_points(amount)}"
    start += "" if deed == Deed.SHOT else "'s ability"
    return (
        f"{start} hits {target}: "
        f"{_points(comment['absorbed'] / POINT)} to the shield, {_points(amount)} to the armour"
        f"{', destroyed' if comment['fatal'] else ''}"
    )


def listing(units: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in units.items()) or "nothing"


def report_text(report: Report, comments: bool = True, sides: tuple[str, ...] = SIDES) -> str:
    """With `sides` of its own it names no winner: the duel goes by the value destroyed."""
    fleets = [fleet for side in SIDES for fleet in report["fleets"][side]]
    lines = [f"{fleet['name']}: {listing(fleet['units'])}" for fleet in fleets]
    for number, totals in enumerate(report["rounds"], 1):
        lines.append(f"Round {number}")
        for side, own in zip(sides, totals.values(), strict=True):
            lines.append(
                f"  {side}: {own['shots']:,} shots and {own['abilities']:,} abilities take "
                f"{_points(own['absorbed'])} shield and {_points(own['damage'])} armour; "
                f"loses {listing(own['lost'])}"
            )
    ending = VERDICTS[report["result"]]
    if report["plunder"]:
        ending += f", and plunders {report['plunder']:,}"
    if report["mission"] != "attack":
        ending += f"; the mission {report['mission']} "
        ending += "succeeds" if report["mission_done"] else "fails"
    lines += [f"{ending}."] * (sides == SIDES)
    for fleet in fleets if comments else ():
        lines += ["", f"{fleet['name']}:", *(f"  {comment}" for comment in fleet["comments"])]
        if fleet["omitted"]:
            lines.append(f"  and {fleet['omitted']:,} more, which are not kept")
    return "\n".join(lines)
