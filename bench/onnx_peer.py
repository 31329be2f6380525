"""A .bnn model on ONNX Runtime, split by hand so that the deterministic part runs once per image.

The peer gets its images channels first and its dropout masks ready made, neither in its time.
"""

from typing import assert_never

import bnn_file as bnn
import numpy as np
import onnx
import onnxruntime as ort
from bnn_file import Floats
from numpy.typing import NDArray
from onnx import helper, numpy_helper

type Words = NDArray[np.uint32]


def _threefry(key: tuple[Words, Words], counter: tuple[Words, Words]) -> tuple[Words, Words]:
    keys = (*key, key[0] ^ key[1] ^ np.uint32(0x1BD11BDA))
    left, right = counter[0] + keys[0], counter[1] + keys[1]
    for number in range(13):
        rotation = (13, 15, 26, 6, 17, 29, 16, 24)[number % 8]
        left = left + right
        right = (right << np.uint32(rotation) | right >> np.uint32(32 - rotation)) ^ left
        if number % 4 == 3:
            injection = number // 4 + 1
            left = left + keys[injection % 3]
            right = right + keys[(injection + 1) % 3] + np.uint32(injection)
    return left, right


def _mask(op: bnn.Dropout, images: int, samples: int, units: int) -> Floats:
    """bnnopt's masks for seed 0, as factors [images, samples, units]."""
    image, sample, block = np.indices((images, samples, -(-units // 4)), dtype=np.uint32)
    words = _threefry((np.zeros_like(image), sample | np.uint32(op.layer << 16)), (image, block))
    draws = np.stack(words, axis=-1).view(np.uint16).reshape(images, samples, -1)[..., :units]
    return ((draws >= int(op.rate * 65536)) / (1 - op.rate)).astype(np.float32)


def _window(window: bnn.Window) -> dict[str, list[int]]:
    y, x = window.y, window.x
    return {
        "kernel_shape": [y.size, x.size],
        "strides": [y.stride, x.stride],
        "pads": [y.pad_before, x.pad_before, y.pad_after, x.pad_after],
    }


def _channels_first(array: Floats, shape: bnn.Shape) -> Floats:
    """Reorders the last axis, which holds a value of `shape`."""
    values = array.reshape(*array.shape[:-1], -1, shape.channels)
    return np.ascontiguousarray(values.swapaxes(-1, -2)).reshape(array.shape)


class _Translation:
    def __init__(self, model: bnn.Model, images: int, samples: int) -> None:
        self.images, self.samples = images, samples
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.masks: dict[str, Floats] = {}
        names: list[str] = []
        stochastic: list[bool] = []
        # Per layer, its dimensions in ONNX and the feature map that it is, or was flattened from.
        dims: list[list[int]] = []
        maps: list[bnn.Shape] = []
        for layer in model.layers:
            op, shape, sources = layer.op, layer.shape, layer.inputs
            is_vector = isinstance(op, bnn.Flatten | bnn.Dense) or any(
                len(dims[source]) == 1 for source in sources
            )
            dims.append([shape.channels, shape.height, shape.width][: 1 if is_vector else 3])
            maps.append(maps[sources[0]] if is_vector and not isinstance(op, bnn.Dense) else shape)
            mixed = {stochastic[source] for source in sources}
            if len(mixed) > 1:
                raise ValueError(f"'{layer.name}' joins a cached value with a stochastic one")
            stochastic.append(isinstance(op, bnn.Dropout) or True in mixed)
            inputs = [names[source] for source in sources]
            if isinstance(op, bnn.Dense) and len(dims[sources[0]]) > 1:
                inputs = [self.node("Flatten", inputs)]
            if isinstance(op, bnn.Dropout):
                names.append(self.dropout(op, inputs[0], dims[-1], maps[-1], True in mixed))
            else:
                names.append(self.layer(op, inputs, maps[sources[0]] if sources else shape))
        (output,) = model.outputs
        each = self.node("Softmax", [names[output]], axis=1)
        by_image = self.reshape(each, [images, -1, *dims[output]])
        self.node("ReduceMean", [by_image], axes=[1], keepdims=0)

    def node(self, kind: str, inputs: list[str], **attributes: object) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(
            helper.make_node(kind, inputs, [name], None, None, None, None, **attributes)
        )
        return name

    def constant(self, array: NDArray[np.generic]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def reshape(self, value: str, dims: list[int]) -> str:
        return self.node("Reshape", [value, self.constant(np.array(dims, np.int64))])

    def dropout(
        self, op: bnn.Dropout, value: str, dims: list[int], source: bnn.Shape, stochastic: bool
    ) -> str:
        unit_dims = dims if op.unit == "element" else [dims[0], *[1] * len(dims[1:])]
        mask = _mask(op, self.images, self.samples, int(np.prod(unit_dims)))
        name = f"mask{op.layer}"
        items = [-1] if stochastic else [self.images, self.samples]
        self.masks[name] = _channels_first(mask, source).reshape(*items, *unit_dims)
        if stochastic:
            return self.node("Mul", [value, name])
        copies = self.node("Mul", [self.reshape(value, [self.images, 1, *dims]), name])
        return self.reshape(copies, [-1, *dims])

    def weighted(self, op: bnn.Conv | bnn.Dense, value: str, weights: Floats) -> list[str]:
        return [value, *(self.constant(array) for array in (weights, op.bias) if array is not None)]

    def activation(self, op: bnn.Activation, value: str) -> str:
        kind = op.function.title().replace("-", "")
        match op.function:
            case "relu" | "sigmoid" | "tanh" | "selu" | "hard-swish":
                return self.node(kind, [value])
            case "leaky-relu" | "elu" | "hard-sigmoid":
                return self.node(kind, [value], alpha=op.slope)
            case "relu6":
                bounds = (self.constant(np.array(x, "f4")) for x in (0, 6))
                return self.node("Clip", [value, *bounds])
            case "silu":
                return self.node("Mul", [value, self.node("Sigmoid", [value])])
            case "gelu" | "gelu-tanh":
                raise ValueError("the peer's opset 17 has no GELU")
            case _:
                assert_never(op.function)

    def pool(self, op: bnn.Pool, value: str, source: bnn.Shape) -> str:
        window = _window(op.window)
        if op.reduction == "max":
            return self.node("MaxPool", [value], **window)
        if window["kernel_shape"] == [source.height, source.width] and not any(window["pads"]):
            return self.node("GlobalAveragePool", [value])
        return self.node("AveragePool", [value], count_include_pad=int(op.counts_padding), **window)

    def layer(self, op: bnn.Op, inputs: list[str], source: bnn.Shape) -> str:
        match op:
            case bnn.Input():
                return "images"
            case bnn.Conv():
                operands = self.weighted(op, inputs[0], op.weights.transpose(0, 3, 1, 2))
                dilations = [op.window.y.dilation, op.window.x.dilation]
                window = _window(op.window)
                return self.node("Conv", operands, group=op.groups, dilations=dilations, **window)
            case bnn.Dense():
                weights = _channels_first(op.weights, source)
                return self.node("Gemm", self.weighted(op, inputs[0], weights), transB=1)
            case bnn.BatchNorm():
                tensors = map(self.constant, (op.scale, op.shift, op.mean, op.variance))
                return self.node("BatchNormalization", [*inputs, *tensors], epsilon=op.epsilon)
            case bnn.Activation():
                return self.activation(op, inputs[0])
            case bnn.Pool():
                return self.pool(op, inputs[0], source)
            case bnn.Add():
                return self.node("Add", inputs)
            case bnn.Concat():
                return self.node("Concat", inputs, axis=1)
            case bnn.Flatten():
                return self.node("Flatten", inputs)
            case bnn.Dropout():
                raise ValueError("a dropout needs its mask")
            case _:
                assert_never(op)


class Session:
    """One graph with its inputs and its output bound, so that a call copies nothing."""

    def __init__(
        self,
        nodes: list[onnx.NodeProto],
        constants: list[onnx.TensorProto],
        inputs: dict[str, Floats],
        output: Floats,
        threads: int,
    ) -> None:
        def declare(name: str, array: Floats) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, array.shape)

        output_name = nodes[-1].output[0]
        declared = [declare(name, array) for name, array in inputs.items()]
        graph = helper.make_graph(
            nodes, "peer", declared, [declare(output_name, output)], constants
        )
        proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        self._session = ort.InferenceSession(proto.SerializeToString(), options)
        self._binding = self._session.io_binding()
        self._inputs = {name: np.ascontiguousarray(array) for name, array in inputs.items()}
        for name, array in self._inputs.items():
            self._binding.bind_cpu_input(name, array)
        self._binding.bind_ortvalue_output(output_name, ort.OrtValue.ortvalue_from_numpy(output))
        self.output = output

    def run(self) -> None:
        self._session.run_with_iobinding(self._binding)


def make_session(model: bnn.Model, images: Floats, samples: int, threads: int) -> Session:
    """Its output is the mean probabilities of `images`, which are channels last."""
    graph = _Translation(model, len(images), samples)
    inputs = {"images": images.transpose(0, 3, 1, 2), **graph.masks}
    output = np.zeros((len(images), model.layers[model.outputs[0]].shape.channels), np.float32)
    return Session(graph.nodes, graph.constants, inputs, output, threads)


def make_idle_session() -> Session:
    """It computes nothing, so its time is that of calling from Python."""
    nodes = [helper.make_node("Identity", ["input"], ["output"])]
    return Session(nodes, [], {"input": np.zeros(1, np.float32)}, np.zeros(1, np.float32), 1)
