"""Play each shipped config's evaluation with the expert, and ship its episodes if that is slow.

Do it for a task when a test says that they no longer replay.
"""

import time

import click

from igroteka.entries import TASKS
from igroteka_agents.evaluation import references
from igroteka_agents.evaluation.episodes import evaluation_envs
from igroteka_agents.evaluation.scoring import evaluate
from igroteka_agents.runs.plan import plan_training

SLOW_SECONDS = 4  # checking that a game is as it shipped takes about two


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(TASKS)))
def main(tasks: tuple[str, ...]) -> None:
    for task in tasks or TASKS:
        config = plan_training(task).config
        seeds, options = config.evaluation_seeds, config.evaluation_options
        name = references.file_name(evaluation_envs(task, 1, options), "expert", seeds.start)
        evaluate(task, "expert", 1, **options, step_limit=2)  # compiles it
        began = time.process_time()
        episodes = evaluate(task, "expert", len(seeds), seeds.start, **options)["per_episode"]
        click.echo(f"{task}: {(seconds := time.process_time() - began):.1f} seconds")
        for file in references.SHIPPED.glob(f"{task}-expert-*"):
            file.unlink()
        if seconds > SLOW_SECONDS:
            references.write(references.SHIPPED / name, episodes)


if __name__ == "__main__":
    main()
