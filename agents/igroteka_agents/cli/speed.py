"""`igroteka speed`"""

import click

from igroteka_agents.cli.common import options_flag
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import TASKS, Options
from igroteka_agents.games import worded
from igroteka_agents.media.tables import Table, number
from igroteka_agents.speed.measures import YARDSTICK, YARDSTICK_LANES, Bench, Row, measure_all

HEADINGS, ALIGNMENT = ["task", "measure", "batch", "steps/s", "result", ""], "<<>>><"


def _describe(result: Result) -> str:
    return (
        f"Y = {number(result['Y'])} steps/s: Gymnasium's NumPy {YARDSTICK} with {YARDSTICK_LANES} "
        "lanes, timed again beside each row\n\n"
        + f"With {worded(result['options'])}:\n" * bool(result["options"])
        + str(Table([HEADINGS, *map(cells, result["results"])], ALIGNMENT))
    )


def cells(row: Row) -> list[str]:
    figures = (row.get(key) for key in ("num_envs", "steps_per_second", "value"))
    shown = ("" if figure is None else number(figure) for figure in figures)
    return [row["task"], f"{row['measure']} {row.get('obs_type', '')}", *shown, row["unit"]]


@click.command(
    "speed", context_settings={"show_default": True}, epilog=examples("speed tetris --startup")
)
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
    result = measure_all([measure for bench in benches for measure in bench.measures(startup)])
    return result | {"options": options}
