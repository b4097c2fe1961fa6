#!/usr/bin/env bash
# Renders the gallery's pictures, which together should stay under 10 MB.
set -euo pipefail
cd "$(dirname "$0")"
render() { "${SPARKREEL:-sparkreel}" render "$@"; }

render fireworks drizzle
render fire smoke explosion magic logo confetti snow rain beam lightning platformer --scale 0.5
render pointer --duration 6
render replicator --scale 0.4 --fps 25
render galaxy fountain --scale 0.5 --duration 2
render fluid --scale 0.5 --set prewarm=2 --duration 3
