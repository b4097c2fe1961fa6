//! Formulas and keyframes in the keys that have no particle, eases that overshoot, and parameters.

use crate::support::{Sandbox, is_drawn_on, trace};
use sparkreel::Scene;

fn frame(scene: &str, index: u32) -> Vec<u8> {
    let pixels = Scene::parse("scene", scene).unwrap().frame(index).unwrap().rgba().to_vec();
    assert!(is_drawn_on(&pixels));
    pixels
}

const DOTS: &str = "canvas = [64, 48]\nfps = 4\nduration = 2\n\
    layer = { name = 'a', emit.burst = 9, life = 2, area = { shape = 'rect', size = [40, 30] } }\n";

#[test]
fn post_and_camera_take_for_each_picture_the_value_of_its_time() {
    // Each key is the third value at 1 s, and another at 0.5 s.
    let keys = [
        ("post.exposure", "time / 2", "0.5"),
        ("post.bloom.strength", "4 * max(0, phase - 0.25)", "1"),
        ("post.bloom.radius", "track.hand.x", "8"),
        ("post.bloom.threshold", "1 - phase * 2", "0"),
        ("camera.zoom", "1 + phase", "1.5"),
        ("camera.target", "center + [time * 8, 0]", "[40, 24]"),
    ];
    let track =
        "track.hand.keyframes = [{ time = 0, value = [0, 0] }, { time = 2, value = [16, 0] }]";
    for (key, formula, then) in keys {
        let scene = |value: &str| format!("{DOTS}{track}\n{key} = {value}");
        let early = if then.starts_with('[') { "[30, 20]" } else { "2" };
        let keyframes = format!(
            "{{ keyframes = [{{ time = 0, value = {early} }}, {{ time = 1, value = {then} }}] }}"
        );
        for changing in [format!("'={formula}'"), keyframes] {
            assert!(frame(&scene(&changing), 4) == frame(&scene(then), 4), "{key} = {changing}");
            assert!(frame(&scene(&changing), 2) != frame(&scene(then), 2), "{key} = {changing}");
        }
    }
}

#[test]
fn phase_starts_after_the_prewarm_and_in_a_loop_starts_over() {
    let scene = |top: &str, exposure: &str| format!("{top}\n{DOTS}post.exposure = {exposure}");
    assert!(
        frame(&scene("prewarm = 0.5", "'=phase'"), 4) == frame(&scene("prewarm = 0.5", "0.5"), 4)
    );
    let looped = "seamless = true\nprewarm = 1.5";
    assert!(frame(&scene(looped, "'=phase * time'"), 4) == frame(&scene(looped, "0.125"), 4));
}

#[test]
fn noise_and_draws_with_no_particle_follow_the_seed_that_is_played() {
    let sandbox = Sandbox::new();
    for formula in ["random()", "abs(noise(3))", "abs(loop_noise(3))"] {
        sandbox.write(
            "s.toml",
            format!("canvas = [4, 4]\nbackground = 'white'\npost.exposure = '={formula}'"),
        );
        let render = |seed| {
            sandbox.ok(&["render", "s.toml", "--seed", seed, "--frames", "..1", "-o", "-"]).stdout
        };
        assert_eq!(render("1"), render("1"));
        assert_ne!(render("1"), render("2"), "{formula}");
    }
}

#[test]
fn a_jet_follows_formulas_as_it_does_keyframes() {
    let scene = |jet: &str| {
        format!(
            "canvas = [64, 48]\nfps = 4\nlayer = {{ name = 'a', type = 'dye', fluid = 'f' }}\n\
             fluid.f = {{ cells = [16, 12], jet = {{ stir = 2, size = 16, {jet} }} }}"
        )
    };
    let line = |from: &str, to: &str| {
        format!("{{ keyframes = [{{ time = 0, value = {from} }}, {{ time = 1, value = {to} }}] }}")
    };
    let (position, color, dye) =
        (line("[10, 24]", "[50, 24]"), line("'red'", "'blue'"), line("0", "8"));
    let keyed = frame(&scene(&format!("position = {position}, color = {color}, dye = {dye}")), 3);
    let jet =
        "position = '=[10 + 40 * time, 24]', color = '=mix(#f00, #00f, time)', dye = '=8 * time'";
    assert!(frame(&scene(jet), 3).iter().zip(keyed).all(|(a, b)| a.abs_diff(b) <= 1));
}

/// The back ease of Penner's equations.
fn out_back(t: f64) -> f64 {
    1.0 + (t - 1.0) * (t - 1.0) * (2.70158 * (t - 1.0) + 1.70158)
}

#[test]
fn a_curve_overshoots_and_is_held_to_its_bounds() {
    let curve = |from, to| {
        format!("[{{ time = 0, value = {from} }}, {{ time = 1, value = {to}, ease = 'out_back' }}]")
    };
    let scene = |key: String| {
        format!("duration = 1\n[[layer]]\nname = 'a'\nemit.burst = 1\ndraw.size = 10\n{key}")
    };
    for row in trace(&scene(format!("draw.size_over_life = {}", curve(1, 2))), &[]) {
        assert!((row.size - 10.0 - 10.0 * out_back(row.age)).abs() < 1e-3, "{row:?}");
    }
    for row in trace(&scene(format!("draw.size_over_life = {}", curve(1, 0))), &[]) {
        assert!((row.size - (10.0 - 10.0 * out_back(row.age)).max(0.0)).abs() < 1e-3, "{row:?}");
    }
    for row in trace(&scene(format!("velocity = [100, 0]\nspeed_over_life = {}", curve(0, 1))), &[])
    {
        let area: f64 =
            (0..1000).map(|step| out_back(row.age * (f64::from(step) + 0.5) / 1e3)).sum();
        assert!((row.x - 320.0 - 0.1 * area * row.age).abs() < 1e-2, "{row:?}");
    }
}

#[test]
fn keyframes_overshoot_and_are_held_to_their_bounds() {
    for (from, to) in [(10.0, 20.0), (10.0, 0.0)] {
        let scene = format!(
            "duration = 1\n[[layer]]\nname = 'a'\nemit.rate = 20\ndraw.size.keyframes = \
             [{{ time = 0, value = {from} }}, {{ time = 1, value = {to}, ease = 'out_back' }}]"
        );
        for row in trace(&scene, &["--frame", "24"]) {
            let size = from + (to - from) * out_back(row.time - row.age);
            assert!((row.size - size.max(0.0)).abs() < 1e-3, "{row:?}");
        }
    }
}

#[test]
fn snow_rain_and_confetti_fill_any_canvas() {
    let sandbox = Sandbox::new();
    for (scene, frame) in [("snow", "0"), ("rain", "0"), ("confetti", "40")] {
        for [width, height] in [[1500.0, 400.0], [400.0, 1200.0]] {
            let canvas = format!("canvas=[{width}, {height}]");
            let rows = sandbox.trace(&[scene, "--frame", frame, "--set", &canvas]);
            let cell =
                |x: f64, y: f64| [x / width, y / height].map(|share| (share * 3.0).floor() as i32);
            for wanted in (0..9).map(|index| [index % 3, index / 3]) {
                let count = rows.iter().filter(|row| cell(row.x, row.y) == wanted).count();
                assert!(count >= 5, "{scene} at {canvas} has {count} in {wanted:?}");
            }
        }
    }
}
