"""A sweep's `results.json` and `results.csv`, which keep the rows of the sweeps before it."""

import csv
import io
import json
from pathlib import Path
from typing import Any

from igroteka_agents.envs import BadValue, read_text
from igroteka_agents.evaluation.statistics import Figure, figure, over_runs
from igroteka_agents.storage.writing import atomic_write, write_json

Row = dict[str, Any]

JSON, CSV = "results.json", "results.csv"
_COLUMNS = ("seed", "steps", "stat", "trained", "random", "expert", "error", "folder")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def earlier_rows(out: Path) -> list[Row]:
    """Refuses a folder in which these names are another's files."""
    foreign = "is not a sweep's, or is damaged, and would be replaced: move it, or choose another"
    if (out / CSV).exists():
        with (out / CSV).open("rb") as file:
            heading = file.readline(2**16).rstrip()
        if not (heading.startswith(b"task,") and heading.endswith(",".join(_COLUMNS).encode())):
            raise BadValue(f"{out / CSV} {foreign} --out")
    if not (out / JSON).exists():
        if (out / CSV).exists():
            raise BadValue(f"{out / CSV} has lost its {JSON}: move it, or choose another --out")
        return []
    try:
        rows = json.loads(read_text(out / JSON))["runs"]
        return [{**row, "values": dict(row["values"])} for row in rows if _place(row)]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadValue(f"{out / JSON} {foreign} --out") from None


def write_results(out: Path, rows: list[Row]) -> dict[str, Any]:
    """A run that fails now takes no earlier result's place."""
    earlier = {_place(row): row for row in earlier_rows(out)}
    for row in rows:
        if "error" not in row or "error" in earlier.get(_place(row), {}):
            earlier.pop(_place(row), None)
    everything = [*earlier.values(), *rows]
    result = {
        "folder": str(out),
        "table": _table([row for row in everything if "error" not in row]),
        "runs": everything,
        "failed": [row for row in rows if "error" in row],
    }
    write_json(out / JSON, result)
    _write_csv(out / CSV, everything)
    return result


def _place(row: Row) -> tuple[str, ...]:
    """However the sweep's own folder was spelled."""
    return Path(row["folder"]).parts[-3:]


def _table(rows: list[Row]) -> list[Row]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault((_place(row)[:2], row.get("setup")), []).append(row)
    return [
        {
            **{key: runs[0].get(key) for key in ("task", "values", "stat", "random", "expert")},
            "seeds": len(runs),
            "trained": over_seeds([run["trained"] for run in runs]),
        }
        for runs in groups.values()
    ]


def over_seeds(means: list[float]) -> Figure:
    return {**figure(means), "ci95": list(over_runs(means)[1:])}


def _write_csv(path: Path, rows: list[Row]) -> None:
    columns = "task", *dict.fromkeys(key for row in rows for key in row["values"]), *_COLUMNS
    cells = [[(row | row["values"]).get(column) for column in columns] for row in rows]
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, line) for line in [columns, *cells])
    with atomic_write(path) as file:
        file.write(text.getvalue().encode(errors="backslashreplace"))


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
