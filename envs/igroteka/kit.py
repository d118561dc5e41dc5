"""All that the author of a game imports. `docs/guide/own-game.md` describes it."""

from igroteka.engine.chance import below, fraction, noise, random_below, random_fraction
from igroteka.engine.compiler import compiled, inlined
from igroteka.engine.declaration import Scene
from igroteka.engine.expanding import hides_nothing
from igroteka.engine.observation import Bounds, Cells, Members, Observation, Table
from igroteka.engine.options import Choice, Flag, Integer, Number, Numbers, Option, Options
from igroteka.engine.primitives import clear, copy_record, double, wide
from igroteka.engine.records import Labels, Record, Records, Shape, blank_array
from igroteka.engine.state import LEFT, RIGHT, DuelState, GameState, TurnState
from igroteka.engine.task import Task
from igroteka.viewer.guide import Guide
from igroteka.viewer.screen import Frame, Keys, Screen

__all__ = [
    "LEFT",
    "RIGHT",
    "Bounds",
    "Cells",
    "Choice",
    "DuelState",
    "Flag",
    "Frame",
    "GameState",
    "Guide",
    "Integer",
    "Keys",
    "Labels",
    "Members",
    "Number",
    "Numbers",
    "Observation",
    "Option",
    "Options",
    "Record",
    "Records",
    "Scene",
    "Screen",
    "Shape",
    "Table",
    "Task",
    "TurnState",
    "below",
    "blank_array",
    "clear",
    "compiled",
    "copy_record",
    "double",
    "fraction",
    "hides_nothing",
    "inlined",
    "noise",
    "random_below",
    "random_fraction",
    "wide",
]
