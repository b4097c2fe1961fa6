#!/usr/bin/env python3
"""Scenes rendered to a GIF: two threads beside one, and the peak memory with and without --max-size.

benches/gif_threads.py [SCENE...]
"""

import sys
import tempfile
from pathlib import Path

from timing import SPARKREEL, best, row, run

SCENES = ["fire", "fireworks", "fountain", "fluid"]


def measure(scene: str, gif: Path) -> None:
    """Prints one scene's row. The limit on its size is half of what it takes by default."""
    render = [str(SPARKREEL), "render", scene, "--quiet", "-o", str(gif), "--threads"]
    costs = best({"one": [*render, 1], "two": [*render, 2]})
    one, two = costs["one"], costs["two"]
    limit = gif.stat().st_size // 2
    fitted = run([*render, 2, "--max-size", limit])
    times = f"{one.wall:.2f}", f"{two.wall:.2f}", f"{one.wall / two.wall:.2f}×"
    used = gif.stat().st_size / limit
    row(scene, *times, f"{two.memory:.0f}", f"{fitted.memory:.0f}", f"{used:.0%}")


def main() -> None:
    """Prints the table."""
    row("Scene", "One thread, s", "Two, s", "Gain", "MB", "MB with `--max-size`", "Limit used")
    row(*["---"] * 7)
    with tempfile.TemporaryDirectory() as work:
        for scene in sys.argv[1:] or SCENES:
            measure(scene, Path(work) / "out.gif")


if __name__ == "__main__":
    main()
