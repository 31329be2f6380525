"""Runs clang-tidy in parallel on the sources that have not passed it as they are now.

Usage: tidy.py BUILD_FOLDER CACHE_FOLDER SOURCE...

A pass is recorded under a hash of all that decides it: clang-tidy's version, its configuration,
the compile command, the source and each header that it includes. The checkout's own path is left
out, so one cache serves all clones.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path.cwd()


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def files_read(build: Path, entry: dict[str, str]) -> list[Path]:
    """The source and its headers, as Ninja recorded them when it compiled the source."""
    arguments = shlex.split(entry["command"])
    target = arguments[arguments.index("-o") + 1]
    status, *files = output_of(["ninja", "-C", str(build), "-t", "deps", target]).splitlines()
    if not status.endswith("(VALID)"):
        sys.exit(f"{entry['file']} has not been compiled; run ./bootstrap build first")
    return sorted({(build / file.strip()).resolve() for file in files if file})


def key_of(build: Path, entry: dict[str, str], version: str) -> str:
    configuration = output_of([CLANG_TIDY, "-p", str(build), "--dump-config", entry["file"]])
    digests = sorted(digest_of(file) for file in files_read(build, entry))
    text = "\n".join([version, configuration, entry["command"], *digests])
    return hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()


def passes(build: Path, source: Path, record: Path) -> bool:
    # Clang has no omp.h of its own, so it gets GCC's.
    gcc_headers = output_of(["g++", "-print-file-name=include"]).strip()
    options = ["-p", str(build), "--quiet", f"--extra-arg=-idirafter{gcc_headers}"]
    command = [CLANG_TIDY, *options, str(source)]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    record.touch()
    return True


def main() -> int:
    build, records, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    records.mkdir(parents=True, exist_ok=True)
    database = json.loads((build / "compile_commands.json").read_text())
    entries = {Path(entry["file"]).resolve(): entry for entry in database}
    if unbuilt := [str(source) for source in sources if source not in entries]:
        sys.exit(f"no target builds {', '.join(unbuilt)}, so clang-tidy cannot check it")
    version = output_of([CLANG_TIDY, "--version"])
    # Ninja compacts a long log when it reads it, which fails if two do so at once.
    output_of(["ninja", "-C", str(build), "-t", "recompact"])

    def check(source: Path) -> str:
        record = records / key_of(build, entries[source], version)
        if record.exists():
            return "unchanged"
        return "clean" if passes(build, source, record) else "with findings"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(check, sources))
    print("clang-tidy:", ", ".join(f"{outcomes.count(o)} {o}" for o in sorted(set(outcomes))))
    return int("with findings" in outcomes)


if __name__ == "__main__":
    sys.exit(main())
