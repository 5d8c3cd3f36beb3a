"""Write a network as one ONNX file that both fills pictures and loads back into PyTorch."""

import dataclasses
import io
import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.torch
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn.utils import parametrize

from unhole.atomic import EXISTS, publish
from unhole.errors import UnholeError
from unhole.methods import neural
from unhole.methods.base import Request, Traits
from unhole.networks.layers.basic import convolutions
from unhole.networks.recipe import Network
from unhole.runtime import models
from unhole.training.checkpoint import Checkpoint
from unhole.training.quantize import quantize, restore, round_weights
from unhole.training.settings import Design
from unhole.training.trials import request_for

PREFIX = "net."  # of a parameter's name in the file
DESIGN_KEY = "unhole.design"
USUAL_SIDE = 256


class _Inference(nn.Module):
    def __init__(self, net: Network) -> None:
        super().__init__()
        self.net = net

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.net.infer(*inputs).values())


def export_run(
    run: str | os.PathLike[str],
    destination: str | os.PathLike[str],
    *,
    bits: int | None = None,
    overwrite: bool = False,
) -> None:
    """`unhole export`: a run's averaged network, in 8 or 32 bits; by default, whichever is faster."""
    path = Path(destination)
    if bits not in (None, 8, 32):
        raise UnholeError(f"bits must be 8 or 32, not {bits}.")
    if path.suffix.lower() != ".onnx":
        raise UnholeError(f"Cannot write {path}: its name must end in .onnx.")
    if path.exists() and not overwrite:
        raise UnholeError(f"Cannot write {path}: {EXISTS}.")
    saved = Checkpoint.load(Path(run))
    if not saved.progress.paints:
        raise UnholeError(f"{run} has not reached the stage that learns to paint. Resume its training.")
    design, samples = saved.settings.design, saved.parts["samples"]
    net = design.build().eval()
    net.load_state_dict(saved.parts["average"])
    # Activations grow with the window, so small samples are mirrored out to the size that the pipeline uses.
    margins = [(0, 0), *[(0, max(0, USUAL_SIDE - design.size))] * 2, (0, 0)]
    images, holes = (
        np.pad(samples[key].numpy(), margins[: samples[key].ndim], "symmetric") for key in ("image", "hole")
    )
    requests = [request_for(net, image, hole) for image, hole in zip(images, holes, strict=True)]
    traits, int8 = net.traits(design.network, design.size), bits == 8 if bits else net.integer
    try:
        export(net, traits, path, requests, int8=int8, design=design)
    except OSError as error:
        raise UnholeError(f"Cannot write {path}: {error.strerror}.") from error


def export(
    net: Network,
    traits: Traits,
    path: Path,
    samples: Sequence[Request],
    *,
    int8: bool = True,
    design: Design | None = None,
) -> None:
    """Export `net.infer`, for any window size. The first sample is traced; all set the ranges of 8-bit activations.

    Spectral norm is folded into `net`'s weights for good.
    """
    wrapper, feeds = _Inference(net).eval(), [neural.inputs(sample, net.inputs) for sample in samples]
    for layer in convolutions(net):
        if parametrize.is_parametrized(layer):
            parametrize.remove_parametrizations(layer, "weight")
    inputs = tuple(torch.from_numpy(value) for value in feeds[0].values())
    buffer: Any = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer warns of every shape that is read; tests hold other sizes
        torch.onnx.export(
            wrapper,
            inputs,
            buffer,
            dynamo=False,
            opset_version=17,
            do_constant_folding=False,  # folding would rename the parameters
            keep_initializers_as_inputs=True,  # or else equal ones are merged
            input_names=net.inputs,
            output_names=list(net.infer(*inputs)),
            dynamic_axes={name: {2: "height", 3: "width"} for name in net.inputs},
        )
    model = onnx.load_from_string(buffer.getvalue())
    del model.graph.input[len(inputs) :]
    for node in model.graph.node:
        node.doc_string = ""  # a stack trace, with the exporting machine's paths
    if int8 and net.integer:
        quantize(model, feeds)
    elif int8:
        round_weights(model)
    records = {models.TRAITS_KEY: traits} | ({DESIGN_KEY: design} if design else {})
    metadata = {key: json.dumps(dataclasses.asdict(record)) for key, record in records.items()}
    helper.set_model_props(model, metadata | {models.TASK_KEY: net.task, models.FORMAT_KEY: models.FORMAT})
    publish([model.SerializeToString()], path, overwrite=True)


def design_of(path: Path) -> Design:
    """Of an exported network. No session is opened, since ONNX Runtime may lack the device that trains."""
    try:
        model = onnx.load(path)
        onnx.checker.check_model(model)
    except Exception as error:  # the errors of the file, the parser and the checker share no other base
        raise UnholeError(f"Cannot load the network {path}: {error}") from error
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if (found := metadata.get(models.FORMAT_KEY, models.FORMAT)) != models.FORMAT:
        raise UnholeError(f"{path} has format {found}, which needs a newer unhole.")
    return Design(**json.loads(metadata[DESIGN_KEY])) if DESIGN_KEY in metadata else Design("unhole-net")


def load_weights(net: Network, path: Path) -> None:
    """Load a `.safetensors` file of the network alone, or the weights of an exported network."""
    if path.suffix == ".safetensors":
        net.load_state_dict(safetensors.torch.load_file(path))
        return
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    state = net.state_dict()
    for name in state:
        if not name.endswith(("num_batches_tracked", "._u", "._v")) and not name.startswith(net.unexported):
            stored = PREFIX + name.replace("parametrizations.weight.original", "weight")
            state[name] = torch.tensor(restore(tensors, stored))
    net.load_state_dict(state)
    with torch.no_grad():  # each reading of a weight under spectral norm refines its estimate of that norm
        for layer in convolutions(net):
            if parametrize.is_parametrized(layer):
                training = layer.training
                for _ in range(200):
                    _ = layer.train().weight
                layer.train(training)
