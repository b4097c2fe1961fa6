//! Targets and `like`, by their traces.

use crate::support::{Particle, Sandbox, group, trace};

const CLIP: &str = "canvas = [200, 200]\nfps = 50\nduration = 2\n[[layer]]\nname = 'a'\n";
const ONE: &str = "emit.burst = 1\nlife = 2\nposition = [20, 30]\n";
/// A force that does nothing, and takes the closed form away.
const STEPPED: &str = "force = { type = 'acceleration', acceleration = [0, 0] }\n";

/// With a closed form, and by steps.
fn both(keys: &str) -> [Vec<Particle>; 2] {
    ["", STEPPED].map(|force| trace(&format!("{CLIP}{force}{keys}"), &[]))
}

#[track_caller]
fn assert_at(row: &Particle, [x, y]: [f64; 2], slack: f64) {
    assert!((row.x - x).abs() <= slack && (row.y - y).abs() <= slack, "{row:?}, not {x}, {y}");
}

#[test]
fn it_flies_leaves_on_a_cubic_holds_and_falls_from_rest() {
    let target = "target = { position = [150, 60], after = 0.403, takes = 0.5, hold = 0.3 }";
    let keys = format!("{ONE}velocity = [50, -20]\ngravity = [0, 100]\n{target}");
    let flight = |t: f64| [20.0 + 50.0 * t, 30.0 - 20.0 * t + 50.0 * t * t];
    for row in both(&keys).iter().flatten() {
        let (s, fallen) = ((row.age - 0.403) / 0.5, row.age - 1.203);
        if s < 0.0 {
            assert_at(row, flight(row.age), 0.01);
        } else if s < 1.0 {
            // Hermite's basis.
            let (h00, h10) = (2.0 * s * s * s - 3.0 * s * s + 1.0, s * s * s - 2.0 * s * s + s);
            let (from, velocity, to) = (flight(0.403), [50.0, 20.3], [150.0, 60.0]);
            let at = [0, 1].map(|i| h00 * from[i] + h10 * 0.5 * velocity[i] + (1.0 - h00) * to[i]);
            assert_at(row, at, 0.05);
        } else if fallen < 0.0 {
            assert_eq!([row.x, row.y, row.vx, row.vy], [150.0, 60.0, 0.0, 0.0]);
        } else {
            assert_at(row, [150.0, 60.0 + 50.0 * fallen * fallen], 0.02);
        }
    }
}

#[test]
fn a_linear_journey_is_even_up_to_its_last_instant() {
    let target = "target = { position = [180, 30], takes = 0.1615, hold = 0, ease = 'linear' }";
    for row in both(&format!("{ONE}{target}")).iter().flatten() {
        assert_at(row, [20.0 + 160.0 * (row.age / 0.1615).min(1.0), 30.0], 0.01);
        if row.age < 0.16 {
            assert!((row.vx - 160.0 / 0.1615).abs() < 0.5, "{row:?}");
        }
    }
}

#[test]
fn one_target_follows_another_and_may_cut_it_short() {
    let targets = "target = [
        { position = [100, 30], takes = 0.4, ease = 'linear' },
        { position = [100, 130], after = 0.6, takes = 1, ease = 'linear' },
        { position = [0, 0], after = 1.1, takes = 0.2 },
        { position = [40, 40], takes = 0 },
    ]";
    for rows in both(&format!("{ONE}{targets}")) {
        let expected =
            [(10, [60.0, 30.0]), (25, [100.0, 30.0]), (55, [100.0, 80.0]), (66, [40.0, 40.0])];
        expected.into_iter().for_each(|(frame, at)| assert_at(&rows[frame], at, 0.01));
        assert!(rows[64].x < 4.0 && rows[64].y < 4.0, "{:?}", rows[64]);
    }
}

#[test]
fn it_follows_a_track_live_and_is_let_go_where_that_then_is() {
    let track = "[track.hand]\nkeyframes = [{ time = 0, value = [0, 50] }, { time = 2, value = [200, 50] }]";
    let target = "target = { position = { track = 'hand' }, takes = 0.5, hold = 0.5 }";
    for rows in both(&format!("{ONE}{target}\n{track}")) {
        rows[25..].iter().for_each(|row| assert_at(row, [100.0 * row.time.min(1.0), 50.0], 0.01));
    }
}

#[test]
fn colliders_let_it_through_and_let_it_go() {
    let floor = "[collider.floor]\nshape = 'plane'\nposition = [0, 50]\nnormal = [0, -1]";
    let keys = "gravity = [0, 400]\ncollide = { with = 'floor', response = 'stop' }
        target = [
            { position = [100, 150], after = 0.5, takes = 0.3 },
            { position = [100, 0], after = 0.9, takes = 0.3, hold = 0.1 },
        ]";
    let rows = trace(&format!("{CLIP}{ONE}{keys}\n{floor}"), &[]);
    assert_at(&rows[24], [20.0, 50.0], 0.1);
    assert_at(&rows[42], [100.0, 150.0], 0.0);
    assert_at(&rows[80], [100.0, 200.0 * 0.3 * 0.3], 0.05);
    assert_at(&rows[99], [100.0, 50.0], 0.1);
}

#[test]
fn each_particle_has_its_own_time_and_its_own_point() {
    let keys = "emit.burst = 20\nlife = 2\nspeed = 90\norbit = { radius = 9, speed = 200 }
        target = { area = { shape = 'ring', size = 80 }, after = '=index * 0.05', takes = 0.25 }";
    for rows in both(keys) {
        let mut ends = Vec::new();
        for (id, rows) in group(&rows, |row| row.id) {
            let end = rows[rows.len() - 1];
            let arrival = rows.iter().find(|row| [row.x, row.y] == [end.x, end.y]).unwrap();
            assert!((arrival.age - (id as f64 * 0.05 + 0.26)).abs() < 0.021, "{arrival:?}");
            let (x, y) = (end.x - 100.0, end.y - 100.0);
            assert!(((x * x + y * y).sqrt() - 40.0).abs() < 0.01);
            ends.push(end.x.to_bits());
        }
        ends.dedup();
        assert_eq!(ends.len(), 20);
    }
}

#[test]
fn like_merges_tables_replaces_lists_and_drops_another_shapes_keys() {
    let model = "emit = { burst = 3, start = 0.1 }\nvisible = false\nseed = 5\nspeed = { min = 9, max = 30 }
        area = { shape = 'rect', size = [9, 9], offset = [1, 2] }
        force = [{ type = 'wind', velocity = [9, 0] }, { type = 'attractor', strength = 9 }]
        draw = { shape = 'star', points = 4, size = 7, color = 'red' }";
    let changes = "emit.burst = 2\narea = { shape = 'disc', size = 5 }\ndraw = { shape = 'square' }
        force = [{ type = 'wind', velocity = [0, 9] }]";
    let in_full = "emit = { burst = 2, start = 0.1 }\nseed = 5\nspeed = { one_of = [4] }
        area = { shape = 'disc', size = 5, offset = [1, 2] }
        force = [{ type = 'wind', velocity = [0, 9] }]
        draw = { shape = 'square', size = 7, color = 'blue' }";
    let layer = |keys: &str| format!("[[layer]]\nname = 'b'\n{keys}\n");
    let sandbox = Sandbox::new();
    let like = layer(&format!("like = 'a'\nspeed = {{ one_of = [4] }}\n{changes}"));
    sandbox.write("like.toml", format!("{CLIP}{model}\n{like}"));
    sandbox.write("full.toml", format!("{CLIP}{model}\n{}", layer(in_full)));
    let [like, full] = ["like.toml", "full.toml"].map(|scene| {
        let flags = [scene, "--frame", "9", "--set", "layer.a.draw.color=blue"];
        let pixels = sandbox.ok(&[&["render", "-o", "-"], &flags[..]].concat()).stdout;
        assert!(crate::support::is_drawn_on(&pixels));
        (sandbox.trace(&flags), pixels)
    });
    assert!(like == full);
}

#[test]
fn mistakes_name_their_place() {
    let sandbox = Sandbox::new();
    let cases = [
        (
            "like = 'b'\n[[layer]]\nname = 'b'\nlike = 'a'",
            "s.toml:6:8: `like` makes a cycle: a like b like a",
        ),
        (
            "speed = 9\nangle_step = 5\n[[layer]]\nname = 'b'\ntype = 'single'\nlike = 'a'",
            "s.toml:11:8: `angle_step`",
        ),
        ("like = 'c'", "there is no layer `c`"),
        ("target = [{ after = 1 }, { after = 0.5 }]", "`after` is an age"),
        ("target = { position = '=[crowd(9), 0]' }", "`crowd` is measured after `target`"),
        (
            "matter = 'm'\ntarget = {}\n[matter.m]\ntype = 'liquid'",
            "cannot leave it for a `target`",
        ),
    ];
    for (keys, expected) in cases {
        sandbox.write("s.toml", format!("{CLIP}{keys}"));
        let message = sandbox.fails(&["check", "s.toml"]);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn one_that_wraps_leaves_from_where_it_is_seen() {
    let target = "target = { position = [40, 30], after = 1, takes = 0.5, ease = 'linear' }";
    for rows in both(&format!("{ONE}wrap = 'x'\nvelocity = [400, 0]\n{target}")) {
        assert_at(&rows[50], [20.0, 30.0], 0.05);
        assert_at(&rows[60], [20.0 + 20.0 * 0.4 + 200.0 * 0.4 * 0.36, 30.0], 0.05);
    }
}
