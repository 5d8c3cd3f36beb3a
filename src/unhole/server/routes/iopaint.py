"""The routes that IOPaint's clients call to erase."""

import base64
import contextlib
import io
import secrets
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter, Response, UploadFile
from PIL.PngImagePlugin import PngImageFile
from pydantic import BaseModel, Field

from unhole import api, images
from unhole.errors import UnholeError, warn
from unhole.images.codings import white
from unhole.images.masks import iopaint_mask
from unhole.images.picture import COLOUR_CHANNELS
from unhole.jobs.remove import Remove
from unhole.methods.registry import STAND_INS
from unhole.server import downloads, problems
from unhole.server.methods import known_method
from unhole.server.settings import Settings
from unhole.server.work import Work


class Inpaint(BaseModel):
    """Other fields are ignored."""

    image: str = Field(description="Base64, bare or as a data: URL.")
    mask: str = Field(description="The same, and of the same size. Grey above 127 is the hole; alpha is ignored.")
    sd_seed: int = Field(42, ge=-1, lt=2**64, description="The seed; -1 draws one.")
    cv2_radius: int = Field(4, description="For the model cv2. It is held between 1 and 16.")


class Choice(BaseModel):
    name: str = Field(description="A method, or one of IOPaint's erasing models.")


class Model(Choice):
    path: str = Field(description="The unhole method that runs under this name.")
    model_type: Literal["inpaint"] = "inpaint"
    is_single_file_diffusers: bool = False
    need_prompt: bool = False
    controlnets: list[str] = []
    brushnets: list[str] = []
    support_strength: bool = False
    support_outpainting: bool = False
    support_lcm_lora: bool = False
    support_controlnet: bool = False
    support_brushnet: bool = False
    support_powerpaint_v2: bool = False


class ServerConfig(BaseModel):
    modelInfos: list[Model]
    plugins: list[str] = []
    samplers: list[str] = []
    removeBGModel: str = ""
    removeBGModels: list[str] = []
    realesrganModel: str = ""
    realesrganModels: list[str] = []
    interactiveSegModel: str = ""
    interactiveSegModels: list[str] = []
    enableFileManager: bool = False
    enableAutoSaving: bool = False
    enableControlnet: bool = False
    controlnetMethod: str | None = None
    disableModelSwitch: bool = False
    isDesktop: bool = False


class GenInfo(BaseModel):
    prompt: str
    negative_prompt: str


def routes(settings: Settings, work: Work) -> APIRouter:
    router = APIRouter(prefix=problems.IOPAINT.rstrip("/"), tags=["IOPaint"])
    current = _model("auto")

    def decoded(text: str, name: str) -> images.Picture:
        try:
            data = base64.b64decode(text.partition(",")[2] if text.startswith("data:") else text)
        except ValueError as error:
            raise UnholeError(f"Cannot read {name}: it is not base64.") from error
        return images.decode_picture(io.BytesIO(data), name, max_pixels=settings.max_pixels)

    def filled(body: Inpaint, model: Model) -> Response:
        picture, hole = decoded(body.image, "the image"), iopaint_mask(decoded(body.mask, "the mask"), 128)
        if hole.shape != picture.pixels.shape[:2]:
            raise UnholeError(f"Image size({picture.pixels.shape[:2]}) and mask size({hole.shape}) not match.")
        target = downloads.chosen_format(picture, None)
        seed = 1 + secrets.randbelow(99_999_999) if body.sd_seed == -1 else body.sd_seed
        radius = {"radius": min(max(body.cv2_radius, 1), 16)} if model.name == "cv2" else {}
        pixels = _erased(picture, hole, settings.max_pixels, method=known_method(model.path), seed=seed, **radius)
        response = downloads.download(picture, pixels, hole, target, "picture")
        response.headers["X-Seed"] = str(seed)
        return response

    refusals = problems.documented(problems.IOPaintProblem, 401, 403)
    failures = problems.documented(problems.IOPaintProblem, *problems.MEANINGS)
    failures |= problems.documented(problems.IOPaintMistakes, 422)
    file = downloads.documented(**{"X-Seed": "The seed that was used."})

    @router.post("/inpaint", response_class=Response, responses=file | failures)
    async def inpaint(body: Inpaint) -> Response:
        """Fill with the current model. The answer has the image's own format and alpha."""
        model = current
        return await work.run(lambda: filled(body, model))

    @router.get("/model", responses=refusals)
    async def current_model() -> Model:
        """The model that /api/v1/inpaint uses."""
        return current

    @router.post("/model", responses=failures)
    async def switch_model(choice: Choice) -> Model:
        """Choose that model, for every client. /api/fill is not affected."""
        nonlocal current
        current = _model(choice.name)
        return current

    @router.get("/server-config", responses=refusals)
    async def server_config() -> ServerConfig:
        """The models on offer. There are no plug-ins and no samplers."""
        return ServerConfig(modelInfos=[_model(name) for name in api.list_methods()])

    @router.post("/gen-info", responses=failures)
    async def gen_info(file: UploadFile) -> GenInfo:
        """The prompts that an image generator left in a PNG. Any other file has none."""
        return await work.run(lambda: _prompts(file))

    return router


def _model(name: str) -> Model:
    known = STAND_INS | {method: method for method in api.list_methods()}
    if name not in known:
        raise UnholeError(f"There is no model {name[:80]!r}. Give one of {', '.join(known)}.")
    return Model(name=name, path=known[name])


def _erased(picture: images.Picture, hole: np.ndarray, max_pixels: int, **arguments: Any) -> np.ndarray:
    """As IOPaint's clients expect it: only colour is filled, and a hole may be all that there is to see.

    Krita's plug-in pads past the canvas with clear black, which must not be copied into a hole that stays opaque.
    """
    alpha = None if picture.alpha is None else picture.pixels[..., picture.alpha]
    clear = None if alpha is None or alpha.all() else (alpha == 0) & ~hole
    if hole.all():
        warn("The mask covers the whole picture, so there is nothing to fill from, and the result is grey.")
        pixels = picture.pixels.copy()
        pixels[..., : COLOUR_CHANNELS.get(picture.colour)] = white(pixels.dtype) / 2
        return pixels
    avoid = None if clear is None or (clear | hole).all() else clear
    pixels = Remove.of(avoid=avoid, **arguments)(picture, hole, max_pixels).pixels
    if alpha is not None:
        pixels[..., picture.alpha] = alpha
    return pixels


def _prompts(upload: UploadFile) -> GenInfo:
    """Stable Diffusion's web UI writes the prompt, a line with the negative prompt, and a line of settings."""
    text = ""
    with contextlib.suppress(SyntaxError, ValueError, OSError), PngImageFile(upload.file) as image:
        text = str(image.info.get("parameters", ""))
    prompt, _, rest = text.partition("Negative prompt: ")
    return GenInfo(prompt=prompt.strip(), negative_prompt=rest.partition("\n")[0].strip())
