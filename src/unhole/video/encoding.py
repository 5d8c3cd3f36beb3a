"""Write a video with PyAV: the frames in the source's codec and colours, and its other streams copied."""

import contextlib
import io
import itertools
import math
import os
import struct
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Stream
from av.video.frame import PictureType

from unhole.errors import UnholeError
from unhole.images.metadata.text import are_plain
from unhole.video import CONTAINERS, Writing
from unhole.video.decoding import COVER, Video, fraction
from unhole.video.frames import Film, Frame
from unhole.video.planes import to_pixels

ENCODERS = {"h264": "libx264", "hevc": "libx265", "vp9": "libvpx-vp9", "av1": "libsvtav1", "prores": "prores_ks"}
EXACT = "ffv1", "rawvideo", "huffyuv", "ffvhuff", "utvideo", "magicyuv", "png", "qtrle", "v210"  # sources' codecs
PRORES = "apco", "apcs", "apcn", "apch", "ap4h", "ap4x"  # the tags of its profiles, in order
COLOURS = "color_range", "color_primaries", "color_trc", "colorspace"
BT709 = LIMITED = 1  # FFmpeg's numbers for that matrix and that range
STALE = "encoder", "duration", "bps", "number_of_", "_statistics_"  # how tags about the old encoding start


@contextlib.contextmanager
def writer(film: Film, file: IO[bytes], suffix: str, settings: Writing) -> Iterator[Callable[[Frame], None]]:
    assert isinstance(film, Video)
    kind = CONTAINERS[suffix]
    with film.open() as source, av.open(file, "w", kind, container_options=_muxing(kind, source)) as target:
        video = _add_video(target, film, source.streams[film.index], settings)
        others = _Others(film, source, target)
        target.metadata.update(_tags(source.metadata, film))
        if chapters := source.chapters():
            target.set_chapters(chapters)
            film.lost += ["the chapters"] * (kind in ("avi", "mpegts"))
        target.start_encoding()
        durations: dict[int, int] = {}

        def encode(frame: av.VideoFrame | None) -> None:
            for packet in video.encode(frame):
                packet.duration = durations.pop(packet.pts, packet.duration)  # or the last frame's would be guessed
                others.copy_until(_time(packet))
                target.mux(packet)

        def add(decoded: Any) -> None:
            frame = decoded.frame.reformat(format=video.cctx.pix_fmt, **_conversion(film, video))
            frame.pict_type = PictureType.NONE  # the encoder would obey the source's
            scale = fraction(frame.time_base) / fraction(video.cctx.time_base)
            durations[round(frame.pts * scale)] = max(1, round(frame.duration * scale))
            encode(frame)

        yield add
        encode(None)
        others.copy_until(math.inf)


def _muxing(kind: str, source: InputContainer) -> dict[str, str]:
    """Keys such as a phone's need a box of their own in MP4, which then takes the place of the usual one."""
    own_keys = kind in ("mp4", "mov") and any("." in key for key in source.metadata)
    return (
        {"movflags": "use_metadata_tags"} if own_keys else {"avoid_negative_ts": "disabled"} if kind == "webm" else {}
    )


def _conversion(film: Video, video: Any) -> dict[str, int]:
    """For an RGB source that is stored as YUV."""
    needed = film.first.format.is_rgb and not video.cctx.format.is_rgb
    return {"dst_colorspace": BT709, "dst_color_range": LIMITED} if needed else {}


def _add_video(target: OutputContainer, film: Video, source: Any, settings: Writing) -> Any:
    first = film.first
    name, form, exact = _choice(target, film, settings)
    stream: Any = target.add_stream(name, film.rate)
    context = stream.cctx
    context.width, context.height, context.pix_fmt = first.width, first.height, form
    context.time_base = stream.time_base = 1 / film.rate if target.format.name == "avi" else source.time_base
    context.thread_type, context.bit_rate = "AUTO", 0
    context.options = _options(name, film, source, None if exact else _crf(film, settings))
    for colour in COLOURS:
        setattr(context, colour, getattr(first, colour))
    context.chroma_sample_location = first.chroma_location
    if _conversion(film, stream):
        context.colorspace, context.color_range = BT709, LIMITED
    if aspect := source.display_aspect_ratio:
        context.sample_aspect_ratio = fraction(aspect) * first.height / first.width
    if first.interlaced_frame and name == "libx264":
        context.options["flags"], context.field_order = "+ildct+ilme", source.cctx.field_order
    if target.format.name == "avi":  # which cannot tell the order of frames that are stored out of it
        context.max_b_frames = 0
    if name == "libx265" and target.format.name in ("mp4", "mov"):
        context.codec_tag = "hvc1"  # Apple's players refuse the other
    if film.matrix:
        stream.set_display_matrix(film.matrix)
        film.lost += ["the rotation"] * (target.format.name in ("avi", "mpegts"))
    stream.metadata.update(_tags(source.metadata, film))
    stream.disposition = source.disposition
    if _has_alpha(first.format.name) and not _has_alpha(form) and np.invert(to_pixels(first)[..., -1]).any():
        film.lost.append("the transparency")
    if av.VideoFormat(form).components[0].bits < first.format.components[0].bits:
        film.lost.append("some of the bit depth")
    side = {kind.name for kind in first.side_data} | source.cctx.coded_side_data.keys()
    film.lost += ["Dolby Vision's metadata"] * bool(side & {"DOVI_METADATA", "dovi_conf"})
    film.lost += ["the 360° or stereo tags"] * bool(side & {"spherical", "stereo_3d"})
    return stream


def _choice(target: OutputContainer, film: Video, settings: Writing) -> tuple[str, str, bool]:
    """The encoder, its pixel format, and whether it is to lose nothing."""
    own, kind = film.first.format, target.format.name
    exact = settings.lossless or (film.codec in EXACT and settings.crf is None)
    usual = ["libvpx-vp9", "libsvtav1"] if kind == "webm" else ["libx264", "libx265"]
    names = [ENCODERS.get(film.codec, usual[0]), *usual]
    if exact:
        names = ["ffv1"] * (kind in ("matroska", "avi") and film.codec not in ENCODERS) + names + ["ffv1"]
        names = [name for name in names if name not in ("libsvtav1", "prores_ks")]
    elif settings.crf is not None:
        names = [name for name in names if name != "prores_ks"]
    odd = film.first.width % 2 or film.first.height % 2
    forms = [{"gbrp": "bgr0", "gbrap": "bgra"}.get(own.name, own.name), own.name]  # FFV1 takes only the first
    if not settings.lossless:
        depth = "10le" if own.components[0].bits > 8 else ""
        nearest = [f"yuva444p{depth}", "yuva420p"] * _has_alpha(own.name) + [f"yuv444p{depth}"] * bool(odd or depth)
        forms = forms * (exact or not own.is_rgb) + nearest + [f"yuv420p{depth}", "yuv420p", "yuv444p"]
    for form, name in itertools.product(forms, names):
        if name not in av.codecs_available or name not in (usual if kind == "mpegts" else target.supported_codecs):
            continue
        x26x = name.startswith("libx26")
        if _has_alpha(form) and (x26x or (name == "libvpx-vp9" and kind not in ("webm", "matroska"))):
            continue
        if x26x and odd and "42" in form:  # they need whole chroma samples
            continue
        if form in [one.name for one in av.Codec(name, "w").video_formats or ()]:
            return name, form, exact
    raise UnholeError(f"this kind of file cannot hold {own.name} frames without loss; a .mkv can")


def _has_alpha(form: str) -> bool:
    return any(part.is_alpha for part in av.VideoFormat(form).components)


def _crf(film: Video, settings: Writing) -> int:
    """On x264's scale: finer for a source that spends more bits on a pixel."""
    if settings.crf is not None:
        return settings.crf
    bits = 8 * max(film.bytes, 1) / (max(film.count, 1) * film.first.width * film.first.height)
    return min(max(round(16 - 2.5 * math.log2(bits / 0.1)), 10), 21)


def _options(name: str, film: Video, source: Any, crf: int | None) -> dict[str, str]:
    """A crf of None asks for no loss."""
    if name == "libx264":
        return {"preset": "veryfast"} | ({"qp": "0"} if crf is None else {"crf": str(crf)})
    if name == "libx265":
        quality = "lossless=1" if crf is None else f"crf={crf}"
        return {"preset": "veryfast", "x265-params": ":".join(["log-level=none", quality, *_mastering(film.first)])}
    if name == "libvpx-vp9":
        return {"cpu-used": "4", "row-mt": "1"} | ({"lossless": "1"} if crf is None else {"crf": str(crf)})
    if name == "libsvtav1":
        os.environ.setdefault("SVT_LOG", "1")  # or else it prints its settings
        return {"preset": "9", "crf": str(crf or 1)}
    if name == "prores_ks" and source.cctx.codec_tag in PRORES:
        return {"profile": str(PRORES.index(source.cctx.codec_tag))}
    return {}


def _mastering(frame: av.VideoFrame) -> Iterator[str]:
    """HDR10's display and light levels, from FFmpeg's structures into x265's words."""
    if (display := frame.side_data.get("MASTERING_DISPLAY_METADATA")) is not None:
        numbers = struct.unpack_from("20i", bytes(display))
        values = [top / (bottom or 1) for top, bottom in zip(numbers[::2], numbers[1::2], strict=True)]
        red, green, blue, white = (f"({values[i] * 50000:.0f},{values[i + 1] * 50000:.0f})" for i in (0, 2, 4, 6))
        yield f"master-display=G{green}B{blue}R{red}WP{white}L({values[9] * 10000:.0f},{values[8] * 10000:.0f})"
    if (light := frame.side_data.get("CONTENT_LIGHT_LEVEL")) is not None:
        yield "max-cll={},{}".format(*struct.unpack_from("2I", bytes(light)))


def _tags(tags: Mapping[str, str], film: Video) -> dict[str, str]:
    """Only text: a tag of other data may hold a picture."""
    fresh = {key: text for key, text in tags.items() if not key.lower().startswith(STALE)}
    kept = dict(itertools.compress(fresh.items(), are_plain(list(fresh.values()))))
    film.lost += [f"the tag {key}" for key in fresh if key not in kept]
    return kept


def _time(packet: Any) -> float:
    return float((packet.dts or packet.pts or 0) * packet.time_base)


class _Others:
    """The streams beside the video. They are read apart from it, and so never wait in memory for a frame."""

    def __init__(self, film: Video, source: InputContainer, target: OutputContainer) -> None:
        self.target, self.time = target, -math.inf
        self.streams: dict[int, Any] = {}
        self.recoded: set[int] = set()
        for stream in source.streams:
            if stream.index == film.index or _is_cover(stream):
                continue
            if stream.type != "video" and _holds(target.format.name, stream):
                copy: Any = target.add_stream_from_template(stream, opaque=True)
            elif stream.type == "audio" and stream.cctx:
                copy = self._recoder(stream)
            else:
                # MP4 keeps its chapters and its timecode in tracks, which are written anew.
                if stream.type != "data" or not (stream.name == "bin_data" or "timecode" in stream.metadata):
                    film.lost.append(f"stream {stream.index} ({stream.type})")
                continue
            copy.metadata.update(_tags(stream.metadata, film))
            copy.disposition = stream.disposition
            self.streams[stream.index] = copy
        self.packets = (packet for packet in source.demux() if packet.size)

    def copy_until(self, time: float) -> None:
        while self.streams and self.time <= time and (packet := next(self.packets, None)) is not None:
            self.time = _time(packet)
            if (copy := self.streams.get(packet.stream_index)) is None:
                continue
            if packet.stream_index in self.recoded:
                for sound in packet.decode():
                    self.target.mux(copy.encode(sound))
            else:
                packet.stream = copy
                self.target.mux(packet)
        if time == math.inf:
            for index in self.recoded:
                self.target.mux(self.streams[index].encode(None))

    def _recoder(self, stream: Any) -> Stream:
        """For sound in a codec that the new container cannot hold."""
        self.recoded.add(stream.index)
        channels = stream.cctx.layout.nb_channels
        layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}.get(channels, "stereo")
        name = "libopus" if self.target.format.name == "webm" else "aac"
        return self.target.add_stream(name, 48000, layout=layout, bit_rate=96_000 * channels)


def _is_cover(stream: Any) -> bool:
    is_picture = stream.type == "attachment" and (stream.mimetype or "").startswith("image/")
    return bool(stream.disposition & COVER) or is_picture


def _holds(kind: str, stream: Stream) -> bool:
    """Only writing a header tells whether a container takes a stream. Data streams may hold previews."""
    if stream.type == "data" or (stream.type == "attachment" and kind != "matroska"):
        return False
    try:
        with av.open(io.BytesIO(), "w", kind) as trial:
            trial.add_stream_from_template(stream, opaque=True)
            trial.start_encoding()
    except (ValueError, av.FFmpegError):
        return False
    return True
