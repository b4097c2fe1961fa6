#!/usr/bin/env python3
"""The `blast` sheet, beside a prototype in C++ on one thread, and beside Blender.

    benches/gas.py --prototypes DIR [--blender [PROGRAM]] [--quick]

DIR holds boom.cpp, which g++ builds for this CPU. Blender takes some minutes more.
"""

import argparse
import os
import tempfile
from pathlib import Path

from timing import ROOT, SPARKREEL, Command, Cost, best, row, run

FRAMES = 64


def prototype(source: Path, work: Path, cells: int) -> Command:
    """It draws two pixels a cell, and its frames are thrown away."""
    program = work / f"boom{cells}"
    flags = ["-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno", f"-DN={cells}"]
    run(["g++", *flags, source, "-o", program])
    return [program, os.devnull]


def sheet(work: Path, cells: int, threads: int, passes: bool = False) -> Command:
    """The same frames of the same size, to finished PNG files."""
    size: Command = ["--set", f"gas.blast.cells={cells}", "--scale", cells / 128]
    clip: Command = ["--fps", 30, "--set", f"duration={FRAMES / 30}"]
    out: Command = (
        ["--pass", "all", "-o", work / "{pass}.png"] if passes else ["-o", work / "a.png"]
    )
    return [SPARKREEL, "render", "blast", *size, *clip, "--threads", threads, "-q", "--sheet", *out]


def report(name: str, ours: Cost, peer: Cost, most: float, megabytes: int | None = None) -> None:
    """Our wall time as a share of the peer's, and whether that and the memory are on target."""
    share = ours.wall / peer.wall
    target = f"{most}×" + (f", {megabytes} MB" if megabytes else "")
    is_met = share <= most and (megabytes is None or ours.memory <= megabytes)
    times = [f"{ours.wall:.2f}", f"{peer.wall:.2f}", f"{share:.2f}×"]
    row(name, *times, f"{ours.memory:.0f}", target, "met" if is_met else "MISSED")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--prototypes", type=Path, required=True, metavar="DIR")
    parser.add_argument("--blender", nargs="?", const="blender", metavar="PROGRAM")
    parser.add_argument("--quick", action="store_true", help="small grids, to see that it runs")
    args = parser.parse_args()
    source = args.prototypes / "boom.cpp"
    small, large, rounds = (32, 64, 1) if args.quick else (128, 256, 3)

    row("Clip", "Wall s", "Beside", "Ratio", "MB", "Target", "")
    row("---", *["--:"] * 4, "---", "---")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        commands = {
            "prototype": prototype(source, work, small),
            "two": sheet(work, small, threads=2),
            "one": sheet(work, small, threads=1),
            "passes": sheet(work, small, threads=2, passes=True),
        }
        peer, two, one, passes = best(commands, rounds).values()
        report(f"{small} cells, {2 * small} px, beside the prototype", two, peer, 0.7, 200)
        report("Every pass, beside the prototype", passes, peer, 1.4)
        report("Every pass, beside the colour alone", passes, two, 2)
        gain = one.wall / two.wall
        times = [f"{one.wall:.2f}", f"{two.wall:.2f}", f"{gain:.2f}×", f"{one.memory:.0f}"]
        row("One thread, beside two", *times, "at least 1.8×", "met" if gain >= 1.8 else "MISSED")

        commands = {"prototype": prototype(source, work, large), "two": sheet(work, large, 2)}
        peer, fine = best(commands, rounds=1).values()
        report(f"{large} cells, {2 * large} px, beside the prototype", fine, peer, 0.6, 1000)

        if args.blender:
            script = ["--python-exit-code", "1", "--python", str(ROOT / "benches/gas_blender.py")]
            options = ["--background", "--factory-startup", "--threads", "2"]
            blender = run([args.blender, *options, *script, "--", work, small, FRAMES])
            times = [f"{blender.wall:.1f}", f"{two.wall:.2f}", f"{blender.wall / two.wall:.0f}×"]
            row("Blender on two threads, beside ours", *times, f"{blender.memory:.0f}", "", "")


if __name__ == "__main__":
    main()
