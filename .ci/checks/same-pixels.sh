# The goldens of tests/pieces, and of a chaotic scene, hold on other CPUs, on another architecture,
# on Windows, and unoptimised. So do the passes and other files that this CPU makes of some pieces.
source .ci/lib.sh
source .ci/platforms.sh
(need_platform_tools)

# same_pixels LABEL THREADS PROGRAM…
same_pixels() {
    echo "== $1"
    local flags=(--failures "$SCRATCH/failures" --threads "$2")
    "${@:3}" test tests/pieces --golden tests/pieces/golden "${flags[@]}"
    "${@:3}" test tests/version-1/chaos.toml --golden tests/version-1/golden "${flags[@]}"
    rm -rf "$SCRATCH/passes"
    "${@:3}" render tests/pieces/{camera,filters,shapes}.toml --pass all --sheet --frames ..4 \
        -o "$SCRATCH/passes/{name}_{pass}.png" --quiet --threads "$2"
    "${@:3}" render tests/pieces/gas.toml --set camera.orbit=40 --set blend_space=srgb --pass all \
        --frame 2 -o "$SCRATCH/passes/{name}_{pass}.png" --quiet --threads "$2"
    for out in x.exr "x.png --bit-depth 16" "x.webp --quality 60"; do
        "${@:3}" render tests/pieces/shapes.toml --frame 2 --quiet --threads "$2" -o "$SCRATCH/passes/"$out
    done
    [ -d "$SCRATCH/first-passes" ] || cp -r "$SCRATCH/passes" "$SCRATCH/first-passes"
    diff -r "$SCRATCH/first-passes" "$SCRATCH/passes"
}

# same_swarms THREADS PROGRAM…: a flock and a tree after 2,000 ticks, which is too long for a golden.
same_swarms() {
    "${@:2}" trace tests/pieces/swarms.toml --set tick_rate=2000 --frame 2 --threads "$1" \
        --set 'layer.cluster.emit={ burst = 1100 }' --set layer.cluster.life=2 >"$SCRATCH/swarms.csv"
    [ -f "$SCRATCH/first-swarms.csv" ] || cp "$SCRATCH"/{,first-}swarms.csv
    grep -q ,cluster, "$SCRATCH/swarms.csv"
    cmp "$SCRATCH"/{first-,}swarms.csv
}

same_pixels "this CPU" 1 "$SPARKREEL"
same_swarms 1 "$SPARKREEL"
same_swarms 3 "$SPARKREEL"
gcc -shared -fPIC -O1 -fno-builtin -o "$SCRATCH/other-maths.so" .ci/other-maths.c -ldl -lm
same_pixels "a C library whose maths is off by a bit" 2 env LD_PRELOAD="$SCRATCH/other-maths.so" "$SPARKREEL"
same_pixels "x86-64 with SSE2 only" 2 qemu-x86_64 -cpu qemu64 "$SPARKREEL"
same_pixels "x86-64 with SSE4.2, without AVX" 3 qemu-x86_64 -cpu Nehalem "$SPARKREEL"
# The features that are taken away are those that qemu would warn it cannot emulate.
same_pixels "x86-64 with AVX2, without AVX-512" 2 \
    qemu-x86_64 -cpu Haswell-noTSX,-pcid,-x2apic,-tsc-deadline,-invpcid "$SPARKREEL"

# The dev profile is optimised here, but not in a crate that depends on this one.
(unoptimised && cargo build --quiet --locked)
same_pixels "unoptimised debug build" 7 "$UNOPTIMISED/debug/sparkreel"

build_aarch64
same_pixels aarch64 2 qemu-aarch64 -L /usr/aarch64-linux-gnu "$SPARKREEL_AARCH64"
same_swarms 2 qemu-aarch64 -L /usr/aarch64-linux-gnu "$SPARKREEL_AARCH64"

need_windows_build
same_pixels "Windows, under Wine" 2 wine "$SPARKREEL_EXE"
