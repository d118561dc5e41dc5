"""`igroteka dataset`"""

from pathlib import Path

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import Options
from igroteka_agents.evaluation.datasets import REFERENCE_EPISODES, write_dataset
from igroteka_agents.evaluation.scoring import DEFAULT_EPISODES
from igroteka_agents.games import game_of
from igroteka_agents.loading.own_game import own_options


def _describe(result: Result) -> str:
    return (
        f"{result['episodes']:,} episodes of {game_of(result)} from seed {result['seed']}, "
        f"{result['steps']:,} steps, "
        f"are in {result['root']}: minari.load_dataset({result['id']!r})"
    ) + "\nIt has no reference scores." * ("ref_max_score" not in result)


@click.command(
    "dataset",
    context_settings={"show_default": True},
    epilog=examples("dataset monster-land --policy expert --episodes 1000"),
)
@click.argument("task")
@click.option("--policy", required=True, help=common.POLICY_HELP)
@click.option("--episodes", type=click.IntRange(1), default=DEFAULT_EPISODES, help="How many.")
@click.option("--seed", type=common.SEED, default=0, help="Episode k uses this seed plus k.")
@click.option("--id", "name", help="The dataset's id.  [default: igroteka/TASK/POLICY-v0]")
@click.option("--out", type=common.PATH, help="The folder of datasets.  [default: Minari's own]")
@click.option(
    "--reference-episodes",
    type=click.IntRange(0),
    default=REFERENCE_EPISODES,
    help="Of random play and of the expert, whose returns Minari normalises by.",
)
@common.options_flag
@prints(_describe)
def command(
    task: str,
    policy: str,
    episodes: int,
    seed: int,
    name: str | None,
    out: Path | None,
    reference_episodes: int,
    options: Options,
) -> Result:
    """Write a policy's episodes on TASK as a Minari dataset."""
    with own_options(task, [policy], options) as own:
        return write_dataset(task, policy, episodes, seed, own, name, out, True, reference_episodes)
