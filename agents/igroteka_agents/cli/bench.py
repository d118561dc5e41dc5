"""`igroteka bench`"""

from statistics import median

import click

from igroteka.registry import TASKS
from igroteka_agents.bench.measures import YARDSTICK, YARDSTICK_LANES, Bench, Row
from igroteka_agents.cli.common import options_flag
from igroteka_agents.cli.output import Result, number, prints, table
from igroteka_agents.environments import Options
from igroteka_agents.progress import progress_bar

_HEADINGS = ["task", "measure", "batch", "steps/s", "result", "", "floor", "aim", ""]
_VERDICTS = {True: "ok", False: "MISSES THE FLOOR", None: ""}


def _describe(result: Result) -> str:
    return (
        f"Y = {number(result['Y'])} steps/s: Gymnasium's NumPy {YARDSTICK} with {YARDSTICK_LANES} "
        "lanes, timed again beside each row\n\n"
        + table([_HEADINGS, *map(_cells, result["results"])], "<<>>><>><")
    )


def _cells(row: Row) -> list[str]:
    batch, speed, value, floor, aim = (
        "" if row.get(key) is None else number(row[key])
        for key in ("num_envs", "steps_per_second", "value", "floor", "aim")
    )
    measure = f"{row['measure']} {row.get('obs_type', '')}"
    verdict = _VERDICTS[row["meets_floor"]]
    return [row["task"], measure, batch, speed, value, row["unit"], floor, aim, verdict]


@click.command("bench", context_settings={"show_default": True})
@click.argument("task", required=False)
@click.option("--startup", is_flag=True, help="Also time a cold and a warm start.")
@click.option(
    "--seconds", type=click.FloatRange(0.001, 600), default=0.5, help="Time for each batch size."
)
@options_flag
@prints(_describe)
def command(task: str | None, startup: bool, seconds: float, options: Options) -> Result:
    """Measure the speed of TASK, or of all tasks, on this machine."""
    benches = [Bench(name, options, seconds) for name in ([task] if task else TASKS)]
    measures = [measure for bench in benches for measure in bench.measures(startup)]
    rows = []
    with progress_bar("timing", len(measures), "measures", shown=True) as bar:
        for measure in measures:
            rows += measure()
            bar.update()
    return {"Y": median(row["reference"] for row in rows if row["unit"] == "Y"), "results": rows}
