# ffmpeg decodes every format to the frames that went in.
source .ci/lib.sh
need_apt ffmpeg
need_python numpy
"$PYTHON" .ci/formats.py "$SPARKREEL" "$SCRATCH"
