//! Every motion key mixes with every other, and numbers take ranges and keyframes.

use crate::support::{Particle, Sandbox, group, spread, trace};

const LAYER: &str = "[[layer]]\nname = \"p\"\n";
const IDLE_FORCE: &str = "force = { type = \"acceleration\", acceleration = [0, 0] }";
const FLOOR: &str = "collider.floor = { shape = \"plane\", position = [0, 100] }\n";

#[test]
fn offsets_and_a_pace_are_the_same_on_a_stepped_layer_as_on_a_closed_form() {
    let keys = [
        "orbit = { radius = 10, radius_at_death = 40, speed = 300 }",
        "path = \"20 * sin(x / 30)\"",
        "speed_over_life = [2, 0, 1]",
        "speed_over_life = [1, -1]",
        "displace = \"=[30 * sin(3 * age), x / 10]\"",
    ];
    let all = format!("{}\nwrap = \"both\"", [keys[0], keys[1], keys[2]].join("\n"));
    for keys in keys.into_iter().chain([&*all]) {
        let scene = format!(
            "canvas = [200, 150]\nfps = 7\nduration = 2\n{LAYER}emit.rate = 5\nlife = 2\nspeed = 150\n\
             gravity = [0, 60]\ndrag = 0.4\n{keys}\n"
        );
        let (exact, stepped) = (trace(&scene, &[]), trace(&(scene + IDLE_FORCE), &[]));
        assert_eq!(exact.len(), stepped.len());
        for (a, b) in exact.iter().zip(&stepped) {
            assert!(libm::hypot(a.x - b.x, a.y - b.y) < 0.05, "{keys}\n{a:?}\n{b:?}");
            // A stepped pace is steady for each tick.
            assert!(libm::hypot(a.vx - b.vx, a.vy - b.vy) < 3.0, "{keys}\n{a:?}\n{b:?}");
        }
    }
}

#[test]
fn a_pace_brings_a_bounce_forward_and_keeps_its_height() {
    let ball = |pace: &str, fps: u32| {
        let scene = format!(
            "{FLOOR}fps = {fps}\n{LAYER}emit.burst = 1\nlife = 9\nposition = [0, 0]\ngravity = [0, 200]\n\
             collide = {{ with = \"floor\", restitution = 0.8 }}\n{pace}"
        );
        trace(&scene, &["--frames", "..25"])
    };
    for (plain, quick) in ball("", 10).iter().zip(ball("speed_over_life = \"=2 + 0 * age\"", 20)) {
        assert!((plain.y - quick.y).abs() < 0.1, "{plain:?}\n{quick:?}");
    }
}

#[test]
fn children_see_a_displacement_and_colliders_do_not() {
    let scene = |more: &str| {
        format!(
            "{FLOOR}duration = 2\n{LAYER}emit.burst = 1\nlife = 1.5\nposition = [0, 0]\ngravity = [0, 200]\n\
             collide.with = \"floor\"\n{more}\n[[layer]]\nname = \"c\"\nemit = {{ from = \"p\", on = \"collision\" }}"
        )
    };
    let (plain, moved) =
        (trace(&scene(""), &[]), trace(&scene("displace = \"=[40 * age, 500]\""), &[]));
    assert!(plain.len() == moved.len() && plain.iter().any(|row| row.layer == "c"));
    for (a, b) in plain.iter().zip(&moved) {
        let (age, speed) = if a.layer == "p" { (a.age, 40.0) } else { (a.time - a.age, 0.0) };
        assert!((b.x - a.x - 40.0 * age).abs() < 1e-3 && (b.y - a.y - 500.0).abs() < 1e-3, "{b:?}");
        assert!((b.vx - speed).abs() < 0.01 && b.vy == a.vy, "{b:?}");
    }
}

#[test]
fn a_ribbon_follows_a_displacement_on_a_stepped_layer_too() {
    for force in ["", IDLE_FORCE] {
        let sandbox = Sandbox::new();
        let scene = format!(
            "canvas = [100, 100]\n{LAYER}emit.burst = 1\nlife = 9\n{force}\ndisplace = \"=40 * heading(360 * age)\"\n\
             draw = {{ shape = \"ribbon\", duration = 1, size = 3, taper = 0, fade = 0 }}"
        );
        sandbox.write("scene.toml", scene);
        let pixels = sandbox.ok(&["render", "scene.toml", "-o", "-", "--frame", "40"]).stdout;
        for (index, pixel) in (0..).zip(pixels.chunks(4)) {
            let off = (libm::hypot(f64::from(index % 100) - 49.5, f64::from(index / 100) - 49.5)
                - 40.0)
                .abs();
            assert!(
                !(off < 0.5 && pixel[0] < 180 || off > 3.0 && pixel[0] > 0),
                "{force}: {index}"
            );
        }
    }
}

#[test]
fn gravity_follows_its_keyframes() {
    let scene = format!(
        "{LAYER}emit.burst = 1\nlife = 9\nposition = [0, 0]\n\
         gravity.keyframes = [{{ time = 0, value = [0, 0] }}, {{ time = 4, value = [0, 24] }}]"
    );
    for row in trace(&scene, &[]) {
        assert!((row.y - row.time * row.time * row.time).abs() < 0.01, "{row:?}");
    }
}

#[test]
fn a_changing_rate_gives_its_integral_alone_and_as_a_trail() {
    let rates =
        ["\"=20 * time\"", "{ keyframes = [{ time = 0, value = 0 }, { time = 4, value = 80 }] }"];
    for rate in rates {
        let alone = format!("{LAYER}life = 9\nemit.rate = {rate}");
        let trail = format!(
            "[[layer]]\nname = \"parent\"\nemit = {{ burst = 1, start = 1 }}\nlife = 9\n{alone}\nemit.from = \"parent\""
        );
        for (scene, before) in [(alone, 0.0), (trail, 10.0)] {
            let rows = trace(&scene, &["--layer", "p", "--frame", "99"]);
            assert_eq!(rows.len() as f64, (10.0 * 3.96 * 3.96_f64 - before).ceil());
            for row in rows {
                let birth = row.time - row.age;
                assert!((10.0 * birth * birth - before - row.id as f64).abs() < 0.01, "{row:?}");
            }
        }
    }
}

#[test]
fn an_emitter_that_follows_a_formula_spaces_its_births_and_lends_its_velocity() {
    let scene = format!(
        "{LAYER}emit.spacing = 5\nlife = 9\nposition = \"=50 * [cos(2 * time), sin(2 * time)]\"\ninherit_velocity = 0.5"
    );
    let rows = trace(&scene, &["--frame", "51"]);
    assert_eq!(rows.len(), 41);
    for row in rows {
        let angle = 0.1 * row.id as f64;
        assert!((row.time - row.age - angle / 2.0).abs() < 1e-3, "{row:?}");
        assert!(
            libm::hypot(row.vx + 50.0 * libm::sin(angle), row.vy - 50.0 * libm::cos(angle)) < 0.1,
            "{row:?}"
        );
    }
}

#[test]
fn each_burst_draws_its_size_and_a_layer_its_start() {
    let scene = format!(
        "{LAYER}emit = {{ burst = {{ min = 2, max = 5 }}, every = 0.01 }}\nlife = 9\nposition = \"=[index, count]\""
    );
    let rows = trace(&scene, &["--frame", "99"]);
    let bursts = group(&rows, |row| (row.age * 100.0).round() as i64);
    for burst in bursts.values() {
        assert!(
            (0..)
                .zip(burst)
                .all(|(index, row)| (row.x, row.y) == (index.into(), burst.len() as f64))
        );
    }
    for size in 2..=5 {
        let count = bursts.values().filter(|burst| burst.len() == size).count();
        assert!((70..130).contains(&count), "{count} of 397 bursts have {size}");
    }
    let layer = |n| {
        format!(
            "[[layer]]\nname = \"l{n}\"\nemit = {{ burst = 1, start = {{ min = 1, max = 3 }} }}\nlife = 9\n"
        )
    };
    let rows = trace(&(0..200).map(layer).collect::<String>(), &["--frame", "99"]);
    let (mean, deviation) = spread(rows.iter().map(|row| row.time - row.age));
    assert!((mean - 2.0).abs() < 0.12 && (deviation - 0.577).abs() < 0.06, "{mean} {deviation}");
}

#[test]
fn intensity_and_aspect_differ_between_particles() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "scene.toml",
        format!(
            "canvas = [400, 20]\nblend_space = \"srgb\"\n{LAYER}emit.burst = 40\n\
             area = {{ shape = \"grid\", size = [400, 20], cells = [40, 1] }}\n\
             draw = {{ shape = \"square\", size = 8, intensity = {{ one_of = [0.2, 1] }}, aspect = {{ one_of = [0.5, 2] }} }}"
        ),
    );
    let pixels = sandbox.ok(&["render", "scene.toml", "-o", "-", "--frame", "0"]).stdout;
    let look = |cell: usize| {
        let red = |y: usize| pixels[4 * (400 * y + 10 * cell + 5)];
        (red(10), (0..20).filter(|&y| red(y) > 0).count())
    };
    let looks: std::collections::BTreeSet<_> = (0..40).map(look).collect();
    assert_eq!(Vec::from_iter(looks), [(51, 4), (51, 16), (255, 4), (255, 16)]);
}

#[test]
fn bursts_of_any_size_take_points_in_turn_in_a_loop_too() {
    for (burst, top) in
        [("\"=1 + floor(4 * time)\"", ""), ("{ min = 0, max = 3 }", "seamless = true\n")]
    {
        let scene = format!(
            "{top}duration = 1\n{LAYER}emit = {{ burst = {burst}, every = 0.1 }}\nlife = 0.55\nposition = [0, 0]\n\
             area = {{ shape = \"points\", points = [[0, 0], [1, 0], [2, 0], [3, 0], [4, 0]] }}"
        );
        let rows = trace(&scene, &["--frame", "24"]);
        assert!(
            rows.len() > 3 && rows.windows(2).all(|pair| pair[1].x == (pair[0].x + 1.0) % 5.0),
            "{rows:?}"
        );
        if !top.is_empty() {
            let places = |rows: &[Particle]| rows.iter().map(|row| row.x).collect::<Vec<_>>();
            let first: Vec<_> =
                trace(&scene, &["--frame", "0"]).into_iter().filter(|row| row.age > 0.0).collect();
            assert_eq!(places(&first), places(&rows));
        }
    }
}

#[test]
fn a_jump_of_an_emitter_is_no_movement() {
    let scene = |emit: &str| {
        format!(
            "duration = 1\n{LAYER}{emit}\nlife = 9\nposition = \"=[100 * floor(4 * time), 50 * birth]\"\ninherit_velocity = 1"
        )
    };
    for row in trace(&scene("emit.rate = 4"), &[]) {
        assert!(row.vx == 0.0 && (row.vy - 50.0).abs() < 0.01, "{row:?}");
    }
    assert_eq!(trace(&scene("emit.spacing = 10"), &["--frame", "24"]).len(), 5);
}

#[test]
fn a_rate_formula_gives_the_same_births_whatever_else_the_scene_has() {
    let layer = |name| {
        format!(
            "[[layer]]\nname = \"{name}\"\nemit = {{ rate = \"=900 * (fract(20 * time) < 0.2)\", stop = 0.2 }}\n"
        )
    };
    let births = |scene: String| trace(&scene, &["--layer", "0", "--frame", "10"]);
    let crowded = format!("duration = \"auto\"\n{}", (0..40).map(layer).collect::<String>());
    assert_eq!(births(layer(0)), births(crowded));
}
