"""Being hit: the border between life and death, dying, and continuing."""

from igroteka.bullet_hell.names import Ending, Fate, Item, Mode, Notice, Stage
from igroteka.bullet_hell.pilots import Team
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.bombs import cast
from igroteka.bullet_hell.rules.boss import in_last_spell, in_spell_card
from igroteka.bullet_hell.rules.bullets import clear_field
from igroteka.bullet_hell.rules.drops import drop, lose_orbs
from igroteka.bullet_hell.rules.movement import go_to_start
from igroteka.bullet_hell.rules.signs import announce
from igroteka.bullet_hell.state import Game
from igroteka.bullet_hell.tables import (
    DAWN,
    FRAMES_INVULNERABLE,
    FRAMES_OUT,
    HALF_HOUR,
    POWER_LOST,
    SMALL_POWER_DROPPED,
)
from igroteka.kit import compiled, inlined, wide

SCORE_AFTER_CONTINUE = 11  # and one for each continue used


@inlined
def can_bomb(game: Game) -> bool:
    ready = game.bombs > 0 and game.bomb.frames == 0
    return ready and game.player.fate != Fate.OUT and not in_last_spell(game)


@inlined
def last_spell_window(game: Game) -> int:
    frames = min(15, 6 * game.bombs + 7 * scoring.quota_met(game))
    frames *= 2 if in_spell_card(game) else 1
    return frames * 9 // 5 if game.crew.team == Team.BARRIER else frames


@compiled
def run_fate(game: Game, bomb_key: bool) -> None:
    player = game.player
    player.invulnerable = max(player.invulnerable - 1, 0)
    if bomb_key and can_bomb(game):
        cast(game, player.fate == Fate.HIT and player.timer > 0)
        player.fate = Fate.ALIVE
    player.timer += 1
    if player.fate == Fate.HIT and player.timer >= player.window:
        _die(game)
    elif player.fate == Fate.OUT and player.timer >= FRAMES_OUT:
        player.fate, player.invulnerable = Fate.ALIVE, FRAMES_INVULNERABLE
        go_to_start(game)


@compiled
def take_hit(game: Game) -> None:
    player = game.player
    game.spell_bonus = 0
    if in_last_spell(game):
        return
    player.fate, player.timer, player.window = Fate.HIT, 0, last_spell_window(game)
    if game.bombs == 0:
        _die(game)


@compiled
def _die(game: Game) -> None:
    player = game.player
    player.fate, player.timer = Fate.OUT, 0
    game.deaths += 1
    game.lives -= 1
    game.gauge, game.spell_bonus = 0, 0
    lose_orbs(game)
    if game.lives == 0 and not _continue(game):
        return
    game.power = max(game.power - POWER_LOST, 0)
    drop(game, wide(Item.BIG_POWER), 1, player.x, player.y)
    drop(game, wide(Item.POWER), SMALL_POWER_DROPPED, player.x, player.y)
    if game.crew.team == Team.SCARLET and game.bombs:
        drop(game, wide(Item.BOMB), 1, player.x, player.y)
    game.bombs = game.settings.fresh_bombs
    clear_field(game)


@compiled
def _continue(game: Game) -> bool:
    """With no life left, buy new ones with half an hour, or end the game."""
    game.over = True
    if game.settings.mode != Mode.NIGHT:
        return False
    if game.stage == Stage.SIX_B:
        game.ending = Ending.BAD
    elif game.continues < game.settings.continues:
        game.continues += 1
        game.score = SCORE_AFTER_CONTINUE + game.continues
        game.clock += HALF_HOUR
        if game.clock >= DAWN:
            game.ending = Ending.BAD
        else:
            game.over, game.lives = False, game.settings.lives
            drop(game, wide(Item.FULL_POWER), 1, game.player.x, game.player.y)
            announce(game, Notice.CONTINUE, 0)
    return not game.over
