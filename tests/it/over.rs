//! `--over` with photos and animations. `.ci/checks/over.sh` has video, which needs ffmpeg.

use crate::{
    outputs_support::{clip, encode},
    support::Sandbox,
};
use image::RgbaImage;

/// A dot that crosses the top row once a second.
const DOT: &str = "duration = 1\nbackground = 'red'\n[[layer]]\nname = 'a'\nemit.rate = 1\nlife = 1\n\
    position = [0.5, 0.5]\nvelocity = [4, 0]\ndraw = { shape = 'square', size = 1 }\n";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// `f.apng` has ten frames of 6x2 at four a second, and frame n is blue at a level of 20 n.
fn footage() -> Sandbox {
    let (sandbox, _) = clip([6, 2], 10, |n, _, _| [0, 0, 20 * n as u8, 255]);
    encode(&sandbox, "f.apng --fps 4");
    sandbox.write("s.toml", DOT);
    sandbox
}

/// For each frame: which of the footage's it shows, and the red of its top row.
fn shown(sandbox: &Sandbox, flags: &str) -> (Vec<u8>, Vec<Vec<u8>>) {
    let rgba =
        sandbox.ok(&words(format!("render s.toml --over f.apng -o - {flags}").trim_end())).stdout;
    let reds = |frame: &[u8]| frame[..24].iter().step_by(4).copied().collect();
    rgba.chunks(48).map(|frame| (frame[46] / 20, reds(frame))).unzip()
}

#[test]
fn a_photo_sets_the_canvas_and_keeps_its_pixels() {
    let sandbox = Sandbox::new();
    let photo =
        RgbaImage::from_fn(37, 7, |x, y| [7 * x as u8, 36 * y as u8, (x * y) as u8, 255].into());
    photo.save(sandbox.path("p.png")).unwrap();
    let corner = "duration = 0.2\n[[layer]]\nname = 'a'\ntype = 'single'\n\
                  position = '=[width, height] - 0.5'\ndraw = { shape = 'square', size = 1 }";
    sandbox.write("in/s.toml", corner);
    let mut wanted = photo;
    wanted[(36, 6)] = [255; 4].into();
    assert!(sandbox.ok(&words("render in/s.toml --over p.png -o -")).stdout == wanted.repeat(5));
    let smaller = sandbox.ok(&words("render in/s.toml --over p.png -o - --set canvas=[4,3]"));
    assert_eq!(smaller.stdout.len(), 5 * 4 * 3 * 4);
    assert!(
        sandbox
            .fails(&words("render in/s.toml --over p.png --frame 0 -o p.png"))
            .contains("is an input")
    );
    assert!(sandbox.fails(&words("render in/s.toml --over gone.png")).contains("no file gone.png"));
}

#[test]
fn a_file_whose_delays_were_rounded_shows_each_frame_once() {
    let (sandbox, _) = clip([6, 2], 12, |n, _, _| [0, 0, 20 * n as u8, 255]);
    for (file, fps) in [("f.gif", 8), ("f.gif", 24), ("f.gif", 30), ("f.webp", 30), ("f.webp", 60)]
    {
        encode(&sandbox, &format!("{file} --fps {fps}"));
        let sprite = format!(
            "canvas = [6, 2]\nfps = {fps}\n[[layer]]\nname = 'a'\ntype = 'single'\n\
             draw = {{ shape = 'sprite', image = '{file}', size = 6 }}"
        );
        sandbox.write("sprite.toml", sprite);
        sandbox.write("s.toml", DOT);
        for job in [&format!("s.toml --over {file}"), "sprite.toml --frames ..12"] {
            let rgba = sandbox.ok(&words(&format!("render {job} -o -"))).stdout;
            let shown: Vec<_> = rgba.chunks(48).map(|frame| frame[46] / 20).collect();
            assert_eq!(shown, Vec::from_iter(0..12), "{job} at {fps}");
        }
    }
}

#[test]
fn footage_sets_the_rate_and_the_length_unless_a_flag_does() {
    let sandbox = footage();
    assert_eq!(shown(&sandbox, "").0, Vec::from_iter(0..10));
    assert_eq!(shown(&sandbox, "--set prewarm=0.6").0, Vec::from_iter(0..10));
    assert_eq!(shown(&sandbox, "--fps 2").0, [0, 2, 4, 6, 8]);
    assert_eq!(shown(&sandbox, "--duration 0.75").0, [0, 1, 2]);
    assert_eq!(shown(&sandbox, "--set duration=3").0, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1]);
    assert_eq!(sandbox.trace(&words("s.toml --over f.apng")).last().unwrap().time, 2.25);
}

#[test]
fn a_loop_keeps_its_period_and_the_footage_its_pace() {
    let sandbox = footage();
    // With a pool that is never filled the same way twice, the loop is a cross-fade.
    let fading = "[[layer]]\nname = 'b'\nemit = { from = 'a', max_alive = 5 }\nlife = 0";
    for more in ["", fading] {
        sandbox.write("s.toml", format!("seamless = true\n{DOT}{more}"));
        assert_eq!(
            sandbox.ok(&["check", "s.toml"]).stderr.contains("cross-fade"),
            !more.is_empty()
        );
        let (frames, reds) = shown(&sandbox, "");
        assert_eq!(frames, Vec::from_iter(0..10));
        for (frame, reds) in reds.iter().enumerate() {
            assert_eq!(*reds, Vec::from_iter((0..6).map(|x| if x == frame % 4 { 255 } else { 0 })));
        }
        assert_eq!(shown(&sandbox, "--duration 1.5").1, reds[..6]);
        assert_eq!(shown(&sandbox, "--frame 9"), (vec![9], reds[9..].into()));
    }
}

#[test]
fn resuming_notices_other_footage() {
    let sandbox = footage();
    let line = words("render s.toml --over f.apng -o out/ --resume --json");
    sandbox.ok(&line);
    assert!(sandbox.ok(&line).text().contains("\"skipped\":10"));
    encode(&sandbox, "f.apng --fps 4 --palette black,blue");
    assert!(sandbox.fails(&line).contains("cannot resume"));
}

#[test]
fn snow_looks_the_same_on_a_large_canvas() {
    let rows = |canvas: &str| Sandbox::new().trace(&["snow", "--frame", "9", "--set", canvas]);
    let (small, large) = (rows("canvas=[640,480]"), rows("canvas=[5120,3840]"));
    assert_eq!(small.len(), large.len());
    for (small, large) in small.iter().zip(&large) {
        assert_eq!(
            [small.x, small.y, small.size].map(|n| n as f32 * 8.0),
            [large.x, large.y, large.size].map(|n| n as f32)
        );
    }
}
