import gymnasium as gym
import numpy as np
import pytest

import igroteka
from igroteka.fleet_battle.catalogue import CATALOGUE, NAMES, SHIP_NAMES, pack
from igroteka.fleet_battle.games import Order
from igroteka.fleet_battle.render import facts, layout, lettering, planet
from igroteka.fleet_battle.render.space import Formation
from igroteka.fleet_battle.rules.raid import TREASURY
from igroteka.viewer.screen import Keys

EVERY_KIND = {"ships": dict.fromkeys(SHIP_NAMES, 15), "defenders": dict.fromkeys(NAMES, 12)}
EASY_PREY = {"defenders": {"hauler": 1}, "resources": 200_000}
HUGE = {"attack": 999_999_999_999.5, "shield": 88_888, "cost": 10**11 - 1, "cargo": 888_888}
MONSTERS = {
    "dome": HUGE,
    "hauler": HUGE,
    "dart": {
        "attack": 0.001,
        "regeneration": 0.5,
        "priority": True,
        "missions": ["infect", "destroy_planet"],
        "rapid_fire": dict(zip(NAMES, [2.5, 10_000, 888, 2] * 4, strict=True)),
        "abilities": [{"damage": 1e12, "attack": -1e12, "shield": 123_456.789}] * 4,
    },
}


class Player:
    """A person at a task's screen."""

    def __init__(self, env, scene):
        env.reset(seed=0, options=scene)
        self.env, self.screen, self.game = env, env.display.screen, env.batch.games[0]
        self.screen.follow(self.game)

    def press(self, keys):
        action = self.screen.act(self.game, Keys(keys.split()))
        if action is not None:
            self.results = self.env.step(action)
            self.screen.follow(self.game)
        return action

    def sees(self):
        return self.screen.draw(self.game)


def raider(units=None, **scene):
    return Player(gym.make("igroteka/FleetBattle-v0", units=units or {}).unwrapped, scene)


def duellists(units=None, **scene):
    options = {"units": units or {}, "autoreset_mode": "Disabled"}
    return Player(igroteka.two_player_vec("igroteka/FleetDuel-v0", 1, **options), scene)


@pytest.fixture
def read(monkeypatch):
    """The text on a player's screen, in which nothing may be cut off or overlap."""
    texts, taken = [], np.zeros((layout.HEIGHT, layout.WIDTH), bool)
    set_line, print_line = lettering._line, lettering._print

    def checked(frame, lit, x, y, colour):
        area = taken[y : y + lit.shape[0], x : x + lit.shape[1]]
        assert min(x, y) >= 0, texts[-1]
        assert area.shape == lit.shape, texts[-1]
        assert not area.any(), texts[-1]
        area[:] = True
        print_line(frame, lit, x, y, colour)

    def text_of(player):
        texts.clear()
        taken[:] = False
        with monkeypatch.context() as patch:
            patch.setattr(
                lettering, "_line", lambda *line: texts.append(line[0]) or set_line(*line)
            )
            patch.setattr(lettering, "_print", checked)
            player.sees()
        return " ".join(texts)

    return text_of


def shares(**given):
    return [given.get(name, 0) for name in SHIP_NAMES]


def test_a_person_makes_up_an_action_and_sees_the_battle_round_by_round():
    player = raider(defenders={"dart": 30})
    assert player.press("right down 3 down 4 backspace up 3 up right up left right") is None
    assert player.press("space").tolist() == [*shares(dart=1, hauler=3), 0, Order.ATTACK]
    frames = [hash(frame.tobytes()) for frame in player.screen.film(player.game)]
    assert len(set(frames)) > 6 * player.screen.text(player.game).count("Round")
    assert frames[-1] == hash(player.sees().tobytes())


def test_the_result_stays_until_a_key_and_can_be_called_back(read):
    player = raider(ships={"cruiser": 5}, **EASY_PREY)
    player.press("space")
    assert "Victory Your survivors' holds are full. Plunder +16,000" in read(player)
    assert player.press("space") is None
    assert "Turn 2 of 16" in read(player)
    player.press("b")
    assert "Victory" in read(player)
    assert player.press("2 space")[0] == 2


@pytest.mark.parametrize(
    ("order", "scene", "told"),
    [
        (Order.INFECT, {"ships": {"spore": 9}, **EASY_PREY}, "it will pay 6,000 a turn"),
        (Order.INFECT, {"ships": {"dart": 9}, **EASY_PREY}, "No survivor of yours could infect"),
        (Order.DESTROY, {"ships": {"worldbreaker": 4}, **EASY_PREY}, "You took half"),
        (Order.DESTROY, {"ships": {"dart": 2}, "defenders": {"cannon": 9}}, "Defeat"),
        (Order.ATTACK, {"ships": {"dart": 2}, "defenders": {"dome": 1}}, "A draw"),
    ],
)
def test_the_account_of_a_battle_adds_up_to_the_reward(read, order, scene, told):
    player = raider(**scene)
    player.press(f"up {order.value} space")
    assert told in read(player)
    assert read(player).endswith(f"In all {lettering.signed(round(player.results[1] * TREASURY))}")


def test_a_card_has_a_ships_figures_and_counters_as_amended(read):
    usual, amended = raider(), raider({"dart": {"attack": 150, "rapid_fire": {"dome": 7.5}}})
    assert "Dart Attack 100 Shield 10 Armour 400 Cost 4,000 Cargo 400" in read(usual)
    assert "Rapid fire from: corvette x6 ◆" in read(usual)
    assert "Dart Attack 150" in read(amended)
    assert "dome x7.5" in read(amended)


def test_tab_goes_through_the_foes_units_and_changes_no_action(read):
    player = raider(defenders={"lancer": 9, "dome": 4})
    for card in ("Lancer Attack 220", "Dome Attack 0", "Dart Attack 100"):
        player.press("tab")
        assert card in read(player)
    assert player.press("tab h space").tolist() == [*shares(), 0, Order.ATTACK]


def test_rapid_fire_is_read_back_as_the_catalogue_has_it():
    kinds = pack(CATALOGUE)
    for shooter, unit in enumerate(CATALOGUE.values()):
        for target, name in enumerate(NAMES):
            assert facts.match(kinds, shooter, target).rapid_fire == unit.rapid_fire.get(name, 1)


@pytest.mark.parametrize(
    ("ship", "stopped"), [("dart", True), ("lancer", False), ("bomber", False)]
)
def test_the_shots_to_kill_are_just_enough_in_a_battle(ship, stopped):
    met = facts.match(pack(CATALOGUE), NAMES.index(ship), NAMES.index("cruiser"))
    assert met.stopped == stopped
    for count in (met.shots - 1, met.shots):
        player = raider(ships={ship: count}, defenders={"cruiser": 1})
        player.press("space")
        assert ("Round 2" in player.screen.text(player.game)) == (count < met.shots)


def test_a_person_is_warned_of_an_order_that_cannot_work(read):
    player = raider()
    player.press("1 up 2")
    assert "Fee 40,000, but no ship of yours can" in read(player)
    player = raider(treasury=50_000)
    player.press("up 3")
    assert "too dear" in read(player)


def test_the_plan_shows_nothing_of_the_true_planet():
    player = raider()
    before = player.sees()
    player.game.planet.forces[:], player.game.planet.resources = 3, 1
    assert np.array_equal(player.sees(), before)


def test_two_people_buy_in_turn_and_the_second_sees_nothing_of_the_first():
    frames = []
    for key in ("1", "4"):
        players = duellists()
        assert players.press(f"{key} down 2 space") is None
        frames.append(players.sees())
    assert np.array_equal(*frames)
    assert players.press("3 space").tolist() == [shares(dart=4, hauler=2), shares(dart=3)]


def test_a_duel_names_who_gained_a_battle_and_who_won(read):
    players = duellists(left=dict.fromkeys(SHIP_NAMES, 13))
    for _ in range(5):
        for keys in ("up 4 space", "down 4"):
            players.press(keys)
            assert "right buys" in read(players)
        players.press("space")
        assert "Left gains 160,000" in read(players)
    assert "Left wins the duel In 5 battles it destroyed 800,000 more" in read(players)


@pytest.mark.parametrize("units", [{}, MONSTERS])
def test_every_card_and_a_crowded_result_fit(read, units):
    player = raider(units, treasury=10**12, resources=10**12, **EVERY_KIND)
    for key in ["down", "3", "down", "up", "up", "up", "up", "h", *["tab"] * len(NAMES)]:
        player.press(key)
        assert "Space: go" in read(player)
        assert units or "..." not in read(player)
    player.press("space")
    assert "In all" in read(player)


@pytest.mark.parametrize("defenders", [{"dome": 200}, {"dart": 200}, EVERY_KIND["defenders"]])
def test_each_unit_has_its_own_place_and_defences_stand_on_the_planet(defenders):
    forces = np.zeros((2, 2, len(NAMES)), int)
    forces[0, :, 0], forces[1, 0] = (180, 20), [defenders.get(name, 0) for name in NAMES]
    places = Formation(forces, planet.Globe(0)).standing(forces)
    taken = np.zeros((layout.HEIGHT, layout.WIDTH), int)
    for *_, kind, _, x, y, size in places:
        taken[y - size // 2 :, x - size // 2 :][:size, :size] += 1
        away = np.hypot(x - planet.CENTRE[0], y - planet.CENTRE[1])
        assert (away < planet.RADIUS) == CATALOGUE[NAMES[kind]].defence
    assert (len(places), taken.max()) == (forces.sum(), 1)
    assert taken[layout.SKY_TOP : layout.PANEL_TOP].sum() == sum(place.size**2 for place in places)


@pytest.mark.parametrize(
    ("value", "room", "text"),
    [(1_250_000, 9, "1,250,000"), (1_250_000, 5, "1.25M"), (999_999, 4, "1e6"), (2e15, 4, "2e15")],
)
def test_a_figure_is_shortened_to_fit(value, room, text):
    assert lettering.figure(value, room) == text
