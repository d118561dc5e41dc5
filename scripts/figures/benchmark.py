"""Measure these references and controls of the benchmark, or all, into results/.

After an interruption, the same command keeps the finished runs.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from igroteka.support.mistakes import BadValue
from igroteka_agents import benchmark
from igroteka_agents.benchmarking.entrants import entrant_of, function_of
from igroteka_agents.benchmarking.protocol import SEED_STRIDE
from igroteka_agents.benchmarking.records import REFERENCES, RESULT, Record
from igroteka_agents.benchmarking.trial import EnvMaker
from igroteka_agents.cli import common
from igroteka_agents.envs import core_count
from igroteka_agents.policies.files import POLICY_FILE, pretrained_file
from igroteka_agents.storage.writing import write_json
from published import ROOT, constants
from published.origin import origin
from published.results import CONTROLS


def on_one_arena(make_envs: EnvMaker, steps: int, seed: int) -> Any:
    """Each run has an arena of its own."""
    arena = {"practice": {"num_levels": 1, "start_level": seed // SEED_STRIDE}}
    return function_of(entrant_of("fast", [make_envs.task], None, arena))(make_envs, steps, seed)


def _control(task: str, learn: Any = "fast", **more: Any) -> dict[str, Any]:
    return {"learn": learn, "tasks": task, "seeds": 5, **more}


# kombat's two have no fair simulator, and the networks of the other three are slow to search with.
_SIMULATED = ["monster-land-fog", "bullet-hell-swarm", "fleet-market"]
REFERENCE_ENTRANTS: dict[str, dict[str, Any]] = {
    "random": {"policy": "random"},
    "constant": {"name": "constant"},  # its policy is searched for
    "reflex": {"policy": "reflex"},
    "expert": {"policy": "expert"},
    "fast-quick": {"learn": "fast", "seeds": 5},
    "default-quick": {"learn": "fast", "config": "default", "seeds": 3},
    "fast-full": {"learn": "fast", "budget": "full", "seeds": 1},
    "sb3-quick": {"learn": "sb3", "seeds": 1},
    "pqn-quick": {"learn": "PQN", "seeds": 3},
    "search-quick": {"learn": "ExpertIteration", "tasks": _SIMULATED, "seeds": 3},
}
CONTROL_ENTRANTS: dict[str, dict[str, Any]] = {
    "unchanged": {"learn": "fast", "tasks": ["kombat-arenas", "monster-land-fog"]},
    "no-memory": _control("monster-land-fog", changes={"algorithm.memory": 0}),
    "usual-level": _control("kombat-arenas", changes={"practice.level": "arena"}),
    "one-arena": _control("kombat-arenas", on_one_arena),
    "unchanged-full": _control("kombat-arenas", budget="full", seeds=1),
    "one-arena-full": _control("kombat-arenas", on_one_arena, budget="full", seeds=1),
    "study-bonus": _control("monster-land-escape", "exploration_bonus:CountingPPO"),
}
ENTRANTS = REFERENCE_ENTRANTS | {k: {"name": k, **x} for k, x in CONTROL_ENTRANTS.items()}


def measure(name: str, out: Path, workers: int) -> None:
    terms = dict(ENTRANTS[name])
    if name == "constant":
        terms["policy"] = constants.best_constant()
    result = benchmark(out=out, workers=workers, **terms)
    if result["failed"]:
        raise BadValue(f"{name}: {result['failed']}")
    keep(name, out / RESULT, origin())
    if name == "fast-full":
        ship_better_players(out, workers)


def ship_better_players(out: Path, workers: int) -> None:
    """Those that ship now play the same episodes."""
    with tempfile.TemporaryDirectory() as folder:
        benchmark(policy="pretrained", out=folder, workers=workers)
        shipped = {run.task: run.scaled for run in Record.load(Path(folder, RESULT)).runs}
    for run in Record.load(out / RESULT).runs:
        if run.scaled > shipped[run.task]:
            shutil.copy(out / run.task / "seed-0" / POLICY_FILE, pretrained_file(run.task))
        else:
            click.echo(f"{run.task} keeps its pretrained player, of {shipped[run.task]:.3f}")


def keep(name: str, file: Path, where: dict[str, str]) -> None:
    Record.load(file)  # refuses a damaged one
    fields = {key: x for key, x in json.loads(file.read_bytes()).items() if key not in where}
    home = CONTROLS if name in CONTROL_ENTRANTS else REFERENCES
    write_json(home / f"{name}.json", where | fields)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(ENTRANTS)), metavar="[NAME]...")
@click.option("--out", type=common.PATH, default="runs/references", show_default=True)
@click.option(
    "--take",
    type=(click.Path(exists=True, dir_okay=False, path_type=Path), str, str),
    metavar="FILE MACHINE COMMIT",
    help="Measure nothing, but keep as NAME a benchmark.json that was made elsewhere.",
)
@common.workers_flag
def main(
    names: tuple[str, ...], out: Path, take: tuple[Path, str, str] | None, workers: int | None
) -> None:
    if not REFERENCES.resolve().is_relative_to(ROOT):
        raise click.ClickException("Igroteka is installed from elsewhere: use `make references`")
    if take and len(names) != 1:
        raise click.UsageError("--take needs one NAME")
    try:
        for name in names or ENTRANTS:
            if take:
                keep(name, take[0], {"machine": take[1], "commit": take[2]})
            else:
                measure(name, out / name, workers or core_count())
    except BadValue as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    sys.path.append(str(ROOT / "examples"))
    main()
