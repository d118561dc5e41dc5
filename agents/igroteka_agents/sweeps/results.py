"""A sweep's `results.json` and `results.csv`, which keep the rows of the sweeps before it."""

import contextlib
import csv
import io
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from igroteka.support.mistakes import BadValue, Mistake
from igroteka.support.textfiles import read_text
from igroteka_agents.evaluation.statistics import (
    Figure,
    figure,
    on_shared_episodes,
    over_runs,
    shared_error,
)
from igroteka_agents.games import worded
from igroteka_agents.runs.reading import read_run
from igroteka_agents.storage.keeping import was_edited, write_keeping_edits

Row = dict[str, Any]

JSON, CSV = "results.json", "results.csv"
_COLUMNS = "seed", "steps", "stat", "trained", "random", "expert", "error", "folder", "options"
_SHARED = ("task", "values", "changed_options", "budget", "episodes", "stat", "random", "expert")
_FIGURES = "figures"  # of a run's episodes: for its interval, and not for the files
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def earlier_rows(out: Path) -> list[Row]:
    """Refuses a folder in which these names are another's files."""
    foreign = "is not a sweep's, or is damaged, and would be replaced: move it, or choose another"
    if not (out / JSON).exists():
        if (out / CSV).exists():
            raise BadValue(f"{out / CSV} {foreign} --out")
        return []
    try:
        rows = [row | {"values": dict(row["values"])} for row in _rows_in(out / JSON)]
        figures = (row[key] for row in rows if "error" not in row for key in ("trained", "random"))
        if all(map(_place, rows)) and all(map(math.isfinite, figures)):
            return rows
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise BadValue(f"{out / JSON} {foreign} --out")


def _rows_in(path: Path) -> Any:
    return json.loads(read_text(path))["runs"]


def result_in(folder: Path) -> Row:
    """What a finished run adds to its row."""
    run = read_run(folder)
    stat, players = run.report["main_stat"], run.report["players"]
    return {
        "steps": run.report["steps"],
        "budget": run.config.steps,
        "changed_options": run.options,
        "evaluation_seed": run.seeds.start,
        "episodes": len(run.seeds),
        "stat": stat,
        "bounds": run.bounds and list(run.bounds),
        _FIGURES: run.figures,
        **{name: each["stats"][stat]["mean"] for name, each in players.items()},
    }


def write_results(out: Path, rows: list[Row]) -> dict[str, Any]:
    """A run that fails now takes no earlier result's place."""
    earlier = {_place(row): row for row in earlier_rows(out)}
    for row in rows:
        if "error" not in row or "error" in earlier.get(_place(row), {}):
            earlier.pop(_place(row), None)
    everything = [*_confirmed(out, earlier), *rows]
    result = {
        "folder": str(out),
        "table": _table([row for row in everything if "error" not in row]),
        "runs": [{key: x for key, x in row.items() if key != _FIGURES} for row in everything],
        "failed": [row for row in rows if "error" in row],
    }
    write_keeping_edits(out / JSON, (json.dumps(result, indent=2) + "\n").encode())
    _write_csv(out / CSV, everything)
    return result


def _confirmed(out: Path, earlier: dict[tuple[str, ...], Row]) -> Iterator[Row]:
    """With their figures from their runs. Where a run is gone, an edited row is not believed."""
    believed = not (earlier and was_edited(out / JSON))
    for place, row in earlier.items():
        found: Row = {}
        with contextlib.suppress(Mistake):
            found = {} if "error" in row else result_in(out.joinpath(*place))
        if found or believed:
            yield row | found


def _place(row: Row) -> tuple[str, ...]:
    """However the sweep's own folder was spelled."""
    return Path(row["folder"]).parts[-3:]


def _table(rows: list[Row]) -> list[Row]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault((_place(row)[:2], row.get("setup"), row.get("budget")), []).append(row)
    return [
        {
            **{key: runs[0].get(key) for key in _SHARED},
            "evaluation_seeds": sorted({run.get("evaluation_seed", 0) for run in runs}),
            "seeds": len(runs),
            "trained": over_seeds(runs),
        }
        for runs in groups.values()
    ]


def over_seeds(runs: list[Row]) -> Figure:
    means, bounds = [run["trained"] for run in runs], runs[0].get("bounds")
    bounds, error = bounds and tuple(bounds), shared_error([x.get(_FIGURES, ()) for x in runs])
    return {
        **figure(means),
        "ci95": on_shared_episodes(over_runs(means, bounds), error, bounds).ci95,
    }


def _write_csv(path: Path, rows: list[Row]) -> None:
    columns = "task", *dict.fromkeys(key for row in rows for key in row["values"]), *_COLUMNS
    rows = [row | {"options": worded(row.get("changed_options") or {})} for row in rows]
    cells = [[(row | row["values"]).get(column) for column in columns] for row in rows]
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, line) for line in [columns, *cells])
    write_keeping_edits(path, text.getvalue().encode(errors="backslashreplace"))


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
