"""Every formula for points and time orbs. None of them changes the game."""

from igroteka.bullet_hell.names import Stage
from igroteka.bullet_hell.pilots import Lineup
from igroteka.bullet_hell.rules.gauge import is_human
from igroteka.bullet_hell.state import Game
from igroteka.bullet_hell.tables import (
    CLEAR_BONUSES,
    DAWN,
    DIFFICULTY_PERCENTS,
    GAUGE_NEUTRAL,
    HALF_HOUR,
    HEIGHT,
    LIVES_PERCENTS,
    POINT_VALUES,
    QUOTAS,
    SECOND,
)
from igroteka.kit import compiled, inlined, wide


@inlined
def tens(points: int) -> int:
    return points // 10 * 10


@inlined
def quota(game: Game) -> int:
    return wide(QUOTAS[game.difficulty, game.stage])


@inlined
def quota_met(game: Game) -> bool:
    return game.stage_orbs >= quota(game)


@inlined
def graze_worth(game: Game) -> tuple[int, int]:
    """The points of a graze, and what it adds to the counter."""
    count = 3 if is_human(game) else 2 if game.gauge < -GAUGE_NEUTRAL else 1
    return 4_000 if game.gauge > GAUGE_NEUTRAL else 2_000, count


@inlined
def point_value(game: Game) -> int:
    """The most that a point item gives, before the gauge doubles it."""
    return wide(POINT_VALUES[game.difficulty]) + game.orbs_collected // 2 * 10


@compiled
def point_worth(game: Game, y: float) -> int:
    """Whole at or above the collection line; below it a half, falling to a fifth at the bottom."""
    depth = min((y - game.crew.line) / (HEIGHT - game.crew.line), 1.0)
    share = 1.0 if depth <= 0 else 0.5 - 0.3 * depth
    return tens(int(point_value(game) * share + 0.5)) * (2 if is_human(game) else 1)


@inlined
def orb_worth(game: Game) -> int:
    return max(game.points // 2 * 10, 100)


@inlined
def star_worth(game: Game) -> int:
    return game.graze // 40 * 10 + 300


@inlined
def kill_worth(full_health: float) -> int:
    return tens(int(min(max(full_health * 10, 300.0), 5_000.0)))


@inlined
def bullet_bonus(bullets: int) -> int:
    """2,000 for the first bullet and 20 more for each next one, up to 8,000."""
    rising = min(bullets, 300)
    return 2_000 * rising + 10 * rising * (rising - 1) + 8_000 * (bullets - rising)


@inlined
def bonus_decay(initial: int, frames: int) -> int:
    """What a spell bonus loses in a frame."""
    return tens(initial * SECOND // (70 * frames) + 5)


@compiled
def familiar_orbs(lineup: int, present: int, spared: int) -> int:
    """The orbs that familiars leave when their master falls."""
    if present == 0:
        return 0
    if lineup == Lineup.HUMAN:
        each = 6 * present + 16 if present <= 4 else 40
    elif lineup == Lineup.YOUKAI:
        each = 2 * present + 6 if present <= 10 else 26
    else:
        each = 2 * present + 10 if present <= 8 else 26
    return each * present + 2 * spared


@compiled
def clear_bonus(game: Game) -> int:
    bonus = wide(CLEAR_BONUSES[game.stage])
    bonus += 50_000 * game.stage_points + 500 * game.stage_graze + 1_000 * game.stage_orbs
    if game.stage == Stage.SIX_A or game.stage == Stage.SIX_B:
        bonus += 25_000_000 * (game.lives - 1) + 5_000_000 * game.bombs
    if game.stage == Stage.SIX_B:
        bonus += 20_000_000 * (max(DAWN - game.clock, 0) // HALF_HOUR)
    percents = LIVES_PERCENTS[game.settings.lives] * DIFFICULTY_PERCENTS[game.difficulty]
    return tens(bonus * wide(percents) // 10_000)
