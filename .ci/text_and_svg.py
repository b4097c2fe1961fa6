"""Holds text to HarfBuzz, and SVG files and colour fonts to Chromium: SPARKREEL FOLDER."""

import csv
import html
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SPARKREEL, FOLDER = sys.argv[1], Path(sys.argv[2])
TESTS = Path(__file__).resolve().parent.parent / "tests"
NOTO = Path("/usr/share/fonts/truetype/noto")
DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
CJK = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Bold.ttc")
ARABIC, EMOJI = NOTO / "NotoNaskhArabic-Regular.ttf", NOTO / "NotoColorEmoji.ttf"
FONT_SIZE = 100

SHAPED = [
    (DEJAVU, "AVATAR To Wy. office"),
    (NOTO / "NotoSerif-Italic.ttf", "Tie\u0302\u0301ng Vie\u0323\u0302t q\u0323\u0307 fjord"),
    (ARABIC, "السَّلَامُ عليكم ورحمة الله"),
    (NOTO / "NotoNastaliqUrdu-Regular.ttf", "خوش آمدید"),
    (NOTO / "NotoSansHebrew-Regular.ttf", "שָׁלוֹם עולם"),
    (NOTO / "NotoSansDevanagari-Regular.ttf", "क्षत्रिय किताब हिन्दी"),
    (NOTO / "NotoSansThai-Regular.ttf", "น้ำ ที่นี่ ผู้ใหญ่"),
    (CJK, "火花と花火"),
]
BROWSED = [
    ([DEJAVU], "Go שלום 123 עולם (x) مرحبا!"),
    ([DEJAVU], "שלום (abc 12) עולם!"),
    (
        [DEJAVU, EMOJI],
        "A\U0001f680\U0001f44d\U0001f3fd\U0001f1e7\U0001f1f7\u2764\ufe0f\u2764\ufe0e",
    ),
    ([TESTS / "fonts/colors.ttf"], "\U0001f525" + "".join(map(chr, range(0x1F600, 0x1F60B)))),
]

Pixels = NDArray[np.float64]
failures: list[str] = []


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def hold(what: str, error: float, most: float) -> None:
    print(f"{error:8.4f} (at most {most})  {what}")
    if not error <= most:
        failures.append(what)


def scene(canvas: tuple[int, int], at: tuple[float, float], **draw: Any) -> Path:
    layer = {"name": "it", "emit": {"burst": 1}, "position": at, "draw": draw}
    keys = {"canvas": canvas, "background": "transparent", "blend_space": "srgb", "layer": [layer]}
    path = FOLDER / "scene.json"
    path.write_text(json.dumps(keys))
    return path


def premultiplied(path: Path) -> Pixels:
    pixels = np.asarray(Image.open(path).convert("RGBA"), dtype=np.float64)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def render(path: Path, name: str, scale: int = 1) -> Pixels:
    out = FOLDER / f"{name}.png"
    run(SPARKREEL, "render", path, "--frame", 0, "--scale", scale, "--quiet", "-o", out)
    return premultiplied(out)


def difference(ours: Pixels, theirs: Pixels) -> float:
    """The worst mean error over 8x8 pixels, in levels: a wrong detail counts, and an edge little."""
    assert theirs[..., 3].max() == 255, "the other picture is blank"
    rows, columns = (side // 8 for side in theirs.shape[:2])
    error = (ours - theirs)[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8, 4)
    return float(np.abs(error.mean(axis=(1, 3))).max())


def against_harfbuzz(name: str, font: Path, text: str) -> None:
    keys = {"shape": "text", "text": text, "font": str(font), "font_size": FONT_SIZE}
    # With this many units to the font size, HarfBuzz rounds nothing that matters.
    flags = ["--output-format=json", "--show-extents", f"--font-size={FONT_SIZE * 10_000}"]
    pen, clusters, inked = 0.0, dict[int, list[float]](), set()
    for glyph in json.loads(run("hb-shape", *flags, font, text)):
        span = clusters.setdefault(glyph["cl"], [pen, pen])
        span[1] = pen = pen + glyph["ax"] / 10_000
        if glyph["w"]:
            inked.add(glyph["cl"])
    # The middle and the width of each letter. One with no advance is a hundredth of an em wide.
    spans = (clusters[start] for start in sorted(inked))
    theirs = [
        [(left + right - pen) / 2, max(right - left, FONT_SIZE / 100)] for left, right in spans
    ]
    split = scene((8, 8), (0, 0), split="letters", **keys)
    rows = csv.DictReader(io.StringIO(run(SPARKREEL, "trace", split, "--frames", "..1")))
    ours = [[float(row["x"]), float(row["size"])] for row in rows]
    hold(f"advances, in pixels: {text}", float(np.abs(np.subtract(ours, theirs)).max()), 0.01)

    # Which form each letter takes, and where its marks sit, show in HarfBuzz's own outlines.
    drawn, margin = FOLDER / f"{name}.svg", 60
    flags = [f"--font-size={FONT_SIZE}", f"--margin={margin}", "--background=00000000"]
    run("hb-view", *flags, "--foreground=ffffff", "-o", drawn, font, text)
    # Cairo clips them to a box of hinted extents, which can cut the top off a mark.
    drawn.write_text(re.sub(r' clip-path="[^"]*"', "", drawn.read_text()))
    box = drawn.read_text().split('viewBox="0 0 ')[1].split('"')[0]
    exact, tall = map(float, box.split())
    width, height = int(exact), int(tall)
    flat = {"anchor": [0, 0], "shape": "sprite", "image": str(drawn), "size": exact}
    outlines = render(scene((width, height), (0, 0), **flat), f"{name}-theirs")
    glyphs = render(scene((width, height), (margin, margin), anchor=[0, 0], **keys), name)
    hold(f"glyphs, in levels: {text}", difference(glyphs, outlines), 12)


def screenshot(cells: list[str], cell: tuple[int, int]) -> list[Pixels]:
    width, height = cell
    style = f"body {{ margin: 0 }} div {{ width: {width}px; height: {height}px }}"
    page, shot = FOLDER / "page.html", FOLDER / "chromium.png"
    body = "".join(f"<div>{one}</div>" for one in cells)
    page.write_text(f"<!doctype html><meta charset=utf-8><style>{style}</style>{body}", "utf-8")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--log-level=3",
        "--disable-background-networking",
        "--disable-component-update",
        "--hide-scrollbars",
        "--default-background-color=00000000",
        "--font-render-hinting=none",
    ]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    flags += [
        f"--user-data-dir={FOLDER}/profile",
        f"--window-size={width},{height * len(cells) + 200}",
    ]
    run("chromium", *flags, f"--screenshot={shot}", page.as_uri())
    return np.split(premultiplied(shot)[: height * len(cells), :width], len(cells))


def against_chromium() -> None:
    drawings, side = sorted(TESTS.glob("svg/*.svg")), 400
    cells = [f'<img src="{path.as_uri()}" width={side} height={side}>' for path in drawings]
    baseline = 110
    for case, (fonts, text) in enumerate(BROWSED):
        names = [f"font{case}-{index}" for index in range(len(fonts))]
        faces = [
            f"@font-face {{ font-family: {name}; src: url({font.as_uri()}) }}"
            for name, font in zip(names, fonts)
        ]
        style = f"font: {FONT_SIZE}px {','.join(names)}; text-rendering: geometricPrecision"
        # A turn too slight to see makes Chromium draw outlines, and place them between pixels.
        cells.append(
            f"<style>{''.join(faces)}</style><svg width=1600 height=200><text x=800 y={baseline} "
            f'style="{style}; unicode-bidi: plaintext" fill=white text-anchor=middle '
            f'transform="rotate(0.001)">{html.escape(text)}</text></svg>'
        )
    shots = screenshot(cells, (1600, side))
    for path, shot in zip(drawings, shots):
        small = scene((100, 100), (50, 50), shape="sprite", image=str(path), size=100)
        hold(path.name, difference(render(small, path.stem, scale=4), shot[:, :side]), 20)
    for case, ((fonts, text), shot) in enumerate(zip(BROWSED, shots[len(drawings) :])):
        # How far the first font's baseline is below the middle of its line.
        drop = FONT_SIZE * ((1901 - 483) / 2048 if fonts[0] == DEJAVU else 0.6) / 2
        keys = {"text": text, "font": list(map(str, fonts)), "font_size": FONT_SIZE}
        ours = render(
            scene((1600, side), (800, baseline - drop), shape="text", **keys), f"text{case}"
        )
        hold(text, difference(ours, shot), 32)


for number, (font_file, words) in enumerate(SHAPED):
    against_harfbuzz(f"shaped{number}", font_file, words)
against_chromium()
sys.exit(f"these differ: {failures}" if failures else 0)
