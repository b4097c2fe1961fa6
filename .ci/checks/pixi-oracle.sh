# Imported PixiJS effects move, grow and fade as they do in the real emitter.
source .ci/lib.sh
need_node

samples=../shared/effects/pixi
if [ ! -d $samples ]; then
    echo "$samples is not there, so only the project's own configs are compared"
    samples=
fi
node .ci/pixi-oracle.mjs "$SPARKREEL" "$SCRATCH" $samples
