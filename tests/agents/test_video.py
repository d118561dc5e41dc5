import io
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from igroteka_agents.media.video import seekable_mp4, write_video


def moving_square(count):
    for step in range(count):
        frame = np.full((21, 45, 3), (10, 60, 30), np.uint8)
        frame[5:9, step : step + 4] = (250, 5 * step, 0)
        yield frame


def read_gif(path):
    with Image.open(path) as gif:
        frames = ImageSequence.Iterator(gif)
        return [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in frames]


def test_a_gif_holds_the_frames_exactly():
    write_video(Path("a.gif"), moving_square(12), 20, scale=2)
    for (shown, delay), frame in zip(read_gif("a.gif"), moving_square(12), strict=True):
        assert np.array_equal(shown, np.kron(frame, np.ones((2, 2, 1), np.uint8)))
        assert delay == 50


@pytest.mark.parametrize("fps", [3, 35, 60, 200])
def test_a_gif_keeps_time_with_delays_that_browsers_honour(fps):
    frames = [frame for frame in moving_square(20) for _ in range(2)]
    write_video(Path("a.gif"), frames, fps)
    delays = [delay for _, delay in read_gif("a.gif")]
    assert sum(delays) == pytest.approx(40_000 / fps, abs=20)
    assert min(delays) >= 20
    assert len(delays) <= 20


def test_an_mp4_takes_odd_sizes():
    write_video(Path("a.mp4"), moving_square(12), 17.5)
    with av.open("a.mp4") as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
        assert container.streams.video[0].average_rate == 17.5
    assert np.shape(frames) == (12, 22, 46, 3)
    assert frames[10][6, 12, 0] > 150 > frames[0][6, 12, 0]


def test_an_mp4_follows_a_change_in_any_rows_and_its_undoing():
    plain = np.full((201, 45, 3), (10, 60, 30), np.uint8)
    frames = [plain]
    for rows in (slice(0, 20), slice(70, 90), slice(180, 201)):
        frames += [plain.copy(), plain]
        frames[-2][rows] = 220, 40, 90
    write_video(Path("a.mp4"), frames, 10)
    with av.open("a.mp4") as container:
        for shown, frame in zip(container.decode(video=0), frames, strict=True):
            errors = shown.to_ndarray(format="rgb24")[:200, :44] - frame[:200, :44].astype(int)
            assert np.abs(errors).mean(axis=(1, 2)).max() < 30  # of the worst row


@pytest.mark.parametrize("mostly_still", [False, True])
def test_a_pages_video_shows_each_frame_at_its_number(mostly_still):
    numbers = [0, 29, 30, 31, 90]
    video = seekable_mp4(zip(numbers, moving_square(5), strict=True), 15, mostly_still)
    with av.open(io.BytesIO(video)) as container:
        assert [15 * frame.time for frame in container.decode(video=0)] == pytest.approx(numbers)
        assert container.duration / av.time_base == pytest.approx(91 / 15, abs=0.01)


@pytest.mark.parametrize("file", ["a.gif", "a.mp4"])
def test_an_interrupted_write_keeps_the_old_file(file):
    def frames():
        yield from moving_square(5)
        raise KeyboardInterrupt

    Path(file).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_video(Path(file), frames(), 20)
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_a_gif_stays_exact_when_its_first_colours_come_back():
    red, green, moved = (np.zeros((8, 8, 3), np.uint8) for _ in range(3))
    red[:4, :, 0] = green[:4, :, 1] = moved[:5, :, 0] = 255
    frames = [red, moved, green, red, moved]
    write_video(Path("a.gif"), frames, 2)
    assert np.array_equal([shown for shown, _ in read_gif("a.gif")], frames)
