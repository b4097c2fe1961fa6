//! The templates that random scenes are built from.

pub const SHARED: &str = r#"
signal.s.file = "signal.csv"
keys.go = [[0.1, 0.2], [0.3, 0.3], [0.35, 9]]
track.path.keyframes = [{ time = 0, value = [0, 0] }, { time = T, value = [40, 20], ease = "in" }]
collider.plane = { shape = "plane", position = V, normal = [U, -1, U] }
collider.box = { shape = "box", position = V, size = [P, P] }
collider.circle = { shape = "circle", position = V, size = P }
collider.paddle = { shape = "polygon", points = [[-9, 0], [9, -2], [0, 4]], position = { track = "path" }, rotation = "=300 * time" }
collider.point = { shape = "point", position = V, size = P }
collider.map = { shape = "tiles", position = V, tile_size = P, rows = ["x..x", ".xx.", "xxxx"] }
"#;

pub const FLUID: &str = r#"
[fluid.f]
cells = [12, 8]
viscosity = P
diffusion = P
buoyancy = V
vorticity = U
walls = { top = N }
obstacles = ["box", "circle", "map"]
jet = [{ position = { track = "path" }, stir = U, color = C }, { position = V, size = P, acceleration = V, key = "go" }]
[[layer]]
name = "dye"
type = "dye"
fluid = "f"
"#;

pub const TOP: &[&str] = &[
    "seamless = true",
    "blend_space = \"srgb\"",
    "camera = { target = V, distance = 90, yaw = N, pitch = N, orbit = N }",
    "post.bloom = { threshold = U, strength = U, radius = 9 }",
    "post.motion_blur = { samples = 3, shutter = U }",
    "post.tone = \"aces\"",
    "post.exposure = U",
    "seed = 18446744073709551",
    "golden_frames = [1]",
];

pub const BACKGROUNDS: &[&str] = &[
    "C",
    "\"transparent\"",
    "{ gradient = [C, C], angle = N }",
    "{ gradient = [C, C, C], radial = true }",
    "{ image = \"sprites/star.png\" }",
];

pub const SOURCES: &[&str] = &[
    "emit = { burst = { min = 2, max = 9 }, start = { min = 0, max = T }, rate = \"=90 * phase\" }",
    "emit.spacing = 3\nposition = \"=center + 9 * heading(900 * time)\"\ninherit_velocity = <U>",
    "emit = { burst = 12, chance = U }",
    "emit = { rate = 40, start = T }",
    "emit.rate.keyframes = [{ time = 0, value = 0 }, { time = T, value = 90, ease = \"out\" }]",
    "emit = { burst = 5, every = T, stop = 0.7 }",
    "emit = { burst = 4, times = [T, T], rate = 7 }",
    "emit = { burst = 3, rate = 30, key = \"go\", max_alive = 9 }",
    "emit.pool = 11",
    "emit = { copies = 2, generations = 2, every = T, creep = true }",
    "emit.spacing = 2\nposition.track = \"path\"\npush = U\ninherit_velocity = U",
    "emit.burst = 20\nposition = <V>",
    "emit.rate = \"=40 * signal.s.loud\"",
];

pub const CHILDREN: &[&str] = &[
    "emit.rate = \"=20 * phase\"\nposition = \"=parent.velocity * parent.progress / 9\"",
    "emit.on = \"death\"\nemit.count = 2",
    "emit.on = \"birth\"",
    "emit.rate = 9",
    "emit.spacing = S\nemit.max_alive = 30",
];

pub const AREAS: &[&str] = &[
    "area = { shape = \"polyline\", points = [V, V, V], offset = V }\nspeed = <N>\nangle_step = N",
    "area = { shape = \"points\", points = [V, V] }",
    "speed = <N>\nangle = <N>",
    "area = { shape = \"line\", from = V, to = V }",
    "area = { shape = \"rect\", size = [P, P, P], tilt = N }\nspeed = <N>",
    "area = { shape = \"disc\", size = P }\nspeed = <N>\naim = \"outward\"",
    "area = { shape = \"ring\", size = P, thickness = P }",
    "area = { shape = \"grid\", size = [P, P], cells = [3, 2] }",
    "area = { shape = \"cone\", size = P, direction = [U, 1, U], spread = 70 }\nspeed = <N>",
    "area = { shape = \"sphere\", size = P }\nspeed = <N>",
    "area = { shape = \"image\", image = \"sprites/star.png\", size = P }",
    "area = { shape = \"text\", text = \"o g\", font_size = 20 }",
    "area = { shape = \"path\", path = \"M0 0 L9 3 L2 8 z\", size = P }",
];

pub const EXTRAS: &[&str] = &[
    "displace = <V>",
    "orbit = { radius = <P>, speed = <N> }",
    "max_speed = <P>",
    "draw.color_at_death = <C>",
    "velocity = <V>",
    "gravity = <V>",
    "drag = <P>",
    "radial_acceleration = <N>",
    "tangential_acceleration = <N>",
    "grow = { rate = <N>, limit = P, every = T }",
    "draw.size = <P>",
    "draw.color = <C>",
    "draw.opacity = <U>",
    "draw.intensity = 900",
    "draw.size_over_life = [U, 3, U]",
    "draw.opacity_over_life = [{ time = 0.2, value = U }, { time = 0.2, value = U }, { time = 1, value = 2, ease = \"step\" }]",
    "draw.color_over_life = [C, C]",
    "draw.white_over_life = [U]",
    "draw.twinkle = { depth = U }",
];

pub const FORCES: &[&str] = &[
    "{ type = \"wind\", velocity = \"=cross(position - origin, V) / speed * progress\" },",
    "{ type = \"acceleration\", acceleration = V },",
    "{ type = \"attractor\", position = V, strength = <N>, radius = <P> },",
    "{ type = \"wind\", velocity = V, grip = P },",
    "{ type = \"vortex\", position = { track = \"path\" }, speed = N, radius = P },",
    "{ type = \"noise\", speed = <N>, size = <P> },",
    "{ type = \"noise\", in_3d = true, grip = P },",
    "{ type = \"flock\", radius = P, speed = <P>, separate = <U> },",
    "{ type = \"n_body\", strength = <N>, softening = P },",
    "{ type = \"acceleration\", acceleration = \"=[crowd(9), 0]\" },",
];

pub const RULES: &[&str] = &[
    "{ with = [\"plane\", \"map\"], restitution = U, friction = U, radius = U },",
    "{ with = [\"point\", \"box\"], response = \"scatter\", chance = U },",
    "{ with = \"circle\", restitution = 1 },",
    "{ with = \"box\", response = \"stop\" },",
    "{ with = [\"point\", \"map\"], response = \"die\", chance = U },",
    "{ with = \"paddle\", friction = U },",
];

pub const SHAPES: &[&str] = &[
    "draw.shape = \"sprite\"\ndraw.image = [\"sprites/ember.png\", \"sprites/brick.png\"]\ndraw.in_turn = true\ndraw.same_scale = true\ndraw.newest_behind = true\nrotation_at_death = <N>",
    "draw.shape = \"disc\"\nwrap = \"both\"",
    "draw.shape = \"disc\"\ndraw.aspect = T\ndraw.align = true",
    "draw.shape = \"glow\"\ndraw.stretch = T\nrotation = <N>",
    "draw.shape = \"sphere\"\ndraw.anchor = [U, U]",
    "draw.shape = \"square\"\ndraw.stroke = P\ndraw.snap = true\ndraw.stroke_outside = true",
    "draw.shape = \"square\"\nspin = <N>\ndraw.tumble = <N>\nwrap = \"x\"",
    "draw.shape = \"streak\"",
    "draw.shape = \"sprite\"\ndraw.image = \"sprites/star.png\"\ndraw.cells = [8, 1]\ndraw.first_frame = <U>\nspin = N",
    "draw.shape = \"sprite\"\ndraw.image = \"mark.svg\"",
    "draw.shape = \"ring\"\ndraw.stroke = P",
    "draw.shape = \"star\"\ndraw.points = 7",
    "draw.shape = \"polygon\"\ndraw.sides = 3",
    "draw.shape = \"ribbon\"\ndraw.duration = T\ndraw.core = U\ndraw.soft = true\nwrap = \"y\"",
    "type = \"bolt\"\nbolt = { reach = V, pinned = true, step = 0.2, branch_chance = U, branch_depth = 2 }",
    "draw.shape = \"arc\"\ndraw.stroke = <P>\ndraw.sweep = 200\ndraw.tilt = N\ndraw.erode = { color = C }",
    "draw.shape = \"ring\"\ndraw.aspect = T\ndraw.texture = { image = \"sprites/brick.png\", repeat = [3, 1], scroll = [U, 0] }",
    "draw.shape = \"ribbon\"\ndraw.erode.amount = \"=u * noise([9 * u, v] + position)\"",
    "draw.shape = \"path\"\ndraw.path = \"M0 0 A5 3 20 1 1 6 4\"\ndraw.stroke = 2\nspin = <N>",
    "draw.shape = \"text\"\ndraw.text = \"fig\"\ndraw.font_size = 12\ndraw.tilt = <N>",
    "draw.shape = \"links\"\ndraw.within = P",
];

pub const BLENDS: &[&str] = &[
    "\"normal\"",
    "\"add\"",
    "\"screen\"",
    "\"multiply\"",
    "{ source = \"one_minus_destination_color\", destination = \"source_alpha\" }",
    "\"erase\"",
];

/// Pieces that need others beside them.
pub const LAST_LAYERS: &[&str] = &[
    "",
    "[[layer]]\nname = \"paced\"\nspeed = <N>\npath = \"x * x\"\nspeed_over_life = [U, -1]",
    "[[layer]]\nname = \"bent\"\nspeed = <N>\npath = \"tan(x) / x\"\nspeed_over_life = [1, U]\ncollide.with = \"plane\"\ndraw.size_at_death = <P>",
    "[[layer]]\nname = \"orbit\"\norbit = { radius = <P>, radius_at_death = <P>, speed = <N> }",
    "[[layer]]\nname = \"held\"\ngravity = V\nmax_speed = P\nlife = { min = -1, max = 1, at_least = 0 }",
    "[[layer]]\nname = \"one\"\ntype = \"single\"\nposition = \"=center + 9 * heading(700 * time)\"\ndraw = { shape = \"star\", size = <P>, tilt = N }",
    "[[layer]]\nname = \"letters\"\nemit.rate = 9\ngravity = V\ndraw = { shape = \"text\", text = \"of it\", font_size = 14, split = \"letters\" }",
    "[[layer]]\nname = \"twin\"\nlike = \"l0\"\nlife = <T>",
    "[[layer]]\nname = \"rows\"\ntype = \"data\"\nfile = \"points.csv\"\nrotation = <N>\ndisplace = <V>\ndraw = { shape = \"star\", size = \"=data.size * P\" }",
];

pub const FILTERS: &[&str] = &[
    "{ type = \"threshold\", level = U },",
    "{ type = \"bands\", by = \"=density\", levels = [0.2, 1], colors = [C, C] },",
    "{ type = \"shade\", tones = 3, angle = N, depth = 4 },",
    "{ type = \"outline\", width = U, color = C },",
    "{ type = \"outline\", width = 2, snap = true },",
    "{ type = \"blur\", radius = \"=P\" },",
    "{ type = \"shadow\", offset = [N, N], radius = U, color = C },",
    "{ type = \"dissolve\", amount = U, size = P, color = C },",
    "{ type = \"distort\", amount = \"=N\", size = P, velocity = [N, N] },",
    "{ type = \"ripple\", position = V, radius = P, width = P, amount = \"=N\" },",
    "{ type = \"formula\", color = \"=mix(pixel, sample([y / density, x * N]), U)\" },",
];

/// Where a layer stands among the groups.
pub const PLACES: &[&str] = &["", "", "group = \"inner\"", "group = \"outer\"", "mask = \"map\""];

pub const GAS: &str = r#"
[gas.g]
size = [48, 32, 24]
cells = 16
burn_time = T
soot = U
expansion = U
buoyancy = V
turbulence = U
obstacles = ["box", "paddle"]
force = { type = "wind", velocity = V }
[[layer]]
name = "volume"
type = "volume"
gas = "g"
fire = [C, C]
smoke = C
density = U
"#;

pub const FEEDS: &[&str] = &[
    "feed = { gas = \"g\", size = <P>, fuel = <U> }",
    "feed = { gas = \"g\", fuel = 0, smoke = <U>, heat = <U>, grip = P }",
];

pub const MATTERS: &[&str] = &[
    "matter.m = { type = \"liquid\", spacing = 2 }",
    "matter.m = { type = \"liquid\", viscosity = P, surface_tension = P }",
    "matter.m = { type = \"grains\", size = { min = 2, max = 5 }, friction = U, restitution = U }",
];

pub const TARGETS: &[&str] = &[
    "{ position = <V>, after = <T>, takes = <U>, hold = <U> },",
    "{ position = { track = \"path\" }, takes = <T>, ease = \"out_back\", area = { shape = \"sphere\", size = P } },",
    "{ takes = 0, hold = 0, area = { shape = \"image\", image = \"sprites/star.png\", size = P } },",
];

/// Layers that nest another random scene, which has the parameters `big` and `hot`.
pub const HOSTS: &[&str] = &[
    "type = \"single\"\nposition = <V>\nspin = <N>\ndraw.size = <P>",
    "emit.burst = 2\nspeed = <N>\ndraw.align = true\ndraw.color = <C>\ndraw.params = { big = <P>, hot = <C> }\nwrap = \"x\"",
    "emit.rate = 4\nlife = <T>\ndraw.time_scale = { min = 0.5, max = 2 }\ndraw.anchor = [U, U]\nfilter = { type = \"blur\", radius = 2 }",
];

/// The files that scenes name, besides the sprites and a nested scene.
pub const FILES: [(&str, &str); 3] = [
    ("signal.csv", "time,loud\n0,0.2\n0.25,1\n0.5,0\n"),
    (
        "points.csv",
        "time;id;age;x;y;size;r;g;b\n0;1;0;9;9;2;1;0;0\n0,2;7;0,1;20;9;3;0;1;0\n0,2;1;0,2;30;20;1;1;0,5;0\n0,45;1;0,4;5;5;2;1;1;1\n",
    ),
    (
        "mark.svg",
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 20 20'>\n<linearGradient id='g' x2='0.8'><stop offset='0.1' stop-color='#f00'/><stop offset='1'/></linearGradient>\n<clipPath id='c'><circle cx='10' cy='10' r='9'/></clipPath>\n<filter id='b'><feGaussianBlur stdDeviation='1.5'/></filter>\n<path d='M2 2 L18 4 A8 6 20 1 1 4 16 z' fill='url(#g)' stroke='#0f0' stroke-width='2' stroke-dasharray='3 1' clip-path='url(#c)'/>\n<rect width='6' height='5' rx='1' transform='rotate(20) scale(1.5)' filter='url(#b)' opacity='0.5'/>\n</svg>\n",
    ),
];
