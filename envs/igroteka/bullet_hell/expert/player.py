"""The players of the whole game: where they want to be, which form they keep, when they bomb."""

from enum import IntEnum

from igroteka.bullet_hell.expert.moves import best_move
from igroteka.bullet_hell.names import Control, Fate, Item, Phase, Role
from igroteka.bullet_hell.rules import gauge, scoring
from igroteka.bullet_hell.rules.combat import vulnerable
from igroteka.bullet_hell.rules.items import can_draw_items
from igroteka.bullet_hell.state import BOSS, Game, World
from igroteka.bullet_hell.tables import SECOND, START_X
from igroteka.kit import compiled, inlined


class Bot(IntEnum):
    HEEDLESS = 0  # dodges and shoots alike, but takes either form with no thought of orbs
    COLLECTOR = 1  # keeps the gauge at an end, spares familiars and grazes: the expert


POST_Y = 368.0
FORM_WORTH = 0.9  # of a move in the form that the bot wants
HEEDLESS_SPELL = 2 * SECOND  # frames in each form
CALM_BULLETS = 60  # with fewer on the field it goes after items
HARVEST = 6  # items that are worth a trip to the collection line
LINGERING = 20  # frames of a boss's entrance in which it still makes that trip
ASIDE = 64.0  # from a boss whom it spares
SURE_DAMAGE, SPARE_FRAMES = 2.0, 5 * SECOND  # a frame, and the margin, that it counts on
LEAD = 12  # frames by which it aims ahead of a target


@compiled
def play(game: Game, world: World, seat: int, bot: int, out: list[int]) -> None:
    goal_x, goal_y = _goal(game, bot == Bot.COLLECTOR and _draws_out(game))
    if bot == Bot.COLLECTOR:
        focus = game.crew.gauge_high >= game.crew.youkai_mark
    else:
        focus = game.frame // HEEDLESS_SPELL % 2 == 0
    boss_present = game.enemies[BOSS].role == Role.BOSS
    grazing = bot == Bot.COLLECTOR and boss_present and gauge.is_youkai(game)
    way, focused, doomed = best_move(
        game, world, goal_x, goal_y, FORM_WORTH if focus else -FORM_WORTH, grazing
    )
    out[Control.DIRECTION], out[Control.FOCUS], out[Control.SHOOT] = way, focused, 1
    out[Control.BOMB] = doomed or game.player.fate == Fate.HIT


@compiled
def _goal(game: Game, sparing: bool) -> tuple[float, float]:
    player = game.player
    loose, nearest, item_x, item_y = 0, 1e9, 0.0, 0.0
    for i in range(game.item_count):
        item = game.items[i]
        if item.pulled:
            continue
        loose += 1
        if item.kind == Item.LIFE or item.kind == Item.BOMB or item.kind == Item.FULL_POWER:
            return item.x, max(item.y + 16, POST_Y - 60)
        distance = abs(item.x - player.x) + abs(item.y - player.y)
        if distance < nearest:
            nearest, item_x, item_y = distance, item.x, item.y
    quiet = game.bullets.count < CALM_BULLETS and game.phase != Phase.ATTACK
    boss_due = game.phase == Phase.ENTRANCE and game.timer >= LINGERING
    useful = can_draw_items(game) or player.y > game.crew.line
    if quiet and loose >= HARVEST and useful and not boss_due:
        return player.x, game.crew.line - 8
    if nearest < 110 and item_y > POST_Y - 110:
        return item_x, item_y + 8
    x = _aim(game)
    return x + sparing * (ASIDE if x < player.x else -ASIDE), POST_Y


@inlined
def _draws_out(game: Game) -> bool:
    """Short of the quota, it keeps a boss alive to graze her bullets, while it has time to."""
    if game.phase != Phase.ATTACK or scoring.quota_met(game) or not gauge.is_youkai(game):
        return False
    needed = game.enemies[BOSS].health / SURE_DAMAGE + SPARE_FRAMES
    return game.attack.frames - game.timer > needed


@inlined
def _aim(game: Game) -> float:
    """Below the boss, or else the nearest fairy that it can shoot."""
    player, best, x = game.player, 1e9, START_X
    if game.enemies[BOSS].role == Role.BOSS:
        return START_X if game.attack.survival else game.enemies[BOSS].x
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        if enemy.role == Role.FAIRY and vulnerable(game, enemy) and enemy.y < player.y - 40:
            ahead = enemy.x + enemy.vx * LEAD
            if abs(ahead - player.x) < best:
                best, x = abs(ahead - player.x), ahead
    return x
