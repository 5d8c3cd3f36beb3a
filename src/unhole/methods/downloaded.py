"""Other people's networks, LaMa and MI-GAN, as their ONNX files are published."""

import dataclasses
import functools
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from unhole.errors import UnholeError
from unhole.geometry import dilate
from unhole.methods.base import Request, Result, Traits

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

SIDE = 512  # at which both work
FEATHER = 3  # pixels by which MI-GAN's file lets its input show through inside the hole


class Published(NamedTuple):
    traits: Traits
    repository: str
    file: str
    revision: str
    sha256: str


def _traits(name: str, paper: str, summary: str) -> Traits:
    traits = Traits.of_network(name, 8, SIDE, edges=False)
    return dataclasses.replace(traits, family="downloaded", paper=paper, summary=summary, context=64)


DOWNLOADED = {
    "lama": Published(
        _traits("lama", "Suvorov et al. 2022", "Big LaMa, with the windows and detail of auto"),
        "Carve/LaMa-ONNX",
        "lama_fp32.onnx",
        "c3c0c9e468934d62e79c329e35d82dd09ff8c444",
        "1faef5301d78db7dda502fe59966957ec4b79dd64e16f03ed96913c7a4eb68d6",
    ),
    "migan": Published(
        _traits("migan", "Sargsyan et al. 2023", "MI-GAN, with the windows and detail of auto"),
        "andraniksargsyan/migan",
        "migan_pipeline_v2.onnx",
        "406830d0fa60666da0071c342ad2fbc8f30c5c64",
        "6f1f3530a1a2324b19752018ce756088b07973cda8d7d890034ace5c8a48c40b",
    ),
}


def is_cached(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    model = DOWNLOADED[name]
    return isinstance(try_to_load_from_cache(model.repository, model.file, revision=model.revision), str)


def download(name: str) -> Path:
    """From the Hugging Face hub, or its cache; the revision is fixed, so a cached file needs no connection."""
    from huggingface_hub import hf_hub_download

    model = DOWNLOADED[name]
    try:
        path = Path(hf_hub_download(model.repository, model.file, revision=model.revision))
        digest = _digest(path, path.stat().st_mtime_ns)
    except Exception as error:  # the hub's errors and its HTTP client's share no other base
        raise UnholeError(
            f"{name} needs {model.file} from {model.repository} on the Hugging Face hub. It is not in the cache, and "
            f"could not be downloaded ({type(error).__name__}). If you have the file, give its path as the method."
        ) from error
    if digest != model.sha256:
        raise UnholeError(f"{path.resolve()} is not {model.file}: its checksum differs. Delete it, and try again.")
    return path


@functools.cache
def _digest(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Foreign:
    """A file with the inputs and output of one of them."""

    def __init__(self, session: "InferenceSession", name: str) -> None:
        self.session, self.traits = session, DOWNLOADED[name].traits

    @classmethod
    def recognised(cls, session: "InferenceSession") -> "Foreign | None":
        def fits(shape: list[int | str | None], channels: int) -> bool:
            wanted = (1, channels, SIDE, SIDE)
            return len(shape) == 4 and all(a == b for a, b in zip(shape, wanted, strict=True) if isinstance(a, int))

        inputs, output = {node.name: node for node in session.get_inputs()}, session.get_outputs()[0]
        if inputs.keys() != {"image", "mask"} or not (fits(inputs["image"].shape, 3) and fits(inputs["mask"].shape, 1)):
            return None
        signature = output.name, *{node.type for node in (*inputs.values(), output)}
        name = {("output", "tensor(float)"): "lama", ("result", "tensor(uint8)"): "migan"}.get(signature)
        return cls(session, name) if name else None

    def fill(self, request: Request) -> Result:
        """The window is mirrored out to the networks' one size, so that neither file resizes it."""
        height, width = request.hole.shape
        margins = [(0, 0), (0, 0), (0, SIDE - height), (0, SIDE - width)]
        image = np.pad(request.image.transpose(2, 0, 1)[None], margins, "symmetric")
        hole = np.pad(request.hole[None, None], margins, "symmetric")
        if self.traits.name == "lama":
            feed = {"image": image, "mask": hole.astype(np.float32)}
        else:
            kept = ~dilate(hole[0, 0], FEATHER)[None, None]
            feed = {"image": np.rint(255 * image).astype(np.uint8), "mask": kept * np.uint8(255)}
        painted = np.asarray(self.session.run(None, feed)[0])[0, :, :height, :width]
        return Result(np.multiply(painted.transpose(1, 2, 0), 1 / 255, dtype=np.float32, order="C"))
