"""The run of `igroteka train`: one learner on one task, measured beside the fixed players."""

from pathlib import Path
from typing import Any

from igroteka_agents.envs import Envs, make_envs, native
from igroteka_agents.evaluation.references import reference
from igroteka_agents.evaluation.scoring import evaluate, mean_stat
from igroteka_agents.games import described, worded
from igroteka_agents.learning.learner import Progress
from igroteka_agents.media.curves import plot_curve
from igroteka_agents.media.watching import watch
from igroteka_agents.policies.files import POLICY_FILE
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.folder import CURVE, GIF
from igroteka_agents.runs.plan import Plan
from igroteka_agents.runs.points import CurvePoints
from igroteka_agents.runs.run import Drawing, Run
from igroteka_agents.runs.worker import Worker
from igroteka_agents.seeds import held_out_seeds
from igroteka_agents.teams.team import Team

BASELINES = ("random", "expert")
GIF_SECONDS = 30


class Trainer(Worker[Config]):
    def prepare(self) -> tuple[Envs, str, int]:
        envs = self.config.training_envs(
            lambda count, **options: make_envs(self.plan.task, count, options),
            self.team.share(self.config.num_envs),
        )
        return envs, envs.task.main_stat, self.config.seed


class Training(Run[Config]):
    label = "training"

    def __init__(
        self, plan: Plan[Config], progress: bool = False, launched: Team | None = None
    ) -> None:
        config = plan.config
        super().__init__(plan, Trainer, config.steps, progress, launched)
        self._task = native(self.worker.envs).task
        self.checkpoint_seconds = config.checkpoint_seconds
        points = config.evaluation.curve_points
        self._points = CurvePoints(self.stat, config.steps, self._measure, points)

    def observe(self, update: Progress, bar: Any) -> dict[str, float]:
        return self._points.note(self.notes, self.learner.steps, update.scores, bar)

    def finish(self) -> dict[str, Any]:
        self.save_policy()
        self.leave_files()
        baselines = BASELINES if self._task.expert else ("random",)
        seeds, options = self.config.evaluation_seeds, self.config.evaluation_options
        task, file, progress = self.plan.task, str(self.folder / POLICY_FILE), self.progress
        players = {name: reference(task, name, seeds, options, progress) for name in baselines}
        players["trained"] = evaluate(
            task, file, len(seeds), seeds.start, progress=progress, **options
        )
        return {
            "task": self.plan.task,
            "steps": self.learner.steps,
            "main_stat": self.stat,
            "curve": self.notes.history,
            "players": players,
        }

    def pictures(self) -> dict[str, Drawing]:
        return {CURVE: self._plot} | ({GIF: self._film} if self._task.screen else {})

    def _measure(self) -> float:
        seeds = held_out_seeds(self.config.seed, self.config.evaluation.curve_episodes)
        options = self.config.evaluation_options
        return mean_stat(self.plan.task, self.learner.policy(), seeds, options)

    def _plot(self, path: Path, report: dict[str, Any]) -> None:
        levels = {name: x["stats"][self.stat]["mean"] for name, x in report["players"].items()}
        history, config = report["curve"], self.config
        final = [[report["steps"], levels.pop("trained")]]
        few = config.evaluation.curve_episodes
        curves = {
            f"the policy, on {few} held-out episodes": history["held_out"],
            f"trained, on {config.evaluation.episodes} unseen episodes": final,
        }
        label, apart = "episodes that ended in training", {}
        if config.trains_on_its_game(self.stat):
            curves[label] = history["training"]
        else:
            practised = worded(config.practice | config.options) or "its defaults"
            game = "several variations" if config.variations else practised
            apart[f"Another game: {label}, with {game}"] = history["training"]
        game = described(self.plan.task, self.game.options)
        title = f"{config.algorithm.name} on {game}, seed {config.seed}"
        plot_curve(path, title, f"mean {self.stat}", curves, levels, apart=apart)

    def _film(self, path: Path, _: object) -> None:
        seed, options = self.config.evaluation.seed, self.config.evaluation_options
        fps = make_envs(self.plan.task, 1, options).metadata["render_fps"]
        shown = {"steps": round(GIF_SECONDS * fps), "out": path, "progress": self.progress}
        watch(self.plan.task, self.folder, seed, options=options, **shown)
