//! Outputs other than GIFs and sheets, `encode`'s reading of folders, and what all outputs share.

use crate::{outputs_support::*, support::Sandbox};
use image::{AnimationDecoder, RgbaImage, codecs::png::PngDecoder};
use std::{fs, io::Cursor};

fn puff(n: u32, x: u32, y: u32) -> [u8; 4] {
    match (255.0 * glow([x, y], [8 + n / 2 * 3, 7], 5.0)) as u8 {
        0 => CLEAR,
        alpha => [250, 120, 30, alpha],
    }
}

#[test]
fn encode_gives_the_bytes_of_render_at_any_thread_count() {
    let sandbox = Sandbox::new();
    let render =
        ["render", "fountain", "--fps", "25", "--duration", "0.24", "--threads", "1", "-o"];
    sandbox.ok(&[&render[..], &["in/"]].concat());
    for (name, flags) in
        [("a.gif", ""), ("a.gif", " --fast"), ("a.apng", ""), ("a.png", " --sheet")]
    {
        sandbox
            .ok(&[&render[..], &format!("{name}{flags}").split(' ').collect::<Vec<_>>()].concat());
        encode(&sandbox, &format!("again/{name}{flags} --threads 5"));
        assert!(sandbox.read(name) == sandbox.read(&format!("again/{name}")), "{name}{flags}");
    }
}

#[test]
fn folders_patterns_and_raw_frames_hold_every_pixel_in_natural_order() {
    let (sandbox, frames) = clip([33, 15], 12, puff);
    sandbox.write("in/._f3.png", "what macOS leaves");
    sandbox.write("in/notes.txt", "");
    encode(&sandbox, "a/b/");
    encode(&sandbox, "p_%02d.PNG");
    for (n, frame) in frames.iter().enumerate() {
        assert!(picture(&sandbox, &format!("a/b/frame_{n:04}.png")) == *frame);
        assert!(picture(&sandbox, &format!("p_{n:02}.PNG")) == *frame);
    }
    let raw: Vec<u8> = frames.iter().flat_map(|frame| frame.to_vec()).collect();
    assert!(sandbox.ok(&words("-")).stdout == raw);
}

#[test]
fn a_gap_a_twin_and_an_odd_size_are_named() {
    let (sandbox, _) = clip([8, 8], 12, puff);
    fs::rename(sandbox.path("in/f7.png"), sandbox.path("in/f06.png")).unwrap();
    assert!(refusal(&sandbox, "x.gif").contains("are the same frame"));
    fs::remove_file(sandbox.path("in/f06.png")).unwrap();
    assert!(refusal(&sandbox, "x.gif").contains("frame 7 is missing"));
    RgbaImage::new(8, 9).save(sandbox.path("in/f7.png")).unwrap();
    assert!(refusal(&sandbox, "x.gif").contains("f7.png is 8x9"));
    assert_eq!(sandbox.list("."), ["in"]);
}

#[test]
fn a_frame_that_fails_midway_leaves_the_earlier_output_and_nothing_else() {
    let (sandbox, _) = clip([8, 8], 12, puff);
    sandbox.write("in/f10.png", &sandbox.read("in/f10.png")[..45]);
    for line in ["x.gif", "x.apng", "x.png --sheet"] {
        let name = line.split(' ').next().unwrap();
        sandbox.write(name, "earlier");
        assert!(refusal(&sandbox, line).contains("f10.png"));
        assert_eq!(sandbox.read(name), b"earlier");
    }
    assert_eq!(sandbox.list("."), ["in", "x.apng", "x.gif", "x.png"]);
    // The output is looked at before any frame is.
    assert!(refusal(&sandbox, "x.gif/y.gif --trim").contains("cannot write"));
}

#[test]
fn an_output_never_replaces_an_input() {
    let (sandbox, frames) = clip([16, 16], 3, puff);
    frames[0].save(sandbox.path("colors.png")).unwrap();
    for line in ["in/../in/f%d.png", "in/f1.png --sheet", "colors.png --sheet --palette colors.png"]
    {
        assert!(refusal(&sandbox, line).contains("is an input"), "{line}");
    }
}

#[test]
fn frames_left_from_a_longer_clip_get_a_note_and_stay() {
    let (sandbox, _) = clip([4, 4], 2, puff);
    sandbox.write("out/frame_0002.png", "old");
    assert!(encode(&sandbox, "out/").contains("frame_0002.png is left from an earlier clip"));
    assert_eq!(sandbox.read("out/frame_0002.png"), b"old");
}

#[test]
fn flags_that_can_have_no_effect_are_refused_by_name() {
    let (sandbox, _) = clip([4, 4], 2, puff);
    for line in [
        "d/ --quality 50",
        "x.apng --colors 9",
        "x.gif --format y4m",
        "x.gif --sheet",
        "x.gif --premultiplied",
        "x.mp4 --plays 2",
        "x.gif --dither",
        "x.gif --quality 0",
        "x.gif --colors 257",
        "x.png --columns 2",
        "x.gif --upscale 9999",
        "x.gif --fps 0",
        "x.gif --matte transparent",
    ] {
        assert!(refusal(&sandbox, line).contains(line.split(' ').nth(1).unwrap()), "{line}");
    }
    assert!(refusal(&sandbox, "x.png").contains("--sheet"));
    assert!(refusal(&sandbox, "x.jpg").contains(".gif"));
    assert_eq!(sandbox.list("."), ["in"]);
}

#[test]
fn an_apng_has_every_pixel_exact_delays_and_the_total_of_plays() {
    let (sandbox, frames) = clip([33, 15], 7, puff);
    for (flags, plays) in [("", 0), (" --plays 1", 1), (" --plays 3", 3)] {
        encode(&sandbox, &format!("x.apng --fps 60{flags}"));
        let file = || Cursor::new(sandbox.read("x.apng"));
        let reader = png::Decoder::new(file()).read_info().unwrap();
        assert_eq!(reader.info().animation_control.unwrap().num_plays, plays);
        let decoded = PngDecoder::new(file())
            .unwrap()
            .apng()
            .unwrap()
            .into_frames()
            .collect_frames()
            .unwrap();
        assert!(decoded.iter().all(|frame| frame.delay().numer_denom_ms() == (50, 3)));
        assert!(decoded.iter().map(|frame| frame.buffer()).eq(&frames));
    }
}

#[test]
fn y4m_has_the_levels_that_bt601_gives_the_primaries() {
    let colors =
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4], [255, 255, 255, 0]];
    let (sandbox, _) = clip([5, 1], 1, |_, x, _| colors[x as usize]);
    let header = b"YUV4MPEG2 W5 H1 F25:2 Ip A1:1 C444 XCOLORRANGE=LIMITED\nFRAME\n";
    let planes = [81, 145, 41, 235, 16, 90, 54, 240, 128, 128, 240, 34, 110, 128, 128];
    assert_eq!(
        sandbox.ok(&words("- --format y4m --fps 12.5")).stdout,
        [&header[..], &planes].concat()
    );
}

#[test]
fn a_palette_reads_alike_from_a_list_hex_gpl_and_png() {
    let (sandbox, _) = clip([40, 40], 1, smoke);
    let colors = [[0, 0, 0, 255], [255, 136, 0, 255], [255; 4]];
    sandbox.write("p.HEX", "\u{feff}000000\r\nFF8800\r\n\r\n#ffffff\r\n");
    sandbox.write(
        "p.gpl",
        "GIMP Palette\nName: x\n#\n  0   0   0\tBlack\n255 136 0\n255 255 255 White\n",
    );
    RgbaImage::from_fn(6, 2, |x, _| colors[x as usize / 2].into())
        .save(sandbox.path("p.png"))
        .unwrap();
    encode(&sandbox, "list.png --dither --upscale 3 --palette #000,rgb(255,136,0),white");
    let art = picture(&sandbox, "list.png");
    assert_eq!(art.dimensions(), (120, 120));
    assert!(
        art.enumerate_pixels()
            .all(|(x, y, p)| colors.contains(&p.0) && *p == art[(x / 3 * 3, y / 3 * 3)])
    );
    for file in ["p.HEX", "p.gpl", "p.png"] {
        encode(&sandbox, &format!("x.gif --dither --upscale 3 --palette {file}"));
        assert!(Played::of(&sandbox.read("x.gif")).screens[0] == art, "{file}");
    }
    sandbox.write("bad.hex", "000000\nff88zz\n");
    assert!(refusal(&sandbox, "x.gif --palette bad.hex").contains("bad.hex:2: `ff88zz`"));
}

#[cfg(unix)]
#[test]
fn a_missing_or_dying_ffmpeg_is_reported_and_leaves_no_file() {
    let (sandbox, _) = clip([200, 200], 3, puff);
    let with_path = |folder: &str| {
        let output = sandbox
            .command(&words("out/x.mp4"))
            .env("PATH", sandbox.path(folder))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(sandbox.list("out").is_empty());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(with_path("nowhere").contains("needs ffmpeg"));
    let script = "#!/bin/sh\nfor last; do :; done\necho half > \"${last#file:}\"\necho no codec >&2\nexit 1\n";
    sandbox.write("bin/script", script);
    // A file that this process wrote may still be open in another test's child, and so cannot run.
    let mut install = std::process::Command::new("install");
    assert!(
        install
            .args([sandbox.path("bin/script"), sandbox.path("bin/ffmpeg")])
            .status()
            .unwrap()
            .success()
    );
    assert!(with_path("bin").contains("no codec"));
}
