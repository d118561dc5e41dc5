import functools
import math

import pytest
from tests.bullet_hell.scene import CREWS, HUMANS, TEAMS, YOUKAI, Scene

from igroteka.bullet_hell.names import DIRECTIONS, Character, Fate, Flight, Item
from igroteka.bullet_hell.pilots import STREAMS, Source
from igroteka.bullet_hell.rules.shots import shoot

CHARACTERS = HUMANS + YOUKAI
TEAM_OF = dict(zip(CREWS, TEAMS * 3, strict=True))
SPEEDS = {"marisa": 5, "remilia": 5, "youmu": 5, "magic": 5, "ghost": 5}  # the others' is 4
FOCUSED_SPEEDS = {"barrier": 2.0, "magic": 2.2, "scarlet": 2.3, "ghost": 1.9}


def in_team(who):
    """The team of a character, and the keys that bring her out."""
    return Scene(TEAM_OF[who]), {"focus": who in YOUKAI}


def shots(scene):
    return scene.game.shots[: scene.game.shot_count]


@pytest.mark.parametrize("crew", CREWS)
def test_each_crew_has_its_speeds_in_every_direction(crew):
    scene = Scene(crew)
    for focus, speed in ((False, SPEEDS.get(crew, 4)), (True, FOCUSED_SPEEDS[TEAM_OF[crew]])):
        for turn, move in enumerate(DIRECTIONS[1:]):
            scene.set(x=100, y=100).play(move=move, focus=focus)
            angle = turn * math.pi / 4
            expected = 100 + speed * math.sin(angle), 100 - speed * math.cos(angle)
            assert (scene.player.x, scene.player.y) == pytest.approx(expected)


def test_the_player_starts_low_in_the_middle_and_stays_within_the_walls():
    scene = Scene()
    assert (scene.play().player.x, scene.player.y) == (192, 384)
    scene.set(x=9, y=17).play(move="up-left")
    assert (scene.player.x, scene.player.y) == (8, 16)
    scene.set(x=375, y=431).play(move="down-right")
    assert (scene.player.x, scene.player.y) == (376, 432)


@pytest.mark.parametrize("crew", CREWS)
def test_the_hitbox_is_five_wide_and_the_barrier_teams_four(crew):
    reach = ((4 if TEAM_OF[crew] == "barrier" else 5) + 4) / 2
    scene = Scene(crew).bullet(dx=reach + 0.05).bullet(dy=-reach - 0.05).play()
    assert scene.player.fate == Fate.ALIVE
    assert scene.bullet(reach - 0.05, reach - 0.05).play().player.fate == Fate.HIT


@pytest.mark.parametrize("crew", CREWS)
def test_the_graze_box_is_twenty_wider_and_more_for_the_scarlet_team(crew):
    reach = ((4 if TEAM_OF[crew] == "barrier" else 5) + 4) / 2 + 20
    scene = Scene(crew)
    assert scene.bullet(reach - 0.05, reach - 0.05).play().game.graze == 1
    assert scene.bullet(reach + 0.05).play().game.graze == 1 + (TEAM_OF[crew] == "scarlet")


@pytest.mark.parametrize("crew", CREWS)
def test_the_pickup_box_is_24_wide_and_the_magic_teams_32(crew):
    scene, reach = Scene(crew), (32 if TEAM_OF[crew] == "magic" else 24) / 2
    scene.item(Item.POWER, reach - 0.1, reach - 0.1)
    scene.item(Item.BIG_POWER, reach + 0.1)
    assert scene.play().game.power == 1


def draws_items(scene, **keys):
    item = scene.item(Item.POINT, dx=150)
    scene.play(**keys)
    return item.x < scene.player.x + 150


@pytest.mark.parametrize("crew", CREWS)
def test_the_collection_line_is_at_128_and_the_magic_teams_lower(crew):
    line = 160 if TEAM_OF[crew] == "magic" else 128
    assert draws_items(Scene(crew).set(y=line, power=128))
    assert not draws_items(Scene(crew).set(y=line + 1, power=128))


@pytest.mark.parametrize("crew", CREWS)
def test_only_marisa_collects_from_the_line_unfocused_without_full_power(crew):
    assert draws_items(Scene(crew).set(y=100, power=127)) == (crew in ("magic", "marisa"))
    assert draws_items(Scene(crew).set(y=100), focus=True)


@pytest.mark.parametrize("who", CHARACTERS)
def test_familiars_hurt_all_but_reimu(who):
    scene, keys = in_team(who)
    scene.fairy(y=200, kind="escorted")
    familiar = scene.play().familiars()[0]
    familiar.age = 60
    scene.play().set(x=familiar.x, y=familiar.y).play(**keys)
    assert scene.player.fate == (Fate.ALIVE if who == "reimu" else Fate.HIT)


@pytest.mark.parametrize("who", CHARACTERS)
def test_items_fall_more_slowly_for_sakuya(who):
    scene, keys = in_team(who)
    item = scene.item(Item.POINT, dy=-200)
    item.vy = 3
    scene.play(**keys)
    assert item.y - 184 == pytest.approx(3 * (0.65 if who == "sakuya" else 0.9))


@pytest.mark.parametrize("team", TEAMS)
def test_the_scarlet_team_drops_a_bomb_on_dying_with_one_unused(team):
    scene = Scene(team).set(bombs=1).hit()
    scene.frames_until(lambda: scene.game.deaths)
    assert scene.items(Item.BOMB) == (team == "scarlet")
    assert Scene(team).die().items(Item.BOMB) == 0


@pytest.mark.parametrize("team", TEAMS)
def test_the_ghost_team_gets_a_bomb_after_a_stage_if_it_has_fewer_than_three(team):
    after = [Scene(team).clear(bombs=bombs).game.bombs for bombs in (0, 2, 3)]
    assert after == ([1, 3, 3] if team == "ghost" else [0, 2, 3])


@functools.cache
def strength(who, power=128, distance=250, aside=0):
    """Damage a frame to a boss, once the stream of shots has reached her."""
    scene, keys = in_team(who)
    scene.meet().set(power=power, x=192 + aside, y=112 + distance, invulnerable=1000)
    scene.set(companion_x=scene.player.x, companion_y=scene.player.y - 28)
    scene.boss.health = 1e6
    before = scene.play(36, fire=True, **keys).boss.health
    return (before - scene.play(60, fire=True, **keys).boss.health) / 60


def test_shots_rank_as_high_medium_and_very_low():
    high = [strength(who) for who in ("yukari", "marisa", "alice", "youmu")]
    medium = [strength(who) for who in ("reimu", "remilia")]
    assert min(high) > max(medium) >= min(medium) > strength("sakuya")


def test_yuyukos_strength_depends_on_how_many_streams_hit():
    one, two = strength("yuyuko", distance=300), strength("yuyuko", distance=300, aside=20)
    three = strength("yuyuko", distance=150)
    assert strength("sakuya", distance=300) < one < strength("reimu")
    assert two == pytest.approx(strength("reimu"), rel=0.15)
    assert three == pytest.approx(strength("marisa"), rel=0.05)
    assert three == pytest.approx(strength("alice"), rel=0.05)
    assert strength("yuyuko", distance=40) == pytest.approx(strength("youmu"), rel=0.05)


@pytest.mark.parametrize("who", CHARACTERS)
def test_a_shot_grows_at_each_power_level_and_only_there(who):
    def volley(power):
        shoot(scene.set(power=power, shot_count=0).game)
        return sum(shot.damage for shot in shots(scene))

    scene = Scene(who)
    volleys = [volley(power) for power in range(129)]
    changes = [power for power in range(1, 129) if volleys[power] != volleys[power - 1]]
    assert changes == [8, 24, 48, 80, 128]
    assert volleys == sorted(volleys)


@pytest.mark.parametrize("who", CHARACTERS)
def test_shots_are_straight_fans_homing_or_lasers(who):
    scene, keys = in_team(who)
    fired = shots(scene.set(power=128).play(fire=True, **keys))
    flights = {shot.flight for shot in fired}
    fan = any(shot.flight == Flight.STRAIGHT and abs(shot.vx) > abs(shot.vy) / 10 for shot in fired)
    helped = any(STREAMS[shot.stream]["source"] == Source.COMPANION for shot in fired)
    assert (Flight.HOMING in flights) == (who in ("reimu", "yukari"))
    assert (Flight.BEAM in flights) == (who in ("alice", "remilia"))
    assert fan == (who in ("sakuya", "yuyuko"))
    assert helped == (who in (*YOUKAI, "youmu"))


@pytest.mark.parametrize(("who", "homes"), [("reimu", True), ("yukari", True), ("marisa", False)])
def test_homing_shots_find_an_enemy_off_to_the_side(who, homes):
    scene, keys = in_team(who)
    fairy = scene.set(power=128).fairy(x=60, y=150, health=1000)
    scene.play(40, fire=True, **keys)
    assert (fairy.health < 1000) == homes


@pytest.mark.parametrize(("x", "y"), [(192, 290), (262, 224), (110, 224), (192, 140), (280, 280)])
def test_homing_shots_do_not_circle_their_target_for_ever(x, y):
    scene = Scene("reimu").set(power=128, x=x, y=y)
    scene.fairy(x=192, y=224, health=1e6)
    scene.play(fire=True)
    assert scene.frames_until(lambda: scene.game.shot_count == 0) < 90


@pytest.mark.parametrize(("who", "pierces"), [("alice", True), ("marisa", False)])
def test_a_laser_passes_through_enemies_and_a_missile_does_not(who, pierces):
    scene, keys = in_team(who)
    near, far = scene.fairy(y=300, health=1000), scene.fairy(y=200, health=1000)
    scene.play(20, fire=True, **keys)
    assert (near.health < 1000, far.health < 1000) == (True, pierces)


def test_remilias_servant_stays_where_the_focus_began():
    scene = Scene("scarlet").play(focus=True)
    place = scene.player.companion_x, scene.player.companion_y
    scene.play(10, move="left", focus=True)
    assert (scene.player.companion_x, scene.player.companion_y) == place
    assert scene.play().play(focus=True).player.companion_x == scene.player.x


def test_alices_doll_keeps_ahead_of_her():
    player = Scene("magic").play(10, move="left", focus=True).player
    assert player.companion_x == pytest.approx(player.x)
    assert player.companion_y < player.y


def test_yukaris_shikigami_goes_to_the_enemy():
    scene = Scene("barrier")
    scene.fairy(x=60, y=100)
    player = scene.play(30, focus=True).player
    assert math.hypot(player.companion_x - 60, player.companion_y - 100) < 64


def ghost_halfs_course(scene):
    shoot(scene.set(frame=0, focused_frames=0, shot_count=0).game)
    (shot,) = [shot for shot in shots(scene) if STREAMS[shot.stream]["source"] == Source.COMPANION]
    speed = math.hypot(shot.vx, shot.vy)
    return pytest.approx((shot.vx / speed, shot.vy / speed), abs=0.01)


@pytest.mark.parametrize(
    ("move", "course"),
    [("left", (1, 0)), ("right", (-1, 0)), ("down", (0, -1)), ("up-left", (0.707, 0.707))],
)
def test_youmus_ghost_half_fires_against_her_last_move(move, course):
    assert ghost_halfs_course(Scene("ghost").play(move=move).play(3)) == course


def test_focus_locks_the_aim_of_youmu_alone():
    scene = Scene("youmu").play(move="left").play(3, move="right", focus=True)
    assert ghost_halfs_course(scene) == (1, 0)


@pytest.mark.parametrize("who", CHARACTERS)
def test_a_bomb_hurts_the_boss_clears_bullets_and_lasers_and_protects_50_frames_longer(who):
    scene, keys = in_team(who)
    game = scene.meet().set(y=300).game
    scene.boss.health = 1e6
    scene.bullet(dy=-60).laser(dx=10).play(bomb=True, **keys)
    assert (game.bomb.character, game.bombs) == (Character[who.upper()], 2)
    frames = scene.frames_until(lambda: not game.bomb.frames, **keys)
    assert 150 <= frames <= 350
    assert 1e6 - scene.boss.health > 100
    assert game.bullets.count == game.lasers.count == 0
    assert scene.player.invulnerable == 50


@pytest.mark.parametrize("who", CHARACTERS)
def test_a_last_spell_is_longer_and_stronger_than_a_bomb(who):
    def cast(late):
        scene, keys = in_team(who)
        fairy = scene.fairy(y=345, health=1e6)
        scene.hit(**keys).play(late, **keys).play(bomb=True, **keys).play(20, **keys)
        return scene.game.bomb.frames, 1e6 - fairy.health

    (frames, damage), (last_frames, last_damage) = cast(0), cast(1)
    assert frames < last_frames <= 350
    assert 0 < damage < last_damage


def test_every_character_has_a_bomb_of_her_own_shape():
    def shape(who):
        bomb = Scene(who).play(bomb=True).play(10).game.bomb
        return tuple((b.x, b.y, b.half_x, b.half_y) for b in bomb.blasts[: bomb.blast_count])

    assert len({shape(who) for who in CHARACTERS}) == 8


def test_a_bomb_spares_the_bullets_that_it_does_not_touch():
    scene = Scene("marisa").bullet(dy=-200).bullet(dx=-180, dy=-200).play(bomb=True)
    assert (scene.game.bullets.count, scene.items(Item.STAR)) == (1, 1)
