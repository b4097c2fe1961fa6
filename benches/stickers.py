#!/usr/bin/env python3
"""Transparent 512×512 clips as WebP: ours beside libwebp's, through ffmpeg. Needs Pillow and NumPy.

benches/stickers.py [SCENE...]

Each is the scene's first 40 frames. PSNR is of the frames over black and over white together.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from timing import SPARKREEL, Command, row, run

FRAMES = 40


def psnr(webp: Path, pngs: list[Path]) -> float:
    """An encoder may merge equal frames, so each true one is compared with what shows in its time."""
    errors, end = [], 0
    with Image.open(webp) as shown:
        for index, png in enumerate(pngs):
            while end <= 40 * index + 20:
                shown.seek(shown.tell() + (end > 0))
                shown.load()
                end += shown.info["duration"]
            a, b = (np.asarray(it.convert("RGBA"), np.float32) for it in (shown, Image.open(png)))
            on_black = (a[..., :3] * a[..., 3:] - b[..., :3] * b[..., 3:]) / 255
            on_white = on_black - (a - b)[..., 3:]
            errors += [np.square(on_black).mean(), np.square(on_white).mean()]
    error = float(np.mean(errors))
    return float(10 * np.log10(255**2 / error)) if error else np.inf


def measure(scene: str, work: Path) -> None:
    sticker = ["--set=background=transparent", "--set=canvas=[512,512]", "--fps=25"]
    run([SPARKREEL, "render", scene, "-q", *sticker, "--duration", FRAMES / 25, "-o", f"{work}/"])
    pngs, out = sorted(work.glob("*.png")), work / "x.webp"
    ours: Command = [SPARKREEL, "encode", work, "-q", "-o", out, "--quality"]
    theirs: Command = [
        "ffmpeg",
        "-v",
        "error",
        "-y",
        "-i",
        work / "frame_%04d.png",
        "-c:v",
        "libwebp_anim",
    ]
    commands: list[Command] = [
        *([*ours, quality] for quality in (100, 80, 60)),
        [*theirs, "-lossless", 1, out],
        [*theirs, "-quality", 75, out],
    ]
    cells = []
    for command in commands:
        cpu = run(command).cpu
        cells.append(f"{out.stat().st_size / 1000:,.0f} kB, {psnr(out, pngs):.1f} dB, {cpu:.1f} s")
    row(scene, *cells)


row("Size, PSNR, CPU", "Lossless", "Quality 80", "Quality 60", "libwebp lossless", "libwebp 75")
row(*["---"] * 6)
for name in sys.argv[1:] or ["explosion", "heal"]:
    with tempfile.TemporaryDirectory() as folder:
        measure(name, Path(folder))
