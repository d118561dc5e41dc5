import pytest
from tests.kombat.room import RUN, SCREENED, WEAPONS, Room


@pytest.mark.parametrize("weapon", WEAPONS)
def test_damage_multiplies_one_weapon(weapon):
    def harm(**options):
        gap = 0.8 if weapon == "melee" else 3
        return Room({"weapon": weapon}, gap=gap, **options).harm_done(20)[1]

    others = [name for name in WEAPONS if name != weapon]
    assert harm(damage={weapon: 0.5}) == pytest.approx(harm() / 2)
    assert harm(damage=dict.fromkeys(others, 0)) == harm() > 0


@pytest.mark.parametrize("speed", [0.5, 2, 4])
def test_run_speed_multiplies_the_pace_but_passes_no_wall_and_no_body(speed):
    room = Room(gap=15, run_speed=speed).play(RUN, ticks=10)
    assert room.left.x == pytest.approx(3.5 + 10 * 0.12 * speed)
    assert room.sees("motion")[0] == pytest.approx(1)
    assert Room(grid=SCREENED, run_speed=speed).play(RUN, ticks=40).left.x == pytest.approx(4.7)
    room = Room(run_speed=speed).play(RUN, RUN, ticks=40)
    assert room.right.x - room.left.x == pytest.approx(0.6)
