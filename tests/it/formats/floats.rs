use super::split;
use crate::{outputs_support::picture, support::Sandbox};
use exr::prelude::{Vec2, read_first_rgba_layer_from_file};

/// Smoke with a glow over it, and bloom.
const BLAST: &str = r##"
canvas = [40, 24]
duration = 0.2
background = "transparent"
post = { bloom = { threshold = 0.6, radius = 4 } }

[[layer]]
name = "smoke"
emit = { burst = 1 }
position = [14, 12]
speed = 0
draw = { shape = "disc", size = 16, color = "#504840", opacity = 0.7 }

[[layer]]
name = "glow"
emit = { burst = 3 }
position = [22, 12]
speed = 0
draw = { shape = "glow", size = 20, color = "#ff9030", blend = "add" }
"##;

fn render(sandbox: &Sandbox, rest: &str) {
    sandbox.ok(&split(&format!("render s.toml --frame 1 -o {rest}")));
}

fn sandbox_with(scene: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", scene);
    sandbox
}

fn deep(sandbox: &Sandbox, name: &str) -> image::ImageBuffer<image::Rgba<u16>, Vec<u16>> {
    assert_eq!(sandbox.read(name)[24], 16);
    image::load_from_memory(&sandbox.read(name)).unwrap().into_rgba16()
}

fn exr_pixel(sandbox: &Sandbox, name: &str, at: (usize, usize)) -> [f32; 4] {
    let keep = move |kept: &mut [f32; 4], Vec2(x, y), (r, g, b, a)| {
        if (x, y) == at {
            *kept = [r, g, b, a];
        }
    };
    let image = read_first_rgba_layer_from_file(sandbox.path(name), |_, _| [-1.0; 4], keep);
    image.unwrap().layer_data.channel_data.pixels
}

#[test]
fn additive_frames_are_within_two_levels_of_a_direct_render_on_any_backdrop() {
    let sandbox = sandbox_with(&format!("blend_space = 'srgb'\n{}", BLAST.replace("post =", "#")));
    render(&sandbox, "clear.png --additive");
    render(&sandbox, "sheet.png --additive --sheet");
    let clear = picture(&sandbox, "clear.png");
    assert!(picture(&sandbox, "sheet.png") == clear);
    assert!(clear[(25, 12)][0] > 100 && clear[(25, 12)][3] == 0, "{:?}", clear[(25, 12)]);
    for (color, level) in [("black", 0.0), ("gray", 128.0), ("white", 255.0)] {
        render(&sandbox, &format!("direct.png --set background={color}"));
        for (top, direct) in clear.pixels().zip(picture(&sandbox, "direct.png").pixels()) {
            for c in 0..3 {
                let blended = f64::from(top[c]) + level * (1.0 - f64::from(top[3]) / 255.0);
                assert!((blended.min(255.0) - f64::from(direct[c])).abs() <= 2.0, "on {color}");
            }
        }
    }
}

#[test]
fn sixteen_bits_round_to_the_eight_and_hold_what_lies_between() {
    let sandbox = sandbox_with(BLAST);
    for flags in [
        "--set=background=navy --set=post.tone=aces",
        "--premultiplied --trim --upscale=2",
        "--matte=teal --set=blend_space=srgb --set=post.exposure=0.7",
        "--additive",
    ] {
        render(&sandbox, &format!("8.png {flags}"));
        render(&sandbox, &format!("16.png --bit-depth 16 {flags}"));
        let (eight, sixteen) = (picture(&sandbox, "8.png"), deep(&sandbox, "16.png"));
        assert_eq!(eight.dimensions(), sixteen.dimensions());
        // At eight bits the colour, the alpha and then their mix with a matte are each rounded.
        for (&low, &high) in eight.iter().zip(sixteen.iter()) {
            assert!((f64::from(high) / 257.0 - f64::from(low)).abs() <= 1.5, "{flags}");
        }
        let levels = std::collections::BTreeSet::from_iter(sixteen.iter());
        assert!(levels.len() > 256, "{flags}: {}", levels.len());
    }
}

#[test]
fn straight_alpha_at_sixteen_bits_is_the_colour_and_the_opacity_of_the_scene() {
    let sandbox = sandbox_with(&format!("blend_space = 'srgb'\n{}", BLAST.replace("post =", "#")));
    render(&sandbox, "x.png --bit-depth 16");
    let wanted = [0x5050, 0x4848, 0x4040, 45_875];
    let found = deep(&sandbox, "x.png")[(9, 12)].0;
    assert!(
        found.iter().zip(wanted).all(|(found, wanted)| found.abs_diff(wanted) <= 40),
        "{found:?}"
    );
}

#[test]
fn an_exr_holds_the_sum_of_the_light_with_no_tone_curve_and_no_alpha_for_it() {
    let sandbox = sandbox_with(
        "canvas = [20, 20]\nbackground = 'transparent'\npost = { exposure = 2, tone = 'aces' }\n\
         [[layer]]\nname = 'a'\nemit = { burst = 3 }\nspeed = 0\n\
         draw = { shape = 'disc', size = 10, color = '#ff8000', blend = 'add' }",
    );
    render(&sandbox, "x.exr");
    let [r, g, b, a] = exr_pixel(&sandbox, "x.exr", (10, 10));
    // Level 128 of sRGB is 0.21586 of white.
    assert!([r, b, a] == [6.0, 0.0, 0.0] && (g - 6.0 * 0.21586).abs() < 0.002, "{r} {g} {b} {a}");
    render(&sandbox, "x.exr --set background=white");
    assert_eq!(exr_pixel(&sandbox, "x.exr", (0, 0)), [2.0, 2.0, 2.0, 1.0]);
}

#[test]
fn what_cannot_have_more_than_eight_bits_is_refused() {
    let sandbox = sandbox_with(BLAST);
    for (rest, words) in [
        ("x.gif --bit-depth 16", "--bit-depth has no effect"),
        ("x.png --bit-depth 12", "8 or 16"),
        ("x.exr --palette red,blue", "--palette"),
        ("x.png --bit-depth 16 --pass normal", "--pass"),
        ("x.gif --additive", "--additive has no effect"),
    ] {
        let said = sandbox.fails(&split(&format!("render s.toml --frame 0 -o {rest}")));
        assert!(said.contains(words), "{said}");
    }
}
