//! Rings, arcs and tilted shapes against closed forms.

use crate::{
    groups::{CLEAR, gap, one, pixel, render, scaled},
    support::{Sandbox, trace},
};
use sparkreel::Frame;
use std::f64::consts::PI;

/// Where four tiles meet, nearly.
pub const CENTRE: [f64; 2] = [127.3, 64.6];

/// A scene of one particle there.
pub fn scene(draw: &str, keys: &str) -> String {
    let layer = one("a", &format!("position = {CENTRE:?}\ndraw = {{ {draw} }}\n{keys}"));
    format!("canvas = [200, 130]\nfps = 1\n{CLEAR}{layer}")
}

pub fn drawn(draw: &str, keys: &str) -> Frame {
    render(&scene(draw, keys))
}

/// Each pixel's centre from [`CENTRE`], and its channels from 0 to 1.
pub fn pixels(frame: &Frame) -> impl Iterator<Item = ([f64; 2], [f64; 4])> {
    (0..frame.height()).flat_map(move |y| {
        (0..frame.width()).map(move |x| {
            let place = [f64::from(x) + 0.5 - CENTRE[0], f64::from(y) + 0.5 - CENTRE[1]];
            (place, pixel(frame, x, y).map(|level| f64::from(level) / 255.0))
        })
    })
}

pub fn area(frame: &Frame) -> f64 {
    pixels(frame).map(|(_, [.., alpha])| alpha).sum()
}

#[track_caller]
fn assert_area(frame: &Frame, expected: f64, slack: f64) {
    let found = area(frame);
    assert!((found / expected - 1.0).abs() < slack, "the area is {found}, not {expected}");
}

/// Checks each pixel's alpha against the share of 64 points in it that are `inside`.
#[track_caller]
fn assert_covers(frame: &Frame, slack: f64, inside: impl Fn(f64, f64) -> bool) {
    for ([x, y], [.., alpha]) in pixels(frame) {
        let step = |index: u32| (f64::from(index % 8) - 3.5) / 8.0;
        let hits = (0..64).filter(|&index| inside(x + step(index), y + step(index / 8))).count();
        assert!((alpha - hits as f64 / 64.0).abs() <= slack, "at {x}, {y}: {alpha}, not {hits}/64");
    }
}

fn in_ellipse(x: f64, y: f64, [a, b]: [f64; 2]) -> bool {
    libm::hypot(x / a, y / b) < 1.0
}

fn unturned(x: f64, y: f64, degrees: f64) -> (f64, f64) {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    (x * cos + y * sin, y * cos - x * sin)
}

#[test]
fn an_oval_ring_keeps_its_stroke_and_a_tilted_one_is_foreshortened() {
    let oval = drawn("shape = 'ring', size = 120, stroke = 8, aspect = 0.5", "rotation = 25");
    assert_area(&oval, PI * (60.0 * 30.0 - 52.0 * 22.0), 0.003);
    assert_covers(&oval, 0.12, |x, y| {
        let (x, y) = unturned(x, y, 25.0);
        in_ellipse(x, y, [60.0, 30.0]) && !in_ellipse(x, y, [52.0, 22.0])
    });
    let tilted = drawn("shape = 'ring', size = 120, stroke = 8, tilt = 60", "rotation = 25");
    assert_covers(&tilted, 0.12, |x, y| {
        in_ellipse(x, y, [60.0, 30.0]) && !in_ellipse(x, y, [52.0, 26.0])
    });
}

#[test]
fn a_rings_stroke_follows_its_curve_down_to_nothing() {
    let scene = scene(
        "shape = 'ring', size = 100, stroke = 20, stroke_over_life = [4, 1, 0.5, 0.02, 0]",
        "",
    );
    for (frame, stroke) in [(0, 50.0), (1, 20.0), (2, 10.0), (3, 0.4)] {
        assert_area(&scaled(&scene, 1.0, frame), PI * stroke * (100.0 - stroke), 0.01);
    }
    assert_eq!(pixel(&scaled(&scene, 1.0, 0), 127, 64), [255; 4]);
}

#[test]
fn an_even_arc_is_its_share_of_a_ring() {
    for sweep in [5.0, 90.0, -200.0, 359.0, 360.0_f64] {
        let draw = format!("shape = 'arc', size = 120, stroke = 14, taper = 0, sweep = {sweep}");
        let frame = drawn(&draw, "rotation = 70");
        assert_area(&frame, PI * 14.0 * 106.0 * sweep.abs() / 360.0, 0.005);
        assert_covers(&frame, 0.2, |x, y| {
            let (x, y) = unturned(x, y, 70.0);
            (46.0..60.0).contains(&libm::hypot(x, y))
                && libm::atan2(y, x).to_degrees().abs() <= sweep.abs() / 2.0
        });
    }
}

#[test]
fn a_crescent_narrows_as_a_parabola_from_its_peak() {
    for peak in [0.5, 0.8] {
        let frame = drawn(
            &format!("shape = 'arc', size = 120, stroke = 18, sweep = 180, peak = {peak}"),
            "",
        );
        // The means of 1 − t² and of its square are 2/3 and 8/15.
        assert_area(&frame, PI * (60.0 * 18.0 * 2.0 / 3.0 - 18.0 * 18.0 / 2.0 * 8.0 / 15.0), 0.005);
        assert_covers(&frame, 0.25, |x, y| {
            let u = libm::atan2(y, x) / PI + 0.5;
            let off = (u - peak) / if u < peak { peak } else { 1.0 - peak };
            (0.0..18.0 * (1.0 - off * off)).contains(&(60.0 - libm::hypot(x, y)))
        });
    }
}

#[test]
fn a_shape_is_rotated_and_then_tilted_about_its_anchor() {
    let frame = drawn("shape = 'square', size = 50, tilt = 60, anchor = [0, 1]", "rotation = 30");
    assert_covers(&frame, 0.25, |x, y| {
        let (x, y) = unturned(x, 2.0 * y, 30.0);
        (0.0..50.0).contains(&x) && (-50.0..0.0).contains(&y)
    });
}

#[test]
fn a_shape_that_hardly_tilts_is_as_it_is_upright_and_one_that_does_keeps_its_light() {
    let shapes = [
        "'disc'",
        "'glow'",
        "'square'",
        "'square', stroke = 5",
        "'star'",
        "'polygon'",
        "'ring', stroke = 4",
    ];
    for shape in shapes {
        let frame = |tilt: f64| {
            drawn(
                &format!("shape = {shape}, size = 90, aspect = 0.9, tilt = {tilt}"),
                "rotation = 20",
            )
        };
        let (upright, nearly) = (frame(0.0), frame(0.01));
        let worst = pixels(&upright).zip(pixels(&nearly)).map(|(a, b)| (a.1[3] - b.1[3]).abs());
        assert!(worst.fold(0.0, f64::max) < 0.05, "{shape}");
        assert_area(&frame(60.0), area(&upright) / 2.0, 0.01);
        assert_area(&frame(89.5), area(&upright) * libm::cos(89.5_f64.to_radians()), 0.3);
        assert_eq!(area(&frame(90.0)), 0.0);
    }
}

#[test]
fn under_a_camera_a_tilted_ring_lies_where_a_tilted_area_does() {
    // The second camera stands over the ring's inside, so that part of the ring is behind it.
    for (distance, pitch, least) in [(150, 30, 60), (50, 25, 8)] {
        let top = format!(
            "canvas = [200, 130]\n{CLEAR}camera = {{ distance = {distance}, pitch = {pitch}, yaw = 35, zoom = 0.7 }}\n"
        );
        let ring = render(&format!(
            "{top}{}",
            one("a", "draw = { shape = 'ring', size = 150, stroke = 30, tilt = 90 }")
        ));
        let dots = |size: u32| {
            render(&format!(
                "{top}[[layer]]\nname = 'dots'\nemit.burst = 80\ndraw.size = 1\n\
                 area = {{ shape = 'ring', size = {size}, tilt = 90 }}"
            ))
        };
        for (size, alpha) in [(120, 1.0), (60, 0.0), (200, 0.0)] {
            let dots = dots(size);
            let under: Vec<_> =
                pixels(&dots).zip(pixels(&ring)).filter(|(dot, _)| dot.1[3] > 0.1).collect();
            assert!(under.len() > least, "{size}: {}", under.len());
            assert!(
                under.iter().all(|(_, ring)| (ring.1[3] - alpha).abs() < 0.02),
                "{distance}, {size}"
            );
        }
    }
}

#[test]
fn a_sprite_shows_its_image_when_it_tilts() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.png",
        std::fs::read(crate::support::repository("scenes/sprites/logo.png")).unwrap(),
    );
    let frame = |keys: &str| {
        let path = sandbox.path("a.png");
        drawn(&format!("shape = 'sprite', image = {path:?}, size = 120, {keys}"), "")
    };
    let (tilted, squashed) = (frame("tilt = 60"), frame("aspect = 0.5"));
    let premultiplied = |[r, g, b, a]: [f64; 4]| [r * a, g * a, b * a, a];
    assert!(area(&tilted) > 100.0);
    for (a, b) in pixels(&tilted).zip(pixels(&squashed)) {
        assert!(
            premultiplied(a.1).iter().zip(premultiplied(b.1)).all(|(a, b)| (a - b).abs() < 0.02)
        );
    }
}

#[test]
fn a_tilt_of_nothing_changes_nothing_and_a_trace_is_unmoved() {
    assert_eq!(gap(&drawn("size = 9, tilt = 0", ""), &drawn("size = 9", "")), 0);
    let rows = trace(&scene("size = 30, tilt = 50, color = '=color(u, v, 1)'", ""), &[]);
    assert_eq!([rows[0].x, rows[0].size, rows[0].r, rows[0].g], [127.3, 30.0, 0.5, 0.5]);
}

#[test]
fn what_cannot_tilt_says_so() {
    let sandbox = Sandbox::new();
    for shape in ["sphere", "streak", "ribbon"] {
        sandbox.write("a.toml", scene(&format!("shape = '{shape}', tilt = 30"), ""));
        assert!(sandbox.fails(&["check", "a.toml"]).contains("always faces the viewer"));
    }
}
