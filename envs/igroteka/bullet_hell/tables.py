"""The game's numbers. Lengths are in pixels, times in frames, the clock in minutes from 23:00."""

import numpy as np

SECOND = 60

# The field

WIDTH, HEIGHT = 384, 448
LEFT_WALL, RIGHT_WALL, TOP_WALL, BOTTOM_WALL = 8.0, 376.0, 16.0, 432.0  # of the player's centre
START_X, START_Y = 192.0, 384.0
BOSS_X, BOSS_Y = 192.0, 112.0

MAX_BULLETS = 1536
MAX_LASERS = 256
MAX_ENEMIES = 96
MAX_SHOTS = 128
MAX_ITEMS = 512

_DIAGONAL = 0.7071067811865476
STEP_X = np.array([0, 0, _DIAGONAL, 1, _DIAGONAL, 0, -_DIAGONAL, -1, -_DIAGONAL])  # by direction
STEP_Y = np.array([0, -1, -_DIAGONAL, 0, _DIAGONAL, 1, _DIAGONAL, 0, -_DIAGONAL])

# Boxes, by their sides

BULLET_SIDES = np.array([4, 4, 4, 4, 5, 6, 6, 6, 6, 6, 6, 7, 8, 10, 12, 24], np.float64)
BODY_SIDES = np.array([0, 16, 12, 28], np.float64)  # by `Role`: what hurts the player
TARGET_SIDES = np.array([0, 28, 22, 48], np.float64)  # and what a shot hits
HATCHING = 8  # a new bullet is harmless for so long
LASER_GRAZE_PERIOD = 6

STAYING = 16.0  # a player who goes no further from a place, across or down, stays there

DODGE_FRAMES = 30 * SECOND

# Power, lives and bombs

POWER_LEVELS = np.array([8, 24, 48, 80, 128])
FULL_POWER = 128
BIG_POWER = 8
POWER_LOST = 16
SMALL_POWER_DROPPED = 5  # with one large item

MAX_LIVES = 9  # eight spare ones
MAX_BOMBS = 8
FRESH_BOMBS = 3
FRAMES_OUT = 60
FRAMES_INVULNERABLE = 240
BOMB_AFTERGLOW = 50  # protection after a bomb has ended
LAST_SPELL_BOMBS = 2
MOST_ORBS_LOST = 500

NO_EXTEND = 2**31
EXTENDS = np.array([100, 250, 500, 800, 1100, NO_EXTEND])  # point items
EXTRA_EXTENDS = np.array([200, 666, NO_EXTEND])

# Items

ITEM_RISE, ITEM_GRAVITY, ITEM_FALL = -2.2, 0.03, 3.0
ITEM_PULL = 10.0  # the speed of an item that flies to the player

# The youkai gauge, in hundredths of a percent; the human side is negative

PERCENT = 100
GAUGE_NEUTRAL = 20 * PERCENT
GAUGE_PER_KILL = 200
GAUGE_PER_FAMILIAR = 300  # towards 0
GAUGE_PER_ORB = 5
GAUGE_DRIFT = 10  # a frame, towards 0
IDLE_FRAMES = 30  # with no shot and no change of form, before it drifts

# Time orbs, besides those of familiars and their master

DAMAGE_PER_ORB = 8.0
ORBS_PER_GRAZE = 6
ORBS_PER_KILL = 12
ORBS_PER_FAMILIAR_SHOT = 2
ORBS_PER_CAPTURE = 150
FAMILIAR_BURST = 32.0  # a familiar that dies with its master turns bullets this near into orbs

# Score

POINT_VALUES = np.array([60_000, 100_000, 200_000, 300_000, 300_000])  # by `Difficulty`
CLEAR_BONUSES = np.array([100, 150, 200, 250, 250, 300, 350, 400, 666]) * 100_000  # by `Stage`
DIFFICULTY_PERCENTS = np.array([50, 100, 120, 150, 200])
LIVES_PERCENTS = np.array([100, 100, 100, 100, 50, 20, 10, 5, 5, 5])  # by the lives at the start
BONUS_PER_ORB = 8_000
MAX_SPELL_BONUS = 99_999_990
POINTS_PER_DAMAGE = 10

# The night

HALF_HOUR = 30
DAWN = 12 * HALF_HOUR
EARLIEST_STARTS = np.array([0, 1, 2, 3, 3, 4, 5, 5, 0]) * HALF_HOUR  # by `Stage`
QUOTAS = np.array(  # by `Difficulty` and `Stage`
    [
        [2000, 6500, 7500, 9999, 7500, 9999, 0, 0, 0],
        [2500, 7200, 8500, 9999, 8500, 9999, 0, 0, 0],
        [2700, 7200, 8800, 9999, 8500, 9999, 0, 0, 0],
        [3000, 7200, 8800, 9999, 8500, 9999, 0, 0, 0],
        [0, 0, 0, 0, 0, 0, 0, 0, 0],
    ]
)

ENTRANCE_FRAMES = 90
TALLY_FRAMES = 180
