# Video and sound go in through an old ffmpeg, Debian's and a current one. ffmpeg reads our ProRes,
# and OpenEXR's own library our EXR.
source .ci/lib.sh
need_apt ffmpeg
need_conda ffmpeg-4.4 'ffmpeg=4.4'
need_conda ffmpeg-current 'ffmpeg>=8'
need_python numpy OpenEXR
"$PYTHON" .ci/footage.py "$SPARKREEL" "$SCRATCH" "$TOOLS"/ffmpeg-{4.4,current}/bin
