"""What is trained, for how long, and on how many episodes it is judged."""

from dataclasses import dataclass
from typing import Any

SEEDS = (0, 1, 2)  # of the runs
LEAGUE_CURVE_POINTS = 8
LEAGUE_CURVE_EPISODES = 128


def episode_seeds(count: int) -> range:
    """Those of the evaluation. Training's are hashed to 64 bits, so it never meets them."""
    return range(count)


@dataclass(frozen=True)
class Entry:
    """One learner on one task. The task's main stat is its figure."""

    name: str
    task: str
    learner: str
    episodes: int
    config: str | None = None  # a shipped one; by default the task's own for Stable-Baselines3
    steps: int | None = None  # by default the config's
    selfplay: bool = False  # its task keeps the pretrained player of `igroteka selfplay`
    levels: int | None = None  # it is trained on only so many
    player_episodes: int | None = None  # of random, expert and pretrained, where they get more

    @property
    def config_name(self) -> str:
        return self.config or f"{'selfplay/' if self.selfplay else ''}sb3/{self.task}"

    def training_levels(self, seed: int) -> dict[str, Any]:
        """The options that give each run a set of its own."""
        if self.levels is None:
            return {}
        return {"num_levels": self.levels, "start_level": seed * self.levels}


MAIN = (
    Entry("tetris", "tetris", "PPO", 500),
    Entry("tetris-placement", "tetris-placement", "MaskablePPO", 20),
    Entry("tetris-small", "tetris-small", "CEM", 1000, "tetris-small-cem", player_episodes=5000),
    Entry("kombat", "kombat", "self-play", 1000, steps=24_000_000, selfplay=True),
    Entry("monster-land", "monster-land", "MaskablePPO", 2000),
    Entry("bullet-hell-dodge", "bullet-hell-dodge", "PPO", 500),
    Entry("bullet-hell", "bullet-hell", "PPO", 200),
    Entry("fleet-battle", "fleet-battle", "PPO", 2000),
    Entry("fleet-duel", "fleet-duel", "self-play", 2000, steps=12_000_000, selfplay=True),
)
FEW_LEVELS = (
    Entry("monster-land-100", "monster-land", "MaskablePPO", 2000, steps=2_000_000, levels=100),
    Entry("bullet-hell-dodge-10", "bullet-hell-dodge", "PPO", 500, steps=2_000_000, levels=10),
)
ENTRIES = {entry.name: entry for entry in (*MAIN, *FEW_LEVELS)}
