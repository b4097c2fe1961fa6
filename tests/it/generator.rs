//! Random valid scenes, built from every piece. They have six frames, and few particles.
//!
//! In a template, `N` is any number, `P` a positive one, `U` one from 0 to 1, `T` a short time,
//! `S` a spacing that keeps a trail short, `V` a vector and `C` a colour.
//! `<X>` is a constant, a range, a choice, keyframes or a formula of `X`.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

pub struct Dice {
    words: ChaCha8Rng,
    /// Whether numbers are sometimes at the ends of what the format allows.
    has_extremes: bool,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { words: ChaCha8Rng::seed_from_u64(seed), has_extremes: seed % 2 == 1 }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.words.next_u32() as usize % count
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Each of `lines`, one time in `odds`.
    fn some(&mut self, odds: usize, lines: &[&str]) -> String {
        lines.iter().filter(|_| self.below(odds) == 0).map(|line| format!("{line}\n")).collect()
    }

    /// The parts of one value of a kind.
    fn parts(&mut self, kind: char) -> Vec<f64> {
        let unit = self.below(1001) as f64 / 1000.0;
        let extreme = self.has_extremes && self.below(8) == 0;
        match kind {
            'V' => (0..2 + self.below(2)).flat_map(|_| self.parts('N')).collect(),
            'N' if extreme => vec![self.pick(&[0.0, 1e-12, -1e7, 1e7, 1e5])],
            'N' => vec![unit * 140.0 - 50.0],
            'P' if extreme => vec![self.pick(&[0.01, 1e7, 3e3])],
            'P' => vec![unit * 30.0 + 0.1],
            'S' => vec![if self.has_extremes { 1e7 } else { 5.0 }],
            'T' => vec![unit * 0.6 + 0.02],
            _ if extreme => vec![unit.round()],
            _ => vec![unit],
        }
    }

    fn constant(&mut self, kind: char) -> String {
        if kind == 'C' {
            return format!("\"#{:08x}\"", self.words.next_u32() | 0x40);
        }
        written(&self.parts(kind))
    }

    fn value(&mut self, kind: char) -> String {
        let (a, b) = (self.constant(kind), self.constant(kind));
        match self.below(7) {
            0 => format!("{{ one_of = [{a}, {b}] }}"),
            1 => {
                let ease =
                    self.pick(&["linear", "in", "out", "in_out", "in_cubic", "out_cubic", "step"]);
                format!(
                    "{{ keyframes = [{{ time = 0.1, value = {a} }}, {{ time = 0.4, value = {b}, ease = \"{ease}\" }}] }}"
                )
            }
            2 | 3 if kind == 'C' => format!("{{ min = {a}, max = {b} }}"),
            2 | 3 => {
                let (a, b) = (self.parts(kind), self.parts(kind));
                let end = |pick: fn(f64, f64) -> f64| {
                    written(&a.iter().zip(&b).map(|(&a, &b)| pick(a, b)).collect::<Vec<_>>())
                };
                format!("{{ min = {}, max = {} }}", end(f64::min), end(f64::max))
            }
            4 => {
                let share = self.pick(&["random()", "fract(index / 7)", "sin(3 * time)^2"]);
                format!("\"=mix({}, {}, {share})\"", a.trim_matches('"'), b.trim_matches('"'))
            }
            _ => a,
        }
    }

    fn fill(&mut self, template: &str) -> String {
        let (mut text, mut chars) = (String::new(), template.chars());
        while let Some(c) = chars.next() {
            match c {
                '<' => {
                    text += &self.value(
                        chars.by_ref().take(2).fold(None, |first, c| first.or(Some(c))).unwrap(),
                    )
                }
                'N' | 'P' | 'U' | 'T' | 'S' | 'V' | 'C' => text += &self.constant(c),
                _ => text.push(c),
            }
        }
        text
    }
}

fn written(parts: &[f64]) -> String {
    if let [only] = parts { format!("{only:?}") } else { format!("{parts:?}") }
}

const SHARED: &str = r#"
keys.go = [[0.1, 0.2], [0.3, 0.3], [0.35, 9]]
track.path.keyframes = [{ time = 0, value = [0, 0] }, { time = T, value = [40, 20], ease = "in" }]
collider.plane = { shape = "plane", position = V, normal = [U, -1, U] }
collider.box = { shape = "box", position = V, size = [P, P] }
collider.circle = { shape = "circle", position = V, size = P }
collider.point = { shape = "point", position = V, size = P }
collider.map = { shape = "tiles", position = V, tile_size = P, rows = ["x..x", ".xx.", "xxxx"] }
"#;

const FLUID: &str = r#"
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

const TOP: [&str; 9] = [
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

const BACKGROUNDS: [&str; 5] = [
    "C",
    "\"transparent\"",
    "{ gradient = [C, C], angle = N }",
    "{ gradient = [C, C, C], radial = true }",
    "{ image = \"sprites/star.png\" }",
];

const SOURCES: [&str; 12] = [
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
];

const CHILDREN: [&str; 5] = [
    "emit.rate = \"=20 * phase\"\nposition = \"=parent.velocity * parent.progress / 9\"",
    "emit.on = \"death\"\nemit.count = 2",
    "emit.on = \"birth\"",
    "emit.rate = 9",
    "emit.spacing = S\nemit.max_alive = 30",
];

const AREAS: [&str; 11] = [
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
];

const EXTRAS: [&str; 19] = [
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

const FORCES: [&str; 7] = [
    "{ type = \"wind\", velocity = \"=cross(position - origin, V) / speed * progress\" },",
    "{ type = \"acceleration\", acceleration = V },",
    "{ type = \"attractor\", position = V, strength = <N>, radius = <P> },",
    "{ type = \"wind\", velocity = V, grip = P },",
    "{ type = \"vortex\", position = { track = \"path\" }, speed = N, radius = P },",
    "{ type = \"noise\", speed = <N>, size = <P> },",
    "{ type = \"noise\", in_3d = true, grip = P },",
];

const RULES: [&str; 5] = [
    "{ with = [\"plane\", \"map\"], restitution = U, friction = U, radius = U },",
    "{ with = [\"point\", \"box\"], response = \"scatter\", chance = U },",
    "{ with = \"circle\", restitution = 1 },",
    "{ with = \"box\", response = \"stop\" },",
    "{ with = [\"point\", \"map\"], response = \"die\", chance = U },",
];

const SHAPES: [&str; 14] = [
    "draw.shape = \"sprite\"\ndraw.image = [\"sprites/ember.png\", \"sprites/brick.png\"]\ndraw.in_turn = true\ndraw.same_scale = true\ndraw.newest_behind = true\nrotation_at_death = <N>",
    "draw.shape = \"disc\"\nwrap = \"both\"",
    "draw.shape = \"disc\"\ndraw.aspect = T\ndraw.align = true",
    "draw.shape = \"glow\"\ndraw.stretch = T\nrotation = <N>",
    "draw.shape = \"sphere\"\ndraw.anchor = [U, U]",
    "draw.shape = \"square\"\ndraw.stroke = P\ndraw.snap = true\ndraw.stroke_outside = true",
    "draw.shape = \"square\"\nspin = <N>\ndraw.tumble = <N>\nwrap = \"x\"",
    "draw.shape = \"streak\"",
    "draw.shape = \"sprite\"\ndraw.image = \"sprites/star.png\"\ndraw.cells = [8, 1]\ndraw.first_frame = <U>\nspin = N",
    "draw.shape = \"ring\"\ndraw.stroke = P",
    "draw.shape = \"star\"\ndraw.points = 7",
    "draw.shape = \"polygon\"\ndraw.sides = 3",
    "draw.shape = \"ribbon\"\ndraw.duration = T\ndraw.core = U\ndraw.soft = true\nwrap = \"y\"",
    "type = \"bolt\"\nbolt = { reach = V, pinned = true, step = 0.2, branch_chance = U, branch_depth = 2 }",
];

const BLENDS: [&str; 5] = [
    "\"normal\"",
    "\"add\"",
    "\"screen\"",
    "\"multiply\"",
    "{ source = \"one_minus_destination_color\", destination = \"source_alpha\" }",
];

/// Pieces that need others beside them.
const LAST_LAYERS: [&str; 5] = [
    "",
    "[[layer]]\nname = \"paced\"\nspeed = <N>\npath = \"x * x\"\nspeed_over_life = [U, -1]",
    "[[layer]]\nname = \"bent\"\nspeed = <N>\npath = \"tan(x) / x\"\nspeed_over_life = [1, U]\ncollide.with = \"plane\"\ndraw.size_at_death = <P>",
    "[[layer]]\nname = \"orbit\"\norbit = { radius = <P>, radius_at_death = <P>, speed = <N> }",
    "[[layer]]\nname = \"held\"\ngravity = V\nmax_speed = P\nlife = { min = -1, max = 1, at_least = 0 }",
];

pub fn scene(dice: &mut Dice) -> String {
    let (background, tick_rate) = (dice.pick(&BACKGROUNDS), dice.pick(&[1, 7, 60, 120]));
    let mut text = format!(
        "canvas = [48, 32]\nfps = 10\nduration = 0.6\ntick_rate = {tick_rate}\nbackground = {background}\n"
    );
    text += &(dice.some(4, &TOP) + SHARED);
    let has_fluid = dice.below(4) == 0;
    text += if has_fluid {
        FLUID
    } else {
        "[[layer]]\nname = \"map\"\ntype = \"tiles\"\ncollider = \"map\"\n"
    };
    let mut last_collides = false;
    for index in 0..=dice.below(4) {
        let source = match dice.below(3) {
            0 if last_collides => format!(
                "emit = {{ from = \"l{}\", on = \"collision\" }}\nspeed = <N>\naim = \"parent\"",
                index - 1
            ),
            1 if index > 0 => format!(
                "emit.from = \"l{}\"\n{}\n{}",
                dice.below(index),
                dice.pick(&CHILDREN),
                dice.pick(&AREAS)
            ),
            _ => format!("{}\n{}", dice.pick(&SOURCES), dice.pick(&AREAS)),
        };
        let current = [
            "{ type = \"fluid\", fluid = \"f\" },",
            "{ type = \"fluid\", fluid = \"f\", smooth = false, grip = P },",
        ];
        let forces = dice.some(6, &FORCES) + &dice.some(2, if has_fluid { &current } else { &[] });
        let rules = dice.some(5, &RULES);
        last_collides = !rules.is_empty();
        let (extras, shape, blend) =
            (dice.some(4, &EXTRAS), dice.pick(&SHAPES), dice.pick(&BLENDS));
        text += &format!(
            "[[layer]]\nname = \"l{index}\"\nlife = <T>\n{source}\nforce = [{forces}]\ncollide = [{rules}]\n{extras}{shape}\ndraw.blend = {blend}\n"
        );
    }
    text += dice.pick(&LAST_LAYERS);
    dice.fill(&text)
}
