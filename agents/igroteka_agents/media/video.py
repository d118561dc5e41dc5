"""Writing frames to a GIF or an MP4 as they come, so that memory does not grow with length."""

import contextlib
import io
import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from igroteka.support.extras import require
from igroteka_agents.envs import Frame
from igroteka_agents.storage.writing import GIF_MARK, MP4_MARK, picture_write

SUFFIXES = (".gif", ".mp4")

Numbered = tuple[int, Frame]  # a frame and its time, counted in frames

_REPEATABLE = "cpu-independent=1"  # else x264's AVX-512 code reads stale memory
# At most 0.8 Mbit a second, which keeps half a minute in a page under 5 MB. With no frames out of
# order and a key frame every 60, any frame is soon reached.
_MOVING = {
    "preset": "faster",
    "crf": "21",
    "maxrate": "800k",
    "bufsize": "1600k",
    "x264-params": f"bframes=0:keyint=60:{_REPEATABLE}",
}
# Pictures that mostly stand still are small at a fixed quality and with little search for motion,
# in under half of the time. Key frames cost them many bytes, so they have fewer.
_STILL = {
    "preset": "superfast",
    "qp": "23",
    "threads": "1",
    "x264-params": f"bframes=0:keyint=120:scenecut=0:subme=0:weightp=0:{_REPEATABLE}",
}
_STRIP = 80  # rows of pixels that are converted together; an even number
_BT601 = 6  # FFmpeg's number for the colours that it converts to; a browser would guess by size
_HUNDREDTH = Fraction(1, 100)
_SHORTEST_DELAY = 2  # hundredths of a second; browsers stretch a GIF's shorter delays to 10
_LONGEST_DELAY = 2**15


def require_video() -> None:
    for library in ("av", "PIL"):
        require(library, "render")


def write_video(path: Path, frames: Iterable[Frame], fps: float, scale: int = 1) -> None:
    frames = (magnified(frame, scale) for frame in frames)
    with picture_write(path) as file:
        if path.suffix.lower() == ".gif":
            _write_gif(file, frames, fps)
            file.seek(-1, io.SEEK_END)  # onto the trailer
            file.write(GIF_MARK)
        else:
            _write_mp4(file, enumerate(frames), fps)
            file.seek(0, io.SEEK_END)
            file.write(MP4_MARK)


def seekable_mp4(frames: Iterable[Numbered], fps: float, mostly_still: bool) -> bytes:
    """A frame stays on show until the number of the next one."""
    _write_mp4(file := io.BytesIO(), iter(frames), fps, _STILL if mostly_still else _MOVING)
    return file.getvalue()


def magnified(frame: Frame, scale: int) -> Frame:
    return frame.repeat(scale, axis=0).repeat(scale, axis=1) if scale > 1 else frame


@contextlib.contextmanager
def _container(file: BinaryIO, kind: str) -> Iterator[Any]:
    """After a failed write, closing fails too, and its error would hide the cause."""
    import av

    container = av.open(file, "w", format=kind)
    try:
        yield container
    except BaseException:
        with contextlib.suppress(av.FFmpegError):
            container.close()
        raise
    container.close()


def _write_gif(file: BinaryIO, frames: Iterator[Frame], fps: float) -> None:
    """Pillow would hold every frame until the end."""
    import av

    first, now, alpha, shared = next(frames), 0, 255, None
    with _container(file, "gif") as container:
        stream: Any = container.add_stream("gif", rate=1 / _HUNDREDTH)
        stream.height, stream.width, stream.pix_fmt = *first.shape[:2], "pal8"
        for frame, delay in _held_frames(itertools.chain([first], frames), fps):
            indices, colours = _quantised(frame)
            # With the first frame's palette FFmpeg stores only the indices that changed, which
            # is wrong after a frame with another. A lower alpha makes all later ones differ.
            shared = colours if shared is None else shared
            alpha = alpha if np.array_equal(colours, shared) else 254
            indexed: Any = indices, np.insert(colours, 0, alpha, axis=1)
            picture = av.VideoFrame.from_ndarray(indexed, format="pal8")
            picture.pts, picture.time_base, now = now, _HUNDREDTH, now + delay
            for packet in stream.encode(picture):
                packet.duration = delay
                container.mux(packet)


def _quantised(frame: Frame) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Exactly, if it has at most 256 colours; else speed matters more."""
    from PIL import Image

    image = Image.fromarray(frame)
    exact = image.getcolors() is not None
    image = image.quantize(
        method=Image.Quantize.MAXCOVERAGE if exact else Image.Quantize.FASTOCTREE
    )
    return np.asarray(image), np.resize(np.array(image.getpalette(), np.uint8), (256, 3))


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


def _write_mp4(
    file: BinaryIO, frames: Iterator[Numbered], fps: float, options: dict[str, str] | None = None
) -> None:
    first = next(frames)
    height, width = (side + side % 2 for side in first[1].shape[:2])  # yuv420p needs even sides
    planes = _Planes(height, width)
    with _container(file, "mp4") as container:
        stream: Any = container.add_stream("h264", Fraction(fps).limit_denominator(1000), options)
        stream.codec_context.colorspace = _BT601
        stream.height, stream.width = height, width
        stream.pix_fmt = "yuv420p"  # the one that every player shows
        for number, frame in itertools.chain([first], frames):
            planes.paint(frame)
            planes.picture.pts = number
            container.mux(stream.encode(planes.picture))
        container.mux(stream.encode())


class _Planes:
    """A picture in yuv420p. Only strips that change are converted: a third of a battle's frame."""

    def __init__(self, height: int, width: int) -> None:
        import av

        self.picture = av.VideoFrame(width, height, "yuv420p")
        self._converter = av.video.reformatter.VideoReformatter()
        self._strip = av.VideoFrame(width, _STRIP, "rgb24")  # a new size would restart it
        self._painted: dict[int, bytes] = {}  # by the strip's top

    def paint(self, frame: Frame) -> None:
        for top in range(0, len(frame), _STRIP):
            rows = frame[top : top + _STRIP]
            if (pixels := rows.tobytes()) != self._painted.get(top):
                self._painted[top] = pixels
                self._convert(rows, top)

    def _convert(self, rows: Frame, top: int) -> None:
        """`AREA` takes a colour from its own four pixels alone, so strips leave no seams."""
        strip = _bytes_of(self._strip.planes[0])
        strip[:] = 0
        strip[: len(rows), : rows[0].size] = rows.reshape(len(rows), -1)
        converted = self._converter.reformat(self._strip, format="yuv420p", interpolation="AREA")
        for whole, part in zip(self.picture.planes, converted.planes, strict=True):
            area = _bytes_of(whole)[top * part.height // _STRIP :][: part.height, : part.width]
            area[:] = _bytes_of(part)[: len(area), : part.width]


def _bytes_of(plane: Any) -> NDArray[np.uint8]:
    return np.frombuffer(plane, np.uint8).reshape(plane.height, plane.line_size)
