#!/usr/bin/env python3
"""Our liquid beside the FLIP prototype and LiquidFun, and at ten times the particles.

    benches/liquid.py [--prototypes DIR] [--liquidfun] [--quick]

DIR holds flip.cpp, which g++ builds, and dam.js. `--liquidfun` installs liquidfun-wasm with npm
into a temporary folder. `--quick` uses few particles, to show that the script runs.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from timing import SPARKREEL, Command, best, row

SECONDS = 3
# A column's width in particles, and the fewest steps a second with which the prototype holds.
SIZES = [(100, 240), (224, 480)]
FLAGS = ["-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]


def scene(columns: int, tanks: int) -> str:
    """Columns 1 m wide and 2 m high, each in a tank 6 m by 4 m. A pixel is a centimetre."""
    lines = [
        f"canvas = [{600 * tanks}, 400]",
        f"duration = {SECONDS + 1}",
        "fps = 10",
        f"matter.water = {{ type = 'liquid', spacing = {100 / columns} }}",
        "collider.floor = { shape = 'plane', position = [0, 400] }",
        "collider.roof = { shape = 'plane', position = [0, 0], normal = [0, 1] }",
    ]
    for wall in range(tanks + 1):
        place = f"position = [{604 * wall - 2}, 200], size = [4, 440]"
        lines.append(f"collider.wall{wall} = {{ shape = 'box', {place} }}")
    for tank in range(tanks):
        lines += [
            f"[[layer]]\nname = 'water{tank}'\nmatter = 'water'\nemit.fill = true\nlife = 9",
            f"position = [{604 * tank + 50}, 300]\narea = {{ shape = 'rect', size = [100, 200] }}",
            f"gravity = [0, 981]\ncollide.with = ['floor', 'roof', 'wall{tank}', 'wall{tank + 1}']",
        ]
    return "\n".join(lines)


def ours(work: Path, columns: int, tanks: int, frame: int) -> Command:
    """Simulates up to a frame, and draws that one small."""
    path = work / f"dam-{columns}-{tanks}.toml"
    path.write_text(scene(columns, tanks))
    flags = ["--frame", str(frame), "--scale", "0.25", "--threads", "2", "--quiet"]
    return [SPARKREEL, "render", path, "-o", "-", *flags]


def beside_the_prototype(work: Path, prototypes: Path | None, sizes: list[tuple[int, int]]) -> None:
    if prototypes:
        subprocess.run(["g++", *FLAGS, prototypes / "flip.cpp", "-o", work / "flip"], check=True)
    row("Particles", "Ours, wall s", "Ours, CPU s", "Prototype, wall s", "Ours ÷ prototype")
    row(*["--:"] * 5)
    for columns, rate in sizes:
        commands = {"ours": ours(work, columns, 1, 10 * SECONDS)}
        if prototypes:
            commands["peer"] = [work / "flip", columns, rate, SECONDS]
        costs = best(commands, rounds=3 if columns <= 100 else 1)
        own, peer = costs["ours"], costs.get("peer")
        theirs = [f"{peer.wall:.2f}", f"{own.wall / peer.wall:.2f}"] if peer else ["", ""]
        row(f"{2 * columns**2:,}", f"{own.wall:.2f}", f"{own.cpu:.2f}", *theirs)


def liquidfun(work: Path, prototypes: Path, sizes: list[tuple[int, int]]) -> None:
    """It is too slow to run for long, so its time is scaled up from its first, calmest moments."""
    install = ["npm", "install", "--silent", "--prefix", str(work), "liquidfun-wasm@7.0.0"]
    subprocess.run(install, check=True)
    shutil.copy(prototypes / "dam.js", work)
    row("LiquidFun, particles", "Steps a second", "Run for, s", "CPU s for 3 s", "Compression")
    row(*["--:"] * 5)
    for columns, _ in sizes:
        seconds = 0.25 if columns <= 100 else 0.05
        # The first is its quickest that is stable, and the second its first that keeps its volume.
        for rate in [round(columns * steps / 60) * 60 for steps in (4.8, 76.8)]:
            command = ["node", str(work / "dam.js"), str(columns), str(rate), str(seconds)]
            said = subprocess.check_output(command, text=True)
            cost, squeeze = re.findall(r"(?:cpu/s|compression)=(\S+)", said)
            row(f"{2 * columns**2:,}", rate, seconds, f"{float(cost) * SECONDS:.1f}", squeeze)


def ten_times(work: Path, columns: int) -> None:
    """Ten tanks side by side have the same density and motion as one. Start-up is taken off."""
    runs = [(tanks, frame) for tanks in (1, 10) for frame in (0, 10 * SECONDS)]
    costs = best({str(run): ours(work, columns, *run) for run in runs}, rounds=2)
    row("Particles", "ms a tick", "÷ the first")
    row(*["--:"] * 3)
    spans = [costs[str((n, 10 * SECONDS))].wall - costs[str((n, 0))].wall for n in (1, 10)]
    for tanks, span in zip((1, 10), spans, strict=True):
        tick = 1000 * span / (120 * SECONDS)
        row(f"{2 * columns**2 * tanks:,}", f"{tick:.2f}", f"{span / spans[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--prototypes", type=Path)
    parser.add_argument("--liquidfun", action="store_true")
    parser.add_argument("--quick", action="store_true")
    args = parser.parse_args()
    if args.liquidfun and not args.prototypes:
        parser.error("--liquidfun needs --prototypes, for dam.js")
    sizes = [(32, 120)] if args.quick else SIZES
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        beside_the_prototype(work, args.prototypes, sizes)
        print()
        ten_times(work, sizes[0][0])
        if args.liquidfun:
            print()
            liquidfun(work, args.prototypes, sizes)


if __name__ == "__main__":
    main()
