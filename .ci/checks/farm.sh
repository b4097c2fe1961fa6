# GNU parallel drives four shards into one folder. One is killed and resumed, and the frames and
# their GIF equal those of a single run. The manual's recipe never gives an edited scene's old frames.
source .ci/lib.sh
recipe=$(sed -n '/^## GNU parallel/,/^## Slurm/p' docs/batch.md | sed -n '/^```bash/,/^```$/{//!p}')
need_apt parallel
cd "$SCRATCH"

cat >scene.toml <<'TOML'
canvas = [160, 120]
duration = 40

[[layer]]
name = "spark"
emit = { rate = 300 }
speed = { min = 10, max = 90 }
draw = { shape = "glow", size = 10, color = "orange", blend = "add" }
TOML
frames=1000

# Shard 2 gets a SIGKILL once its third frame is there, and leaves a mark so that its retry lives.
shard() {
    "$SPARKREEL" render scene.toml -o farm/ --shard "$1/4" --resume --threads 1 --json >"summary-$1.json" &
    if [ "$1" = 2 ] && [ ! -e killed ]; then
        until [ -e farm/frame_0009.png ] || ! kill -0 $!; do sleep 0.002; done
        kill -KILL $! && touch killed
    fi
    wait $!
}
export -f shard
farm() { SHELL=$BASH parallel --will-cite --jobs 4 shard ::: 1 2 3 4; }

if farm; then
    echo "the shard finished before it was killed" >&2
    exit 1
fi
[ -e killed ]
if "$SPARKREEL" encode farm/ -o early.gif 2>refusal; then
    echo "encode took a folder with frames missing" >&2
    exit 1
fi
grep -q missing refusal

farm
read -r drawn kept < <(sed -E 's/.*"frames":([0-9]+),"skipped":([0-9]+).*/\1 \2/' summary-2.json)
echo "the killed shard kept $kept frames and drew $drawn"
((kept >= 3 && drawn > 0 && kept + drawn == frames / 4))

"$SPARKREEL" render scene.toml -o whole/
# A killed process cannot remove its temporary file.
diff -r --exclude '.sparkreel-*.tmp' farm whole
"$SPARKREEL" encode farm/ -o farm.gif
"$SPARKREEL" render scene.toml -o whole.gif
cmp farm.gif whole.gif

follow_recipe() { PATH=$(dirname "$SPARKREEL"):$PATH PARALLEL=--will-cite SHELL=$BASH bash -c "$recipe"; }
sed -i 's/^duration.*/duration = 1/' scene.toml
follow_recipe
follow_recipe
sed -i s/orange/teal/ scene.toml
if follow_recipe 2>refusal; then
    echo "the recipe took the frames of the scene before its edit" >&2
    exit 1
fi
grep -q 'cannot resume' refusal
recipe=${recipe/--resume /} follow_recipe
"$SPARKREEL" render scene.toml -o whole.gif
cmp scene.gif whole.gif
