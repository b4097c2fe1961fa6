# Each of the library's examples runs, and writes the files that it says it does.
source .ci/lib.sh

manifest=$PWD/Cargo.toml
for example in examples/*.rs; do
    said=$(cd "$SCRATCH" && cargo run --quiet --locked --manifest-path "$manifest" --example "$(basename "$example" .rs)")
    [[ $said =~ ^wrote\ ([^,[:space:]]+) && -s $SCRATCH/${BASH_REMATCH[1]} ]] || { echo "$example: $said"; exit 1; }
done
echo "the examples run"
