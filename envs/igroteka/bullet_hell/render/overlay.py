"""What is written over the field: the boss's state, the gauge, notices and summaries."""

from collections.abc import Sequence
from typing import Any

from igroteka.bullet_hell.names import STAGE_NAMES, Mode, Notice, Phase, Role, Stage
from igroteka.bullet_hell.patterns.rows import title_of
from igroteka.bullet_hell.render.canvas import Picture, box
from igroteka.bullet_hell.render.field import in_spell_card
from igroteka.bullet_hell.render.lettering import Align, write
from igroteka.bullet_hell.render.palette import GOLD, GREY, HUMAN, INK, RED, SILVER, WHITE, YOUKAI
from igroteka.bullet_hell.rules.scoring import point_value, quota
from igroteka.bullet_hell.state import BOSS, Game, World
from igroteka.bullet_hell.tables import HEIGHT, PERCENT, SECOND, WIDTH
from igroteka.viewer.text import CELL_WIDTH, Colour

Row = tuple[str, str]  # a label and its value

_BAR_LEFT, _BAR_WIDTH = 22, 326
_GAUGE_X, _GAUGE_Y, _GAUGE_REACH = 66, HEIGHT - 20, 48  # its zero, and the pixels to 100%
_NOTICE_FRAMES, _TITLE_FRAMES, _FADE = 150, 200, 20
_NOTICES = {
    Notice.CAPTURE: ("Spell card captured", GOLD),
    Notice.FAILURE: ("Bonus failed", GREY),
    Notice.BULLET_BONUS: ("Bonus", GOLD),
    Notice.FULL_POWER: ("Full power", HUMAN),
    Notice.EXTEND: ("Extend", (255, 150, 230)),
    Notice.CONTINUE: ("Continue", SILVER),
}


def clock_text(minutes: int) -> str:
    return f"{(23 + minutes // 60) % 24:02}:{minutes % 60:02}"


def stage_name(stage: int) -> str:
    return "Extra stage" if stage == Stage.EXTRA else f"Stage {STAGE_NAMES[stage]}"


def has_boss(game: Game) -> bool:
    return bool(game.enemy_top > BOSS and game.enemies[BOSS].role == Role.BOSS)


def draw_overlay(canvas: Picture, game: Game, world: World, history: tuple[int, int]) -> None:
    """`history` is how often this card was captured, and how often seen."""
    _draw_gauge(canvas, game)
    if has_boss(game) and game.phase == Phase.ATTACK:
        _draw_boss_bar(canvas, game, world)
        _draw_timer_and_familiars(canvas, game)
    if in_spell_card(game):
        draw_card_title(canvas, title_of(game.attack), 22, int(game.timer))
        bonus = f"{game.spell_bonus:,}" if game.spell_bonus else "failed"
        line = f"Bonus {bonus}  History {history[0]}/{history[1]}"
        width = len(line) * CELL_WIDTH + 12
        box(canvas, WIDTH - width, 37, width, 13, INK, 0.55)
        write(canvas, line, WIDTH - 6, 40, SILVER, 1, Align.RIGHT)
    if game.over:
        return
    if game.phase == Phase.WAVES and game.stage_frame < _TITLE_FRAMES:
        opacity = _fading(int(game.stage_frame), _TITLE_FRAMES)
        _announce(canvas, stage_name(game.stage), 170, GOLD, opacity)
        _announce(canvas, title_of(world.scripts[game.script]), 194, WHITE, opacity, 1.5)
    _draw_notice(canvas, game)
    if game.phase == Phase.TALLY:
        _draw_tally(canvas, game)


def draw_card_title(canvas: Picture, title: str, y: int, age: int) -> None:
    size = _fitting(title, 1.5, WIDTH - 80)
    width = round(len(title) * CELL_WIDTH * size) + 14
    right = WIDTH + round(width * max(0, 1 - age / _FADE) ** 2)  # it slides in
    box(canvas, right - width, y - 3, width, 17, (60, 8, 26), 0.7)
    box(canvas, right - width, y + 13, width, 1, RED, 0.8)
    write(canvas, title, right - 5, y + 5 - 3.5 * size, WHITE, size, Align.RIGHT)


def draw_summary(
    canvas: Picture, heading: str, colour: Colour, rows: Sequence[Row], opacity: float = 0.8
) -> None:
    height = 62 + 20 * len(rows)
    top = (HEIGHT - height) // 2 - 10
    box(canvas, 32, top, WIDTH - 64, height, INK, opacity)
    for y in (top, top + height):
        box(canvas, 32, y, WIDTH - 64, 1, GOLD, 0.7)
    write(canvas, heading, WIDTH / 2, top + 15, colour, 2.5, Align.CENTRE)
    for place, (label, value) in enumerate(rows):
        y = top + 52 + 20 * place
        write(canvas, label, 52, y, SILVER, 1.5)
        write(canvas, value, WIDTH - 52, y, WHITE, 1.5, Align.RIGHT)


def _fitting(text: str, size: float, width: int) -> float:
    return size if len(text) * CELL_WIDTH * size <= width else 1


def _fading(age: int, frames: int) -> float:
    return min(1, (age + 1) / _FADE, (frames - age) / _FADE)


def _announce(
    canvas: Picture, text: str, y: int, colour: Colour, opacity: float, size: float = 2
) -> None:
    write(canvas, text, WIDTH / 2, y, colour, _fitting(text, size, WIDTH), Align.CENTRE, opacity)


def _draw_boss_bar(canvas: Picture, game: Game, world: World) -> None:
    boss, bars, before, after = game.enemies[BOSS], 0, 0.0, 0.0
    if game.settings.mode != Mode.SPELL:
        cue = world.cues[game.cue]
        bars, before, after = cue.bars_left, cue.bar_before, cue.bar_after
    scale = _BAR_WIDTH / max(before + boss.full_health + after, 1)
    later, whole = round(after * scale), round((after + max(boss.health, 0)) * scale)
    box(canvas, _BAR_LEFT - 1, 5, _BAR_WIDTH + 2, 6, INK, 0.6)
    box(canvas, _BAR_LEFT, 6, whole, 4, RED if in_spell_card(game) else WHITE)
    box(canvas, _BAR_LEFT, 6, later, 4, (190, 50, 70))
    write(canvas, str(bars), _BAR_LEFT - 2, 3, GOLD, 1.5, Align.RIGHT)


def _draw_timer_and_familiars(canvas: Picture, game: Game) -> None:
    seconds = max(0, -((game.timer - game.attack.frames) // SECOND))
    colour = RED if seconds <= 10 else WHITE
    write(canvas, f"{seconds:02}", WIDTH - 3, 3, colour, 2 if seconds < 100 else 1.5, Align.RIGHT)
    enemies: Any = game.enemies[: game.enemy_top]
    live = ((enemies["role"] == Role.FAMILIAR) & (enemies["master"] == BOSS)).sum()
    spared = game.enemies[BOSS].spared
    if live or spared:
        write(canvas, f"+{live}({spared})", 5, 17, (210, 180, 255))


def _draw_gauge(canvas: Picture, game: Game) -> None:
    crew, gauge = game.crew, int(game.gauge)
    low, high, needle, human, youkai = (
        _GAUGE_X + round(_GAUGE_REACH * int(value) / (100 * PERCENT))
        for value in (crew.gauge_low, crew.gauge_high, gauge, crew.human_mark, crew.youkai_mark)
    )
    opacity = 0.35 if game.player.x < 150 and game.player.y > HEIGHT - 70 else 1
    colour = HUMAN if gauge <= crew.human_mark else YOUKAI if gauge >= crew.youkai_mark else WHITE
    box(canvas, low - 1, _GAUGE_Y - 1, high - low + 2, 6, INK, 0.7 * opacity)
    box(canvas, low, _GAUGE_Y, high - low, 4, GREY, 0.55 * opacity)
    box(canvas, low, _GAUGE_Y, human - low, 4, HUMAN, opacity)
    box(canvas, youkai, _GAUGE_Y, high - youkai, 4, YOUKAI, opacity)
    box(canvas, _GAUGE_X, _GAUGE_Y, 1, 4, SILVER, opacity)
    box(canvas, needle - 1, _GAUGE_Y - 3, 2, 10, colour, opacity)
    write(canvas, "H", low - 9, _GAUGE_Y - 2, HUMAN, opacity=opacity)
    write(canvas, "Y", high + 4, _GAUGE_Y - 2, YOUKAI, opacity=opacity)
    percent, value = f"{gauge / PERCENT:.2f}%", f"{point_value(game):,}"
    write(canvas, percent, _GAUGE_X, _GAUGE_Y - 12, colour, 1, Align.CENTRE, opacity)
    write(canvas, value, _GAUGE_X, _GAUGE_Y + 9, SILVER, 1, Align.CENTRE, opacity)


def _draw_notice(canvas: Picture, game: Game) -> None:
    age = int(game.frame - game.notice_frame)
    if game.notice == Notice.NONE or age >= _NOTICE_FRAMES:
        return
    (text, colour), opacity = _NOTICES[Notice(game.notice)], _fading(age, _NOTICE_FRAMES)
    _announce(canvas, text, 66, colour, opacity)
    if game.notice in (Notice.CAPTURE, Notice.BULLET_BONUS):
        _announce(canvas, f"{game.notice_points:,}", 86, WHITE, opacity)


def _draw_tally(canvas: Picture, game: Game) -> None:
    rows = [
        ("Point", f"{game.stage_points:,}"),
        ("Graze", f"{game.stage_graze:,}"),
        ("Time orbs", f"{game.stage_orbs:,}"),
        ("Quota", "met" if game.stage_orbs >= quota(game) else "not met"),
        ("Clear bonus", f"{game.clear_bonus:,}"),
    ]
    draw_summary(canvas, "Stage clear", GOLD, rows, 0.6)
