"""Where a new run's first weights come from."""

import dataclasses
import functools
from pathlib import Path

from unhole.errors import UnholeError
from unhole.methods.registry import TRAINABLE
from unhole.networks.recipe import Recipe
from unhole.runtime import WEIGHTS
from unhole.training.checkpoint import Checkpoint
from unhole.training.export import design_of, load_weights
from unhole.training.settings import Design

SCRATCH = "scratch"
SHIPPED = {name: path for name in TRAINABLE if (path := WEIGHTS / f"{name}.onnx").exists()}


class Origin:
    """Scratch, a shipped network's name, an exported file, or a run, whose critics carry on too."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.path = SHIPPED.get(name, Path(name))

    @functools.cached_property
    def run(self) -> Checkpoint | None:
        if not self.path.exists():
            shipped = ", ".join(SHIPPED)
            raise UnholeError(f"Cannot start from {self.name}: give {SCRATCH}, {shipped}, a run or an exported file.")
        return None if self.path.suffix.lower() == ".onnx" else Checkpoint.load(self.path)

    def fit(self, design: Design) -> Design:
        """The design, with the options of these weights wherever it gives none."""
        if self.name == SCRATCH:
            return design
        theirs = self.run.settings.design if self.run else design_of(self.path)
        if theirs.network != design.network:
            raise UnholeError(f"{self.name} holds {theirs.network}, not {design.network}.")
        return dataclasses.replace(design, options=theirs.options | design.options)

    def load(self, recipe: Recipe) -> bool:
        """Give the recipe its first weights, and tell whether they can paint already."""
        if self.name == SCRATCH:
            recipe.initialise()
            return False
        try:
            if self.run is None:
                load_weights(recipe.net, self.path)
                return True
            # A critic's layers that depend on the pictures' size start anew at another size.
            shapes = {name: value.shape for name, value in recipe.state_dict().items()}
            kept = {name: value for name, value in self.run.parts["recipe"].items() if value.shape == shapes.get(name)}
            recipe.load_state_dict(kept, strict=False)
            recipe.net.load_state_dict(self.run.parts["average"])
        except (RuntimeError, KeyError) as error:
            raise UnholeError(f"The weights in {self.name} do not fit a network with these options.") from error
        recipe.continued()
        return self.run.progress.paints
