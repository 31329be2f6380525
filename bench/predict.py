"""Times Monte Carlo prediction against ONNX Runtime, and prints a Markdown table of the ratios.

The two take turns on the same threads. The peer's figure is its fastest call under its best
setting, less the time of an empty call from Python. Through the API ours is the fastest call too;
through the program it is the mean over a whole run, in the best of the rounds.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from bnn_file import Floats, Model, read_model
from onnx_peer import Session, make_idle_session, make_session

SAMPLES = 10
SECONDS_PER_TIMING = 0.1
PRUNINGS = {
    "unpruned": (0.0, "uniform"),
    "95% uniform": (0.95, "uniform"),
    "95% cost-aware": (0.95, "cost-aware"),
}
DESIGNS = [
    "lenet5:0.95:1",
    "lenet5:0.95:3",
    "resnet18:0.6:1",
    "resnet18:0.35:3",
    "vgg11:0.5:2",
    "branching:1:1",
]


@dataclass(frozen=True)
class Setting:
    """The peer runs `sessions` sessions side by side, each on `images` images per call."""

    images: int
    sessions: int


def call(*command: object) -> str:
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed: {result.stderr}")
    return result.stdout


def random_images(model: Model, count: int) -> Floats:
    shape = model.layers[0].shape
    dims = (count, shape.height, shape.width, shape.channels)
    return np.random.default_rng(0).standard_normal(dims, np.float32)


def fastest_call(session: Session) -> float:
    session.run()
    times: list[float] = []
    deadline = time.perf_counter() + SECONDS_PER_TIMING
    while (start := time.perf_counter()) < deadline:
        session.run()
        times.append(time.perf_counter() - start)
    return min(times)


class Benchmark:
    def __init__(self, programs: Path, folder: Path, rounds: int) -> None:
        self.programs, self.folder, self.rounds = programs, folder, rounds
        self.call_overhead = fastest_call(make_idle_session())

    def time_peer(self, model: Model, setting: Setting, threads: int) -> float:
        """Seconds per image. The sessions end here, so that their threads stop spinning."""
        images = random_images(model, setting.images)
        share = threads // setting.sessions
        sessions = [make_session(model, images, SAMPLES, share) for _ in range(setting.sessions)]
        with ThreadPoolExecutor(len(sessions)) as pool:
            seconds = list(pool.map(fastest_call, sessions))
        return 1 / sum(setting.images / (each - self.call_overhead) for each in seconds)

    def best_setting(self, model: Model, batch: int, threads: int) -> tuple[Setting, float]:
        """The peer may split a batch, and give the parts to one session or to one per thread."""
        times: dict[Setting, float] = {}
        for images, sessions in product((1, 8, 32, 128, 256), sorted({1, threads})):
            # Calls this long have nothing more to gain from size, and would not fit the time.
            too_long = images > 8 and images * sessions * min(times.values()) > 0.2
            if images * sessions <= batch and not too_long:
                setting = Setting(images, sessions)
                times[setting] = self.time_peer(model, setting, threads)
        return min(times.items(), key=lambda entry: entry[1])

    def time_api(self, file: Path, batch: int, threads: int) -> float:
        program = self.programs / "bench_predict"
        return float(call(program, "time", file, batch, threads, SECONDS_PER_TIMING))

    def predict(self, file: Path, images: Floats, batch: int, threads: int) -> tuple[Floats, float]:
        """The program's probabilities, and its seconds per image."""
        source, target = self.folder / "images.npy", self.folder / "probabilities.npy"
        np.save(source, images)
        target.unlink(missing_ok=True)
        options = ["--samples", SAMPLES, "--batch-size", batch, "--threads", threads, "--json"]
        program = self.programs / "bnnopt"
        summary = call(program, "predict", file, "--input", source, "--out", target, *options)
        return np.load(target), 1 / json.loads(summary)["images_per_second"]

    def require_agreement(self, file: Path) -> None:
        model = read_model(file)
        images = random_images(model, 4)
        peer = make_session(model, images, SAMPLES, 1)
        peer.run()
        error = np.abs(self.predict(file, images, 4, 1)[0] - peer.output).max()
        spread = np.ptp(peer.output, axis=0).max()
        if not error < 0.01 * spread:
            raise SystemExit(f"{file.stem}: the peer is off by {error}; images differ by {spread}")

    def write_models(self, network: str, scale: str, layers: str) -> list[Path]:
        files = [self.folder / f"{network} {name}.bnn" for name in PRUNINGS]
        for file, pruning in zip(files, PRUNINGS.values(), strict=True):
            call(self.programs / "bench_predict", "write", file, network, scale, layers, *pruning)
            self.require_agreement(file)
        return files

    def compare(self, files: list[Path], batch: int, threads: int) -> list[str]:
        """A row's cells. Zeros do not change the peer's time, so one figure serves all files."""
        model = read_model(files[0])
        setting, peer = self.best_setting(model, batch, threads)
        api = dict.fromkeys(files, float("inf"))
        for _ in range(self.rounds):
            api = {file: min(api[file], self.time_api(file, batch, threads)) for file in files}
            peer = min(peer, self.time_peer(model, setting, threads))
        cells = [f"{peer * 1e6:.1f}"]
        for file, seconds in api.items():
            images = random_images(model, max(batch, min(round(0.3 / seconds), 10_000)))
            program = min(self.predict(file, images, batch, threads)[1] for _ in range(self.rounds))
            cells.append(f"{seconds * 1e6:.1f} ({peer / seconds:.1f}x, {peer / program:.1f}x)")
        return cells


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=DESIGNS, metavar="NET:SCALE:BAYES_LAYERS")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 256])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=2, help="turns that each side takes")
    arguments = parser.parse_args()

    print(
        f"Microseconds per image at S={SAMPLES} (speed-up through the API, through the program)\n"
    )
    header = ["Network", "Scale", "B", "Batch", "Threads", "ONNX Runtime", *PRUNINGS]
    print_row(header)
    print_row(["---"] * len(header))
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(arguments.build / "bin", Path(folder), arguments.rounds)
        for design in arguments.designs:
            files = benchmark.write_models(*design.split(":"))
            for batch, threads in product(arguments.batches, arguments.threads):
                cells = benchmark.compare(files, batch, threads)
                print_row([*design.split(":"), str(batch), str(threads), *cells])


if __name__ == "__main__":
    main()
