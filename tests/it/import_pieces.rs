//! The scene keys that imported effects rely on, against closed forms.

use crate::support::{Particle, Sandbox, group, spread, trace};
use image::{Rgba, RgbaImage};

fn scene(keys: &str) -> String {
    format!("canvas = [40, 40]\nfps = 10\nduration = 1\n[[layer]]\nname = 'p'\n{keys}")
}

/// The particles of a layer at the origin, in one frame of ten a second.
fn at_frame(frame: u32, keys: &str) -> Vec<Particle> {
    trace(&scene(&format!("position = [0, 0]\n{keys}")), &["--frame", &frame.to_string()])
}

#[track_caller]
fn near(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within, "{got} is not within {within} of {wanted}");
}

fn correlation(rows: &[Particle], a: fn(&Particle) -> f64, b: fn(&Particle) -> f64) -> f64 {
    let ((mean_a, sd_a), (mean_b, sd_b)) = (spread(rows.iter().map(a)), spread(rows.iter().map(b)));
    spread(rows.iter().map(|row| (a(row) - mean_a) * (b(row) - mean_b))).0 / (sd_a * sd_b)
}

/// One frame of a layer at the centre of the canvas, which can use red.png and a wider blue.png.
fn picture(frame: u32, keys: &str) -> RgbaImage {
    let sandbox = with_images(keys);
    sandbox.ok(&["render", "s.toml", "--frame", &frame.to_string(), "-o", "f.png"]);
    image::load_from_memory(&sandbox.read("f.png")).unwrap().into_rgba8()
}

fn with_images(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    RgbaImage::from_pixel(4, 4, Rgba([255, 0, 0, 255])).save(sandbox.path("red.png")).unwrap();
    RgbaImage::from_pixel(12, 4, Rgba([0, 0, 255, 255])).save(sandbox.path("blue.png")).unwrap();
    sandbox.write("s.toml", scene(keys));
    sandbox
}

#[test]
fn a_cut_range_piles_its_draws_up_at_the_cuts() {
    let size = "draw.size = { min = -10, max = 30, at_least = 0, at_most = 20 }";
    let rows = at_frame(0, &format!("emit.burst = 4000\n{size}"));
    for cut in [0.0, 20.0] {
        near(rows.iter().filter(|row| row.size == cut).count() as f64, 1000.0, 100.0);
    }
    assert!(rows.iter().all(|row| (0.0..=20.0).contains(&row.size)));
}

#[test]
fn a_life_of_zero_is_never_seen() {
    let rows = at_frame(0, "emit.burst = 4000\nlife = { min = -1, max = 1, at_least = 0 }");
    near(rows.len() as f64, 2000.0, 120.0);
}

#[test]
fn values_at_death_are_reached_evenly() {
    let draw = "size = 10, size_at_death = 30, color = 'red', color_at_death = '#0000ff00'";
    let row = &at_frame(5, &format!("emit.burst = 1\nlife = 2\ndraw = {{ {draw} }}"))[0];
    for (got, wanted) in [(row.size, 15.0), (row.r, 0.75), (row.b, 0.25), (row.a, 0.75)] {
        near(got, wanted, 1e-5);
    }
}

#[test]
fn a_size_at_death_is_drawn_apart_from_the_size_at_birth() {
    let draw = "draw = { size = { min = 0, max = 12 }, size_at_death = { min = 0, max = 12 } }";
    let rows = at_frame(5, &format!("emit.burst = 4000\n{draw}"));
    near(spread(rows.iter().map(|row| row.size)).1, 6f64.sqrt(), 0.1);
}

#[test]
fn channels_are_drawn_apart_and_show_only_within_their_range() {
    let color = "{ red = { min = 0, max = 1 }, green = { min = 0, max = 1 }, alpha = 2 }";
    let keys = format!("emit.burst = 2000\ndraw = {{ color = {color}, color_at_death = '#0000' }}");
    let rows = at_frame(0, &keys);
    near(correlation(&rows, |row| row.r, |row| row.g), 0.0, 0.08);
    near(at_frame(4, &keys)[0].a, 1.0, 1e-6);
    near(at_frame(8, &keys)[0].a, 0.4, 1e-5);
}

#[test]
fn an_orbit_is_a_spiral_about_the_moving_centre() {
    let orbit = "orbit = { radius = 100, radius_at_death = 20, angle = 45, speed = 90 }";
    let row = &at_frame(5, &format!("emit.burst = 1\nvelocity = [10, 0]\n{orbit}"))[0];
    let round = 60.0 * std::f64::consts::FRAC_PI_2;
    for (got, wanted) in [(row.x, 5.0), (row.y, 60.0), (row.vx, 10.0 - round), (row.vy, -80.0)] {
        near(got, wanted, 1e-3);
    }
}

#[test]
fn distance_is_the_integral_of_speed_over_life() {
    let keys = "emit.burst = 1\nlife = 2\nvelocity = [100, 0]\nspeed_over_life =";
    let row = &at_frame(8, &format!("{keys} [1, 0]"))[0];
    near(row.x, 100.0 * (0.8 - 0.8 * 0.8 / 4.0), 1e-3);
    near(row.vx, 60.0, 1e-3);
    let eased = "[{ time = 0.1, value = 1 }, { time = 0.25, value = 4, ease = 'in' }]";
    near(at_frame(8, &format!("{keys} {eased}"))[0].x, 20.0 + 60.0 + 120.0, 1e-3);
}

#[test]
fn a_path_is_measured_from_the_line_of_launch() {
    let row = &at_frame(5, "emit.burst = 1\nspeed = 20\nangle = 90\npath = 'x * x / 4'")[0];
    for (got, wanted) in [(row.x, -25.0), (row.y, 10.0), (row.vx, -100.0)] {
        near(got, wanted, 1e-2);
    }
}

#[test]
fn a_fall_stops_gaining_at_the_top_speed() {
    let row = &at_frame(9, "emit.burst = 1\ngravity = [0, 100]\nmax_speed = 50")[0];
    near(row.vy, 50.0, 1e-3);
    near(row.y, 12.5 + 20.0, 1e-2);
}

#[test]
fn a_birth_above_the_top_speed_moves_at_it_from_the_start() {
    let row = &at_frame(9, "emit.burst = 1\nvelocity = [600, 800]\nmax_speed = 5")[0];
    near(row.x, 3.0 * 0.9, 1e-3);
    near(row.y, 4.0 * 0.9, 1e-3);
}

#[test]
fn a_fan_starts_again_with_each_burst() {
    let rows =
        at_frame(5, "emit = { burst = 3, every = 0.5 }\nspeed = 1\nangle = 0\nangle_step = 90");
    let ways: Vec<_> = rows.iter().map(|row| [row.vx, row.vy].map(|v| v.round() as i32)).collect();
    assert_eq!(ways, [[1, 0], [0, 1], [-1, 0]].repeat(2));
}

#[test]
fn a_chance_drops_births_and_leaves_the_others_as_they_were() {
    let all = at_frame(5, "emit.burst = 2000\nspeed = 50");
    let some = at_frame(5, "emit = { burst = 2000, chance = 0.25 }\nspeed = 50");
    near(some.len() as f64, 500.0, 80.0);
    let mut rest = all.iter();
    assert!(some.iter().all(|kept| rest.any(|row| (row.x, row.y) == (kept.x, kept.y))));
}

#[test]
fn a_polyline_is_covered_by_length_and_its_chains_are_not_joined() {
    let area = "area = { shape = 'polyline', points = [[[0, 0], [30, 0]], [[0, 9], [10, 9]]] }";
    let rows = at_frame(0, &format!("emit.burst = 4000\n{area}"));
    let lines = group(&rows, |row| (row.y * 1000.0) as i32);
    assert_eq!(lines.keys().collect::<Vec<_>>(), [&0, &9000]);
    near(lines[&0].len() as f64, 3000.0, 100.0);
    near(spread(lines[&0].iter().map(|row| row.x)).0, 15.0, 0.6);
}

#[test]
fn points_are_taken_in_turn_and_an_offset_moves_them() {
    let area = "area = { shape = 'points', points = [[1, 0], [2, 0]], offset = [10, 0] }";
    let rows = at_frame(0, &format!("emit.burst = 3\n{area}"));
    assert_eq!(rows.iter().map(|row| row.x).collect::<Vec<_>>(), [11.0, 12.0, 11.0]);
}

#[test]
fn an_even_radius_has_its_mean_halfway_out() {
    for shape in ["ring", "sphere"] {
        let area =
            format!("{{ shape = '{shape}', size = 200, thickness = 100, even_radius = true }}");
        let rows = at_frame(0, &format!("emit.burst = 4000\narea = {area}"));
        let radii = rows.iter().map(|row| (row.x * row.x + row.y * row.y + row.z * row.z).sqrt());
        near(spread(radii).0, 50.0, 2.0);
    }
}

#[test]
fn each_way_to_turn_a_quarter_stands_a_bar_upright() {
    let bar = "emit.burst = 1\ndraw = { shape = 'square', size = 30, aspect = 0.1 }";
    for turn in [
        "rotation = 20\nrotation_at_death = 160",
        "spin_acceleration = 720",
        "speed = 0\nangle = 60\nrotation = 30\naim_rotation = true",
    ] {
        let frame = picture(5, &format!("{bar}\n{turn}"));
        assert_eq!([frame[(20, 8)][0], frame[(8, 20)][0]], [255, 0], "{turn}");
    }
}

#[test]
fn images_in_turn_at_one_scale_alternate_in_width() {
    let images = "image = ['red.png', 'blue.png'], in_turn = true, same_scale = true";
    let keys = format!("emit.burst = 4\ndraw = {{ shape = 'sprite', size = 2, {images} }}");
    let rows = with_images(&keys).trace(&["s.toml", "--frame", "0"]);
    assert_eq!(rows.iter().map(|row| row.size).collect::<Vec<_>>(), [2.0, 6.0, 2.0, 6.0]);
}

#[test]
fn newest_behind_leaves_the_first_born_on_top() {
    let draw = "shape = 'sprite', size = 12, image = ['red.png', 'blue.png'], in_turn = true";
    for (behind, top) in [(true, [255, 0, 0, 255]), (false, [0, 0, 255, 255])] {
        let keys = format!("emit.burst = 10000\ndraw = {{ {draw}, newest_behind = {behind} }}");
        assert_eq!(picture(0, &keys)[(20, 20)].0, top);
    }
}

#[test]
fn these_keys_are_refused_where_they_can_do_nothing() {
    let sprite = "draw = { shape = 'sprite', image = 'red.png'";
    for (keys, words) in [
        ("angle_step = 5", "`angle_step` has no effect"),
        ("speed = 1\naim_rotation = true", "`aim_rotation` has no effect"),
        ("speed_over_life = [1, 0]", "`speed_over_life` has no effect"),
        ("path = 'x'", "`path` has no effect"),
        ("speed = 1\npath = 'y'", "`y` is not `x`"),
        ("grow.rate = 1\ndraw.size_at_death = 1", "`size_at_death` has no effect"),
        ("emit = { pool = 1, chance = 0.5 }", "`chance` has no effect"),
        ("life = { min = -1, max = 1 }", "within the limits"),
        ("life = { min = 0, max = 1, at_least = 2 }", "between `min` and `max`"),
        ("area = { shape = 'polyline', points = [[0, 0]] }", "at least two points"),
        ("area = { shape = 'points' }", "needs `points`"),
        ("draw = { shape = 'ribbon', newest_behind = true }", "`newest_behind` has no effect"),
        (&format!("{sprite}, in_turn = true }}"), "`in_turn` has no effect"),
        (&format!("spin = 1\nrotation_at_death = 1\n{sprite} }}"), "`spin` has no effect"),
    ] {
        let message = with_images(keys).fails(&["check", "s.toml"]);
        assert!(message.contains(words), "{keys}: {message}");
    }
}
