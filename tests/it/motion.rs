//! Motion and forces, against closed forms.

use crate::support::{group, spread, trace};

const ONE: &str = "[[layer]]\nname = \"p\"\nemit = { burst = 1 }\nlife = 100\n";

#[test]
fn gravity_and_drag_match_the_closed_form_at_any_tick_rate_and_between_ticks() {
    // The idle force makes the layer step tick by tick, where it would otherwise be solved at once.
    for force in ["", "force = { type = \"acceleration\", acceleration = [0, 0] }"] {
        for (tick_rate, drag) in [30, 240]
            .into_iter()
            .flat_map(|rate| [0.0, 1e-6, 0.01, 1.2, 50.0].map(|drag| (rate, drag)))
        {
            let scene = format!(
                "tick_rate = {tick_rate}\nfps = 7\nduration = 4.3\n{ONE}position = [10, 400]\n\
                 velocity = [120, -350]\ngravity = [5, 200]\ndrag = {drag}\n{force}"
            );
            let rows = trace(&scene, &[]);
            assert_eq!(rows.len(), 30);
            for row in rows {
                let (t, x) = (row.time, drag * row.time);
                let glide = if x < 1e-4 { t * (1.0 - x / 2.0) } else { -libm::expm1(-x) / drag };
                let fall = if x < 1e-4 { t * t * (0.5 - x / 6.0) } else { (t - glide) / drag };
                let wanted =
                    [10.0 + 120.0 * glide + 5.0 * fall, 400.0 - 350.0 * glide + 200.0 * fall];
                assert!(
                    (row.x - wanted[0]).abs() < 0.01 && (row.y - wanted[1]).abs() < 0.01,
                    "{scene}\n{row:?} {wanted:?}"
                );
            }
        }
    }
}

#[test]
fn wind_with_grip_brings_a_particle_to_its_speed_exponentially() {
    for row in
        trace(&format!("{ONE}force = {{ type = \"wind\", velocity = [80, 0], grip = 2 }}"), &[])
    {
        assert!((row.vx - 80.0 * (1.0 - libm::exp(-2.0 * row.time))).abs() < 0.01, "{row:?}");
    }
}

#[test]
fn a_central_pull_of_v_squared_over_r_keeps_a_circular_orbit() {
    let start = "position = [320, 240]\narea = { shape = \"line\", from = [100, 0], to = [100, 0] }\nvelocity = [0, 150]";
    for pull in ["radial_acceleration = -225", "force = { type = \"attractor\", strength = 225 }"] {
        for row in trace(&format!("duration = 20\n{ONE}{start}\n{pull}"), &[]) {
            assert!(
                (libm::hypot(row.x - 320.0, row.y - 240.0) - 100.0).abs() < 0.1,
                "{pull} {row:?}"
            );
        }
    }
}

#[test]
fn tangential_acceleration_is_clockwise_on_screen() {
    let scene = format!(
        "{ONE}area = {{ shape = \"line\", from = [1000, 0], to = [1000, 0] }}\ntangential_acceleration = 10"
    );
    assert!((trace(&scene, &["--frame", "25"])[0].vy - 10.0).abs() < 0.01);
}

#[test]
fn a_vortex_turns_a_particle_at_its_profile_speed() {
    let scene = format!(
        "{ONE}position = [360, 240]\nforce = {{ type = \"vortex\", speed = 100, radius = 30 }}"
    );
    // At 40 px from a core of 30 the speed is 100 × 40 / 50, which is 2 radians a second.
    for row in trace(&scene, &[]) {
        let (sin, cos) = libm::sincos(2.0 * row.time);
        assert!(
            libm::hypot(row.x - 320.0 - 40.0 * cos, row.y - 240.0 - 40.0 * sin) < 0.05,
            "{row:?}"
        );
    }
}

#[test]
fn noise_keeps_the_area_of_what_it_carries_and_has_its_stated_speed() {
    let scene = r#"[[layer]]
        name = "p"
        emit = { burst = 1600 }
        life = 9
        area = { shape = "grid", size = [4, 4], cells = [40, 40] }
        force = { type = "noise", speed = 40 }"#;
    let rows = trace(scene, &["--frame", "40"]);
    let (top, bottom) = (0..40, (1560..1600).rev());
    let rim: Vec<_> = top
        .chain((39..1600).step_by(40))
        .chain(bottom)
        .chain((0..1600).step_by(40).rev())
        .map(|i| &rows[i])
        .collect();
    let area: f64 =
        rim.windows(2).map(|pair| (pair[0].x * pair[1].y - pair[1].x * pair[0].y) / 2.0).sum();
    assert!((area / (3.9 * 3.9) - 1.0).abs() < 0.01, "{area}");
    let wide = trace(&scene.replace("[4, 4]", "[4000, 4000]"), &["--frame", "0"]);
    let speed = spread(wide.iter().map(|row| row.vx * row.vx + row.vy * row.vy)).0.sqrt();
    assert!((speed - 40.0).abs() < 3.0, "{speed}");
}

#[test]
fn curves_multiply_their_base_and_follow_their_easing() {
    let scene = r#"[[layer]]
        name = "p"
        emit = { burst = 1 }
        life = 4
        [layer.draw]
        size = 10
        size_over_life = [1, 3, 0]
        opacity = 0.5
        opacity_over_life = [{ time = 0.25, value = 1 }, { time = 0.75, value = 0, ease = "in" }]
        color_over_life = ["red", "blue"]"#;
    for row in trace(scene, &[]) {
        let life = row.age / 4.0;
        let size = if life < 0.5 { 10.0 + 40.0 * life } else { 60.0 * (1.0 - life) };
        let faded = ((life - 0.25) * 2.0).clamp(0.0, 1.0);
        let errors = [
            row.size - size,
            row.a - 0.5 * (1.0 - faded * faded),
            row.r - (1.0 - life),
            row.b - life,
        ];
        assert!(errors.iter().all(|error| error.abs() < 1e-4), "{row:?}");
    }
}

#[test]
fn areas_spread_births_evenly() {
    let born = |area: &str| {
        trace(
            &format!(
                "[[layer]]\nname = \"p\"\nemit = {{ burst = 6000 }}\nposition = [0, 0]\nspeed = 1\narea = {area}"
            ),
            &["--frame", "0"],
        )
    };
    // The variance along x of a uniform fill, by integration.
    let cases = [
        ("{ shape = \"rect\", size = [120, 10] }", 120.0 * 120.0 / 12.0),
        ("{ shape = \"line\", from = [-60, 0], to = [60, 9] }", 120.0 * 120.0 / 12.0),
        ("{ shape = \"disc\", size = 120 }", 3600.0 / 4.0),
        ("{ shape = \"ring\", size = 120 }", 3600.0 / 2.0),
        ("{ shape = \"ring\", size = 120, thickness = 30 }", (3600.0 + 900.0) / 4.0),
        ("{ shape = \"sphere\", size = 120 }", 3600.0 / 5.0),
        ("{ shape = \"grid\", size = [120, 9], cells = [2, 3] }", 900.0),
    ];
    for (area, variance) in cases {
        let (mean, deviation) = spread(born(area).iter().map(|row| row.x));
        assert!(
            mean.abs() < 2.0 && (deviation * deviation / variance - 1.0).abs() < 0.05,
            "{area}: {mean} {deviation}"
        );
    }
    // Uniform in solid angle, the cosine is uniform from cos 60° to 1.
    let cone = born("{ shape = \"cone\", spread = 60 }");
    assert!(
        cone.iter().all(|row| -row.vy > 0.4999)
            && (spread(cone.iter().map(|row| -row.vy)).0 - 0.75).abs() < 0.01
    );
}

#[test]
fn births_on_an_image_fall_on_its_opaque_pixels_and_take_their_colours() {
    let sandbox = crate::support::Sandbox::new();
    let pixels = [[255, 0, 0, 255], [9, 9, 9, 0], [0, 0, 0, 0], [0, 0, 255, 255]];
    image::RgbaImage::from_raw(2, 2, pixels.concat()).unwrap().save(sandbox.path("i.png")).unwrap();
    sandbox.write("s.toml", "[[layer]]\nname = \"p\"\nemit.burst = 200\narea = { shape = \"image\", image = \"i.png\", size = 20 }");
    let rows = sandbox.trace(&["s.toml", "--frame", "0"]);
    let kinds = group(&rows, |row| (row.x > 320.0, row.y > 240.0, row.r as u8, row.b as u8));
    assert_eq!(kinds.keys().collect::<Vec<_>>(), [&(false, false, 1, 0), &(true, true, 0, 1)]);
}

#[test]
#[should_panic(expected = "the trace has no rows")]
fn a_test_of_each_row_cannot_pass_on_an_empty_trace() {
    trace(&ONE.replace("burst = 1", "burst = 0"), &[]);
}
