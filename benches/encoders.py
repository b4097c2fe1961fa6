#!/usr/bin/env python3
"""Our GIFs beside gifski's and ffmpeg's with gifsicle.

    benches/encoders.py --gifski PATH [--score PATH] [--before PATH] [--frames N] [SCENE...]

Every GIF encoder reads the same PNG frames, at the scene's rate. Times are CPU seconds.
The scorer is run as `SCORE DIR GIF --fps N --json`, and prints `psnr`,
`psnr_blur` (null when exact) and `flicker`; without one, no scores are shown.
`--before` names another sparkreel, whose bytes and time ours are divided by.
"""

import argparse
import json
import math
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# These are judged against ffmpeg with gifsicle, and the others against gifski.
FLAT_ART = {"confetti", "drizzle", "platformer", "pointer"}
GLOW = {"beam", "explosion", "fire", "fireworks", "fluid", "galaxy", "lightning", "logo", "magic", "smoke"}
PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=sierra2_4a:diff_mode=rectangle"


def run(*pipeline):
    """Runs commands joined by pipes, and gives their CPU time."""
    line = " | ".join(shlex.join(map(str, command)) for command in pipeline)
    _, status, usage = os.wait4(os.posix_spawnp("bash", ["bash", "-o", "pipefail", "-c", line], os.environ), 0)
    if status:
        sys.exit(f"failed: {line}")
    return usage.ru_utime + usage.ru_stime


def size(path):
    return path.stat().st_size


def scores(args, frames, gifs, fps):
    def score(gif):
        command = [sys.executable, args.score, frames, gif, "--fps", fps, "--json"]
        found = json.loads(subprocess.check_output(command))
        return {key: math.inf if value is None else value for key, value in found.items()}

    with ThreadPoolExecutor() as pool:
        ours, theirs = pool.map(score, gifs)
    pairs = [f"{ours[key]:.1f} / {theirs[key]:.1f}" for key in ["psnr", "psnr_blur"]]
    pairs.append(f"{ours['flicker']:.3f} / {theirs['flicker']:.3f}")
    is_worse = ours["flicker"] > theirs["flicker"] or any(ours[k] < theirs[k] for k in ["psnr", "psnr_blur"])
    return [*pairs, "WORSE" if is_worse else "ok"]


def measure(args, scene, work):
    """One scene's row, and the ratios that are averaged."""
    facts = subprocess.check_output([args.sparkreel, "check", scene], text=True)
    pixels, length, fps = re.search(r"(\d+x\d+), (\d+) frames? at ([\d.]+) fps", facts).groups()
    count = min(args.frames or int(length), int(length))
    first = (int(length) - count) // 2
    render = [args.sparkreel, "render", scene, "--quiet", "--frames", f"{first}..{first + count}", "-o"]
    frames = work / "frames"
    run([*render, f"{frames}/"])

    ours, fast, gifski, gifsicle, before = (work / f"{name}.gif" for name in "abcde")
    encode = [args.sparkreel, "encode", frames, "--quiet", "--fps", fps, "-o"]
    costs = [run([*encode, ours]), run([*encode, fast, "--fast"])]
    ratios = {}
    if args.before:
        ratios["CPU ÷ before"] = costs[0] / run([args.before, *encode[1:], before])
        ratios["size ÷ before"] = size(ours) / size(before)
    width = pixels.split("x")[0]
    peer = run([args.gifski, "-q", "--fps", fps, "--width", width, "-o", gifski, *sorted(frames.glob("*.png"))])
    flat = ""
    if scene in FLAT_ART:
        source = ["-framerate", fps, "-pattern_type", "glob", "-i", frames / "*.png"]
        run(["ffmpeg", "-v", "error", *source, "-lavfi", PALETTE, "-f", "gif", "-"], ["gifsicle", "-w", "-O3", "-o", gifsicle])
        flat = f"{size(ours) / size(gifsicle):.2f}"
    share = size(ours) / size(gifski)
    gif_row = [scene, f"{size(ours) / 1000:.0f}", f"{share:.2f}", flat, f"{costs[0] / peer:.3f}"]
    gif_row += [f"{size(fast) / size(gifski):.2f}", f"{costs[1] / peer:.3f}"]
    gif_row += [f"{ratio:.3f}" for ratio in ratios.values()]
    if scene in GLOW:
        ratios["size ÷ gifski, on glow and smoke"] = share
    if args.score:
        gif_row += scores(args, frames, [ours, gifski], fps)
    return gif_row, ratios


def show(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells):
    print()
    show(*cells)
    show(*["---"] * len(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=sorted(p.stem for p in ROOT.glob("scenes/*.toml")))
    parser.add_argument("--gifski", required=True)
    parser.add_argument("--score")
    parser.add_argument("--before")
    parser.add_argument("--sparkreel", default=ROOT / "target/release/sparkreel")
    parser.add_argument("--frames", type=int, default=30, help="from the middle of each scene; 0 for all")
    args = parser.parse_args()

    columns = ["GIF", "kB", "size ÷ gifski", "size ÷ gifsicle", "CPU ÷ gifski", "`--fast` size", "`--fast` CPU"]
    columns += ["CPU ÷ before", "size ÷ before"] if args.before else []
    heading(*columns, *(["PSNR, ours / gifski", "blurred", "flicker", "scores"] if args.score else []))
    everything = {}
    for scene in args.scenes:
        with tempfile.TemporaryDirectory() as work:
            gif_row, ratios = measure(args, scene, Path(work))
        show(*gif_row)
        for name, ratio in ratios.items():
            everything.setdefault(name, []).append(ratio)
    heading("Geometric mean of", "")
    for name, ratios in everything.items():
        show(name, f"{statistics.geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    main()
