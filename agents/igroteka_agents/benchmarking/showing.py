"""A benchmark's result, in tables."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from igroteka_agents.media.tables import ONE_SEED, Part, Shown, Table, interval, number, share

Summary = Mapping[str, Any]  # as `scores.summary` makes it


class Scored(Shown, dict[str, Any]):
    """The JSON document of `igroteka benchmark`. As a path, it is its folder."""

    def __fspath__(self) -> str:
        return str(self["folder"])

    def parts(self) -> Iterator[Part]:
        if self["tasks"]:
            yield self._by_task()
        if self["score"]:
            yield from scoreboard({**self["references"], f"{self['entrant']} (this run)": self})
        else:
            yield "No score: a task has no run."
            yield from [ONE_SEED] * _has_one_seed(self)
        notes = [f"{x['task']} seed {x['seed']} failed: {x['error']}" for x in self["failed"]]
        if self["aids"]:
            notes.append(f"Besides resets and steps, it used: {', '.join(self['aids'])}.")
        yield "\n".join([*notes, f"{self['folder']} has the runs, and benchmark.json."])

    def _by_task(self) -> Table:
        others = {title: x["tasks"] for title, x in self["references"].items()}
        rows = [["task", "figure", "seeds", "mean", "scaled", "95% interval", *others]]
        for task, own in self["tasks"].items():
            raw = own["stat"], seeds(self, [task]), number(own["raw"]["mean"])
            scaled = share(own["scaled"]["mean"]), interval(own["scaled"]["ci95"], share)
            beside = (share(each[task]["scaled"]["mean"]) for each in others.values())
            rows.append([task, *raw, *scaled, *beside])
        return Table(rows, "<<>>>>" + ">" * len(others))


def scoreboard(results: Mapping[str, Summary]) -> Iterator[Part]:
    rows = [["", "score", "95% interval", "IQM", "seeds", "aids"]]
    for title, result in sorted(results.items(), key=lambda pair: -pair[1]["score"]["mean"]):
        score = result["score"]
        figures = share(score["mean"]), interval(score["ci95"], share), share(score["iqm"])
        rows.append([title, *figures, seeds(result), ", ".join(result["aids"]) or "none"])
    yield Table(rows, "<>>>><")
    if any(map(_has_one_seed, results.values())):
        yield ONE_SEED


def seeds(result: Summary, tasks: Iterable[str] = ()) -> str:
    """How many each of the tasks has, by default all. A policy was not trained, and has none."""
    if result["budget"] is None:
        return "-"
    counts = [result["tasks"][task]["runs"] for task in tasks or result["tasks"]]
    return " to ".join(map(str, sorted({min(counts), max(counts)})))


def _has_one_seed(result: Summary) -> bool:
    return any(seeds(result, [task]) == "1" for task in result["tasks"])
