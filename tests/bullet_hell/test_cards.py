"""What holds for all the built-in attacks, and for generated ones."""

import gymnasium as gym
import numpy as np
import pytest
from tests.bullet_hell.field import Field, card_file, emitter
from tests.bullet_hell.reading import read_card, read_stage

import safe_spots
from igroteka.bullet_hell.names import STAGE_NAMES
from igroteka.bullet_hell.patterns import packing
from igroteka.bullet_hell.patterns.library import CARDS
from igroteka.bullet_hell.tables import SECOND

SILENT = emitter(start=9999)
# Cards in which no bullet would reach some place near a boss who stood still.
CLOSE_QUARTERS = ["full-moon", "first-verse", "tree-of-knowledge", "river-of-fire", "new-moon"]
CLOSE_QUARTERS += ["gilded-cage"]


@pytest.fixture(scope="module")
def attacks():
    stages = {name: read_stage(name).attack for name in STAGE_NAMES}
    ordinary = {(stage, name): each for stage in stages for name, each in stages[stage].items()}
    return {name: read_card(name) for name in CARDS} | ordinary


def emitters_of(attack):
    return [*attack.emitter, *(each for group in attack.familiars for each in group.emitter)]


def test_every_attack_answers_focus_and_has_patience(attacks):
    for name, attack in attacks.items():
        assert any(each.focused or each.form for each in emitters_of(attack)), name
        assert 0 < attack.patience <= attack.seconds / 2, name


def test_focus_changes_what_every_card_and_generated_pattern_fires():
    cards = [*CARDS, *["random"] * 12]
    envs = gym.make_vec("igroteka/BulletHellDodge-v0", len(cards), frame_skip=30)
    envs.set_options(card=cards)

    def courses(focus):
        envs.reset(seed=0)
        envs.batch.games["player"]["invulnerable"] = 1
        for _ in range(8):
            envs.step(np.tile([0, focus], (len(cards), 1)))
            bullets = envs.batch.games["bullets"]
            yield np.hstack([bullets["vx"], bullets["vy"]])

    alike = np.equal(list(courses(0)), list(courses(1))).all(axis=(0, 2))
    assert np.array(cards)[alike].tolist() == []


def bends(card, difficulty):
    """What shapes a card's paths, in the terms of normal speed."""
    packer = packing.Packer()
    for each in emitters_of(card):
        packer._chain([each], difficulty)
    legs, tempo = packer.legs.array(), packing.TEMPO[difficulty]
    return np.hstack([legs["turn"], legs["curve"] / tempo, legs["fall"] / tempo**2])


def test_difficulty_changes_the_paths_of_every_card_and_not_only_their_speed(attacks):
    for name in CARDS:
        easy, normal, hard, lunatic = (bends(attacks[name], column) for column in range(4))
        for one, other in ((easy, hard), (normal, hard), (hard, lunatic)):
            assert not np.allclose(one, other, atol=1e-4), name


def test_most_bosses_move_and_most_familiars_fire(attacks):
    cards = [attacks[name] for name in CARDS]
    moving = [len(card.path) > 1 or any(card.wander) or card.chase > 0 for card in cards]
    firing = [any(group.emitter for group in card.familiars) for card in cards if card.familiars]
    assert np.mean(moving) > 0.9
    assert np.mean(firing) > 0.7


def test_a_boss_prods_a_player_who_stays_and_warns_her_for_a_second(tmp_path):
    scene = Field(tmp_path, "patience = 1\n" + SILENT, exposed=True)
    for frame in range(SECOND - 1):
        scene.run(1, direction=(3, 7)[frame // 3 % 2])  # to fidget is to stay
    assert scene.game.lasers.count == 0
    assert scene.run(1).game.lasers.count == 1
    assert not scene.run(SECOND - 1).game.over
    assert scene.run(1).game.struck


def test_she_leaves_alone_one_who_moves_on_and_a_card_need_not_have_patience(tmp_path):
    scene = Field(tmp_path, "patience = 1\n" + SILENT).run(50).run(5, direction=3).run(50)
    assert scene.game.lasers.count == 0
    assert safe_spots.stay([(card_file(tmp_path, SILENT), 100, 300)], "normal", False) == 30


def test_patience_alone_leaves_no_safe_place(tmp_path):
    card = card_file(tmp_path, "patience = 1\npath = [[32, 20], [350, 400]]\n" + SILENT)
    assert safe_spots.search([card], "easy", True, 12) == []


def test_the_search_finds_the_places_that_a_game_for_each_finds(tmp_path):
    text = emitter("spiral", every=200, spin=0.7) + emitter("aimed", every=90, radius=70)
    card = card_file(tmp_path, text)
    xs, ys = safe_spots.grid(20)
    spots = [(card, x, y) for y in ys for x in xs]
    seconds = safe_spots.stay(spots, "normal", False)
    safe = [spot for spot, lasted in zip(spots, seconds, strict=True) if lasted == 30]
    assert safe
    assert safe_spots.search([card], "normal", False, 20) == safe


def test_no_place_on_a_coarse_grid_is_safe():
    assert safe_spots.search([*CARDS, *range(8)], "normal", False, 48) == []


def test_nor_is_one_close_to_the_boss():
    places = [(x, y) for x in range(168, 217, 8) for y in range(83, 180, 8)]
    spots = [(card, *place) for card in CLOSE_QUARTERS for place in places]
    assert safe_spots.stay(spots, "lunatic", False).max() < 8
