# An old ffmpeg, Debian's and a current one each write every frame at the exact rate, with alpha
# only where it is needed. When their writes fail, the earlier file stays.
source .ci/lib.sh
need_apt ffmpeg
need_conda ffmpeg-4.4 'ffmpeg=4.4'
need_conda ffmpeg-current 'ffmpeg>=8'
cd "$SCRATCH"

cat >scene.toml <<'TOML'
canvas = [96, 64]
duration = 1
background = "transparent"

[[layer]]
name = "puff"
emit = { rate = 60 }
speed = { min = 10, max = 60 }
draw = { shape = "glow", size = 16, color = { one_of = ["gold", "teal"] } }
TOML
# Opaque until its last frame.
"$SPARKREEL" render scene.toml -q -o late/ --set background=navy
"$SPARKREEL" render scene.toml -q -o late/frame_0024.png --frame 24

expect() {
    [ "$2" = "$3" ] || {
        echo "$1: got '$2', and wanted '$3'" >&2
        exit 1
    }
}
# Debian's ffprobe is the judge, whichever ffmpeg wrote the file.
probe() { /usr/bin/ffprobe -v error -count_frames -of default=nw=1:nk=1 -show_entries "$@"; }
holds() {
    expect "frames of $1" "$(probe stream=nb_read_frames "$1")" "$2"
    expect "alpha of $1" "$(probe stream_tags=alpha_mode "$1")" "$3"
}

for bin in "$TOOLS/ffmpeg-4.4/bin" /usr/bin "$TOOLS/ffmpeg-current/bin"; do
    "$bin/ffmpeg" -version | sed -n 1p
    run() { PATH=$bin "$SPARKREEL" "$@" --quiet; }

    run render scene.toml -o clear.webm
    holds clear.webm 25 1
    run render scene.toml -o fast.webm --fast
    holds fast.webm 25 1
    run render scene.toml -o opaque.webm --set background=navy
    holds opaque.webm 25 ""
    run encode late -o late.webm
    holds late.webm 25 1

    for out in x.mp4 x.webm; do
        run render scene.toml -o $out --frame 3 --matte black
        holds $out 1 ""
        run render scene.toml -o $out --fps 30000/1001 --matte black
        holds $out 30 ""
        expect "rate of $out" "$(probe stream=r_frame_rate $out)" 30000/1001

        # A cap on a file's size, in kB, fails a write as a full disk does: early, or at the very end.
        run render scene.toml -o $out
        size=$(stat -c %s $out)
        for cap in 1 $((size / 2048)) $(((size - 1) / 1024)); do
            echo earlier >$out
            code=0
            (trap '' XFSZ && ulimit -f $cap && run render scene.toml -o $out 2>said) || code=$?
            expect "$out under $cap kB" "$code $(cat $out)" "2 earlier"
            grep -q "cannot write $out" said
        done
    done
    expect "temporary files" "$(find . -name '.sparkreel-*')" ""
done
