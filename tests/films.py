"""Small films for the tests."""

from fractions import Fraction

import av
import numpy as np
from scenes import photo

SHAPE = 96, 128


def panning(count, speed=3, shape=SHAPE, seed=0):
    scene = photo((shape[0], shape[1] + speed * count), seed)
    return [scene[:, speed * number :][:, : shape[1]].copy() for number in range(count)]


def spoiled(frames, masks, colour=(255, 0, 255)):
    masks = np.broadcast_to(masks, (len(frames), *frames[0].shape[:2]))
    return [np.where(mask[..., None], np.uint8(colour), frame) for frame, mask in zip(frames, masks, strict=True)]


def write(path, frames, codec="libx264", form="yuv420p", times=None, prepare=None, sound=None, muxing=None, **tags):
    """`times` are in milliseconds. `prepare` gets the container and the stream, and may return packets to add."""
    times = times or range(0, 40 * len(frames), 40)
    with av.open(str(path), "w", container_options=muxing) as container:
        options = {"x265-params": tags.pop("x265", "") + "log-level=none"} if codec == "libx265" else {}
        stream = container.add_stream(codec, 25, options)
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        stream.cctx.pix_fmt, stream.cctx.time_base = form, Fraction(1, 25 if path.suffix == ".avi" else 1000)
        for name, value in tags.items():
            setattr(stream.cctx, name, value)
        audio = sound and container.add_stream(sound, 48000, layout="mono")
        packets = (prepare and prepare(container, stream)) or []
        if audio:
            audio.metadata["language"] = "fra"
            wave = av.AudioFrame.from_ndarray(np.sin(np.arange(48 * times[-1], dtype="f4") / 9)[None], "flt", "mono")
            wave.sample_rate, wave.pts = 48000, 0
            packets += [*audio.encode(wave), *audio.encode()]
        for pixels, time in zip(frames, times, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, "rgba" if pixels.shape[2] == 4 else "rgb24")
            frame = frame.reformat(format=form, dst_colorspace=tags.get("colorspace"))
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux([*stream.encode(), *packets])
    return path


def decoded(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


def rgb(path):
    return [frame.to_ndarray(format="rgb24") for frame in decoded(path)]
