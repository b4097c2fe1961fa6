#!/usr/bin/env bash
# Renders the gallery's pictures, which together should stay under 16 MB.
set -euo pipefail
cd "$(dirname "$0")"
render() { "${SPARKREEL:-sparkreel}" render "$@"; }

render fireworks drizzle
render fire smoke explosion beam platformer --scale 0.5
render magic logo rain --scale 0.4
render confetti snow --scale 0.35
render lightning --scale 0.45 --duration 2.25
render pointer --duration 6
render replicator --scale 0.35 --fps 25
render galaxy fountain --scale 0.4 --duration 1.4
render lorenz --scale 0.4 --duration 2 --set camera.yaw=-8
render fluid --scale 0.4 --set prewarm=4 --duration 1.4
render splash pour hourglass --scale 0.45 --fps 15 --max-size 215kB
render ballpit --scale 0.4 --fps 12.5 --frames 10..62 --max-size 215kB
render starlings --scale 0.4 --fps 12.5 --frames 25..75 --quality 60
render collision --scale 0.4 --fps 12.5 --frames 12..70 --quality 60
render plexus --scale 0.6 --fps 12.5 --duration 3.2 --max-size 215kB
render bonfire --scale 0.5 --fps 20 --max-size 215kB
render burning --scale 0.5 --fps 15 --frames 0..36 --max-size 215kB
render plume --scale 0.5 --fps 15 --max-size 215kB
render banner --scale 0.6 --max-size 215kB
render card combo --scale 0.6 --max-size 215kB
# A GIF has no partial alpha, so these get a background.
render slime flame puff slash muzzle --set background=#39425c
render shockwave title --set background=#39425c --scale 0.8
render coins portal heal --set background=#39425c --scale 0.6 --max-size 215kB
render blast --set background=#1c2028 --scale 0.75 --fps 15 --max-size 215kB
render flamethrower --set background=#1c2028 --scale 0.55 --fps 15 --max-size 215kB
render pixelboom --set background=#39425c --upscale 6
