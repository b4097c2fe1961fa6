#!/usr/bin/env python3
"""Video to GIF: `sparkreel encode` beside gifski, each at its defaults.

    benches/video_to_gif.py --gifski PATH --score PATH VIDEO...

Both make a GIF at most 640 pixels wide, at the video's rate. gifski is timed as its manual has it,
with ffmpeg piping y4m to it. Its colours then differ a little from ffmpeg's, so its bytes and
scores are of a second GIF, which it makes from the very PNG frames that both are scored against.
The scorer is as in encoders.py. Times are in seconds.
"""

import argparse
import json
import math
import shlex
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

from timing import SPARKREEL, Command, best, row, run

WIDEST = 640


def scores(scorer: Path, frames: Path, gif: Path, fps: float) -> list[float]:
    command = [sys.executable, str(scorer), str(frames), str(gif), "--fps", str(fps), "--json"]
    found = json.loads(subprocess.check_output(command))
    return [
        math.inf if found[key] is None else found[key] for key in ["psnr", "psnr_blur", "flicker"]
    ]


def measure(args: argparse.Namespace, video: Path, work: Path) -> None:
    probe = ["ffprobe", "-v", "error", "-of", "json", "-select_streams", "v:0", "-show_streams"]
    stream = json.loads(subprocess.check_output([*probe, f"file:{video}"]))["streams"][0]
    width, fps = min(stream["width"], WIDEST), float(Fraction(stream["r_frame_rate"]))
    frames, ours, theirs = work / "frames", work / "ours.gif", work / "theirs.gif"
    encode: list[str | Path] = [SPARKREEL, "encode", video, "-q", "--width", str(width), "-o"]
    run([*encode, f"{frames}/"])
    pngs = sorted(frames.glob("*.png"))
    height = int.from_bytes(pngs[0].read_bytes()[20:24], "big")

    gifski = [args.gifski, "-q", "--fps", str(fps), "--width", str(width), "-o", str(theirs)]
    decode = ["ffmpeg", "-v", "error", "-i", f"file:{video}", "-s", f"{width}x{height}"]
    piped = f"{shlex.join(decode)} -f yuv4mpegpipe - | {shlex.join(gifski)} -"
    commands: dict[str, Command] = {
        "ours": [*encode, ours],
        "gifski": ["bash", "-o", "pipefail", "-c", piped],
    }
    costs = list(best(commands, args.rounds).values())
    run([*gifski, *pngs])

    sizes = [gif.stat().st_size for gif in (ours, theirs)]
    a, b = (scores(args.score, frames, gif, fps) for gif in (ours, theirs))
    wins = [
        costs[0].wall < costs[1].wall,
        sizes[0] < sizes[1],
        a[0] >= b[0],
        a[1] >= b[1],
        a[2] <= b[2],
    ]
    row(
        f"{video.stem}, {width}×{height}, {len(pngs)} frames",
        " / ".join(f"{cost.wall:.1f}" for cost in costs),
        " / ".join(f"{cost.cpu:.1f}" for cost in costs),
        " / ".join(f"{size / 1000:,.0f}" for size in sizes),
        *(f"{x:.{digits}f} / {y:.{digits}f}" for x, y, digits in zip(a, b, [1, 1, 3])),
        "ok" if all(wins) else "WORSE",
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--gifski", required=True)
    parser.add_argument("--score", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("videos", type=Path, nargs="+")
    args = parser.parse_args()
    row("Ours / gifski's", "Wall", "CPU", "kB", "PSNR", "Blurred PSNR", "Flicker", "")
    row(*["---"] * 8)
    for video in args.videos:
        with tempfile.TemporaryDirectory() as work:
            measure(args, video.resolve(), Path(work))


if __name__ == "__main__":
    main()
