"""The course of a game: a stage's cues, its bosses, the clock and the endings."""

from igroteka.bullet_hell.names import AttackKind, Difficulty, Ending, Mode, Phase, Role, Stage
from igroteka.bullet_hell.patterns.rows import Cue, CueKind
from igroteka.bullet_hell.pilots import Team
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.boss import Outcome, begin_attack, end_attack, run_attack
from igroteka.bullet_hell.rules.bullets import clear_field
from igroteka.bullet_hell.rules.drops import Pull, drop, orbs_in_flight
from igroteka.bullet_hell.rules.enemies import enlist, free_place, waypoint
from igroteka.bullet_hell.rules.items import gain_bomb
from igroteka.bullet_hell.rules.signs import spark
from igroteka.bullet_hell.rules.space import troop_at
from igroteka.bullet_hell.state import BOSS, Game, World
from igroteka.bullet_hell.tables import (
    BOSS_X,
    DAWN,
    ENTRANCE_FRAMES,
    FRESH_BOMBS,
    HALF_HOUR,
    TALLY_FRAMES,
)
from igroteka.kit import compiled, copy_record, inlined, wide

FINAL_B = 1
ABOVE_FIELD = -40.0


@compiled
def begin_stage(game: Game, world: World, script: int) -> None:
    game.script, game.stage = script, world.scripts[script].stage
    if game.stage == Stage.EXTRA:
        game.difficulty, game.column = Difficulty.EXTRA, Difficulty.NORMAL
    game.cue = world.scripts[script].cues[game.column]
    game.phase, game.stage_frame = Phase.WAVES, 0
    game.stage_orbs, game.stage_points, game.stage_graze = 0, 0, 0


@compiled
def run_phase(game: Game, world: World) -> None:
    if game.phase == Phase.WAVES:
        _follow_cues(game, world)
    elif game.phase == Phase.ATTACK:
        outcome = run_attack(game)
        if outcome != Outcome.GOES_ON:
            _after_attack(game, world, outcome == Outcome.WON)
    else:
        game.timer += 1
        if game.phase == Phase.ENTRANCE and game.timer >= ENTRANCE_FRAMES:
            begin_attack(game)
        elif game.phase == Phase.TALLY and game.timer >= TALLY_FRAMES:
            begin_stage(game, world, next_stage(game))


@inlined
def _follow_cues(game: Game, world: World) -> None:
    while game.phase == Phase.WAVES and world.cues[game.cue].at <= game.stage_frame:
        cue = world.cues[game.cue]
        if cue.kind == CueKind.ENEMY:
            _send_fairy(game, world, cue)
            game.cue += 1
        elif cue.kind == CueKind.ATTACK:
            _sweep(game)
            _bring_boss(game, world, BOSS_X, ABOVE_FIELD)
        else:
            _clear_stage(game)
    game.stage_frame += 1


@compiled
def _send_fairy(game: Game, world: World, cue: Cue) -> None:
    place = free_place(game)
    if place >= 0:
        enlist(game, world, place, cue.row, 0.0, 0.0)
        fairy = game.enemies[place]
        fairy.shift_x, fairy.shift_y = cue.shift_x, cue.shift_y
        fairy.sense = -1 if cue.mirrored else 1
        fairy.x, fairy.y = fairy.guide_x, fairy.guide_y = waypoint(fairy, world.troops[cue.row], 0)


@inlined
def _sweep(game: Game) -> None:
    clear_field(game)
    for place in range(game.enemy_top):
        game.enemies[place].role = Role.NONE


@compiled
def _bring_boss(game: Game, world: World, x: float, y: float) -> None:
    """From (x, y) she flies to where the attack of the current cue begins."""
    copy_record(game.attack, world.attacks[world.cues[game.cue].row])
    row, boss = game.attack.troops[game.column], game.enemies[BOSS]
    enlist(game, world, BOSS, row, x, y)
    boss.guide_x, boss.guide_y = waypoint(boss, troop_at(game, world, row), 0)
    game.phase, game.timer = Phase.ENTRANCE, 0


@compiled
def _after_attack(game: Game, world: World, won: bool) -> None:
    if game.settings.mode == Mode.SPELL:
        end_attack(game, world, won, True)
        game.over = game.cleared = True
        return
    cue, boss = world.cues[game.cue], game.enemies[BOSS]
    last_spell, beaten = game.attack.kind == AttackKind.LAST_SPELL, game.won_last_attack
    end_attack(game, world, won, cue.bar_after == 0)
    if last_spell:  # she was beaten before it, or was not
        game.won_last_attack = beaten
        game.clock += HALF_HOUR * (game.stage == Stage.SIX_B)
    goes_on = cue.goes_on
    game.cue += 1
    while goes_on and not _is_shown(game, world.attacks[world.cues[game.cue].row].kind):
        goes_on = world.cues[game.cue].goes_on
        game.cue += 1
    if goes_on:
        _bring_boss(game, world, boss.x, boss.y)
        return
    if game.won_last_attack and cue.gift >= 0:
        drop(game, cue.gift, 1, boss.x, boss.y)
    spark(game, boss.x, boss.y, boss.role, 0, False)
    boss.role, game.phase = Role.NONE, Phase.WAVES
    if world.cues[game.cue].kind == CueKind.END:
        for i in range(game.item_count):
            game.items[i].pulled = max(game.items[i].pulled, wide(Pull.DRAWN))


@inlined
def _is_shown(game: Game, kind: int) -> bool:
    """A Last Spell has to be earned, but for the finals', which only the dawn cuts short."""
    if kind != AttackKind.LAST_SPELL:
        return True
    if game.stage >= Stage.SIX_A:
        return game.clock < DAWN
    enough = game.stage_orbs + orbs_in_flight(game) >= scoring.quota(game)
    return enough and game.difficulty != Difficulty.EASY


@compiled
def _clear_stage(game: Game) -> None:
    _sweep(game)
    game.phase, game.timer = Phase.TALLY, 0
    game.clear_bonus = scoring.clear_bonus(game)
    game.score += game.clear_bonus
    game.stages += 1
    game.earned_clears += game.won_last_attack
    if game.crew.team == Team.GHOST and game.bombs < FRESH_BOMBS:
        gain_bomb(game)
    if game.stage < Stage.SIX_A:
        game.quotas += scoring.quota_met(game)
        game.clock = min(game.clock + HALF_HOUR * (1 if scoring.quota_met(game) else 2), DAWN)
    if game.settings.mode != Mode.NIGHT:
        game.over = game.cleared = True
    elif game.stage >= Stage.SIX_A:
        game.over = game.cleared = True
        game.ending = Ending.GOOD if game.stage == Stage.SIX_B else Ending.NORMAL
    elif game.clock >= DAWN:
        game.over, game.ending = True, Ending.BAD


@inlined
def next_stage(game: Game) -> int:
    if game.stage == Stage.THREE:
        return game.crew.fourth_stage
    if game.stage == Stage.FOUR_A:
        return wide(Stage.FIVE)
    if game.stage == Stage.FIVE and game.settings.final == FINAL_B and game.continues == 0:
        return wide(Stage.SIX_B)
    return game.stage + 1
