//! Filters against closed forms, and against themselves at other places, scales and thread counts.

use crate::{
    groups::{CLEAR, gap, one, pixel, render, scaled},
    support::Sandbox,
};
use sparkreel::Frame;
use std::f64::consts::SQRT_2;

/// Each pixel's centre, and its channels from 0 to 1.
fn pixels(frame: &Frame) -> impl Iterator<Item = ([f64; 2], [f64; 4])> {
    (0..frame.height()).flat_map(move |y| {
        (0..frame.width()).map(move |x| {
            let levels = pixel(frame, x, y).map(|level| f64::from(level) / 255.0);
            ([x, y].map(|at| f64::from(at) + 0.5), levels)
        })
    })
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

/// Where four tiles meet, nearly.
const CORNER: [f64; 2] = [127.3, 64.6];

fn at_corner(draw: &str, filter: &str) -> Frame {
    let layer =
        one("a", &format!("position = {CORNER:?}\ndraw = {{ {draw} }}\nfilter = [{filter}]"));
    render(&format!("canvas = [200, 130]\n{CLEAR}{layer}"))
}

/// Checks that the alpha is that of a smooth disc at the corner, to within `slack` of a pixel.
#[track_caller]
fn assert_disc(frame: &Frame, radius: f64, slack: f64) {
    let mut area = 0.0;
    for (place, [.., alpha]) in pixels(frame) {
        let expected = (radius - distance(place, CORNER) + 0.5).clamp(0.0, 1.0);
        assert!(
            (alpha - expected).abs() <= slack,
            "{radius} at {place:?}: {alpha}, not {expected}"
        );
        area += alpha;
    }
    let measured = (area / std::f64::consts::PI).sqrt();
    assert!((measured - radius).abs() < 0.1, "the radius is {measured}, not {radius}");
}

#[test]
fn an_outline_is_round_and_as_wide_as_it_says() {
    for width in [1.0, 2.0, 3.5, 12.0, 40.0] {
        let frame = at_corner(
            "size = 30",
            &format!("{{ type = 'outline', width = {width}, color = 'red' }}"),
        );
        assert_disc(&frame, 15.0 + width, 0.3);
        for (place, [_, green, _, alpha]) in pixels(&frame) {
            let inside = (15.5 - distance(place, CORNER)).clamp(0.0, 1.0);
            assert!((green * alpha - inside).abs() < 0.03, "{width} at {place:?}");
        }
    }
}

#[test]
fn an_outline_does_not_show_through_its_shape() {
    let frame =
        at_corner("size = 30, opacity = 0.8", "{ type = 'outline', width = 4, color = 'red' }");
    assert_eq!([pixel(&frame, 127, 64), pixel(&frame, 139, 64)], [[255, 255, 255, 204]; 2]);
    assert_eq!(pixel(&frame, 144, 64), [255, 0, 0, 255]);
}

#[test]
fn a_snapped_outline_is_exactly_one_pixel() {
    for (width, fills_corners) in [(1.0, false), (1.5, true)] {
        let filter =
            format!("filter = {{ type = 'outline', width = {width}, color = 'red', snap = true }}");
        let layer = one("a", &format!("draw = {{ shape = 'square', size = 6 }}\n{filter}"));
        for ([x, y], color) in pixels(&render(&format!("canvas = [32, 12]\n{CLEAR}{layer}"))) {
            let out = [x - 16.0, y - 6.0].map(|offset| (offset.abs() - 2.5).max(0.0) as u32);
            let expected = match out {
                [0, 0] => [1.0; 4],
                [0, 1] | [1, 0] => [1.0, 0.0, 0.0, 1.0],
                [1, 1] if fills_corners => [1.0, 0.0, 0.0, 1.0],
                _ => [0.0; 4],
            };
            assert_eq!(color, expected, "{width} at {x}, {y}");
        }
    }
}

/// The share of a Gaussian about `at` that is within `half` of `middle`.
fn share(at: f64, middle: f64, half: f64, deviation: f64) -> f64 {
    let below = |edge: f64| libm::erf((edge - at) / deviation / SQRT_2) / 2.0;
    below(middle + half) - below(middle - half)
}

#[test]
fn a_blurred_square_is_a_product_of_error_functions() {
    let draw = "position = [127, 65]\ndraw = { shape = 'square', size = 40 }";
    for radius in [1.5, 2.5, 2.6, 4.0, 5.5, 9.0, 15.0] {
        let layer = one("a", &format!("{draw}\nfilter = {{ type = 'blur', radius = {radius} }}"));
        for ([x, y], [.., alpha]) in
            pixels(&render(&format!("canvas = [221, 135]\n{CLEAR}{layer}")))
        {
            let expected = share(x, 127.0, 20.0, radius) * share(y, 65.0, 20.0, radius);
            assert!(
                (alpha - expected).abs() < 0.012,
                "{radius} at {x}, {y}: {alpha}, not {expected}"
            );
        }
    }
}

#[test]
fn a_blur_of_any_radius_leaves_a_plain_frame_plain() {
    for (canvas, radius) in [("[37, 21]", 2), ("[37, 21]", 4096), ("[1, 1]", 9), ("[130, 3]", 20)] {
        let scene = format!(
            "canvas = {canvas}\nbackground = '#4080c0'\npost.filter = {{ type = 'blur', radius = {radius} }}"
        );
        assert!(
            render(&scene).rgba().chunks(4).all(|pixel| pixel == [64, 128, 192, 255]),
            "{radius}"
        );
    }
}

#[test]
fn a_shadow_is_the_blurred_shape_moved_and_behind() {
    let filter = "filter = { type = 'shadow', offset = [30, -8], radius = 3, color = '#ff000080' }";
    let layer = one(
        "a",
        &format!("position = [100, 60]\ndraw = {{ shape = 'square', size = 40 }}\n{filter}"),
    );
    for ([x, y], [.., alpha]) in pixels(&render(&format!("canvas = [180, 100]\n{CLEAR}{layer}"))) {
        let shadow = 0.5 * share(x, 130.0, 20.0, 3.0) * share(y, 52.0, 20.0, 3.0);
        let is_covered = (x - 100.0).abs().max((y - 60.0).abs()) < 20.0;
        assert!((alpha - if is_covered { 1.0 } else { shadow }).abs() < 0.012, "at {x}, {y}");
    }
}

/// Falls from 1 at the corner to 0 at 50 px from it.
const CONE: &str = "'=1 - distance(position, [127.3, 64.6]) / 50'";

#[test]
fn thresholds_bands_and_dissolves_cut_smoothly_at_their_levels() {
    let cut = |keys: &str| at_corner("size = 110", &format!("{{ {keys}, by = {CONE} }}"));
    assert_disc(&cut("type = 'threshold', level = 0.3"), 35.0, 0.03);
    let bands = cut("type = 'bands', colors = ['red', 'lime', 'blue']");
    assert_disc(&bands, 37.5, 0.03);
    let along = |frame: &Frame, offsets: [u32; 3]| offsets.map(|x| pixel(frame, 127 + x, 64));
    assert_eq!(along(&bands, [26, 23, 11]), [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]);
    let burnt = cut("type = 'dissolve', amount = 0.4, edge = 0.2, color = 'red'");
    assert_disc(&burnt, 30.0, 0.03);
    assert_eq!(along(&burnt, [28, 21, 18]), [[255, 0, 0, 255], [255, 0, 0, 255], [255; 4]]);
    assert!(
        pixels(&cut("type = 'threshold', snap = true"))
            .all(|(place, [.., alpha])| { alpha == f64::from(distance(place, CORNER) <= 25.0) })
    );
}

#[test]
fn a_threshold_keeps_a_crisp_shape_and_its_colour() {
    let frame = at_corner(
        "size = 30, color = '#4080c0', opacity = 0.6",
        "{ type = 'threshold', level = 0.3 }",
    );
    assert_disc(&frame, 15.0, 0.15);
    assert_eq!(pixel(&frame, 127, 64), [64, 128, 192, 255]);
}

#[test]
fn a_dissolve_takes_more_as_its_amount_rises() {
    let left = [0.0, 0.25, 0.5, 0.75, 1.0].map(|amount| {
        let frame = at_corner(
            "shape = 'square', size = 100",
            &format!("{{ type = 'dissolve', size = 6, amount = {amount} }}"),
        );
        pixels(&frame).map(|(_, [.., alpha])| alpha).sum::<f64>() / 1e4
    });
    let near = |left: f64, expected: f64| (left - expected).abs() < 0.12;
    assert!(
        left[0] > 0.999
            && near(left[1], 0.75)
            && near(left[2], 0.5)
            && near(left[3], 0.25)
            && left[4] == 0.0,
        "{left:?}"
    );
}

#[test]
fn shade_falls_on_the_side_away_from_the_light_and_keeps_the_shape() {
    let shaded = |keys: &str| {
        let filter =
            format!("{{ type = 'shade', angle = 180, depth = 9, color = 'black', {keys} }}");
        at_corner("shape = 'square', size = 80, color = '#808080'", &filter)
    };
    let reds = |frame: &Frame| [89, 127, 156, 160, 165].map(|x| pixel(frame, x, 64)[0]);
    assert_eq!(reds(&shaded("tones = 2")), [128, 128, 128, 0, 0]);
    assert_eq!(reds(&shaded("tones = 3, highlight = 'white'")), [255, 128, 128, 0, 0]);
    let (smooth, plain) =
        (shaded("highlight = 'white'"), at_corner("shape = 'square', size = 80", ""));
    // The slope of a blurred edge is the Gaussian itself.
    for x in 140..166 {
        let deviations = (CORNER[0] + 40.0 - f64::from(x) - 0.5) / 6.0;
        let expected = 128.0 * (1.0 - libm::exp(-deviations * deviations / 2.0));
        assert!((f64::from(pixel(&smooth, x, 64)[0]) - expected).abs() < 5.0, "at {x}");
    }
    assert!(pixels(&smooth).zip(pixels(&plain)).all(|(a, b)| (a.1[3] - b.1[3]).abs() < 0.005));
}

#[test]
fn a_ripple_pushes_outward_by_its_amount() {
    let filter = format!(
        "{{ type = 'ripple', position = {CORNER:?}, radius = 36, width = 60, amount = 6 }}"
    );
    assert_disc(&at_corner("size = 60", &filter), 36.0, 0.3);
}

#[test]
fn a_distortion_moves_no_pixel_further_than_its_amount() {
    let frame =
        at_corner("shape = 'square', size = 60", "{ type = 'distort', amount = 5, size = 9 }");
    let mut moved = 0;
    for ([x, y], [.., alpha]) in pixels(&frame) {
        let out = (x - CORNER[0]).abs().max((y - CORNER[1]).abs()) - 30.0;
        assert!(out.abs() < 6.0 || alpha == f64::from(out < 0.0), "at {x}, {y}");
        moved += u32::from(out > 1.5 && alpha > 0.5);
    }
    assert!(moved > 20, "{moved}");
}

#[test]
fn a_formula_reads_the_pixel_its_place_its_density_and_the_input() {
    let scene = |top: &str, color: &str| {
        let layers = [("a", 20, "normal"), ("b", 24, "add")].map(|(name, x, blend)| {
            let draw = format!(
                "shape = 'square', size = 16, color = '#4080c0', opacity = 0.6, blend = '{blend}'"
            );
            one(name, &format!("group = 'g'\nposition = [{x}, 16]\ndraw = {{ {draw} }}"))
        });
        let filter = if color.is_empty() {
            "[]".into()
        } else {
            format!("{{ type = 'formula', color = '={color}' }}")
        };
        format!("canvas = [160, 80]\n{top}\ngroup.g.filter = {filter}{}", layers.concat())
    };
    for top in [CLEAR, "background = 'transparent'"] {
        let plain = render(&scene(top, ""));
        assert!(gap(&plain, &render(&scene(top, "pixel"))) <= 1, "{top}");
        let shown = render(&scene(top, "color(pixel.a, pixel.g, density / 2)"));
        for x in [14, 20, 30] {
            assert!(pixel(&shown, x, 16)[0].abs_diff(pixel(&plain, x, 16)[3]) <= 1, "{top} at {x}");
        }
        assert_eq!(pixel(&shown, 14, 16)[1], 128);
        assert!(pixel(&shown, 14, 16)[2].abs_diff(77) <= 1 && pixel(&shown, 20, 16)[2] == 153);
        assert_eq!(pixel(&shown, 150, 70), [0, 0, 0, 255]);
        let moved = render(&scene(top, "sample([x - 120, y - 50])"));
        let seen = [pixel(&moved, 134, 66), pixel(&plain, 14, 16)];
        assert!((0..4).all(|i| seen[0][i].abs_diff(seen[1][i]) <= 1), "{seen:?}");
    }
    let places = scaled(&scene(CLEAR, "color(x / 255, y / 255, 0)"), 2.0, 0);
    assert_eq!(pixel(&places, 280, 140), [140, 70, 0, 255]);
}

#[test]
fn a_group_within_a_group_adds_its_opacity_to_the_density_whatever_its_blend() {
    for blend in ["normal", "add", "screen"] {
        let draw =
            format!("draw = {{ shape = 'square', size = 16, opacity = 0.6, blend = '{blend}' }}");
        let inner =
            one("a", &format!("group = 'g'\nfilter = {{ type = 'blur', radius = 1 }}\n{draw}"));
        let outer = "group.g.filter = { type = 'formula', color = '=color(density / 2, 0, 0)' }";
        let layers = inner + &one("b", &format!("group = 'g'\n{draw}"));
        let frame = render(&format!("canvas = [40, 40]\n{CLEAR}\n{outer}{layers}"));
        assert_eq!(pixel(&frame, 20, 20), [153, 0, 0, 255], "{blend}");
    }
}

/// Every filter that has no noise.
const STEADY: &str =
    "{ type = 'blur', radius = 2 }, { type = 'threshold', by = '=density', level = 0.3 },
    { type = 'shade', tones = 3, depth = 6 }, { type = 'outline', width = 3, color = 'navy' },
    { type = 'shadow', offset = [5, 7], radius = 6, color = 'gold' }";

fn blobs(position: [u32; 2], filters: &str) -> String {
    format!(
        "canvas = [200, 136]\nbackground = '#888'\nblend_space = 'srgb'\nfps = 4\nduration = 1\nseamless = true\n\
         [[layer]]\nname = 'a'\nemit.burst = 7\nposition = {position:?}\narea = {{ shape = 'disc', size = 40 }}\n\
         draw = {{ shape = 'glow', size = 36, color = 'tomato' }}\nfilter = [{filters}]\n"
    )
}

#[test]
fn filters_give_the_same_pixels_across_tile_edges_as_elsewhere() {
    // The move is a whole number of the blurs' halved pixels.
    let (a, b) = (render(&blobs([64, 56], STEADY)), render(&blobs([124, 68], STEADY)));
    assert!(pixels(&a).filter(|(_, color)| color[0] < 0.1).count() > 300);
    for (x, y) in (0..140).flat_map(|x| (0..124).map(move |y| (x, y))) {
        let (here, there) = (pixel(&a, x, y), pixel(&b, x + 60, y + 12));
        assert!((0..3).all(|i| here[i].abs_diff(there[i]) <= 1), "at {x}, {y}: {here:?} {there:?}");
    }
}

const MOVING: &str = "{ type = 'distort', velocity = [0, -30], rate = 1.3 },
    { type = 'dissolve', amount = 0.4, color = 'yellow', velocity = [17, 0] },
    { type = 'ripple', radius = '=20 + 10 * sin(tau * phase)', amount = 3 },
    { type = 'formula', color = '=pixel * color(1, 0.7 + 0.3 * loop_noise(position / 20), 1)' }";

#[test]
fn twice_the_scale_gives_the_same_picture() {
    for filters in [STEADY, MOVING] {
        let scene = blobs([100, 64], filters);
        let (small, large) = (scaled(&scene, 1.0, 1), scaled(&scene, 2.0, 1));
        let errors = pixels(&small).map(|([x, y], color)| {
            let four =
                [0, 1, 2, 3].map(|i| pixel(&large, 2 * x as u32 + i % 2, 2 * y as u32 + i / 2));
            let mean = |i: usize| four.iter().map(|all| f64::from(all[i])).sum::<f64>() / 1020.0;
            (0..3).map(|i| (mean(i) - color[i]).abs()).fold(0.0, f64::max)
        });
        // An edge that moved by a pixel would be wrong by a half or more.
        let (most, sum) =
            errors.fold((0.0, 0.0), |(most, sum), error| (error.max(most), sum + error));
        assert!(most < 0.3 && sum / 27_200.0 < 0.003, "{most} and {sum} for {filters}");
        assert!(gap(&small, &scaled(&blobs([100, 64], ""), 1.0, 1)) > 60);
    }
}

#[test]
fn a_loop_of_moving_noise_repeats_exactly_and_has_no_jump() {
    let scene = blobs([100, 64], MOVING).replace("fps = 4", "fps = 1000");
    let [first, middle, last] = [0, 500, 999].map(|frame| scaled(&scene, 0.5, frame));
    assert!(first == scaled(&format!("prewarm = 0.5\n{scene}"), 0.5, 500));
    assert!(gap(&first, &last) < 16 && gap(&first, &middle) > 60);
}

#[test]
fn filters_give_the_same_bits_on_any_thread_count() {
    let sandbox = Sandbox::new();
    // The crowd makes several threads split the tiles that the group is laid on.
    let crowd = "[[layer]]\nname = 'crowd'\nemit.burst = 5000\narea = { shape = 'disc', size = 30 }\ndraw.size = 1";
    sandbox.write("s.toml", blobs([124, 68], &format!("{STEADY}, {MOVING}")) + crowd);
    let render = |threads| {
        sandbox.ok(&["render", "s.toml", "--frames", "..2", "--threads", threads, "-o", "-"]).stdout
    };
    assert!(render("1") == render("5"));
}

#[test]
fn a_cut_by_place_or_colour_keeps_the_smooth_edge_of_what_was_drawn() {
    for filter in [
        "{ type = 'bands', by = '=y / height', levels = [0, 0.5], colors = ['red', 'white'] }",
        "{ type = 'threshold', by = '=pixel.r' }",
    ] {
        assert_disc(&at_corner("size = 40", filter), 20.0, 0.25);
        // A blur of s moves the half level of a disc inward by s² / 2r.
        let blurred = format!("{{ type = 'blur', radius = 2 }}, {filter}");
        assert_disc(&at_corner("size = 40", &blurred), 19.9, 0.25);
    }
}
