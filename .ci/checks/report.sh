# The report of a failed golden test works in a real browser.
source .ci/lib.sh
need_apt chromium
need_node

scene=$SCRATCH/'<img src=x onerror=alert(1)>.toml'
cat >"$scene" <<'TOML'
canvas = [160, 120]
fps = 10
duration = 1
background = "#102030"

[[layer]]
name = "</li><script>alert(2)</script>"
emit = { burst = 1 }
life = 2
position = [100, 40]
draw = { shape = "square", size = 20, color = "red" }
TOML
"$SPARKREEL" test "$scene" --golden "$SCRATCH/golden" --update --quiet
status=0
"$SPARKREEL" test "$scene" --golden "$SCRATCH/golden" --report "$SCRATCH/report.html" \
    --set layer.0.draw.color=lime --set 'layer.0.position=[101, 40]' --quiet >/dev/null || status=$?
[ $status = 1 ]

# Ten frames that are off by 9 levels, but for the ninth.
for background in '"#102030"' '"#192030"'; do
    "$SPARKREEL" render "$scene" --set "background=$background" -o "$SCRATCH/${background:3:1}/%d.png" --quiet
done
"$SPARKREEL" render "$scene" --set background=white --frame 8 -o "$SCRATCH/white.png" --quiet
mv "$SCRATCH/white.png" "$SCRATCH/9/8.png"
status=0
"$SPARKREEL" diff "$SCRATCH/0" "$SCRATCH/9" --report "$SCRATCH/diff.html" --quiet >/dev/null || status=$?
[ $status = 1 ]
"$SPARKREEL" test "$scene" --golden "$SCRATCH/golden" --report "$SCRATCH/look.html" \
    --set layer.0.draw.color=lime --quiet >/dev/null || true
node .ci/report.mjs "$SCRATCH/report.html" "$(command -v chromium)"
