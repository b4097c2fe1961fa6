"""Times a formula for each pixel beside the same shader on llvmpipe, and the drawn-looking scenes.

It needs Mesa's EGL (Debian: libegl1 libgl1-mesa-dri). docs/performance.md has the method.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import ROOT, SPARKREEL, Command, best, row

SCENES = "slash puff flame slime shockwave portal heal muzzle pixelboom title"
FPS = 25

# The noise of src/formula/noise.rs, with the key that it takes from the scene's seed of 0.
NOISE = """
const uvec3 SPREADS = uvec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
float slope(uint key, vec3 offset) {
    uint hash = (key ^ key >> 16) * 0x7feb352du;
    hash = (hash ^ hash >> 15) * 0x846ca68bu;
    hash ^= hash >> 16;
    return dot(vec3(ivec3(uvec3(hash, hash >> 8, hash >> 16) & 255u)) - 127.5, offset);
}
float face(uint key, vec3 at, vec3 share) {
    float top = mix(slope(key, at), slope(key + SPREADS.x, at - vec3(1, 0, 0)), share.x);
    key += SPREADS.y;
    at.y -= 1.0;
    float bottom = mix(slope(key, at), slope(key + SPREADS.x, at - vec3(1, 0, 0)), share.x);
    return mix(top, bottom, share.y);
}
float noise(vec3 point) {
    point += vec3(0.3125, 0.46875, 0.59375);
    vec3 cell = floor(point), at = point - cell;
    vec3 share = at * at * at * (10.0 + at * (at * 6.0 - 15.0));
    uvec3 keys = uvec3(ivec3(cell)) * SPREADS;
    uint key = 0xe52aee0cu + keys.x + keys.y + keys.z;
    float far = face(key + SPREADS.z, at - vec3(0, 0, 1), share);
    float raw = mix(face(key, at, share), far, share.z) * (2.2 / 127.5);
    return raw * inversesqrt(1.0 + raw * raw);
}
"""


@dataclass(frozen=True)
class Case:
    """Boxes in rows, each coloured by two noises, of which the coarser has this many bumps."""

    name: str
    boxes: int
    box: tuple[int, int]
    bumps: tuple[float, float]
    opacity: float = 1.0
    is_filter: bool = False

    def steps(self, width: int, height: int) -> tuple[int, int, int]:
        """The boxes in a row, and the pixels from one to the next, across and down."""
        columns = round(self.boxes**0.5)
        gaps = max(columns - 1, 1)
        return columns, (width - self.box[0]) // gaps, (height - self.box[1]) // gaps

    def scene(self, width: int, height: int) -> str:
        (wide, high), (columns, across, down) = self.box, self.steps(width, height)
        place = "x / width, y / height, 0" if self.is_filter else "u, v, index"
        formula = (
            f'"=p = [{place}] * [{self.bumps[0]}, {self.bumps[1]}, 1] + [0, 0, time]; '
            "n = 0.5 + 0.5 * noise(p) + 0.25 * noise(3 * p); "
            'ramp(n, #200040, #ff6000, #ffffc0)"'
        )
        top = f'canvas = [{width}, {height}]\nfps = {FPS}\nduration = 60\nblend_space = "srgb"\n'
        if self.is_filter:
            return f'{top}post.filter = {{ type = "formula", color = {formula} }}\n'
        return (
            f'{top}[[layer]]\nname = "box"\nemit.burst = {self.boxes}\nlife = 60\n'
            f'position = "=[index % {columns} * {across}, floor(index / {columns}) * {down}]"\n'
            f'draw = {{ shape = "square", size = {wide}, aspect = {high / wide}, anchor = [0, 0], '
            f"opacity = {self.opacity}, color = {formula} }}\n"
        )

    def shaders(self, width: int, height: int) -> tuple[str, str]:
        columns, across, down = self.steps(width, height)
        vertex = f"""#version 330
            uniform float frame; noperspective out vec2 point; flat out float depth;
            void main() {{
                vec2 uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
                vec2 cell = vec2(gl_InstanceID % {columns}, gl_InstanceID / {columns});
                vec2 pixel = cell * vec2({across}, {down}) + uv * vec2{self.box};
                gl_Position = vec4(pixel * 2.0 / vec2({width}, {height}) - 1.0, 0, 1);
                point = uv * vec2{self.bumps};
                depth = gl_InstanceID + frame / {FPS}.0;
            }}"""
        fragment = f"""#version 330
            noperspective in vec2 point; flat in float depth; out vec4 result;
            {NOISE}
            void main() {{
                vec3 p = vec3(point, depth);
                float n = 2.0 * (0.5 + 0.5 * noise(p) + 0.25 * noise(3.0 * p));
                vec3 color = mix(vec3(32, 0, 64), vec3(255, 96, 0), clamp(n, 0.0, 1.0));
                color += vec3(0, 159, 192) * clamp(n - 1.0, 0.0, 1.0);
                result = vec4(color / 255.0, 1) * {self.opacity};
            }}"""
        return vertex, fragment


def output(command: Command) -> bytes:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout


def race(case: Case, folder: Path, size: tuple[int, int], frames: int) -> None:
    scene, vertex, fragment = (folder / name for name in ["a.toml", "a.vert", "a.frag"])
    for path, text in zip([scene, vertex, fragment], [case.scene(*size), *case.shaders(*size)]):
        path.write_text(text)

    def ours(count: int) -> Command:
        return [SPARKREEL, "render", scene, "--frames", f"0..{count}", "--quiet", "-o", "-"]

    def peer(count: int) -> Command:
        script = ROOT / "benches/llvmpipe.py"
        return [sys.executable, script, vertex, fragment, *size, case.boxes, count]

    gap = max(abs(a - b) for a, b in zip(output(ours(2)), output(peer(2)), strict=True))
    if gap > 4:
        sys.exit(f"{case.name}: the pictures differ by {gap} levels")
    runs = {"ours": ours(2 + frames), "peer": peer(2 + frames)}
    costs = best(runs | {"ours starts": ours(2), "peer starts": peer(2)})
    wall, cpu = (
        [
            (getattr(costs[name], clock) - getattr(costs[f"{name} starts"], clock)) * 1000 / frames
            for name in runs
        ]
        for clock in ["wall", "cpu"]
    )
    times = (f"{a:.1f} ({b:.1f})" for a, b in zip(wall, cpu))
    row(case.name, *times, f"{wall[1] / wall[0]:.2f}×", gap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="small frames, and one round of sheets"
    )
    quick = parser.parse_args().quick
    size, frames, boxes = ((480, 270), 10, 64) if quick else ((1920, 1080), 30, 1024)
    wide, fine = (size[0] / 120, size[1] / 120), (size[0] / 6, size[1] / 6)
    cases = [
        Case("A shape over the frame, bumps of 120 and 40 px", 1, size, wide),
        Case("The same, bumps of 6 and 2 px", 1, size, fine),
        Case("A filter over the frame, bumps of 120 and 40 px", 1, size, wide, is_filter=True),
        Case(
            f"{boxes:,} blended particles of 64 px, bumps of 32 and 11",
            boxes,
            (64, 64),
            (2, 2),
            0.6,
        ),
    ]
    with tempfile.TemporaryDirectory() as name:
        row("ms a frame, wall (CPU)", "sparkreel", "llvmpipe", "Speed", "Most levels apart")
        row("---", *["--:"] * 4)
        for case in cases:
            race(case, Path(name), size, frames)
        sheet = ["--sheet", "--quiet", "-o", f"{name}/sheet.png"]
        sheets: dict[str, Command] = {
            scene: [SPARKREEL, "render", scene, *sheet] for scene in SCENES.split()
        }
        costs = best(sheets, rounds=1 if quick else 3)
        print()
        row("Sheet", *costs)
        row("---", *["--:"] * len(costs))
        row("Seconds", *(f"{cost.wall:.2f}" for cost in costs.values()))


if __name__ == "__main__":
    main()
