//! Sprite sheets, read through their JSON as an engine reads them.

use crate::{outputs_support::*, support::Sandbox};
use image::{RgbaImage, imageops::crop_imm};
use serde_json::{Value, json};

fn sheet(sandbox: &Sandbox, flags: &str) -> (RgbaImage, Value) {
    encode(sandbox, format!("x.png --sheet {flags}").trim_end());
    (picture(sandbox, "x.png"), serde_json::from_slice(&sandbox.read("x.sheet.json")).unwrap())
}

/// The entries of the animation, in order.
fn entries(atlas: &Value) -> Vec<&Value> {
    let names = atlas["animations"]["in"].as_array().unwrap();
    assert!(!names.is_empty(), "the animation has no frames");
    names.iter().map(|name| &atlas["frames"][name.as_str().unwrap()]).collect()
}

fn rect(value: &Value) -> [u32; 4] {
    ["x", "y", "w", "h"].map(|key| value[key].as_u64().unwrap() as u32)
}

/// A white puff that moves right, and covers x from 6 and y from 6 to 14.
fn puff(n: u32, x: u32, y: u32) -> [u8; 4] {
    match (255.0 * glow([x, y], [10 + n, 10], 5.0)) as u8 {
        0 => CLEAR,
        alpha => [255, 255, 255, alpha],
    }
}

#[test]
fn each_frame_is_where_the_json_says_with_its_edge_extruded_and_clear_padding() {
    let (sandbox, frames) = clip([7, 5], 7, |n, x, y| [n as u8, x as u8, y as u8, 255]);
    let (image, atlas) = sheet(&sandbox, "--columns 3 --padding 3 --extrude 2 --fps 30");
    assert_eq!(image.dimensions(), (3 * 11 + 2 * 3, 3 * 9 + 2 * 3));
    assert_eq!(atlas["meta"]["size"], json!({ "w": 39, "h": 33 }));
    assert_eq!(atlas["meta"]["image"], "x.png");
    for (entry, frame) in entries(&atlas).into_iter().zip(&frames) {
        let [x, y, w, h] = rect(&entry["frame"]);
        for (i, j, pixel) in
            crop_imm(&image, x - 2, y - 2, w + 4, h + 4).to_image().enumerate_pixels()
        {
            assert_eq!(*pixel, frame[(i.clamp(2, 8) - 2, j.clamp(2, 6) - 2)]);
        }
    }
    assert_eq!(image.pixels().filter(|pixel| pixel[3] > 0).count(), 7 * 11 * 9);
    let durations: Vec<_> =
        entries(&atlas).iter().map(|e| e["duration"].as_u64().unwrap()).collect();
    assert_eq!(durations, [33, 34, 33, 33, 34, 33, 33]);
}

#[test]
fn trimming_crops_to_the_whole_clips_bounds_and_leaves_the_pivot_where_it_was() {
    let (sandbox, frames) = clip([40, 20], 6, puff);
    let (image, atlas) = sheet(&sandbox, "--trim --pivot 10,15");
    for (entry, frame) in entries(&atlas).into_iter().zip(&frames) {
        assert_eq!(rect(&entry["spriteSourceSize"]), [6, 6, 14, 9]);
        assert_eq!(entry["sourceSize"], json!({ "w": 40, "h": 20 }));
        assert_eq!(
            (&entry["trimmed"], &entry["pivot"]),
            (&json!(true), &json!({ "x": 0.25, "y": 0.75 }))
        );
        let [x, y, w, h] = rect(&entry["frame"]);
        let cell = crop_imm(&image, x, y, w, h).to_image();
        assert!(cell.enumerate_pixels().all(|(i, j, pixel)| pixel[3] == frame[(i + 6, j + 6)][3]));
    }
    assert!(!encode(&sandbox, "x.png --sheet --trim").contains("edge"));
    assert!(
        encode(&clip([18, 20], 6, puff).0, "x.png --sheet --trim")
            .contains("edge of the canvas (right)")
    );
    assert!(encode(&clip([4, 4], 2, puff).0, "x.png --sheet --trim").contains("empty"));
}

#[test]
fn no_pixel_of_a_white_puffs_sheet_is_dark_unless_it_is_premultiplied() {
    let (sandbox, _) = clip([40, 20], 5, puff);
    for flags in ["", "--trim --padding 1 --power-of-two"] {
        assert!(sheet(&sandbox, flags).0.pixels().all(|pixel| pixel.0[..3] == [255; 3]), "{flags}");
    }
    let (image, atlas) = sheet(&sandbox, "--premultiplied --trim --padding 2");
    assert!(image.pixels().all(|pixel| pixel.0 == [pixel[3]; 4]));
    assert_eq!(atlas["meta"]["premultipliedAlpha"], true);
}

#[test]
fn a_clear_pixel_takes_the_colour_of_the_shape_beside_it() {
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let (sandbox, _) = clip([30, 1], 1, |_, x, _| {
        if x == 3 {
            red
        } else if x == 26 {
            blue
        } else {
            CLEAR
        }
    });
    let (image, _) = sheet(&sandbox, "");
    assert_eq!([image[(5, 0)].0, image[(24, 0)].0], [[255, 0, 0, 0], [0, 0, 255, 0]]);
}

#[test]
fn a_sheet_rounds_to_powers_of_two_and_a_cap_that_it_passes_names_a_fix() {
    let (sandbox, _) = clip([40, 20], 9, puff);
    assert_eq!(sheet(&sandbox, "--power-of-two").0.dimensions(), (128, 64));
    assert_eq!(sheet(&sandbox, "--max-side 100").0.dimensions(), (80, 100));
    assert!(
        refusal(&sandbox, "y.png --sheet --max-side 100 --columns 9")
            .contains("--columns 2 would fit")
    );
    assert!(refusal(&sandbox, "y.png --sheet --max-side 99").contains("--trim"));
    assert_eq!(sandbox.list("."), ["in", "x.png", "x.sheet.json"]);
}
