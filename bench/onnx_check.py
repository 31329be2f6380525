"""Checks ONNX import and export against ONNX Runtime, and prints a Markdown table.

An .onnx file is imported, and a .bnn file is exported with live dropout. A model with one exit is
also exported in its deterministic form, and that is imported again. It exits with 1 if a result is
out of tolerance. A refusal is shown, and is no failure.

ONNX Runtime cannot run opset 6. With --torch, such a file is also run in PyTorch, node by node.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime as ort
from numpy.typing import NDArray

INPUT_TYPES = {"tensor(uint8)": np.uint8, "tensor(float16)": np.float16}
Floats = NDArray[np.float32]

TOLERANCE = 1e-4
IMAGES = 16
# Copies of one image, each with masks of its own.
COPIES = 1024


class RefusalError(Exception):
    """bnnopt took its input as bad."""


class Finding(NamedTuple):
    what: str
    value: float
    limit: float


@dataclass(frozen=True)
class Program:
    path: Path
    folder: Path

    def run(self, *arguments: str | Path) -> None:
        result = subprocess.run([self.path, *arguments], capture_output=True, text=True)
        if result.returncode == 2:
            raise RefusalError(result.stderr.strip())
        result.check_returncode()

    def predict(self, model: Path, images: Floats) -> Floats:
        source, target = self.folder / "x.npy", self.folder / "p.npy"
        np.save(source, images)
        self.run("predict", model, "--input", source, "--out", target)
        return np.asarray(np.load(target), np.float32)

    def export(self, model: Path, *options: str) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.run("export", model, "--to", "onnx", "--out", folder, *options)
        onnx.checker.check_model(folder / "model.onnx", full_check=True)
        return folder / "model.onnx"


def standard_opset(model: onnx.ModelProto) -> onnx.OperatorSetIdProto:
    return next(entry for entry in model.opset_import if entry.domain in ("", "ai.onnx"))


def run_in_torch(model: onnx.ModelProto, images: Floats) -> Floats:
    """Runs the PyTorch function that each node of an opset 6 export came from, in eval mode."""
    import torch
    from torch.nn import functional as f

    def tensor(proto: onnx.TensorProto) -> torch.Tensor:
        return torch.tensor(onnx.numpy_helper.to_array(proto))

    def result(kind: str, x: list[torch.Tensor], a: dict[str, Any]) -> torch.Tensor:
        match kind, a:
            case "Constant", _:
                return tensor(a["value"])
            case "Conv", _:
                return f.conv2d(*x, a["strides"], a["pads"][:2], a["dilations"], a["group"])
            case "MaxPool", _:
                return f.max_pool2d(*x, a["kernel_shape"], a["strides"], a["pads"][:2])
            case "Gemm", {"alpha": 1, "beta": 1, "transB": 1}:
                return f.linear(*x)
            case "BatchNormalization", _:
                return f.batch_norm(x[0], x[3], x[4], x[1], x[2], eps=a["epsilon"])
            case "Dropout", _:
                return f.dropout(*x, a["ratio"], training=False)
            case "Relu", _:
                return f.relu(*x)
            case "Softmax", _:
                return f.softmax(*x, a["axis"])
            case "LogSoftmax", _:
                return f.log_softmax(*x, a["axis"])
            case "Reshape", _:
                return x[0].reshape(x[1].tolist())
            case "Squeeze", {"axes": [axis]}:
                return x[0].squeeze(axis)
            case "Unsqueeze", {"axes": [axis]}:
                return x[0].unsqueeze(axis)
        raise ValueError(f"no PyTorch function is listed for {kind} with {a}")

    graph = model.graph
    values = {proto.name: tensor(proto) for proto in graph.initializer}
    values[graph.input[0].name] = torch.tensor(images)
    for node in graph.node:
        attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        inputs = [values[name] for name in node.input]
        values[node.output[0]] = result(node.op_type, inputs, attributes)
    return np.asarray(values[graph.output[0].name], np.float32)


class Peer:
    """ONNX Runtime, at its default optimization level."""

    def __init__(self, path: Path) -> None:
        model = onnx.load(path)
        standard = standard_opset(model)
        if standard.version == 6:
            # It has no kernels for opset 6. Opset 7 means the same without these attributes.
            standard.version = 7
            for node in model.graph.node:
                for attribute in list(node.attribute):
                    if attribute.name in ("broadcast", "is_test"):
                        node.attribute.remove(attribute)
            for port in (model.graph.input[0], model.graph.output[0]):
                port.type.tensor_type.shape.dim[0].dim_param = "batch"
        options = ort.SessionOptions()
        options.log_severity_level = 3
        self.session = ort.InferenceSession(model.SerializeToString(), options)
        self.input = self.session.get_inputs()[0]

    def random_images(self, count: int, high: float) -> Floats:
        values = np.random.default_rng(0).uniform(0, high, (count, *self.input.shape[1:]))
        return np.asarray(values.astype(INPUT_TYPES.get(self.input.type, np.float32)), np.float32)

    def run(self, images: Floats) -> list[Floats]:
        """Each output, with a row for each image."""
        fixed = self.input.shape[0]
        batch = fixed if isinstance(fixed, int) else len(images)
        padded = np.resize(images, (-(-len(images) // batch) * batch, *images.shape[1:]))
        parts = [
            self.session.run(None, {self.input.name: part})
            for part in np.split(
                padded.astype(INPUT_TYPES.get(self.input.type, np.float32)), len(padded) // batch
            )
        ]
        outputs = zip(*parts, strict=True)
        return [np.concatenate(each).reshape(len(padded), -1)[: len(images)] for each in outputs]


def probabilities_of(scores: Floats) -> Floats:
    if scores.shape[1] == 1:
        return np.hstack([1 - scores, scores])
    if scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-3):
        return scores
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True), np.float32)


def difference(what: str, actual: Floats, expected: Floats) -> Finding:
    return Finding(what, float(np.abs(actual - expected).max()), TOLERANCE)


def check_import(program: Program, model: Path, high: float) -> Iterator[Finding]:
    # A refusal comes first, since the peer may not load the file either.
    program.run("inspect", model)
    peer = Peer(model)
    images = peer.random_images(IMAGES, high)
    expected = probabilities_of(peer.run(images)[0])
    yield difference("import", program.predict(model, images), expected)


def check_torch(program: Program, model: Path, high: float) -> Iterator[Finding]:
    proto = onnx.load(model)
    if standard_opset(proto).version == 6:
        images = Peer(model).random_images(IMAGES, high)
        expected = probabilities_of(run_in_torch(proto, images))
        yield difference("against PyTorch", program.predict(model, images), expected)


def check_deterministic(program: Program, model: Path, high: float) -> Iterator[Finding]:
    stated = ("--input-range", "0", str(high)) if model.suffix == ".onnx" else ()
    exported = program.export(model, "--deterministic", *stated)
    if sum(node.op_type == "Softmax" for node in onnx.load(exported).graph.node) > 1:
        return
    peer = Peer(exported)
    images = peer.random_images(IMAGES, 255 if stated else high)
    yield difference("round trip", program.predict(exported, images), peer.run(images)[0])


def check_bayesian(program: Program, model: Path, high: float) -> Iterator[Finding]:
    """Masks that samples, images or layers shared would change the mean or the spread."""
    peer = Peer(program.export(model))
    images = np.repeat(peer.random_images(1, high), COPIES, axis=0)
    ours = program.predict(model, images)
    theirs, entropy = peer.run(images)
    logs = np.log(np.maximum(theirs, np.float32(1e-30)))
    yield difference("entropy", entropy[:, 0], -(theirs * logs).sum(axis=1))
    if np.ptp(ours, axis=0).max() < TOLERANCE:
        yield difference("export", theirs, ours)
        return
    # That of a rare class is too skewed for these tests.
    top = ours.mean(axis=0).argmax()
    a, b, later = ours[:, top], theirs[:, top], peer.run(images)[0][:, top]
    error = np.sqrt((a.var() + b.var()) / COPIES)
    yield Finding(
        "gap of the means, in standard errors", float(abs(a.mean() - b.mean()) / error), 4
    )
    yield Finding("ratio of the spreads", float(max(a.std() / b.std(), b.std() / a.std())), 1.25)
    yield Finding("correlation of two runs", float(abs(np.corrcoef(b, later)[0, 1])), 0.15)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".onnx and .bnn files")
    parser.add_argument("--program", type=Path, default=Path("build/bin/bnnopt"))
    parser.add_argument("--high", type=float, help="largest input (1 for .onnx, 255 for .bnn)")
    parser.add_argument("--torch", action="store_true", help="also run opset 6 files in PyTorch")
    arguments = parser.parse_args()
    failed = False
    print("| Model | Result |\n|---|---|")
    for model in arguments.models:
        is_onnx = model.suffix == ".onnx"
        high = arguments.high or (1 if is_onnx else 255)
        checks = [check_import if is_onnx else check_bayesian, check_deterministic]
        if is_onnx and arguments.torch:
            checks.append(check_torch)
        cells = []
        with tempfile.TemporaryDirectory() as folder:
            program = Program(arguments.program, Path(folder))
            try:
                for finding in (each for check in checks for each in check(program, model, high)):
                    passes = finding.value <= finding.limit
                    failed |= not passes
                    cells.append(f"{finding.what} {finding.value:.3g}{'' if passes else ' FAILS'}")
            except RefusalError as error:
                cells.append(f"refused: {error}")
        print(f"| {model.name} | {'; '.join(cells)} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
