"""The tables of docs/benchmark.md, from the reference results in the package."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Record, references
from igroteka_agents.benchmarking.scores import summary
from igroteka_agents.benchmarking.showing import seeds
from igroteka_agents.envs import declaration
from igroteka_agents.media.tables import interval, share
from published.tables import Rows, with_tables

CONTROLS = Path(__file__).parent / "controls"
CHANGES = {  # by a task and the reference or control that its controls are set against
    ("monster-land-fog", "unchanged"): {"no-memory": "without its memory"},
    ("kombat-arenas", "unchanged"): {
        "usual-level": "trained on the level `arena`",
        "one-arena": "trained on one generated arena",
    },
    ("kombat-arenas", "fast-full"): {"one-arena-full": "trained on one generated arena"},
}
TITLES = {
    "random": "random",
    "constant": "constant",
    "reflex": "reflex",
    "sb3-quick": "Stable-Baselines3, quick",
    "fast-quick": "`FastPPO`, quick",
    "fast-full": "`FastPPO`, full",
    "expert": "expert",
}


def fill_in(page: str) -> str:
    return with_tables(
        page, {x.__name__: x for x in (budgets, scoreboard, scaled, figures, controls)}
    )


def budgets() -> Rows:
    yield "task", "figure", "0 is", "1 is", "steps at `quick`", "episodes"
    for task, problem in PROBLEMS.items():
        ends = f"{problem.random:,g}", f"{problem.ceiling:,g}"
        sizes = f"{problem.steps:,}", f"{problem.episodes:,}"
        yield f"`{task}`", f"`{declaration(task).main_stat}`", *ends, *sizes


def scoreboard() -> Rows:
    yield "", "score", "95% interval", "IQM", "seeds", "CPU minutes a seed", "aids"
    for (name, result), record in zip(_summaries(), map(references().get, TITLES), strict=True):
        assert record is not None
        score = result["score"]
        figures = share(score["mean"]), interval(score["ci95"], share), share(score["iqm"])
        minutes = fmean(run.cpu_seconds for run in record.runs) * len(PROBLEMS) / 60
        cost = seeds(result), f"{minutes:.0f}" if record.budget else "-"
        yield TITLES[name], *figures, *cost, ", ".join(result["aids"]) or "none"


def scaled() -> Rows:
    yield "task", *list(TITLES.values())[1:]
    results = [result["tasks"] for _, result in _summaries()][1:]
    for task in PROBLEMS:
        yield f"`{task}`", *(share(each[task]["scaled"]["mean"]) for each in results)


def figures() -> Rows:
    yield "task", *TITLES.values()
    results = [result["tasks"] for _, result in _summaries()]
    for task in PROBLEMS:
        means = (each[task]["raw"]["mean"] for each in results)
        yield f"`{task}`", *(f"{x:,.0f}" if x >= 100 else f"{x:.2f}" for x in means)


def controls() -> Rows:
    yield "task", "budget", "`FastPPO`", "seeds", "figure", "95% interval"
    for (task, reference), changes in CHANGES.items():
        shipped = references().get(reference) or Record.load(CONTROLS / f"{reference}.json")
        rows = {"unchanged": shipped}
        rows |= {title: Record.load(CONTROLS / f"{x}.json") for x, title in changes.items()}
        for title, record in rows.items():
            result, form = summary(record, [task]), "{:.2f}".format
            raw = result["tasks"][task]["raw"]
            figure = form(raw["mean"]), interval(raw["ci95"], form)
            yield f"`{task}`", f"`{shipped.budget}`", title, seeds(result), *figure


def _summaries() -> Iterator[tuple[str, dict[str, Any]]]:
    shipped = references()
    return ((name, summary(shipped[name], list(PROBLEMS))) for name in TITLES)
