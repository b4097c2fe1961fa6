//! Layers of one particle, tilted orbits and untinted areas, by their traces.

use crate::support::{Particle, Sandbox, repository, trace};

const CLIP: &str = "canvas = [100, 100]\nfps = 10\nduration = 1\n";

fn single(keys: &str) -> String {
    format!("[[layer]]\nname = 'one'\ntype = 'single'\n{keys}\n")
}

fn between(from: &str, to: &str) -> String {
    format!("{{ keyframes = [{{ time = 0, value = {from} }}, {{ time = 1, value = {to} }}] }}")
}

fn frames(rows: &[Particle], layer: &str) -> Vec<u32> {
    rows.iter().filter(|row| row.layer == layer).map(|row| row.frame).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, slack: f64) {
    assert!((found - expected).abs() <= slack, "{found}, not {expected}");
}

#[test]
fn its_keyframes_are_read_for_each_picture() {
    let (place, size) = (between("[10, 20]", "[90, 60]"), between("4", "24"));
    let color = between("'black'", "'red'");
    let keys = format!("position = {place}\ndraw = {{ size = {size}, color = {color} }}");
    let rows = trace(&format!("{CLIP}{}", single(&keys)), &[]);
    assert_eq!(frames(&rows, "one"), Vec::from_iter(0..10));
    for row in rows {
        assert_near(row.x, 10.0 + 80.0 * row.time, 1e-3);
        assert_near(row.y, 20.0 + 40.0 * row.time, 1e-3);
        assert_near(row.vx, 80.0, 0.05);
        assert_near(row.size, 4.0 + 20.0 * row.time, 1e-3);
        assert_near(row.r, row.time, 1e-3);
    }
}

#[test]
fn it_follows_a_formula_and_falls_on_top_of_that() {
    let keys =
        "emit.start = 0.2\nlife = 0.5\ngravity = [0, 100]\nposition = '=[100 * progress, time]'";
    let rows = trace(&format!("{CLIP}{}", single(keys)), &[]);
    assert_eq!(frames(&rows, "one"), [2, 3, 4, 5, 6]);
    for row in rows {
        assert_near(row.x, 200.0 * row.age, 1e-3);
        assert_near(row.y, row.time + 50.0 * row.age * row.age, 1e-3);
    }
}

#[test]
fn its_rotation_follows_time() {
    let frame = |rotation: &str| {
        let keys = format!("rotation = {rotation}\ndraw = {{ shape = 'square', size = 40 }}");
        let scene = format!("{CLIP}{}", single(&keys));
        let sandbox = Sandbox::new();
        sandbox.write("a.toml", scene);
        sandbox.ok(&["render", "a.toml", "--frame", "5", "-o", "a.png"]);
        sandbox.read("a.png")
    };
    assert_eq!(frame(&between("0", "60")), frame("30"));
    assert_ne!(frame("0"), frame("30"));
}

#[test]
fn with_no_life_it_lasts_to_the_end_and_does_not_put_that_off() {
    let lasting = single("emit.start = 0.2\ndraw.size = '=100 * progress'");
    let burst = "[[layer]]\nname = 'burst'\nemit.burst = 1\nlife = 0.6\n";
    let rows = trace(&format!("fps = 10\nduration = 'auto'\n{lasting}{burst}"), &[]);
    assert_eq!(frames(&rows, "one"), [2, 3, 4, 5]);
    for row in rows.iter().filter(|row| row.layer == "one") {
        assert_near(row.size, 100.0 * row.age / 0.4, 1e-2);
    }
    let rows = trace(&format!("fps = 10\nduration = 'auto'\n{}{burst}", single("life = 0.9")), &[]);
    assert_eq!(frames(&rows, "one").len(), 9);
}

#[test]
fn its_trail_is_born_where_it_is_and_must_stop_for_a_clip_to_end() {
    let scene = format!(
        "fps = 10\nduration = 'auto'\n{}[[layer]]\nname = 'trail'\nlife = 0.2\n\
         emit = {{ from = 'one', rate = 2 }}\n",
        single("position = '=[100 * time, 0]'")
    );
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", &scene);
    assert!(sandbox.fails(&["check", "a.toml"]).contains("give it `emit.stop`"));
    let rows = trace(&scene, &["--set", "layer.trail.emit.stop=1.2"]);
    assert_eq!(frames(&rows, "trail"), [0, 1, 5, 6, 10, 11]);
    for row in rows.iter().filter(|row| row.layer == "trail") {
        assert_near(row.x, 100.0 * (row.time - row.age), 1e-3);
    }
}

#[test]
fn a_loop_has_just_one_of_it() {
    for keys in ["", "life = 30"] {
        let rows = trace(&format!("{CLIP}seamless = true\nprewarm = 0.5\n{}", single(keys)), &[]);
        assert_eq!(frames(&rows, "one"), Vec::from_iter(0..10));
    }
}

#[test]
fn it_takes_no_other_source() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", single("emit.rate = 5"));
    assert!(sandbox.fails(&["check", "a.toml"]).contains("takes only `start`"));
}

#[test]
fn a_tilted_orbit_leans_as_an_area_does() {
    let keys = "orbit = { radius = 40, angle = 0, speed = 360, tilt = 60 }";
    for row in trace(&format!("{CLIP}{}", single(keys)), &[]) {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * row.time);
        assert_near(row.x, 50.0 + 40.0 * cos, 1e-2);
        assert_near(row.y, 50.0 + 20.0 * sin, 1e-2);
        assert_near(row.z, -40.0 * 0.75_f64.sqrt() * sin, 1e-2);
        assert_near(row.vy, 20.0 * std::f64::consts::TAU * cos, 0.1);
    }
}

#[test]
fn an_image_area_can_leave_its_particles_untinted() {
    let sandbox = Sandbox::new();
    sandbox.write("gems.png", std::fs::read(repository("tests/pieces/gems.png")).unwrap());
    let area = "area = { shape = 'image', image = 'gems.png' }";
    sandbox.write("a.toml", format!("{CLIP}[[layer]]\nname = 'a'\n{area}"));
    let is_white = |row: &Particle| [row.r, row.g, row.b, row.a] == [1.0; 4];
    let tinted = sandbox.trace(&["a.toml"]);
    let plain = sandbox.trace(&["a.toml", "--set", "layer.a.area.tint=false"]);
    assert!(plain.iter().all(is_white) && !tinted.iter().all(is_white));
    assert!(plain.iter().zip(&tinted).all(|(a, b)| (a.x, a.y) == (b.x, b.y)));
}
