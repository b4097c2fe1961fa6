//! Which frames `sparkreel diff` compares with which: all of an animation, by name, and by time.

use crate::{
    golden::{differs, json, says},
    support::Sandbox,
};
use image::{ExtendedColorType, RgbImage, codecs::webp::WebPEncoder};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

/// A folder of one-pixel files, each with its name and its level of grey.
fn folder(sandbox: &Sandbox, folder: &str, files: &[(impl AsRef<str>, u8)]) {
    for (name, level) in files {
        let path = sandbox.write(&format!("{folder}/{}.png", name.as_ref()), "");
        RgbImage::from_pixel(1, 1, [*level; 3].into()).save(path).unwrap();
    }
}

fn numbered(levels: &[u8]) -> Vec<(String, u8)> {
    levels.iter().enumerate().map(|(n, &level)| (format!("f{n}"), level)).collect()
}

/// Each of these three takes frames as a level of grey and a delay in milliseconds.
fn gif(frames: &[(u8, u16)]) -> Vec<u8> {
    let greys: Vec<u8> = (0..=255).flat_map(|level| [level; 3]).collect();
    let mut encoder = gif::Encoder::new(Vec::new(), 1, 1, &greys).unwrap();
    for &(level, delay) in frames {
        let (buffer, delay) = (vec![level].into(), delay / 10);
        let frame = gif::Frame { width: 1, height: 1, buffer, delay, ..Default::default() };
        encoder.write_frame(&frame).unwrap();
    }
    encoder.into_inner().unwrap()
}

fn apng(frames: &[(u8, u16)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_animated(frames.len() as u32, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for &(level, delay) in frames {
        writer.set_frame_delay(delay, 1000).unwrap();
        writer.write_image_data(&[level]).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

fn webp(frames: &[(u8, u16)]) -> Vec<u8> {
    let chunk = |name: &str, body: &[u8]| {
        [name.as_bytes(), &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
    };
    let mut body = b"WEBP".to_vec();
    // Animated, and one pixel wide and high.
    body.extend(chunk("VP8X", &[2, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
    body.extend(chunk("ANIM", &[0; 6]));
    for &(level, delay) in frames {
        let mut still = Vec::new();
        let encoder = WebPEncoder::new_lossless(&mut still);
        encoder.encode(&[level; 3], 1, 1, ExtendedColorType::Rgb8).unwrap();
        // Its place and size, its delay, "do not blend", and the still without its own header.
        let frame = [&[0; 12][..], &delay.to_le_bytes(), &[0, 2], &still[12..]].concat();
        body.extend(chunk("ANMF", &frame));
    }
    chunk("RIFF", &body)
}

#[test]
fn a_later_frame_counts_in_every_kind_of_animation_and_inside_a_folder() {
    let sandbox = Sandbox::new();
    let (same, other) = ([(10, 40), (20, 40)], [(10, 40), (21, 40)]);
    sandbox.write("reference.gif", gif(&same));
    for encode in [gif, apng, webp] {
        sandbox.write("same", encode(&same));
        sandbox.write("other", encode(&other));
        says(&sandbox.ok(&["diff", "reference.gif", "same"]).text(), &["2 frames"]);
        says(&differs(&sandbox, &["diff", "same", "other"]), &["frame 1 differs, of 2"]);
    }
    for name in ["spinner", "f1"] {
        sandbox.write(&format!("{name}-a/{name}.png"), apng(&same));
        sandbox.write(&format!("{name}-b/{name}.png"), apng(&other));
        let said = differs(&sandbox, &["diff", &format!("{name}-a"), &format!("{name}-b")]);
        says(&said, &["frame 1 differs, of 2", &format!("{name}.png")]);
    }
}

#[test]
fn named_files_are_paired_by_name_and_each_that_differs_or_is_alone_is_named() {
    let sandbox = Sandbox::new();
    folder(&sandbox, "a", &[("login", 1), ("step1", 2), ("step2", 3)]);
    folder(&sandbox, "more", &[("home", 9), ("Login", 1), ("step1", 2), ("step2", 3)]);
    for [a, b] in [["a", "more"], ["more", "a"]] {
        says(&differs(&sandbox, &["diff", a, b]), &["home.png has no namesake"]);
        let result = &json(&sandbox.run(&["diff", a, b, "--json"]))["results"][0];
        assert_eq!((&result["frames"], &result["differing_frames"][0]), (&3.into(), &().into()));
    }
    // The same pictures in the same order, but one is of another page.
    folder(&sandbox, "renamed", &[("logout", 1), ("step1", 2), ("step2", 3)]);
    let said = differs(&sandbox, &["diff", "a", "renamed", "--max-pixels", "100%"]);
    says(&said, &["login.png has no namesake", "logout.png has no namesake"]);
    folder(&sandbox, "edited", &[("login", 7), ("step1", 2), ("step2", 7)]);
    let said = differs(&sandbox, &["diff", "a", "edited"]);
    says(&said, &["2 of 3 frames differ", "login.png", "step2.png"]);
    assert!(!said.contains("step1.png"), "{said}");
}

#[test]
fn sequences_and_folders_with_no_name_in_common_are_paired_in_order() {
    let sandbox = Sandbox::new();
    folder(&sandbox, "from0", &[("f0", 1), ("f1", 2), ("f2", 3)]);
    folder(&sandbox, "from1", &[("f1", 1), ("f2", 2), ("f3", 3)]);
    folder(&sandbox, "stepped", &[("f0", 1), ("f5", 2), ("f10", 3)]);
    for (other, pair) in
        [("from1", ["f0.png with", "f1.png"]), ("stepped", ["f1.png with", "f5.png"])]
    {
        says(&sandbox.ok(&["diff", "from0", other, "-q"]).stderr, &pair);
    }
    folder(&sandbox, "renamed", &[("frame_00", 1), ("frame_01", 2), ("frame_02", 3)]);
    for other in ["from0", "renamed"] {
        assert_eq!(sandbox.ok(&["diff", "from0", other, "-q"]).stderr, "");
    }
    folder(&sandbox, "words", &[("a", 1), ("b", 2), ("c", 3)]);
    says(&sandbox.ok(&["diff", "from0", "words", "-q"]).stderr, &["no name in common"]);
}

#[test]
fn by_time_a_held_frame_equals_its_repeats_and_any_other_frame_or_length_differs() {
    let mut words = ChaCha8Rng::seed_from_u64(1);
    for (fps, encode) in [25, 30, 24, 50, 7].into_iter().zip([gif, gif, webp, apng, gif]) {
        let sandbox = Sandbox::new();
        let mut levels = vec![0, 0];
        (0..18).for_each(|n| levels.push(levels[n + 1] + (words.next_u32() % 2) as u8));
        // Runs of equal frames become one, which ends on the nearest hundredth of a second.
        let (mut held, mut count, mut end) = (Vec::new(), 0, 0);
        for run in levels.chunk_by(u8::eq) {
            count += run.len() as u16;
            let start = std::mem::replace(&mut end, (count * 200 + fps) / (2 * fps) * 10);
            held.push((run[0], end - start));
        }
        sandbox.write("clip", encode(&held));
        folder(&sandbox, "same", &numbered(&levels));
        says(&differs(&sandbox, &["diff", "same", "clip", "--tolerance", "255"]), &["--by-time"]);
        let fps = format!("--fps={fps}");
        let by_time = |a, b| ["diff", a, b, "--by-time", &fps];
        says(&sandbox.ok(&by_time("same", "clip")).text(), &["20 frames"]);
        sandbox.ok(&by_time("clip", "same"));

        folder(&sandbox, "short", &numbered(&levels[..19]));
        says(&differs(&sandbox, &by_time("short", "clip")), &["the lengths differ", "--fps"]);
        let wrong = words.next_u32() as usize % 20;
        levels[wrong] = 200;
        folder(&sandbox, "other", &numbered(&levels));
        let said = differs(&sandbox, &by_time("other", "clip"));
        says(&said, &[&format!("frame {wrong} differs, of 20"), &format!("f{wrong}.png")]);
    }
}

#[test]
fn by_time_two_animations_differ_by_a_brief_frame_or_by_their_timing() {
    let sandbox = Sandbox::new();
    sandbox.write("plain", gif(&[(1, 500), (2, 500)]));
    for (frames, code) in [
        (&[(1, 200), (1, 300), (2, 500)][..], 0),
        (&[(1, 100), (9, 1), (1, 399), (2, 500)], 1),
        (&[(1, 500), (2, 600)], 1),
        (&[(1, 400), (2, 600)], 1),
        (&[(1, 520), (2, 480)], 1),
    ] {
        sandbox.write("other", apng(frames));
        for [a, b] in [["plain", "other"], ["other", "plain"]] {
            assert_eq!(sandbox.run(&["diff", a, b, "--by-time"]).code, code, "{frames:?}");
        }
    }
}

#[test]
fn names_that_only_have_numbers_in_them_are_no_sequence() {
    for (first, second, lone) in [
        ("home err404 err500", "home err403 err502", "err404"),
        ("icon_16 icon_32", "icon_16 icon_64", "icon_64"),
        ("icon_16 icon_32 icon_64", "icon_16 icon_32 icon_48", "icon_48"),
        ("shot1 shot2 shot3", "shot1 shot3", "shot2"),
    ] {
        let sandbox = Sandbox::new();
        for (name, files) in [("a", first), ("b", second)] {
            let level = |file| u8::from(file == "shot2");
            folder(&sandbox, name, &files.split(' ').map(|f| (f, level(f))).collect::<Vec<_>>());
        }
        let said = differs(&sandbox, &["diff", "a", "b"]);
        says(&said, &[&format!("{lone}.png has no namesake")]);
        assert!(!said.contains("frame 1 differs"), "{said}");
    }
}
