//! `u` and `v`, textures and erosion, against closed forms and against shapes that have none.

use crate::{
    figures::{area, drawn, pixels, scene},
    groups::{CLEAR, gap, pixel, render, scaled},
    support::Sandbox,
};
use sparkreel::Frame;
use std::f64::consts::TAU;

const UV: &str = "color = '=color(u, v, 0)'";

/// Checks the red and the green of each opaque pixel.
#[track_caller]
fn assert_uv(frame: &Frame, expected: impl Fn(f64, f64) -> [f64; 2]) {
    let opaque: Vec<_> = pixels(frame).filter(|(_, [.., alpha])| *alpha == 1.0).collect();
    assert!(opaque.len() > 300);
    for ([x, y], [red, green, ..]) in opaque {
        let [u, v] = expected(x, y).map(|share| share.clamp(0.0, 1.0));
        assert!(
            (red - u).abs().max((green - v).abs()) < 0.006,
            "at {x}, {y}: {red}, {green}, not {u}, {v}"
        );
    }
}

/// A ribbon that runs 100 px to the left of the usual centre in frame 1.
fn ribbon(draw: &str) -> Frame {
    let draw = format!("shape = 'ribbon', size = 20, duration = 1, taper = 0, fade = 0, {draw}");
    scaled(&scene(&draw, "velocity = [100, 0]\narea.offset = [-100, 0]"), 1.0, 1)
}

#[test]
fn u_and_v_run_across_and_down_a_shape_and_turn_with_it() {
    for shape in ["disc", "square", "star", "polygon"] {
        let frame =
            drawn(&format!("shape = '{shape}', size = 100, aspect = 0.6, {UV}"), "rotation = 90");
        assert_uv(&frame, |x, y| [0.5 + y / 100.0, 0.5 - x / 60.0]);
    }
    assert_uv(&drawn(&format!("size = 100, tilt = 60, {UV}"), ""), |x, y| {
        [0.5 + x / 100.0, 0.5 + y / 50.0]
    });
}

#[test]
fn u_and_v_run_along_and_across_rings_arcs_and_ribbons() {
    let inward = |x, y| (60.0 - libm::hypot(x, y)) / 20.0;
    let ring = drawn(&format!("shape = 'ring', size = 120, stroke = 20, {UV}"), "");
    assert_uv(&ring, |x, y| [(libm::atan2(y, x) / TAU).rem_euclid(1.0), inward(x, y)]);
    let arc =
        drawn(&format!("shape = 'arc', size = 120, stroke = 20, taper = 0, sweep = -90, {UV}"), "");
    assert_uv(&arc, |x, y| [0.5 - 4.0 * libm::atan2(y, x) / TAU, inward(x, y)]);
    assert_uv(&ribbon(UV), |x, y| [-x / 100.0, 0.5 - y / 20.0]);
}

#[test]
fn u_and_v_run_along_and_across_a_link() {
    let keys = "[[layer]]\nname = 'a'\nemit.burst = 2\nposition = '=[27.3 + 100 * index, 64.6]'";
    let draw = "shape = 'links', within = 1e6, size = 20, color = '=color(u, v, 0.4 + index * u)'";
    let frame = render(&format!("canvas = [200, 130]\n{CLEAR}{keys}\ndraw = {{ {draw} }}"));
    assert_uv(&frame, |x, y| [1.0 + x / 100.0, 0.5 + y / 20.0]);
    assert_eq!(pixel(&frame, 100, 64)[2], 102);
}

#[test]
fn a_text_tilts_and_erodes_as_a_sprite_does() {
    let text =
        |keys: &str| area(&drawn(&format!("shape = 'text', text = 'HIM', size = 130, {keys}"), ""));
    let whole = text("opacity = 1");
    assert!((text("tilt = 60") / whole - 0.5).abs() < 0.01);
    assert!((text("erode.amount = 0.5") / whole - 0.5).abs() < 0.2);
}

#[test]
fn passes_see_what_a_shader_leaves() {
    let sandbox = Sandbox::new();
    for draw in ["shape = 'arc', stroke = 30, tilt = 30", "shape = 'ribbon'", "shape = 'disc'"] {
        let draw = format!("{draw}, size = 60, erode.amount = 0.5");
        sandbox.write("a.toml", scene(&draw, "velocity = [-60, 0]"));
        sandbox.ok(&[
            "render",
            "a.toml",
            "--frame",
            "1",
            "--pass",
            "color",
            "--pass",
            "id",
            "-o",
            "{pass}.png",
        ]);
        let [color, id] =
            ["color.png", "id.png"].map(|name| Frame::decode(&sandbox.read(name)).unwrap());
        assert!(area(&color) > 100.0);
        for (color, id) in pixels(&color).zip(pixels(&id)) {
            assert!(
                (color.1[3] > 0.5) == (id.1[2] > 0.0) || (color.1[3] - 0.5).abs() < 0.01,
                "{draw}"
            );
        }
    }
}

/// Many particles of each kind, some in front of others, with `more` in every `draw`.
fn crowd(top: &str, more: &str) -> String {
    let looks = [
        "shape = 'disc'",
        "shape = 'glow', blend = 'add'",
        "shape = 'sphere', newest_behind = true",
        "shape = 'square', blend = 'multiply'",
        "shape = 'streak', blend = 'screen'",
        "shape = 'star'",
        "shape = 'ribbon', core = 0.3",
        "shape = 'disc', blend = 'erase'",
    ];
    let layer = |(index, look): (usize, &&str)| {
        format!(
            "[[layer]]\nname = 'n{index}'\nemit.rate = 14\nspeed = 110\ngravity = [0, 60, 40]\nwrap = 'x'\n\
             draw = {{ {look}, size = {{ min = 0.5, max = 24 }}, color = {{ min = 'red', max = 'cyan' }}, {more} }}\n"
        )
    };
    let layers: String = looks.iter().enumerate().map(layer).collect();
    format!("canvas = [160, 130]\nprewarm = 1\nbackground = '#345'\n{top}\n{layers}")
}

#[test]
fn a_formula_that_reads_u_to_no_end_draws_what_it_would_without() {
    for top in ["", "camera = { yaw = 30, distance = 300 }"] {
        let plain = render(&crowd(top, "opacity = '=0.5 + 0.5 * random(1)'"));
        let shaded = render(&crowd(top, "opacity = '=0.5 + 0.5 * random(1) + floor(u * v / 2)'"));
        assert!(gap(&plain, &shaded) <= 1, "{}", gap(&plain, &shaded));
    }
}

#[test]
fn each_pixel_knows_its_particles_names() {
    let frame = render(&format!(
        "canvas = [300, 10]\nprewarm = 0.25\n{CLEAR}[[layer]]\nname = 'a'\nemit.burst = 300\n\
         position = '=[index + 0.5, 5]'\ndraw = {{ shape = 'square', size = 1, aspect = 10, newest_behind = true, \
         color = '=color(index / count * v, x / 300 * u, progress + v / 2)' }}"
    ));
    for x in 0..300 {
        let (index, [red, green, blue, _]) = (f64::from(x), pixel(&frame, x, 7).map(f64::from));
        let expected = [index / 300.0 * 0.75, (index + 0.5) / 600.0, 0.625];
        assert!(
            [red, green, blue].iter().zip(expected).all(|(a, b)| (a - 255.0 * b).abs() < 1.0),
            "{x}"
        );
    }
}

/// The path of a picture of these rows, as TOML.
fn picture(sandbox: &Sandbox, width: u32, colors: &[[u8; 4]]) -> String {
    let (mut bytes, height) = (Vec::new(), colors.len() as u32 / width);
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(colors.as_flattened()).unwrap();
    sandbox.write("a.png", bytes).display().to_string().replace('\\', "/")
}

#[test]
fn a_formula_samples_an_image() {
    let sandbox = Sandbox::new();
    let path = picture(
        &sandbox,
        2,
        &[[0, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 255], [255, 255, 0, 255]],
    );
    let frame =
        drawn(&format!("shape = 'square', size = 80, color = \"=sample('{path}', [u, v])\""), "");
    assert_uv(&frame, |x, y| [0.5 + x / 40.0, 0.5 + y / 40.0]);
    sandbox.write("a.toml", scene("color = \"=sample('none.png', [u, v])\"", ""));
    let message = sandbox.fails(&["check", "a.toml"]);
    assert!(message.contains("none.png") && message.contains("a.toml:"), "{message}");
    sandbox.write("a.toml", scene("size = '=u'", ""));
    assert!(sandbox.fails(&["check", "a.toml"]).contains("only in `color`, `opacity`"));
}

#[test]
fn a_texture_repeats_and_scrolls_round_a_ring_and_along_a_ribbon() {
    let sandbox = Sandbox::new();
    let path = picture(&sandbox, 2, &[[0, 0, 0, 255], [255, 0, 0, 255]]);
    let texture = format!("texture = {{ image = '{path}', repeat = [3, 1], scroll = [0.1, 0] }}");
    // Between two texels that repeat lies a triangle wave.
    let wave = |u: f64| [2.0 * ((3.0 * u - 0.1 + 0.25).rem_euclid(1.0) - 0.5).abs(), 0.0];
    let ring =
        scaled(&scene(&format!("shape = 'ring', size = 120, stroke = 20, {texture}"), ""), 1.0, 1);
    assert_uv(&ring, |x, y| wave(libm::atan2(y, x) / TAU));
    assert_uv(&ribbon(&texture), |x, _| wave((-x / 100.0).clamp(0.0, 1.0)));
}

#[test]
fn a_texture_that_is_too_fine_to_show_is_its_mean() {
    let sandbox = Sandbox::new();
    let path = picture(&sandbox, 64, &[[0, 0, 0, 255], [255, 0, 0, 255]].repeat(32));
    let frame = ribbon(&format!("texture = {{ image = '{path}', repeat = [7, 1] }}"));
    assert_uv(&frame, |_, _| [0.5, 0.0]);
}

#[test]
fn erosion_goes_from_whole_to_nothing_and_never_gives_back() {
    for shape in ["'disc'", "'ring', stroke = 20", "'arc', stroke = 20"] {
        let frame =
            |erode: &str| drawn(&format!("shape = {shape}, size = 120, erode = {{ {erode} }}"), "");
        let frames = [0.0, 0.3, 0.5, 0.7, 1.0].map(|amount| frame(&format!("amount = {amount}")));
        let whole = area(&drawn(&format!("shape = {shape}, size = 120"), ""));
        let left = frames.each_ref().map(|frame| area(frame) / whole);
        assert!(
            (left[0] - 1.0).abs() < 0.002 && (left[2] - 0.5).abs() < 0.2 && left[4] == 0.0,
            "{left:?}"
        );
        for pair in frames.windows(2) {
            assert!(pixels(&pair[0]).zip(pixels(&pair[1])).all(|(a, b)| a.1[3] >= b.1[3]));
        }
        // The hot edge is what the next tenth takes, and by default half is gone at half the life.
        let hot = frame("amount = 0.3, color = 'red', edge = 0.2");
        for (hot, later) in pixels(&hot).zip(pixels(&frames[2])) {
            assert!(
                (hot.1[1] * hot.1[3] - later.1[3]).abs() < 0.01
                    || (0.0 < later.1[3] && hot.1[3] < 1.0)
            );
        }
        let aged =
            scaled(&scene(&format!("shape = {shape}, size = 120, erode = {{}}"), ""), 1.0, 2);
        assert_eq!(gap(&aged, &frames[2]), 0);
    }
}

#[test]
fn each_particle_erodes_by_a_noise_of_its_own_that_moves_with_it() {
    let text = format!(
        "canvas = [200, 100]\nfps = 1\n{CLEAR}[[layer]]\nname = 'a'\nemit.burst = 2\nlife = 9\nvelocity = [0, 30]\n\
         position = '=[50 + 100 * index, 32]'\ndraw = {{ shape = 'square', size = 60, erode.amount = 0.5 }}"
    );
    let square = |frame: u32, left: u32| {
        let picture = scaled(&text, 1.0, frame);
        Vec::from_iter(
            (0..3600).map(|at| pixel(&picture, left + at % 60, 2 + 30 * frame + at / 60)[3]),
        )
    };
    let differ = |a: &[u8], b: &[u8]| a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > 1).count();
    assert_eq!(differ(&square(0, 20), &square(1, 20)), 0);
    assert!(differ(&square(0, 20), &square(0, 120)) > 1000);
}

const RICH: &str = "color = '=ramp(v + noise([9 * u, 3 * v]) / 3, #fff, #f80, #08f)', size = 110, erode.amount = 0.3";

#[test]
fn tiles_leave_no_seam_and_a_double_scale_gives_the_same_picture() {
    for shape in [
        "'star'",
        "'arc', stroke = 30, sweep = 300, tilt = 40",
        "'ring', stroke = 25, aspect = 0.7",
    ] {
        let draw = format!("shape = {shape}, {RICH}");
        let on_black = |keys: &str, scale| {
            scaled(&scene(&draw, keys).replace("transparent", "black"), scale, 0)
        };
        let (frame, moved, double) =
            (on_black("", 1.0), on_black("area.offset = [-61, 3]", 1.0), on_black("", 2.0));
        let mut error = 0;
        for (x, y) in (61..200).flat_map(|x| (0..127).map(move |y| (x, y))) {
            let (here, there) = (pixel(&frame, x, y), pixel(&moved, x - 61, y + 3));
            assert!(
                (0..3).all(|channel| here[channel].abs_diff(there[channel]) <= 1),
                "{shape} at {x}, {y}"
            );
            let four =
                (0..4).map(|at| u32::from(pixel(&double, 2 * x + at % 2, 2 * y + at / 2)[0]));
            error += (four.sum::<u32>() / 4).abs_diff(here[0].into());
        }
        assert!(error < 139 * 127, "{shape}: {error}");
    }
}

#[test]
fn a_loop_with_a_scrolling_texture_has_no_jump() {
    let sandbox = Sandbox::new();
    let path = picture(&sandbox, 2, &[[0, 0, 0, 255], [255, 0, 0, 255]]);
    let text = format!(
        "canvas = [64, 64]\nfps = 8\nduration = 1\nseamless = true\n[[layer]]\nname = 'a'\ntype = 'single'\n\
         draw = {{ shape = 'square', size = 64, texture = {{ image = '{path}', scroll = [1.2, 0] }} }}"
    );
    let (last, first) = (scaled(&text, 1.0, 7), scaled(&text, 1.0, 0));
    assert!(gap(&last, &first) > 50);
    assert!(
        (0..64).all(|x| pixel(&last, x, 9)[0].abs_diff(pixel(&first, (x + 8) % 64, 9)[0]) <= 1)
    );
}

#[test]
fn threads_change_nothing_and_wild_values_do_no_harm() {
    let sandbox = Sandbox::new();
    let wild = "\n[[layer]]\nname = 'wild'\nemit.burst = 12\nlife = 2\nrotation = { min = 0, max = 360 }\n\
        draw = { shape = 'arc', size = '=10 ^ (index - 4)', stroke = '=1 / (index - 3)', sweep = '=(index - 5) * 90', \
        peak = '=index % 2', tilt = '=index * 45', aspect = '=index % 3', opacity = '=0.3 * log(u - v + 1)', erode = {} }";
    for top in ["", "camera = { pitch = 40, distance = 20 }"] {
        sandbox.write("a.toml", crowd(top, "erode.color = 'gold', opacity = '=1 - v'") + wild);
        let frames = ["1", "5"].map(|threads| {
            sandbox.ok(&["render", "a.toml", "--frame", "0", "--threads", threads, "-o", "a.png"]);
            sandbox.read("a.png")
        });
        assert!(frames[0] == frames[1]);
    }
}
