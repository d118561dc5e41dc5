"""The manual's tables, made from the raw figures."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import fmean

from igroteka_agents.evaluation.statistics import (
    Estimate,
    interquartile_mean,
    over_episodes,
    over_runs,
    over_tasks,
)
from igroteka_agents.media.tables import interval
from published import protocol
from published.protocol import Check, Entry, Player
from published.results import Figures, Results
from published.summary import bounds, means, scaled

Rows = Iterable[Sequence[str]]

SPEEDS = Path(__file__).with_name("performance.json")
_BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def fill_in(page: str, results: Results) -> str:
    return with_tables(page, {name: partial(table, results) for name, table in TABLES.items()})


def with_tables(page: str, tables: Mapping[str, Callable[[], Rows]]) -> str:
    """The page with each table that stands between `<!-- table: NAME -->` and `<!-- end -->`."""
    return _BLOCK.sub(lambda mark: mark[1] + markdown(tables[mark[2]]()) + mark[3], page)


def with_table(page: str, name: str, rows: Rows) -> str:
    """Its other tables stay."""
    return _BLOCK.sub(lambda x: x[1] + markdown(rows) + x[3] if x[2] == name else x[0], page)


_LEARNERS = "`FastPPO`", "Stable-Baselines3"


def scores(results: Results) -> Rows:
    yield "task", "figure", "random", "expert", "seeds", *_LEARNERS
    for entry, figures in _of(protocol.MAIN, results):
        for check in entry.checks:
            fixed = (figures.players[name][check.label].mean for name in ("random", "expert"))
            learned = (
                over_runs(means(figures, check.label, sb3), bounds(check)) for sb3 in (False, True)
            )
            form = _form(check, figures.players["expert"][check.label].mean)
            cells = (
                *map(form, fixed),
                str(len(figures.runs)),
                *(_interval(each, form) for each in learned),
            )
            yield f"`{entry.task}`", check.label, *cells


def overall(results: Results) -> Rows:
    yield "learner", "seeds", "mean", "95% interval", "interquartile mean"
    tasks, form = _of(protocol.MAIN, results), "{:z.2f}".format
    for sb3, name in enumerate(_LEARNERS):
        table = [scaled(x, entry.checks[0].label, bool(sb3)) for entry, x in tasks]
        mean, ends = over_tasks(table)
        middle = interquartile_mean([score for task in table for score in task])
        yield name, str(len(protocol.SEEDS)), form(mean), interval(ends, form), form(middle)


def runs(results: Results) -> Rows:
    yield "task", "command", "steps", "CPU seconds", *(f"seed {seed}" for seed in protocol.SEEDS)
    for entry, figures in _of(protocol.MAIN, results):
        check, seconds = entry.checks[0], fmean(run.cpu_seconds for run in figures.runs)
        form = _form(check, figures.players["expert"][check.label].mean)
        budget = _millions(figures.runs[0].steps), f"{seconds:.0f}"
        each = map(form, means(figures, check.label))
        yield f"`{entry.task}`", f"`{_command(entry)}`", *budget, *each


def gaps(results: Results) -> Rows:
    yield "task", "figure", "levels", "steps", "seeds", "on those levels", "on unseen ones", "gap"
    for entry, figures in _of(protocol.FEW_LEVELS, results):
        check = entry.checks[0]
        seen, unseen = [x.seen[check.label].mean for x in figures.runs], means(figures, check.label)
        gap = [first - second for first, second in zip(seen, unseen, strict=True)]
        cells = (_interval(over_runs(x), _form(check, max(seen))) for x in (seen, unseen, gap))
        budget = str(entry.levels), _millions(figures.runs[0].steps), str(len(figures.runs))
        yield f"`{entry.task}`", check.label, *budget, *cells


def pretrained(results: Results) -> Rows:
    yield "player", "figure", "episodes", "mean", "95% interval"
    for name, player in protocol.PLAYERS.items():
        for check in protocol.CHECKS[player.task]:
            score = results.pretrained[name].scores[check.label]
            form = _form(check, score.mean)
            mean, ends = over_episodes(score.mean, score.sd, score.episodes, bounds(check))
            cells = f"{score.episodes:,}", form(mean), interval(ends, form)
            yield _title(player), check.label, *cells


def recipes(results: Results) -> Rows:
    yield "player", "command", "`--config`", "steps", "CPU minutes", "aids"
    for name, player in protocol.PLAYERS.items():
        figures = results.pretrained[name]
        budget = _millions(figures.steps), f"{figures.cpu_seconds / 60:.1f}"
        yield _title(player), f"`{_command(player)}`", f"`{player.config}`", *budget, player.aids


def headline(results: Results) -> Rows:
    yield "task", "steps a second", "figure", "random", "from scratch", "`pretrained`", "expert"
    timed = json.loads(SPEEDS.read_text())["sizes"]
    speeds = {(row["task"], row["kind"]): max(row["speeds"]) for row in timed}
    for name, player in protocol.PLAYERS.items():
        figures, shipped = results.entries[player.task], results.pretrained[name].scores
        check = protocol.CHECKS[player.task][_HEADLINES.get(player.task, 0)]
        random, expert = (figures.players[who][check.label].mean for who in ("random", "expert"))
        form = _form(check, expert)
        scratch = "" if player.obs_type else form(fmean(means(figures, check.label)))
        cells = form(random), scratch, form(shipped[check.label].mean), form(expert)
        speed = figure(speeds[player.task, player.obs_type or "vector"], 2)
        yield _title(player), speed, check.label, *cells


_HEADLINES = {"monster-land": 1, "bullet-hell-dodge": 1, "bullet-hell": 1}  # more telling checks
TABLES: dict[str, Callable[[Results], Rows]] = {
    table.__name__: table for table in (scores, overall, runs, gaps, pretrained, recipes, headline)
}


def _of(entries: Sequence[Entry], results: Results) -> list[tuple[Entry, Figures]]:
    return [(entry, results.entries[entry.name]) for entry in entries]


def _title(player: Player) -> str:
    return f"`{player.task}`" + f" from `{player.obs_type}`" * bool(player.obs_type)


def _command(what: Entry | Player) -> str:
    return "selfplay" if what.selfplay else "train"


def _millions(steps: int) -> str:
    return f"{steps / 1e6:.{int(steps < 1e7)}f}M"


def _interval(estimate: Estimate, form: Callable[[float], str]) -> str:
    return f"{form(estimate.value)} ({interval(estimate.ci95, form)})"


def _form(check: Check, scale: float) -> Callable[[float], str]:
    """With as many digits as suit figures of the size `scale`."""
    if check.at_least is not None:
        return lambda share: f"{share:z.1%}"
    if scale >= 1e6:
        return lambda value: f"{value / 1e6:z.1f}M"
    digits = 0 if scale >= 100 else 1 if scale >= 10 else 2
    return lambda value: f"{value:z,.{digits}f}"


def markdown(rows: Rows) -> str:
    heading, *body = rows
    lines = [f"| {' | '.join(row)} |" for row in (heading, *body)]
    return "\n".join([lines[0], "|" + "---|" * len(heading), *lines[1:], ""])


def figure(value: float, digits: int = 3) -> str:
    """With so many significant digits, and no exponent."""
    return f"{Decimal(f'{value:#.{digits}g}'):,f}"
