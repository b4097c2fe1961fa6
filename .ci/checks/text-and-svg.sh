# Text is shaped as HarfBuzz shapes it. SVG files, mixed directions and colour fonts are drawn as
# Chromium draws them.
source .ci/lib.sh
need_apt chromium libharfbuzz-bin fonts-dejavu-core fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji
need_python numpy pillow
"$PYTHON" .ci/text_and_svg.py "$SPARKREEL" "$SCRATCH"
