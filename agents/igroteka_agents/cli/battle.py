"""`igroteka battle`"""

from pathlib import Path

import click

from igroteka_agents.cli.common import PATH, SEED
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import battle_text, check_scenario, simulate_battle
from igroteka_agents.media.tables import Table, interval, number
from igroteka_agents.progress import progress_bar
from igroteka_agents.storage.shipped import file_or_shipped

_ODDS = {"attacker_wins": "attacker wins", "defender_wins": "defender wins", "draws": "draw"}


def _describe(result: Result) -> str:
    intervals = result["ci95"]
    rows = [[f"{result['runs']:,} battles", "mean", "95% interval"]]
    for key, label in _ODDS.items():
        rows.append([label, f"{result[key]:.1%}", interval(intervals[key], "{:.1%}".format)])
    amounts = {"plunder": (result["plunder"], intervals["plunder"])}
    for side, value in result["lost_value"].items():
        amounts[f"value lost by the {side}"] = value, intervals["lost_value"][side]
    rows += [[key, number(mean), interval(ends)] for key, (mean, ends) in amounts.items()]
    rows.append(["rounds", number(result["rounds"]), ""])
    if result["mission"] != "attack":
        rows.append([f"mission {result['mission']}", f"{result['mission_done']:.1%}", ""])
    units = [["", "unit", "at the start", "lost", "left"]]
    for side, losses in result["losses"].items():
        for name, lost in losses.items():
            left = result["survivors"][side][name]
            units.append([side, name, f"{round(lost + left):,}", f"{lost:,.1f}", f"{left:,.1f}"])
    parts = [str(Table(rows, "<>>")), str(Table(units, "<<>>>"))]
    if result["mission_done"] < result["attacker_wins"]:
        parts.append(
            f'The mission needs a ship with `missions = ["{result["mission"]}"]` '
            "among the main fleet's survivors."
        )
    parts += [f"Note: {note}." for note in result["notes"]]
    if "report" in result:
        parts.append(f"The first battle:\n{battle_text(result['report'])}")
    return "\n\n".join(parts)


@click.command(
    "battle",
    context_settings={"show_default": True},
    epilog=examples("battle siege --runs 5000 --report"),
)
@click.argument("file", type=PATH)
@click.option("--runs", type=click.IntRange(1), default=1000, help="How many battles.")
@click.option("--seed", type=SEED, default=0, help="The same seed gives the same result.")
@click.option("--report", is_flag=True, help="Add the first battle's report.")
@click.option("--threads", type=click.IntRange(1), help="[default: all cores, as memory allows]")
@prints(_describe)
def command(file: Path, runs: int, seed: int, report: bool, threads: int | None) -> Result:
    """Fight the fleet battle in FILE many times, and give the odds.

    FILE is a TOML scenario, or an example's name: skirmish, siege, own-units or armada.
    """
    file = file_or_shipped(file, "battles")
    check_scenario(file)  # a mistake is told before any progress is
    with progress_bar("fighting", runs, "battles", shown=True) as bar:
        return simulate_battle(
            file, runs, seed, report=report, threads=threads, progress=bar.update
        )
