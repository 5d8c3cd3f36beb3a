"""Write a network as one ONNX file that both fills pictures and loads back into PyTorch."""

import dataclasses
import io
import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import safetensors.torch
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from unhole.methods import neural
from unhole.methods.base import Request, Traits
from unhole.training.quantize import quantize, restore

PREFIX = "net."  # of a parameter's name in the file


class _Inference(nn.Module):
    def __init__(self, net: Any) -> None:
        super().__init__()
        self.net = net

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.net.infer(*inputs).values())


def export(net: Any, traits: Traits, path: Path, samples: Sequence[Request], *, int8: bool = True) -> None:
    """Export `net.infer`, for any window size. The first sample is traced; all set the ranges of 8-bit activations."""
    wrapper, feeds = _Inference(net).eval(), [neural.inputs(sample) for sample in samples]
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
            input_names=list(neural.INPUTS),
            output_names=list(net.infer(*inputs)),
            dynamic_axes={name: {2: "height", 3: "width"} for name in neural.INPUTS},
        )
    model = onnx.load_from_string(buffer.getvalue())
    del model.graph.input[len(inputs) :]
    for node in model.graph.node:
        node.doc_string = ""  # a stack trace, with the exporting machine's paths
    if int8:
        quantize(model, feeds)
    helper.set_model_props(
        model, {neural.FORMAT_KEY: neural.FORMAT, neural.TRAITS_KEY: json.dumps(dataclasses.asdict(traits))}
    )
    onnx.save(model, path)


def load_weights(net: nn.Module, path: Path) -> None:
    """Load a `.safetensors` file, or the weights of an exported network."""
    if path.suffix == ".safetensors":
        net.load_state_dict(safetensors.torch.load_file(path))
        return
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    names = [name for name in net.state_dict() if not name.endswith("num_batches_tracked")]
    net.load_state_dict({name: torch.tensor(restore(tensors, PREFIX + name)) for name in names})
