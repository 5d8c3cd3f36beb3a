"""Score video fills against the truth, beside `auto` on each frame alone.

python benchmarks/video.py pan|still PICTURES... [--sheets FOLDER]
python benchmarks/video.py moving CLIPS... --masks FOLDER... [--sheets FOLDER]
python benchmarks/video.py subtitles CLIP [--sheets FOLDER]
"""

import argparse
import itertools
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import unhole

SHAPE, COUNT = (360, 640), 60
EVERY = 6  # frames, of which one and its successor are filled alone: that is slow
LINES = ["I never said that, Harry.", "Then who told them where we were going?", "", "Ask your brother tomorrow."]


def clip(path, count=COUNT, width=640):
    with av.open(str(path)) as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in itertools.islice(container.decode(video=0), count)]
    zoom = min(1, width / frames[0].shape[1])
    return [cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for frame in frames]


def filmed(path, speed, grain):
    """A picture seen by a camera that moves so many pixels a frame, and turns a little if it does."""
    scene, rng = np.asarray(Image.open(path).convert("RGB")), np.random.default_rng(0)
    zoom = max((SHAPE[0] + 80) / len(scene), (SHAPE[1] + 40 + speed * COUNT) / scene.shape[1])
    scene = cv2.resize(scene, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    for number in range(COUNT):
        view = cv2.getRotationMatrix2D((SHAPE[1] / 2, SHAPE[0] / 2), 0.01 * speed * number, 1)
        view[:, 2] += 20 + speed * number, 30 + 0.1 * speed * number
        frame = cv2.warpAffine(scene, view, SHAPE[::-1], flags=cv2.INTER_LANCZOS4 | cv2.WARP_INVERSE_MAP)
        yield np.rint(frame + rng.normal(0, grain, (*SHAPE, 1))).clip(0, 255).astype(np.uint8)


def track(folder, shape):
    for path in sorted(Path(folder).glob("*.png")):
        yield np.asarray(Image.open(path).convert("L").resize(shape[1::-1], Image.Resampling.NEAREST)) > 0


def psnr(filled, truth, masks):
    errors = np.concatenate([(a[m] - b[m].astype(float)).ravel() for a, b, m in zip(filled, truth, masks, strict=True)])
    return 10 * np.log10(255**2 / np.mean(errors**2))


def change(filled, truth, masks, numbers):
    """From each of these frames to the next, along the true clip's flow: in the hole, over that outside."""
    inside, outside = [], []
    for n in numbers:
        greys = [cv2.cvtColor(truth[k], cv2.COLOR_RGB2GRAY) for k in (n, n + 1)]
        flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(*greys, None)
        places = flow + np.dstack(np.indices(flow.shape[:2], np.float32)[::-1])
        seen = ((places >= 0) & (places <= np.array(flow.shape[1::-1]) - 1)).all(2)
        step = np.abs(cv2.remap(filled[n + 1], places, None, cv2.INTER_CUBIC) - filled[n].astype(float)).mean(2)
        inside.append(step[masks[n] & seen])
        outside.append(step[~masks[n] & seen])
    return np.concatenate(inside).mean() / np.concatenate(outside).mean()


def score(name, truth, masks, options):
    given = [np.where(mask[..., None], np.uint8([255, 0, 255]), one) for one, mask in zip(truth, masks, strict=True)]
    numbers = range(1, len(truth) - 1, options.every)
    start = time.process_time()
    ours = list(unhole.inpaint_frames(given, masks))
    middle = time.process_time()
    alone = {k: unhole.inpaint(given[k], masks[k]) for n in numbers for k in (n, n + 1)}
    seconds = (middle - start) / len(ours), (time.process_time() - middle) / len(alone)
    figures = [psnr(*([part[k] for k in alone] for part in (one, truth, masks))) for one in (ours, alone)]
    figures += [change(one, truth, masks, numbers) for one in (ours, alone, truth)] + [seconds[1] / seconds[0]]
    print(f"| {name} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |", flush=True)
    if options.sheets:
        sheet(options.sheets / f"{name}.png", [given, ours, truth], masks)
    return figures


def sheet(path, versions, masks):
    """A row a version: four frames, and then the row through the hole as time goes down."""
    line = int(np.sum(masks, axis=(0, 2)).argmax())
    rows = []
    for frames in versions:
        strip = cv2.resize(np.stack([frame[line] for frame in frames]), frames[0].shape[1::-1], interpolation=0)
        rows.append(np.hstack([*frames[len(frames) // 8 :: len(frames) // 4][:4], strip]))
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.vstack(rows)).save(path)


def subtitles(path, options):
    """Burn lines into a clip enlarged to 1080p, two seconds each, and time their removal from file to file."""
    with tempfile.TemporaryDirectory() as folder:
        source, result, masks = Path(folder, "in.mp4"), Path(folder, "out.mp4"), []
        with av.open(str(source), "w") as container:
            stream = container.add_stream("libx264", 25, {"crf": "20", "preset": "veryfast"}, width=1920, height=1080)
            for number, frame in enumerate(clip(path, 200, 1920)):
                image = Image.fromarray(cv2.resize(frame, (1920, 1080), interpolation=cv2.INTER_CUBIC))
                text = (960, 980), LINES[number // 50]
                style = {"font": ImageFont.load_default(60), "anchor": "mm"}
                ImageDraw.Draw(image).text(*text, "white", stroke_width=3, stroke_fill="black", **style)
                if number % 50 == 0:
                    ImageDraw.Draw(mask := Image.new("L", image.size)).text(*text, 255, stroke_width=5, **style)
                    mask = np.asarray(mask) > 0
                masks.append(mask)
                container.mux(stream.encode(av.VideoFrame.from_image(image)))
            container.mux(stream.encode())
        ways = {"masks": {}, "box": {"boxes": [(380, 940, 1160, 84)]}, "find": {"find": "text"}}
        for way in options.ways:
            wall, cpu = time.perf_counter(), time.process_time()
            unhole.inpaint_video(source, None if ways[way] else masks, result, overwrite=True, **ways[way])
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{way}: {len(masks) / wall:.1f} frames a second, {1000 * cpu / len(masks):.0f} ms of CPU a frame")
            if options.sheets:
                versions = [[frame[400:, 140:820] for frame in clip(one, 200, 960)] for one in (source, result)]
                sheet(options.sheets / f"subtitles-{way}.png", versions, [mask[800::2, 280:1640:2] for mask in masks])


def cases(options):
    for number, path in enumerate(options.inputs):
        if options.case == "moving":
            truth = clip(path)
            folder = options.masks[number % len(options.masks)]
            yield path.stem, truth, list(itertools.islice(track(folder, truth[0].shape), len(truth)))
        else:
            mask = np.zeros(SHAPE, bool)
            mask[140:210, 270:370] = True
            speed, grain = (3.3, 1.5) if options.case == "pan" else (0, 4)
            yield f"{options.case}-{path.stem}", list(filmed(path, speed, grain)), [mask] * COUNT


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["pan", "still", "moving", "subtitles"])
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("--masks", type=Path, nargs="+", help="folders of one mask a frame, given to the clips in turn")
    parser.add_argument("--ways", nargs="+", choices=["masks", "box", "find"], default=["masks", "box", "find"])
    parser.add_argument("--every", type=int, default=EVERY)
    parser.add_argument("--sheets", type=Path)
    options = parser.parse_args()
    warm = np.random.default_rng(0).integers(0, 256, (3, 200, 200, 3), np.uint8)
    list(unhole.inpaint_frames(warm, boxes=[(60, 60, 80, 80)]))
    if options.case == "subtitles":
        return subtitles(options.inputs[0], options)
    print("| Clip | dB | dB, alone | Change | Change, alone | Change, truth | Times as fast |")
    rows = [score(*case, options) for case in cases(options)]
    return print("| Mean | " + " | ".join(f"{figure:.2f}" for figure in np.mean(rows, 0)) + " |")


if __name__ == "__main__":
    main()
