"""Rewrite an ONNX graph so that its convolutions and linear layers run in 8 bits.

The result is standard QuantizeLinear / DequantizeLinear ("QDQ") ONNX, which every provider runs and which the CPU
provider fuses into channels-last integer kernels. ONNX Runtime's own quantiser is not used for two reasons: its
weights overflow on processors without VNNI (see `_steps`), and it loses the names that let the same file load back
into PyTorch.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import NodeProto, helper, numpy_helper

Arrays = dict[str, np.ndarray]
STEP, ORDER = ".step", ".order"  # suffixes of what turns an 8-bit weight back into the parameter of the same name
MOVES = ("Reshape", "Slice", "Transpose")
JOINS = ("Add", "Concat", "LeakyRelu")


def quantize(model: onnx.ModelProto, samples: Iterable[Arrays]) -> None:
    """Quantise `model` in place, taking the range of each activation from its values on `samples`."""
    graph = model.graph
    rewriter = _Rewriter(graph, _ranges(model, samples))
    for node in graph.node:
        rewriter.visit(node)
    tensors = [numpy_helper.from_array(value, name) for name, value in rewriter.tensors.items()]
    graph.CopyFrom(helper.make_graph(rewriter.nodes, graph.name, graph.input, graph.output, tensors))


def round_weights(model: onnx.ModelProto) -> None:
    """Only store the weights in 8 bits. They turn back into floats as the file is loaded."""
    nodes, steps = [], []
    for tensor in model.graph.initializer:
        name, weight = tensor.name, numpy_helper.to_array(tensor)
        if weight.ndim == 4:
            step = np.maximum(np.abs(weight).max((1, 2, 3), keepdims=True) / 127, 1e-12)
            tensor.CopyFrom(numpy_helper.from_array(np.round(weight / step).astype(np.int8), name))
            steps.append(numpy_helper.from_array(step, name + STEP))
            for node in model.graph.node:
                node.input[:] = [f"{name}/real" if source == name else source for source in node.input]
            nodes.append(helper.make_node("Cast", [name], [f"{name}/whole"], to=onnx.TensorProto.FLOAT))
            nodes.append(helper.make_node("Mul", [f"{name}/whole", name + STEP], [f"{name}/real"]))
    graph = model.graph
    nodes, tensors = [*nodes, *graph.node], [*graph.initializer, *steps]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))


def restore(tensors: Arrays, name: str) -> np.ndarray:
    """The parameter `name`, as PyTorch lays it out, from the tensors of a graph that may be quantised."""
    value = tensors[name]
    if name + STEP not in tensors:
        return value
    value = value.T if value.ndim == 2 else value
    if name + ORDER in tensors:
        value = value[np.argsort(tensors[name + ORDER])]
    return value * tensors[name + STEP]


class _Rewriter:
    """Builds the new graph's nodes and tensors from the old nodes, visited in order."""

    def __init__(self, graph: onnx.GraphProto, ranges: dict[str, tuple[float, float]]) -> None:
        self.ranges = ranges
        self.nodes: list[NodeProto] = []
        self.tensors = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
        self.readers: dict[str, list[NodeProto]] = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self.readers[name].append(node)
        self.transposed: dict[str, str] = {}  # a linear layer's weight, by the name of its transpose
        self.grids: dict[str, str] = {}  # for each activation that is in 8 bits, the one whose range it uses
        self.absorbed: set[str] = set()

    def visit(self, node: NodeProto) -> None:
        kind, result = node.op_type, node.output[0]
        if result in self.absorbed:
            return
        if kind == "Transpose" and node.input[0] in self.tensors:
            self.transposed[result] = node.input[0]
        elif kind == "Conv" and node.input[1] in self.tensors:
            self._convolution(node)
        elif kind == "MatMul" and node.input[1] in self.transposed:
            name = self.transposed[node.input[1]]
            integers, scale = self._weight(name, np.ones(len(self.tensors[name]), np.float32))
            self._add(kind, [self._input(node.input[0], result), self._constant(name, integers.T, scale, 1)], result)
        elif kind in MOVES and node.input[0] in self.grids:
            self._emit(node, self.grids[node.input[0]])
        elif kind in JOINS and all(name in self.grids for name in node.input):
            self._emit(node, result)
        elif kind == "Concat" and {reader.op_type for reader in self.readers[result]} == {"Conv"}:
            node.input[:] = [self._input(name, f"{result}/{i}", result) for i, name in enumerate(node.input)]
            self._emit(node, result)
        else:
            self.nodes.append(node)

    def _convolution(self, node: NodeProto) -> None:
        """A convolution takes in the batch norm, ReLU and pixel shuffle that follow it."""
        name, result = node.input[1], node.output[0]
        gain = np.ones(len(self.tensors[name]), np.float32)
        bias = self.tensors[node.input[2]] if len(node.input) > 2 else 0 * gain
        if norm := self._absorb(result, "BatchNormalization"):
            gamma, beta, mean, variance = (self.tensors[part] for part in norm.input[1:])
            gain = gamma / np.sqrt(variance + helper.get_node_attr_value(norm, "epsilon"))
            bias, result = (bias - mean) * gain + beta, norm.output[0]
        if relu := self._absorb(result, "Relu"):
            result = relu.output[0]  # its range starts at zero, so rounding does its work
        integers, scale = self._weight(name, gain)
        if shuffle := self._absorb(result, "DepthToSpace"):
            side = helper.get_node_attr_value(shuffle, "blocksize")
            order = self.tensors[name + ORDER] = np.arange(len(gain)).reshape(-1, side * side).T.ravel()
            integers, scale, bias = integers[order], scale[order], bias[order]
        source = self._input(node.input[0], result)
        unit = scale * self.tensors[self._grid(self.grids[source])[0]]
        offset = self._constant(f"{name}/bias", np.round(bias / unit).astype(np.int32), unit, 0)
        node.input[:], node.output[0] = [source, self._constant(name, integers, scale, 0), offset], result
        self._emit(node, result)
        if shuffle:
            self._unpack(result, shuffle.output[0], side, len(gain) // side**2)

    def _unpack(self, source: str, result: str, side: int, channels: int) -> None:
        """A pixel shuffle of channels that come pixel after pixel: whole runs are copied, with channels last."""

        def vector(*values: int) -> str:
            self.tensors[name := f"vector{values}"] = np.array(values, np.int64)
            return name

        shape = self._add("Gather", [self._add("Shape", [source], f"{result}/s"), vector(0, 2, 3, 1)], f"{result}/last")
        shape = self._add("Mul", [shape, vector(1, side, side, 0)], f"{result}/grown")
        shape = self._add("Add", [shape, vector(0, 0, 0, channels)], f"{result}/shape")
        steps: list[tuple[str, list[str], dict[str, Any]]] = [
            ("Transpose", [], {"perm": (0, 2, 3, 1)}),
            ("Reshape", [vector(0, 0, 0, side, -1)], {}),
            ("Transpose", [], {"perm": (0, 1, 3, 2, 4)}),
            ("Reshape", [shape], {}),
            ("Transpose", [], {"perm": (0, 3, 1, 2)}),
        ]
        for index, (kind, arguments, attributes) in enumerate(steps, 1):
            target = result if index == len(steps) else f"{result}/{index}"
            self.visit(helper.make_node(kind, [source, *arguments], [f"{target}/moved"], **attributes))
            source = f"{target}/moved"
        self._round(source, result, self.grids[source])

    def _absorb(self, name: str, kind: str) -> NodeProto | None:
        """The only reader of `name`, if it is of this kind; it will not be visited."""
        if [reader.op_type for reader in self.readers[name]] != [kind]:
            return None
        self.absorbed.add(self.readers[name][0].output[0])
        return self.readers[name][0]

    def _weight(self, name: str, gain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The integers of a weight, and their scale once each output channel is multiplied by `gain`."""
        weight = self.tensors[name]
        step = np.copysign(_steps(weight), gain)
        self.tensors[name + STEP] = step.reshape(-1, *[1] * (weight.ndim - 1))
        return np.round(weight / self.tensors[name + STEP]).astype(np.int8), np.maximum(step * gain, 1e-12)

    def _constant(self, name: str, integers: np.ndarray, scale: np.ndarray, axis: int) -> str:
        parts = {name: integers, f"{name}/scale": scale, f"{name}/zero": np.zeros(len(scale), integers.dtype)}
        self.tensors |= parts
        return self._add("DequantizeLinear", list(parts), f"{name}/real", axis=axis)

    def _input(self, name: str, reader: str, grid: str | None = None) -> str:
        return name if name in self.grids else self._round(name, f"{reader}/input", grid or name)

    def _emit(self, node: NodeProto, grid: str) -> None:
        result, node.output[0] = node.output[0], f"{node.output[0]}/exact"
        self.nodes.append(node)
        self._round(node.output[0], result, grid)

    def _round(self, source: str, result: str, grid: str) -> str:
        self.grids[result] = grid
        integers = self._add("QuantizeLinear", [source, *self._grid(grid)], f"{result}/8")
        return self._add("DequantizeLinear", [integers, *self._grid(grid)], result)

    def _grid(self, name: str) -> list[str]:
        """The names of an activation's scale and zero point."""
        low, high = self.ranges[name]
        scale = np.float32(max(high - low, 1e-6) / 255)
        parts: Arrays = {f"{name}/scale": np.array(scale), f"{name}/zero": np.array(round(-low / scale), np.uint8)}
        self.tensors |= parts
        return list(parts)

    def _add(self, kind: str, inputs: list[str], result: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [result], **attributes))
        return result


def _steps(weight: np.ndarray) -> np.ndarray:
    """The value of one integer step, for each output channel.

    Without VNNI, x86 adds the products of two neighbouring input channels in 16 bits, which holds 255 × 128. Keeping
    every such pair of weights within 128 costs under one bit, and makes all processors compute the same sums.
    """
    rows = np.moveaxis(weight, 1, -1).reshape(len(weight), -1)
    pairs = np.pad(rows, ((0, 0), (0, rows.shape[1] % 2))).reshape(len(rows), -1, 2).sum(2)
    return np.maximum(np.maximum(np.abs(rows).max(1), np.abs(pairs).max(1)) / 127, 1e-12).astype(np.float32)


def _ranges(model: onnx.ModelProto, samples: Iterable[Arrays]) -> dict[str, tuple[float, float]]:
    """For each activation, the median of the samples' extremes, with zero included. Finer steps repay the clipping."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    names = [node.output[0] for node in model.graph.node if node.op_type != "Constant"]
    probe.graph.ClearField("output")
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(probe.SerializeToString(), options, providers=["CPUExecutionProvider"])
    extremes = [
        [(-float(x.min(initial=0)), float(x.max(initial=0))) for x in session.run(names, feed)] for feed in samples
    ]
    limits = np.median(extremes, axis=0).tolist()
    return {name: (-below, above) for name, (below, above) in zip(names, limits, strict=True)}
