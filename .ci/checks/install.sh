# The program installs from its package and from a git URL, and then needs nothing of the checkout.
# The library builds without the program's dependencies.
source .ci/lib.sh

unoptimised

# Renders a shipped scene that uses sprites, in an empty folder, and compares it with our build's.
check_installed() {
    local flags=(render smoke --frame 10 --scale 0.25 --quiet)
    mkdir "$1/elsewhere"
    (
        cd "$1/elsewhere"
        ../bin/sparkreel "${flags[@]}" -o installed.png
        "$SPARKREEL" "${flags[@]}" -o built.png
        cmp installed.png built.png
    )
}
grep -q 'sprites/' scenes/smoke.toml

rm -f "$CARGO_TARGET_DIR"/package/*.crate
cargo package --quiet --locked --no-verify --allow-dirty
mkdir "$SCRATCH/package"
# With today's times on the files, since cargo would take a package's fixed ones as unchanged.
tar -xzmf "$CARGO_TARGET_DIR"/package/sparkreel-*.crate -C "$SCRATCH/package" --strip-components 1
cargo install --quiet --locked --debug --path "$SCRATCH/package" --root "$SCRATCH/from-package"
rm -r "$SCRATCH/package"
check_installed "$SCRATCH/from-package"
echo "installed from the package"

# A repository of the working tree, which may hold changes that are not committed.
repository=(git --git-dir "$SCRATCH/repository.git" --work-tree .)
git init --quiet --bare "$SCRATCH/repository.git"
"${repository[@]}" add --all
"${repository[@]}" -c user.name=CI -c user.email=ci@example.invalid commit --quiet -m "The working tree"
cargo install --quiet --locked --debug --git "file://$SCRATCH/repository.git" --root "$SCRATCH/from-git" sparkreel
check_installed "$SCRATCH/from-git"
echo "installed from a git URL"

cargo tree --quiet --locked --no-default-features --edges normal --prefix none >"$SCRATCH/dependencies"
if grep -E '^(clap|ctrlc|embedded-graphics|glob|indicatif|nix|open|socket2|tiny_http)' "$SCRATCH/dependencies"; then
    echo "the library depends on these crates of the program" >&2
    exit 1
fi
cargo rustc --quiet --locked --lib --no-default-features -- -D warnings
echo "the library builds alone"
