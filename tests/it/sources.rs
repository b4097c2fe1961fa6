//! Who is born, when, and where.

use crate::support::{Particle, Sandbox, group, trace};

fn layer(keys: &str) -> String {
    format!("[[layer]]\nname = \"p\"\nlife = 100\n{keys}")
}

fn birth_times(rows: &[Particle]) -> Vec<f64> {
    rows.iter().map(|row| ((row.time - row.age) * 1e4).round() / 1e4).collect()
}

fn assert_spaced(rows: &[&Particle], gap: f64) {
    assert!(rows.len() > 50);
    rows.windows(2)
        .for_each(|pair| assert!(((pair[1].x - pair[0].x).abs() - gap).abs() < 0.002, "{pair:?}"));
}

#[test]
fn a_thousand_births_a_second_at_ten_ticks_are_evenly_spaced() {
    let rows = trace(
        &format!("tick_rate = 10\n{}", layer("emit.rate = 1000\nvelocity = [500, 0]")),
        &["--frame", "23"],
    );
    assert_eq!(rows.len(), 921);
    assert_spaced(&rows.iter().collect::<Vec<_>>(), 0.5);
}

#[test]
fn a_fast_emitter_leaves_an_even_stream() {
    let path =
        "position.keyframes = [{ time = 0, value = [0, 0] }, { time = 1, value = [1200, 0] }]";
    for emit in ["emit.rate = 600", "emit.spacing = 2"] {
        let rows = trace(
            &format!("tick_rate = 10\nfps = 10\n{}", layer(&format!("{emit}\n{path}"))),
            &["--frame", "9"],
        );
        assert_spaced(&rows.iter().collect::<Vec<_>>(), 2.0);
    }
}

#[test]
fn a_trail_is_even_and_takes_its_parents_colour_and_velocity() {
    for emit in ["rate = 300", "spacing = 2"] {
        let parent = layer("emit.burst = 1\nvelocity = [600, 0]\ndraw.color = \"#ff0033\"");
        let scene = format!(
            "tick_rate = 10\n{parent}\n[[layer]]\nname = \"t\"\nemit = {{ from = \"p\", {emit} }}\ninherit_velocity = 0.25\ndraw.color = \"inherit\""
        );
        let rows = trace(&scene, &["--frame", "13"]);
        let trail = &group(&rows, |row| row.layer.clone())["t"];
        assert_spaced(trail, 1.5);
        assert!(
            trail
                .iter()
                .all(|row| (row.parent, row.vx, row.r, row.g) == (Some(0), 150.0, 1.0, 0.0))
        );
    }
}

#[test]
fn a_particle_is_in_a_frame_from_its_birth_until_just_before_its_death() {
    let rows = trace(
        "fps = 10\n[[layer]]\nname = \"p\"\nemit = { burst = 1, start = 0.3 }\nlife = 0.4",
        &[],
    );
    assert_eq!(rows.iter().map(|row| row.frame).collect::<Vec<_>>(), [3, 4, 5, 6]);
}

#[test]
fn emitters_keep_their_times() {
    let cases: [(&str, &[f64]); 5] = [
        ("{ rate = 4, start = 0.5, stop = 1.5 }", &[0.5, 0.75, 1.0, 1.25]),
        ("{ burst = 2, every = 1.5, start = 0.1 }", &[0.1, 0.1, 1.6, 1.6, 3.1, 3.1]),
        ("{ burst = 1, times = [2, 0.25] }", &[0.25, 2.0]),
        ("{ rate = 5, key = \"go\" }", &[1.0, 1.2, 3.05]),
        ("{ rate = 10, max_alive = 3 }", &[0.0, 0.1, 0.2]),
    ];
    for (emit, wanted) in cases {
        let scene =
            format!("keys.go = [[1, 1.3], [3.05, 3.1]]\n{}", layer(&format!("emit = {emit}")));
        assert_eq!(birth_times(&trace(&scene, &["--frame", "99"])), wanted, "{emit}");
    }
}

#[test]
fn a_keyframed_rate_gives_birth_n_when_its_integral_reaches_n() {
    let ramp = "emit.rate.keyframes = [{ time = 0, value = 0 }, { time = 4, value = 80 }]";
    let times = birth_times(&trace(&layer(ramp), &["--frame", "99"]));
    assert_eq!(times.len(), 157);
    (0..).zip(times).for_each(|(n, time)| {
        assert!((time - (f64::from(n) / 10.0).sqrt()).abs() < 1e-3, "{n} {time}")
    });
}

#[test]
fn children_start_where_and_when_their_parent_died() {
    let scene = "tick_rate = 7\n[[layer]]\nname = \"p\"\nemit.burst = 1\nlife = 0.33\nvelocity = [100, 0]\n\
                 [[layer]]\nname = \"c\"\nemit = { from = \"p\", on = \"death\", count = 3 }\nposition = [0, 5]";
    let rows = trace(scene, &["--frame", "9"]);
    assert_eq!(birth_times(&rows), [0.33; 3]);
    assert!(rows.iter().all(|row| (row.x - 353.0).abs() < 1e-3 && row.y == 245.0));
}

#[test]
fn a_pool_is_full_in_every_frame_even_when_lives_are_shorter_than_a_tick() {
    for seamless in [false, true] {
        for life in ["{ min = 0.01, max = 0.4 }", "{ min = 1, max = 3 }"] {
            let scene = format!(
                "seamless = {seamless}\ntick_rate = 10\nduration = 2\n[[layer]]\nname = \"p\"\nemit.pool = 37\nlife = {life}"
            );
            let rows = trace(&scene, &[]);
            assert_eq!(
                group(&rows, |row| row.frame).values().map(Vec::len).collect::<Vec<_>>(),
                [37; 50],
                "{scene}"
            );
        }
    }
}

#[test]
fn ids_are_never_reused_across_many_blocks_of_particles() {
    let rows = trace(
        "fps = 2\n[[layer]]\nname = \"p\"\nemit.rate = 9000\nlife = { min = 0.1, max = 1.5 }",
        &[],
    );
    // Ids count births, so each tells its own birth time.
    assert!(rows.len() > 40_000);
    rows.iter().for_each(|row| {
        assert!((row.time - row.age - row.id as f64 / 9000.0).abs() < 1e-6, "{row:?}")
    });
}

#[test]
fn an_automatic_duration_ends_with_the_last_death() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", "duration = \"auto\"\n[[layer]]\nname = \"p\"\nemit = { rate = 2, stop = 1 }\n[[layer]]\nname = \"c\"\nemit.from = \"p\"\nlife = 0.5");
    assert!(sandbox.ok(&["check", "s.toml"]).text().contains("50 frames"));
    assert!(
        sandbox.fails(&["check", "s.toml", "--set", "layer.p.emit={rate=2}"]).contains("emit.stop")
    );
}
