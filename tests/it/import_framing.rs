//! The canvas, zoom and background that an effect is given, and the advice about them.

use crate::{
    import::{SPRAY, raw_frames},
    import_designer::{frame, middle, pex, picture, plist, with_effect},
};
use image::ImageFormat;

#[test]
fn the_canvas_fits_the_effect_closely_and_the_clip_outlasts_it() {
    let sandbox = with_effect(plist(SPRAY));
    let (width, height) = frame(&sandbox, &[]).dimensions();
    let rows = sandbox.trace(&["effect", "--seed", "99"]);
    let margins =
        rows.iter().map(|row| [row.x, row.y, f64::from(width) - row.x, f64::from(height) - row.y]);
    let least = margins
        .fold([f64::MAX; 4], |least, next| [0, 1, 2, 3].map(|side| least[side].min(next[side])));
    assert!(least.iter().all(|margin| (7.0..20.0).contains(margin)), "{least:?}");
    assert_eq!(rows.len(), sandbox.trace(&["effect", "--seed", "99", "--duration", "5"]).len());
}

#[test]
fn an_effect_stays_in_the_middle_of_a_canvas_that_is_set() {
    let frame = frame(&with_effect(plist("")), &["--set", "canvas=[300, 200]"]);
    assert_eq!((frame.dimensions(), middle(&frame)), ((300, 200), [255; 4]));
}

#[test]
fn a_very_large_effect_is_zoomed_out_to_fit() {
    let sandbox =
        with_effect(pex("speed=2000 startParticleSize=40 finishParticleSize=40 maxParticles=3"));
    let frame = frame(&sandbox, &["--strict", "--frame", "49"]);
    assert!(frame.width() <= 1536);
    // The oldest particle has flown 3920 pixels, as far as any is seen to.
    assert_eq!(frame[(frame.width() - 26, frame.height() / 2)].0, [255; 4]);
}

/// The first `--set` that a message advises.
fn advice(said: &str) -> [&str; 2] {
    ["--set", said.split_once("--set ").unwrap().1.split_whitespace().next().unwrap()]
}

#[test]
fn the_advised_zoom_shows_all_of_a_large_effect_at_full_size() {
    let sandbox = with_effect(pex("speed=2000 maxParticles=3"));
    let said = sandbox.ok(&["check", "effect"]).stderr;
    let flags = [&advice(&said)[..], &["--strict"]].concat();
    assert_eq!(sandbox.ok(&[&["check", "effect"], &flags[..]].concat()).stderr, "");
    // One square of 10 pixels at the emitter, and later two, of which one is at the far end.
    for (number, squares) in [("0", 1), ("49", 2)] {
        let frame = frame(&sandbox, &[&flags[..], &["--frame", number]].concat());
        let light: u32 = frame.pixels().map(|pixel| u32::from(pixel[0])).sum();
        assert!((light / 255).abs_diff(100 * squares) <= 4, "{light}");
    }
    sandbox.ok(&[&["import", "effect"], &flags[..]].concat());
    let direct = raw_frames(&sandbox, &[&["effect", "--frame=49"], &flags[..]].concat());
    assert!(direct == raw_frames(&sandbox, &["effect.toml", "--frame=49"]));
}

#[test]
fn a_warning_goes_when_its_advice_is_followed() {
    let long = with_effect(pex("maxParticles=2 duration=130"));
    let said = long.fails(&["import", "effect", "--strict"]);
    long.ok(&[&["import", "effect", "--strict"], &advice(&said)[..]].concat());
    assert!(long.ok(&["check", "effect.toml"]).text().contains("3300 frames"));
    long.ok(&["check", "effect", "--strict", "--duration=3"]);

    let far = with_effect(pex("speed=5000 maxParticles=3"));
    for (canvas, code) in [("canvas=[1600,16]", 2), ("canvas=[4000,16]", 0)] {
        let ran = far.run(&["check", "effect", "--strict", "--set", canvas]);
        assert_eq!((ran.code, ran.stderr.contains("leave the canvas")), (code, code == 2));
    }
}

#[test]
fn a_blend_that_gives_squares_or_nothing_is_named() {
    let mut holed = image::RgbaImage::from_pixel(4, 4, image::Rgba([255; 4]));
    holed[(0, 0)].0 = [0; 4];
    for (source, destination, background, is_sound) in [
        (0, 0, "gray", false),
        (0, 1, "gray", false),
        (1, 0, "gray", false),
        (770, 770, "gray", false),
        (774, 1, "transparent", false),
        (774, 771, "transparent", false),
        (0, 769, "transparent", false),
        (774, 1, "black", false),
        (770, 1, "white", false),
        (774, 1, "gray", true),
        (0, 771, "transparent", true),
        (770, 1, "transparent", true),
        (772, 771, "transparent", true),
    ] {
        let sandbox = with_effect(plist(&format!(
            "maxParticles=1 startColorRed=0.5 blendFuncSource={source} \
             blendFuncDestination={destination}"
        )));
        holed.save(sandbox.path("dot.png")).unwrap();
        let background = format!("background={background}");
        let mut flags = vec!["--strict", "--set", &background];
        let said;
        if !is_sound {
            said = sandbox.fails(&[&["check", "effect"], &flags[..]].concat());
            assert!(said.contains(&format!("blend {source}/{destination}")), "{said}");
            flags.extend(advice(&said));
        }
        let frame = frame(&sandbox, &flags);
        assert_ne!(middle(&frame), frame[(0, 0)].0, "{source}/{destination} {flags:?}");
    }
}

#[test]
fn black_smoke_is_shown_on_grey() {
    let sandbox = with_effect(plist(""));
    sandbox.write("dot.png", picture(4, 4, [0, 0, 0, 255], ImageFormat::Png));
    let frame = frame(&sandbox, &[]);
    assert_eq!([frame[(0, 0)][0], middle(&frame)[0]], [128, 0]);
}
