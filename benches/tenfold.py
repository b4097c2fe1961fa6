#!/usr/bin/env python3
"""Each piece at a usual size and at ten times that: the time and the peak memory of a render.

benches/tenfold.py [WORD...]

Words choose the rows whose names hold them. A clip is 25 frames at 640×480, unless its row sets
the canvas. It needs ffmpeg.
"""

import math
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from timing import SPARKREEL, Command, Cost, best, row, run

SPRAY = 'speed = { min = 20, max = 220 }\nlife = 2\narea = { shape = "disc", size = 200 }\n'
GLOWS = 'draw = { shape = "glow", size = 60, color = "orange" }'
WORDS = "The quick brown fox jumps over a lazy dog by them\\n"


@dataclass(frozen=True)
class Piece:
    """A scene for any size. `scene` also writes the files that it needs."""

    name: str
    usual: int
    scene: Callable[[int], str]
    flags: str = "-o -"


def layer(count: int, keys: str, name: str = "a") -> str:
    return f'[[layer]]\nname = "{name}"\nemit.burst = {count}\n{SPRAY}{keys}\n'


def burst(name: str, usual: int, keys: str) -> Piece:
    return Piece(f"{name}: particles", usual, lambda count: layer(count, keys))


def canvas(pixels: int) -> str:
    side = round(math.sqrt(pixels))
    return f"canvas = [{side}, {side}]\ncamera.zoom = {side / 512}\n"


def picture(name: str, keys: str, flags: str = "-o -") -> Piece:
    def scene(pixels: int) -> str:
        return canvas(pixels) + 'background = "transparent"\n' + layer(200, f"{GLOWS}\n{keys}")

    return Piece(f"{name}: pixels", 512 * 512, scene, flags)


def swarm(name: str, usual: int, keys: str) -> Piece:
    """The area grows with the count, so each particle keeps its number of neighbours."""

    def scene(count: int) -> str:
        side = 9 * math.sqrt(count)
        return f"""camera.zoom = {480 / side}\n[[layer]]\nname = "a"\nemit.burst = {count}
life = 2\nspeed = 30\narea = {{ shape = "rect", size = [{side}, {side}] }}\n{keys}"""

    return Piece(f"{name}: particles", usual, scene)


def matter(kind: str, key: str) -> Callable[[int], str]:
    """The same block, in finer particles."""
    return lambda count: (
        f"""matter.m = {{ type = "{kind}", {key} = {300 / math.sqrt(count)} }}
collider.pit = {{ shape = "box", size = [620, 460], container = true }}
[[layer]]\nname = "a"\nmatter = "m"\nemit.fill = true\nlife = 2\ngravity = [0, 600]
area = {{ shape = "rect", size = [300, 300] }}\ncollide.with = "pit" """
    )


def gas(cells: int) -> str:
    return f"""gas.g = {{ size = [480, 480, 480], cells = {round(cells ** (1 / 3))} }}
{layer(40, 'feed = { gas = "g", size = 40 }')}[[layer]]\nname = "v"\ntype = "volume"\ngas = "g" """


def polygon(corners: int) -> str:
    turns = (math.tau * corner / corners for corner in range(corners))
    radii = ((turn, 200 + 20 * math.sin(9 * turn)) for turn in turns)
    points = [[radius * math.cos(turn), radius * math.sin(turn)] for turn, radius in radii]
    return f"""[collider.c]\nshape = "polygon"\npoints = {points}\nposition = [320, 240]
container = true\nrotation = "=90 * time"\n{layer(5000, 'collide.with = "c"')}"""


def text(split: str) -> Callable[[int], str]:
    return lambda letters: (
        f"""[[layer]]\nname = "a"\nemit.burst = 1\nspin = 9
draw = {{ shape = "text", text = "{WORDS * (letters // 50)}", font_size = 12{split} }}"""
    )


def svg(shapes: int) -> str:
    circle = "<circle cx='{}' cy='{}' r='9' fill='#f80' stroke='#08f' opacity='0.8'/>"
    body = "".join(circle.format(37 * at % 400, 101 * at % 397) for at in range(shapes))
    Path(f"{shapes}.svg").write_text(
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 400 400'>{body}</svg>"
    )
    return layer(3, f'draw = {{ shape = "sprite", image = "{shapes}.svg", size = 400 }}')


def layers(keys: str) -> Callable[[int], str]:
    like = '[[layer]]\nname = "l{}"\nlike = "a"\n'
    return lambda count: layer(1, keys) + "".join(map(like.format, range(1, count)))


def nested(copies: int) -> str:
    Path("part.toml").write_text("canvas = [480, 480]\n" + layer(50, "gravity = [0, 90]"))
    return layer(copies, 'draw = { shape = "scene", scene = "part.toml", size = 60 }')


def table(name: str, rows: int, moments: int) -> str:
    line = "{:.6f},{},{}\n".format
    lines = (line(at * moments // rows / moments, at % 640, 7 * at % 479) for at in range(rows))
    with Path(name).open("w") as file:
        file.write("time,x,y\n")
        file.writelines(lines)
    return f'"{name}"'


def signal(rows: int) -> str:
    file = table(f"signal{rows}.csv", rows, rows)
    return f"signal.s.file = {file}\n" + layer(1000, 'draw.size = "=2 + signal.s.x / 99"')


def data(rows: int) -> str:
    return f'[[layer]]\nname = "a"\ntype = "data"\nfile = {table(f"data{rows}.csv", 25 * rows, 25)}'


def clip(name: str, frames: int, size: str) -> str:
    source = f"testsrc2=size={size}:rate=25"
    run(["ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", source, "-frames:v", frames, name])
    return f'"{name}"'


def footage(frames: int) -> str:
    file = clip(f"{frames}.mp4", frames, "640x480")
    return f"duration = {frames / 25}\nbackground.image = {file}\n" + layer(200, GLOWS)


def flipbook(frames: int) -> str:
    file = clip(f"{frames}.gif", frames, "128x128")
    return layer(100, f'draw = {{ shape = "sprite", image = {file}, size = 64 }}')


NOISY = "=ramp(noise([4 * u, 4 * v]), #f00, #00f)"
TOON = """filter = [{ type = "blur" }, { type = "bands", colors = ["red", "gold"] },
{ type = "shade" }, { type = "outline" }, { type = "shadow" }]"""
WARPS = """filter = [{ type = "distort" }, { type = "ripple", radius = 90 },
{ type = "dissolve", amount = 0.3 }, { type = "formula", color = "=pixel * noise(position / 9)" }]"""
PIECES = [
    burst("Formulas", 20_000, 'force = { type = "wind", velocity = "=[-y, x] * noise(age)" }'),
    burst("Targets", 20_000, 'target.area = { shape = "text", text = "Ada", font_size = 200 }'),
    burst("Arcs that erode", 200, 'draw = { shape = "arc", size = 60, stroke = 9, erode = {} }'),
    burst("A formula for each pixel", 200, f'draw = {{ size = 40, color = "{NOISY}" }}'),
    burst("Paths", 1000, 'spin = 90\ndraw = { shape = "path", path = "M0 0L20 9L0 18L5 9Z" }'),
    swarm("Flock", 5000, 'force = { type = "flock", radius = 20 }'),
    swarm("Gravity", 2000, 'force = { type = "n_body", strength = 100 }'),
    swarm(
        "Links and crowding", 2000, 'draw = { shape = "links", within = 20, size = "=crowd(9)" }'
    ),
    Piece("Liquid: particles", 5000, matter("liquid", "spacing")),
    Piece("Grains: particles", 2000, matter("grains", "size")),
    Piece("Gas: cells", 96**3, gas),
    Piece("A turning collider: corners", 100, polygon),
    Piece("Text: characters", 500, text("")),
    Piece("Split text: characters", 500, text(', split = "letters"')),
    Piece("SVG: shapes", 500, svg),
    Piece("Layers with a filter", 10, layers(f'{GLOWS}\nfilter.type = "outline"')),
    Piece("Nested scenes: copies", 100, nested),
    Piece("Signal: rows", 20_000, signal),
    Piece("Data: rows a frame", 10_000, data),
    Piece("Footage: frames", 25, footage),
    Piece("An animated sprite: frames", 30, flipbook),
    picture("Five toon filters", TOON),
    picture("Four warping filters", WARPS),
    picture("All passes", "", "--pass all -o {pass}/"),
    picture("Lossy WebP", "", "--quality 80 -o x.webp"),
    picture("EXR", "", "-o x_%02d.exr"),
]


def measure(piece: Piece) -> list[Cost]:
    def command(size: int) -> Command:
        scene, keys = Path(f"{size}.toml"), piece.scene(size)
        scene.write_text(keys if keys.startswith("duration") else f"duration = 1\n{keys}")
        return [SPARKREEL, "render", scene, "-q", "--threads", 2, *piece.flags.split()]

    sizes = {"usual": piece.usual, "tenfold": 10 * piece.usual}
    return list(best({name: command(size) for name, size in sizes.items()}, rounds=2).values())


def main() -> None:
    row("Piece", "Usual size", "Seconds", "Tenfold", "Ratio", "MB", "Tenfold")
    print("|---" + "|--:" * 6 + "|")
    for piece in PIECES:
        if sys.argv[1:] and not any(word in piece.name for word in sys.argv[1:]):
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            usual, large = measure(piece)
        times = f"{usual.wall:.2f}", f"{large.wall:.2f}", f"{large.wall / usual.wall:.1f}"
        row(piece.name, f"{piece.usual:,}", *times, round(usual.memory), round(large.memory))


if __name__ == "__main__":
    main()
