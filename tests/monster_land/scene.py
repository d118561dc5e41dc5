"""A small scene on plain land, with a river, played by the names of actions."""

import gymnasium as gym
import numpy as np

import igroteka  # noqa: F401
from igroteka.monster_land.names import ACTION_NAMES, Ending, Phase
from igroteka.monster_land.observe import take_stock
from igroteka.monster_land.render.words import listed
from igroteka.monster_land.rules.land import put

HOME, EAST = (5, 5), (5, 6)
FAR_GOLD = {(17, 17): 130}  # keeps the land gate shut


def land(cells):
    numbers = np.full((20, 20), 190)
    numbers[1:-1, 1:-1] = 150
    numbers[10, 1:-1] = 180
    for place, number in cells.items():
        numbers[place] = number
    return numbers


class Scene:
    """`east` is the number of the cell to the east of the traveller's usual place."""

    def __init__(self, east=150, cells=FAR_GOLD, position=HOME, items="", options=None, **scene):
        options = {"event_rate": 0, **(options or {})}
        self.env = gym.make("igroteka/MonsterLand-v0", render_mode="ansi", **options).unwrapped
        self.scene = {
            "map": land({EAST: east, **cells}),
            "position": position,
            "items": items.split(),
            "land_gate": (0, 5),
            **scene,
        }
        self.game = self.env.batch.games[0]
        self.restart(0)

    def restart(self, seed):
        self.observation, self.info = self.env.reset(seed=seed, options=self.scene)
        self.earned = 0
        return self

    def _notice(self):
        """Tests change the record behind the task's back."""
        take_stock(self.game, self.env.batch.world)

    def do(self, actions):
        for name in actions.split():
            assert name in self.open, f"{name} is masked"
            self.observation, reward, _, _, self.info = self.env.step(ACTION_NAMES.index(name))
            self.earned += reward
        return self

    def until(self, actions, wanted):
        """Play the actions with one seed after another, until chance brings what is wanted."""
        return next(self for seed in range(500) if wanted(self.restart(seed).do(actions)))

    def many(self, actions, lanes=6_000):
        """The records of many games in which the actions were played."""
        envs = gym.make_vec(
            "igroteka/MonsterLand-v0", lanes, step_limit=None, autoreset_mode="Disabled"
        )
        self._notice()
        envs.set_state(self.env.get_state(), seed=0)
        for name in actions.split():
            _, _, terminated, _, _ = envs.step(np.full(lanes, ACTION_NAMES.index(name)))
            envs.park(terminated)
        return envs.batch.games

    def add(self, roamer, row, column):
        put(getattr(self.game, roamer).place, row, column)
        self.game.serpent_heading = -1
        return self

    @property
    def open(self):
        self._notice()
        return {ACTION_NAMES[action] for action in np.flatnonzero(self.env.action_masks())}

    @property
    def strength(self):
        return self.game.strength / 100

    @property
    def pack(self):
        return " ".join(listed(self.game.pack))

    @property
    def position(self):
        return self.game.row, self.game.column

    @property
    def phase(self):
        return Phase(self.game.phase).name.lower()

    @property
    def ending(self):
        return Ending(self.game.ending).name.lower()

    def cell(self, place=EAST):
        return self.game.cells[place]

    def achieved(self, name):
        return self.env.episode_stats()[f"achievement_{name}"] == 1


def assert_share(happened, share):
    """Within four standard errors."""
    error = (share * (1 - share) / np.size(happened)) ** 0.5
    assert abs(np.mean(happened) - share) <= 4 * error, (np.mean(happened), share)


def drawn_shares(last):
    """The chance of each number, when the generator draws from 110 to `last`."""
    shares = np.zeros(256)
    for number in range(110, last + 1):
        if number == 170:
            shares[10:101:10] += 0.1
        else:
            shares[111 if number == 141 else 130 if 120 <= number <= 130 else number] += 1
    return shares / shares.sum()
