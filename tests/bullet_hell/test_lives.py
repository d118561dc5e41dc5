import pytest
from tests.bullet_hell.scene import Scene

from igroteka.bullet_hell.names import Fate, Item, Notice
from igroteka.bullet_hell.rules.drops import drop
from igroteka.bullet_hell.tables import HATCHING, MAX_ITEMS


def test_the_quick_view_plays_the_same_game_as_the_record_itself():
    scenes = [Scene(stage="1"), Scene(stage="1", view=lambda record: record)]
    for scene in scenes:
        scene.meet().play(20, move="up", fire=True).play(5, bomb=True).beat()
    assert scenes[0].record.tobytes() == scenes[1].record.tobytes()


def test_a_game_starts_with_three_lives_three_bombs_and_no_power():
    game = Scene(mode="night").game
    assert (game.lives, game.bombs, game.power, game.gauge, game.score) == (3, 3, 0, 0, 0)


@pytest.mark.parametrize("side", [4, 24])
def test_a_bullet_hits_with_its_box(side):
    reach = (side + 4) / 2
    assert Scene().bullet(reach + 0.1, side=side).play().player.fate == Fate.ALIVE
    assert Scene().bullet(reach - 0.1, side=side).play().player.fate == Fate.HIT


def test_a_new_bullet_is_harmless_for_a_moment():
    scene = Scene().bullet(age=0)
    assert scene.play(HATCHING).player.fate == Fate.ALIVE
    assert scene.play().player.fate == Fate.HIT


def test_a_laser_warns_before_it_hurts():
    scene = Scene().laser(dx=5.9, warning=10)
    assert (scene.play(10).player.fate, scene.game.graze) == (Fate.ALIVE, 0)
    assert scene.play().player.fate == Fate.HIT


def test_touching_a_fairy_or_a_boss_is_a_hit():
    scene = Scene()
    scene.fairy(x=192, y=384)
    assert scene.play().player.fate == Fate.HIT
    assert Scene().meet().set(x=192, y=112).play().player.fate == Fate.HIT


def test_a_bullet_is_grazed_once():
    assert Scene().bullet(dx=12).bullet(dx=-12).play(20).game.graze == 2


def test_a_laser_is_grazed_every_six_frames_until_it_goes_out():
    scene = Scene().laser(dx=6.1, duration=18)
    grazes = [scene.play().game.graze for _ in range(24)]
    assert grazes == [1] * 6 + [2] * 6 + [3] * 12
    assert (scene.player.fate, scene.game.lasers.count) == (Fate.ALIVE, 0)


def test_nothing_hits_or_is_grazed_while_invulnerable():
    scene = Scene().set(invulnerable=20).bullet().bullet(dx=12).laser().laser(dx=12)
    scene.fairy(x=192, y=384)
    assert (scene.play(12).player.fate, scene.game.graze) == (Fate.ALIVE, 0)


def test_a_bomb_costs_one_and_no_orbs_and_a_held_key_casts_no_second():
    game = Scene().set(stage_orbs=1000).play(10, bomb=True).game
    assert (game.bombs, game.bombs_used, game.stage_orbs) == (2, 1, 1000)


def test_there_is_no_bomb_without_bombs_or_while_out():
    assert Scene().set(bombs=0).play(bomb=True).game.bomb.frames == 0
    game = Scene().die().play(bomb=True).game
    assert (game.bomb.frames, game.bombs) == (0, 3)


def test_a_bomb_collects_every_item():
    scene = Scene()
    scene.item(Item.POWER, -180, -350)
    scene.item(Item.POWER, 180, 30)
    assert scene.play(45, bomb=True).game.power == 2


def test_a_bomb_in_the_first_frame_after_a_hit_is_an_ordinary_one():
    scene = Scene().set(stage_orbs=1000).hit().play(bomb=True)
    game = scene.game
    assert (scene.player.fate, game.lives, game.bombs) == (Fate.ALIVE, 3, 2)
    assert (game.bomb.last_spell, game.stage_orbs) == (False, 1000)


@pytest.mark.parametrize("team", ["barrier", "magic"])
@pytest.mark.parametrize(("bombs", "left"), [(3, 1), (2, 0), (1, 0)])
def test_a_later_one_is_a_last_spell_for_two_bombs_or_the_last_and_a_deaths_orbs(team, bombs, left):
    scene = Scene(team).set(bombs=bombs, stage_orbs=1000).hit().play().play(bomb=True)
    game = scene.game
    assert (scene.player.fate, game.lives, game.bombs) == (Fate.ALIVE, 3, left)
    assert (game.bomb.last_spell, game.stage_orbs) == (True, 900)


@pytest.mark.parametrize(
    ("team", "bombs", "orbs", "attack", "frames"),
    [
        ("magic", 1, 0, None, 6),  # a tenth of a second
        ("magic", 2, 0, None, 12),
        ("magic", 8, 0, None, 15),
        ("magic", 1, 2499, None, 6),
        ("magic", 1, 2500, None, 13),
        ("magic", 1, 0, "opening", 6),
        ("magic", 3, 0, "card", 30),
        ("barrier", 3, 0, None, 27),
        ("yukari", 3, 0, "card", 54),  # nine tenths
    ],
)
def test_a_last_spell_can_be_cast_until_its_window_closes(team, bombs, orbs, attack, frames):
    def wait():
        scene = Scene(team).meet(attack) if attack else Scene(team)
        return scene.set(bombs=bombs, stage_orbs=orbs).hit().play(frames - 1)

    assert wait().play(bomb=True).game.lives == 3
    assert wait().play().game.lives == 2


def test_a_player_who_is_hit_neither_moves_nor_shoots():
    scene = Scene().hit().play(5, move="left", fire=True)
    assert (scene.player.x, scene.game.shot_count) == (192, 0)


@pytest.mark.parametrize(("before", "after"), [(128, 112), (50, 34), (10, 0)])
def test_a_death_costs_sixteen_power_and_scatters_thirteen(before, after):
    scene = Scene().set(power=before).die()
    assert (scene.game.power, scene.items(Item.BIG_POWER), scene.items(Item.POWER)) == (after, 1, 5)


@pytest.mark.parametrize("bombs", [0, 1, 8])
def test_a_death_costs_a_life_clears_the_screen_and_leaves_three_bombs(bombs):
    scene = Scene("magic").set(bombs=bombs).bullet().bullet(dx=100).laser(dx=100)
    game = scene.game
    scene.frames_until(lambda: game.deaths)
    assert (game.lives, game.bombs, game.bullets.count, game.lasers.count) == (2, 3, 0, 0)
    assert scene.items(Item.STAR) == 0


@pytest.mark.parametrize(("before", "after"), [(9, 9), (1000, 900), (5000, 4500), (8000, 7500)])
def test_a_death_costs_a_tenth_of_the_orbs_and_at_most_500(before, after):
    game = Scene().set(stage_orbs=before, orbs=before).die().game
    assert game.stage_orbs == game.orbs == after


def test_the_player_is_out_for_60_frames_and_returns_to_the_start_safe_for_240():
    scene = Scene().set(x=50, y=200).die().set(item_count=0)
    assert scene.frames_until(lambda: scene.player.fate == Fate.ALIVE) == 60
    assert (scene.player.x, scene.player.y) == (192, 384)
    assert scene.bullet().frames_until(lambda: scene.player.fate == Fate.HIT) == 240


def test_nothing_is_collected_while_out():
    scene = Scene().die().set(item_count=0)
    assert (scene.take(Item.POINT), scene.items(Item.POINT)) == (0, 1)


def test_the_last_death_ends_the_game():
    game = Scene(lives=1).die().game
    assert (game.over, game.cleared, game.lives, game.deaths) == (True, False, 0, 1)


@pytest.mark.parametrize(
    ("mode", "marks"), [("night", [100, 250, 500, 800, 1100]), ("extra", [200, 666])]
)
def test_point_items_earn_lives(mode, marks):
    scene = Scene(mode=mode)
    for lives, mark in enumerate(marks, 3):
        scene.set(points=mark - 2).take(Item.POINT)
        assert scene.game.lives == lives
        scene.take(Item.POINT)
        assert (scene.game.lives, scene.game.notice) == (lives + 1, Notice.EXTEND)
    scene.set(points=9998).take(Item.POINT)
    assert scene.game.lives == 3 + len(marks)


def test_a_ninth_spare_life_is_a_bomb_and_a_ninth_bomb_is_lost():
    scene, held = Scene(lives=8).set(bombs=6), []
    for kind in (Item.LIFE, Item.LIFE, Item.BOMB, Item.BOMB, Item.LIFE):
        scene.take(kind)
        held.append((scene.game.lives, scene.game.bombs))
    assert held == [(9, 6), (9, 7), (9, 8), (9, 8), (9, 8)]


def test_full_power_turns_bullets_into_stars_and_power_items_into_small_points():
    scene = Scene().set(power=127).bullet(dy=-100, count=7)
    for kind in (Item.POWER, Item.BIG_POWER, Item.POINT):
        scene.item(kind, dx=150, dy=-300)
    scene.take(Item.POWER)
    assert (scene.game.bullets.count, scene.items(Item.STAR)) == (0, 7)
    assert (scene.items(Item.SMALL_POINT), scene.items(Item.POINT)) == (2, 1)
    assert scene.play(20).game.score == 10 + 7 * 300


def test_at_full_power_bullets_are_not_cancelled_again():
    scene = Scene().set(power=128).bullet(dy=-100)
    scene.take(Item.FULL_POWER)
    assert scene.game.bullets.count == 1


@pytest.mark.parametrize(("power", "kind"), [(127, Item.POWER), (128, Item.SMALL_POINT)])
def test_enemies_drop_small_points_for_power_at_full_power(power, kind):
    scene = Scene().set(power=power)
    scene.fairy()
    scene.frames_until(lambda: scene.game.item_count, fire=True)
    assert (scene.game.item_count, scene.items(kind), scene.items(Item.POINT)) == (3, 1, 2)


@pytest.mark.parametrize(("kind", "stars"), [("cancelling", 4), ("plain", 0)])
def test_some_enemies_turn_all_bullets_into_stars_as_they_die(kind, stars):
    scene = Scene().bullet(dx=150, count=4)
    scene.fairy(kind=kind)
    scene.frames_until(lambda: scene.game.item_count, fire=True)
    assert (scene.items(Item.STAR), scene.game.bullets.count) == (stars, 4 - stars)


def test_an_item_rises_then_falls_ever_faster_up_to_a_limit_and_is_lost():
    scene = Scene().set(x=8)
    drop(scene.game, Item.POINT, 1, 300.0, 200.0)
    item, steps = scene.game.items[0], []
    while scene.game.item_count:
        before = item.y
        scene.play()
        steps.append(item.y - before)
    assert len(steps) > 180
    assert steps == pytest.approx([0.9 * min(-2.2 + 0.03 * i, 3) for i in range(len(steps))])
    assert item.y > 448
    assert scene.game.points == 0


def test_everyone_collects_from_the_line_on_the_extra_stage():
    scene = Scene(mode="extra").set(y=128)
    scene.item(Item.POWER, dy=100)
    assert scene.play(12).game.power == 1


def test_a_flood_of_stars_loses_none_and_leaves_room_for_a_life():
    scene = Scene()
    drop(scene.game, Item.STAR, 2 * MAX_ITEMS, 50.0, 50.0)
    drop(scene.game, Item.LIFE, 1, 50.0, 50.0)
    assert scene.game.score + 300 * scene.items(Item.STAR) == 300 * 2 * MAX_ITEMS
    assert (scene.items(Item.LIFE), scene.game.refused) == (1, 0)
