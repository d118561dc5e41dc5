"""A small scene, played one tick a step."""

import numpy as np

import igroteka
from igroteka.kombat.tables import Item
from igroteka.support import user_files

HALL = ["#" * 22, *["#" + "." * 20 + "#"] * 9, "#" * 22]
SCREENED = [*HALL[:4], *["#....#" + "." * 15 + "#"] * 3, *HALL[7:]]  # a wall at x = 5
WEAPONS = ["melee", "pistol", "shotgun", "machine_gun", "plasma", "rocket_launcher", "electron_gun"]
SIGHT_STUNS = ["inversion", "nostalgia", "dizziness", "hallucination"]


def keys(move="", turn="", strafe=False, fire=False, weapon=None):
    return [
        ["", "forward", "back"].index(move),
        ["", "left", "right"].index(turn),
        int(strafe),
        int(fire),
        0 if weapon is None else 1 + WEAPONS.index(weapon),
    ]


REST, FIRE, RUN = keys(), keys(fire=True), keys("forward")


class Room:
    """Left stands at (3.5, 5.5) and faces right, who stands `gap` cells further and faces back."""

    def __init__(self, left=None, right=None, gap=4, items=(), grid=HALL, seed=0, **options):
        starts = ["1 1 0", "20 1 180", "1 9 0", "20 9 180"]
        things = [f"{Item[name.upper()].value} {x} {y}" for name, x, y in items]
        text = "\n".join(["22 11", *grid, *starts, str(len(items)), *things])
        with user_files.provided({"room.dat": text}):
            self.env = igroteka.parallel_env("kombat", level="room.dat", frame_skip=1, **options)
        self.scene = {
            "left": {"x": 3.5, "y": 5.5, "heading": 0, **(left or {})},
            "right": {"x": 3.5 + gap, "y": 5.5, "heading": 180, **(right or {})},
        }
        self.game = self.env.batch.games[0]
        self.left, self.right = self.game.players
        self.restart(seed)

    def restart(self, seed):
        self.observations, _ = self.env.reset(seed=seed, options=self.scene)
        self.earned = np.zeros(2)
        return self

    def play(self, left=REST, right=REST, ticks=1):
        for _ in range(ticks):
            self.observations, rewards, self.ended, _, _ = self.env.step(
                {"left": left, "right": right}
            )
            self.earned += list(rewards.values())
        return self

    def harm_done(self, ticks, left=FIRE, right=REST):
        """The health that each would lose, were both healed after every tick."""
        lost = np.zeros(2)
        for _ in range(ticks):
            self.play(left, right)
            lost += [100 - self.left.health, 100 - self.right.health]
            self.left.health = self.right.health = 100
        return lost.tolist()

    def stat(self, name, seat="left"):
        return self.env.episode_stats()[seat][name]

    def sees(self, part, seat="left"):
        return self.observations[seat][self.env.observation_layout[part]]

    def missiles(self):
        return self.game.missiles[0][: self.game.missile_count[0]]
