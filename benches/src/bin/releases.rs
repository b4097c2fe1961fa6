//! Two builds of the program on the same scenes, in turns. docs/performance.md has the method.
//!
//! `cargo run --release --manifest-path benches/Cargo.toml --bin releases -- OLD NEW [FILTER]`

#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../measure.rs"]
mod measure;

use measure::{at_least, at_most, in_turns, ms};
use std::{
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

const ROUNDS: usize = 5;

const DISCS: &str = r##"emit.burst = 1000000
    draw = { size = 3, opacity = 0.2, blend = "add", color = { min = "#ff8833", max = "#3388ff" } }"##;
const DRIFT: &str = "speed = { min = 0, max = 3 }\ngravity = [0, 1]\ndrag = 0.8";
const CURVES: &str = "size_over_life = [0.99, 1.01, 0.99], opacity_over_life = [1, 0.9]";
const TINT: &str = r##"color = { min = "#ff8833", max = "#3388ff" }"##;
const SWIRL: &str = r#"force = [{ type = "attractor", strength = 200, radius = 400 }, { type = "vortex", speed = 150, radius = 100 }]"#;
const SWIRL_FORMULAS: &str = r#"force = [
    { type = "acceleration", acceleration = "=d = center - position; s = dot(d, d); d * (200 / (1 + s / 400^2) / sqrt(s + 1))" },
    { type = "wind", velocity = "=d = position - center; [-d.y, d.x] * (150 / sqrt(dot(d, d) + 100^2))" }]"#;
const LOOK_FORMULAS: &str = r##"emit.burst = 1000000
    draw.blend = "add"
    draw.size = "=3 * ramp(progress, 0.99, 1.01, 0.99)"
    draw.opacity = "=0.2 * mix(1, 0.9, progress)"
    draw.color = "=mix(#ff8833, #3388ff, random())""##;

/// Two seconds at 25 frames a second, of one layer that covers a 1080p canvas.
fn scene(keys: &str) -> String {
    format!(
        r#"canvas = [1920, 1080]
        duration = 2
        collider.floor = {{ shape = "plane", position = [0, 1080] }}
        [[layer]]
        name = "p"
        life = {{ min = 4, max = 5 }}
        area = {{ shape = "rect", size = [1920, 1080] }}
        {keys}"#
    )
}

struct Run<'a> {
    program: &'a Path,
    scene: tempfile::NamedTempFile,
}

impl<'a> Run<'a> {
    fn new(program: &'a Path, keys: &str) -> Self {
        let file = tempfile::Builder::new().suffix(".toml").tempfile().expect("a temporary file");
        std::fs::write(&file, scene(keys)).expect("it is writable");
        Self { program, scene: file }
    }

    fn start(&self) -> Child {
        let mut command = Command::new(self.program);
        command.arg("render").arg(self.scene.path()).args(["-o", "-", "--threads", "2"]);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the program starts")
    }

    fn ms_a_frame(&self) -> f64 {
        ms(|| assert!(self.start().wait().is_ok_and(|status| status.success()))) / 50.0
    }

    fn peak_megabytes(&self) -> f64 {
        let (mut child, mut peak) = (self.start(), 0.0);
        while child.try_wait().expect("it is ours").is_none() {
            let status =
                std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let line = status.lines().find(|line| line.starts_with("VmHWM"));
            peak =
                line.and_then(|line| line.split_whitespace().nth(1)?.parse().ok()).unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(5));
        }
        peak * 1024.0 / 1e6
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [old, new, filter @ ..] = &arguments[..] else {
        panic!("give the paths of two builds of sparkreel")
    };
    let (old, new) = (Path::new(old), Path::new(new));
    let sprite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenes/sprites/puff.png");
    let drifting = |count: u32, draw: &str| {
        format!("emit.burst = {count}\n{DRIFT}\ndraw = {{ {TINT}, {CURVES}, {draw} }}\n")
    };
    let w1 = drifting(1_000_000, "size = 3, opacity = 0.2, blend = \"add\"");
    let w2 = drifting(
        100_000,
        &format!(
            "shape = \"sprite\", image = {sprite:?}, size = 32, opacity = 0.06, blend = \"add\""
        ),
    ) + "rotation = { min = 0, max = 360 }\nspin = 40";
    let w3 = drifting(100_000, "size = 16, opacity = 0.6");
    let noise = format!("{DISCS}\nforce = {{ type = \"noise\" }}");
    let swirl = format!("{DISCS}\n{SWIRL}");
    let plane = format!(
        "{DISCS}\nspeed = 200\ngravity = [0, 900]\ncollide = {{ with = \"floor\", restitution = 0.7 }}"
    );
    let is_wanted = |name: &str| filter.iter().all(|filter| name.contains(filter));

    println!(
        "| Scene | Old, ms a frame | New | Speed-up | Old, peak MB | New |\n|---|--:|--:|---|--:|--:|"
    );
    let scenes = [
        ("Noise", &noise, 5.0),
        ("Attractor and vortex", &swirl, 5.0),
        ("Plane", &plane, 5.0),
        ("W1", &w1, 1.0),
        ("W2", &w2, 1.0),
        ("W3", &w3, 1.0),
    ];
    for (name, keys, target) in scenes.into_iter().filter(|(name, ..)| is_wanted(name)) {
        let runs = [old, new].map(|program| Run::new(program, keys));
        let [before, now] = in_turns(ROUNDS, |turn| runs[turn].ms_a_frame());
        let [held, holds] = runs.each_ref().map(Run::peak_megabytes);
        println!(
            "| {name} | {before:.1} | {now:.1} | {} | {held:.0} | {holds:.0} |",
            at_least(before / now, target)
        );
    }

    println!("\n| In the new build | Keys, ms a frame | Formulas | Ratio |\n|---|--:|--:|---|");
    let pairs = [
        ("Motion", swirl, format!("{DISCS}\n{SWIRL_FORMULAS}")),
        ("Look", w1, format!("{DRIFT}\n{LOOK_FORMULAS}")),
    ];
    for (name, keys, formulas) in pairs.into_iter().filter(|(name, ..)| is_wanted(name)) {
        let runs = [Run::new(new, &keys), Run::new(new, &formulas)];
        let [keys, formulas] = in_turns(ROUNDS, |turn| runs[turn].ms_a_frame());
        println!("| {name} | {keys:.1} | {formulas:.1} | {} |", at_most(formulas / keys, 1.5));
    }
}
