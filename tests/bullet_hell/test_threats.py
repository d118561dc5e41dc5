"""`danger`, `nearest` and `crowd`, against references that play the next 20 frames."""

import gymnasium as gym
import numpy as np
import pytest
from tests.bullet_hell.field import card_file, emitter

from igroteka.bullet_hell.names import Character, Role
from igroteka.bullet_hell.observe import CROWD, HORIZON, MARGIN, SECTORS, SIGHT, WAYS
from igroteka.bullet_hell.tables import BODY_SIDES
from igroteka.engine.records import bytes_of

FIRING = 40  # frames, after which nothing new comes, and the familiars have unfolded
FASTEST = 12  # pixels a frame, of a bullet and the player together
SCENES = 40

_ANYWHERE = {"origin": '"field"', "at": [192, 224], "area": [384, 448], "stop": FIRING}
_LASER = _ANYWHERE | {"jitter": 180, "every": 9, "warning": 22, "duration": 25}
CARDS = {
    "bullets": emitter("random", count=12, every=3, speed=3.5, speed_jitter=3, **_ANYWHERE),
    "lasers": "path = [[0, 0]]\n"  # the boss's body is out of the way
    + emitter("laser", sweep=0.8, **_LASER)
    + emitter("laser", speed=3, length=90, **_LASER)
    + emitter("laser", width=20, **_LASER),
    "familiars": "path = [[192, 224]]\n"
    + emitter(start=9999)
    + "[[familiars]]\ncount = 12\nradius = 170\n[[familiars]]\ncount = 7\nradius = 80\n",
}


class Futures:
    """Scenes with the player anywhere, and a lane for each move that she could hold."""

    def __init__(self, card, team):
        self.moves = np.array([(way, focus) for focus in range(2) for way in range(WAYS)])
        self.envs = gym.make_vec(
            "igroteka/BulletHellDodge-v0",
            len(self.moves),
            autoreset_mode="Disabled",
            card=card,
            team=team,
            frame_skip=1,
        )
        self.games = self.envs.batch.games

    def scenes(self):
        """Each one's observation."""
        random, player = np.random.default_rng(0), self.games["player"]
        for scene in range(SCENES):
            if scene % 10 == 0:
                fired = self._fire(scene)
            bytes_of(self.games)[:] = fired
            player["x"], player["y"] = random.uniform([8, 16], [376, 432])
            player["focused"] = scene % 2
            self.start = bytes_of(self.games).copy()
            seen = self.envs.batch.look().observations[0]
            yield {name: seen[part] for name, part in self.envs.observation_layout.items()}

    def _fire(self, seed):
        self.envs.reset(seed=[seed] * len(self.moves))
        self.games["player"]["invulnerable"] = 1
        for _ in range(FIRING):
            self.envs.step(self.moves * 0)
        self.games["player"]["invulnerable"] = 0
        return bytes_of(self.games).copy()

    def safe_frames(self, widened=0.0):
        """For each move, the frames that pass with no hit, if the player's box is wider."""
        bytes_of(self.games)[:] = self.start
        self.games["crew"]["half"] += widened
        frames = np.full(len(self.moves), HORIZON)
        for frame in range(HORIZON):
            hit = np.flatnonzero(self.envs.step(self.moves)[2])
            frames[hit] = frame
            self.envs.batch.park(hit)
        return frames

    def passing(self, focused):
        """For each threat: its offset now, its gap now, and its least gap to a still player."""
        bytes_of(self.games)[:] = self.start
        game = self.games[0]
        self.games["player"]["invulnerable"] = 1
        now = threats_of(game)
        least = {name: gap for name, (_, gap) in now.items()}
        for frame in range(1, HORIZON + 1):
            self.envs.step(np.tile([0, focused], (len(self.moves), 1)))
            later = threats_of(game)
            for name, (offset, gap) in now.items():
                if name in later:
                    least[name] = min(least[name], later[name][1])
                elif isinstance(name, complex):  # a bullet that left the field is taken to fly on
                    closer = reach_of(offset) - reach_of(offset + name * frame)
                    least[name] = min(least[name], gap - closer)
        return [(*now[name], least[name]) for name in now]


def reach_of(offset):
    return max(abs(offset.real), abs(offset.imag))


def threats_of(game):
    """By a name that lasts, such as a bullet's velocity: the offset and the gap to the player."""
    player, own = complex(game.player.x, game.player.y), game.crew.half
    bullets, lasers, found = game.bullets, game.lasers, {}

    def box(x, y, half):
        offset = complex(x, y) - player
        return offset, reach_of(offset) - half - own

    columns = [bullets[name][: bullets.count].tolist() for name in ("x", "y", "half", "vx", "vy")]
    for x, y, half, vx, vy in zip(*columns, strict=True):
        found[complex(vx, vy)] = box(x, y, half)
    spared = (game.crew.focused if game.player.focused else game.crew.unfocused) == Character.REIMU
    for place, (role, x, y) in enumerate(game.enemies[["role", "x", "y"]].tolist()):
        if role == Role.BOSS or (role == Role.FAMILIAR and not spared):
            found[place] = box(x, y, BODY_SIDES[role] / 2)
    names = ("x", "y", "dx", "dy", "length", "half", "lit")
    columns = [lasers[name][: lasers.count].tolist() for name in names]
    for x, y, dx, dy, length, half, lit in zip(*columns, strict=True):
        start, way = complex(x, y), complex(dx, dy)
        local = (player - start) / way
        gap = max(-local.real, local.real - length, abs(local.imag) - half)
        offset = start + way * min(max(local.real, 0), length) - player
        found[lit, length, half] = offset, gap - own * (abs(dx) + abs(dy))
    return found


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return {kind: card_file(tmp_path_factory.mktemp(kind), text) for kind, text in CARDS.items()}


CASES = [("bullets", "barrier"), ("bullets", "magic"), ("lasers", "ghost")]
CASES += [("familiars", team) for team in ("barrier", "reimu", "scarlet")]


@pytest.mark.parametrize(("kind", "team"), CASES)
def test_danger_foretells_the_first_hit_of_each_held_move(cards, kind, team):
    """It misses no hit; and it errs only by its margin, and by what passes between two frames."""
    futures, hits, alarms = Futures(cards[kind], team), 0, 0
    slack = MARGIN + {"bullets": FASTEST, "lasers": 0.01, "familiars": 5}[kind]
    for seen in futures.scenes():
        foretold, safe = HORIZON * (1 - seen["danger"]), futures.safe_frames()
        assert (foretold < np.minimum(safe + 1, HORIZON + 0.01)).all()
        assert (seen["danger"][safe < HORIZON] > 0).all()
        early = foretold < futures.safe_frames(slack) - 1.01
        assert not early.any()
        hits, alarms = hits + (safe < HORIZON).sum(), alarms + (seen["danger"] > 0).sum()
    assert 5 < hits <= alarms < 1.6 * hits


def sectors(threats, sight):
    nearest, crowd = np.zeros(SECTORS), np.zeros(SECTORS)
    for offset, gap, least in threats:
        if least < sight:
            sector = round(np.degrees(np.arctan2(offset.real, -offset.imag)) / 45) % SECTORS
            nearest[sector] = max(nearest[sector], min(1 - gap / SIGHT, 1))
            crowd[sector] = min(crowd[sector] + 1 / CROWD, 1)
    return nearest, crowd


@pytest.mark.parametrize(("kind", "team"), CASES)
def test_sectors_hold_all_that_can_hurt_and_will_pass_near(cards, kind, team):
    futures, total = Futures(cards[kind], team), 0
    slack = {"bullets": FASTEST / 4, "lasers": FASTEST / 2, "familiars": 0.01}[kind]
    for seen in futures.scenes():
        threats = futures.passing(int(seen["focused"][0]))
        fewest, most = (sectors(threats, SIGHT + side * slack) for side in (-1, 1))
        for name, low, high in zip(("nearest", "crowd"), fewest, most, strict=True):
            assert ((low - 1e-3 < seen[name]) & (seen[name] < high + 1e-3)).all()
        total += seen["crowd"].sum() * CROWD
    assert total > 3
