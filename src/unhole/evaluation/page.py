"""The report as one HTML page that needs no other file."""

import base64
import hashlib
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from unhole.evaluation.cases import Case
from unhole.evaluation.summary import ALL
from unhole.geometry import Box

LARGEST, MARGIN = 768, 96  # pixels: a larger picture is shown round its hole, and then reduced if need be


class Metric(NamedTuple):
    title: str
    digits: int
    higher: bool  # is better


METRICS = {
    "psnr": Metric("PSNR, dB", 2, True),
    "ssim": Metric("SSIM", 3, True),
    "l1": Metric("Mean L1, %", 2, False),
    "lpips": Metric("LPIPS", 3, False),
    "fid": Metric("FID (DINOv2)", 2, False),
    "seconds": Metric("Seconds", 3, False),
}


class Gallery:
    """Keeps up to `count` cases to show, evenly from the mask bands."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.bands: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def offer(self, case: Case, results: Sequence[np.ndarray], rows: list[dict[str, Any]]) -> None:
        ours = self.bands[rows[0]["band"]]
        if sum(map(len, self.bands.values())) >= self.count:
            fullest = max(self.bands.values(), key=len)
            if len(fullest) <= len(ours) + 1:
                return
            fullest.pop()
        shape = case.hole.shape
        box = Box.around(case.hole).grown(MARGIN if max(shape) > LARGEST else LARGEST, shape)
        masked = np.where(case.hole[..., None], np.uint8(255), case.truth)
        given, truth, *fills = (_embedded(image[box.slices]) for image in (masked, case.truth, *results))
        side = min(LARGEST, box.shape[1] * math.ceil(128 / box.shape[1]))
        ours.append({"given": given, "truth": truth, "fills": list(zip(fills, rows, strict=True)), "width": side})

    @property
    def shown(self) -> list[dict[str, Any]]:
        return [case for band in sorted(self.bands) for case in self.bands[band]]


def render(found: dict[str, Any], gallery: Gallery) -> str:
    summary = found["summary"]
    bands = {entry["band"]: [other for other in summary if other["band"] == entry["band"]] for entry in summary}
    metrics = {name: metric for name, metric in METRICS.items() if name in summary[0]["scores"]}
    shown = gallery.shown
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("unhole.evaluation"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template("page.html").render(
        protocol=found["protocol"],
        bands=bands,
        metrics=metrics,
        plots={suffix: _plot(summary, metrics, suffix) for suffix in ("", "_hole")} if len(bands) > 2 else {},
        cases=shown,
        identity=hashlib.sha256(repr([[fill for fill, _ in case["fills"]] for case in shown]).encode()).hexdigest(),
    )


def _plot(summary: list[dict[str, Any]], metrics: dict[str, Metric], suffix: str) -> str:
    """Each metric against the mask band, with its interval."""
    banded = [entry for entry in summary if entry["band"] != ALL]
    bands, methods = (list(dict.fromkeys(entry[key] for entry in banded)) for key in ("band", "method"))
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": ""}):
        rows = -(-len(metrics) // 3)
        figure = Figure((12, 3.2 * rows + 0.5), layout="constrained")
        for place, (name, metric) in enumerate(metrics.items(), 1):
            axes, lines = figure.add_subplot(rows, 3, place), []
            for method in methods:
                scores = [entry["scores"] for entry in banded if entry["method"] == method]
                found = [list(s.get(name + suffix, s.get(name, {})).values()) or [None] * 3 for s in scores]
                value, low, high = np.array(found, float).T
                lines += axes.plot(bands, value, marker="o", markersize=4)
                axes.fill_between(bands, low, high, alpha=0.12)
            axes.set(title=f"{metric.title} {'↑' if metric.higher else '↓'}", xlabel="Hole, % of the picture")
            axes.spines[["top", "right"]].set_visible(False)
        figure.legend(lines, [f" {method}" for method in methods], loc="outside upper center", ncols=5, frameon=False)
        figure.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None})
    return _uri("svg+xml", file)


def _embedded(image: np.ndarray) -> str:
    picture = Image.fromarray(image)
    picture.thumbnail((LARGEST, LARGEST))
    picture.save(file := io.BytesIO(), "WEBP", lossless=True, quality=20, method=1)
    return _uri("webp", file)


def _uri(kind: str, file: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
