# Every sample effect renders a picture that is not blank and that stays clear of the canvas's
# edge, and its imported scene renders the same bytes.
source .ci/lib.sh

samples=../shared/effects
if [ ! -d $samples ]; then
    echo "$samples is not there, so no sample effects are checked"
    exit 0
fi
need_python pillow

count=0
for effect in $samples/pex/*.pex $samples/plist/*.plist $samples/pixi/*.json; do
    out=$SCRATCH/$(basename "$effect")
    "$SPARKREEL" import "$effect" -o "$out/scene.toml" --quiet
    frames=$("$SPARKREEL" check "$out/scene.toml" | sed -E 's/.* ([0-9]+) frames.*/\1/')
    "$SPARKREEL" render "$effect" --frame $((frames / 3)) -o "$out/direct.png" --quiet
    "$SPARKREEL" render "$out/scene.toml" --frame $((frames / 3)) -o "$out/imported.png" --quiet
    cmp "$out/direct.png" "$out/imported.png"
    count=$((count + 1))
done
cmp "$SCRATCH"/Flower{,.binary}.plist/direct.png

"$PYTHON" - "$SCRATCH"/*/direct.png <<'PYTHON'
import sys
from PIL import Image, ImageChops

for path in sys.argv[1:]:
    frame = Image.open(path).convert("RGB")
    drawn = ImageChops.difference(frame, Image.new("RGB", frame.size, frame.getpixel((0, 0))))
    assert max(most for _, most in drawn.getextrema()) >= 32, f"{path} is blank"
    left, top, right, bottom = drawn.getbbox()
    assert left > 0 and top > 0 and right < frame.width and bottom < frame.height, f"{path} is cut"
PYTHON
echo "$count sample effects render"
