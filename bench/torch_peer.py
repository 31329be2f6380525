"""PyTorch's side of train.py: the job of `bnnopt train`, written as a careful user would.

It prints a line of JSON for each seed on its standard input. Importing, compiling and choosing the
fastest setting happen before the first, and are not counted in any.
"""

import argparse
import ctypes
import itertools
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bnn_file as bnn
import numpy as np
import torch
from torch import Tensor, nn
from torch._inductor import config as inductor_config
from torch._inductor.cpu_vec_isa import pick_vec_isa
from torch.nn import functional

BATCH = 128
SAMPLES = 10


class Add(nn.Module):
    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        return left + right


class Dropout(nn.Module):
    """Stays live in evaluation, where all that precedes it has run only once per image."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        copies = x if self.training else x.repeat_interleave(SAMPLES, 0)
        return functional.dropout(copies, self.rate, training=True)


def geometry(window: bnn.Window) -> tuple[tuple[int, int], tuple[int, int], tuple[int, int]]:
    y, x = window.y, window.x
    return (y.size, x.size), (y.stride, x.stride), (y.pad_before, x.pad_before)


def module_of(layer: bnn.Layer) -> nn.Module:
    match layer.op:
        case bnn.Conv(window, groups, weights, bias):
            channels = weights.shape[3] * groups, len(weights)
            return nn.Conv2d(*channels, *geometry(window), groups=groups, bias=bias is not None)
        case bnn.Dense(weights):
            return nn.Sequential(nn.Flatten(), nn.Linear(weights.shape[1], len(weights)))
        case bnn.BatchNorm():
            return nn.BatchNorm2d(layer.shape.channels)
        case bnn.Activation("relu"):
            return nn.ReLU(inplace=True)
        case bnn.Pool("max", window):
            return nn.MaxPool2d(*geometry(window))
        case bnn.Pool("average") if layer.shape.height == layer.shape.width == 1:
            return nn.AdaptiveAvgPool2d(1)
        case bnn.Add():
            return Add()
        case bnn.Flatten():
            return nn.Flatten()
        case bnn.Dropout(rate):
            return Dropout(rate)
    raise ValueError(f"the peer cannot build layer '{layer.name}'")


class Net(nn.Module):
    def __init__(self, network: bnn.Model) -> None:
        super().__init__()
        self.sources = [layer.inputs for layer in network.layers[1:]]
        self.layers = nn.ModuleList(module_of(layer) for layer in network.layers[1:])

    def forward(self, x: Tensor) -> Tensor:
        values = {0: x}
        for index, (layer, sources) in enumerate(zip(self.layers, self.sources, strict=True)):
            values[index + 1] = layer(*[values[source] for source in sources])
            for source in sources:
                if all(source not in later for later in self.sources[index + 1 :]):
                    del values[source]
        return values[len(self.sources)]


@dataclass(frozen=True)
class Setting:
    bf16: bool
    channels_last: bool
    compiled: bool = False

    def __str__(self) -> str:
        layout = "channels last" if self.channels_last else "channels first"
        return f"{'bf16' if self.bf16 else 'f32'}, {layout}{', compiled' * self.compiled}"


def read_idx(path: Path) -> Tensor:
    data = np.fromfile(path, np.uint8)
    start = 4 + 4 * int(data[3])
    return torch.from_numpy(data[start:].reshape(data[4:start].view(">i4")))


class Job:
    def __init__(self, options: argparse.Namespace, setting: Setting, images: Tensor) -> None:
        self.options = options
        self.setting = setting
        self.images = images
        self.labels = read_idx(options.folder / "train-labels-idx1-ubyte").long()
        self.layout = torch.channels_last if setting.channels_last else torch.contiguous_format
        self.net = Net(bnn.read_model(options.folder / "design.bnn"))
        self.net.to(memory_format=self.layout)
        self.weighted = [m for m in self.net.modules() if isinstance(m, nn.Conv2d | nn.Linear)]
        self.weights: list[Tensor] = [module.weight for module in self.weighted]
        self.macs_per_weight = self.count_pixels()
        self.loss: Callable[[Tensor, Tensor], Tensor] = self.eager_loss
        if setting.compiled:
            self.loss = torch.compile(self.eager_loss, dynamic=False)
        self.first_batch = 0.0

    def count_pixels(self) -> list[int]:
        pixels: dict[nn.Module, int] = {}

        def note(module: nn.Module, _: Any, output: Tensor) -> None:
            pixels[module] = output[0, 0].numel()

        hooks = [module.register_forward_hook(note) for module in self.weighted]
        with torch.no_grad():
            self.net(self.images[:2].permute(0, 3, 1, 2).float())
        for hook in hooks:
            hook.remove()
        return [pixels[module] for module in self.weighted]

    def logits(self, pixels: Tensor) -> Tensor:
        x = (pixels.float() - self.mean) / self.deviation
        with torch.autocast("cpu", torch.bfloat16, enabled=self.setting.bf16):
            logits: Tensor = self.net(x.permute(0, 3, 1, 2).contiguous(memory_format=self.layout))
        return logits.float()

    def eager_loss(self, pixels: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(self.logits(pixels), labels)

    def reset(self, seed: int) -> None:
        torch.manual_seed(seed)
        for module in self.net.modules():
            if isinstance(module, nn.Conv2d | nn.Linear | nn.BatchNorm2d):
                module.reset_parameters()
        self.net.train()
        sample = self.images[:1000].float()
        self.mean, self.deviation = sample.mean((0, 1, 2)), sample.std((0, 1, 2))
        others = [p for p in self.net.parameters() if p.dim() == 1]
        groups = [{"params": self.weights}, {"params": others, "weight_decay": 0}]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
        self.masks: list[Tensor] = []

        # Every crop of every image, as a view, so that a batch is one gather.
        _, height, width, _ = self.images.shape
        shift = min(height, width) // 16
        rows = torch.arange(-shift, height + shift).clamp(0, height - 1)
        columns = torch.arange(-shift, width + shift).clamp(0, width - 1)
        padded = self.images.index_select(1, rows).index_select(2, columns)
        self.crops = padded.unfold(1, height, 1).unfold(2, width, 1).permute(0, 1, 2, 4, 5, 3)

    def step(self, members: Tensor, rate: float) -> None:
        down, right = torch.randint(self.crops.shape[1], (2, BATCH))
        pixels = self.crops[members, down, right].contiguous()
        if self.options.flip:
            pixels[: BATCH // 2] = pixels[: BATCH // 2].flip(2)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.zero_grad()
        torch.autograd.backward(self.loss(pixels, self.labels[members]))
        self.optimizer.step()
        self.apply_masks()

    def apply_masks(self) -> None:
        if self.masks:
            with torch.no_grad():
                torch._foreach_mul_(self.weights, self.masks)

    def prune(self, rate: float) -> None:
        """Cost-aware, with the threshold found on a sample of the weights."""
        scores = [
            weight.detach().square() * self.optimizer.state[weight]["exp_avg_sq"] / macs
            for weight, macs in zip(self.weights, self.macs_per_weight, strict=True)
        ]
        stride = sum(score.numel() for score in scores) // 50_000 * 30 + 1
        parts = [score.flatten()[::stride] for score in scores]
        costs = [torch.full_like(p, m) for p, m in zip(parts, self.macs_per_weight, strict=True)]
        ranked, order = torch.cat(parts).sort()
        removed = torch.cat(costs)[order].cumsum(0)
        threshold = ranked[torch.searchsorted(removed, rate * removed[-1])]
        self.masks = [(score > threshold).float() for score in scores]
        self.apply_masks()

    def validate(self, members: Tensor) -> float:
        self.net.eval()

        def sampled(pixels: Tensor) -> Tensor:
            logits = torch.cat([self.logits(part) for part in pixels.split(BATCH)])
            return logits.view(len(pixels), SAMPLES, -1)

        with torch.no_grad():
            logits, labels = sampled(self.images[members]), self.labels[members]
            means = [(logits / 1.2**power).softmax(2).mean(1) for power in range(-4, 5)]
            best = min(means, key=lambda mean: functional.nll_loss(mean.log(), labels).item())
            noise = torch.randn(len(members), *self.images.shape[1:]) * self.deviation + self.mean
            torch.special.entr(sampled(noise).softmax(2).mean(1)).sum(1).mean()
        return float((best.argmax(1) == labels).float().mean())

    def run(self, seed: int) -> dict[str, Any]:
        start = time.perf_counter()
        self.reset(seed)
        held = self.options.validation
        shuffled = torch.randperm(len(self.images), generator=torch.Generator().manual_seed(0))
        validation, train = shuffled[:held], shuffled[held:]
        batches = math.ceil(len(train) / BATCH)
        steps = batches * self.options.epochs
        first, last = steps // 10, steps * 7 // 10
        pruning_steps = range(last, first, -max((last - first) // 40, 10))
        for epoch in range(self.options.epochs):
            order = train[torch.randperm(len(train))].repeat(2)[: batches * BATCH]
            for step, members in enumerate(order.split(BATCH), epoch * batches):
                done = (step + 0.5) / steps
                cosine = (1 + math.cos(math.pi * (done - 0.2) / 0.8)) / 2
                self.step(members, 0.01 * (done / 0.2 if done < 0.2 else cosine))
                if self.options.prune > 0 and step in pruning_steps:
                    self.prune(self.options.prune * (1 - ((last - step) / (last - first)) ** 3))
        accuracy = self.validate(validation)
        return {
            "seconds": time.perf_counter() - start,
            "images": steps * BATCH,
            "accuracy": accuracy,
        }

    def step_seconds(self, patience: float) -> float:
        """The median time of a step, after at least one to warm up. Gives up beyond `patience`."""
        self.reset(0)
        times: list[float] = []
        while len(times) < 4 or sum(times[1:]) < 0.6:
            start = time.perf_counter()
            self.step(torch.arange(BATCH), 1e-3)
            times.append(time.perf_counter() - start)
            self.first_batch = self.first_batch or times[0]
            if len(times) == 2 and times[1] > patience:
                break
        return statistics.median(times[1:])


def fastest_setting(options: argparse.Namespace, images: Tensor) -> Setting:
    times: dict[Setting, float] = {}

    def measure(setting: Setting) -> None:
        patience = 2 * min(times.values(), default=math.inf)
        times[setting] = Job(options, setting, images).step_seconds(patience)
        print(f"  PyTorch, {setting}: {BATCH / times[setting]:,.0f} images/s", file=sys.stderr)

    # Without the CPU's bf16 instructions, PyTorch's bf16 is a hundred times slower than f32.
    has_bf16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    for bf16, channels_last in itertools.product(
        [True, False] if has_bf16 else [False], [True, False]
    ):
        measure(Setting(bf16, channels_last))
    # The compiler chooses the layout itself, and cannot make up for a precision twice as slow.
    eager = dict(times)
    for bf16 in {s.bf16 for s, seconds in eager.items() if seconds < 1.5 * min(eager.values())}:
        measure(Setting(bf16, channels_last=True, compiled=True))
    return min(times, key=times.__getitem__)


def let_the_compiler_use_vectors() -> None:
    """conda-forge's PyTorch fails its own test for them, as SLEEF is a library apart there."""
    if (sleef := Path(sys.prefix) / "lib/libsleef.so").exists():
        ctypes.CDLL(str(sleef), ctypes.RTLD_GLOBAL)
        inductor_config.cpp.vec_isa_ok = True
    if not pick_vec_isa():
        sys.exit("torch.compile would write scalar code here, which is not PyTorch at its best")


def keep_freed_memory() -> None:
    """Else glibc returns each large tensor to the system, and PyTorch waits on page faults."""
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
    ctypes.CDLL(None).mallopt(mmap_max, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--prune", type=float)
    parser.add_argument("--flip", action=argparse.BooleanOptionalAction)
    for name in ["--epochs", "--validation", "--threads"]:
        parser.add_argument(name, type=int)
    parser.add_argument("--setting", help="as JSON; without it, find the fastest and print that")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    let_the_compiler_use_vectors()
    keep_freed_memory()
    images = read_idx(options.folder / "train-images-idx3-ubyte")
    if options.setting is None:
        print(json.dumps(vars(fastest_setting(options, images))))
        return
    job = Job(options, Setting(**json.loads(options.setting)), images)
    job.step_seconds(patience=0)
    print(json.dumps({"setting": str(job.setting), "first_batch": job.first_batch}), flush=True)
    for line in sys.stdin:
        print(json.dumps(job.run(int(line))), flush=True)


if __name__ == "__main__":
    main()
