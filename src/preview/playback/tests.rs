use super::*;
use crate::{preview::performance::Controls, scene::Override};
use serde_json::json;

struct Whole;

impl Subject for Whole {
    fn source(&self) -> Result<Source> {
        unreachable!("a playback is given its source")
    }

    fn frames(&self, scene: &Scene) -> Result<Vec<u32>> {
        Ok((0..scene.frame_count()).collect())
    }

    fn scale(&self) -> f64 {
        1.0
    }

    fn arguments(&self) -> (String, Vec<String>) {
        Default::default()
    }
}

const SCENE: &str = r##"
canvas = [24, 24]
fps = 10
duration = 1
tick_rate = 20
params = { tint = "#f80", pull = 30 }
keys = { left = [], up = [] }
track.pointer = {}
collider.ball = { shape = "circle", size = 6, position = { track = "pointer" } }
fluid.tank = { cells = [8, 8], jet = { key = "left", acceleration = [90, 0], color = "red", size = 9 } }

[[layer]]
name = "dye"
type = "dye"
fluid = "tank"

[[layer]]
name = "a"
emit = { rate = 30, key = "left" }
speed = 20
gravity = "=[0, pull]"
force = { type = "fluid", fluid = "tank" }
collide.with = "ball"
draw = { size = 3, color = "=tint" }

[[layer]]
name = "b"
emit = { spacing = 2, burst = 3 }
position = { track = "pointer" }
draw = { size = { min = 1, max = 3 }, color = { min = "red", max = "blue" } }

[[layer]]
name = "c"
emit = { from = "b", rate = 5 }
speed = 9
draw.color = "inherit"
"##;

/// Plays all the frames, and checks them against a renderer that starts afresh.
#[track_caller]
fn play(flag: &str, performance: &Performance, earlier: Option<&Playback>) -> Playback {
    let source = Source {
        overrides: Vec::from_iter(flag.parse::<Override>().ok()),
        inputs: performance.inputs(&Controls::of(SCENE)).unwrap(),
        ..Source::from_text("a", SCENE)
    };
    let fresh = Scene::new(source.clone()).unwrap();
    let request = Request { id: 0, subject: &Whole, source, performance, pass: Pass::Color };
    let playback = Playback::start(request, earlier).unwrap();
    for number in 0..fresh.frame_count() {
        let png = playback.frames().exact(number).unwrap().unwrap().png;
        assert!(*png == fresh.frame(number).unwrap().to_png(), "{flag}: frame {number}");
    }
    playback
}

/// With the first so many moves and strokes.
fn performance(moves: usize, strokes: usize) -> Performance {
    let places = [(0.0, 4), (0.2, 12), (0.45, 12), (0.6, 20), (0.8, 6)];
    let pointer = places.map(|(time, x)| json!({ "time": time, "x": x, "y": 14 }));
    let keys = [(0.0, true), (0.32, false), (0.52, true), (0.77, false)]
        .map(|(time, down)| json!({ "time": time, "key": "left", "down": down }));
    let all = json!({ "pointer": pointer[..moves], "keys": keys[..strokes], "live": true });
    serde_json::from_value(all).unwrap()
}

#[test]
fn a_change_of_look_takes_no_tick_and_any_other_starts_again() {
    let performance = performance(5, 4);
    let first = play("", &performance, None);
    for flag in [
        "params.tint=#0f0",
        "layer.a.draw.size=6",
        "layer.a.draw.shape=square",
        "layer.b.visible=false",
        "layer.dye.opacity=3",
        "post.bloom={}",
        "background=white",
    ] {
        let next = play(flag, &performance, Some(&first));
        assert_eq!((next.info.simulated, next.exact.renderer.stats().ticks), (10, 0), "{flag}");
    }
    for flag in [
        "params.pull=-30",
        "layer.a.speed=5",
        "seed=2",
        "layer.b.draw.size.max=6",
        "layer.b.draw.color.max=lime",
    ] {
        assert_eq!(play(flag, &performance, Some(&first)).info.simulated, 0, "{flag}");
    }
}

#[test]
fn a_change_to_a_brief_keyframe_that_particles_keep_from_birth_starts_again() {
    let performance = performance(5, 4);
    let flash = |size: u32| {
        let stops = [(0.1999, 1), (0.2, size), (0.2001, 1)]
            .map(|(time, value)| format!("{{ time = {time}, value = {value} }}"));
        format!("layer.a.draw.size_at_death={{ keyframes = [{}] }}", stops.join(", "))
    };
    let first = play(&flash(10), &performance, None);
    assert_eq!(play(&flash(10), &performance, Some(&first)).info.simulated, 10);
    assert_eq!(play(&flash(20), &performance, Some(&first)).info.simulated, 0);
}

#[test]
fn a_performance_goes_on_from_the_last_frame_before_each_press_or_move() {
    let mut last = play("", &performance(2, 1), None);
    for (moves, strokes, simulated) in [(2, 2, 3), (4, 2, 5), (4, 3, 5), (4, 4, 8), (5, 4, 6)] {
        last = play("", &performance(moves, strokes), Some(&last));
        assert_eq!(last.info.simulated, simulated, "{moves} moves and {strokes} strokes");
    }
}
