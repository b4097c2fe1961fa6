# Chromium plays our GIFs, APNGs and WebPs, and PixiJS draws our sprite sheets, as the frames were.
source .ci/lib.sh
need_apt chromium
need_node

cat >"$SCRATCH/burst.toml" <<'TOML'
canvas = [120, 90]
fps = 30
duration = 0.5
background = "transparent"

[[layer]]
name = "puff"
emit = { burst = 20 }
speed = { min = 10, max = 50 }
draw = { shape = "glow", size = 24, color = { one_of = ["orange", "skyblue", "lime"] } }
TOML
render() { "$SPARKREEL" render "$SCRATCH/burst.toml" --quiet "$@"; }
both() {
    render -o "$SCRATCH/$1" "${@:2}"
    render -o - "${@:2}" >"$SCRATCH/$1.rgba"
}
both opaque.gif --set background=navy
both clear.gif --hard-alpha --palette orange,skyblue,lime
both clear.apng
both clear.webp
both opaque.webp --set background=navy
render -o "$SCRATCH/lossy.webp" --quality 80
cp "$SCRATCH"/{clear,lossy}.webp.rgba
render -o "$SCRATCH/thrice.webp" --plays 3
render -o "$SCRATCH/thrice.gif" --plays 3
render -o "$SCRATCH/sheet.png" --sheet --trim --padding 2 --extrude 1 --power-of-two --pivot 60,80
render -o "$SCRATCH/boom.png" --sheet
render -o "$SCRATCH/boom@2x.png" --sheet --scale 2
sed -n '/^```js/,/^```$/{//!p}' docs/outputs.md | sed s/explosion/burst/ >"$SCRATCH/snippet.txt"
node .ci/browser-outputs.mjs "$SCRATCH" "$(command -v chromium)"
