"""Cards and stages that users write: good, bad and wild."""

import hashlib
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from tests.bullet_hell.field import card_file, emitter
from tests.bullet_hell.reading import read_card, read_stage

from igroteka.bullet_hell.patterns import library, schema
from igroteka.bullet_hell.patterns.rows import title_of
from igroteka.bullet_hell.tables import MAX_BULLETS, MAX_ENEMIES, MAX_LASERS

DATA = Path(__file__).with_name("data")
DODGE, GAME = "igroteka/BulletHellDodge-v0", "igroteka/BulletHell-v0"


def play_out(env, seed=0):
    env.reset(seed=seed)
    while not (result := env.step(env.unwrapped.expert_action()))[2]:
        pass
    return result[4]["stats"]


def test_a_card_and_a_stage_of_version_1_are_played():
    assert play_out(gym.make(GAME, mode="spell", card=DATA / "card-1.toml"))["captures"] == 1
    stats = play_out(gym.make(GAME, stage=DATA / "stage-1.toml"))
    assert (stats["cleared"], stats["captures"]) == (1, 1)


@pytest.mark.parametrize(
    ("options", "focus", "digest"),
    [
        ({"stage": DATA / "chance-stage-1.toml"}, 0, "cd5abd0df9d6dfc8"),
        (
            {"mode": "spell", "card": DATA / "chance-card-1.toml", "difficulty": "hard"},
            1,
            "baa86b266999a99e",
        ),
    ],
)
def test_their_seeded_play_outlasts_changes_to_the_built_in_files(options, focus, digest):
    envs, played = gym.make_vec(GAME, 4, frame_skip=20, **options), hashlib.sha256()
    envs.reset(seed=0)
    games = envs.batch.games
    for _ in range(40):
        games["player"]["invulnerable"] = 99
        rewards = envs.step(np.tile([0, focus, 1, 0], (4, 1)))[1]
        for array in (rewards, games["bullets"]["x"], games["bullets"]["y"]):
            played.update(array.tobytes())
    assert played.hexdigest()[:16] == digest


def test_a_card_reads_the_same_however_it_was_saved(tmp_path):
    text = (DATA / "card-1.toml").read_text()
    typed = text.replace('"ring"', '"Ring"').replace('"dart"', '" DART"').replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "card.toml").write_bytes(typed.encode(encoding))
        assert read_card(str(tmp_path / "card.toml")) == read_card(str(DATA / "card-1.toml"))


def nested(depth):
    then = "[]"
    for _ in range(depth):
        split = f'{{shape = "ring", count = 200, then = {then}}}'
        then = f"{{after = 1, repeat = true, split = {split}}}"
    return emitter("ring", count=200, every=1, then=then)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (emitter(every=0), "emitter.0.every: input should be greater than or equal to 1, not 0"),
        (emitter(speed="nan"), "emitter.0.speed: input should be a finite number"),
        (emitter(speed="inf"), "emitter.0.speed: input should be a finite number"),
        (emitter(count=10**9), "emitter.0.count: input should be less than or equal to 256"),
        (emitter(count=2.5), "emitter.0.count: input should be a valid integer"),
        (emitter(count=[1, 2]), "emitter.0.count: needs one number, or four"),
        (emitter(sped=2), "emitter.0: unknown key 'sped' (did you mean 'speed'?)"),
        (emitter("rign"), "emitter.0.shape: must be one of ring, fan"),
        (emitter(colour='"gren"'), "(did you mean 'green'?)"),
        (emitter(then="[{turn = 5}]"), "emitter.0.then.0: needs either `after` or `bounce"),
        (emitter(then="[{after = 0}]"), "emitter.0.then.0.after: input should be greater"),
        (emitter(end_speed=1), "emitter.0: `end_speed` needs an entry of `then`"),
        (emitter(curve=1, then="[{bounce = true}]"), "must fly straight"),
        (emitter(width=5), "emitter.0: `width` is only for a laser"),
        (emitter("laser", warning=0), "emitter.0.warning: input should be greater"),
        (emitter(focused="{every = 5}"), "emitter.0.focused: unknown key 'every'"),
        (emitter(focused="{speed = 99}"), "emitter.0.focused.speed: input should be less"),
        (emitter(focused="{count = 2}", form='"human"'), "takes `form` or `focused`, not both"),
        (emitter(then='[{after = 1, split = {shape = "ring", focused = {}}}]'), "no `focused`"),
        ("patience = -1\n" + emitter(), "patience: input should be greater"),
        (nested(4), "emitter.0: splits may go 3 deep, not 4"),
        ("path = [[1, 2, 0]]\n" + emitter(), "path.0: a point's frames must be"),
        ("version = 2\n" + emitter(), "version: this release reads 1, not 2"),
        ("[[emitter]]\ncount = 3", "emitter.0.shape is missing"),
        ("health = 9", "there is no `emitter`"),
        ("speed = = 2", "is not valid TOML"),
    ],
)
def test_a_bad_card_is_refused_with_the_file_the_key_and_the_cause(tmp_path, text, complaint):
    file = card_file(tmp_path, text)
    with pytest.raises(ValueError, match=re.escape(complaint)) as caught:
        gym.make(DODGE, card=file)
    assert str(caught.value).startswith(file)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('fairy = "scout"', 'fairy = "scuot"', "part.0.waves.0.fairy: nothing is called 'scuot'"),
        ('"rings", ', '"ring", ', "part.0.attacks: nothing is called 'ring' (did you mean"),
        ("at = 1,", "at = 7,", "part.0: the wave at 7 s goes on past"),
        ("power = 1", "orb = 1", "must be one of power"),
    ],
)
def test_a_bad_stage_is_refused(tmp_path, old, new, complaint):
    file = card_file(tmp_path, (DATA / "stage-1.toml").read_text().replace(old, new))
    with pytest.raises(ValueError, match=re.escape(complaint)):
        gym.make(GAME, stage=file)


def run_unhurt(card, steps):
    envs = gym.make_vec(DODGE, 1, card=card, difficulty="lunatic")
    envs.reset(seed=0)
    game = envs.batch.games[0]
    game.player.invulnerable = 1
    for _ in range(steps):
        assert envs.step(envs.expert_action())[0] in envs.observation_space
    assert np.isfinite(game.bullets.x[: game.bullets.count]).all()
    return game


def test_at_a_full_pool_the_newcomers_are_dropped(tmp_path):
    text = nested(3) + emitter("laser", count=256, every=1, duration=999)
    game = run_unhurt(card_file(tmp_path, text + "[[familiars]]\ncount = 32\nevery = 1\n"), 20)
    assert (game.peak_bullets, game.lasers.count) == (MAX_BULLETS, MAX_LASERS)
    assert game.enemy_top == MAX_ENEMIES
    assert game.refused > 0


def test_a_short_stage_cannot_ask_for_millions_of_rows(tmp_path):
    then = ", ".join(["{after = 1}"] * 8)
    emitters = ", ".join([f'{{shape = "ring", then = [{then}]}}'] * 16)
    names = [f"a{i}" for i in range(9)]
    text = "".join(f"[attack.{name}]\nemitter = [{emitters}]\n" for name in names)
    text += f"[[part]]\nattacks = {names}\n" * 16
    with pytest.raises(ValueError, match=r"has 20,880 shooters, .* and the limit is 20,000"):
        read_stage(card_file(tmp_path, text))


def test_nor_can_a_card(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "MOST_PIECES", 8)
    assert read_card(card_file(tmp_path, nested(3))).pieces == 8
    with pytest.raises(ValueError, match="has 9 shooters, "):
        read_card(card_file(tmp_path, nested(3) + "[[familiars]]\ncount = 1\n"))


def test_a_file_name_that_is_not_unicode_makes_a_title():
    packer = library.StagePacker()
    packer.card("caf\udce9.toml", schema.Card.model_validate({"emitter": {"shape": "ring"}}))
    assert title_of(packer.attacks.array()[-1]) == "caf?"


def test_the_manual_describes_every_key():
    page = (Path(__file__).parents[2] / "docs" / "games" / "patterns.md").read_text()
    models = (schema.Emitter, schema.Change, schema.Familiars, schema.Fairy, schema.Card)
    models += (schema.Focused, schema.Wave, schema.Part, schema.StageFile)
    assert [key for model in models for key in model.model_fields if f"`{key}`" not in page] == []
