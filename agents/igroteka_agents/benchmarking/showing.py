"""A benchmark's result, in tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from igroteka_agents.media.tables import Part, Shown, Table, interval, number, share


class Scored(Shown, dict[str, Any]):
    """The JSON document of `igroteka benchmark`. As a path, it is its folder."""

    def __fspath__(self) -> str:
        return str(self["folder"])

    def parts(self) -> Iterator[Part]:
        if self["tasks"]:
            yield self._by_task()
        scores = {title: each["score"] for title, each in self["references"].items()}
        scores[f"{self['entrant']} (this run)"] = self["score"]
        yield scoreboard(scores) if self["score"] else "No score: a task has no run."
        notes = [f"{x['task']} seed {x['seed']} failed: {x['error']}" for x in self["failed"]]
        if self["aids"]:
            notes.append(f"Besides resets and steps, it used: {', '.join(self['aids'])}.")
        yield "\n".join([*notes, f"{self['folder']} has the runs, and benchmark.json."])

    def _by_task(self) -> Table:
        others = {title: x["tasks"] for title, x in self["references"].items()}
        rows = [["task", "figure", "mean", "scaled", "95% interval", *others]]
        for task, own in self["tasks"].items():
            scaled = share(own["scaled"]["mean"]), interval(own["scaled"]["ci95"], share)
            beside = (share(each[task]["scaled"]["mean"]) for each in others.values())
            rows.append([task, own["stat"], number(own["raw"]["mean"]), *scaled, *beside])
        return Table(rows, "<<>>>" + ">" * len(others))


def scoreboard(scores: Mapping[str, Any]) -> Table:
    rows = [["", "score", "95% interval", "IQM", "95% interval"]]
    for title, score in sorted(scores.items(), key=lambda pair: -pair[1]["mean"]):
        mean = share(score["mean"]), interval(score["ci95"], share)
        rows.append([title, *mean, share(score["iqm"]), interval(score["iqm_ci95"], share)])
    return Table(rows, "<>>>>")
