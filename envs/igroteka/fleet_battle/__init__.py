"""Fleet battles by the combat rules of XCraft: a simulator, and two tasks built on it."""

from igroteka.fleet_battle.simulator.runs import simulate

__all__ = ["simulate"]
