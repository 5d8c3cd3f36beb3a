"""The routes that IOPaint's clients call to erase."""

import base64
import io
import secrets
from typing import Literal

import numpy as np
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from unhole import api, images
from unhole.errors import UnholeError
from unhole.images.colours import Colours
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
    enableFileManager: bool = False
    enableAutoSaving: bool = False
    enableControlnet: bool = False
    disableModelSwitch: bool = False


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
        picture, hole = decoded(body.image, "the image"), _hole(decoded(body.mask, "the mask"))
        if hole.shape != picture.pixels.shape[:2]:
            raise UnholeError(f"Image size({picture.pixels.shape[:2]}) and mask size({hole.shape}) not match.")
        target = downloads.chosen_format(picture, None)
        seed = 1 + secrets.randbelow(99_999_999) if body.sd_seed == -1 else body.sd_seed
        edit = _job(model, body, seed)(picture, hole)
        response = downloads.download(picture, edit.pixels, edit.changed, target, "picture")
        response.headers["X-Seed"] = str(seed)
        return response

    refusals = problems.documented(problems.IOPaintProblem, 401, 403)
    failures = problems.documented(problems.IOPaintProblem, *problems.MEANINGS)
    failures |= problems.documented(problems.IOPaintMistakes, 422)
    file = downloads.documented(**{"X-Seed": "The seed that was used."})

    @router.post("/inpaint", response_class=Response, responses=file | failures)
    async def inpaint(body: Inpaint) -> Response:
        """Fill with the current model. The answer has the image's own format."""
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

    return router


def _model(name: str) -> Model:
    known = STAND_INS | {method: method for method in api.list_methods()}
    if name not in known:
        raise UnholeError(f"There is no model {name[:80]!r}. Give one of {', '.join(known)}.")
    return Model(name=name, path=known[name])


def _job(model: Model, body: Inpaint, seed: int) -> Remove:
    options = {"radius": min(max(body.cv2_radius, 1), 16)} if model.name == "cv2" else {}
    return Remove(method=known_method(model.path), seed=seed, options=options)


def _hole(mask: images.Picture) -> np.ndarray:
    """IOPaint's rule, not unhole's: its clients count on it."""
    return np.asarray(Colours(mask).image(mask.pixels).convert("L")) > 127
