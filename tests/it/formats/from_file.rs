use super::{played, split};
use crate::{outputs_support::*, support::Sandbox};
use image::{Delay, RgbaImage, codecs::gif::GifEncoder};

const DELAYS: [u32; 4] = [30, 500, 70, 100];

/// `old.gif`, from another encoder: four flat frames of 8×4 with those delays.
fn old_gif() -> (Sandbox, Vec<RgbaImage>) {
    let (sandbox, mut bytes) = (Sandbox::new(), Vec::new());
    let frames = [0, 80, 160, 240].map(|red| RgbaImage::from_pixel(8, 4, [red, 9, 9, 255].into()));
    let timed = frames.iter().zip(DELAYS).map(|(frame, delay)| {
        image::Frame::from_parts(frame.clone(), 0, 0, Delay::from_numer_denom_ms(delay, 1))
    });
    GifEncoder::new(&mut bytes).encode_frames(timed).unwrap();
    sandbox.write("old.gif", bytes);
    (sandbox, frames.into())
}

#[test]
fn uneven_delays_come_through_every_format_that_has_delays() {
    let (sandbox, frames) = old_gif();
    for pair in ["old.gif", "a.apng", "b.webp", "c.gif"].windows(2) {
        sandbox.ok(&["encode", pair[0], "-o", pair[1]]);
        assert!(played(&sandbox, pair[1]) == (frames.clone(), DELAYS.into()), "{}", pair[1]);
    }
    sandbox.ok(&split("encode old.gif -o x.gif --frames 1.. --reverse"));
    assert_eq!(played(&sandbox, "x.gif").1, [100, 70, 500]);
    sandbox.ok(&split("encode old.gif -o s.png --sheet"));
    let sheet: serde_json::Value = serde_json::from_slice(&sandbox.read("s.sheet.json")).unwrap();
    assert_eq!(sheet["frames"]["old_0001"]["duration"], 500);
}

#[test]
fn at_a_steady_rate_frames_are_repeated_for_as_long_as_they_last() {
    let (sandbox, _) = old_gif();
    let counts = |flags: &str| {
        let raw = sandbox.ok(&split(&format!("encode old.gif -o -{flags}"))).stdout;
        [0, 80, 160, 240].map(|red| raw.chunks(8 * 4 * 4).filter(|frame| frame[0] == red).count())
    };
    assert_eq!(counts(""), [3, 50, 7, 10]);
    assert_eq!(counts(" --frames 2.."), [0, 0, 7, 10]);
    assert_eq!(counts(" --frame 2"), [0, 0, 7, 0]);
    assert_eq!(counts(" --fps 10"), [1, 5, 0, 1]);
    assert!(sandbox.ok(&split("encode old.gif -o f/")).stderr.contains("--fps"));
    assert_eq!(sandbox.list("f").iter().filter(|name| name.ends_with("png")).count(), 4);
}

#[test]
fn resizing_keeps_the_shape_and_lets_no_clear_colour_in() {
    let stripes = |_, x, _| if x % 2 == 0 { [200, 100, 0, 255] } else { [0, 0, 255, 0] };
    let (sandbox, _) = clip([16, 8], 2, stripes);
    encode(&sandbox, "in.apng");
    for line in ["encode in -o x.apng --width 8", "encode in.apng -o x.apng --scale 0.5"] {
        sandbox.ok(&split(line));
        let frame = &played(&sandbox, "x.apng").0[1];
        assert_eq!((frame.dimensions(), frame[(4, 2)].0), ((8, 4), [200, 100, 0, 128]));
    }
}

#[test]
fn a_wrong_file_or_flag_is_refused_by_name_and_the_input_is_spared() {
    let (sandbox, _) = old_gif();
    let whole = sandbox.read("old.gif");
    sandbox.write("cut.gif", &whole[..whole.len() - 12]);
    sandbox.write("notes.txt", "hello");
    for (line, words) in [
        ("old.gif -o old.gif", "is an input"),
        ("old.gif -o x.gif --frames 2..9", "0..4"),
        ("old.gif -o x.gif --scale 9999", "--scale"),
        ("old.gif -o x.gif --fps 1e9", "--fps"),
        ("old.gif -o x.gif --audio old.gif", "--audio has no effect"),
        ("cut.gif -o x.gif", "cut.gif: the image is damaged"),
        ("notes.txt -o x.gif", "notes.txt"),
    ] {
        let said = sandbox.fails(&split(&format!("encode {line}")));
        assert!(said.contains(words), "{said}");
    }
    assert_eq!((sandbox.read("old.gif"), sandbox.list(".").len()), (whole, 3));
}

#[cfg(unix)]
#[test]
fn a_video_with_no_ffmpeg_says_what_to_install() {
    let sandbox = Sandbox::new();
    sandbox.write("clip.mp4", b"\0\0\0\x10ftypisom\0\0\0\0");
    sandbox.write("s.toml", "background = { image = 'clip.mp4' }");
    for line in ["encode clip.mp4 -o x.gif", "render s.toml"] {
        let ended = sandbox.command(&split(line)).env("PATH", "").output().unwrap();
        let said = String::from_utf8(ended.stderr).unwrap();
        assert!(said.contains("clip.mp4") && said.contains("install ffmpeg"), "{said}");
    }
}
