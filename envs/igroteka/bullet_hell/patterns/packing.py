"""Turning checked cards into rows, once for each difficulty."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.names import (
    DIFFICULTIES,
    AttackKind,
    Colour,
    Difficulty,
    Form,
    Item,
    Role,
)
from igroteka.bullet_hell.patterns import rows, schema
from igroteka.bullet_hell.patterns.rows import (
    KEEP,
    MAX_POINTS,
    NONE,
    OWN_ROWS,
    PROD,
    TITLE_BYTES,
    Aim,
)
from igroteka.bullet_hell.tables import SECOND, WIDTH
from igroteka.kit import Record, blank_array

# What a lone number is multiplied by, from easy to lunatic. A faster bullet keeps its path.
AS_IS = (1, 1, 1, 1)
COUNT = (0.6, 1, 1.55, 2.3)
PAUSE = (1.4, 1, 0.78, 0.56)
TEMPO = (0.8, 1, 1.22, 1.5)
PUSH = tuple(tempo**2 for tempo in TEMPO)
DELAY = tuple(1 / tempo for tempo in TEMPO)

_USUAL: dict[str, Any] = {
    "count": [5],
    "spread": [360.0],
    "every": [60],
    "spin": [0.0],
    "wall": [0.0],
}
_BY_SHAPE: dict[str, dict[str, Any]] = {
    "ring": {"count": [24]},
    "fan": {"spread": [60.0]},
    "spiral": {"count": [3], "every": [6], "spin": [2.0]},
    "aimed": {"count": [1], "spread": [30.0], "aim": Aim.PLAYER},
    "random": {"every": [10]},
    "wall": {"count": [24], "spread": [0.0], "wall": [float(WIDTH)]},
    "laser": {"count": [1], "every": [180], "speed": [0.0]},
}
_PLAIN_NUMBERS = [
    "start",
    "stop",
    "burst",
    "orbit",
    "orbit_spin",
    "radius",
    "radius_step",
    "angle",
    "angle_step",
    "spin",
    "swing",
    "swing_frames",
    "jitter",
    "spread",
    "wall",
    "gap",
    "layers",
    "layer_angle",
    "length",
    "warning",
    "duration",
    "sweep",
]
_SPEEDS = ("speed", "layer_speed", "speed_step", "speed_jitter")
_POINT_FRAMES = 120
_DROPS = {
    Role.FAIRY: {Item.POWER: 1},
    Role.BOSS: {Item.POWER: 5, Item.POINT: 6},
}
_PROD = schema.Emitter.model_validate(
    {"shape": "laser", "aim": "player", "warning": SECOND, "duration": 20, "colour": "pink"}
)

Row = dict[str, Any]


class Rows:
    """Rows of one kind, as they are gathered."""

    def __init__(self, kind: type[Record], reserved: int = 0) -> None:
        self._kind = kind
        self.rows: list[Row] = [{} for _ in range(reserved)]

    def add(self, **row: Any) -> int:
        self.rows.append(row)
        return len(self.rows) - 1

    def array(self) -> NDArray[Any]:
        array = blank_array(self._kind, max(len(self.rows), 1))
        for name in {name for row in self.rows for name in row}:
            places = [i for i, row in enumerate(self.rows) if name in row]
            array[name][places] = [self.rows[i][name] for i in places]
        return array


def title_bytes(title: str) -> list[int]:
    title = unicodedata.normalize("NFC", title)  # a font draws a separate accent badly
    fitting = title.encode(errors="replace")[:TITLE_BYTES].decode(errors="ignore")
    return list(fitting.encode().ljust(TITLE_BYTES, b"\0"))


def _scaled(values: Sequence[float], column: int, factors: Sequence[float] = AS_IS) -> Any:
    return values[column] if len(values) > 1 else values[0] * factors[column]


class Packer:
    def __init__(self) -> None:
        self.troops = Rows(rows.Troop, OWN_ROWS)
        self.emitters = Rows(rows.Emitter, OWN_ROWS)
        self.legs = Rows(rows.Leg, OWN_ROWS)
        self.attacks = Rows(rows.Attack, 1)  # the generated card's place
        self.dice: Iterator[int] = itertools.count(PROD)  # for each emitter, as it is packed
        prod = self._chain([_PROD], Difficulty.NORMAL)
        assert prod == PROD

    def attack(self, attack: schema.Attack, boss: int, stage: int, fallback_name: str) -> int:
        troops = [
            self._shooter(
                attack,
                column,
                Role.BOSS,
                look=boss,
                wander_x=attack.wander[0],
                wander_y=attack.wander[1],
                chase=attack.chase,
                patience=attack.patience * SECOND,
            )
            for column in range(DIFFICULTIES)
        ]
        ordinary = attack.kind == AttackKind.ATTACK
        return self.attacks.add(
            title=title_bytes(attack.name or ("" if ordinary else fallback_name)),
            kind=attack.kind,
            survival=attack.survival,
            frames=attack.seconds * SECOND,
            bonus=attack.bonus,
            stage=stage,
            troops=troops,
        )

    def fairy(self, fairy: schema.Fairy, column: int) -> int:
        looks = {"look": fairy.look, "colour": fairy.colour, "cancels": fairy.cancels}
        return self._shooter(fairy, column, Role.FAIRY, **looks)

    def _shooter(
        self, shooter: schema.Attack | schema.Fairy, column: int, role: Role, **more: Any
    ) -> int:
        path = np.zeros((MAX_POINTS, 3))
        path[: len(shooter.path)] = [[*point, _POINT_FRAMES][:3] for point in shooter.path]
        drops: Any = _DROPS[role] if shooter.drops is None else shooter.drops
        escort = NONE
        for group in reversed(shooter.familiars):
            escort = self._familiars(group, column, escort)
        return self.troops.add(
            role=role,
            health=shooter.health,
            emitter=self._chain(shooter.emitter, column),
            escort=escort,
            drops=[drops.get(item, 0) for item in Item],
            path=path,
            points=len(shooter.path),
            **more,
        )

    def _familiars(self, group: schema.Familiars, column: int, following: int) -> int:
        numbers = ("count", "start", "every", "life", "radius", "drift", "angle", "spin")
        return self.troops.add(
            role=Role.FAMILIAR,
            colour=group.colour,
            health=group.health,
            squash=group.squash,
            emitter=self._chain(group.emitter, column),
            following=following,
            **{name: _scaled(getattr(group, name), column) for name in numbers},
        )

    def _chain(self, emitters: list[schema.Emitter], column: int) -> int:
        first = NONE
        for emitter in reversed(emitters):
            first = self._emitter(emitter, column, first, Aim.DOWN)
            if emitter.focused:
                plain = self.emitters.rows[first]
                first = self._emitter(emitter.against_focus, column, first, Aim.DOWN)
                plain["form"], self.emitters.rows[first]["dice"] = Form.HUMAN, plain["dice"]
        return first

    def _emitter(self, emitter: schema.Emitter, column: int, following: int, aim: Aim) -> int:
        shape = schema.SHAPES[emitter.shape]
        given = {name: value for name, value in vars(emitter).items() if value is not None}
        keys: Row = _USUAL | {"speed": [2.0], "aim": aim} | _BY_SHAPE[shape] | given
        return self.emitters.add(
            following=following,
            **{name: keys[name] for name in ("form", "origin", "mirror", "aim", "bullet", "width")},
            **{name: _scaled(keys[name], column) for name in _PLAIN_NUMBERS},
            **{name: _scaled(keys[name], column, TEMPO) for name in _SPEEDS},
            every=max(round(_scaled(keys["every"], column, PAUSE)), 1),
            rest=round(_scaled(emitter.rest, column, PAUSE)),
            x=emitter.at[0],
            y=emitter.at[1],
            area_x=emitter.area[0],
            area_y=emitter.area[1],
            count=_count(emitter, keys["count"], column),
            scattered=shape == "random",
            laser=shape == "laser",
            sides=emitter.sides or 0,
            petals=emitter.petals or 0,
            petal_depth=emitter.petal_depth,
            leg=self._legs(emitter, column),
            colours=emitter.colour + [0] * (len(Colour) - len(emitter.colour)),
            colour_count=len(emitter.colour),
            dye=emitter.colour_by,
            dice=next(self.dice),
        )

    def _legs(self, emitter: schema.Emitter, column: int) -> int:
        following = NONE
        for change in reversed(emitter.then):
            split = change.split and self._emitter(change.split, column, NONE, Aim.OUTWARD)
            following = self.legs.add(
                **_motion(change, column),
                following=len(self.legs.rows) if change.repeat else following,
                after=max(round(_scaled(change.after or [1], column, DELAY)), 1),
                bounce=change.bounce,
                aim=change.aim,
                turn=_scaled(change.turn, column),
                speed=_scaled(change.speed, column, TEMPO) if change.speed else KEEP,
                bullet=KEEP if change.bullet is None else change.bullet,
                colour=KEEP if change.colour is None else change.colour,
                split=split or NONE,
                vanish=change.vanish,
            )
        kept = {"speed": KEEP, "bullet": KEEP, "colour": KEEP}
        return self.legs.add(**_motion(emitter, column), **kept, following=following)


def _motion(motion: schema.Motion, column: int) -> Row:
    return {
        "end_speed": _scaled(motion.end_speed, column, TEMPO) if motion.end_speed else KEEP,
        "acceleration": _scaled(motion.acceleration, column, PUSH),
        "curve": _scaled(motion.curve, column, TEMPO),
        "fall": _scaled(motion.fall, column, PUSH),
    }


def _count(emitter: schema.Emitter, counts: list[int], column: int) -> int:
    """A fan stays odd or even, so that it still aims; a polygon or a flower stays symmetrical."""
    if len(counts) > 1 or counts[0] == 0:
        return int(_scaled(counts, column))
    fan = schema.SHAPES[emitter.shape] in ("fan", "aimed") or emitter.spread not in (None, [360])
    stride = emitter.sides or emitter.petals or (2 if fan else 1)
    count = counts[0] + stride * round(counts[0] * (COUNT[column] - 1) / stride)
    return count if count > 0 else counts[0]
