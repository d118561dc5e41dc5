"""A dodge on a card that a test writes, played as plain Python."""

import itertools

import numpy as np

from igroteka import registry
from igroteka.bullet_hell import tasks
from igroteka.bullet_hell.rules import dodge
from igroteka.bullet_hell.state import Dodge
from igroteka.engine.chance import seed_game
from igroteka.engine.options import resolve
from igroteka.engine.records import blank

_numbers = itertools.count()


def card_file(folder, text):
    file = folder / f"card-{next(_numbers)}.toml"
    file.write_text(text)
    return str(file)


def emitter(shape="fan", **keys):
    """One volley, unless `every` is given."""
    keys = {"every": "[9999, 9999, 9999, 9999]", **keys}
    return f'[[emitter]]\nshape = "{shape}"\n' + "".join(f"{k} = {v}\n" for k, v in keys.items())


class Field:
    """The boss is at (192, 112). The player cannot be hit unless `exposed`."""

    def __init__(self, folder, text, difficulty=1, exposed=False, seed=0, speed=1, rate=1):
        card = card_file(folder, text)
        options = resolve(registry.load_task("bullet-hell-dodge").options, {"card": card})
        self.world, self.game = tasks.make_world(options), blank(Dodge)
        self.game.settings.card = self.world.card_menu[0]
        self.game.settings.difficulty = difficulty
        self.game.settings.bullet_speed, self.game.settings.bullet_rate = speed, rate
        seed_game(self.game, np.uint64(seed))
        dodge.start(self.game, self.world)
        self.game.player.invulnerable = 0 if exposed else 1

    def run(self, frames, direction=0, focus=False):
        for _ in range(frames):
            dodge.tick(self.game, self.world, direction, focus)
        return self

    def __getattr__(self, name):
        bullets = self.game.bullets
        return bullets.count if name == "count" else bullets[name][: bullets.count]

    @property
    def speeds(self):
        return np.hypot(self.vx, self.vy)

    @property
    def headings(self):
        return np.degrees(np.arctan2(self.vx, self.vy))
