"""Reads a .bnn model file into typed records, from which the peers build the same network.

Values are channels last, as in bnnopt, and `Flatten` keeps that order. Convolution weights are
[filters, height, width, input channels / groups], and dense weights [outputs, inputs].
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

type Floats = NDArray[np.float32]
type Function = Literal[
    "relu",
    "relu6",
    "leaky-relu",
    "sigmoid",
    "tanh",
    "elu",
    "selu",
    "hard-sigmoid",
    "hard-swish",
    "silu",
    "gelu",
    "gelu-tanh",
]


@dataclass(frozen=True)
class Shape:
    height: int
    width: int
    channels: int


@dataclass(frozen=True)
class WindowAxis:
    size: int
    stride: int
    dilation: int
    pad_before: int
    pad_after: int

    def positions(self, length: int) -> int:
        """The output's length along this axis."""
        extent = (self.size - 1) * self.dilation + 1
        return (length + self.pad_before + self.pad_after - extent) // self.stride + 1


@dataclass(frozen=True)
class Window:
    y: WindowAxis
    x: WindowAxis


@dataclass(frozen=True)
class Input:
    shape: Shape


@dataclass(frozen=True)
class Conv:
    window: Window
    groups: int
    weights: Floats
    bias: Floats | None


@dataclass(frozen=True)
class Dense:
    weights: Floats
    bias: Floats | None


@dataclass(frozen=True)
class BatchNorm:
    scale: Floats
    shift: Floats
    mean: Floats
    variance: Floats
    epsilon: float


@dataclass(frozen=True)
class Activation:
    function: Function
    slope: float


@dataclass(frozen=True)
class Pool:
    reduction: Literal["max", "average"]
    window: Window
    counts_padding: bool


@dataclass(frozen=True)
class Add:
    pass


@dataclass(frozen=True)
class Concat:
    pass


@dataclass(frozen=True)
class Flatten:
    pass


@dataclass(frozen=True)
class Dropout:
    rate: float
    unit: Literal["filter", "element"]
    layer: int


type Op = Input | Conv | Dense | BatchNorm | Activation | Pool | Add | Concat | Flatten | Dropout


@dataclass(frozen=True)
class Layer:
    name: str
    op: Op
    inputs: list[int]
    """Positions in `Model.layers`, all before this layer's."""
    shape: Shape


@dataclass(frozen=True)
class Model:
    layers: list[Layer]
    outputs: list[int]
    mean: list[float]
    """With `deviation`, one value per channel of the raw images, or none."""
    deviation: list[float]
    temperature: float


def _window(fields: dict[str, Any]) -> Window:
    return Window(WindowAxis(**fields["window"]["y"]), WindowAxis(**fields["window"]["x"]))


def _op(fields: dict[str, Any], tensors: dict[str, Floats]) -> Op:
    def tensor(name: str) -> Floats:
        return tensors[f"{fields['name']}.{name}"]

    bias = tensors.get(f"{fields['name']}.bias")
    match fields["op"]:
        case "input":
            return Input(Shape(**fields["shape"]))
        case "conv":
            return Conv(_window(fields), fields["groups"], tensor("weights"), bias)
        case "dense":
            return Dense(tensor("weights"), bias)
        case "batch-norm":
            scale, shift, mean, variance = map(tensor, ("scale", "shift", "mean", "variance"))
            return BatchNorm(scale, shift, mean, variance, fields["epsilon"])
        case "activation":
            return Activation(fields["function"], fields["slope"])
        case "pool":
            return Pool(fields["reduction"], _window(fields), fields["counts_padding"])
        case "add":
            return Add()
        case "concat":
            return Concat()
        case "flatten":
            return Flatten()
        case "dropout":
            return Dropout(fields["rate"], fields["unit"], fields["layer"])
    raise ValueError(f"layer '{fields['name']}' is of the unknown kind '{fields['op']}'")


def _shape(op: Op, inputs: list[Shape]) -> Shape:
    if isinstance(op, Input):
        return op.shape
    height, width, channels = inputs[0].height, inputs[0].width, inputs[0].channels
    if isinstance(op, Conv | Pool):
        height, width = op.window.y.positions(height), op.window.x.positions(width)
    if isinstance(op, Conv | Dense):
        channels = len(op.weights)
    if isinstance(op, Concat):
        channels = sum(shape.channels for shape in inputs)
    if isinstance(op, Flatten):
        return Shape(1, 1, height * width * channels)
    return Shape(height, width, channels)


def read_model(path: Path) -> Model:
    with safe_open(path, framework="numpy") as file:
        description = json.loads(file.metadata()["model"])
        names = file.keys()
        tensors = {name: file.get_tensor(name) for name in names}
    layers: list[Layer] = []
    for fields in description["layers"]:
        op = _op(fields, tensors)
        shape = _shape(op, [layers[source].shape for source in fields["inputs"]])
        layers.append(Layer(fields["name"], op, fields["inputs"], shape))
    return Model(
        layers,
        description["outputs"],
        description["preprocessing"]["mean"],
        description["preprocessing"]["deviation"],
        description["temperature"],
    )
