import pytest
from tests.bullet_hell.scene import HUMANS, YOUKAI, Scene

from igroteka.bullet_hell.names import AttackKind, Fate, Item, Notice, Phase, Role
from igroteka.bullet_hell.rules.combat import hurt
from igroteka.bullet_hell.tables import ORBS_PER_CAPTURE, ORBS_PER_FAMILIAR_SHOT
from igroteka.bullet_hell.tasks import CAPTURE_WORTH, CLEAR_WORTH, DAMAGE_WORTH, DEATH_COST


def test_a_bar_holds_an_ordinary_attack_and_the_card_after_it():
    scene, bars = Scene().meet(), []
    for _ in range(3):
        cue = scene.world.cues[scene.game.cue]
        bars.append((scene.game.attack.kind, cue.bars_left, cue.bar_after > 0))
        scene.beat().enter()
    assert bars == [
        (AttackKind.ATTACK, 3, True),
        (AttackKind.SPELL, 3, False),
        (AttackKind.SPELL, 2, False),
    ]


def test_shots_empty_a_section_and_the_next_starts_full():
    scene = Scene().meet()
    scene.boss.health = 5
    scene.frames_until(lambda: scene.game.phase == Phase.ENTRANCE, fire=True)
    scene.play(10, fire=True)
    assert (scene.game.attack.kind, scene.boss.health) == (AttackKind.SPELL, 2500)


def test_a_beaten_section_turns_bullets_into_stars_and_only_a_bars_end_pays_for_them():
    opening = Scene().meet().bullet(dx=-150, count=3).beat()
    assert (opening.items(Item.STAR), opening.game.bullets.count, opening.game.score) == (3, 0, 0)
    card = Scene().meet("card").set(spell_bonus=0).bullet(dx=-150, count=3).beat()
    assert (card.items(Item.STAR), card.game.score) == (3, 2000 + 2020 + 2040)


@pytest.mark.parametrize(("attack", "seconds"), [("opening", 20), ("card", 40)])
def test_an_attack_ends_with_its_timer(attack, seconds):
    scene = Scene().meet(attack)
    assert scene.play(10).game.timer == 10
    assert scene.set(timer=60 * seconds - 2).play().game.phase == Phase.ATTACK
    assert scene.play().game.phase == Phase.ENTRANCE


@pytest.mark.parametrize("attack", ["opening", "card", "guarded"])
def test_a_timeout_pays_nothing(attack):
    scene = Scene().meet(attack).play(2).bullet(dx=-150, count=9).time_out()
    game = scene.game
    assert (game.score, game.item_count, game.captures, scene.earned) == (0, 0, 0, 0)
    assert (game.bullets.count, scene.familiars()) == (0, [])


def test_a_card_is_captured_and_an_ordinary_attack_is_not():
    assert Scene().meet("card").beat().game.captures == 1
    assert Scene().meet("opening").beat().game.captures == 0


SPOILERS = {
    "a bomb": lambda scene: scene.play(bomb=True, focus=True),
    "a death": Scene.die,
    "a last spell": lambda scene: scene.hit().play().play(bomb=True),
}


@pytest.mark.parametrize("attack", ["card", "survival"])
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_a_bomb_or_a_hit_spoils_the_capture(attack, spoiler):
    game = SPOILERS[spoiler](Scene().meet(attack)).beat().game
    assert (game.captures, game.notice) == (0, Notice.FAILURE)
    assert game.score < 1000


def test_the_card_after_a_failed_one_can_be_captured():
    assert Scene().meet("card").die().beat().enter().beat().game.captures == 1


def test_a_bomb_that_burns_into_a_card_spoils_it():
    assert Scene().meet().play(bomb=True).beat().enter().game.spell_bonus == 0


def test_a_survival_card_cannot_be_hurt_and_is_captured_by_waiting():
    scene = Scene().meet("survival").play(30, fire=True)
    assert scene.boss.health == 2500
    assert (scene.time_out().game.captures, scene.game.score) == (1, 10_000_000)


def guarded(team="barrier"):
    """The boss at (192, 112), with familiars 80 below, to the right, above and to the left."""
    scene = Scene(team).meet("guarded").play()
    for familiar in scene.familiars():
        familiar.age = 60
    return scene.play()


@pytest.mark.parametrize(("focus", "shielded"), [(False, True), (True, False)])
def test_familiars_shield_their_boss_from_a_human_only(focus, shielded):
    scene = guarded("ghost").play(24, fire=True, focus=focus)
    assert (scene.boss.health == 2500) == shielded


def test_a_boss_pays_for_her_familiars_by_those_present_and_those_spared():
    scene = guarded()
    shot, departed, *_ = scene.familiars()
    hurt(scene.game, scene.world, scene.game.enemies.index(shot), 1e6)
    departed.role = Role.NONE
    a, b = 2, 3
    orbs = scene.beat().orbs() - ORBS_PER_CAPTURE - ORBS_PER_FAMILIAR_SHOT
    assert orbs == 2 * a * a + 10 * a + 2 * b


def test_bullets_that_her_familiars_turn_into_orbs_still_count_for_the_bullet_bonus():
    scene = guarded().set(spell_bonus=0).bullet(dy=-192, count=2).beat()
    assert (scene.orbs(), scene.game.score) == (80 + 2, 2000 + 2020)


def shows_last_spell(orbs, **options):
    scene = Scene(**options).meet("final").set(stage_orbs=orbs, spell_bonus=0).beat()
    return scene.game.phase == Phase.ENTRANCE and scene.game.attack.kind == AttackKind.LAST_SPELL


def test_a_boss_shows_her_last_spell_for_the_quota_but_not_on_easy():
    assert shows_last_spell(2500)
    assert not shows_last_spell(2499)
    assert not shows_last_spell(9999, difficulty="easy")


def test_orbs_still_on_their_way_count_for_a_last_spell():
    scene = Scene().meet("final").set(stage_orbs=2500 - ORBS_PER_CAPTURE).beat()
    assert scene.game.phase == Phase.ENTRANCE


def test_in_her_last_spell_bombs_are_nullified():
    game = Scene().meet("last").play(bomb=True).game
    assert (game.bombs, game.bomb.frames) == (3, 0)
    assert game.spell_bonus > 0


@pytest.mark.parametrize("bombs", [0, 3])
def test_a_hit_ends_her_last_spell_and_costs_nothing_else(bombs):
    scene = Scene().meet("last").set(bombs=bombs, power=50, stage_orbs=3000).hit()
    game = scene.game
    assert (game.phase, scene.boss.role, scene.player.fate) == (Phase.WAVES, Role.NONE, Fate.ALIVE)
    assert (game.lives, game.bombs, game.power, game.stage_orbs) == (3, bombs, 50, 3000)
    assert (game.captures, game.score, scene.earned) == (0, 0, 0)


def test_her_last_spell_can_be_captured():
    assert Scene().meet("last").beat().game.captures == 1


def practice(card="spindle", **options):
    return Scene(mode="spell", card=card, **options)


def test_spell_practice_has_one_life_and_no_bombs():
    game = practice(lives=9).play(bomb=True).game
    assert (game.lives, game.bombs, game.bomb.frames) == (1, 0, 0)
    assert game.spell_bonus == 20_000_000 - 8160  # 35 seconds


@pytest.mark.parametrize("card", ["spindle", "midsummer-swarm", "fern-flower", "random"])
def test_a_hit_ends_spell_practice(card):
    game = practice(card, continues=3).hit().game
    assert (game.over, game.cleared, game.deaths, game.captures) == (True, False, 1, 0)


def test_spell_practice_ends_with_its_card():
    won, waited = practice().beat().game, practice().time_out().game
    assert (won.over, won.cleared, won.captures) == (True, True, 1)
    assert (waited.over, waited.cleared, waited.captures, waited.score) == (True, True, 0, 0)


def test_progress_pays_for_the_damage_of_shots():
    scene = Scene().meet().play(30, fire=True)
    assert scene.earned == pytest.approx(DAMAGE_WORTH * (2500 - scene.boss.health))
    assert scene.earned > 0


def test_progress_does_not_pay_for_more_damage_than_there_was_health():
    scene = Scene()
    scene.fairy(health=1)
    assert scene.play(15, fire=True).earned == pytest.approx(DAMAGE_WORTH)


def test_progress_pays_for_a_capture_and_a_clear_and_charges_for_a_death():
    scene = Scene().meet("final").beat()
    assert scene.earned == CAPTURE_WORTH
    assert scene.clear().earned == CAPTURE_WORTH + CLEAR_WORTH
    assert Scene().die().earned == -DEATH_COST


def test_progress_pays_nothing_for_a_stage_whose_boss_timed_out():
    scene = Scene().meet("final").time_out().clear()
    assert (scene.game.cleared, scene.earned) == (True, 0)


def test_her_last_spell_neither_spoils_nor_earns_the_clear():
    beaten = Scene().meet("final").set(stage_orbs=2500).beat().enter().hit().clear()
    waited = Scene().meet("final").set(stage_orbs=2500).time_out().enter().beat().clear()
    assert (beaten.game.earned_clears, waited.game.earned_clears) == (1, 0)


@pytest.mark.parametrize("who", HUMANS + YOUKAI)
def test_a_death_costs_more_than_its_three_bombs_earn(who):
    scene = Scene(who).meet("card").die().set(fate=Fate.ALIVE, y=160, item_count=0)
    for _ in range(3):
        bomb = scene.play(bomb=True).play(10).game.bomb
        bomb.age = bomb.frames
        scene.play()
    assert (scene.game.bombs, scene.boss.health < 2500) == (0, True)
    assert scene.beat().earned == pytest.approx(-DEATH_COST)


def test_the_score_reward_adds_up_to_the_score():
    scene = Scene(reward="score").meet("final").bullet(dx=12).play(25, fire=True).beat().clear()
    assert scene.earned == scene.game.score > 19_000_000
