# A scene over a video has the video's size, rate, frames and sound, by ffmpeg's own account.
source .ci/lib.sh
need_apt ffmpeg
cd "$SCRATCH"

ffmpeg -v error -f lavfi -i testsrc2=size=96x64:rate=30000/1001:duration=1.5 \
    -f lavfi -i 'aevalsrc=sin(2*PI*440*t)*between(t\,0.5\,1):duration=1.5' -pix_fmt yuv420p clip.mp4
ffmpeg -v error -i clip.mp4 -an -c copy silent.mp4
cat >dot.toml <<'TOML'
duration = 0.4
seamless = true

[[layer]]
name = "dot"
type = "single"
position = "=center"
draw = { size = 2 }
TOML

expect() {
    [ "$2" = "$3" ] || {
        echo "$1: got '$2', and wanted '$3'" >&2
        exit 1
    }
}
probe() { ffprobe -v error -count_frames -of csv=p=0 -show_entries "$@"; }
shape() { probe stream=width,height,r_frame_rate,nb_read_frames -select_streams v "$1"; }
# When the tone starts and ends, to a tenth of a second.
tone() {
    ffmpeg -i "$1" -af silencedetect=noise=0.2:duration=0.05 -f null - 2>&1 |
        awk '/silence_(start|end)/ && ++n ~ /^[23]$/ { sub(/.*silence_(start|end): /, ""); printf "%.1f ", $1 }'
}

"$SPARKREEL" render dot.toml -q --over clip.mp4 -o x.mp4
expect "the video" "$(shape x.mp4)" "$(shape clip.mp4)"
expect "the sound" "$(tone x.mp4)" "0.5 1.0 "
"$SPARKREEL" render dot.toml -q --over clip.mp4 --frames 6.. -o late.webm
expect "the sound of later frames" "$(tone late.webm)" "0.3 0.8 "
"$SPARKREEL" render dot.toml -q --over silent.mp4 -o none.mp4
expect "the streams over a silent video" "$(probe stream=codec_type none.mp4)" video
"$SPARKREEL" render dot.toml -q --over clip.mp4 --frames ..5 --reverse -o back.mp4
expect "the streams of a reversed video" "$(probe stream=codec_type back.mp4)" video

# Each frame is the video's own.
"$SPARKREEL" render dot.toml -q --over clip.mp4 --set layer.dot.draw.opacity=0 -o frames/ --resume
worst=$(ffmpeg -r 1 -i frames/frame_%04d.png -r 1 -i clip.mp4 -f null -lavfi \
    '[0]format=rgb24[a];[1]scale=flags=bicubic+accurate_rnd+full_chroma_int,format=rgb24[b];[a][b]psnr' - 2>&1 |
    sed -n 's/.*PSNR.* min:\([^ ]*\).*/\1/p')
awk -v worst="$worst" 'BEGIN { exit !(worst == "inf" || worst > 45) }' || expect "the worst frame" "$worst" "over 45 dB"

ffmpeg -v error -y -i silent.mp4 -vf hflip clip.mp4
if "$SPARKREEL" render dot.toml -q --over clip.mp4 --set layer.dot.draw.opacity=0 -o frames/ --resume 2>said; then
    expect "resuming over other footage" "success" "a refusal"
fi
grep -q "cannot resume" said
