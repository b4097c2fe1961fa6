"""Times whole commands, for the benchmarks that run sparkreel beside another program."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | float | Path]

ROOT = Path(__file__).resolve().parent.parent
SPARKREEL = Path(os.environ.get("SPARKREEL", ROOT / "target/release/sparkreel"))


@dataclass(frozen=True, order=True)
class Cost:
    """What one run took, in seconds and megabytes."""

    wall: float
    cpu: float
    memory: float


def run(command: Command) -> Cost:
    """Runs a command without showing its output, and ends the benchmark if it fails."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    if child.returncode:
        sys.exit(f"failed: {shlex.join(words)}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best(commands: Mapping[str, Command], rounds: int = 3) -> dict[str, Cost]:
    """Each command's quickest run. They take turns, so that a busy spell slows them all."""
    runs = [{name: run(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: min(costs[name] for costs in runs) for name in commands}


def row(*cells: object) -> None:
    """Prints a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
