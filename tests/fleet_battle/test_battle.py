"""Each rule in a battle that can be worked out on paper."""

import random

import numpy as np
import pytest
from scipy import stats
from tests.fleet_battle import reference

from igroteka.engine.records import blank_array
from igroteka.fleet_battle import simulate
from igroteka.fleet_battle.catalogue import CATALOGUE, SHIP_NAMES
from igroteka.fleet_battle.rules import battle
from igroteka.fleet_battle.simulator.arena import Arena
from igroteka.fleet_battle.simulator.scenario import read_scenario
from igroteka.fleet_battle.state import Log


def unit(attack, shield, armour, **more):
    return {"attack": attack, "shield": shield, "armour": armour, **more}


WALL = unit(0, 0, 10**9)


def scenario(attacker, defender, resources=0, mission="attack", **units):
    """A side is one fleet's counts, or a list of them."""
    sides = [[{"units": fleet} for fleet in np.ravel([side])] for side in (attacker, defender)]
    sides[0][0]["mission"] = mission
    return {
        "units": units,
        "attacker": sides[0],
        "defender": sides[1],
        "planet": {"resources": resources},
    }


def report(*sides, **more):
    return simulate(scenario(*sides, **more), 1, report=True)["report"]


def duel(a, b, **more):
    return report({"a": 1}, {"b": 1}, a=a, b=b, **more)


def column(report, side, key):
    return [totals[side][key] for totals in report["rounds"]]


def test_the_shield_absorbs_what_it_can_and_is_restored_each_round():
    fought = duel(unit(50, 0, 1), unit(0, 20, 100))
    assert column(fought, "attacker", "absorbed") == [20] * 4
    assert column(fought, "attacker", "damage") == [30, 30, 30, 10]
    assert fought["result"] == "attacker_wins"


def test_weak_shots_add_up_within_a_round_and_never_bounce():
    fought = report({"a": 1000}, {"b": 1}, a=unit(1, 0, 1), b=unit(0, 999, 3))
    assert column(fought, "attacker", "damage") == [1, 1, 1]


def test_piercing_leaves_the_shield_alone():
    fought = duel(unit(50, 0, 1, pierces_shield=True), unit(0, 1000, 100))
    assert column(fought, "attacker", "damage") == [50, 50]
    assert column(fought, "attacker", "absorbed") == [0, 0]


@pytest.mark.parametrize(("armour", "result"), [(80, "attacker_wins"), (80.001, "draw")])
def test_a_battle_has_eight_rounds_and_nothing_explodes_early(armour, result):
    fought = duel(unit(10, 0, 1), unit(0, 0, armour))
    assert (len(fought["rounds"]), fought["result"]) == (8, result)


def test_a_unit_at_no_armour_still_fires_and_if_all_die_the_defender_wins():
    fought = duel(unit(10, 0, 10, cargo=99), unit(10, 0, 10), resources=100)
    assert (fought["result"], len(fought["rounds"]), fought["plunder"]) == ("defender_wins", 1, 0)


def test_a_unit_at_no_armour_can_still_be_hit():
    result = simulate(scenario({"a": 2}, {"b": 2}, a=unit(10, 0, 1), b=unit(0, 0, 1)), 20_000)
    assert result["rounds"] == pytest.approx(1.5, abs=0.015)  # both pick one target half the time


def test_a_unit_with_no_attack_does_not_shoot_but_is_shot():
    fought = duel(unit(0, 0, 10, rapid_fire={"b": 100}), unit(10, 0, 10))
    assert (column(fought, "attacker", "shots"), fought["result"]) == ([0], "defender_wins")


def test_regeneration_restores_a_share_of_full_armour_but_not_the_dead():
    assert len(duel(unit(40, 0, 1), unit(0, 0, 100, regeneration=0.2))["rounds"]) == 4
    assert duel(unit(40, 0, 1), unit(0, 0, 100, regeneration=0.4))["result"] == "draw"
    assert len(duel(unit(100, 0, 1), unit(0, 0, 100, regeneration=1))["rounds"]) == 1


def test_regeneration_stops_at_full_armour():
    a = unit(0, 0, 1, abilities=[{"damage": 101}, {"shield": -100}])  # 1, and then 101
    assert len(duel(a, unit(0, 100, 100, regeneration=1))["rounds"]) == 2


def test_decimal_numbers_are_exact():
    assert len(duel(unit(0.1, 0, 1), unit(0, 0, 0.3))["rounds"]) == 3


def targets(fought, round_=1):
    comments = fought["fleets"]["attacker"][0]["comments"]
    return [
        line.split(" hits ")[1].split(":")[0] for line in comments if f"round {round_}:" in line
    ]


def test_a_priority_target_takes_all_shots_until_its_shield_is_down_in_every_round():
    units = {"a": unit(10, 0, 1), "guard": unit(0, 30, 999, priority=True), "wall": WALL}
    fought = report({"a": 5}, [{"wall": 10**5}, {"guard": 1}], **units)
    assert targets(fought, 1) == targets(fought, 8) == ["guard"] * 3 + ["wall"] * 2


def test_a_priority_target_also_drops_off_when_its_armour_is_gone():
    guard = unit(0, 30, 20, priority=True)
    units = {"a": unit(10, 0, 1, pierces_shield=True), "guard": guard, "wall": WALL}
    assert (
        targets(report({"a": 4}, {"wall": 10**5, "guard": 1}, **units))
        == ["guard"] * 2 + ["wall"] * 2
    )


def test_a_priority_unit_with_no_shield_is_not_listed():
    units = {"a": unit(1, 0, 1), "guard": unit(0, 0, 99, priority=True), "wall": WALL}
    assert targets(report({"a": 4}, {"wall": 10**5, "guard": 1}, **units)) == ["wall"] * 4


def test_an_ability_follows_its_own_units_volley_once_a_round():
    a = unit(1, 0, 1, rapid_fire={"b": 3}, abilities=[{"damage": 7}])
    fought = report({"a": 20}, {"b": 1}, a=a, b=WALL)
    assert column(fought, "attacker", "abilities") == [20] * 8
    marks = "".join(
        "A" if "ability" in line else "s" for line in fought["fleets"]["attacker"][0]["comments"]
    )
    assert marks.startswith("s")
    assert "AA" not in marks
    assert "ssA" in marks


def test_an_abilitys_damage_meets_the_shield_and_needs_no_attack():
    fought = duel(unit(0, 0, 1, abilities=[{"damage": 50}]), unit(0, 20, 60))
    assert column(fought, "attacker", "damage") == [30, 30]


@pytest.mark.parametrize("jammed", ["attacker", "defender"])
def test_a_change_of_attack_acts_from_the_next_round_stacks_and_stops_at_zero(jammed):
    pair = unit(50, 0, 1), WALL | {"abilities": [{"attack": -20}]}
    fought = duel(*(pair if jammed == "attacker" else pair[::-1]))
    assert column(fought, jammed, "damage") == [50, 30, 10, 0, 0, 0, 0, 0]


def test_a_change_of_shield_does_too():
    fought = duel(unit(60, 0, 1, abilities=[{"shield": -20}]), unit(0, 50, 10**6))
    assert column(fought, "attacker", "absorbed") == [50, 30, 10, 0, 0, 0, 0, 0]


def test_a_side_fires_fleet_by_fleet_in_the_catalogues_order():
    units = {"first": unit(10, 0, 1), "second": unit(10, 0, 1), "b": unit(0, 15, 10**6)}
    fought = report([{"second": 1, "first": 1}, {"first": 1}], {"b": 1}, **units)
    main, ally = (fleet["comments"] for fleet in fought["fleets"]["attacker"])
    assert main[:2] == [
        "round 1: first hits b: 10 to the shield, 0 to the armour",
        "round 1: second hits b: 5 to the shield, 5 to the armour",
    ]
    assert ally[0] == "round 1: first hits b: 0 to the shield, 10 to the armour"


@pytest.mark.parametrize(("resources", "plunder"), [(101, 50), (1000, 60)])
def test_the_main_fleets_survivors_plunder_up_to_half(resources, plunder):
    units = {"a": unit(10, 0, 100, cargo=30), "bait": unit(0, 1, 1, priority=True, cargo=500)}
    sides = [{"a": 2, "bait": 1}, {"a": 50}], {"b": 1}
    assert report(*sides, resources=resources, b=unit(5, 0, 1), **units)["plunder"] == plunder


@pytest.mark.parametrize("mission", ["infect", "destroy_planet", "destroy_moon"])
def test_only_a_victorious_main_fleet_carries_out_its_mission(mission):
    units = {"able": unit(10, 0, 9, missions=[mission], cargo=5), "plain": unit(10, 0, 9)}
    more = {"mission": mission, "resources": 100, "b": unit(0, 0, 1), "wall": WALL, **units}
    assert report({"able": 1}, {"b": 1}, **more)["mission_done"]
    assert not report([{"plain": 1}, {"able": 1}], {"b": 1}, **more)["mission_done"]
    drawn = report({"able": 1}, {"wall": 1}, **more)
    assert (drawn["mission_done"], drawn["plunder"]) == (False, 0)


def test_a_fleet_keeps_at_most_500_comments():
    fought = report([{"a": 100}, {"a": 1}], {"b": 1}, a=unit(1, 0, 1), b=WALL)
    kept = [(len(fleet["comments"]), fleet["omitted"]) for fleet in fought["fleets"]["attacker"]]
    assert kept == [(500, 300), (8, 0)]
    assert column(fought, "attacker", "shots") == [101] * 8


def shots_of(battles, *sides, **units):
    arena = Arena(read_scenario(scenario(*sides, **units)))
    return arena.fight(np.arange(battles, dtype=np.uint64))


@pytest.mark.parametrize(("foes", "stop"), [({"b": 1}, 1 / 5), ({"b": 1, "c": 3}, 1 / 20 + 3 / 4)])
def test_volleys_are_geometric_by_the_kind_just_hit(foes, stop):
    units = {
        "a": unit(1, 0, 1, rapid_fire={"b": 5}),
        "b": unit(99, 0, 9999),
        "c": unit(99, 0, 9999),
    }
    volleys = shots_of(50_000, {"a": 1}, foes, **units)[0]["shots"] - sum(foes.values())
    exact = stats.geom(stop)
    expected = 50_000 * np.append(exact.pmf(np.arange(1, 6)), exact.sf(5))
    assert stats.chisquare(np.bincount(np.minimum(volleys, 6))[1:], expected).pvalue > 0.001


def test_targets_are_uniform_over_all_units_of_all_fleets():
    units = {"a": unit(9, 0, 1), "b": unit(9, 0, 1), "c": unit(9, 0, 1), "d": unit(9, 0, 1)}
    survivors = shots_of(60_000, {"a": 1}, [{"b": 1, "c": 2}, {"d": 3}], **units)[1]
    killed = 60_000 * np.array([1, 2, 3]) - survivors[:, 1, 1:].sum(axis=0)
    assert stats.chisquare(killed, [10_000, 20_000, 30_000]).pvalue > 0.001


MIXED = [
    (
        [
            {"spore": 4, "bomber": 1, "hauler": 2, "bulwark": 2},
            {"cruiser": 1, "sapper": 2, "jammer": 2},
        ],
        [{"battleship": 1, "turret": 10, "ion_gun": 2, "dome": 1}, {"lancer": 4, "dart": 6}],
    ),
    ([{"dart": 25, "jammer": 3, "bulwark": 1}], [{"corvette": 3, "cannon": 1}, {"sapper": 2}]),
    ([{"worldbreaker": 1, "spore": 3}], [{"cruiser": 2, "bulwark": 3, "sapper": 2, "jammer": 2}]),
]


@pytest.mark.parametrize("sides", MIXED)
def test_the_plain_reference_agrees(sides):
    dice, runs = random.Random(1), 1500
    plain = [reference.battle(CATALOGUE, *sides, dice) for _ in range(runs)]
    result = simulate(scenario(*sides), 100_000)
    samples = {result["rounds"]: [rounds for _, _, rounds in plain]}
    pairs = [*samples.items(), (result["defender_wins"], [not left for left, _, _ in plain])]
    for s, side in enumerate(("attacker", "defender")):
        for name, mean in result["survivors"][side].items():
            pairs.append((mean, [sum(ship.name == name for ship in each[s]) for each in plain]))
    for mean, sample in pairs:
        assert np.mean(sample) == pytest.approx(mean, abs=4 * np.std(sample) / runs**0.5 + 0.004)


@pytest.mark.parametrize("sides", MIXED)
def test_a_report_changes_nothing_and_plain_python_fights_the_same_battle(sides):
    arena = Arena(read_scenario(scenario(*sides)))
    for key in np.arange(5, dtype=np.uint64):
        runs, survivors = arena.fight(np.array([key]))
        logged = arena.fight(np.array([key]), blank_array(Log, 1))
        assert (runs == logged[0]).all()
        assert (survivors == logged[1]).all()
        for army, counts in zip(arena._armies, arena._scenario.counts, strict=True):
            battle.enrol(army, arena._kinds, counts)
        assert battle.fight(*arena._armies, arena._kinds, key, [], 0) == tuple(runs[0])[:3]


def test_the_catalogue_uses_every_mechanic():
    units = CATALOGUE.values()
    abilities = [ability for each in units for ability in each.abilities]
    assert len(SHIP_NAMES) >= 10
    assert sum(each.defence for each in units) >= 4
    for key in ("rapid_fire", "priority", "pierces_shield", "regeneration", "cargo"):
        assert any(getattr(each, key) for each in units)
    assert any(each.attack == 0 for each in units)
    assert all(
        any(getattr(each, key) for each in abilities) for key in ("damage", "attack", "shield")
    )
    assert {mission for each in units for mission in each.missions} == {1, 2, 3}
