"""Measure the benchmark's references and its controls, and remake their tables."""

import shutil
from pathlib import Path
from typing import Any

import click

from igroteka_agents import benchmark
from igroteka_agents.benchmarking.entrants import entrant_of, function_of
from igroteka_agents.benchmarking.protocol import PROBLEMS, SEED_STRIDE
from igroteka_agents.benchmarking.records import REFERENCES, RESULT
from igroteka_agents.benchmarking.trial import EnvMaker
from igroteka_agents.cli import common
from igroteka_agents.cli.mistakes import OneLineGroup
from igroteka_agents.envs import core_count
from igroteka_agents.policies.files import POLICY_FILE, pretrained_file
from published import constants, plots, scoreboard

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "benchmark.md"


def on_one_arena(make_envs: EnvMaker, steps: int, seed: int) -> Any:
    """Each run has an arena of its own."""
    arena = {"practice": {"num_levels": 1, "start_level": seed // SEED_STRIDE}}
    return function_of(entrant_of("fast", [make_envs.task], None, arena))(make_envs, steps, seed)


def _control(task: str, changes: dict[str, Any]) -> dict[str, Any]:
    return {"learn": "fast", "changes": changes, "tasks": task, "seeds": 5}


ENTRANTS: dict[str, dict[str, Any]] = {
    "random": {"policy": "random"},
    "constant": {"name": "constant"},  # its policy is searched for
    "reflex": {"policy": "reflex"},
    "expert": {"policy": "expert"},
    "fast-quick": {"learn": "fast", "seeds": 5},
    "fast-full": {"learn": "fast", "budget": "full", "seeds": 1},
    "sb3-quick": {"learn": "sb3", "seeds": 1},
    "unchanged": {"learn": "fast", "tasks": ["kombat-arenas", "monster-land-fog"]},
    "no-memory": _control("monster-land-fog", {"algorithm.memory": 0}),
    "one-arena": {"learn": on_one_arena, "tasks": "kombat-arenas", "seeds": 5},
    "usual-level": _control("kombat-arenas", {"practice.level": "arena"}),
    "one-arena-full": {
        "learn": on_one_arena,
        "tasks": "kombat-arenas",
        "budget": "full",
        "seeds": 1,
    },
}


@click.group(cls=OneLineGroup, help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ENTRANTS)), metavar="[NAME]...")
@click.option("--out", type=common.PATH, default="runs/references", show_default=True)
@common.workers_flag
def run(names: tuple[str, ...], out: Path, workers: int | None) -> None:
    """Measure these, or all. After an interruption, the same command keeps the finished runs."""
    if not REFERENCES.resolve().is_relative_to(ROOT):
        raise click.ClickException("Igroteka is installed from elsewhere: use `make references`")
    for name in names or ENTRANTS:
        control = name not in scoreboard.TITLES
        terms: dict[str, Any] = ({"name": name} if control else {}) | ENTRANTS[name]
        if name == "constant":
            terms["policy"] = constants.best_constant()
        result = benchmark(out=out / name, workers=workers or core_count(), **terms)
        if result["failed"]:
            raise click.ClickException(f"{name}: {result['failed']}")
        home = scoreboard.CONTROLS if control else REFERENCES
        shutil.copy(out / name / RESULT, home / f"{name}.json")
        for task in PROBLEMS if name == "fast-full" else ():
            shutil.copy(out / name / task / "seed-0" / POLICY_FILE, pretrained_file(task))


@main.command()
def publish() -> None:
    """Remake the tables and the picture of docs/benchmark.md."""
    plots.plot_scoreboard(PAGE.with_name("images") / "benchmark.png")
    PAGE.write_text(scoreboard.fill_in(PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
