"""Video in, sound through, and ProRes, EXR and 16-bit PNG out, as other programs read them.

footage.py SPARKREEL SCRATCH [FOLDER_OF_ANOTHER_FFMPEG...]
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

Pixels = NDArray[np.float64]

SPARKREEL, SCRATCH, *OTHERS = sys.argv[1:]
EXACT = "-sws_flags bicubic+accurate_rnd+full_chroma_int"
SCENE = """
canvas = [65, 49]
fps = 30
duration = 0.4
prewarm = 1
background = "transparent"

[[layer]]
name = "puff"
emit = { rate = 30 }
speed = 20
draw = { shape = "glow", size = 24, blend = "add", color = { one_of = ["orange", "skyblue"] } }
"""


def sparkreel(line: str, path: str = "/usr/bin") -> bytes:
    return subprocess.check_output([SPARKREEL, *shlex.split(line), "-q"], env={"PATH": path})


def refusal(line: str) -> str:
    ended = subprocess.run(
        [SPARKREEL, *shlex.split(line)], capture_output=True, text=True, check=False
    )
    assert ended.returncode == 2, ended
    return ended.stderr


def ffmpeg(line: str) -> bytes:
    """Debian's is the judge, whichever one sparkreel used."""
    return subprocess.check_output(["/usr/bin/ffmpeg", "-v", "error", "-y", *shlex.split(line)])


def streams(name: str) -> Any:
    probe = ["/usr/bin/ffprobe", "-v", "error", "-of", "json", "-count_frames", "-show_streams"]
    return json.loads(subprocess.check_output([*probe, name]))["streams"]


def pixels(raw: bytes, width: int = 65, height: int = 49, kind: str = "u1") -> Pixels:
    return np.frombuffer(raw, kind).reshape(-1, height, width, 4).astype(float)


def decoded(source: str, filters: str = "null", layout: str = "rgba") -> bytes:
    return ffmpeg(
        f"{source} -vf {filters} -vsync passthrough {EXACT} -f rawvideo -pix_fmt {layout} -"
    )


def on_black(frames: Pixels) -> Pixels:
    return frames[..., :3] * frames[..., 3:] / 255


def near(what: str, found: Pixels, wanted: Pixels, most: float) -> None:
    assert found.shape == wanted.shape, f"{what}: {found.shape}, not {wanted.shape}"
    error = np.abs(found - wanted).max()
    assert error <= most, f"{what} is off by {error}"


def check_floats() -> None:
    true = pixels(sparkreel("render s.toml -o -"))
    sparkreel("render s.toml -o x_%04d.exr")
    files = [OpenEXR.File(str(name)) for name in sorted(Path().glob("x_*.exr"))]
    light = np.array([file.channels()["RGBA"].pixels for file in files], float)
    assert light.max() > 2 and light[..., 3].max() == 0, "added light is kept, and hides nothing"
    shown = np.minimum(light[..., :3], 1)
    coded = np.where(shown <= 0.0031308, shown * 12.92, 1.055 * shown ** (1 / 2.4) - 0.055)
    near("EXR", 255 * coded, on_black(true), 1.2)

    sparkreel("render s.toml -o deep/ --bit-depth 16")
    deep = pixels(decoded("-i deep/frame_%04d.png", layout="rgba64be"), kind=">u2") / 257
    near("16-bit PNG against EXR", on_black(deep), 255 * coded, 0.1)


def check_prores(path: str) -> None:
    true = pixels(sparkreel("render s.toml -o -"))
    sparkreel("render s.toml -o x.mov", path)
    (stream,) = streams("x.mov")
    facts = [stream[key] for key in ["profile", "r_frame_rate", "nb_read_frames", "duration"]]
    assert facts == ["4444", "30/1", "12", "0.400000"], facts
    shown = pixels(decoded("-i x.mov"))
    near("ProRes's alpha", shown[..., 3], true[..., 3], 1)
    error = np.square(on_black(shown) - on_black(true)).mean()
    assert error < 1, f"ProRes has a mean squared error of {error}"


def make_videos() -> None:
    # The sound is a tone from 0.4 s to 0.6 s.
    tone = "aevalsrc='sin(3000*t)*between(t,0.4,0.6)':d=1:s=48000"
    ffmpeg(f'-f lavfi -i testsrc2=64x48:r=30:d=1 -f lavfi -i "{tone}" -pix_fmt yuv420p a.mp4')
    ffmpeg("-i a.mp4 -c copy a.ts")
    ffmpeg("-i a.mp4 -c copy -metadata:s:v rotate=90 turned.mp4")
    ffmpeg("-i a.mp4 -an -vf setsar=2 wide.mp4")
    ffmpeg("-i a.mp4 -an -vf select='not(between(n\\,5\\,12))' -vsync vfr -c:v ffv1 gaps.mkv")
    shutil.copy("a.mp4", "-i concat:%d.mp4")
    sparkreel("render s.toml -o clear.webm")


def check_reading(path: str) -> None:
    plain = pixels(decoded("-i a.mp4"), 64, 48)
    held = plain[[4 if 5 <= n <= 12 else n for n in range(30)]]
    for line, wanted in [
        ("'./-i concat:%d.mp4'", plain),
        ("a.ts --frames 7..19", plain[7:19]),
        ("a.mp4 --fps 10 --reverse", plain[::3][::-1]),
        ("gaps.mkv", held),
        ("turned.mp4", pixels(decoded("-i turned.mp4"), 48, 64)),
        ("wide.mp4", pixels(decoded("-i wide.mp4", "scale=128:48"), 128, 48)),
        ("clear.webm", pixels(decoded("-c:v libvpx-vp9 -i clear.webm"))),
    ]:
        found = pixels(sparkreel(f"encode {line} -o -", path), wanted.shape[2], wanted.shape[1])
        assert found.shape == wanted.shape, f"{line}: {found.shape}"
        # Releases of ffmpeg convert colours a little differently. The next frame is off by 3.
        error = np.abs(found - wanted).mean(axis=(1, 2, 3)).max()
        assert error < 0.7, f"{line} is off by {error}"
    over = "render s.toml --set canvas=[64,48] --set background.image=a.mp4 --duration 1.2"
    found = pixels(
        sparkreel(f"{over} --set layer.puff.emit.rate=0 --frames 25.. -o -", path), 64, 48
    )
    own = pixels(sparkreel("encode a.mp4 -o -", path), 64, 48)
    near("a video as the background", found, own[np.arange(25, 36) % 30], 0)


def check_sound(path: str, ends: list[str]) -> None:
    for end in ends:
        for line, first, count in [
            ("encode a.mp4 --frames 6..21", 6, 15),
            ("render s.toml --duration 1.5 --audio a.mp4", 0, 45),
        ]:
            sparkreel(f"{line} -o sound.{end}", path)
            assert streams(f"sound.{end}")[0]["nb_read_frames"] == str(count)
            samples = np.frombuffer(ffmpeg(f"-i sound.{end} -ac 1 -ar 48000 -f f32le -"), "f4")
            loud = np.flatnonzero(np.abs(samples) > 0.4)
            times = np.array([loud[0], loud[-1], len(samples)]) / 48000 + first / 30
            near(f"the tone in {end}", times[:2], np.array([0.4, 0.6]), 0.01)
            near(f"the end of the sound in {end}", times[2:], np.array([first + count]) / 30, 0.03)


def check_limits() -> None:
    for end in ["mp4", "webm"]:
        sparkreel(f"encode a.mp4 --fast -o whole.{end}")
        most = Path(f"whole.{end}").stat().st_size * 3 // 4
        sparkreel(f"encode a.mp4 --fast -o small.{end} --max-size {most}")
        assert 0.85 * most <= Path(f"small.{end}").stat().st_size <= most
        assert streams(f"small.{end}")[0]["nb_read_frames"] == "30"
    ffmpeg("-i a.mp4 -c copy -movflags faststart front.mp4")
    Path("cut.mp4").write_bytes(Path("front.mp4").read_bytes()[:-3000])
    Path("list.txt").write_text("ffconcat version 1.0\nfile a.mp4\n")
    for line, words in [
        ("encode cut.mp4 -o no.gif", "cut short"),
        ("encode a.mp4 -o no.mp4 --frames ..2 --max-size 100", "even at --quality 1"),
        ("render s.toml -o no.mp4 --audio wide.mp4", "has no sound"),
        ("render s.toml -o no.mp4 --audio list.txt", "no video or sound file"),
        ("render s.toml -o a.mp4 --audio a.mp4", "is an input"),
    ]:
        assert words in refusal(line), line
    assert not [*Path().glob("no.*"), *Path().glob(".sparkreel-*")]


os.chdir(SCRATCH)
Path("s.toml").write_text(SCENE)
check_floats()
make_videos()
check_limits()
for folder in ["/usr/bin", *OTHERS]:
    print(folder, flush=True)
    check_prores(folder)
    check_reading(folder)
    # Other builds need not have WebM's codec for sound.
    check_sound(folder, ["mp4", "mov", "webm"] if folder == "/usr/bin" else ["mp4"])
