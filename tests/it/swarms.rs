//! Gravity between particles, flocks and `crowd`, against closed forms and sums over every pair.

use crate::support::{Particle, Sandbox, group, is_drawn_on, trace};
use std::f64::consts::TAU;

type Point = [f64; 3];

fn place(row: &Particle) -> Point {
    [row.x, row.y, row.z]
}

fn velocity(row: &Particle) -> Point {
    [row.vx, row.vy, row.vz]
}

fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

fn length(vector: Point) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

fn mean(vectors: impl ExactSizeIterator<Item = Point>) -> Point {
    let count = vectors.len() as f64;
    vectors.fold([0.0; 3], |sum, more| [0, 1, 2].map(|axis| sum[axis] + more[axis] / count))
}

/// The distance from each particle to each other, by the shorter way round a square of side `wrap`.
fn distances<'a>(rows: &'a [Particle], own: &'a Particle, wrap: f64) -> impl Iterator<Item = f64> {
    let others = rows.iter().filter(move |row| !std::ptr::eq(*row, own));
    let shorter = move |way: f64| way - (way / wrap).round() * wrap;
    others.map(move |row| length(minus(place(row), place(own)).map(shorter)))
}

const NO_WRAP: f64 = 1e9;

#[test]
fn two_bodies_keep_keplers_period_and_their_orbit_at_the_default_tick_rate() {
    const TURNS: f64 = 5.0;
    let cases =
        [(2.0, 0.0, 0.5, "0"), (0.1, 0.0, 0.5, "1"), (1.0, 0.9, 0.5, "0"), (0.3, 0.6, 0.01, "1")];
    for (period, eccentricity, share, is_tilted) in cases {
        // They start at their furthest, about a centre of mass that is at rest.
        let (axis, rate) = (100.0_f64, TAU / period);
        let (mass, apart) = (rate * rate * axis * axis * axis, axis * (1.0 + eccentricity));
        let speed = (mass * (2.0 / apart - 1.0 / axis)).sqrt();
        let scene = format!(
            r#"duration = {0}
            fps = {1}
            [[layer]]
            name = "pair"
            emit.burst = 2
            life = 99
            position = "=center + [{apart} * (index - {share}), 0]"
            velocity = "={speed} * (index - {share}) * if({is_tilted}, [0, 0.6, 0.8], [0, 1, 0])"
            force = {{ type = "n_body", strength = "={mass} * abs(1 - index - {share})", softening = 0 }}"#,
            period * (TURNS + 0.2),
            97.0 / period,
        );
        let rows = trace(&scene, &[]);
        let ways: Vec<_> = rows
            .chunks(2)
            .map(|pair| (pair[0].time, minus(place(&pair[1]), place(&pair[0]))))
            .collect();
        let returns = ways.windows(2).filter(|pair| pair[0].1[1] < 0.0 && pair[1].1[1] >= 0.0);
        let returns: Vec<_> = returns.collect();
        assert_eq!(returns.len(), TURNS as usize);
        let &[(before, from), (after, to)] = returns[returns.len() - 1] else { unreachable!() };
        let found = (before + (after - before) * from[1] / (from[1] - to[1])) / TURNS;
        assert!((found / period - 1.0).abs() < 0.003, "{found} for {period}");
        assert!((length(to) / apart - 1.0).abs() < 0.01, "{to:?} for {apart}");
    }
}

#[test]
fn the_trees_forces_are_within_a_hundredth_of_the_direct_sum() {
    for area in [
        r#""disc", size = 400"#,
        r#""disc", size = 400, tilt = 40"#,
        r#""sphere", size = 400"#,
        r#""rect", size = [400, 30, 300]"#,
    ] {
        let scene = format!(
            r#"fps = 120
            [[layer]]
            name = "stars"
            emit.burst = 8000
            area = {{ shape = {area} }}
            force = {{ type = "n_body", strength = 10, softening = 2 }}"#
        );
        let rows = trace(&scene, &["--frames", "..2"]);
        let (start, end) = rows.split_at(8000);
        let error = |(own, later): (&Particle, &Particle)| {
            let pull = mean(start.iter().map(|other| {
                let way = minus(place(other), place(own));
                let square = length(way) * length(way) + 4.0;
                way.map(|part| 8000.0 * 10.0 * part / (square * square.sqrt()))
            }));
            length(minus(velocity(later).map(|part| part * 120.0), pull)) / length(pull)
        };
        let mut errors: Vec<_> = start.iter().zip(end).step_by(16).map(error).collect();
        errors.sort_by(f64::total_cmp);
        assert!(errors[250] < 0.002 && errors[495] < 0.01, "{area}: {:?}", &errors[490..]);
    }
}

fn flock(more: &str) -> String {
    format!(
        r#"canvas = [300, 300]
        duration = 9
        track.hand = {{ keyframes = [{{ time = 0, value = [0, 0] }}, {{ time = 8, value = [400, 0] }}] }}
        [[layer]]
        name = "birds"
        emit.burst = 150
        life = 99
        {more}"#
    )
}

#[test]
fn a_flock_turns_one_way_at_its_speed_and_keeps_its_spacing() {
    let starts = [
        "area = { shape = \"disc\", size = 150 }\nvelocity = { min = [-30, -50], max = [70, 50] }",
        "area = { shape = \"sphere\", size = 80 }\nvelocity = { min = [-30, -50, -50], max = [70, 50, 50] }",
    ];
    for start in starts {
        let scene =
            flock(&format!("{start}\nforce = {{ type = \"flock\", radius = 30, speed = 80 }}"));
        let rows = trace(&scene, &["--frame", "200"]);
        let speed = length(mean(rows.iter().map(velocity)));
        assert!((76.0..81.0).contains(&speed), "{speed}");
        let nearest = |own| distances(&rows, own, NO_WRAP).fold(f64::MAX, f64::min);
        let mut gaps: Vec<_> = rows.iter().map(nearest).collect();
        gaps.sort_by(f64::total_cmp);
        assert!(gaps[0] > 7.0 && (11.0..19.0).contains(&gaps[75]), "{}, {}", gaps[0], gaps[75]);
    }
}

#[test]
fn a_flock_follows_or_flees_a_track() {
    let away = |strength: f64| {
        let forces = format!(
            r#"force = [{{ type = "flock" }}, {{ type = "attractor", position = {{ track = "hand" }}, strength = {strength} }}]"#
        );
        let rows = trace(&flock(&forces), &["--frame", "200"]);
        let away = rows.iter().map(|row| length(minus(place(row), [400.0, 0.0, 0.0])));
        away.fold([f64::MAX, 0.0], |[least, most], away| [least.min(away), most.max(away)])
    };
    assert!(away(150.0)[1] < 200.0 && away(-150.0)[0] > 600.0, "{:?}", [away(150.0), away(-150.0)]);
}

#[test]
fn gravity_and_flocks_act_across_a_wrapped_edge() {
    let gain = |force: &str, wrap: &str, left: f64| {
        let scene = format!(
            r#"canvas = [200, 200]
            [[layer]]
            name = "pair"
            emit.burst = 2
            position = "=[({left} + 8 * index) % 200, 50]"
            force = {force}
            {wrap}"#
        );
        trace(&scene, &["--frame", "2"])[0].vx
    };
    for force in [r#"{ type = "n_body", strength = 900 }"#, r#"{ type = "flock", speed = 0 }"#] {
        let (inside, across) = (gain(force, "", 96.0), gain(force, "wrap = \"x\"", 196.0));
        assert!(inside.abs() > 0.1 && (across / inside - 1.0).abs() < 0.001, "{inside}, {across}");
    }
}

#[test]
fn a_crowd_is_the_sum_over_the_living_where_a_trace_shows_them() {
    let noise = "force = { type = \"noise\", size = 40 }";
    let cases = [
        ("speed = 60", NO_WRAP),
        ("area = { shape = \"sphere\", size = 60 }\norbit = { radius = 20, speed = 90 }", NO_WRAP),
        (&format!("speed = 200\nwrap = \"both\"\n{noise}"), 100.0),
        ("speed = 30\nforce = { type = \"flock\", speed = \"=10 * crowd(15)\" }", NO_WRAP),
    ];
    for (more, wrap) in cases {
        let scene = format!(
            r#"canvas = [100, 100]
            fps = 10
            [[layer]]
            name = "p"
            emit = {{ burst = 200, rate = 500 }}
            life = {{ min = 0.1, max = 0.8 }}
            draw.size = "=crowd(15)"
            {more}"#
        );
        for frame in ["0", "7"] {
            let rows = trace(&scene, &["--frame", frame]);
            for own in &rows {
                let weights =
                    distances(&rows, own, wrap).map(|far| (1.0 - far * far / 225.0).max(0.0));
                let expected: f64 = weights.sum();
                assert!((own.size - expected).abs() < 0.002, "{more}: {own:?}, not {expected}");
            }
        }
    }
}

#[test]
fn a_crowd_of_matter_counts_all_its_layers() {
    let layer = |name: &str, x: u32| {
        format!(
            r#"[[layer]]
            name = "{name}"
            matter = "water"
            emit.burst = 1
            position = [{x}, 50]
            draw.size = "=crowd(100)"
            "#
        )
    };
    let scene = format!("matter.water.type = \"liquid\"\n{}{}", layer("a", 100), layer("b", 150));
    assert!(trace(&scene, &["--frame", "0"]).iter().all(|row| (row.size - 0.75).abs() < 1e-6));
}

#[test]
fn a_crowd_is_refused_where_it_cannot_be_known() {
    let sandbox = Sandbox::new();
    for (key, words) in [
        ("speed = \"=crowd(9)\"", "not known yet at birth"),
        ("displace = \"=[crowd(9), 0]\"", "measured after `displace`"),
        ("emit.rate = \"=crowd(9)\"", "there is no particle here"),
        ("draw.size = \"=crowd(age)\"", "must be a constant"),
        ("draw.size = \"=crowd(0)\"", "from 0.001"),
    ] {
        sandbox.write("a.toml", format!("[[layer]]\nname = \"p\"\n{key}"));
        let message = sandbox.fails(&["check", "a.toml"]);
        assert!(message.contains(words) && message.contains("a.toml:3"), "{message}");
    }
}

/// Both forces, with births, deaths, a floor that kills, children and ribbons.
const CHAOS: &str = r#"
canvas = [64, 64]
duration = 30
collider.floor = { shape = "plane", position = [0, 60] }
[[layer]]
name = "swarm"
emit = { burst = 30, rate = 20 }
life = { min = 1, max = 5 }
area = { shape = "sphere", size = 30 }
force = [{ type = "flock", radius = 9, speed = 20 }, { type = "n_body", strength = "=300 / (1 + crowd(8))", softening = 2 }]
collide = { with = "floor", response = "die" }
draw = { shape = "ribbon", size = 1 }
[[layer]]
name = "ash"
emit = { from = "swarm", on = "death", count = 1 }
draw = { shape = "links", within = 20 }
"#;

#[test]
fn thousands_of_chaotic_steps_give_the_same_bits_on_any_threads_and_at_any_fps() {
    let many = [
        "--set",
        "layer.swarm.emit.burst=9000",
        "--set",
        "layer.swarm.area.size=200",
        "--frame",
        "1",
    ];
    for flags in [&["--frame", "500"][..], &many] {
        let [one, three] =
            ["1", "3"].map(|threads| trace(CHAOS, &[flags, &["--threads", threads]].concat()));
        assert!(one == three);
    }
    let states = |rows: &[Particle]| -> Vec<_> {
        rows.iter().filter(|row| row.time == 2.04).map(|row| (place(row), velocity(row))).collect()
    };
    let alone = states(&trace(CHAOS, &["--frame", "51"]));
    assert!(
        !alone.is_empty() && alone == states(&trace(CHAOS, &["--fps", "175", "--frames", "..358"]))
    );
}

#[test]
fn children_are_born_where_a_swarms_particles_hit_and_none_gets_through() {
    let rows = trace(
        CHAOS,
        &[
            "--set",
            "layer.swarm.gravity=[0, 200]",
            "--set",
            "layer.swarm.life=9",
            "--frames",
            "..50",
        ],
    );
    let layers = group(&rows, |row| row.layer.clone());
    assert!(layers["swarm"].iter().all(|row| row.y <= 60.0));
    assert!(layers["ash"].iter().all(|row| (row.y - 60.0).abs() < 0.1));
}

#[test]
fn a_snapshot_goes_on_as_the_simulation_would() {
    let scene = sparkreel::Scene::parse("chaos", CHAOS).unwrap();
    let mut renderer = sparkreel::Renderer::new(&scene, 1.0).unwrap();
    renderer.snapshot_at([20]);
    let first = renderer.frame(60).unwrap();
    renderer.frame(21).unwrap();
    assert!(is_drawn_on(first.rgba()) && renderer.frame(60).unwrap().rgba() == first.rgba());
}

#[test]
fn a_loop_cross_fades_if_particles_move_each_other_and_repeats_if_they_only_look() {
    let sandbox = Sandbox::new();
    let note = |key: &str| {
        sandbox
            .write("a.toml", format!("seamless = true\n[[layer]]\nname = \"p\"\nspeed = 9\n{key}"));
        sandbox.ok(&["check", "a.toml"]).stderr.contains("cross-fade")
    };
    assert!(note("force.type = \"flock\"") && note("force = { type = \"n_body\", strength = 1 }"));
    assert!(note("drag = \"=crowd(9)\""));
    assert!(!note("draw = { shape = \"links\", size = \"=crowd(9)\" }"));
}

/// Every pair of these would be forty thousand million.
#[test]
fn a_knot_of_particles_on_one_point_is_simulated_and_drawn() {
    let scene = r#"canvas = [32, 32]
        [[layer]]
        name = "knot"
        emit.burst = 200000
        force = [{ type = "flock" }, { type = "n_body", strength = 0.001 }]
        draw = { shape = "links", size = "=crowd(5)" }"#;
    let sandbox = Sandbox::new();
    sandbox.write("knot.toml", scene);
    sandbox.ok(&["render", "knot.toml", "--frame", "0", "-o", "-"]);
    let scene = sparkreel::Scene::parse("knot", scene).unwrap();
    let knot = sparkreel::Renderer::new(&scene, 1.0).unwrap().particles(0, "knot").unwrap();
    assert!(knot.iter().all(|particle| (particle.size / 200_000.0 - 1.0).abs() < 0.01));
}

#[test]
fn gravity_and_flocks_move_matter() {
    let end = |force: &str| {
        let scene = format!(
            r#"matter.water.type = "liquid"
            [[layer]]
            name = "drops"
            matter = "water"
            emit.burst = 2
            position = "=[100 + 100 * index, 100]"
            force = {force}"#
        );
        trace(&scene, &["--frame", "10"]).remove(0)
    };
    // At 10 pixels a second squared, for 0.4 s but for the tick of their birth.
    let pulled = end(r#"{ type = "n_body", strength = 1e5, softening = 0 }"#);
    assert!((pulled.vx - 3.95).abs() < 0.2, "{pulled:?}");
    let flown = end(r#"{ type = "flock", radius = 5, speed = 60 }"#);
    assert!((length(velocity(&flown)) - 60.0).abs() < 3.0, "{flown:?}");
}
