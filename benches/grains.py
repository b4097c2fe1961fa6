#!/usr/bin/env python3
"""A block of grains that falls in a pit and settles, beside Box2D, and at ten times the grains.

    benches/grains.py [--quick]

It needs `pip install numpy pyb2d3`. Box2D starts from our first frame. `--quick` uses few grains,
to show that the script runs.
"""

import argparse
import io
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyb2d3 as box2d
from numpy.typing import NDArray
from timing import SPARKREEL, Command, best, row

# A row of x, y and diameter for each grain, in pixels.
Grains = NDArray[np.float64]

SECONDS, GRAVITY = 3, 981
SMALLEST, LARGEST = 3.2, 4.8
# Between two grains, as a key of 0.6 gives it, and against the pit.
FRICTION, WALL_FRICTION = 0.24, 0.6
# Box2D is tuned for bodies of about a metre.
METRE = 4
# Substeps of its 60 steps a second, and the stiffness of its contacts. The first is its default.
SETTINGS = [(4, 30), (16, 120), (64, 480)]


def pit_width(columns: int) -> float:
    return (columns + 8) * LARGEST


def write_scene(folder: Path, columns: int, rows: int) -> Path:
    """The pit's floor is at y = 0, and its left wall at x = 0."""
    width, height = columns * LARGEST, rows * LARGEST
    path = folder / f"pit-{columns}.toml"
    path.write_text(f"""canvas = [8, 8]
fps = 1
duration = {SECONDS + 1}
matter.sand = {{ type = "grains", size = {{ min = {SMALLEST}, max = {LARGEST} }}, friction = 0.6 }}
collider.floor = {{ shape = "plane", position = [0, 0] }}
collider.left = {{ shape = "plane", position = [0, 0], normal = [1, 0] }}
collider.right = {{ shape = "plane", position = [{pit_width(columns)}, 0], normal = [-1, 0] }}
[[layer]]
name = "sand"
matter = "sand"
visible = false
emit.fill = true
life = 99
position = [{pit_width(columns) / 2}, {-height / 2}]
area = {{ shape = "rect", size = [{width}, {height}] }}
velocity = {{ min = [-10, 0], max = [10, 0] }}
gravity = [0, {GRAVITY}]
collide = {{ with = ["floor", "left", "right"], restitution = 0 }}
""")
    return path


def render(scene: Path, second: int) -> Command:
    return [SPARKREEL, "render", scene, "-o", "-", "--frame", second, "--threads", 2, "--quiet"]


def traced(scene: Path, second: int, *names: str) -> NDArray[np.float64]:
    text = subprocess.check_output([SPARKREEL, "trace", scene, f"--frame={second}"], text=True)
    columns = [text.partition("\n")[0].split(",").index(name) for name in names]
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, usecols=columns)


def overlaps(grains: Grains) -> list[str]:
    """The mean and the worst among those that touch, as shares of their mean diameter."""
    grains, found = grains[np.argsort(grains[:, 0])], []
    for apart in range(1, len(grains)):
        first, second = grains[:-apart], grains[apart:]
        across, down = (second - first)[:, :2].T
        if across.min() > LARGEST:
            break
        shares = 1 - 2 * np.hypot(across, down) / (first[:, 2] + second[:, 2])
        found.append(shares[shares > 0])
    touching = np.concatenate(found)
    return [f"{touching.mean():.1%}", f"{touching.max():.1%}"]


def in_box2d(scene: Path, width: float, substeps: int, hertz: int) -> tuple[float, Grains]:
    """The seconds that its steps take, and where they leave the grains. Like ours, none turns."""
    pool = box2d.ThreadPool(2)
    world = box2d.World(gravity=(0, GRAVITY / METRE), contact_hertz=hertz, thread_pool=pool)

    def made_of(friction: float) -> object:
        return box2d.shape_def(material=box2d.surface_material(friction=friction))

    # It takes the geometric mean of two frictions.
    wall, grain = made_of(WALL_FRICTION**2 / FRICTION), made_of(FRICTION)
    half = width / METRE
    for centre in [(half / 2, half), (-half, 0), (2 * half, 0)]:
        sides = box2d.box(half, half if centre[1] else 1000)
        world.create_static_body(position=centre).create_shape(wall, sides)
    start, bodies = traced(scene, 0, "x", "y", "size", "vx"), []
    for x, y, size, speed in (start / METRE).tolist():
        body = world.create_dynamic_body(position=(x, y), linear_velocity=(speed, 0))
        body.create_shape(grain, box2d.circle(radius=size / 2))
        body.fixed_rotation = True
        bodies.append(body)
    began = time.perf_counter()
    for _ in range(60 * SECONDS):
        world.step(1 / 60, substeps)
    took = time.perf_counter() - began
    places = np.array([(body.position.x, body.position.y) for body in bodies]) * METRE
    return took, np.column_stack([places, start[:, 2]])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--quick", action="store_true")
    columns, rows = (40, 25) if parser.parse_args().quick else (200, 100)
    with tempfile.TemporaryDirectory() as folder:
        scene, wide = (write_scene(Path(folder), n * columns, rows) for n in (1, 10))
        ours = best({"ours": render(scene, SECONDS)})["ours"].wall
        row(f"{columns * rows:,} grains", "Wall s", "÷ real time", "Mean overlap", "Worst")
        row("---", *["--:"] * 4)
        settled = traced(scene, SECONDS, "x", "y", "size")
        row("Ours", f"{ours:.2f}", f"{ours / SECONDS:.2f}", *overlaps(settled))
        for substeps, hertz in SETTINGS:
            took, settled = in_box2d(scene, pit_width(columns), substeps, hertz)
            name = f"Box2D, {substeps} substeps, {hertz} Hz"
            row(name, f"{took:.2f}", f"{took / SECONDS:.2f}", *overlaps(settled))
        tenfold = best({"wide": render(wide, SECONDS)}, rounds=1)["wide"].wall
        print(f"\nTen times the grains take {tenfold / ours:.1f} times as long.")


if __name__ == "__main__":
    main()
