"""A run's state as one safetensors file, which holds no code.

Its tensors are named `recipe.*` (the live network and its critics), `average.*` (the averaged network),
`optimiser.NAME.PARAMETER.*` and `samples.*`. Its metadata holds the format, the settings and the progress.
"""

import dataclasses
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor
from torch.optim import Optimizer

from unhole.atomic import publish
from unhole.errors import UnholeError
from unhole.training.progress import Progress
from unhole.training.settings import Design, Settings

NAME, FORMAT_KEY, FORMAT = "checkpoint.safetensors", "unhole.checkpoint", "1"
Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    settings: Settings
    progress: Progress
    parts: dict[str, Tensors]

    def save(self, run: Path) -> None:
        tensors = {
            f"{part}.{name}": value.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
            for part, values in self.parts.items()
            for name, value in values.items()
        }
        metadata = {name: json.dumps(dataclasses.asdict(getattr(self, name))) for name in ("settings", "progress")}
        publish([safetensors.torch.save(tensors, metadata | {FORMAT_KEY: FORMAT})], run / NAME, overwrite=True)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """From the file, or from the run that holds it."""
        path = path / NAME if path.is_dir() else path
        parts: dict[str, Tensors] = defaultdict(dict)
        try:
            with safetensors.safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                for key in file.keys():  # noqa: SIM118 (it is no dictionary)
                    part, _, name = key.partition(".")
                    parts[part][name] = file.get_tensor(key).clone()
        except (OSError, safetensors.SafetensorError) as error:
            raise UnholeError(f"Cannot read the checkpoint {path}: {error}") from error
        if FORMAT_KEY not in metadata:
            raise UnholeError(f"{path} is not a checkpoint of unhole's.")
        if metadata[FORMAT_KEY] != FORMAT:
            raise UnholeError(f"{path} has format {metadata[FORMAT_KEY]}, which needs a newer unhole.")
        settings = json.loads(metadata["settings"])
        settings["design"] = Design(**settings["design"])
        return cls(Settings(**settings), Progress(**json.loads(metadata["progress"])), parts)


def optimiser_state(optimisers: dict[str, Optimizer]) -> Tensors:
    """Rates and other settings are left out: they come from the recipe."""
    return {
        f"{name}.{index}.{key}": value
        for name, optimiser in optimisers.items()
        for index, state in optimiser.state_dict()["state"].items()
        for key, value in state.items()
    }


def restore_optimisers(optimisers: dict[str, Optimizer], tensors: Tensors) -> None:
    for name, optimiser in optimisers.items():
        parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
        state: dict[int, Tensors] = defaultdict(dict)
        for path, value in tensors.items():
            owner, index, key = path.split(".")
            if owner == name:
                # Fused optimisers need the state laid out in memory as its parameter is.
                like = parameters[int(index)]
                state[int(index)][key] = torch.empty_like(like).copy_(value) if value.shape == like.shape else value
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
