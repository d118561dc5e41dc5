import pytest
from tests.bullet_hell.scene import CREWS, HUMANS, TEAMS, YOUKAI, Scene

from igroteka.bullet_hell.names import Item, Role
from igroteka.bullet_hell.rules.combat import hurt
from igroteka.bullet_hell.tables import (
    DAMAGE_PER_ORB,
    FAMILIAR_BURST,
    GAUGE_DRIFT,
    GAUGE_PER_FAMILIAR,
    GAUGE_PER_KILL,
    GAUGE_PER_ORB,
    IDLE_FRAMES,
    ORBS_PER_CAPTURE,
    ORBS_PER_FAMILIAR_SHOT,
    ORBS_PER_GRAZE,
    ORBS_PER_KILL,
    PERCENT,
)

# The gauge's ends, and from where attacks and grazes give orbs
TABLE = {
    **dict.fromkeys(TEAMS, (-100, 100, -80, 80)),
    **dict.fromkeys(HUMANS, (-100, 20, -80, None)),
    **dict.fromkeys(YOUKAI, (-20, 100, None, 80)),
    "ghost": (-50, 100, -30, 80),
    "youmu": (-50, 50, -30, 30),
}
SLIVER = 1e-3  # of health: too little for an orb


def strike(scene, enemy, damage):
    hurt(scene.game, scene.world, scene.game.enemies.index(enemy), damage)
    return scene


def kill(scene, enemy):
    enemy.health = SLIVER
    return strike(scene, enemy, 1.0)


def orbs_from_damage(crew, gauge):
    scene = Scene(crew).set(gauge=gauge)
    return strike(scene, scene.fairy(health=1e6), 3.5 * DAMAGE_PER_ORB).orbs()


def orbs_from_graze(crew, gauge):
    return Scene(crew).meet().set(gauge=gauge).bullet(dx=12).play(focus=True).orbs()


@pytest.mark.parametrize("crew", CREWS)
def test_a_bomb_throws_the_gauge_to_the_end_of_the_current_form(crew):
    ends = [Scene(crew).play(focus=focus, bomb=True).game.gauge for focus in (False, True)]
    assert ends == [end * PERCENT for end in TABLE[crew][:2]]


@pytest.mark.parametrize("crew", CREWS)
def test_damage_gives_orbs_from_the_human_mark(crew):
    low, high, mark, _ = TABLE[crew]
    if mark:
        assert orbs_from_damage(crew, low) == orbs_from_damage(crew, mark) == 3
    assert orbs_from_damage(crew, mark + 0.01 if mark else low) == 0
    assert orbs_from_damage(crew, high) == 0


@pytest.mark.parametrize("crew", CREWS)
def test_grazing_before_a_boss_gives_orbs_from_the_youkai_mark(crew):
    low, high, _, mark = TABLE[crew]
    if mark:
        assert orbs_from_graze(crew, high) == orbs_from_graze(crew, mark) == ORBS_PER_GRAZE
    assert orbs_from_graze(crew, mark - 0.01 if mark else high) == 0
    assert orbs_from_graze(crew, low) == 0


def test_grazing_gives_no_orbs_without_a_boss():
    scene = Scene().set(gauge=100).bullet(dx=12).play(focus=True)
    assert (scene.game.graze, scene.orbs()) == (1, 0)


def test_small_hits_add_up_to_orbs():
    scene = Scene().set(gauge=-100)
    fairy = scene.fairy(health=1e6)
    orbs = [strike(scene, fairy, 0.45 * DAMAGE_PER_ORB).orbs() for _ in range(5)]
    assert orbs == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("gauge", "focused", "pays"),
    [
        (-80, False, True),
        (80, True, True),
        (-79.99, False, False),
        (79.99, True, False),
        (-100, True, False),
        (100, False, False),
    ],
)
def test_a_kill_gives_orbs_at_the_end_of_the_current_form(gauge, focused, pays):
    scene = Scene().set(gauge=gauge, focused=focused)
    assert kill(scene, scene.fairy()).orbs() == ORBS_PER_KILL * pays


def test_a_capture_gives_orbs():
    assert Scene().meet("card").beat().orbs() == ORBS_PER_CAPTURE
    assert Scene().meet("card").play(bomb=True, focus=True).beat().orbs() == 0


def escorted(crew="barrier"):
    """A fairy at (192, 200), and her three familiars unfolded."""
    scene = Scene(crew)
    master = scene.fairy(y=200, kind="escorted")
    scene.play()
    for familiar in scene.familiars():
        familiar.age = 60
    return scene.play(), master


def test_a_familiar_that_is_shot_gives_orbs():
    scene, _ = escorted()
    assert kill(scene, scene.familiars()[0]).orbs() == ORBS_PER_FAMILIAR_SHOT


@pytest.mark.parametrize(("crew", "orbs"), [("barrier", 54), ("reimu", 108), ("yukari", 42)])
def test_familiars_that_fall_with_their_master_give_orbs(crew, orbs):
    scene, master = escorted(crew)
    assert kill(scene, master).orbs() == orbs
    assert scene.familiars() == []


def test_bullets_around_those_familiars_become_orbs():
    scene, master = escorted()
    familiar = scene.familiars()[0]
    dx, dy = familiar.x - scene.player.x, familiar.y - scene.player.y
    scene.bullet(dx, dy + FAMILIAR_BURST - 1, count=5).bullet(dx, dy + FAMILIAR_BURST + 1)
    assert kill(scene, master).orbs() == 54 + 5
    assert scene.game.bullets.count == 1


@pytest.mark.parametrize(("focused", "sign"), [(False, -1), (True, 1)])
def test_a_kill_moves_the_gauge_towards_the_current_form(focused, sign):
    scene = Scene().set(focused=focused)
    assert kill(scene, scene.fairy()).game.gauge == sign * GAUGE_PER_KILL


@pytest.mark.parametrize(("focused", "sign"), [(False, -1), (True, 1)])
def test_an_orb_moves_the_gauge_towards_the_current_form(focused, sign):
    scene = Scene()
    scene.take(Item.ORB, amount=3, focus=focused)
    assert scene.game.gauge == sign * 3 * GAUGE_PER_ORB


@pytest.mark.parametrize("sign", [-1, 1])
def test_shooting_a_familiar_moves_the_gauge_towards_zero_and_not_past_it(sign):
    scene, _ = escorted()
    first, second, _ = scene.familiars()
    kill(scene.set(gauge=sign * 70), first)
    assert scene.game.gauge == sign * (70 * PERCENT - GAUGE_PER_FAMILIAR)
    assert kill(scene.set(gauge=sign * 0.01), second).game.gauge == 0


def test_familiars_that_fall_with_their_master_do_not_move_it():
    scene, master = escorted()
    assert kill(scene.set(gauge=-40), master).game.gauge == -40 * PERCENT - GAUGE_PER_KILL


@pytest.mark.parametrize(
    ("crew", "focus", "hurts"),
    [
        ("barrier", False, True),
        ("barrier", True, False),
        ("reimu", True, True),
        ("yukari", False, False),
    ],
)
def test_only_a_human_hurts_familiars(crew, focus, hurts):
    scene, master = escorted(crew)
    master.health = 1e6
    below = max(scene.familiars(), key=lambda familiar: familiar.y)
    scene.play(16, focus=focus, fire=True)
    assert (below.role, below.health < below.full_health) == (Role.FAMILIAR, hurts)


@pytest.mark.parametrize(("focus", "end"), [(False, 100), (True, -100)])
def test_a_last_spell_throws_the_gauge_the_other_way(focus, end):
    scene = Scene().hit(focus=focus).play(focus=focus).play(focus=focus, bomb=True)
    assert scene.game.gauge == end * PERCENT


def test_a_death_returns_the_gauge_to_zero():
    assert Scene().set(gauge=-90).die().game.gauge == 0


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_gauge_of_an_idle_player_drifts_to_zero(sign):
    scene = Scene().set(gauge=sign * 90).play(IDLE_FRAMES + 5)
    assert scene.game.gauge == sign * (90 * PERCENT - 5 * GAUGE_DRIFT)
    assert scene.set(gauge=sign * 0.01).play(2).game.gauge == 0


def test_shooting_or_changing_form_stops_the_drift():
    assert Scene().set(gauge=90).play(IDLE_FRAMES + 5, fire=True).game.gauge == 90 * PERCENT
    scene = Scene().set(gauge=90)
    for focus in (True, False, True):
        scene.play(IDLE_FRAMES, focus=focus)
    assert scene.game.gauge == 90 * PERCENT
