import pytest
from tests.bullet_hell.reading import read_stage
from tests.bullet_hell.scene import CREWS, Scene

from igroteka.bullet_hell.names import STAGE_NAMES, AttackKind, Ending, Fate, Item, Phase, Stage
from igroteka.bullet_hell.rules.night import begin_stage


def at(time):
    """The clock's minutes since 23:00."""
    hours, minutes = map(int, time.split(":"))
    return (hours + 1) % 24 * 60 + minutes


def night(stage="1", time="23:00", **options):
    scene = Scene(mode="night", **options)
    begin_stage(scene.game, scene.world, STAGE_NAMES.index(stage))
    return scene.set(clock=at(time))


def route(scene, orbs):
    """Clear every stage, and return their names with the clock as each began."""
    stages = []
    while True:
        stages.append((STAGE_NAMES[scene.game.stage], scene.game.clock))
        if scene.clear(stage_orbs=orbs).game.over:
            return stages
        scene.go_on()


def lose_last_life(scene):
    return scene.set(lives=1).die()


@pytest.mark.parametrize(
    ("orbs", "times"),
    [
        (0, ["23:00", "0:00", "1:00", "2:00", "3:00", "4:00"]),
        (9999, ["23:00", "23:30", "0:00", "0:30", "1:00", "1:30"]),
    ],
)
def test_a_stage_takes_an_hour_or_half_with_its_quota_and_the_last_takes_none(orbs, times):
    scene = Scene(mode="night")
    assert [clock for _, clock in route(scene, orbs)] == [at(time) for time in times]
    assert (scene.game.clock, scene.game.stages) == (at(times[-1]), 6)
    assert scene.game.quotas == (5 if orbs else 0)


@pytest.mark.parametrize(
    ("difficulty", "quotas"),
    [
        ("easy", [2000, 6500, 7500, 7500, 9999, 9999]),
        ("normal", [2500, 7200, 8500, 8500, 9999, 9999]),
        ("hard", [2700, 7200, 8800, 8500, 9999, 9999]),
        ("lunatic", [3000, 7200, 8800, 8500, 9999, 9999]),
    ],
)
def test_the_quotas_follow_the_table(difficulty, quotas):
    for stage, quota in zip(["1", "2", "3", "4B", "4A", "5"], quotas, strict=True):
        assert night(stage, difficulty=difficulty).clear(stage_orbs=quota).game.clock == 30
        assert night(stage, difficulty=difficulty).clear(stage_orbs=quota - 1).game.clock == 60


@pytest.mark.parametrize("crew", CREWS)
def test_the_fourth_stage_depends_on_the_team(crew):
    fourth = "4A" if crew in ("magic", "marisa", "alice", "scarlet", "sakuya", "remilia") else "4B"
    stages = [name for name, _ in route(Scene(crew, mode="night"), 0)]
    assert stages == ["1", "2", "3", fourth, "5", "6A"]


def test_the_next_stage_follows_the_tally_with_lives_bombs_and_power_kept():
    scene = night().clear(lives=2, bombs=5, power=77)
    scene.frames_until(lambda: scene.game.phase == Phase.WAVES)
    game = scene.game
    assert (game.stage, game.lives, game.bombs, game.power) == (Stage.TWO, 2, 5, 77)


@pytest.mark.parametrize(("final", "ending"), [("A", Ending.NORMAL), ("B", Ending.GOOD)])
def test_each_final_has_its_ending(final, ending):
    scene = Scene(mode="night", final=final)
    assert route(scene, 0)[-1][0] == "6" + final
    assert (scene.game.ending, scene.game.cleared) == (ending, True)


def test_without_continues_the_last_death_ends_the_night_with_no_ending():
    game = lose_last_life(night("3")).game
    assert (game.over, game.cleared, game.ending) == (True, False, Ending.NONE)


def test_a_continue_costs_the_score_and_half_an_hour_and_plays_on_from_the_same_place():
    scene = night("3", "1:00", continues=2, lives=4).meet()
    game, cue = scene.game, scene.game.cue
    for used, time in ((1, "1:30"), (2, "2:00")):
        lose_last_life(scene.set(score=5_000_000, item_count=0))
        assert (game.over, game.lives, game.bombs, game.cue) == (False, 4, 3, cue)
        assert (game.continues, game.score, game.clock) == (used, 11 + used, at(time))
    assert lose_last_life(scene).game.over
    assert game.continues == 2


def test_a_continue_forces_the_first_final_and_still_allows_its_ending():
    scene = lose_last_life(night("5", "2:00", continues=1, final="B"))
    assert [name for name, _ in route(scene, 0)] == ["5", "6A"]
    assert (scene.game.ending, scene.game.cleared) == (Ending.NORMAL, True)


def test_the_first_final_can_be_continued_until_half_past_four():
    scene = lose_last_life(night("6A", "4:00", continues=5))
    game = scene.game
    assert (game.over, game.clock) == (False, at("4:30"))
    lose_last_life(scene)
    assert (game.over, game.cleared, game.ending) == (True, False, Ending.BAD)
    assert game.clock == at("5:00")


def test_losing_all_lives_in_the_true_final_is_the_bad_ending_whatever_the_continues():
    game = lose_last_life(night("6B", "2:00", continues=5)).game
    assert (game.over, game.cleared, game.ending, game.continues) == (True, False, Ending.BAD, 0)


@pytest.mark.parametrize(
    ("time", "orbs", "dawns"),
    [("3:30", 0, False), ("4:00", 9999, False), ("4:00", 0, True), ("4:30", 0, True)],
)
def test_dawn_before_the_final_is_the_bad_ending(time, orbs, dawns):
    game = night("5", time).clear(stage_orbs=orbs).game
    assert (game.over, game.cleared) == (dawns, False)
    assert game.ending == (Ending.BAD if dawns else Ending.NONE)
    assert game.clock == at("5:00" if dawns else "4:30")


def last_spells(scene):
    """Beat the midboss and the boss, and count the Last Spells shown."""
    return (scene.fight() + scene.fight()).count(AttackKind.LAST_SPELL)


@pytest.mark.parametrize("stage", ["1", "2", "3", "4A", "4B", "5"])
def test_the_first_five_bosses_have_a_last_spell_to_earn(stage):
    assert last_spells(night(stage).set(stage_orbs=9999)) == 1
    assert last_spells(night(stage)) == 0


@pytest.mark.parametrize(("stage", "count"), [("6A", 1), ("6B", 5)])
def test_the_finals_last_spells_come_without_orbs_even_on_easy(stage, count):
    assert last_spells(night(stage, "1:30", difficulty="easy")) == count


@pytest.mark.parametrize(
    ("time", "shown", "then"), [("1:30", 5, "4:00"), ("2:30", 5, "5:00"), ("4:00", 2, "5:00")]
)
def test_the_true_finals_last_spells_take_half_an_hour_each_until_dawn(time, shown, then):
    scene = night("6B", time)
    assert (last_spells(scene), scene.game.clock) == (shown, at(then))
    game = scene.clear(lives=1, bombs=0, stage_points=0, stage_orbs=0).game
    assert (game.ending, game.cleared) == (Ending.GOOD, True)
    assert game.clear_bonus == 40_000_000 + (40_000_000 if then == "4:00" else 0)


@pytest.mark.parametrize(
    ("stage", "failures", "then", "ending"),
    [("6A", 1, "1:30", Ending.NORMAL), ("6B", 5, "4:00", Ending.GOOD)],
)
def test_failing_the_finals_last_spells_does_not_spoil_the_ending(stage, failures, then, ending):
    scene = night(stage, "1:30")
    scene.fight()
    scene.meet()
    while scene.game.attack.kind != AttackKind.LAST_SPELL:
        scene.beat().set(item_count=0).enter()
    for _ in range(failures - 1):
        scene.hit().enter()
    game = scene.hit().game
    assert (game.phase, game.lives, scene.player.fate) == (Phase.WAVES, 3, Fate.ALIVE)
    assert (scene.clear().game.ending, game.clock) == (ending, at(then))


def test_stage_practice_ends_with_its_stage_and_has_no_continues():
    game = Scene(stage="3", lives=9).game
    assert (game.stage, game.lives, game.bombs) == (Stage.THREE, 9, 3)
    game = Scene(stage="3").clear().game
    assert (game.over, game.cleared, game.stages, game.ending) == (True, True, 1, Ending.NONE)
    assert lose_last_life(Scene(stage="3", continues=3)).game.over


def test_the_extra_stage_stands_alone_with_its_last_spell_and_no_continues():
    scene = Scene(mode="extra", difficulty="easy")
    assert (scene.game.stage, last_spells(scene)) == (Stage.EXTRA, 1)
    assert (scene.clear().game.over, scene.game.cleared) == (True, True)
    game = lose_last_life(Scene(mode="extra", continues=3)).game
    assert (game.over, game.continues) == (True, 0)


@pytest.mark.parametrize("stage", STAGE_NAMES)
def test_the_midbosses_of_stages_three_five_and_extra_leave_a_life(stage):
    scene = Scene(stage=stage)
    scene.fight()
    assert scene.items(Item.LIFE) == (stage in ("3", "5", "extra"))


def test_a_midboss_who_timed_out_leaves_nothing():
    scene = Scene(stage="5").meet().time_out()
    assert (scene.game.phase, scene.game.item_count) == (Phase.WAVES, 0)


def test_the_extra_stages_last_fairy_alone_carries_a_life():
    for name in STAGE_NAMES:
        stage = read_stage(name)
        waves = [wave for part in stage.part for wave in sorted(part.waves, key=lambda w: w.at)]
        lives = [w.count * (stage.fairy[w.fairy].drops or {}).get(Item.LIFE, 0) for w in waves]
        assert lives == [0] * (len(waves) - 1) + [name == "extra"]
