use super::{played, split};
use crate::outputs_support::*;
use image::RgbaImage;

/// A soft blob of many colours that drifts by odd steps, and rests for a frame.
fn sticker(n: u32, x: u32, y: u32) -> [u8; 4] {
    let n = n - u32::from(n == 2);
    let [r, g, b, _] = smoke(n, 2 * x, 2 * y);
    match (400.0 * glow([x, y], [17 + n, 16 + 3 * n], 15.0)) as u8 {
        0 => CLEAR,
        alpha => [r, g, b, alpha],
    }
}

fn on_black(frames: &[RgbaImage]) -> Vec<RgbaImage> {
    let mut frames = frames.to_vec();
    for pixel in frames.iter_mut().flat_map(|frame| frame.pixels_mut()) {
        let [r, g, b, alpha] = pixel.0.map(u32::from);
        pixel.0 = [r * alpha / 255, g * alpha / 255, b * alpha / 255, alpha].map(|it| it as u8);
    }
    frames
}

#[test]
fn a_webp_has_every_pixel_the_clips_duration_and_the_total_of_plays() {
    let (sandbox, frames) = clip([41, 45], 6, sticker);
    encode(&sandbox, "x.webp --fps 30 --plays 3");
    assert!(played(&sandbox, "x.webp") == (frames, vec![33, 34, 33, 33, 34, 33]));
    assert_eq!(sandbox.read("x.webp")[42..44], [3, 0]);

    assert!(encode(&sandbox, "x.webp --fps 120").contains("left out"));
    assert_eq!(played(&sandbox, "x.webp").1, [17, 16, 17]);
}

#[test]
fn one_frame_or_a_pattern_gives_stills() {
    let (sandbox, frames) = clip([41, 45], 2, sticker);
    encode(&sandbox, "x.webp --frames 1..");
    encode(&sandbox, "f_%02d.webp");
    for (name, n) in [("x.webp", 1), ("f_00.webp", 0), ("f_01.webp", 1)] {
        assert_eq!(&sandbox.read(name)[12..16], b"VP8L");
        assert!(picture(&sandbox, name) == frames[n]);
    }
}

#[test]
fn a_lower_quality_is_smaller_and_keeps_what_is_clear_or_opaque() {
    let (sandbox, frames) = clip([41, 45], 3, sticker);
    encode(&sandbox, "x.webp");
    let mut larger = sandbox.read("x.webp").len();
    for (quality, least) in [(95, 46.0), (80, 42.0), (50, 32.0), (1, 18.0)] {
        encode(&sandbox, &format!("x.webp --quality {quality}"));
        let (size, shown) = (sandbox.read("x.webp").len(), played(&sandbox, "x.webp").0);
        let score = psnr(&on_black(&shown), &on_black(&frames));
        assert!(size < larger && score >= least, "{quality}: {size} bytes, {score} dB");
        for (shown, true_one) in
            shown.iter().zip(&frames).flat_map(|(a, b)| a.pixels().zip(b.pixels()))
        {
            assert!(!matches!(true_one[3], 0 | 255) || shown[3] == true_one[3]);
        }
        larger = size;
    }
}

#[test]
fn a_size_limit_is_met_or_leaves_no_file() {
    let (sandbox, _) = clip([41, 45], 3, sticker);
    encode(&sandbox, "whole.webp");
    encode(&sandbox, "x.webp --max-size 1MB");
    assert_eq!(sandbox.read("x.webp"), sandbox.read("whole.webp"));
    let most = sandbox.read("whole.webp").len() / 3;
    assert!(encode(&sandbox, &format!("x.webp --max-size {most}")).contains("best found"));
    assert!((most * 8 / 10..=most).contains(&sandbox.read("x.webp").len()));
    assert!(refusal(&sandbox, "none.webp --max-size 100").contains("even at --quality 1"));
    assert_eq!(sandbox.list("."), ["in", "whole.webp", "x.webp"]);
}

#[test]
fn resuming_draws_again_only_a_frame_that_was_cut_short() {
    let sandbox = crate::support::Sandbox::new();
    for end in ["webp", "exr"] {
        let line = format!("render drizzle --scale 0.1 --frames 0..3 -o f%d.{end} --resume --json");
        sandbox.ok(&split(&line));
        let (name, whole) = (format!("f1.{end}"), sandbox.read(&format!("f1.{end}")));
        sandbox.write(&name, &whole[..whole.len() - 1]);
        let summary: serde_json::Value =
            serde_json::from_str(&sandbox.ok(&split(&line)).text()).unwrap();
        assert_eq!((&summary["frames"], sandbox.read(&name)), (&1.into(), whole));
    }
}
