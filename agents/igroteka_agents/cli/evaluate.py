"""`igroteka evaluate`"""

import click

from igroteka_agents.cli.common import POLICY_HELP, SEED, options_flag
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import Options
from igroteka_agents.evaluation.achievements import PREFIX
from igroteka_agents.evaluation.scoring import DEFAULT_EPISODES, DEFAULT_LANES, evaluate
from igroteka_agents.games import game_of
from igroteka_agents.media.tables import Table, figures_table
from igroteka_agents.seeds import EVALUATION_SEED


def _describe(result: Result) -> str:
    stats = {name: each for name, each in result["stats"].items() if not name.startswith(PREFIX)}
    paid = "return" if stats.get("return") in (None, result["return"]) else "reward paid"
    figures = {**stats, paid: result["return"], "length": result["length"]}
    count = f"{result['episodes']} episode{'s' * (result['episodes'] != 1)}"
    return (
        f"{result['policy']} on {game_of(result)}: {count} from seed "
        f"{result['seed']}, {result['truncated']} truncated\n{figures_table('', figures)}"
        f"{_achievements(result) if 'achievements' in result else ''}"
    )


def _achievements(result: Result) -> str:
    rows = [[name, f"{rate:.2f}%"] for name, rate in result["achievements"].items()]
    listing = Table([["achievement", "reached in"], *rows], "<>")
    return f"\n\n{listing}\n\nachievement score: {result['achievement_score']:.2f}"


@click.command(
    "evaluate",
    context_settings={"show_default": True},
    epilog=examples("evaluate tetris-small --policy pretrained --option height=8"),
)
@click.argument("task")
@click.option("--policy", required=True, help=POLICY_HELP)
@click.option("--episodes", type=click.IntRange(1), default=DEFAULT_EPISODES, help="How many.")
@click.option("--seed", type=SEED, default=EVALUATION_SEED, help="Episode k uses this seed plus k.")
@click.option(
    "--num-envs",
    type=click.IntRange(1),
    default=DEFAULT_LANES,
    help="Episodes played at once; changes only the speed.",
)
@options_flag
@prints(_describe)
def command(
    task: str, policy: str, episodes: int, seed: int, num_envs: int, options: Options
) -> Result:
    """Measure a policy on TASK."""
    return evaluate(task, policy, episodes, seed, num_envs=num_envs, progress=True, **options)
