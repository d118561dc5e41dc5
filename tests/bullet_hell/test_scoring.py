import pytest
from tests.bullet_hell.reading import read_card, read_stage
from tests.bullet_hell.scene import CREWS, HUMANS, TEAMS, YOUKAI, Scene

from igroteka.bullet_hell.names import STAGE_NAMES, AttackKind, Item, Notice, Stage
from igroteka.bullet_hell.patterns import library
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.combat import hurt

# The gauge in percent, the points of a graze, and what it adds to the counter
NEUTRAL = [(-20, 2000, 1), (0, 2000, 1), (20, 2000, 1)]
HUMAN = [(-100, 2000, 3), (-80, 2000, 3), (-79.99, 2000, 2), (-20.01, 2000, 2)]
HALF_HUMAN = [(-50, 2000, 3), (-30, 2000, 3), (-29.99, 2000, 2), (-20.01, 2000, 2)]
HALF_YOUKAI = [(20.01, 4000, 1), (30, 4000, 1), (50, 4000, 1)]
WHOLE_YOUKAI = [*HALF_YOUKAI, (80, 4000, 1), (100, 4000, 1)]
GRAZES = {
    **dict.fromkeys(TEAMS, HUMAN + NEUTRAL + WHOLE_YOUKAI),
    **dict.fromkeys(HUMANS, HUMAN + NEUTRAL),
    **dict.fromkeys(YOUKAI, NEUTRAL + WHOLE_YOUKAI),
    "ghost": HALF_HUMAN + NEUTRAL + WHOLE_YOUKAI,
    "youmu": HALF_HUMAN + NEUTRAL + HALF_YOUKAI,
}


@pytest.mark.parametrize("crew", CREWS)
def test_a_graze_pays_by_the_gauge(crew):
    scene = Scene(crew)
    for gauge, points, count in GRAZES[crew]:
        scene.set(gauge=gauge, graze=0, stage_graze=0).bullet(dx=12)
        assert (scene.scored(), scene.game.graze, scene.game.stage_graze) == (points, count, count)


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ({"difficulty": "easy"}, 60_000),
        ({"difficulty": "normal"}, 100_000),
        ({"difficulty": "hard"}, 200_000),
        ({"difficulty": "lunatic"}, 300_000),
        ({"difficulty": "easy", "mode": "extra"}, 300_000),
    ],
)
def test_point_items_start_at_the_value_of_the_difficulty(options, value):
    assert Scene(**options).set(y=100).take(Item.POINT) == value


@pytest.mark.parametrize(("team", "line"), [("barrier", 128), ("magic", 160)])
def test_a_point_item_is_worth_half_just_below_the_line_and_a_fifth_at_the_bottom(team, line):
    game = Scene(team).game
    assert [scoring.point_worth(game, y) for y in (0, line, 448)] == [100_000, 100_000, 20_000]
    assert scoring.point_worth(game, line + 1) == pytest.approx(50_000, rel=0.01)


def test_a_point_item_is_worth_less_the_lower_it_is_taken():
    worths = [Scene().set(y=y).take(Item.POINT) for y in (128, 130, 250, 432)]
    assert 100_000 == worths[0] > 50_000 > worths[1] > worths[2] > worths[3] > 20_000
    assert all(worth % 10 == 0 for worth in worths)


def test_a_point_item_drawn_from_the_line_keeps_its_whole_value():
    scene = Scene().set(y=128)
    scene.item(Item.POINT, dy=280)
    scene.play(focus=True)
    scene.frames_until(lambda: scene.game.points, move="down")
    assert scene.player.y > 180
    assert scene.game.score == 100_000


@pytest.mark.parametrize(
    ("crew", "mark"), [("barrier", -80), ("marisa", -80), ("ghost", -30), ("youmu", -30)]
)
def test_the_human_end_of_the_gauge_doubles_point_items(crew, mark):
    scene = Scene(crew).set(y=100)
    assert scene.set(gauge=mark).take(Item.POINT) == 200_000
    assert scene.set(gauge=mark + 0.01).take(Item.POINT) == 100_000


def test_the_youkai_end_does_not_double_them():
    assert Scene().set(y=100, gauge=100).take(Item.POINT) == 100_000


def test_a_small_point_item_is_worth_a_tenth_and_is_not_counted():
    scene = Scene().set(y=100)
    assert scene.take(Item.SMALL_POINT) == 10_000
    assert scene.set(gauge=-100).take(Item.SMALL_POINT) == 20_000
    assert scene.game.points == scene.game.stage_points == 0


def test_every_second_orb_adds_ten_to_the_value_of_point_items():
    scene, values = Scene().set(y=100), []
    for _ in range(4):
        scene.take(Item.ORB)
        values.append(scene.take(Item.POINT))
    assert values == [100_000, 100_010, 100_010, 100_020]


@pytest.mark.parametrize(
    ("kind", "before", "points", "after"),
    [
        (Item.POWER, 0, 10, 1),
        (Item.BIG_POWER, 0, 80, 8),
        (Item.BIG_POWER, 125, 80, 128),
        (Item.FULL_POWER, 0, 300, 128),
        (Item.FULL_POWER, 128, 1000, 128),
    ],
)
def test_power_items_give_power_and_a_few_points(kind, before, points, after):
    scene = Scene().set(power=before)
    assert (scene.take(kind), scene.game.power) == (points, after)


@pytest.mark.parametrize(("points", "worth"), [(0, 100), (21, 100), (22, 110), (501, 2500)])
def test_an_orb_is_worth_ten_for_two_point_items_and_at_least_a_hundred(points, worth):
    assert Scene().set(points=points).take(Item.ORB, amount=3) == 3 * worth


@pytest.mark.parametrize(("graze", "worth"), [(0, 300), (39, 300), (40, 310), (4039, 1300)])
def test_a_star_is_worth_more_with_graze(graze, worth):
    assert Scene().set(graze=graze).take(Item.STAR) == worth


@pytest.mark.parametrize("health", [1, 200, 100_000])
def test_damage_pays_a_little_and_a_kill_hundreds_or_thousands(health):
    scene = Scene()
    fairy = scene.fairy(health=health)
    fairy.health = 2
    hurt(scene.game, scene.world, 1, 1.0)
    for_damage = scene.game.score
    hurt(scene.game, scene.world, 1, 1.0)
    assert 0 < for_damage < 100
    assert 200 <= scene.game.score - 2 * for_damage < 10_000


def test_each_cancelled_bullet_is_worth_twenty_more_up_to_eight_thousand():
    each = [scoring.bullet_bonus(n + 1) - scoring.bullet_bonus(n) for n in range(1536)]
    assert each == [*range(2000, 8000, 20), *[8000] * 1236]
    assert scoring.bullet_bonus(0) == 0


def test_a_full_screen_of_bullets_pays_the_greatest_bonus_and_a_star_for_each():
    scene = Scene().meet("card").set(spell_bonus=0).bullet(dx=-150, count=1536).beat()
    stars_to_come = scene.items(Item.STAR)
    assert scene.game.score + 300 * stars_to_come == 11_385_000 + 300 * 1536


# fmt: off
FAMILIAR_ORBS = {
    "barrier": [0, 14, 32, 54, 80, 110, 144, 182, 224, 252, 280, 308, 336, 364, 392, 420],
    "reimu": [0, 24, 60, 108, 168, 210, 252, 294, 336, 378, 420, 462, 504, 546, 588, 630],
    "yukari": [0, 10, 24, 42, 64, 90, 120, 154, 192, 234, 280, 308, 336, 364, 392, 420],
}
# fmt: on


@pytest.mark.parametrize(
    ("crews", "like"), [(TEAMS, "barrier"), (HUMANS, "reimu"), (YOUKAI, "yukari")]
)
def test_familiars_leave_orbs_by_the_table(crews, like):
    for crew in crews:
        lineup = Scene(crew).game.crew.lineup
        assert [scoring.familiar_orbs(lineup, a, a) for a in range(16)] == FAMILIAR_ORBS[like]


@pytest.mark.parametrize(
    ("crew", "formula"),
    [
        ("barrier", lambda a, b: 2 * a * a + 10 * a + 2 * b if a <= 8 else 26 * a + 2 * b),
        ("reimu", lambda a, b: 6 * a * a + 16 * a + 2 * b if a <= 4 else 40 * a + 2 * b),
        ("yukari", lambda a, b: 2 * a * a + 6 * a + 2 * b if a <= 10 else 26 * a + 2 * b),
    ],
)
def test_a_boss_pays_for_familiars_on_the_screen_and_for_all_that_were_spared(crew, formula):
    lineup = Scene(crew).game.crew.lineup
    for a in range(1, 20):
        assert scoring.familiar_orbs(lineup, a, 78) == formula(a, 78)
    assert scoring.familiar_orbs(lineup, 0, 78) == 0


def test_a_spell_bonus_falls_evenly():
    scene = Scene().meet("card")
    assert scene.game.spell_bonus == 10_000_000
    assert scene.play().game.spell_bonus == 10_000_000 - 3570  # 10,000,000 / (70 x 40 s)
    assert scene.play(9).game.spell_bonus == 10_000_000 - 35_700


@pytest.mark.parametrize(
    ("initial", "seconds", "loss"), [(15_000_000, 30, 7140), (99_999_990, 60, 23_810)]
)
def test_its_fall_is_rounded_to_ten(initial, seconds, loss):
    assert scoring.bonus_decay(initial, 60 * seconds) == loss


def test_an_orb_adds_eight_thousand_to_a_spell_bonus_up_to_its_initial_value():
    scene = Scene().meet("card").set(spell_bonus=5_000_000)
    scene.take(Item.ORB, amount=3)
    assert scene.game.spell_bonus == 5_024_000 - 3570
    scene.set(spell_bonus=9_999_000).take(Item.ORB)
    assert scene.game.spell_bonus == 10_000_000 - 3570


def test_an_orb_does_not_revive_a_failed_card():
    scene = Scene().meet("card").play(bomb=True)
    scene.take(Item.ORB)
    assert scene.game.spell_bonus == 0


def test_a_survival_bonus_does_not_fall_and_grows_to_the_greatest():
    scene = Scene().meet("survival").play(10)
    assert scene.game.spell_bonus == 10_000_000
    scene.take(Item.ORB)
    assert scene.game.spell_bonus == 10_008_000
    scene.set(spell_bonus=99_995_000).take(Item.ORB)
    assert scene.game.spell_bonus == 99_999_990


def test_a_capture_pays_what_is_left_of_the_bonus():
    scene = Scene().meet("card").play(9).beat()
    assert scene.game.score == scene.game.notice_points == 10_000_000 - 35_700
    assert scene.game.notice == Notice.CAPTURE


def cards_of(stage):
    names = [name for part in read_stage(stage).part for name in part.attacks]
    return [read_card(name) for name in names if name in library.CARDS]


@pytest.mark.parametrize(
    ("stage", "spells", "last_spells"),
    [
        ("1", [10] * 2, [10]),
        ("2", [15] * 4, [15]),
        ("3", [20] * 5, [20]),
        ("4A", [22] * 4 + [25], [25]),
        ("4B", [22] * 4 + [25], [25]),
        ("5", [26] * 4, [30]),
        ("6A", [30] * 6, [33]),
        ("6B", [30] * 6, [33] * 5),
        ("extra", [40] * 3 + [45] * 7 + [10, 45, 10], [45]),
    ],
)
def test_each_stage_has_its_cards_with_their_bonuses_in_millions(stage, spells, last_spells):
    cards = cards_of(stage)
    assert [(card.kind, card.bonus / 1e6) for card in cards] == [
        *[(AttackKind.SPELL, bonus) for bonus in spells],
        *[(AttackKind.LAST_SPELL, bonus) for bonus in last_spells],
    ]
    assert {card.stage for card in cards} == {STAGE_NAMES.index(stage)}
    starred = {"6A": 33_000_000, "6B": 33_000_000, "extra": 10_000_000}.get(stage)
    assert all(card.survival == (card.bonus == starred) for card in cards)


def test_last_words_have_the_greatest_bonus_unless_they_are_survival_cards():
    words = [card for card in map(read_card, library.CARDS) if card.kind == AttackKind.LAST_WORD]
    assert len(words) >= 4
    assert {card.bonus for card in words if not card.survival} == {99_999_990}
    assert sorted(card.bonus / 1e6 for card in words if card.survival) == [10, 60, 60]


def clear_bonus(stage="1", fields=None, **options):
    scene = Scene(stage=stage, **options).clear(**fields or {})
    assert scene.game.score == scene.game.clear_bonus
    return scene.game.score


@pytest.mark.parametrize(
    ("stage", "millions"),
    [("1", 10), ("2", 15), ("3", 20), ("4A", 25), ("4B", 25), ("5", 30), ("6A", 35), ("6B", 40)],
)
def test_the_clear_bonus_grows_with_the_stage(stage, millions):
    assert clear_bonus(stage, {"lives": 1, "bombs": 0, "clock": 360}) == millions * 1_000_000


def test_the_extra_stage_pays_its_own_bonus_twice():
    assert clear_bonus(mode="extra") == 2 * 66_600_000


def test_the_clear_bonus_counts_only_this_stages_items_graze_and_orbs():
    earlier = {"points": 900, "graze": 9000, "orbs": 9000}
    fields = {"stage_points": 70, "stage_graze": 301, "stage_orbs": 2003, **earlier}
    assert clear_bonus("1", fields) == 10_000_000 + 70 * 50_000 + 301 * 500 + 2003 * 1000


def test_the_finals_pay_for_spare_lives_and_bombs_and_the_true_one_for_the_night_left():
    fields, kept = {"lives": 4, "bombs": 2, "clock": 210}, 3 * 25_000_000 + 2 * 5_000_000
    assert clear_bonus("5", fields) == 30_000_000
    assert clear_bonus("6A", fields) == 35_000_000 + kept
    assert clear_bonus("6B", fields) == 40_000_000 + kept + 5 * 20_000_000


@pytest.mark.parametrize(
    ("lives", "factor"), [(1, 1), (3, 1), (4, 0.5), (5, 0.2), (6, 0.1), (7, 0.05), (9, 0.05)]
)
def test_more_starting_lives_cut_the_clear_bonus(lives, factor):
    assert clear_bonus(lives=lives) == 10_000_000 * factor


@pytest.mark.parametrize(
    ("difficulty", "factor"), [("easy", 0.5), ("normal", 1), ("hard", 1.2), ("lunatic", 1.5)]
)
def test_the_difficulty_scales_the_clear_bonus(difficulty, factor):
    assert clear_bonus(difficulty=difficulty) == 10_000_000 * factor


def test_the_multipliers_combine_and_round_down_to_ten():
    # 10,001,500 x 0.05 x 0.5 = 250,037.5
    assert clear_bonus("1", {"stage_graze": 3}, lives=7, difficulty="easy") == 250_030


def test_a_new_stage_counts_its_items_graze_and_orbs_afresh():
    scene = Scene(mode="night").clear(stage_points=5, stage_graze=5, stage_orbs=5).go_on()
    game = scene.game
    assert (game.stage, game.stage_points, game.stage_graze, game.stage_orbs) == (
        Stage.TWO,
        0,
        0,
        0,
    )
