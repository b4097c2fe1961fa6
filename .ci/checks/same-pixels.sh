# The goldens of tests/pieces hold on other CPUs, on another architecture, and unoptimised.
source .ci/lib.sh
need_apt qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross

# pieces LABEL THREADS PROGRAM…
pieces() {
    echo "== $1"
    "${@:3}" test tests/pieces --golden tests/pieces/golden --failures "$SCRATCH/failures" --threads "$2"
}

pieces "this CPU" 1 "$SPARKREEL"
pieces "x86-64 with SSE2 only" 2 qemu-x86_64 -cpu qemu64 "$SPARKREEL"
pieces "x86-64 with SSE4.2, without AVX" 3 qemu-x86_64 -cpu Nehalem "$SPARKREEL"
# The features that are taken away are those that qemu would warn it cannot emulate.
pieces "x86-64 with AVX2, without AVX-512" 2 \
    qemu-x86_64 -cpu Haswell-noTSX,-pcid,-x2apic,-tsc-deadline,-invpcid "$SPARKREEL"

# The dev profile is optimised here, but not in a crate that depends on this one.
CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo build --quiet --locked --target-dir target/unoptimised
pieces "unoptimised debug build" 7 target/unoptimised/debug/sparkreel

arm=aarch64-unknown-linux-gnu
if [ ! -d "$(rustc --print target-libdir --target $arm)" ]; then
    rust=${SPARKREEL_ARM_RUST:-$TOOLS/rust-aarch64}
    if [ ! -d "$rust/lib/rustlib/$arm" ]; then
        command -v micromamba >/dev/null || {
            echo "run 'rustup target add $arm', or install micromamba" >&2
            exit 1
        }
        micromamba create -y -q -p "$rust" -c conda-forge rust=1.94.0 rust-std-$arm=1.94.0
    fi
    PATH=$rust/bin:$PATH
fi
# Optimising the image decoders takes long, and these scenes hardly use them.
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    cargo build --quiet --locked --release --target $arm --target-dir target/aarch64 \
    --config profile.release.package.image.opt-level=0
pieces aarch64 2 qemu-aarch64 -L /usr/aarch64-linux-gnu target/aarch64/$arm/release/sparkreel
