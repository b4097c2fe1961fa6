//! Grains stack, heap, come to rest and stay out of colliders.

use crate::support::{Particle, Sandbox, group, spread, trace};

const PIT: &str =
    "collider.pit = { shape = 'box', size = [120, 900], position = [0, -450], container = true }";

/// One layer of grains that outlive the clip.
fn sand(top: &str, matter: &str, layer: &str) -> String {
    format!(
        "{top}\n[matter.sand]\ntype = 'grains'\n{matter}\n\
         [[layer]]\nname = 'sand'\nmatter = 'sand'\nlife = 99\nspeed = 0\n{layer}\n"
    )
}

fn distance(a: &Particle, b: &Particle) -> f64 {
    libm::hypot(a.x - b.x, a.y - b.y)
}

/// As a share of the two grains' mean diameter.
fn worst_overlap(rows: &[&Particle]) -> f64 {
    let pairs = rows.iter().enumerate().flat_map(|(n, a)| rows[..n].iter().map(move |b| (a, b)));
    let near = pairs.filter(|(a, b)| (a.y - b.y).abs() < a.size + b.size);
    near.map(|(a, b)| 1.0 - 2.0 * distance(a, b) / (a.size + b.size)).fold(-1.0, f64::max)
}

#[test]
fn a_settled_pit_overlaps_by_under_a_twentieth_and_neither_sinks_nor_trembles() {
    let cases = [
        ("size = { min = 3, max = 5 }", 1800, 120),
        ("size = 6\nfriction = 0.2\nrestitution = 0.7", 500, 30),
        ("size = { one_of = [3, 3, 3, 3, 15] }", 400, 120),
    ];
    for (matter, count, tick_rate) in cases {
        let layer = format!(
            "emit.burst = {count}\nposition = [0, -200]\narea = {{ shape = 'rect', size = [104, 380] }}\n\
             gravity = [0, 1000]\ncollide.with = 'pit'"
        );
        let scene =
            sand(&format!("fps = 1\nduration = 9\ntick_rate = {tick_rate}\n{PIT}"), matter, &layer);
        let rows = trace(&scene, &["--frames=7.."]);
        let frames = group(&rows, |row| row.frame);
        let overlap = worst_overlap(&frames[&8]);
        assert!((0.0..0.05).contains(&overlap), "{overlap}\n{scene}");
        for (before, after) in frames[&7].iter().zip(&frames[&8]) {
            assert!(distance(before, after) < 0.05, "{before:?} {after:?}\n{scene}");
            assert!(libm::hypot(after.vx, after.vy) < 0.5, "{after:?}\n{scene}");
            let reach = 0.475 * after.size;
            assert!(after.x.abs() + reach < 60.0 && after.y + reach < 0.0, "{after:?}\n{scene}");
        }
        // Discs at random cover about four fifths of the plane.
        let area: f64 =
            frames[&8].iter().map(|row| row.size * row.size * std::f64::consts::FRAC_PI_4).sum();
        let height = -2.0 * spread(frames[&8].iter().map(|row| row.y)).0;
        assert!((0.7..0.95).contains(&(area / (120.0 * height))), "{height}\n{scene}");
    }
}

#[test]
fn a_heap_is_as_steep_as_its_friction_says() {
    let slopes = [0.2, 0.5, 0.8].map(|friction| {
        let scene = sand(
            "duration = 7\ncollider.floor = { shape = 'plane', position = [0, 0] }",
            &format!("size = {{ min = 3.2, max = 4.8 }}\nfriction = {friction}"),
            "emit = { rate = 300, stop = 4 }\nposition = '=[0, -20 - 55 * sqrt(time)]'\n\
             area = { shape = 'rect', size = [20, 10] }\ngravity = [0, 1000]\n\
             collide = { with = 'floor', friction = 2, restitution = 0 }",
        );
        let rows = trace(&scene, &["--frame=150"]);
        // A triangle's points lie at a third of its height and of its half width, on average.
        let mean = |of: fn(&Particle) -> f64| spread(rows.iter().map(of)).0;
        let slope = mean(|row| -row.y) / mean(|row| row.x.abs());
        assert!((slope - friction).abs() < 0.2, "{slope} at a friction of {friction}");
        slope
    });
    assert!(slopes.is_sorted_by(|a, b| a + 0.1 < *b), "{slopes:?}");
}

#[test]
fn two_grains_of_two_layers_part_as_momentum_and_restitution_say() {
    for restitution in [0.0, 0.5, 1.0] {
        let top = "duration = 1\nseed = 3";
        let matter = format!("size = {{ min = 10, max = 30 }}\nrestitution = {restitution}");
        let scene = sand(top, &matter, "emit.burst = 1\nposition = [100, 0]")
            + "[[layer]]\nname = 'shot'\nmatter = 'sand'\nemit.burst = 1\nlife = 9\n\
               position = [0, 0]\nvelocity = [900, 0]";
        let [still, shot] = &trace(&scene, &["--frame=20"])[..] else { panic!("two grains") };
        let share = shot.size * shot.size / (shot.size * shot.size + still.size * still.size);
        assert!((still.vx - 900.0 * share * (1.0 + restitution)).abs() < 1.0, "{still:?}");
        assert!((still.vx - shot.vx - 900.0 * restitution).abs() < 1.0, "{shot:?}");
    }
}

#[test]
fn a_moving_wall_sweeps_a_row_of_grains_along_in_front_of_it() {
    let scene = sand(
        "duration = 3\ncollider.wall = { shape = 'plane', normal = [1, 0], position = '=[100 * time, 0]' }",
        "size = 10",
        "emit.burst = 8\nposition = '=[20 + 15 * index, 0]'\ndrag = 30\n\
         collide = { with = 'wall', restitution = 0 }",
    );
    for row in trace(&scene, &["--frame=50"]) {
        assert!((row.x - (205.0 + 10.0 * row.id as f64)).abs() < 0.5, "{row:?}");
        assert!((row.vx - 100.0).abs() < 0.5, "{row:?}");
    }
}

#[test]
fn a_grain_slides_down_a_slope_as_coulomb_says() {
    for (friction, acceleration) in [(0.25, 400.0), (0.8, 0.0)] {
        let scene = sand(
            "duration = 2\ncollider.slope = { shape = 'plane', position = [0, 0] }",
            &format!("size = 4\nfriction = {friction}"),
            "emit.burst = 1\nposition = [0, -2.02]\ngravity = [600, 800]\ncollide.with = 'slope'",
        );
        let row = &trace(&scene, &["--frame=25"])[0];
        assert!((row.x - acceleration / 2.0).abs() < 0.05 + 0.005 * acceleration, "{row:?}");
    }
}

#[test]
fn no_grain_passes_a_thin_wall_or_leaves_a_turning_jar_at_any_speed() {
    for speed in [300, 10_000, 1_000_000] {
        let burst = format!(
            "emit.burst = 60\nposition = [0, 0]\narea = {{ shape = 'disc', size = 50 }}\n\
             force = {{ type = 'acceleration', acceleration = '=if(time < 0.1 and time > 0.05, {speed} * 8, 0) * heading(70 * random() - 35)' }}\n\
             collide = {{ with = 'it', restitution = 0.9 }}"
        );
        let wall = "duration = 0.6\ncollider.it = { shape = 'box', size = [0.1, 1e7], position = [60, 0] }";
        assert!(
            trace(&sand(wall, "size = 3", &burst), &[]).iter().all(|row| row.x < 60.0),
            "{speed}"
        );
        let jar = "duration = 0.6\n[collider.it]\nshape = 'polygon'\ncontainer = true\n\
            points = [[-60, -40], [70, 0], [-60, 40]]\nrotation = '=200 * time'\nposition = [0, 0]";
        let burst = burst.replace("size = 50", "size = 30");
        let matters = ["size = 3", "size = 3\nrestitution = 1"];
        for row in matters.iter().flat_map(|matter| trace(&sand(jar, matter, &burst), &[])) {
            let (sin, cos) = libm::sincos((200.0 * row.time).to_radians());
            let (x, y) = (row.x * cos + row.y * sin, row.y * cos - row.x * sin);
            assert!(x > -60.0 && y.abs() < (70.0 - x) * 40.0 / 130.0, "{speed}: {row:?}");
        }
    }
}

#[test]
fn grains_on_one_point_come_apart_and_a_million_are_refused() {
    let on_a_point =
        |count: u32| sand("duration = 3", "size = 4", &format!("emit.burst = {count}\ndrag = 3"));
    let rows = trace(&on_a_point(300), &["--frame=70"]);
    assert!(worst_overlap(&rows.iter().collect::<Vec<_>>()) < 0.05);
    assert!(rows.iter().all(|row| libm::hypot(row.x - 320.0, row.y - 240.0) < 250.0));

    let sandbox = Sandbox::new();
    sandbox.write("s.toml", on_a_point(1_000_000));
    let message = sandbox.fails(&["trace", "s.toml", "--frame=1"]);
    assert!(
        message.contains("matter `sand` passes the limit of 10000 grains in one place"),
        "{message}"
    );
    sandbox.write("s.toml", sand("", "size = { min = 1, max = 11 }", ""));
    assert!(sandbox.fails(&["check", "s.toml"]).contains("at most 10 times as wide"));
}

#[test]
fn a_stirred_pit_with_births_and_deaths_is_the_same_on_any_threads_and_at_any_frame_rate() {
    let scene = sand(
        &format!("duration = 3\n{PIT}\ncollider.paddle = {{ shape = 'box', size = [70, 6], position = [0, -50], rotation = '=200 * time' }}"),
        "size = { min = 1.8, max = 3 }\nrestitution = 0.3",
        "emit = { burst = 2400, rate = 200 }\nposition = [0, -90]\narea = { shape = 'rect', size = [110, 170] }\n\
         gravity = [0, 300]\ncollide.with = ['pit', 'paddle']",
    )
    .replace("life = 99", "life = { min = 1, max = 9 }");
    let places = |flags: &[&str]| -> Vec<_> {
        trace(&scene, flags).iter().map(|row| [row.x, row.y, row.vx, row.vy]).collect()
    };
    let alone = places(&["--threads=1", "--frame=60"]);
    assert!(alone.len() > 2048, "there must be a seam between two strips");
    assert!(alone == places(&["--threads=3", "--fps=5", "--frame=12"]));
}

#[test]
fn a_vessel_that_jumps_keeps_its_grains_and_flings_none() {
    for rise in ["3 * (floor(10 * time) % 2)", "20 * step(0.5, time)"] {
        let pit = PIT.replace("[0, -450]", &format!("'=[0, -450 - {rise}]'"));
        let layer = "emit.fill = true\nposition = [0, -20]\narea = { shape = 'rect', size = [120, 40] }\n\
                     gravity = [0, 600]\ncollide.with = 'pit'";
        let scene =
            sand(&format!("fps = 20\nduration = 3\n{pit}"), "size = { min = 3, max = 5 }", layer);
        let rows = trace(&scene, &["--frames", "..41"]);
        assert!(rows.iter().all(|row| row.y > -80.0), "{rise}");
        let rows: Vec<_> = rows.iter().filter(|row| row.frame == 40).collect();
        assert!(
            rows.len() > 150 && rows.iter().all(|row| row.y < 0.0 && row.x.abs() < 60.0),
            "{rise}"
        );
    }
}

#[test]
fn a_stream_with_no_area_heaps_and_is_no_needle() {
    let layer = "emit = { rate = 5, stop = 3 }\nposition = [0, -190]\ngravity = [0, 600]\ncollide.with = 'pit'";
    let scene =
        sand(&format!("fps = 1\nduration = 6\n{PIT}"), "size = { min = 8, max = 12 }", layer);
    let rows = trace(&scene, &["--frame", "5"]);
    assert!(rows.len() == 15 && rows.iter().all(|row| row.y > -50.0), "{rows:?}");
}
