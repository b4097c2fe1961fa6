//! `sparkreel diff`, on files that other encoders wrote.

use crate::{
    golden::{differs, json, says},
    support::Sandbox,
};
use flate2::{Compression, write::ZlibEncoder};
use image::{Rgba, RgbaImage};
use std::io::Write;

fn flat(sandbox: &Sandbox, name: &str, [width, height]: [u32; 2], color: [u8; 4]) {
    RgbaImage::from_pixel(width, height, Rgba(color)).save(sandbox.write(name, "")).unwrap();
}

/// A 2×2 PNG, put together here so that any kind can be made. `rows` begin with their filter bytes.
fn png(depth_type_interlace: [u8; 3], extra: &[(&str, &[u8])], rows: &[u8]) -> Vec<u8> {
    let [depth, color_type, interlace] = depth_type_interlace;
    let header = [0, 0, 0, 2, 0, 0, 0, 2, depth, color_type, 0, 0, interlace];
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
    zlib.write_all(rows).unwrap();
    let data = zlib.finish().unwrap();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, body) in
        [&[("IHDR", &header[..])], extra, &[("IDAT", &data), ("IEND", &[])]].concat()
    {
        let (mut crc, chunk) = (flate2::Crc::new(), [name.as_bytes(), body].concat());
        crc.update(&chunk);
        file.extend(
            [&(body.len() as u32).to_be_bytes()[..], &chunk, &crc.sum().to_be_bytes()].concat(),
        );
    }
    file
}

#[test]
fn every_encoding_of_one_picture_is_the_same_picture() {
    let sandbox = Sandbox::new();
    let greys = |width: usize| {
        [&[0][..], &vec![0; width], &vec![85; width], &[0], &vec![170; width], &vec![255; width]]
            .concat()
    };
    let palette: (&str, &[u8]) = ("PLTE", &[255, 255, 255, 170, 170, 170, 85, 85, 85, 0, 0, 0]);
    RgbaImage::from_fn(2, 2, |x, y| {
        let grey = (85 * (x + 2 * y)) as u8;
        Rgba([grey, grey, grey, 255])
    })
    .save(sandbox.path("plain.png"))
    .unwrap();
    for twin in [
        png([8, 0, 0], &[], &greys(1)),
        png([2, 0, 0], &[], &[0, 0b0001_0000, 0, 0b1011_0000]),
        png([16, 0, 0], &[], &greys(2)),
        png([8, 2, 0], &[], &greys(3)),
        png([16, 2, 0], &[], &greys(6)),
        png([8, 4, 0], &[], &[0, 0, 255, 85, 255, 0, 170, 255, 255, 255]),
        png([8, 3, 0], &[palette], &[0, 3, 2, 0, 1, 0]),
        png([8, 3, 0], &[palette, ("tRNS", &[255, 255])], &[0, 3, 2, 0, 1, 0]),
        png([8, 0, 1], &[], &[0, 0, 0, 85, 0, 170, 255]),
        png([8, 2, 0], &[("gAMA", &100_000u32.to_be_bytes())], &greys(3)),
        png([8, 2, 0], &[("sRGB", &[0])], &greys(3)),
        png([8, 2, 0], &[("iCCP", b"p\0\0\x78\x9c\x03\0\0\0\0\x01")], &greys(3)),
    ] {
        sandbox.write("twin.png", twin);
        sandbox.ok(&["diff", "plain.png", "twin.png"]);
    }
    sandbox.write("holed.png", png([8, 3, 0], &[palette, ("tRNS", &[0])], &[0, 3, 2, 0, 1, 0]));
    says(&differs(&sandbox, &["diff", "plain.png", "holed.png"]), &["1 pixel of 4", "(1, 1)"]);
}

#[test]
fn alpha_counts_and_the_colour_under_none_does_not() {
    let sandbox = Sandbox::new();
    for (name, color) in [
        ("white", [255; 4]),
        ("black", [0, 0, 0, 255]),
        ("clear", [0; 4]),
        ("hidden", [255, 255, 255, 0]),
    ] {
        flat(&sandbox, &format!("{name}.png"), [3, 3], color);
    }
    differs(&sandbox, &["diff", "white.png", "hidden.png", "--max-delta-e", "50"]);
    differs(&sandbox, &["diff", "black.png", "clear.png", "--max-delta-e", "50"]);
    sandbox.ok(&["diff", "clear.png", "hidden.png"]);
}

#[test]
fn any_other_size_is_a_difference_at_any_tolerance() {
    let sandbox = Sandbox::new();
    flat(&sandbox, "a.png", [8, 8], [9, 9, 9, 255]);
    for size @ [width, height] in [[1, 1], [8, 9], [9, 8], [4, 16]] {
        flat(&sandbox, "b.png", size, [9, 9, 9, 255]);
        for [a, b] in [["a.png", "b.png"], ["b.png", "a.png"]] {
            let said = differs(&sandbox, &["diff", a, b, "--max-pixels", "100%"]);
            says(&said, &["8x8", &format!("{width}x{height}")]);
        }
    }
}

#[test]
fn each_tolerance_allows_exactly_what_it_says() {
    let sandbox = Sandbox::new();
    flat(&sandbox, "a.png", [10, 10], [100, 100, 100, 255]);
    // 29 pixels are 3 levels lighter, which is 1.05 in Oklab's lightness.
    let grey = |x, y| if y * 10 + x < 29 { 103 } else { 100 };
    RgbaImage::from_fn(10, 10, |x, y| Rgba([grey(x, y), grey(x, y), grey(x, y), 255]))
        .save(sandbox.path("b.png"))
        .unwrap();
    for (flag, enough, too_little) in [
        ("--tolerance", "3", "2"),
        ("--tolerance", "3,3,3,0", "3,2,3,255"),
        ("--max-pixels", "29", "28"),
        ("--max-pixels", "29%", "28.9%"),
        ("--max-delta-e", "1.1", "1"),
    ] {
        sandbox.ok(&["diff", "a.png", "b.png", flag, enough]);
        says(
            &differs(&sandbox, &["diff", "a.png", "b.png", flag, too_little]),
            &["the limit is at most"],
        );
        says(&sandbox.fails(&["diff", "a.png", "b.png", flag, "NaN"]), &["give "]);
    }
    let found = &json(&sandbox.run(&["diff", "a.png", "b.png", "--json"]))["results"][0]["details"]
        [0]["difference"];
    assert_eq!(
        [&found["pixels"], &found["largest"], &found["bottom_right"][0], &found["bottom_right"][1]],
        [29, 3, 9, 2]
    );
}

#[test]
fn folders_compare_in_natural_order_and_a_lost_frame_is_a_difference() {
    let sandbox = Sandbox::new();
    for n in 8..12 {
        flat(&sandbox, &format!("a/{n}.png"), [2, 2], [n, 0, 0, 255]);
        flat(&sandbox, &format!("b/{n}.png"), [2, 2], [n, 0, 0, 255]);
        flat(&sandbox, &format!("padded/f{n:03}.png"), [2, 2], [n, 0, 0, 255]);
    }
    sandbox.ok(&["diff", "a", "padded"]);
    std::fs::remove_file(sandbox.path("b/10.png")).unwrap();
    says(
        &differs(&sandbox, &["diff", "a", "b"]),
        &["frame 2", "a has 4 frames, and b has 3", "a/10.png has no namesake"],
    );
    sandbox.write("empty/notes.txt", "");
    differs(&sandbox, &["diff", "a", "empty"]);
    says(&sandbox.fails(&["diff", "empty", "empty"]), &["no frames"]);
}

#[test]
fn animations_compare_by_what_is_shown_in_every_frame() {
    let sandbox = Sandbox::new();
    let gif = |name, frames: &[(u16, &[u8])]| {
        let mut encoder = gif::Encoder::new(Vec::new(), 2, 1, &[0, 0, 0, 255, 255, 255]).unwrap();
        for &(left, pixels) in frames {
            let frame = gif::Frame {
                left,
                width: pixels.len() as u16,
                height: 1,
                buffer: pixels.into(),
                ..Default::default()
            };
            encoder.write_frame(&frame).unwrap();
        }
        sandbox.write(name, encoder.into_inner().unwrap());
    };
    gif("whole.gif", &[(0, &[1, 0]), (0, &[1, 1])]);
    gif("cropped.gif", &[(0, &[1, 0]), (1, &[1])]);
    gif("other.gif", &[(0, &[1, 0]), (0, &[0])]);
    gif("short.gif", &[(0, &[1, 0])]);
    sandbox.ok(&["diff", "whole.gif", "cropped.gif"]);
    says(&differs(&sandbox, &["diff", "whole.gif", "other.gif"]), &["frame 1: 2 pixels"]);
    says(
        &differs(&sandbox, &["diff", "whole.gif", "short.gif"]),
        &["2 frames, and short.gif has 1"],
    );

    let mut apng = Vec::new();
    let mut encoder = png::Encoder::new(&mut apng, 2, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[255, 0]).unwrap();
    writer.write_image_data(&[255, 255]).unwrap();
    writer.finish().unwrap();
    sandbox.write("whole.apng", apng);
    sandbox.ok(&["diff", "whole.gif", "whole.apng"]);
    differs(&sandbox, &["diff", "other.gif", "whole.apng"]);

    let whole = sandbox.read("whole.gif");
    sandbox.write("cut.gif", &whole[..whole.len() - 5]);
    says(&sandbox.fails(&["diff", "whole.gif", "cut.gif"]), &["cut.gif", "damaged"]);
}

#[test]
fn unreadable_inputs_are_errors_and_no_output_replaces_an_input() {
    let sandbox = Sandbox::new();
    flat(&sandbox, "a.png", [2, 2], [0, 0, 0, 255]);
    flat(&sandbox, "b.png", [2, 2], [0, 9, 0, 255]);
    sandbox.write("text.png", "hello");
    says(&sandbox.fails(&["diff", "a.png", "none.png"]), &["none.png"]);
    says(&sandbox.fails(&["diff", "text.png", "a.png"]), &["text.png", "not a PNG"]);
    says(&sandbox.fails(&["diff", "a.png", "b.png", "-o", "./b.png"]), &["would change the input"]);
    differs(&sandbox, &["diff", "a.png", "b.png", "-o", "out/d.png"]);
    assert_eq!(
        image::open(sandbox.path("out/d.png")).unwrap().into_rgba8()[(1, 1)].0,
        [132, 9, 0, 255]
    );
}
