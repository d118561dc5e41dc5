import numpy as np
import pytest
from tests.bullet_hell.field import Field, emitter

from igroteka.bullet_hell.names import Bullet, Colour, Role

approx = pytest.approx


@pytest.fixture
def field(tmp_path):
    return lambda text, **more: Field(tmp_path, text, **more)


def test_a_ring_is_even(field):
    ring = field(emitter("ring", count=8, speed=3)).run(1)
    assert sorted(ring.headings.round() % 360) == list(range(0, 360, 45))
    assert ring.speeds == approx(3)


def test_a_fan_is_centred_on_its_angle(field):
    assert field(emitter(count=3, spread=40, angle=30)).run(1).headings == approx([10, 30, 50])


def test_an_aimed_shot_hits_a_player_who_stays(field):
    scene = field(emitter("aimed", speed=4), exposed=True)
    scene.game.player.x = 20
    while not scene.game.over:
        scene.run(1)
    assert not scene.game.survived
    assert scene.game.frame == approx(np.hypot(172, 272) / 4, abs=2)


def test_a_spiral_turns_with_time(field):
    spiral = field(emitter("spiral", count=1, every=5, spin=2)).run(11)
    assert spiral.headings == approx([0, 10, 20], abs=0.01)


def test_a_random_volley_is_uniform_over_its_spread_and_area(field):
    keys = {"count": 250, "layers": 4, "spread": 80, "area": [100, 0], "layer_speed": 0}
    spray = field(emitter("random", **keys)).run(1)
    assert np.histogram(spray.headings, 4, (-40.1, 40.1))[0] == approx([250] * 4, abs=45)
    assert np.histogram(spray.x, 4, (142, 242))[0] == approx([250] * 4, abs=45)


def test_a_wall_has_its_gap(field):
    wall = field(emitter("wall", count=48, gap=64)).run(1)
    assert wall.count == 40
    assert wall.y == approx(112)
    assert np.diff(np.sort([-4, *wall.x, 388])).max() == approx(72)


def test_bursts_rest_and_stop(field):
    scene = field(emitter(count=1, speed=0, start=3, every=2, burst=3, rest=10, stop=22)).run(60)
    assert scene.born.tolist() == [3, 5, 7, 19, 21]


def test_layers_mirrors_and_colours(field):
    keys = {"count": 1, "angle": 20, "layers": 2, "mirror": "true", "layer_speed": 1}
    scene = field(emitter(colour='["red", "blue"]', colour_by='"layer"', **keys)).run(1)
    assert scene.headings == approx([20, 20, -20, -20])
    assert scene.speeds == approx([2, 3, 2, 3])
    assert scene.colour.tolist() == [Colour.RED, Colour.BLUE] * 2


def test_a_polygon_has_straight_sides(field):
    square = field(emitter("ring", count=32, sides=4)).run(1)
    assert np.abs(square.vx) + np.abs(square.vy) == approx(2, abs=0.01)


def test_acceleration_curve_and_fall(field):
    assert field(emitter(count=1, speed=1, acceleration=0.1)).run(11).speeds == approx([2])
    curved = field(emitter(count=1, curve=1.5)).run(21)
    assert (curved.headings[0], curved.speeds[0]) == approx((30, 2), abs=1e-3)
    assert field(emitter(count=1, angle=90, fall=0.05)).run(21).vy == approx([1])


def test_a_bullet_halts_and_turns_after_a_delay(field):
    then = '[{after = 20, turn = 90, speed = 3, bullet = "bubble"}]'
    scene = field(emitter(count=1, angle=10, end_speed=0, then=then)).run(20)
    assert scene.speeds[0] == approx(0.1, abs=1e-4)
    scene.run(1)
    assert (scene.headings[0], scene.speeds[0]) == approx((100, 3))
    assert (scene.kind[0], scene.half[0]) == (Bullet.BUBBLE, 12)


def test_a_bullet_splits_along_its_heading(field):
    then = '[{after = 10, vanish = true, split = {shape = "fan", count = 2, spread = 60}}]'
    scene = field(emitter(count=1, angle=90, then=then)).run(11)
    assert scene.headings == approx([60, 120])
    assert scene.x == approx(192 + 20)


def test_a_bullet_bounces_off_a_side(field):
    scene = field(emitter(count=1, angle=80, speed=6, then="[{bounce = true}]")).run(40)
    assert scene.headings == approx([-80], abs=0.1)


def test_a_bullet_that_leaves_is_gone_unless_it_may_come_back(field):
    assert field(emitter(count=1, angle=180, speed=4)).run(40).count == 0
    back = field(emitter(count=1, angle=180, speed=4, then="[{after = 50, turn = 180}]"))
    assert back.run(100).y == approx([108])


def test_an_emitter_may_answer_only_one_form(field):
    text = emitter(count=1, form='"human"') + emitter(count=3, form='"youkai"')
    assert (field(text).run(1).count, field(text).run(1, focus=True).count) == (1, 3)


def test_focus_changes_only_the_keys_that_it_names_and_tapping_skips_no_volley(field):
    scene = field(emitter(count=2, spread=40, speed=3, every=2, focused="{spread = 10}"))
    scene.run(2).run(1, focus=True).run(2)
    assert scene.headings == approx([-20, 20, -5, 5, -20, 20])
    assert scene.speeds == approx(3)


def test_both_forms_meet_the_same_random_draws(field):
    text = emitter(count=1, jitter=180, focused="{speed = 1}")
    assert field(text).run(1).headings == approx(field(text).run(1, focus=True).headings, abs=0.01)


def test_familiars_circle_and_fire_outwards(field):
    text = "[[familiars]]\ncount = 4\nradius = 50\n" + emitter(count=1, start=40, aim='"outward"')
    scene = field(text.replace("[[emitter]]", "[[familiars.emitter]]")).run(45)
    familiars = scene.game.enemies[scene.game.enemies["role"] == Role.FAMILIAR]
    assert np.hypot(familiars["x"] - 192, familiars["y"] - 112) == approx([50] * 4)
    assert sorted(scene.headings.round() % 360) == [0, 90, 180, 270]


def test_a_laser_warns_before_it_hurts_and_then_goes_out(field):
    text = emitter("laser", warning=30, duration=20)
    scene = field(text, exposed=True).run(30)
    assert not scene.game.over
    assert scene.run(1).game.over
    assert field(text).run(50).game.lasers.count == 1
    assert field(text).run(51).game.lasers.count == 0


def test_difficulty_changes_count_rate_and_speed_and_a_list_is_taken_as_it_is(field):
    scenes = [field(emitter("ring", every=10), difficulty=d).run(30) for d in range(4)]
    measures = [((s.born == 0).sum(), len(set(s.born)), s.speeds[0]) for s in scenes]
    assert (np.diff(measures, axis=0) >= 0).all()
    assert (np.array(measures[3]) > measures[0]).all()
    listed = emitter(count=[0, 1, 2, 7], curve=[0, 0, 0, 2], angle=0, spread=0)
    assert [field(listed, difficulty=d).run(1).count for d in range(4)] == [0, 1, 2, 7]
    assert field(listed, difficulty=3).run(6).headings[0] == approx(10, abs=0.01)


@pytest.mark.parametrize("difficulty", range(4))
def test_an_odd_fan_stays_odd_so_that_it_still_aims(field, difficulty):
    assert field(emitter("aimed", count=3), difficulty=difficulty).run(1).count % 2 == 1
