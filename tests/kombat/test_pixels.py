import hashlib

import gymnasium as gym
import numpy as np
import pytest

import igroteka
from igroteka.engine.angles import DEGREE
from igroteka.engine.records import bytes_of
from igroteka.kombat.pixels.art import atlas, palette, textures
from igroteka.kombat.pixels.gauges import view_height
from igroteka.kombat.pixels.view import write_pixels
from igroteka.kombat.rules.sight import behind_tears, phantom, relative
from igroteka.kombat.tables import DEAD_TIME, Control, Item, Stun, Weapon

SIDE = 84
ROWS = view_height(SIDE)
BELOW_EMBLEM = 15
SIGHT_STUNS = ("nostalgia", "hallucination", "inversion", "dizziness")
ROOM = ("#########", "#.......#", "#.......#", "#.......#", "#....#..#", "#....#..#", "#########")
HIDDEN = {"x": 7.0, "y": 5.5}  # behind the short wall


@pytest.fixture
def scene(tmp_path):
    """The left player looks along the room's second row, at the right one three cells away."""

    def make(left=(), right=(), items=(), rows=ROOM, seed=0, **options):
        lines = [f"{len(rows[0])} {len(rows)}", *rows, *["1 1 0", "7 1 0"] * 2, str(len(items))]
        path = tmp_path / "level.dat"
        path.write_text("\n".join([*lines, *(f"{kind:d} {x} {y}" for kind, x, y in items)]))
        options = {"obs_type": "pixels", "peek": False, "frame_skip": 1, **options}
        duel = igroteka.two_player_vec("kombat", 1, level=str(path), **options)
        left = {"x": 1.5, "y": 2.5, "heading": 0, **dict(left)}
        right = {"x": 4.5, "y": 2.5, "heading": 180, **dict(right)}
        duel.reset(seed=seed, options={"left": left, "right": right})
        return duel

    return make


def look(duel, seat=0):
    return duel.batch.look().observations[seat]


def view(duel, seat=0):
    return look(duel, seat)[:ROWS]


def player(duel, seat):
    return duel.batch.games[0].players[seat]


def fire(duel, seat, ticks=1):
    actions = np.zeros((2, len(Control)), np.int64)
    actions[seat, Control.FIRE] = 1
    for _ in range(ticks):
        duel.step(actions)


def changed(first, second):
    return (first != second).any(axis=-1)


def all_differ(pictures):
    return len({picture.tobytes() for picture in pictures}) == len(pictures)


def test_the_peek_is_the_other_players_own_picture(scene):
    both, alone = scene(right={"health": 40}, peek=True), scene(right={"health": 40})
    layout = both.observation_layout
    assert (look(both).shape, look(alone).shape) == ((SIDE, SIDE, 6), (SIDE, SIDE, 3))
    for seat in range(2):
        assert np.array_equal(look(both, seat)[..., layout["view"]], look(alone, seat))
        assert np.array_equal(look(both, seat)[..., layout["peek"]], look(alone, 1 - seat))


def test_both_seats_see_the_same_from_the_same_place(scene):
    here, there = {"x": 1.5, "heading": 0}, {"x": 4.5, "heading": 180}
    assert np.array_equal(look(scene(here, there), 0), look(scene(there, here), 1))


@pytest.mark.parametrize("stun", ["none", *SIGHT_STUNS])
def test_nothing_leaks_of_an_unseen_opponent(scene, stun):
    own = {"x": 2.5, "y": 4.5, "stun": stun}
    others = [
        HIDDEN,
        {"x": 6.3, "y": 5.0, "heading": 90, "health": 5, "armour": 80, "quad": True},
        {"x": 1.4, "y": 4.5, "heading": 180, "weapon": "shotgun"},
        {**HIDDEN, "magic": True, "stun": "inversion"},
        {**HIDDEN, "heading": 180, "weapon": "electron_gun"},
    ]
    pictures = []
    for other in others:
        duel = scene(own, other)
        player(duel, 1).flash = player(duel, 1).cooldown = player(duel, 1).pain = 1
        pictures.append(look(duel))
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)


def test_the_opponent_is_drawn_at_its_bearing_and_shrinks_with_distance(scene):
    empty = view(scene(right=HIDDEN))
    near, far, aside = (
        np.nonzero(changed(view(scene(right=place)), empty))
        for place in ({"x": 3.5}, {"x": 5.5}, {"x": 3.5, "y": 1.5})
    )
    assert near[1].mean() == pytest.approx(SIDE / 2, abs=1.5)
    assert aside[1].mean() == pytest.approx(SIDE / 4, abs=1.5)
    assert np.ptp(near[0]) == pytest.approx(2 * np.ptp(far[0]), abs=3)


def test_the_opponent_shows_its_side_and_what_it_does(scene):
    pictures = [view(scene(right={"x": 3, "heading": angle})) for angle in range(0, 360, 45)]
    for field, value in (("vx", 0.1), ("flash", 2), ("pain", 8), ("dead_for", DEAD_TIME)):
        duel = scene(right={"x": 3})
        player(duel, 1)[field] = value
        pictures.append(view(duel))
    player(duel, 1).dead_for = 1
    assert all_differ([*pictures, view(duel)])


def test_nearer_things_cover_farther_ones(scene):
    items = [(Item.MEDKIT, 3.5, 2.5), (Item.ARMOUR, 4.5, 2.5)]
    empty, near, both, swapped = (
        view(scene(right=HIDDEN, items=some)) for some in ([], items[:1], items, items[::-1])
    )
    medkit = changed(near, empty)
    assert np.array_equal(both[medkit], near[medkit])
    assert changed(both, near).any()
    assert np.array_equal(both, swapped)


def test_every_item_has_its_own_look_until_it_is_taken(scene):
    empty = view(scene())
    duels = [scene(items=[(kind, 3.5, 1.5)]) for kind in Item]
    assert all_differ([empty, *map(view, duels)])
    duels[0].batch.games[0].arena.items.back_at[0] = 100
    assert np.array_equal(view(duels[0]), empty)


def test_every_weapon_has_its_own_look_at_rest_and_firing(scene):
    pictures = [view(scene({"magic": True}, HIDDEN))]
    for weapon in Weapon:
        duel = scene({"weapon": weapon.name.lower()}, HIDDEN)
        pictures.append(view(duel))
        fire(duel, 0)
        pictures.append(view(duel))
    tongs = scene(HIDDEN, {"x": 1.5, "heading": 0, "weapon": "melee"})
    assert all_differ([*pictures, view(tongs, 1)])


def test_quad_damage_makes_the_weapon_shimmer(scene):
    duel, plain = scene({"quad": True}), view(scene())
    first = view(duel)
    duel.batch.games[0].tick += 3
    assert all_differ([plain, first, view(duel)])
    assert not changed(first, plain)[: ROWS // 2].any()


@pytest.mark.parametrize("weapon", ["plasma", "rocket_launcher", "electron_gun"])
def test_shots_that_cross_the_view_are_seen(scene, weapon):
    duel = scene(right={"x": 3.5, "y": 5.5, "heading": 270, "weapon": weapon})
    before = view(duel)
    fire(duel, 1, 8)
    assert changed(view(duel), before).sum() > 10


def test_an_explosion_is_seen_while_it_lasts(scene):
    duel = scene(right=HIDDEN)
    game, before = duel.batch.games[0], view(duel)
    game.blasts[1].x, game.blasts[1].y, game.blasts[1].until = 4.0, 2.5, 5
    assert changed(view(duel), before).sum() > 200
    game.tick = 5
    assert np.array_equal(view(duel), before)


def test_pain_and_death_redden_the_view(scene):
    duel = scene()
    redness = []
    for pain, dead_for in ((0, 0), (1, 0), (8, 0), (0, 5)):
        player(duel, 0).pain, player(duel, 0).dead_for = pain, dead_for
        redness.append(view(duel)[..., 0].mean() / view(duel)[..., 1].mean())
    assert redness == sorted(set(redness))


def test_each_wall_symbol_has_its_own_texture(scene):
    assert all_differ([view(scene(rows=[row.replace("#", s) for row in ROOM])) for s in "@!*#$%&'"])


def test_a_generated_arena_is_textured_by_its_number():
    env = gym.make("igroteka/Kombat-v0", obs_type="pixels", level="random").unwrapped
    first, _ = env.reset(seed=0)
    env.batch.games[0].level_index += 1
    assert changed(env.batch.look().observations[0], first).mean() > 0.1


@pytest.mark.parametrize(("panel", "field"), [(0, "health"), (1, "armour"), (2, "rounds")])
def test_a_gauge_grows_with_what_it_shows(scene, panel, field):
    duel, lights = scene(), []
    for amount in range(1, 60, 2):
        player(duel, 0)[field] = amount
        lights.append(int(np.hsplit(look(duel)[ROWS], 3)[panel].sum()))
    assert lights == sorted(set(lights))


def test_every_stun_has_its_own_emblem(scene):
    corners = [view(scene({"stun": stun.name.lower()}))[:11, :11] for stun in Stun]
    assert all_differ([corner.max(axis=-1) > 120 for corner in corners])


@pytest.mark.parametrize("stun", SIGHT_STUNS)
def test_a_stun_of_sight_spoils_both_halves(scene, stun):
    spoilt, clear = view(scene({"stun": stun}, peek=True)), view(scene(peek=True))
    for half in (slice(0, 3), slice(3, 6)):
        assert changed(spoilt[..., half], clear[..., half]).mean() > 0.1


def test_inversion_is_a_half_turn(scene):
    turned, upright = view(scene({"stun": "inversion"})), view(scene())
    assert np.array_equal(turned[BELOW_EMBLEM:], upright[::-1, ::-1][BELOW_EMBLEM:])


def test_tears_hide_what_they_hide_from_the_vector(scene):
    bearings = np.degrees(np.arctan((np.arange(SIDE) + 0.5) * 2 / SIDE - 1)) * DEGREE
    for seed in range(5):
        first, second = (
            scene({"stun": "nostalgia", "heading": angle}, seed=seed) for angle in (0, 130)
        )
        covered = np.array([behind_tears(player(first, 0), round(b)) for b in bearings])
        seen_through = changed(view(first), view(second)).any(axis=0)
        assert np.array_equal(seen_through, ~covered)


def test_a_hallucination_shows_a_phantom_where_the_rules_put_it(scene):
    for seed in range(3):
        duel = scene({"stun": "hallucination"}, HIDDEN, seed=seed)
        eye = player(duel, 0)
        ahead, right = relative(eye, eye.heading, *phantom(duel.batch.games[0].arena, eye))
        with_phantom = view(duel)
        eye.stun_key += np.uint64(1)
        column = int(SIDE / 2 * (1 + right / ahead))
        assert changed(view(duel), with_phantom)[ROWS // 2, column]


@pytest.mark.parametrize(("width", "height"), [(16, 16), (17, 31), (84, 84), (45, 16)])
@pytest.mark.parametrize("peek", [False, True])
def test_plain_python_draws_the_same_and_writes_every_byte(scene, width, height, peek):
    """Python also checks every index."""
    size = {"pixel_width": width, "pixel_height": height, "peek": peek}
    left = {"stun": SIGHT_STUNS[(width + height // 2) % 4], "weapon": "electron_gun", "quad": True}
    items = [(kind, 2.5 + kind / 3, 1.7) for kind in Item]
    duel = scene(left, {"weapon": "rocket_launcher"}, items, **size)
    duel.step(np.array([[1, 0, 0, 1, 0]] * 2))
    games, expected = duel.batch.games, look(duel)
    before = bytes_of(games).copy()
    for old in (0, 255):
        out = np.full_like(expected, old)
        write_pixels(games[0], duel.batch.world, 0, out)
        assert np.array_equal(out, expected)
    assert np.array_equal(bytes_of(games), before)


def test_a_picture_does_not_depend_on_the_one_drawn_before():
    envs = gym.make_vec("igroteka/Kombat-v0", 8, obs_type="pixels", level="random")
    envs.reset(seed=0)
    for _ in range(100):
        observations = envs.step(envs.expert_action())[0]
    assert np.array_equal(envs.set_state(envs.get_state()[::-1])[::-1], observations)


@pytest.mark.parametrize("size", [15, 513])
def test_a_size_that_the_canvas_cannot_hold_is_refused(size):
    for name in ("pixel_width", "pixel_height"):
        with pytest.raises(ValueError, match=f"{name} must be a whole number from 16 to 512"):
            gym.make("igroteka/Kombat-v0", obs_type="pixels", **{name: size})


def test_the_art_is_the_same_on_every_machine():
    tables = (atlas.TEXELS, textures.SURFACES, palette.SHADES, palette.PALETTES)
    digest = hashlib.sha256(b"".join(table.tobytes() for table in tables)).hexdigest()
    assert digest[:16] == "04c130fdfc295aac"
