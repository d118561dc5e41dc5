import numpy as np
import pytest
from tests.bullet_hell.field import Field, emitter

LEGS = "[[emitter.then]]\nafter = 5\nturn = 90\n[[emitter.then]]\nafter = 5\nspeed = 1\n"


@pytest.mark.parametrize("speed", [0.1, 3])
@pytest.mark.parametrize("frames", [3, 8, 14])
def test_bullet_speed_multiplies_every_leg(tmp_path, speed, frames):
    text = emitter("ring", count=4, speed=0.4, acceleration=0.01, start=0) + LEGS
    usual, changed = (Field(tmp_path, text, speed=each).run(frames) for each in (1, speed))
    assert usual.count > 0
    assert changed.vx == pytest.approx(usual.vx * speed, abs=1e-3)
    assert changed.vy == pytest.approx(usual.vy * speed, abs=1e-3)


@pytest.mark.parametrize("rate", [0.5, 1.5, 8])
def test_bullet_rate_fires_the_same_volleys_sooner(tmp_path, rate):
    text = emitter("ring", count=1, speed=0.1, every="[3, 3, 3, 3]", spin=2, start=0)
    usual = Field(tmp_path, text).run(int(24 * rate) + 1)
    changed = Field(tmp_path, text, rate=rate).run(25)
    assert usual.count > 3
    assert changed.headings == pytest.approx(usual.headings)


def test_a_burst_keeps_its_aim_at_any_rate(tmp_path):
    keys = {"every": "[4, 4, 4, 4]", "burst": 5, "rest": 500, "jitter": 90, "start": 0}
    field = Field(tmp_path, emitter("ring", count=1, speed=0.1, **keys), rate=1.7).run(30)
    assert (field.count, len(np.unique(field.headings))) == (5, 1)
