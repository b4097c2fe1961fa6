#!/usr/bin/env python3
"""A step of a flock, and a step of gravity beside REBOUND's tree.

    benches/swarm.py [--quick]

It needs `pip install numpy rebound`. Our step is the difference between two whole renders of an
unseen layer on two threads, divided by the ticks between them.
"""

import argparse
import io
import math
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import rebound
from numpy.typing import NDArray
from timing import SPARKREEL, Command, Cost, best, row

Points = NDArray[np.float64]

TICK = 1 / 120
NEIGHBOURS, RADIUS = 20, 10
STRENGTH, SOFTENING = 1, 2
# Bodies whose forces are held to the direct sum.
SAMPLE = 500
ANGLES = [0.7, 0.5, 0.35, 0.25, 0.18, 0.12, 0.08]
# After a step that is this slow, REBOUND is not given a finer angle.
PATIENCE = 6.0

FLOCK = f"""velocity = {{ min = [-20, -20, -DEEP], max = [20, 20, DEEP] }}
force = {{ type = "flock", radius = {RADIUS}, speed = 20 }}"""
GRAVITY = f'force = {{ type = "n_body", strength = {STRENGTH}, softening = {SOFTENING} }}'


def write_scene(folder: Path, count: int, axes: int, force: str) -> Path:
    """An even disc or ball, in which each particle has NEIGHBOURS within RADIUS."""
    size = 2 * RADIUS * math.pow(count / NEIGHBOURS, 1 / axes)
    path = folder / "swarm.toml"
    path.write_text(f"""canvas = [8, 8]
fps = {round(1 / TICK)}
[[layer]]
name = "swarm"
visible = false
emit.burst = {count}
life = 100
area = {{ shape = "{"disc" if axes == 2 else "sphere"}", size = {size} }}
{force.replace("DEEP", str(20 * (axes - 2)))}
""")
    return path


def step(scene: Path, ticks: int, rounds: int) -> Cost:
    """What one of `ticks` steps costs."""

    def render(frame: int) -> Command:
        return [SPARKREEL, "render", scene, "--frame", frame, "--threads", 2, "-q", "-o", "-"]

    short, long = best({"short": render(1), "long": render(1 + ticks)}, rounds).values()
    return Cost((long.wall - short.wall) / ticks, (long.cpu - short.cpu) / ticks, long.memory)


def errors(places: Points, found: Points) -> tuple[float, float]:
    """The median and the 99th percentile of the forces' errors, as shares of the direct sums."""
    shares = []
    for body in range(0, len(places), len(places) // SAMPLE):
        ways = places - places[body]
        squares = np.einsum("ij,ij->i", ways, ways) + SOFTENING**2
        exact = STRENGTH / (squares * np.sqrt(squares)) @ ways
        shares.append(np.linalg.norm(found[body] - exact) / np.linalg.norm(exact))
    return float(np.median(shares)), float(np.percentile(shares, 99))


def our_forces(scene: Path) -> tuple[Points, Points]:
    """The bodies start at rest, so their velocities after one tick give their accelerations."""
    trace = subprocess.check_output([SPARKREEL, "trace", scene, "--frames", "..2"])
    table = np.loadtxt(io.BytesIO(trace), delimiter=",", skiprows=1, usecols=range(7, 13))
    start, end = np.split(table, 2)
    return start[:, :3], end[:, 3:] / TICK


def rebound_steps(places: Points, ours: tuple[float, float]) -> float:
    """Prints a row for each angle until either error is as small as ours, and gives that time."""
    sim = rebound.Simulation()
    sim.integrator, sim.gravity = "leapfrog", "tree"
    sim.softening, sim.dt = SOFTENING, 1e-6
    sim.root_size = 2.1 * float(np.abs(places).max())
    for x, y, z in places:
        sim.add(m=STRENGTH, x=x, y=y, z=z)
    for angle in ANGLES:
        sim.opening_angle2 = angle**2
        now, velocities = np.zeros_like(places), np.zeros_like(places)
        sim.set_serialized_particle_data(vxvyvz=velocities)
        start = time.perf_counter()
        sim.steps(1)
        seconds = time.perf_counter() - start
        sim.serialize_particle_data(xyz=now, vxvyvz=velocities)
        median, high = errors(now, velocities / sim.dt)
        row("", f"REBOUND, angle {angle}", f"{median:.3%}", f"{high:.3%}", f"{seconds * 1e3:.0f}")
        if median <= ours[0] or high <= ours[1] or seconds > PATIENCE:
            break
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="5,000 particles in place of 100,000")
    count, rounds = (5_000, 1) if parser.parse_args().quick else (100_000, 3)
    with tempfile.TemporaryDirectory() as name:
        folder, bodies = Path(name), {}
        row("Step", f"{count:,}: wall ms", "CPU ms", f"{10 * count:,}: wall ms", "Ratio")
        row("---", "--:", "--:", "--:", "--:")
        for label, force, ticks in [("flock", FLOCK, 12), ("n_body", GRAVITY, 2)]:
            for axes in [2, 3]:
                few = step(write_scene(folder, count, axes, force), 4 * ticks, rounds)
                many = step(write_scene(folder, 10 * count, axes, force), ticks, min(rounds, 2))
                times = (f"{seconds * 1e3:.1f}" for seconds in [few.wall, few.cpu, many.wall])
                row(f"{label}, {axes}D", *times, f"{many.wall / few.wall:.1f}")
                bodies[label, axes] = few.wall
        print()
        row(f"{count:,} bodies", "Solver", "Median error", "99th percentile", "Wall ms")
        row("---", "---", "--:", "--:", "--:")
        for axes in [2, 3]:
            places, found = our_forces(write_scene(folder, count, axes, GRAVITY))
            ours, seconds = errors(places, found), bodies["n_body", axes]
            row(
                f"{axes}D", "sparkreel", *(f"{error:.3%}" for error in ours), f"{seconds * 1e3:.1f}"
            )
            ratio = rebound_steps(places, ours) / seconds
            row("", "The last, over ours", "", "", f"{ratio:.0f}×")


if __name__ == "__main__":
    main()
