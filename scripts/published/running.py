"""Training and measuring by the protocol. Whatever a folder already holds is not done again."""

import functools
import hashlib
import json
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from igroteka.mistakes import BadValue
from igroteka.registry import load_task
from igroteka_agents.evaluation.scoring import evaluate
from igroteka_agents.evaluation.seeds import held_out_seeds
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.league.selfplay import League
from igroteka_agents.policies.loading import POLICY_FILE, pretrained_file
from igroteka_agents.progress import progress_bar
from igroteka_agents.runs.folder import versions
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.runs.training import BASELINES, Training
from igroteka_agents.storage.shipped import shipped_file
from igroteka_agents.storage.writing import atomic_write, write_json
from igroteka_agents.workers import Failure, Workers
from published import protocol
from published.protocol import Entry
from published.results import Figures, RunFigures, Score

Curve = list[list[float]]
Job = Callable[[], Any]


def reproduce(entries: Sequence[Entry], out: Path, workers: Workers) -> dict[str, Figures]:
    """Run the entries in `out`, and ship each one's first policy as `pretrained`."""
    pairs = [(entry, seed) for entry in entries for seed in protocol.SEEDS]
    done = _carry_out("training", workers, {p: functools.partial(run, *p, out) for p in pairs})
    runs = {entry: [done[entry, seed] for seed in protocol.SEEDS] for entry in entries}
    players: dict[tuple[Entry, str], Path | str] = {}
    for entry in (entry for entry in entries if entry in protocol.MAIN):
        if not (entry.selfplay and pretrained_file(entry.task).exists()):  # see `Entry.selfplay`
            _ship(entry, out)
        players |= {(entry, name): name for name in BASELINES}
        players[entry, "pretrained"] = pretrained_file(entry.task)
    jobs = {
        key: functools.partial(score_player, key[0], spec, out) for key, spec in players.items()
    }
    scores = _carry_out("measuring", workers, jobs)
    return {
        entry.name: Figures(
            stat=load_task(entry.task).main_stat,
            runs=runs[entry],
            players={name: scores[of, name] for of, name in players if of == entry},
            versions=versions(),
        )
        for entry in entries
    }


def run(entry: Entry, seed: int, out: Path) -> RunFigures:
    folder = _folder(entry, seed, out)
    curve = _league(entry, seed, out) if entry.selfplay else _train(entry, seed, folder)
    policy, levels = folder / POLICY_FILE, entry.training_levels(seed)
    return RunFigures(
        seed=seed,
        steps=int(curve[-1][0]),
        score=score(entry, policy, out),
        seen=score(entry, policy, out, **levels) if levels else None,
        curve=curve,
    )


def score_player(entry: Entry, policy: Path | str, out: Path) -> Score:
    return score(
        entry, policy, out, protocol.episode_seeds(entry.player_episodes or entry.episodes)
    )


def score(
    entry: Entry, policy: Path | str, out: Path, seeds: range | None = None, **options: Any
) -> Score:
    """On the protocol's episodes, unless others are given. It is kept under all that decides it."""
    seeds = seeds or protocol.episode_seeds(entry.episodes)
    who = hashlib.sha256(policy.read_bytes()).hexdigest() if isinstance(policy, Path) else policy
    key = json.dumps([entry.task, who, seeds.start, len(seeds), options])
    kept = out / "scores" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
    if not kept.exists():
        result = evaluate(entry.task, policy, len(seeds), seeds.start, **options)
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_json(kept, _score_of(result).model_dump())
    return Score.model_validate_json(kept.read_bytes())


def _score_of(result: dict[str, Any]) -> Score:
    stat = result["main_stat"]
    return Score(
        episodes=result["episodes"],
        truncated=result["truncated"],
        mean=result["stats"][stat]["mean"],
        sd=statistics.stdev(float(episode["stats"][stat]) for episode in result["per_episode"]),
        ci95=result["stats"][stat]["ci95"],
    )


def _folder(entry: Entry, seed: int, out: Path) -> Path:
    return out / entry.name / f"seed-{seed}"


def _train(entry: Entry, seed: int, folder: Path) -> Curve:
    config, levels = shipped_file(entry.config_name), entry.training_levels(seed)
    flags: dict[str, Any] = {"steps": entry.steps, "seed": seed, "torch_threads": 1}
    training = Training(
        plan_training(
            entry.task, config_file=config, out=folder, resume=True, options=levels, **flags
        )
    )
    training.train()
    return training.notes.history["held_out"]


def _league(entry: Entry, seed: int, out: Path) -> Curve:
    """With no clock in its budget or its measuring, a league follows from its seed."""
    folder = _folder(entry, seed, out)
    changes = {"torch_threads": 1, "minutes": None, "measuring.time_share": 0.0}
    config = shipped_file(entry.config_name)
    league = League(
        LEAGUE.plan(entry.task, config, folder, True, {}, changes, steps=entry.steps, seed=seed)
    )
    league.train()
    snapshots = league.snapshots.table.snapshots
    seeds = held_out_seeds(seed, protocol.LEAGUE_CURVE_EPISODES)
    points = protocol.LEAGUE_CURVE_POINTS
    marks = {(len(snapshots) - 1) * (point + 1) // points for point in range(points)}
    return [
        [snapshots[mark].steps, score(entry, folder / snapshots[mark].name, out, seeds).mean]
        for mark in sorted(marks)
    ]


def _ship(entry: Entry, out: Path) -> None:
    """The first run, whatever its score: a choice would flatter the published one."""
    with atomic_write(pretrained_file(entry.task)) as file:
        file.write((_folder(entry, protocol.SEEDS[0], out) / POLICY_FILE).read_bytes())


def _carry_out(label: str, workers: Workers, jobs: Mapping[Any, Job]) -> dict[Any, Any]:
    """A job that fails stops no other."""
    keys, results, failures = list(jobs), {}, []
    with progress_bar(label, len(jobs), "jobs", True) as bar:
        for place, result in workers.spread(_on_one_core, list(jobs.values())):
            entry, which = keys[place]
            results[entry, which] = result
            if isinstance(result, Failure):
                failures.append(f"{entry.name} {which}: {result.cause}")
                bar.write(failures[-1], file=sys.stderr)
            bar.update()
    if failures:
        raise BadValue(f"{len(failures)} of {len(jobs)} jobs failed; first {failures[0]}")
    return results


def _on_one_core(job: Job) -> Any:
    with threadpool_limits(1):
        return job()
