"""`compare`, and how its result is worded and laid out."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from igroteka.support.extras import require
from igroteka.support.mistakes import BadValue
from igroteka_agents.benchmarking.records import RESULT, Record
from igroteka_agents.benchmarking.showing import scoreboard, seeds
from igroteka_agents.comparing import benchmarks, labels
from igroteka_agents.comparing.runs import (
    KINDS,
    Group,
    changed_code,
    contests_of,
    differences,
    groups_of,
    run_folders,
)
from igroteka_agents.comparing.verdicts import verdict
from igroteka_agents.fingerprints.fingerprint import named
from igroteka_agents.games import described
from igroteka_agents.media import pages
from igroteka_agents.media.tables import (
    ONE_SEED,
    Part,
    Shown,
    Table,
    as_html,
    html_of,
    interval,
    number,
    share,
)
from igroteka_agents.runs.folder import REPORT
from igroteka_agents.storage.writing import Place, path_of

Draw = Callable[[Any], str]  # with the module of plots, whose import needs an extra

_OF_CURVES = (
    "Evaluations are of the policy as it stood. The episodes of training include its exploration, "
    "and count when they end. A band is the 95% interval over the seeds."
)
_OF_SCORES = (
    "A task's scaled score is 0 for random play and 1 at its ceiling, and the score is their mean. "
    "The IQM is the mean of the middle half of all runs' scaled scores."
)
_OF_WHISKERS = "A whisker is the 95% interval of a bar. A learner with one seed has none."


class _Section(NamedTuple):
    heading: str
    parts: Sequence[Part | Draw]


def compare(*folders: Place) -> "Comparison":
    """Put runs, folders of runs, sweeps, leagues and benchmark results side by side."""
    paths = list({path.resolve(): path for path in map(path_of, folders)}.values())
    if not paths:
        raise BadValue("compare needs at least one folder")
    groups, records = [], {}
    for path in paths:
        file = path if path.suffix.lower() == ".json" else path / RESULT
        if file.is_file() or (file == path and not path.is_dir()):
            records[str(path)] = Record.load(file)
            continue
        inner = [x for x in sorted(path.glob(f"*/{RESULT}")) if not x.parent.match("seed-*")]
        records |= {str(each.parent): Record.load(each) for each in inner}
        if not inner or run_folders(path):
            groups += groups_of(_finished_runs(path))
    return Comparison(list({group.name: group for group in groups}.values()), records)


def _finished_runs(path: Path) -> list[Path]:
    if not path.is_dir():
        raise BadValue(f"{path}: {'is not a' if path.exists() else 'there is no such'} folder")
    if not (found := run_folders(path)):
        raise BadValue(f"{path}: holds no run, sweep, league or benchmark result")
    if not (finished := [folder for folder in found if (folder / REPORT).exists()]):
        raise BadValue(f"{path}: has no finished run; a run that was stopped can be resumed")
    if left := len(found) - len(finished):
        warnings.warn(f"{path}: {left} of its runs are unfinished, and left out", stacklevel=3)
    return finished


class Comparison(Shown, dict[str, Any]):
    """The JSON document of `igroteka compare`."""

    def __init__(self, groups: Sequence[Group], records: Mapping[str, Record]) -> None:
        self._contests = contests_of(groups)
        self["runs"] = [_contest(own, self._contests) for own in self._contests]
        self["benchmarks"] = benchmarks.compared(records) if records else None

    def save(self, path: Place) -> None:
        """As an `.html` page."""
        pages.check_page(path := path_of(path))
        pages.write_page(path, self._page())

    def parts(self) -> Iterator[Part]:
        yield from self._verdicts()
        for heading, parts in self._sections():
            yield heading
            yield from (part for part in parts if not callable(part))

    def _repr_html_(self) -> str:
        return pages.framed(self._page())

    def _page(self) -> str:
        require("matplotlib", "train")
        from igroteka_agents.comparing import plots

        body = "".join(
            f'<section class="card"><h2>{as_html(heading)}</h2>'
            f"{''.join(x(plots) if callable(x) else html_of(x) for x in parts)}</section>"
            for heading, parts in self._sections()
        )
        verdicts = "".join(
            f'<p class="verdict"><b>{as_html(words).replace(" ", "</b> <b>")}</b></p>'
            for words in self._verdicts()
        )
        return pages.page("Comparison", verdicts + body, "comparison.css")

    def _verdicts(self) -> list[str]:
        judged = [*self["runs"], *filter(None, [self["benchmarks"]])]
        return [
            f"{_subject(each)}: " * (len(judged) > 1) + each["verdict"]["words"]
            for each in judged
            if each["verdict"]
        ] or ["There is no verdict, as no two rows are of the same game."]

    def _sections(self) -> Iterator[_Section]:
        for contest, groups in zip(self["runs"], self._contests, strict=True):
            yield _Section(_heading(contest), [*_of_runs(contest, groups)])
        if self["benchmarks"]:
            yield _Section("The benchmark", [*_of_benchmarks(self["benchmarks"])])


def _subject(judged: Mapping[str, Any]) -> str:
    return (
        described(judged["task"], judged["changed_options"])
        if "task" in judged
        else "The benchmark"
    )


def _contest(groups: Sequence[Group], contests: Sequence[Sequence[Group]]) -> dict[str, Any]:
    first = groups[0].runs[0]
    rivals = (group.runs[0] for own in contests if own is not groups for group in own)
    games = [run.fingerprint.game for run in rivals if run.contest == first.contest]
    own = [group.runs[0].fingerprint.game for group in groups]
    shared, differs = first.options.items(), differences(groups)
    called = labels.of_runs([group.name for group in groups], differs)
    finals = {called[group.name]: group.final for group in groups}
    return {
        "task": first.contest.task,
        "stat": first.contest.stat,
        "changed_options": dict(
            x for x in shared if all(x in group.runs[0].options.items() for group in groups)
        ),
        "rules_differ": sorted({part for x in own for y in games for part in x.differences(y)}),
        "verdict": verdict(finals, f"in {first.contest.stat}", number),
        "rows": [_row(group, called[group.name]) for group in groups],
        "levels": first.levels,
        "differs": differs,
        "code_differs": changed_code(groups),
    }


def _heading(contest: Mapping[str, Any]) -> str:
    played = sorted({tuple(row["evaluation_seeds"]) for row in contest["rows"]})
    spans = " or ".join(f"{first} to {last}" for first, last in played)
    return f"{_subject(contest)}: {contest['stat']}, evaluated on the seeds {spans}"


def _row(group: Group, label: str) -> dict[str, Any]:
    mean, ends = group.final
    return {
        "name": group.name,
        "label": label,
        "folders": [str(run.folder) for run in group.runs],
        "steps": round(fmean(run.steps for run in group.runs)),
        "cpu_seconds": group.cpu_seconds,
        "evaluation_seeds": [group.runs[0].played[0], group.runs[0].played[-1]],
        "mean": mean,
        "ci95": ends,
    }


def _of_runs(contest: Mapping[str, Any], groups: Sequence[Group]) -> Iterator[Part | Draw]:
    rows = [["", contest["stat"], "95% interval", "seeds", "steps", "CPU seconds"]]
    for row in contest["rows"]:
        seconds = "-" if row["cpu_seconds"] is None else number(row["cpu_seconds"])
        cost = str(len(row["folders"])), f"{row['steps']:,}", seconds
        rows.append([row["label"], number(row["mean"]), interval(row["ci95"]), *cost])
    rows += [[name, number(x), "", "", "", ""] for name, x in contest["levels"].items()]
    yield Table(rows, "<>>>>>")
    if any(len(group.runs) == 1 for group in groups):
        yield ONE_SEED
    if rules := contest["rules_differ"]:
        yield f"This game is not that of the task's other table: they differ in {named(rules)}."
    called = {row["name"]: row["label"] for row in contest["rows"]}
    yield lambda plots: _curves(plots, dict(zip(called.values(), groups, strict=True)))
    if differs := contest["differs"]:
        yield _differences(differs, list(called))
    elif len(groups) > 1:
        yield "The configs do not differ, but for their seeds."
    if code := contest["code_differs"]:
        yield f"Rows with the same config differ in {named(code)}."


def _curves(plots: Any, groups: Mapping[str, Group]) -> str:
    best = dict(list(groups.items())[: len(plots.COLOURS)])
    notes = [_OF_CURVES] + [f"The curves are those of the best {len(best)}."] * (
        len(best) < len(groups)
    )
    for label, group in best.items():
        if not any(len(run.curves[kind]) for run in group.runs for kind in KINDS):
            notes.append(f"{label} has no curve.")
        elif group.cpu_seconds is None:
            notes.append(f"{label} has no record of its CPU time.")
    return f"{plots.curves(best)}{''.join(map(html_of, notes))}"


def _differences(differs: Mapping[str, Mapping[str, Any]], names: Sequence[str]) -> Table:
    rows = [["what differs", *names]]
    for key, values in differs.items():
        rows.append(
            [key, *(labels.value_in_words(values[x]) if x in values else "-" for x in names)]
        )
    return _upright(rows)


def _upright(rows: Sequence[Sequence[str]]) -> Table:
    """With the longer side downwards."""
    turned = list(zip(*rows, strict=True)) if len(rows[0]) > len(rows) else rows
    return Table(turned, "<" + ">" * (len(turned[0]) - 1))


def _of_benchmarks(compared: Mapping[str, Any]) -> Iterator[Part | Draw]:
    tasks, beats = compared["tasks"], compared["beats"]
    called = {name: each["label"] for name, each in compared["entrants"].items()}
    entrants = {each["label"]: each for each in compared["entrants"].values()}
    curves = {
        task: {called.get(name, name): curve for name, curve in own.items()}
        for task, own in compared["curves"].items()
    }
    yield from scoreboard(entrants)
    yield f"{_OF_SCORES} Scores are over the tasks that all have: {len(tasks)}."
    yield lambda plots: f"{plots.profile(tasks, entrants)}{html_of(_OF_WHISKERS)}"
    yield lambda plots: str(plots.training_curves(curves, compared["levels"]))
    rows = [["scaled score", *tasks]]
    for label, each in entrants.items():
        rows.append([label, *(share(each["tasks"][task]["scaled"]["mean"]) for task in tasks)])
    yield _upright(rows)
    if beats:
        rows = [["a run of", "seeds", "beats one of", "seeds", "probability", "95% interval"]]
        chance = "{:.2f}".format
        for pair in beats:
            figures = chance(pair["probability"]), interval(pair["ci95"], chance)
            names = called[pair["first"]], called[pair["second"]]
            rows.append([*(x for name in names for x in (name, seeds(entrants[name]))), *figures])
        yield Table(rows, "<><>>>")
        if not all(pair["ci95"] for pair in beats):
            yield "A probability has an interval only if both have two or more seeds in each task."
