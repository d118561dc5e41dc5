"""A small scene, played a frame at a time by the rules as plain Python."""

import functools
from types import SimpleNamespace

import numpy as np

from igroteka.bullet_hell import tasks
from igroteka.bullet_hell.names import DIRECTIONS, Bullet, Fate, Phase, Role
from igroteka.bullet_hell.patterns.rows import CueKind
from igroteka.bullet_hell.rules import game as whole_game
from igroteka.bullet_hell.rules.bullets import add_bullet
from igroteka.bullet_hell.rules.drops import orbs_in_flight
from igroteka.bullet_hell.rules.enemies import enlist, free_place
from igroteka.bullet_hell.rules.lasers import add_laser
from igroteka.bullet_hell.state import BOSS, NEVER, Game
from igroteka.bullet_hell.tables import ENTRANCE_FRAMES, HATCHING, PERCENT, TALLY_FRAMES
from igroteka.engine.chance import seed_game
from igroteka.engine.options import resolve
from igroteka.engine.records import blank
from igroteka.support import user_files

TEAMS = ["barrier", "magic", "scarlet", "ghost"]
HUMANS = ["reimu", "marisa", "sakuya", "youmu"]
YOUKAI = ["yukari", "alice", "remilia", "yuyuko"]
CREWS = TEAMS + HUMANS + YOUKAI

_SILENT = 'emitter = { shape = "ring", start = 1_000_000 }'
_FAIRIES = ["plain", "escorted", "cancelling"]

# Nothing comes for ten minutes, and nobody fires.
QUIET = f"""
fairy.plain = {{ path = [[0, 0]], drops = {{ point = 2, power = 1 }} }}
fairy.escorted = {{ path = [[0, 0]], drops = {{}}, familiars = {{ count = 3, radius = 60 }} }}
fairy.cancelling = {{ path = [[0, 0]], drops = {{}}, cancels = true }}
attack.opening = {{ seconds = 20, {_SILENT} }}
attack.card = {{ kind = "spell", seconds = 40, bonus = 10_000_000, {_SILENT} }}
attack.guarded = {{ kind = "spell", familiars = {{ count = 4, radius = 80 }}, {_SILENT} }}
attack.survival = {{ kind = "spell", survival = true, bonus = 10_000_000, {_SILENT} }}
attack.final = {{ kind = "spell", {_SILENT} }}
attack.last = {{ kind = "last_spell", {_SILENT} }}

[[part]]
seconds = 600
waves = [{", ".join(f'{{ fairy = "{name}", at = 599 }}' for name in _FAIRIES)}]
attacks = ["opening", "card", "guarded", "survival", "final", "last"]
"""
_ATTACKS = ["opening", "card", "guarded", "survival", "final", "last"]

_OPTIONS = tasks.TASKS[1].options | {"stage": tasks.STAGE.given("quiet.toml")}
_SETTINGS = ("difficulty", "team", "card", "mode", "stage", "lives", "continues", "final")
_SETTINGS += ("bullet_speed", "bullet_rate", "fresh_bombs")


@functools.cache
def _world(reward):
    with user_files.provided({"quiet.toml": QUIET}):
        return tasks.make_world(resolve(_OPTIONS, {"stage": "quiet.toml", "reward": reward}))


class Quick:
    """A view of a record that finds its fields ten times faster than `np.record` does."""

    def __init__(self, record):
        vars(self).update(_record=record, dtype=record.dtype)

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self._record)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        value = self._record[name]
        if isinstance(value, np.void):
            value = vars(self)[name] = Quick(value)
        elif isinstance(value, np.ndarray):
            value = vars(self)[name] = [Quick(row) for row in value] if value.dtype.names else value
        return value

    def __getitem__(self, name):
        return self._record[name]

    def __setattr__(self, name, value):
        self._record[name] = value

    __setitem__ = __setattr__


class Scene:
    """The quiet stage, unless the options say otherwise. The player stands at (192, 384)."""

    def __init__(self, team="barrier", view=Quick, **given):
        options = resolve(_OPTIONS, {"team": team, "stage": "quiet.toml", **given})
        self.world = _world(options["reward"])
        self.record = blank(Game)
        self.game = game = view(self.record)
        for name in _SETTINGS:
            game.settings[name] = _OPTIONS[name].encode(options[name])
        seed_game(game, np.uint64(0))
        whole_game.start(game, self.world)
        self.player, self.boss, self.earned = game.player, game.enemies[BOSS], 0.0

    def set(self, **fields):
        """Fields of the game or of the player; the gauge in percent."""
        for name, value in fields.items():
            owner = self.game if name in self.game.dtype.names else self.player
            owner[name] = round(value * PERCENT) if name == "gauge" else value
        return self

    def play(self, frames=1, move="still", focus=False, fire=False, bomb=False):
        actions = np.array([[DIRECTIONS.index(move), focus, fire, bomb]])
        for _ in range(frames):
            assert not self.game.over
            self.earned += tasks.step(self.game, self.world, actions)
        return self

    def frames_until(self, condition, most=600, **keys):
        for frames in range(1, most + 1):
            self.play(**keys)
            if condition():
                return frames
        raise AssertionError(f"it did not happen in {most} frames")

    def scored(self, **keys):
        """The points of one frame."""
        before = self.game.score
        return self.play(**keys).game.score - before

    # Things on the field. None of them moves by itself, but for items.

    def bullet(self, dx=0.0, dy=0.0, side=4, count=1, age=HATCHING):
        """At an offset from the player."""
        bullets, x, y = self.game.bullets, self.player.x + dx, self.player.y + dy
        for _ in range(count):
            i = add_bullet(self.game, x, y, Bullet.PELLET, 0, 1)
            bullets.vx[i] = bullets.vy[i] = 0
            bullets.half[i], bullets.due[i] = side / 2, NEVER
            bullets.born[i] -= age
        return self

    def laser(self, dx=0.0, warning=0, duration=600):
        """From top to bottom, 8 wide."""
        shape = SimpleNamespace(sweep=0.0, length=640, width=8, warning=warning, duration=duration)
        add_laser(self.game, shape, self.player.x + dx, 0.0, 0.0, 0.0, 0, 1)
        return self

    def fairy(self, x=192, y=300, health=1, kind="plain"):
        game, world = self.game, self.world
        first = world.scripts[game.script].cues[game.column]
        place = free_place(game)
        enlist(game, world, place, world.cues[first + _FAIRIES.index(kind)].row, x, y)
        fairy = game.enemies[place]
        fairy.health = fairy.full_health = health
        fairy.frames_left = NEVER
        return fairy

    def item(self, kind, dx=0.0, dy=0.0, amount=1):
        """At rest, at an offset from the player."""
        item = self.game.items[self.game.item_count]
        self.game.item_count += 1
        item.x, item.y, item.vx, item.vy = self.player.x + dx, self.player.y + dy, 0, 0
        item.kind, item.amount, item.pulled = kind, amount, 0
        return item

    def take(self, kind, amount=1, **keys):
        """Collect an item where the player stands, and return its points."""
        self.item(kind, amount=amount)
        return self.scored(**keys)

    def items(self, kind):
        return sum(item.kind == kind for item in self.game.items[: self.game.item_count])

    def familiars(self):
        return [enemy for enemy in self.game.enemies if enemy.role == Role.FAMILIAR]

    def orbs(self):
        """Collected or on their way."""
        return self.game.orbs_collected + orbs_in_flight(self.game)

    def hit(self, **keys):
        self.bullet().play(**keys)
        self.game.bullets.count = 0
        return self

    def die(self):
        return self.set(bombs=0, fate=Fate.ALIVE, invulnerable=0).hit()

    # Jumps along a stage

    def meet(self, attack=None):
        """Begin one of the quiet stage's attacks, or the next boss's first."""
        self._skip_to(CueKind.ATTACK)
        self.game.cue += _ATTACKS.index(attack) if attack else 0
        return self.play().enter()

    def enter(self):
        """Skip the boss's flight to her place."""
        assert self.game.phase == Phase.ENTRANCE
        self.boss.x, self.boss.y = self.boss.guide_x, self.boss.guide_y
        self.game.timer = ENTRANCE_FRAMES
        return self.play()

    def beat(self):
        if self.game.attack.survival:
            return self.time_out()
        self.boss.health = 0
        return self.play()

    def time_out(self):
        self.game.timer = self.game.attack.frames - 1
        return self.play()

    def fight(self):
        """Beat all of the next boss's attacks, and return their kinds. Her orbs are lost."""
        kinds = []
        self.meet()
        while True:
            kinds.append(self.game.attack.kind)
            self.game.item_count = 0
            if self.beat().game.phase != Phase.ENTRANCE:
                return kinds
            self.game.item_count = 0
            self.enter()

    def clear(self, **fields):
        """Jump to the stage's tally."""
        self._skip_to(CueKind.END)
        return self.set(item_count=0, **fields).play()

    def go_on(self):
        """Skip the tally."""
        assert self.game.phase == Phase.TALLY
        return self.set(timer=TALLY_FRAMES).play()

    def _skip_to(self, kind):
        game, cues = self.game, self.world.cues
        while cues[game.cue].kind != kind:
            game.cue += 1
        game.phase, game.stage_frame = Phase.WAVES, cues[game.cue].at
