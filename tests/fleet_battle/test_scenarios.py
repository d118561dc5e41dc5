import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from tests.abilities import needs_proc

import igroteka
from igroteka.fleet_battle import simulate
from igroteka.fleet_battle.simulator.scenario import read_scenario
from igroteka_agents.cli import main

STORED = Path(__file__).with_name("data") / "scenario-1.toml"
CLEAN = """
[units.space_wasp]
attack = 50
shield = 10
armour = 400
rapid_fire = { ion_gun = 2 }
[[attacker]]
mission = "destroy_planet"
units = { space_wasp = 1000, battleship = 2 }
[[defender]]
units = { ion_gun = 300 }
"""
TYPED = """
[units."Space Wasp"]
Attack = 50
shield = 10.0
Armor = 400
"rapid fire" = { "Ion Gun" = 2 }
[attacker]
mission = "Destroy Planet"
units = { "SPACE-wasp" = 1e3, " Battle Ship" = 2 }
[[Defender]]
units = { IonGun = 300 }
"""


def saved(folder, text, encoding="utf-8"):
    (folder / "battle.toml").write_bytes(text.encode(encoding))
    return folder / "battle.toml"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_scenario_as_a_person_types_it_reads_as_a_clean_one(tmp_path, encoding):
    clean = simulate(saved(tmp_path, CLEAN), 20)
    assert simulate(saved(tmp_path, TYPED.replace("\n", "\r\n"), encoding), 20) == clean


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (
            "battleship",
            "batleship",
            "attacker.0.units: unknown unit 'batleship' (did you mean 'battl",
        ),
        (
            "{ ion_gun = 2 }",
            "{ ion_gum = 2 }",
            "units.space_wasp.rapid_fire: unknown unit 'ion_gum'",
        ),
        ("= 300", "= -3", "defender.0.units.ion_gun: input should be greater than or equal to 0"),
        ("= 300", "= 2.5", "defender.0.units.ion_gun: must be a whole number, not 2.5"),
        ("= 300", "= 1.000", "1.000 could be 1 or 1000"),
        ("= 300", "= 1,000", "write a thousand as 1000"),
        ("ion_gun = 300", "ion gun = 300", "put a name with a space in quotes"),
        ("[[attacker]]", "[units.cruser]\nattack = 1\n[[attacker]]", "did you mean 'cruiser'"),
        ("= 300", "= true", "defender.0.units.ion_gun: input should be a valid integer"),
        ("= 300", "= 0", "the defender's side is empty"),
        ("= 300", "= 10_000_001", "the defender has 10,000,001 units, and the limit is 10,000,000"),
        ("= 300", "= 1" + "0" * 30, "and the limit is 10,000,000"),
        ("[[defender]]", "[[defender]]\nunits = {}\n" * 16 + "[[defender]]", "17 fleets"),
        ("ion_gun = 2 }", "ion_gun = 10_001 }", "less than or equal to 10000"),
        ("armour = 400", "armour = 0", "units.space_wasp: armour: input should be greater"),
        ("armour = 400", "armor = nan", "armour: input should be a finite number"),
        ("armour = 400", "", "units.space_wasp: armour is missing"),
        ("shield = 10", "shield = 10\nsheild = 1", "unknown key 'sheild' (did you mean 'shield'?)"),
        ("battleship = 2", "battleship = 2, Battleship = 1", "battleship is given twice"),
        ("battleship", "turret", "turret is a defence"),
        ("destroy_planet", "destroy", "attacker.0.mission: must be one of attack, infect"),
        ("[units.", "version = 2\n[units.", "version: this release reads 1, not 2"),
    ],
)
def test_a_bad_scenario_is_refused_with_the_cause(tmp_path, old, new, complaint):
    file = saved(tmp_path, CLEAN.replace(old, new))
    with pytest.raises(ValueError, match=re.escape(complaint)) as caught:
        simulate(file)
    assert str(caught.value).startswith(f"{file}: ")


def test_a_battle_of_too_many_shots_is_refused(tmp_path):
    text = CLEAN.replace("ion_gun = 2 }", "ion_gun = 10_000 }").replace("= 1000,", "= 1e6,")
    with pytest.raises(ValueError, match=r"about 8.0e\+10 shots"):
        simulate(saved(tmp_path, text))


@pytest.mark.parametrize("priority", [True, False])
def test_so_is_one_whose_volleys_grow_long_later(priority):
    units = {
        "gun": {"attack": 1, "shield": 0, "armour": 1, "rapid_fire": {"rock": 10_000}},
        "rock": {"attack": 0, "shield": 10**12, "armour": 1, "priority": priority},
    }
    sides = {
        "attacker": {"units": {"gun": 10**7}},
        "defender": {"units": {"rock": 1, "hauler": 99}},
    }
    with pytest.raises(ValueError, match="and the limit is 1e"):
        read_scenario({"units": units, **sides})


def test_so_is_one_whose_guns_the_enemy_loads():
    units = {
        "gun": {"attack": 0, "shield": 0, "armour": 1, "rapid_fire": {"rock": 10_000}},
        "rock": {"attack": 0, "shield": 10**12, "armour": 1, "abilities": {"attack": 1}},
    }
    tables = {"units": units, "attacker": {"units": {"gun": 10**6}}}
    with pytest.raises(ValueError, match=r"about 8.0e\+10 shots"):
        read_scenario(tables | {"defender": {"units": {"rock": 10**6}}})
    few = read_scenario(tables | {"defender": {"units": {"rock": 1}}})
    assert few.expected_shots() == pytest.approx(8 * 8 * 10_000)  # it loads a gun in each round


def test_thousands_of_units_are_read_without_a_hang():
    units = {f"u{i}": {"attack": i, "shield": 0, "armour": 1} for i in range(10_000)}
    fleet, began = {"units": {"U 9999": 1}}, time.process_time()
    scenario = read_scenario({"units": units, "attacker": fleet, "defender": fleet})
    assert scenario.units["u9999"].attack == 9999
    assert time.process_time() - began < 5  # a twentieth of that is usual


def test_a_line_break_in_a_name_does_not_break_the_complaint():
    with pytest.raises(ValueError, match=re.escape(r"attacker.units.a\nb: input should be")):
        read_scenario({"attacker": {"units": {"a\nb": -1}}})


def test_a_whole_unit_replaces_the_catalogues_and_a_part_amends_it():
    units = read_scenario(STORED).units
    assert (units["cruiser"].armour, len(units["cruiser"].abilities)) == (3500, 1)
    own = {"Cruiser": {"attack": 1, "shield": 2, "armour": 3}, "spore": {"attack": 1}}
    own["corvette"] = {"rapid_fire": {"Cruiser": 2}}
    fleet = {"units": {"cruiser": 1, "spore": 1, "corvette": 1}}
    units = read_scenario({"units": own, "attacker": fleet, "defender": fleet}).units
    assert (units["cruiser"].abilities, units["spore"].missions) == ([], [1])
    assert units["corvette"].rapid_fire.keys() > {"dart", "cruiser"}


def test_the_result_depends_on_the_seed_and_not_on_the_threads():
    results = [simulate(STORED, 20_000, 1, threads=threads) for threads in (1, 3)]
    assert results[0] == results[1] != igroteka.fleet_battle.simulate(STORED, 20_000, 2)
    assert (
        simulate(STORED, 20_000, 1, report=True)
        == results[0] | simulate(STORED, 1, 1, report=True) | results[0]
    )


def test_totals_do_not_overflow_at_the_limits():
    giant = {"attack": 10**12, "shield": 0, "armour": 10**12, "cargo": 10**11, "cost": 10**11}
    scenario = {
        "units": {"giant": giant, "speck": giant | {"attack": 0}},
        "attacker": {"units": {"giant": 10**7}},
        "defender": {"units": {"speck": 10**5}},
        "planet": {"resources": 10**18},
    }
    result = simulate(scenario, 2, report=True)
    assert (result["plunder"], result["lost_value"]["defender"]) == (5e17, 1e16)
    assert result["report"]["rounds"][0]["attacker"]["damage"] == pytest.approx(1e17)


MEMORY = """
from igroteka.fleet_battle import simulate
def peak(count):
    fleet = {"units": {"dart": count, "jammer": 1, "bulwark": 1}}
    simulate({"attacker": fleet, "defender": fleet}, 3)
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
idle = peak(1)
print(peak(10**6) - idle)
"""


@needs_proc
def test_a_million_units_a_side_take_under_200_mb():
    simulate(STORED, 1)  # compiling in the child would raise its idle peak
    assert 30 < float(subprocess.check_output([sys.executable, "-c", MEMORY])) < 200


@pytest.mark.parametrize("example", ["skirmish", "siege", "own-units", "armada"])
def test_the_command_fights_the_examples(example):
    result = json.loads(
        CliRunner().invoke(main, ["battle", example, "--runs", "9", "--json"]).stdout
    )
    assert result["attacker_wins"] + result["defender_wins"] + result["draws"] == pytest.approx(1)
    assert 1 <= result["rounds"] <= 8
    assert result["survivors"].keys() == {"attacker", "defender"}


def test_the_command_prints_odds_and_a_report_or_one_line(tmp_path):
    printed = CliRunner().invoke(main, ["battle", str(saved(tmp_path, CLEAN)), "--report"]).stdout
    for part in ("attacker wins", "95% interval", "Round 1", "space_wasp hits ion_gun", "not kept"):
        assert part in printed
    refused = CliRunner().invoke(main, ["battle", str(saved(tmp_path, "[[attacker]]"))])
    assert (refused.exit_code, refused.stderr.count("\n")) == (2, 1)
