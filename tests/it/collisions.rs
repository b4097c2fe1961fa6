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
