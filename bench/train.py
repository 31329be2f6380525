"""Times whole training jobs in bnnopt and in PyTorch, interleaved, and prints Markdown tables."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

PRUNE = 0.8


@dataclass(frozen=True)
class Case:
    network: str
    scale: float
    images: int
    epochs: int = 1
    # Left at 0, as many for each image trained on as in a default job of ten epochs on CIFAR-10.
    held_out: int = 0

    def __str__(self) -> str:
        return f"{self.network}:{self.scale:g}"

    @property
    def on_mnist(self) -> bool:
        return self.network in {"lenet5", "mlp"}

    @property
    def validation(self) -> int:
        return self.held_out or self.images * self.epochs // 90


CASES = [
    Case("lenet5", 0.3, 60000, 3),
    Case("lenet5", 0.6, 60000, 2),
    Case("lenet5", 0.85, 60000, 2),
    Case("lenet5", 1, 60000, 2),
    Case("resnet18", 0.25, 41400),
    Case("resnet18", 0.45, 6470),
    Case("resnet18", 1, 5170),
    Case("vgg11", 0.25, 25800),
    Case("vgg11", 0.5, 10350),
    Case("plain", 1, 15500),
    Case("separable", 1, 15500),
]


@dataclass
class Side:
    """What one of the three ways to run the job measured, a value for each round."""

    rates: list[float] = field(default_factory=list)
    accuracies: list[float] = field(default_factory=list)
    first_batch: float = 0
    megabytes: float = 0

    def add(self, result: dict[str, Any]) -> None:
        self.rates.append(result["images"] / result["seconds"])
        self.accuracies.append(100 * result["accuracy"])

    def ratio_to(self, peer: "Side") -> str:
        pairs = zip(self.rates, peer.rates, strict=True)
        return f"{statistics.median(ours / theirs for ours, theirs in pairs):.2f}"

    def accuracy(self) -> str:
        return ", ".join(f"{value:.2f}" for value in self.accuracies)


def start(*command: object) -> subprocess.Popen[str]:
    words = [str(word) for word in command]
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def finish(process: subprocess.Popen[str]) -> tuple[Any, float]:
    """The JSON that the process has yet to print, and its peak memory in MB."""
    assert process.stdin and process.stdout
    process.stdin.close()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return json.loads(output or "null"), usage.ru_maxrss / 1024


def measure(case: Case, options: argparse.Namespace, folder: Path) -> tuple[str, str]:
    """A row for each of the two tables."""
    tools, threads = options.build / "bin", options.threads
    data = options.mnist if case.on_mnist else options.cifar
    finish(
        start(
            tools / "bench_training", "prepare", data, case.network, case.scale, case.images, folder
        )
    )
    flip = "no-flip" if case.on_mnist else "flip"
    shared = ["--prune", PRUNE, "--epochs", case.epochs, f"--{flip}", "--threads", threads]
    script = [sys.executable, Path(__file__).with_name("torch_peer.py"), folder, *shared]
    script += ["--validation", case.validation]
    setting, _ = finish(start(*script))
    torch = start(*script, "--setting", json.dumps(setting))
    assert torch.stdin and torch.stdout
    ready = json.loads(torch.stdout.readline())

    peer, api, program = Side(first_batch=ready["first_batch"]), Side(), Side()
    bare = []
    for seed in range(options.rounds):
        print(seed, file=torch.stdin, flush=True)
        peer.add(json.loads(torch.stdout.readline()))

        job = [folder, PRUNE, case.epochs, flip, case.validation, seed, threads]
        result, _ = finish(start(tools / "bench_training", "run", *job))
        api.add(result)
        api.first_batch = result["first_batch"]

        command = [tools / "bnnopt", "train", folder / "design.bnn", "--data", folder, *shared]
        command += ["--validation-images", case.validation, "--seed", seed]
        began = time.perf_counter()
        summary, program.megabytes = finish(
            start(*command, "--out", folder / "out.bnn", "--json", "--quiet")
        )
        program.add(
            result
            | summary["validation"]
            | {"images": result["images"], "seconds": time.perf_counter() - began}
        )

        bare.append(finish(start(tools / "bench_convolutions", folder / "design.bnn", threads))[0])
    _, peer.megabytes = finish(torch)

    rate = statistics.median(api.rates)
    bound = {key: statistics.median(each[key] for each in bare) for key in bare[0]}
    flops, peak = rate * bound["flop_per_image"], bound["peak_flops"]
    speed = [
        case,
        f"{statistics.median(peer.rates):,.0f}",
        f"{rate:,.0f}",
        api.ratio_to(peer),
        program.ratio_to(peer),
        f"{rate / bound['images_per_second']:.0%}",
        f"{flops / peak:.0%} of {peak / 1e9:.0f}",
        ready["setting"],
    ]
    rest = [
        case,
        f"{peer.first_batch:.2f} / {api.first_batch:.2f}",
        f"{peer.megabytes:.0f} / {program.megabytes:.0f}",
        peer.accuracy(),
        api.accuracy(),
    ]
    return row(speed), row(rest)


def row(cells: list[Any]) -> str:
    return "| " + " | ".join(str(cell) for cell in cells) + " |"


def print_table(titles: list[str], rows: list[str]) -> None:
    print(row(titles), "|" + "---|" * len(titles), *rows, "", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all: {' '.join(map(str, CASES))}")
    parser.add_argument("--mnist", default="mnist", help="as for `bnnopt --data`")
    parser.add_argument("--cifar", default="cifar-10", help="as for `bnnopt --data`")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--epochs", type=int, help="train this long on all images, to compare accuracy"
    )
    options = parser.parse_args()

    by_name = {str(case): case for case in CASES}
    rows = []
    for name in options.cases or by_name:
        case = by_name[name]
        if options.epochs:
            case = replace(case, images=60000, epochs=options.epochs, held_out=5000)
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(case, options, Path(folder)))
        print(*rows[-1], sep="\n", file=sys.stderr)
    titles = [
        "Network:scale",
        "PyTorch images/s",
        "bnnopt images/s",
        "Ratio, API",
        "Ratio, program",
    ]
    titles += ["Of bare convolutions", "Of peak GFLOP/s", "PyTorch's best setting"]
    print_table(titles, [speed for speed, _ in rows])
    titles = ["Network:scale", "First batch (s), PyTorch / bnnopt", "Peak MB, PyTorch / bnnopt"]
    titles += ["PyTorch accuracy % by seed", "bnnopt accuracy % by seed"]
    print_table(titles, [rest for _, rest in rows])


if __name__ == "__main__":
    main()
