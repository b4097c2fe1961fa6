//! Colliders are swept, and rest is still.

use crate::support::{Sandbox, group, trace};

#[test]
fn nothing_passes_a_thin_wall_and_splashes_start_on_its_surface() {
    let walls = [
        "shape = \"box\"\nposition = [400.5, 0]\nsize = [1, 1e6]",
        "shape = \"plane\"\nposition = [400, 0]\nnormal = [-1, 0]",
    ];
    for (wall, speed) in
        walls.into_iter().flat_map(|wall| [5000, 100_000, 10_000_000].map(|speed| (wall, speed)))
    {
        let scene = format!(
            "fps = 12\ntick_rate = 12\nduration = 1\n[collider.wall]\n{wall}\n\
             [[layer]]\nname = \"p\"\nemit.rate = 200\nspeed = {speed}\nangle = {{ min = -40, max = 40 }}\ncollide.with = \"wall\"\n\
             [[layer]]\nname = \"splash\"\nemit = {{ from = \"p\", on = \"collision\" }}"
        );
        let rows = trace(&scene, &[]);
        assert!(rows.iter().all(|row| row.x <= 400.0), "{scene}");
        let splashes = &group(&rows, |row| row.layer.clone())["splash"];
        assert!(splashes.len() > 100 && splashes.iter().all(|row| row.x > 399.5), "{scene}");
    }
}

#[test]
fn nothing_leaves_a_tile_map_or_enters_a_tile_at_100_000_pixels_a_second() {
    let map = ["#######", "#.....#", "#.#.#.#", "#..#..#", "#.....#", "#######"];
    for (speed, restitution) in [(100_000, 1.0), (100_000, 0.3), (300, 0.5)] {
        let scene = format!(
            "duration = 2\n[collider.map]\nshape = \"tiles\"\ntile_size = 20\nrows = {map:?}\n\
             [[layer]]\nname = \"p\"\nemit.burst = 150\nlife = 9\nposition = [70, 30]\nspeed = {speed}\ngravity = [40, 900]\n\
             collide = {{ with = \"map\", restitution = {restitution} }}"
        );
        let rows = trace(&scene, &[]);
        assert_eq!(rows.len(), 150 * 50);
        for row in rows {
            assert!(row.x > 0.0 && row.y > 0.0, "{row:?}");
            assert_eq!(map[row.y as usize / 20].as_bytes()[row.x as usize / 20], b'.', "{row:?}");
        }
    }
}

#[test]
fn nothing_enters_a_circle() {
    let scene = "[collider.ball]\nshape = \"circle\"\nposition = [320, 400]\nsize = 100\n\
                 [[layer]]\nname = \"p\"\nspeed = { min = 0, max = 3000 }\nangle = { min = 80, max = 100 }\n\
                 gravity = [0, 900]\ncollide = { with = \"ball\", radius = 5, restitution = 0.2 }";
    let nearest = trace(scene, &["--fps", "200"])
        .iter()
        .map(|row| libm::hypot(row.x - 320.0, row.y - 400.0))
        .fold(f64::MAX, f64::min);
    assert!((55.0..55.1).contains(&nearest), "{nearest}");
}

#[test]
fn none_of_the_beam_passes_its_target_and_the_stated_share_scatters() {
    let sandbox = Sandbox::new();
    for speed in ["{min=850,max=1100}", "100000"] {
        let rows = sandbox.trace(&[
            "beam",
            "--set",
            &format!("layer.beam.speed={speed}"),
            "--frames",
            "..20",
        ]);
        assert!(rows.iter().all(|row| row.x <= 490.01), "{speed}");
        let newest = rows
            .iter()
            .filter(|row| row.layer == "beam" && row.frame == 0 && (0.65..0.8).contains(&row.age));
        let share = newest.count() as f64 / (0.15 * 900.0);
        assert!((share - 0.3).abs() < 0.12, "{share}");
    }
}

fn dropped(collide: &str, motion: &str, tick_rate: u32) -> Vec<crate::support::Particle> {
    let scene = format!(
        "tick_rate = {tick_rate}\nfps = 97\nduration = 6\n[collider.floor]\nshape = \"plane\"\nposition = [0, 340]\n\
         [[layer]]\nname = \"p\"\nemit.burst = 1\nlife = 9\n{motion}\ncollide = {{ with = \"floor\", {collide} }}"
    );
    trace(&scene, &[])
}

#[test]
fn a_bounce_rises_to_the_square_of_its_restitution_and_then_rests_exactly() {
    for (gravity, tick_rate) in [(800, 120), (800, 30), (150, 1000)] {
        let rows = dropped("restitution = 0.5", &format!("gravity = [0, {gravity}]"), tick_rate);
        let peak = rows
            .iter()
            .skip_while(|row| row.vy >= 0.0)
            .map(|row| 340.0 - row.y)
            .fold(0.0, f64::max);
        assert!((peak - 25.0).abs() < 0.5, "{peak}");
        let last = &rows[rows.len() - 97..];
        assert!(last.iter().all(|row| row.y == last[0].y && row.vy == 0.0), "{last:?}");
        assert!((339.9..340.0).contains(&last[0].y));
    }
}

#[test]
fn friction_stops_a_slide_after_v_squared_over_two_mu_g() {
    let rows = dropped(
        "friction = 0.5",
        "position = [0, 340]\nvelocity = [200, 0]\ngravity = [0, 400]",
        120,
    );
    let last = rows.last().unwrap();
    assert!((last.x - 100.0).abs() < 0.5 && last.vx == 0.0, "{last:?}");
}

#[test]
fn a_particle_can_stop_or_die_where_it_hits() {
    let stuck = dropped("response = \"stop\"", "velocity = [50, 100]", 10);
    assert!(
        stuck[98..].iter().all(|row| (row.x - 370.0).abs() < 0.1 && (row.y - 340.0).abs() < 0.1)
    );
    assert_eq!(dropped("response = \"die\"", "velocity = [50, 80]", 10).len(), 122);
}

#[test]
fn a_ball_has_about_as_many_impacts_at_any_tick_rate() {
    for (floor, gravity, restitution) in [(400, 600.0, 0.7), (4000, 900.0, 0.5), (200, 90.0, 0.6)] {
        // Each impact is slower by the restitution, and counts down to 1/80 s of falling.
        let speeds =
            std::iter::successors(Some(f64::sqrt(200.0 * gravity)), |v| Some(v * restitution));
        let impacts = speeds.take_while(|&speed| speed > gravity / 80.0).count();
        for rate in [5, 15, 30, 60, 120, 1000, 10_000] {
            let scene = format!(
                "duration = 8\nfps = 1\ntick_rate = {rate}\ncollider.floor = {{ shape = \"plane\", position = [0, {floor}] }}\n\
                 [[layer]]\nname = \"ball\"\nemit.burst = 1\nlife = 9\nposition = [320, {}]\ngravity = [0, {gravity}]\n\
                 collide = {{ with = \"floor\", restitution = {restitution} }}\n\
                 [[layer]]\nname = \"puff\"\nemit = {{ from = \"ball\", on = \"collision\" }}\nlife = 9",
                floor - 100
            );
            let puffs = trace(&scene, &["--frame", "7", "--layer", "puff"]).len();
            assert!(puffs.abs_diff(impacts) <= 1, "{puffs} for {impacts}:\n{scene}");
        }
    }
}

#[test]
fn bounces_too_quick_for_the_tick_give_births_at_their_own_times() {
    // A drop of 0.2 px lands at 20 px/s after 0.02 s, and flies for 2v/g after each bounce.
    let scene = "fps = 1\nduration = 2\ntick_rate = 20\ncollider.floor = { shape = \"plane\", position = [0, 0.22] }\n\
                 [[layer]]\nname = \"ball\"\nemit.burst = 1\nlife = 9\nposition = [0, 0]\ngravity = [0, 1000]\n\
                 collide = { with = \"floor\", restitution = 0.9 }\n\
                 [[layer]]\nname = \"puff\"\nemit = { from = \"ball\", on = \"collision\" }\nlife = 9";
    let puffs = trace(scene, &["--frame", "1", "--layer", "puff"]);
    assert_eq!(puffs.len(), 5);
    let (mut time, mut speed) = (0.02, 20.0);
    for puff in puffs {
        assert!((1.0 - puff.age - time).abs() < 1e-3, "{puff:?} for {time}");
        speed *= 0.9;
        time += 2.0 * speed / 1000.0;
    }
}

#[test]
fn nothing_slips_past_the_ground_at_a_wrapped_edge() {
    let grounds = [
        "shape = \"box\", position = [160, 220], size = [320, 40]",
        "shape = \"tiles\", position = [0, 180], tile_size = 20, rows = [\"x...............\", \"xxxxxxxxxxxxxxxx\"]",
        "shape = \"plane\", position = [160, 200], normal = [0.1, -1]",
    ];
    for (ground, wind) in
        grounds.into_iter().flat_map(|ground| [200, -900, 90_000].map(|wind| (ground, wind)))
    {
        for response in ["stop", "bounce"] {
            let scene = format!(
                "canvas = [320, 240]\nfps = 2\nduration = 2\ncollider.ground = {{ {ground} }}\n\
                 [[layer]]\nname = \"rain\"\nemit.burst = 1500\nlife = 9\nposition = [160, 100]\nwrap = \"x\"\n\
                 area = {{ shape = \"rect\", size = [640, 100] }}\nvelocity = [{wind}, 300]\ngravity = [0, 300]\n\
                 collide = {{ with = \"ground\", response = \"{response}\" }}"
            );
            for row in trace(&scene, &[]) {
                let slope = if ground.contains("plane") { 0.1 * (row.x - 160.0) } else { 0.0 };
                assert!(row.y <= 200.0 + slope, "{row:?}\n{scene}");
            }
        }
    }
}

#[test]
fn a_particle_born_inside_a_tile_map_passes_out_and_then_hits_it() {
    for radius in [0, 3] {
        let scene = format!(
            "fps = 1\nduration = 2\n\
             collider.map = {{ shape = \"tiles\", position = [0, 100], rows = [\"xxxx\", \"xxxx\", \"xxxx\", \"xxxx\"] }}\n\
             [[layer]]\nname = \"p\"\nemit.burst = 200\nlife = 9\nposition = [32, 132]\nspeed = 100\n\
             area = {{ shape = \"disc\", size = 40 }}\ncollide = {{ with = \"map\", restitution = 1, radius = {radius} }}"
        );
        for row in trace(&scene, &["--frame", "1"]) {
            let away =
                f64::sqrt((row.x - 32.0) * (row.x - 32.0) + (row.y - 132.0) * (row.y - 132.0));
            assert!(away > 50.0, "{row:?}");
        }
        let thrown = scene.replace("speed = 100", "velocity = [0, -300]\ngravity = [0, 600]");
        for row in
            trace(&thrown.replace("restitution = 1", "response = \"stop\""), &["--frame", "1"])
        {
            assert!((row.y + f64::from(radius) - 100.0).abs() < 0.05, "{row:?}");
        }
    }
}
