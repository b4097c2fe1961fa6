//! Groups, masks and erasing, against the arithmetic of blending and against scenes with no group.

use crate::support::{Sandbox, is_drawn_on};
use sparkreel::{Frame, Renderer, Scene};

/// Blending in sRGB values makes a pixel's alpha its coverage.
pub const CLEAR: &str = "background = 'transparent'\nblend_space = 'srgb'\n";

/// A layer of one particle that is always there.
pub fn one(name: &str, keys: &str) -> String {
    format!("\n[[layer]]\nname = '{name}'\nemit.burst = 1\nlife = 4\n{keys}\n")
}

/// A square of 20 px, whose middle is at this x and at y = 16.
fn square(name: &str, x: u32, color: &str, keys: &str) -> String {
    let draw = format!("draw.shape = 'square'\ndraw.size = 20\ndraw.color = '{color}'");
    one(name, &format!("position = [{x}, 16]\n{draw}\n{keys}"))
}

pub fn scaled(text: &str, scale: f64, frame: u32) -> Frame {
    Renderer::new(&Scene::parse("scene", text).unwrap(), scale).unwrap().frame(frame).unwrap()
}

pub fn render(text: &str) -> Frame {
    scaled(text, 1.0, 0)
}

pub fn pixel(frame: &Frame, x: u32, y: u32) -> [u8; 4] {
    frame.rgba().as_chunks().0[(y * frame.width() + x) as usize]
}

/// The most that any channel differs.
pub fn gap(a: &Frame, b: &Frame) -> u8 {
    assert!(is_drawn_on(a.rgba()));
    a.rgba().iter().zip(b.rgba()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// Along the middle row of a 64 by 32 canvas on blue.
#[track_caller]
fn assert_row(keys: &str, expected: &[(u32, [u8; 3])]) {
    let frame =
        render(&format!("canvas = [64, 32]\nblend_space = 'srgb'\nbackground = '#00f'\n{keys}"));
    for &(x, color) in expected {
        let seen = pixel(&frame, x, 16);
        assert!((0..3).all(|i| seen[i].abs_diff(color[i]) <= 1), "at {x}: {seen:?}, not {color:?}");
    }
}

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

#[test]
fn a_group_with_no_filter_shows_what_its_layers_would() {
    let layer = |name: &str, draw: &str, keys: &str| {
        format!(
            "[[layer]]\nname = '{name}'\nemit.burst = 12\narea = {{ shape = 'rect', size = [140, 70, 40] }}\n\
             draw = {{ size = 24, color = {{ min = 'red', max = 'cyan' }}, opacity = 0.7, {draw} }}\n{keys}\n"
        )
    };
    let tops = [
        "",
        "background = { gradient = ['navy', 'gray'] }",
        "post.bloom = {}",
        "camera = {}",
        "post.motion_blur.samples = 2",
    ];
    for top in tops {
        let scene = |groups: &str, keys: &str| {
            let (a, b) = (layer("a", "shape = 'star'", keys), layer("b", "blend = 'add'", keys));
            render(&format!("canvas = [141, 70]\n{top}\n{groups}\n{a}{b}"))
        };
        let plain = scene("", "");
        assert!(gap(&plain, &scene("group.g = {}", "group = 'g'")) <= 1, "{top}");
        assert!(
            gap(&plain, &scene("group = { g.group = 'h', h = {} }", "group = 'g'")) <= 1,
            "{top}"
        );
        assert!(
            gap(&plain, &scene("post.filter = { type = 'blur', radius = 0 }", "")) <= 1,
            "{top}"
        );
    }
}

#[test]
fn a_group_fades_as_one_and_stands_where_its_first_layer_does() {
    let layers = [
        square("a", 20, "red", "group = 'g'"),
        square("between", 44, "white", ""),
        square("b", 30, "lime", "group = 'g'"),
    ];
    let expected = [(15, [128, 0, 128]), (25, [0, 128, 128]), (37, [255; 3])];
    for opacity in ["0.5", "'=0.5 + time'"] {
        assert_row(&format!("group.g.opacity = {opacity}\n{}", layers.concat()), &expected);
    }
}

#[test]
fn a_group_and_a_filtered_layer_blend_as_a_layer_would() {
    let under = square("under", 20, "#808080", "");
    let expected = [
        ("normal", [192, 96, 64]),
        ("add", [255, 160, 128]),
        ("screen", [192, 144, 128]),
        ("multiply", [128, 80, 64]),
        ("erase", [64, 64, 192]),
    ];
    for (blend, color) in expected {
        let over = |keys: &str| square("over", 20, "#ff400080", keys);
        let own = format!("draw.blend = '{blend}'");
        assert_row(&format!("{under}{}", over(&own)), &[(20, color), (50, BLUE)]);
        let filtered = over(&format!("{own}\nfilter = {{ type = 'blur', radius = 1 }}"));
        assert_row(&format!("{under}{filtered}"), &[(20, color), (50, BLUE)]);
        let grouped = format!("group.g.blend = '{blend}'\n{under}{}", over("group = 'g'"));
        assert_row(&grouped, &[(20, color), (50, BLUE)]);
    }
}

#[test]
fn erasing_stops_at_its_group_and_spares_later_layers() {
    let layers = [
        square("under", 20, "lime", ""),
        square("a", 20, "red", "group = 'g'"),
        square("hole", 30, "white", "group = 'g'\ndraw.blend = 'erase'"),
        square("later", 44, "red", "group = 'g'"),
    ];
    let expected = [(15, RED), (25, GREEN), (32, BLUE), (37, RED)];
    assert_row(&format!("group.g = {{}}\n{}", layers.concat()), &expected);
}

#[test]
fn a_mask_is_a_layer_or_a_group_seen_or_not() {
    let shape = |keys: &str| square("shape", 20, "red", keys);
    let hidden = |keys: &str| square("m", 30, "black", &format!("visible = false\n{keys}"));
    let cut = [(15, BLUE), (25, RED), (35, BLUE)];
    assert_row(&(shape("mask = 'm'") + &hidden("")), &cut);
    assert_row(&format!("group.g.mask = 'm'\n{}{}", shape("group = 'g'"), hidden("")), &cut);
    let half = format!("group.g.opacity = 0.5\n{}{}", shape("mask = 'g'"), hidden("group = 'g'"));
    assert_row(&half, &[(15, BLUE), (25, [128, 0, 128]), (35, BLUE)]);
    let seen = square("m", 30, "lime", "") + &shape("mask = 'm'");
    assert_row(&seen, &[(15, BLUE), (25, RED), (35, GREEN)]);
    let widened = shape("mask = 'm'") + &hidden("filter = { type = 'outline', width = 4 }");
    assert_row(&widened, &[(15, BLUE), (17, RED), (35, BLUE)]);
}

#[test]
fn under_a_camera_a_group_is_flat_and_sorts_within_itself() {
    let at = |name, x: u32, z: i32, color, keys| {
        square(name, x, color, keys).replace(", 16]", &format!(", 16, {z}]"))
    };
    let layers = [
        at("near", 20, -2, "red", "group = 'g'"),
        at("far", 30, 2, "lime", "group = 'g'"),
        at("farthest", 44, 9, "white", ""),
    ];
    let keys = format!("camera = {{}}\ngroup.g = {{}}\n{}", layers.concat());
    assert_row(&keys, &[(25, RED), (32, GREEN), (37, [255; 3])]);
}

#[test]
fn mistakes_in_groups_and_filters_are_named() {
    let chain = |key: &str, count: usize| -> String {
        (0..count).map(|n| format!("group.g{n}.{key} = 'g{}'\n", n + 1)).collect::<String>()
            + &format!("group.g{count} = {{}}\n{}", one("a", "group = 'g0'"))
    };
    // Each group has two layers that the next one masks.
    let doubling: String = (0..14)
        .map(|n| one(&format!("a{n}"), &format!("group = 'g{}'\nmask = 'g{}'", n / 2, n / 2 + 1)))
        .chain((0..14).map(|n| {
            one(&format!("b{n}"), &format!("group = 'g{}'\nmask = 'g{}'", n / 2, n / 2 + 1))
        }))
        .chain((0..8).map(|n| format!("[group.g{n}]\n")))
        .collect();
    let filter = |keys: &str| one("a", &format!("filter = {{ {keys} }}"));
    let cases = [
        (
            format!("group.goo = {{}}{}", one("a", "group = 'go'")),
            "no group `go`; did you mean `goo`",
        ),
        (one("a", "group = 'goo'"), "declare it with `[group.goo]`"),
        (filter("type = 'bands', levels = [0.8, 0.2], colors = ['red', 'tan']"), "must rise"),
        (one("a", "mask = 'b'"), "no layer or group `b`"),
        (format!("group.a = {{}}{}", one("a", "")), "both named `a`"),
        ("group = { g.group = 'h', h.group = 'g' }".into(), "`group` makes a cycle: g, h, g"),
        (one("a", "mask = 'a'"), "`mask` makes a cycle: a, a"),
        (format!("group.g = {{}}{}", one("a", "group = 'g'\nmask = 'g'")), "cycle: g, a, g"),
        (chain("group", 16), "limit of 16"),
        (chain("mask", 16), "limit of 16"),
        (doubling, "limit of 1000 groups"),
        (format!("post.filter = [{}]", "{ type = 'blur' },".repeat(33)), "limit of 32 filters"),
        (filter("type = 'blur', radius = '=pixel.a'"), "only in a filter's formula for each pixel"),
        (one("a", "draw.color = '=sample(position)'"), "only in a filter's formula for each pixel"),
        (filter("type = 'formula', color = '=sample(x)'"), "takes a vector"),
        (filter("type = 'threshold', by = '=age'"), "no particle"),
        (filter("type = 'bands'"), "from 1 to 32 `colors`"),
        (filter("type = 'bands', colors = ['red', 'blue'], levels = 1"), "a level for each colour"),
        (filter("type = 'shade', snap = true"), "without `tones`"),
    ];
    let sandbox = Sandbox::new();
    for (scene, words) in cases {
        sandbox.write("s.toml", scene);
        let message = sandbox.fails(&["check", "s.toml"]);
        assert!(message.contains(words) && message.contains("s.toml:"), "{words}: {message}");
    }
    sandbox.write("s.toml", chain("group", 15));
    sandbox.ok(&["check", "s.toml"]);
    sandbox.write("s.toml", format!("group.g = {{}}{}", one("a", "")));
    assert!(sandbox.ok(&["check", "s.toml"]).stderr.contains("`group.g` has no effect"));
}
