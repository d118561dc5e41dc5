"""All that page.md names in braces. Each method of `Page` gives a table's rows, or some words."""

from collections.abc import Iterable, Mapping
from statistics import fmean, geometric_mean
from typing import Any

from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Record, references
from igroteka_agents.benchmarking.scores import summary
from igroteka_agents.benchmarking.showing import seeds
from igroteka_agents.comparing.verdicts import verdict
from igroteka_agents.evaluation.statistics import Estimate, difference, over_episodes, over_runs
from igroteka_agents.media.tables import share
from published import parts, protocol
from published.cells import (
    Form,
    Rows,
    estimate,
    figure,
    form_for,
    measured_on,
    percent,
    span,
    with_interval,
)
from published.protocol import Check, Player
from published.results import BASELINES, CONTROLS, Results, Score

TITLES = {  # of the references, in the order of the tables. Any other goes by its file's name
    "constant": "constant",
    "reflex": "reflex",
    "sb3-quick": "Stable-Baselines3",
    "pqn-quick": "`PQN`",
    "default-quick": "default `FastPPO`",
    "fast-quick": "tuned `FastPPO`",
    "fast-full": "`FastPPO`, `full`",
    "search-quick": "`ExpertIteration`",
    "expert": "expert",
}
CHANGES = {  # each control, and what it is set against
    "no-memory": ("no memory", "unchanged"),
    "usual-level": ("only `arena`", "unchanged"),
    "one-arena": ("one generated arena", "unchanged"),
    "one-arena-full": ("the same, `full`", "unchanged-full"),
}
PUBLISHED_LINES = {"BCTS": 3800, "DT-20": 4300, "DT-10": 5000}  # by Scherrer and others
RECORD = "pretrained/tetris-small-afterstates"
_FIXED = "random", "expert"
# The checks that a table shows, by their places in `protocol.CHECKS`. By default it is the first.
_HEADLINE = {"monster-land": (1,), "bullet-hell-dodge": (1,), "bullet-hell": (1,)}
_SCRATCH = {"monster-land": (0, 1), "bullet-hell-dodge": (0, 1)}
_PRETRAINED = _HEADLINE | {"kombat": (1, 4), "bullet-hell": (0, 2), "fleet-duel": (0, 2)}


class NotMeasured(Exception):
    """results/ has nothing for this."""


class Page:
    def __init__(self) -> None:
        self.results, shipped = Results.load(BASELINES), references()
        ordered = [name for name in dict.fromkeys([*TITLES, *shipped]) if name in shipped]
        self.entrants = {TITLES.get(x, x): shipped[x] for x in ordered if x != "random"}
        self._records = shipped | {x.stem: Record.load(x) for x in CONTROLS.glob("*.json")}
        files = "game-speed", "training-speed", "planning", "players"
        self._parts = {name: part for file in files for name, part in parts.read(file).items()}

    def rows(self, part: str) -> list[parts.Row]:
        return list(_found(self._parts, part)["rows"])

    def origin(self, names: str) -> str:
        """`{origin costs searches}` says where those of these parts that exist were measured."""
        return measured_on(self._parts[name] for name in names.split() if name in self._parts)

    def scoreboard(self) -> Rows:
        yield "entrant", "score", "IQM", "seeds", "CPU minutes", "measured on"
        for title, record in self.entrants.items():
            if score := (result := summary(record, list(PROBLEMS)))["score"]:
                minutes = fmean(run.cpu_seconds for run in record.runs) * len(PROBLEMS) / 60
                cost = seeds(result), f"{minutes:.0f}" if record.budget else "-"
                yield title, estimate(score, share), share(score["iqm"]), *cost, _where(record)

    def by_task(self) -> Rows:
        yield "task", *self.entrants
        results = [summary(x, list(PROBLEMS))["tasks"] for x in self.entrants.values()]
        for task in PROBLEMS:
            cells = (f"{x[task]['scaled']['mean']:z.2f}" if task in x else "-" for x in results)
            yield f"`{task}`", *cells

    def entrant_origin(self, name: str) -> str:
        return _where(_found(self._records, name))

    def controls(self) -> Rows:
        yield "task", "change", "seeds", "loss"
        for name, (title, against) in CHANGES.items():
            record = _found(self._records, name)
            task = record.runs[0].task
            both = [summary(x, [task]) for x in (_found(self._records, against), record)]
            raw = (each["tasks"][task]["raw"] for each in both)
            loss = difference(*(Estimate(each["mean"], each["ci95"]) for each in raw))
            yield f"`{task}`", title, seeds(both[1]), with_interval(*loss)

    def controls_origin(self) -> str:
        return _where(*(_found(self._records, name) for name in CHANGES))

    def study(self) -> str:
        """In the words of `compare`, on the scaled score."""
        bonus, plain = (_found(self._records, name) for name in ("study-bonus", "fast-quick"))
        tasks = [bonus.runs[0].task]
        scores = {"bonus": summary(bonus, tasks)["score"], "plain": summary(plain, tasks)["score"]}
        found = verdict({k: Estimate(x["mean"], x["ci95"]) for k, x in scores.items()}, "", share)
        assert found is not None
        return f"{found['words']} It ran on {_where(bonus)}."

    def baselines(self) -> Rows:
        yield "task", "figure", "random", "expert", "steps", "`FastPPO`", "Stable-Baselines3"
        for entry in protocol.MAIN:
            figures = self.results.entries[entry.name]
            for check in _chosen(entry.task, _SCRATCH):
                random, expert = (figures.players[x][check.label].mean for x in _FIXED)
                form = _form(check, expert)
                runs = (figures.means(check.label, sb3) for sb3 in (False, True))
                learned = (with_interval(*over_runs(x, check.bounds), form) for x in runs)
                best = "[DT-10](#tetris)" if entry.task == "tetris-small" else form(expert)
                steps = f"{figures.runs[0].steps / 1e6:.1f}M"
                yield f"`{entry.task}`", check.label, form(random), best, steps, *learned

    def baseline_seconds(self) -> str:
        runs = (self.results.entries[entry.name].runs for entry in protocol.MAIN)
        return span((fmean(run.cpu_seconds for run in own) for own in runs), "{:.0f}".format)

    def baselines_origin(self) -> str:
        return _where(*self.results.entries.values())

    def pretrained(self) -> Rows:
        yield "player", "figure", "mean", "CPU minutes", "aids"
        for name, player in protocol.PLAYERS.items():
            figures = self.results.pretrained[name]
            title, made = _title(player), (f"{figures.cpu_seconds / 60:.1f}", player.aids)
            for check in _chosen(player.task, _PRETRAINED):
                mean = _score(figures.scores[check.label], check)
                yield title, check.label, "[below](#tetris)" if name == RECORD else mean, *made
                title, made = "", ("", "")

    def pretrained_origin(self) -> str:
        return _where(*self.results.pretrained.values())

    def untaught(self) -> Rows:
        yield "figure", "by self-play alone", "`pretrained`"
        both = [row["scores"] for row in self.rows("untaught")]
        for check in protocol.UNTAUGHT_CHECKS:
            found = (each.get(check.label) for each in both)
            yield check.label, *(_score(Score(**x), check) if x else "-" for x in found)

    def untaught_cost(self) -> str:
        row = self.rows("untaught")[0]
        return (
            f"{row['steps'] / 1e6:.0f} million steps and {row['cpu_seconds'] / 60:.0f} CPU minutes"
        )

    def tetris_players(self) -> Rows:
        yield "player", "lines", "published"
        (check,), ours = protocol.CHECKS["tetris-small"], self.results.pretrained[RECORD]
        lines = {row["controller"]: estimate(row) for row in self.rows("controllers")}
        expert = self.results.entries["tetris-small"].players["expert"]
        lines["dt10"] = _score(expert["lines"], check)
        for name, published in PUBLISHED_LINES.items():
            yield name, lines[name.lower().replace("-", "")], f"{published:,}"
        yield "ours", _score(ours.scores["lines"], check), "-"

    def large_board(self) -> str:
        (row,) = self.rows("large_board")
        lines = figure(row["lines_a_loss"], 2)
        return (
            f"{row['lost']} of {row['games']} games before the step limit, or one in {lines} lines"
        )

    def cost(self, of: str) -> str:
        return span((row[of] for row in self.rows("costs")), "{:.1f}".format)

    def searches(self) -> Rows:
        yield "task", "simulations", "plain", "with search", "microseconds a move"
        for row in self.rows("searches"):
            form = form_for(abs(row["search"]["mean"]))
            figures = (estimate(row[key], form) for key in ("plain", "search"))
            cost = figure(row["search"]["microseconds"], 2)
            yield f"`{row['task']}`", str(row["simulations"]), *figures, cost

    def lookahead(self) -> str:
        (row,) = self.rows("tetris")
        return f"{estimate(row)} lines over {row['episodes']} games"

    def connect_four(self) -> Rows:
        found = {(x["depth"], x["simulations"]): x for x in self.rows("connect_four")}
        depths, counts = (sorted({*each}) for each in zip(*found, strict=True))
        yield "simulations", *(f"depth {depth}" for depth in depths)
        for count in counts:
            yield str(count), *(estimate(found[x, count], "{:.0%}".format) for x in depths)

    def connect_four_minutes(self) -> str:
        return f"{self.rows('connect_four')[0]['cpu_seconds'] / 60:.0f}"

    def speeds(self) -> Rows:
        """Of each task's default observation, in two columns."""
        best = self._best_speeds()
        first = {task: next(x for key, x in best.items() if key[0] == task) for task, _ in best}
        cells = [(f"`{task}`", figure(speed, 2)) for task, speed in first.items()]
        half = (len(cells) + 1) // 2
        yield ("task", "steps a second") * 2
        for left, right in zip(cells[:half], [*cells[half:], ("", "")], strict=False):
            yield *left, *right

    def _best_speeds(self) -> dict[tuple[str, str], float]:
        return {(x["task"], x["obs_type"]): max(x["speeds"].values()) for x in self.rows("sizes")}

    def start(self, kind: str) -> str:
        return span((row[kind] for row in self.rows("starts")), "{:.0f}".format)

    def in_jax(self) -> str:
        return figure(self.rows("jax")[0]["speed"], 2)

    def training_speeds(self) -> str:
        runs = _found(self._records, "fast-quick").runs
        speeds = (fmean(x.steps / x.cpu_seconds for x in runs if x.task == t) for t in PROBLEMS)
        return span(speeds, lambda speed: figure(speed, 2))

    def gain(self, of: str) -> str:
        return span((row[of] for row in self.rows("workers")), "{:.2f}".format)

    def projected(self, cores: str) -> str:
        return span((row[cores] for row in self.rows("projection")), "{:.1f}".format)

    def sooner(self) -> str:
        rows = self.rows("races")
        gains = [row["sooner"] for row in rows if row["sooner"]]
        tasks = f"In {len(gains)} of {len(rows)} tasks"
        each, mean = span(gains, "{:.0f}".format), geometric_mean(gains)
        return f"{tasks} it does so {each} times sooner, with a geometric mean of {mean:.0f}"

    def headline(self) -> Rows:
        yield "task", "steps a second", "figure", "random", "from scratch", "`pretrained`", "expert"
        for name, player in protocol.PLAYERS.items():
            figures, shipped = self.results.entries[player.task], self.results.pretrained[name]
            (check,) = _chosen(player.task, _HEADLINE)
            random, expert = (figures.players[x][check.label].mean for x in _FIXED)
            form = _form(check, expert)
            scratch = "" if player.obs_type else form(fmean(figures.means(check.label)))
            cells = form(random), scratch, form(shipped.scores[check.label].mean), form(expert)
            speed = figure(self._best_speeds()[player.task, player.obs_type or "vector"], 2)
            yield _title(player), speed, check.label, *cells


def _found(results: dict[str, Any], name: str) -> Any:
    if name not in results:
        raise NotMeasured(name)
    return results[name]


def _where(*results: Any) -> str:
    return measured_on(map(vars, results))


def _chosen(task: str, places: Mapping[str, tuple[int, ...]]) -> Iterable[Check]:
    return (protocol.CHECKS[task][place] for place in places.get(task, (0,)))


def _title(player: Player) -> str:
    return f"`{player.task}`" + f" from `{player.obs_type}`" * bool(player.obs_type)


def _score(score: Score, check: Check) -> str:
    found = over_episodes(score.mean, score.sd, score.episodes, check.bounds)
    return with_interval(*found, _form(check, score.mean))


def _form(check: Check, scale: float) -> Form:
    return form_for(scale) if check.at_least is None else percent
