"""Read a video with PyAV. Needs the video extra."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from unhole.errors import UnholeError
from unhole.images import Edit, Picture
from unhole.images.picture import as_displayed, as_stored
from unhole.video import check_frame, planes
from unhole.video.frames import Film, Frame

# Playlists are not among them: they would have FFmpeg open other files and addresses.
DEMUXERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,yuv4mpegpipe,gif,apng,webp_anim"
COVER = Disposition.attached_pic | Disposition.timed_thumbnails
SHORTFALL = 0.25  # seconds, beyond two frames, by which a file may end before its header says
# EXIF's orientation, by the signs of a, b, c and d in the display matrix.
ORIENTATIONS = {(-1, 0, 0, 1): 2, (-1, 0, 0, -1): 3, (1, 0, 0, -1): 4, (0, 1, 1, 0): 5, (0, 1, -1, 0): 6}
ORIENTATIONS |= {(0, -1, -1, 0): 7, (0, -1, 1, 0): 8}


class Decoded(Frame):
    def __init__(self, frame: av.VideoFrame, orientation: int, time: float, duration: float) -> None:
        self.frame, self.orientation, self.time, self.duration = frame, orientation, time, duration

    def picture(self) -> Picture:
        pixels = as_displayed(planes.to_pixels(self.frame), self.orientation)
        return Picture.of(np.ascontiguousarray(pixels), lossless=False)

    def change(self, edit: Edit) -> None:
        stored = (np.ascontiguousarray(as_stored(part, self.orientation)) for part in (edit.pixels, edit.changed))
        planes.put_pixels(self.frame, *stored)


class Video(Film):
    def __init__(self, path: Path, max_pixels: int) -> None:
        self.path, self.lost = path, []
        with self.open() as container:
            streams = [stream for stream in container.streams.video if not stream.disposition & COVER]
            if not streams:
                raise UnholeError("it holds no video")
            stream = streams[0]
            if stream.cctx is None:
                raise UnholeError("there is no decoder for its video")
            check_frame(stream.cctx.width, stream.cctx.height, max_pixels)
            self.index, self.codec = stream.index, stream.cctx.codec.canonical_name
            self.rate = fraction(stream.guessed_rate or stream.average_rate or 25)
            self._survey(container)
        with self.open() as container:
            if (first := next(self._decoded(container), None)) is None:
                raise UnholeError("it holds no frames")
        check_frame(first.width, first.height, max_pixels)
        self.exact = self.exact and not first.interlaced_frame
        turn = first.side_data.get("DISPLAYMATRIX")
        self.matrix = None if turn is None else np.frombuffer(bytes(turn), np.int32).tolist()
        self.first = first.reformat(format=planes.planar(first.format))

    def open(self) -> InputContainer:
        options = {"format_whitelist": DEMUXERS, "protocol_whitelist": "file"}
        return av.open(str(self.path.absolute()), container_options=options)

    def frames(self) -> Iterator[Decoded]:
        signs = np.rint(np.take(self.matrix or [0] * 9, [0, 1, 3, 4]) / max(1, *np.abs((self.matrix or [1])[:5])))
        orientation = ORIENTATIONS.get(tuple(signs.astype(int)), 1)
        origin = last = None
        with self.open() as container:
            tick = fraction(container.streams[self.index].time_base)
            usual = max(1, round(1 / (self.rate * tick)))
            for frame in self._decoded(container):
                if (frame.width, frame.height) != (self.first.width, self.first.height):
                    raise UnholeError(f"its frames change size, to {frame.width}×{frame.height}")
                stamp = frame.dts if container.format.name == "avi" else frame.best_effort_timestamp  # AVI has no other
                if stamp is None or (last is not None and stamp <= last):
                    stamp = 0 if last is None else last + (usual if stamp is None else 1)
                origin, last = stamp if origin is None else origin, stamp
                time, duration = float((stamp - origin) * tick), frame.duration or usual
                if frame.is_corrupt or frame.decode_error_flags:
                    raise UnholeError(f"it is damaged at {time:.2f} seconds")
                frame = frame.reformat(format=self.first.format.name)
                frame.pts, frame.duration, frame.time_base = stamp, duration, tick
                yield Decoded(frame, orientation, time, float(duration * tick))

    def _decoded(self, container: InputContainer) -> Iterator[av.VideoFrame]:
        stream = next(stream for stream in container.streams.video if stream.index == self.index)
        if self.codec == "vp9" and stream.metadata.get("alpha_mode", stream.metadata.get("ALPHA_MODE")) == "1":
            decoder = av.CodecContext.create("libvpx-vp9", "r")  # FFmpeg's own leaves the alpha out
            return (frame for packet in container.demux(stream) for frame in decoder.decode(packet))
        return container.decode(stream)

    def _survey(self, container: InputContainer) -> None:
        """Count the frames and their bytes, and refuse a file that is cut short before any work is spent on it."""
        self.count, self.bytes, end = 0, 0, 0.0
        for packet in container.demux():
            if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
            if packet.size and packet.stream_index == self.index:
                if packet.is_corrupt:
                    raise UnholeError(f"it is damaged or cut short at {end:.2f} seconds")
                self.count, self.bytes = self.count + (not packet.is_discard), self.bytes + packet.size
        self.exact = container.format.name.startswith(("mov", "matroska"))
        promised = (container.duration or 0) / av.time_base + min(container.start_time or 0, 0) / av.time_base
        if container.format.name == "avi":  # whose duration FFmpeg scales to the size of the file
            promised = float(container.streams[self.index].frames * container.streams[self.index].time_base)
        if container.duration_estimation_method == "stream" and end < promised - SHORTFALL - 2 / self.rate:
            raise UnholeError(f"it is cut short: it ends at {end:.2f} of {promised:.2f} seconds")


def fraction(value: "av.AVRational | int") -> Fraction:
    return Fraction(value.numerator, value.denominator)
