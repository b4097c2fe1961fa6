"""Renders one clip to every format, and compares what ffmpeg decodes with the raw frames."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

SPARKREEL, SCRATCH = sys.argv[1:]
WIDTH, HEIGHT, COUNT = 161, 121, 10
os.chdir(SCRATCH)
Path("scene.toml").write_text(f"""
canvas = [{WIDTH}, {HEIGHT}]
duration = {COUNT / 25}
prewarm = 1
background = "#d02040"

[[layer]]
name = "puff"
emit = {{ rate = 30 }}
speed = 40
draw = {{ shape = "glow", size = 40, color = {{ one_of = ["orange", "skyblue", "lime"] }} }}
""")
CLEAR = ["--set", "background=transparent"]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def render(out, *flags):
    return run(SPARKREEL, "render", "scene.toml", "--quiet", f"--output={out}", *flags)


def frames(raw, width=WIDTH, height=HEIGHT):
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 4).astype(float)


def decode(name, *options):
    exact = ["-sws_flags", "accurate_rnd+full_chroma_int", "-vsync", "passthrough"]
    raw = ["-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    return run("ffmpeg", "-v", "error", "-xerror", *options, "-i", f"file:{name}", *exact, *raw)


def check(name, decoded, true, least_psnr=np.inf):
    assert decoded.shape == true.shape, f"{name}: {decoded.shape}, not {true.shape}"
    # The colour of a clear pixel is nobody's concern.
    seen = [np.concatenate([f[..., :3] * f[..., 3:] / 255, f[..., 3:]], -1) for f in (decoded, true)]
    error = np.square(seen[0] - seen[1]).mean()
    psnr = 10 * np.log10(255**2 / error) if error else np.inf
    print(f"{name}: {psnr:.1f} dB")
    assert psnr >= least_psnr, f"{name} is under {least_psnr} dB"


opaque, clear = frames(render("-")), frames(render("-", *CLEAR))
assert len(opaque) == COUNT and 0 < clear[..., 3].mean() < 255

for true, flags in [(opaque, []), (clear, CLEAR)]:
    render("frames/", *flags)
    check("PNG frames", frames(decode("frames/frame_%04d.png")), true)
    render("x.apng", *flags)
    check("APNG", frames(decode("x.apng")), true)
    render("x.png", "--sheet", "--columns=1", *flags)
    check("sheet", frames(decode("x.png")), true)
    render("x.webm", *flags)
    # ffmpeg's own VP9 decoder drops alpha.
    check("WebM", frames(decode("x.webm", "-c:v", "libvpx-vp9")), true, 33)

for flags in [[], ["--fast"]]:
    render("x.gif", *flags)
    check("GIF", frames(decode("x.gif")), opaque, 35)
art = [*CLEAR, "--hard-alpha", "--dither", "--palette", "orange,skyblue,lime"]
render("x.gif", *art)
check("transparent GIF", frames(decode("x.gif")), frames(render("-", *art)))

Path("x.y4m").write_bytes(render("-", "--format", "y4m"))
check("y4m", frames(decode("x.y4m")), opaque, 48)

for name in ["-y.mp4", "pipe:1/%d é;.mp4"]:
    render(name)
    video = frames(decode(name), WIDTH + 1, HEIGHT + 1)
    check("MP4", video[:, :HEIGHT, :WIDTH], opaque, 33)
    # The wrong matrix moves this red by more than ten levels.
    assert np.abs(video[0, 0, 0] - opaque[0, 0, 0]).max() <= 3, video[0, 0, 0]

for name in ["-y.mp4", "x.webm"]:
    probe = run("ffprobe", "-v", "error", "-of", "json", "-show_streams", f"file:{name}")
    stream = json.loads(probe)["streams"][0]
    tags = [stream[key] for key in ["color_space", "color_transfer", "r_frame_rate"]]
    assert tags == ["bt709", "iec61966-2-1", "25/1"], tags
