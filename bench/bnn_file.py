"""Reads a .bnn model, so that a peer can build the same network."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load


@dataclass(frozen=True)
class Layer:
    name: str
    op: str
    inputs: list[int]
    attributes: dict[str, Any]
    # Convolution weights are [filters, height, width, channels], and a flatten is channels last.
    tensors: dict[str, NDArray[np.float32]]

    def window(self, key: str) -> tuple[int, int]:
        """One attribute of the layer's window, along the height and the width."""
        axes = self.attributes["window"]
        return axes["y"][key], axes["x"][key]


@dataclass(frozen=True)
class Network:
    layers: list[Layer]
    outputs: list[int]
    temperature: float


def read_network(path: Path) -> Network:
    data = path.read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    model = json.loads(header["__metadata__"]["model"])
    tensors: dict[str, dict[str, NDArray[np.float32]]] = {}
    for key, tensor in load(data).items():
        layer, _, field = key.rpartition(".")
        tensors.setdefault(layer, {})[field] = tensor
    layers = [
        Layer(each["name"], each["op"], each["inputs"], each, tensors.get(each["name"], {}))
        for each in model["layers"]
    ]
    return Network(layers, model["outputs"], model["temperature"])
