"""The built-in cards and stages and a user's own, read and packed into a world's tables."""

import functools
import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from igroteka.bullet_hell.names import DIFFICULTIES, STAGE_NAMES, AttackKind, Difficulty
from igroteka.bullet_hell.patterns import rows, schema
from igroteka.bullet_hell.patterns.packing import Packer, Row, Rows, title_bytes
from igroteka.bullet_hell.patterns.rows import CueKind
from igroteka.bullet_hell.tables import SECOND
from igroteka.engine.levels import GENERATED
from igroteka.engine.records import remembered
from igroteka.support import user_files
from igroteka.support.documents import Document, validate
from igroteka.support.mistakes import BadValue, suggestion
from igroteka.support.textfiles import parse_toml, read_text

_DATA = Path(__file__).parents[1] / "data"
_CARD_FILES = {  # a file's name is its place in the game, a dash, and the card's name
    file.stem.partition("-")[2]: file for file in sorted((_DATA / "cards").glob("[0-9]*.toml"))
}
_STAGE_FILES = {name: _DATA / "stages" / f"{name}.toml" for name in STAGE_NAMES}

CARDS = tuple(_CARD_FILES)
CLOSING_FRAMES = 150  # between a stage's last part and its tally
# The first `dice` of users' emitters. They belong to the format: others would change seeded play.
USER_CARD_DICE, USER_STAGE_DICE = 744, 1108

D = TypeVar("D", bound=Document)
Texts = tuple[tuple[str, str], ...]  # each file's name and text


def load_tables(cards: tuple[str, ...], stages: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    """Attacks and scripts are in the order given. `cards` begins with the generated one's name."""
    assert cards[0] == GENERATED
    return _pack(_texts(cards[1:], _CARD_FILES), _texts(stages, _STAGE_FILES))


def _texts(names: tuple[str, ...], built_in: dict[str, Path]) -> Texts:
    return tuple(
        (name, _built_in_text(built_in[name]) if name in built_in else user_files.read(name))
        for name in names
    )


_built_in_text = functools.cache(read_text)


@remembered  # a file of a user's own is packed with all the built-in ones
def _parse(kind: type[D], name: str, text: str) -> D:
    return validate(kind, parse_toml(text, name), name)


@functools.lru_cache(8)
def _pack(cards: Texts, stages: Texts) -> dict[str, NDArray[Any]]:
    packer = StagePacker()
    for name, text in cards:
        packer.card(name, _parse(schema.Card, name, text))
    for name, text in stages:
        packer.stage(name, _parse(schema.StageFile, name, text))
    return {name: table.array() for name, table in vars(packer).items() if isinstance(table, Rows)}


class StagePacker(Packer):
    def __init__(self) -> None:
        super().__init__()
        self.cues = Rows(rows.Cue)
        self.scripts = Rows(rows.Script)
        self._cards: dict[str, tuple[schema.Attack, int]] = {}
        self._user_emitters = itertools.count()

    def _dice_of(self, name: str, built_in: bool, first: int) -> Iterator[int]:
        """An edit to a built-in file changes the random draws of no other file."""
        if built_in:
            return itertools.count(zlib.crc32(name.encode()))
        return (first + number for number in self._user_emitters)

    def card(self, name: str, card: schema.Card) -> None:
        self.dice = self._dice_of(name, name in CARDS, USER_CARD_DICE)
        row = self.attack(card, card.boss, card.stage, Path(name).stem)
        if name in CARDS:
            self._cards[name] = card, row

    def stage(self, source: str, stage: schema.StageFile) -> None:
        _check_names(source, stage)
        self.dice = self._dice_of(source, source in STAGE_NAMES, USER_STAGE_DICE)
        fights = [
            {name: self._fight(stage, part, name) for name in part.attacks} for part in stage.part
        ]
        firsts = []
        for column in range(DIFFICULTIES):
            firsts.append(len(self.cues.rows))
            fairies = {name: self.fairy(fairy, column) for name, fairy in stage.fairy.items()}
            now = 0
            for part, attacks in zip(stage.part, fights, strict=True):
                cues = [cue for wave in part.waves for cue in _wave(wave, now, fairies[wave.fairy])]
                self.cues.rows += sorted(cues, key=lambda cue: cue["at"])
                now += round(part.seconds * SECOND)
                left_out = part.not_on_easy if column == Difficulty.EASY else []
                shown = [attacks[name] for name in part.attacks if name not in left_out]
                self.cues.rows += _boss(shown, now, part.gift)
            self.cues.add(at=now + CLOSING_FRAMES, kind=CueKind.END)
        title = title_bytes(stage.name or Path(source).stem)
        self.scripts.add(title=title, stage=stage.stage, cues=firsts)

    def _fight(
        self, stage: schema.StageFile, part: schema.Part, name: str
    ) -> tuple[schema.Attack, int]:
        if name not in stage.attack:
            return self._cards[name]
        return stage.attack[name], self.attack(stage.attack[name], part.boss, stage.stage, name)


def _check_names(source: str, stage: schema.StageFile) -> None:
    for i, part in enumerate(stage.part):
        wanted = [
            (f"waves.{k}.fairy", wave.fairy, [*stage.fairy]) for k, wave in enumerate(part.waves)
        ]
        wanted += [("attacks", name, [*stage.attack, *CARDS]) for name in part.attacks]
        for key, name, known in wanted:
            if name not in known:
                hint = suggestion(name, known)
                raise BadValue(f"{source}: part.{i}.{key}: nothing is called {name!r}{hint}")


def _wave(wave: schema.Wave, start: int, troop: int) -> list[Row]:
    def mirrors(k: int) -> tuple[bool, ...]:
        return ((False,), (True,), (False, True), (k % 2 == 1,))[wave.side]

    return [
        {
            "at": start + round(wave.at * SECOND) + k * wave.every,
            "kind": CueKind.ENEMY,
            "row": troop,
            "shift_x": wave.shift[0] + k * wave.step[0],
            "shift_y": wave.shift[1] + k * wave.step[1],
            "mirrored": mirrored,
        }
        for k in range(wave.count)
        for mirrored in mirrors(k)
    ]


def _boss(attacks: list[tuple[schema.Attack, int]], at: int, gift: int | None) -> list[Row]:
    """A health bar holds ordinary attacks and the card that follows them."""
    bars: list[list[tuple[schema.Attack, int]]] = []
    for entry in attacks:
        opens = not bars or bars[-1][-1][0].kind != AttackKind.ATTACK
        if opens or entry[0].kind == AttackKind.LAST_SPELL:
            bars.append([])
        bars[-1].append(entry)
    cues: list[Row] = [
        {
            "at": at,
            "kind": CueKind.ATTACK,
            "row": row,
            "goes_on": True,
            "bars_left": sum(later[0][0].kind != AttackKind.LAST_SPELL for later in bars[i + 1 :]),
            "bar_before": sum(attack.health for attack, _ in bar[:k]),
            "bar_after": sum(attack.health for attack, _ in bar[k + 1 :]),
            "gift": -1 if gift is None else gift,
        }
        for i, bar in enumerate(bars)
        for k, (_, row) in enumerate(bar)
    ]
    if cues:
        cues[-1]["goes_on"] = False
    return cues
