"""One attack of a boss: its timer, its spell bonus and how it ends."""

from enum import IntEnum

from igroteka.bullet_hell.names import AttackKind, Mode, Notice, Phase
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.bullets import clear_field
from igroteka.bullet_hell.rules.combat import ORB, burst_familiars, leave_drops
from igroteka.bullet_hell.rules.drops import bullets_to_stars, drop
from igroteka.bullet_hell.rules.enemies import dismiss_familiars
from igroteka.bullet_hell.rules.signs import announce
from igroteka.bullet_hell.state import BOSS, Game, World
from igroteka.bullet_hell.tables import ORBS_PER_CAPTURE
from igroteka.kit import compiled, inlined

LEAST_BONUS = 10


class Outcome(IntEnum):
    GOES_ON = 0
    WON = 1  # her health ran out, or a survival card's time
    LOST = 2  # the time ran out, or the player was hit in her Last Spell


@inlined
def in_spell_card(game: Game) -> bool:
    return game.phase == Phase.ATTACK and game.attack.kind != AttackKind.ATTACK


@inlined
def in_last_spell(game: Game) -> bool:
    """Here a hit ends the card and costs no life; in practice it ends the game, as in any card."""
    practice = game.settings.mode == Mode.SPELL
    return in_spell_card(game) and game.attack.kind == AttackKind.LAST_SPELL and not practice


@inlined
def begin_attack(game: Game) -> None:
    game.phase, game.timer = Phase.ATTACK, 0
    game.cards += in_spell_card(game)
    game.spell_bonus = game.attack.bonus if in_spell_card(game) and not game.bomb.frames else 0


@compiled
def run_attack(game: Game) -> Outcome:
    attack = game.attack
    game.timer += 1
    if game.spell_bonus and not attack.survival:
        decayed = game.spell_bonus - scoring.bonus_decay(attack.bonus, attack.frames)
        game.spell_bonus = max(decayed, LEAST_BONUS)
    if game.struck and in_last_spell(game):
        return Outcome.LOST
    if game.enemies[BOSS].health <= 0:
        return Outcome.WON
    if game.timer >= attack.frames:
        return Outcome.WON if attack.survival else Outcome.LOST
    return Outcome.GOES_ON


@compiled
def end_attack(game: Game, world: World, won: bool, ends_bar: bool) -> None:
    boss, bonus = game.enemies[BOSS], game.spell_bonus
    game.spell_bonus, game.won_last_attack = 0, won
    if won:
        if ends_bar and not game.attack.survival:
            points = scoring.bullet_bonus(game.bullets.count)
            game.score += points
            announce(game, Notice.BULLET_BONUS, points)
        burst_familiars(game, BOSS)
        bullets_to_stars(game)
        leave_drops(game, world, boss)
    else:
        dismiss_familiars(game, BOSS)
        clear_field(game)
    if won and bonus:
        game.score += bonus
        game.captures += 1
        drop(game, ORB, ORBS_PER_CAPTURE, boss.x, boss.y)
        announce(game, Notice.CAPTURE, bonus)
    elif in_spell_card(game):
        announce(game, Notice.FAILURE, 0)
