// Scenes that are small enough to compare pixel by pixel.

export const LAYER = "<img src=x onerror=alert(1)>";
export const SQUARE = `# One square, going right.
canvas = [80, 60]
fps = 10
duration = 2
background = "transparent"

[[layer]]
name = "${LAYER}"
emit = { burst = 1 }
life = 9
position = [10, 30]
velocity = [ 20,0 ]    # 2 px a frame
draw = { shape = "square", size = 8, color = "red", snap = true }
`;

export const SPRAY = `# Two layers.
canvas = [80, 60]
fps = 10
duration = 1

[params]
tint = "#ff8000"

[group.both]
opacity = 1

[[layer]]
name = "a"    # The first.
group = "both"
emit.burst = 9
life = 2
speed = { min = 10, max = 30 }
position = [20, 30]

[layer.draw]
size = 8
color = "=tint"
size_over_life = [1, 0.5, 1]

[[layer]]
name = "b"
emit.burst = 1
life = 2
draw = { size = 20, color_over_life = ["red", "blue"] }
`;

export const FOLLOWER = `canvas = [80, 60]
fps = 10
duration = 60
prewarm = 1
track.pointer = {}
keys = { left = [], up = [] }

[[layer]]
name = "trail"
emit = { rate = 10 }
life = 100
position = { track = "pointer" }
`;

export const GAS = `canvas = [48, 48]
fps = 10
duration = 1
prewarm = 0.5
gas.air.cells = 64

[[layer]]
name = "fuel"
emit.rate = 20
feed = { gas = "air", size = 12 }

[[layer]]
name = "fire"
type = "volume"
gas = "air"
`;
