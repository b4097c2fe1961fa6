# The recipes that need another program, as docs/recipes.md has them. `cargo test` runs the rest.
source .ci/lib.sh
need_apt chromium ffmpeg
need_node
need_python numpy pandas pillow
need_conda actionlint actionlint

page=$PWD/docs/recipes.md
ci=$PWD/.ci
block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//!p}" "$page"; }
frames_of() { ffprobe -v error -count_frames -select_streams v -show_entries stream=nb_read_frames -of csv=p=0 "$1"; }
PATH=$(dirname "$SPARKREEL"):$PATH
cd "$SCRATCH"

ffmpeg -v error -f lavfi -i testsrc2=size=320x180:rate=10 -f lavfi -i sine -t 1 -pix_fmt yuv420p clip.mp4
block bash >recipes.sh
bash -euo pipefail recipes.sh </dev/null 2>said.txt || { cat said.txt; exit 1; }
[[ $(frames_of alert.webm) -gt 30 && $(frames_of snowy.mp4) -eq 10 && $(frames_of fire.mkv) -eq 25 ]]
[ "$(ffprobe -v error -select_streams a -show_entries stream=codec_type -of csv=p=0 snowy.mp4)" = audio ]

block toml | sed -n '/^# dots.toml/,$p' >dots.toml
block python | "$PYTHON" -

block yaml >golden.yml
"$TOOLS/actionlint/bin/actionlint" golden.yml

sparkreel render puff --sheet --trim --padding 2 -o puff.png --quiet
block js >game.txt
node "$ci/phaser.mjs" "$SCRATCH" "$(command -v chromium)"
echo "the recipes work"
