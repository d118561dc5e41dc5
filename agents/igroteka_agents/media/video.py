"""Writing frames to a GIF or an MP4 as they come, so that memory does not grow with length."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from igroteka_agents.envs import BadValue, Frame, require
from igroteka_agents.storage.writing import atomic_write, check_writable

_LIBRARIES = {".gif": "PIL", ".mp4": "av"}
_SHORTEST_DELAY = 2  # hundredths of a second; browsers stretch a GIF's shorter delays to 10
_LONGEST_DELAY = 2**15


def check_video(path: Path) -> None:
    """Fail at once if `write_video` would."""
    if path.suffix.lower() not in _LIBRARIES:
        raise BadValue(f"{path}: a video's name must end in {' or '.join(_LIBRARIES)}")
    require(_LIBRARIES[path.suffix.lower()], "render")
    check_writable(path)


def write_video(path: Path, frames: Iterable[Frame], fps: float, scale: int = 1) -> None:
    check_video(path)
    write = _write_gif if path.suffix.lower() == ".gif" else _write_mp4
    if scale > 1:
        frames = (frame.repeat(scale, axis=0).repeat(scale, axis=1) for frame in frames)
    with atomic_write(path) as file:
        write(file, iter(frames), fps)


def _write_gif(file: BinaryIO, frames: Iterator[Frame], fps: float) -> None:
    """Pillow's own `save_all` would hold every frame until the end."""
    from PIL import GifImagePlugin, Image

    shown = None
    for frame, delay in _held_frames(frames, fps):
        rows, columns = _changed_region(shown, frame)
        patch = Image.fromarray(frame[rows, columns])
        exact = patch.getcolors() is not None  # it has at most 256; else speed matters more
        patch = patch.quantize(
            method=Image.Quantize.MAXCOVERAGE if exact else Image.Quantize.FASTOCTREE
        )
        if shown is None:
            file.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0})[0])
        corner = (columns.start, rows.start)
        file.writelines(
            GifImagePlugin.getdata(patch, corner, duration=10 * delay, include_color_table=True)
        )
        shown = frame
    file.write(b";")  # the format's trailer


def _held_frames(frames: Iterator[Frame], fps: float) -> Iterator[tuple[Frame, int]]:
    """Frames with their delays in hundredths of a second, less the repeated and the too brief."""
    held, since, count = next(frames), 0, 1
    for frame in frames:
        delay = round(100 * count / fps) - since
        if delay >= _LONGEST_DELAY or (delay >= _SHORTEST_DELAY and (frame != held).any()):
            yield held, delay
            held, since = frame, since + delay
        count += 1
    yield held, max(round(100 * count / fps) - since, _SHORTEST_DELAY)


def _changed_region(before: Frame | None, after: Frame) -> tuple[slice, slice]:
    height, width, channels = after.shape
    if before is None or not (changed := (before != after).reshape(height, -1)).any():
        return slice(0, height), slice(0, width)
    rows = np.flatnonzero(changed.any(axis=1)).tolist()
    columns = (np.flatnonzero(changed.any(axis=0)) // channels).tolist()
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def _write_mp4(file: BinaryIO, frames: Iterator[Frame], fps: float) -> None:
    import av

    first = next(frames)
    height, width = first.shape[:2]
    padding = ((0, height % 2), (0, width % 2), (0, 0))  # yuv420p needs even sides
    with av.open(file, "w", format="mp4") as container:
        stream: Any = container.add_stream("h264", rate=Fraction(fps).limit_denominator(1000))
        stream.height, stream.width = height + height % 2, width + width % 2
        stream.pix_fmt = "yuv420p"  # the one that every player shows
        for frame in itertools.chain([first], frames):
            picture = av.VideoFrame.from_ndarray(np.pad(frame, padding), format="rgb24")
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
