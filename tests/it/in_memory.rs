//! The library takes its files from memory, encodes to memory, and speaks of no flags.

use crate::{
    batch::{SPRAY, spray, words},
    support::{Sandbox, repository},
};
use sparkreel::{ErrorKind, Format, Frame, OutputOptions, Renderer, Scene};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn renderer() -> Renderer {
    Renderer::new(&Scene::parse("a", SPRAY).unwrap(), 1.0).unwrap()
}

fn options(change: impl FnOnce(&mut OutputOptions)) -> OutputOptions {
    let mut options = OutputOptions::default();
    change(&mut options);
    options
}

fn row(pixels: &[[u8; 4]]) -> Frame {
    Frame::new(pixels.len() as u32, 1, pixels.concat()).unwrap()
}

#[test]
fn bytes_in_memory_are_those_of_the_programs_files() {
    let (sandbox, renderer) = (spray(), renderer());
    let frames: Vec<_> = renderer.frames(..).map(Result::unwrap).collect();
    for (format, flags, options) in [
        (
            Format::GIF,
            "a.gif --colors 4 --plays 2",
            options(|o| (o.colors, o.plays) = (Some(4), Some(2))),
        ),
        (Format::APNG, "a.apng --trim", options(|o| o.trim = true)),
        (Format::Y4M, "- --format y4m --upscale 2", options(|o| o.upscale = Some(2))),
        (Format::SHEET, "a.png --sheet --padding 1", options(|o| o.padding = 1)),
    ] {
        let ran = sandbox.ok(&words(&format!("render a.toml -o {flags}")));
        let expected =
            if ran.stdout.is_empty() { sandbox.read(words(flags)[0]) } else { ran.stdout };
        let (mut rendered, mut held) = (Vec::new(), Vec::new());
        let written = renderer.encode(.., format, &options, &mut rendered).unwrap();
        format.encode(&frames, 10.0, &options, &mut held).unwrap();
        assert!(rendered == expected && held == expected, "{flags}");
        assert_eq!((written.bytes, written.files.len()), (expected.len() as u64, 0));
        let json = (format == Format::SHEET).then(|| sandbox.read("a.sheet.json"));
        assert_eq!(written.sheet_json.map(String::into_bytes), json);
    }
}

#[test]
fn a_range_is_written_under_its_own_numbers_and_no_job_resumes_from_it() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml --seed 9 -o out/"));
    let written = renderer().write(3..5, sandbox.path("out/"), &OutputOptions::default()).unwrap();
    assert_eq!(written.files, [3, 4].map(|n| sandbox.path(&format!("out/frame_000{n}.png"))));
    let stored = image::open(&written.files[1]).unwrap().to_rgba8();
    assert!(stored.as_raw() == renderer().frame(4).unwrap().rgba());
    assert!(
        sandbox.fails(&words("render a.toml --seed 9 -o out/ --resume")).contains("cannot resume")
    );
}

#[test]
fn a_writer_that_fills_up_is_an_io_error() {
    for format in [Format::GIF, Format::APNG, Format::SHEET, Format::RGBA, Format::Y4M] {
        let outcome = renderer().encode(.., format, &OutputOptions::default(), &mut [0; 60][..]);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Io, "{format:?}");
    }
}

#[test]
fn images_and_recordings_come_from_memory_and_can_be_replaced() {
    let text = "canvas = [3, 1]\n[track.pointer]\nfile = 'in/hand.csv'\n[[layer]]\nname = 'a'\n\
                emit.burst = 1\nposition = { track = 'pointer' }\n\
                draw = { shape = 'sprite', image = 'dot.png', size = 1 }";
    let at = |x: f32| format!("time,x,y\n0,{x},0.5\n").into_bytes();
    let shows = |scene: &Scene, color: [u8; 4]| {
        scene.frame(0).unwrap().rgba().chunks(4).position(|pixel| pixel == color)
    };
    assert!(Scene::parse("a", text).is_err());
    let files = [("dot.png", &row(&[RED]).to_png()[..]), ("in/hand.csv", &at(0.5))];
    let mut scene = Scene::parse_with("a", text, &files).unwrap();
    assert_eq!(shows(&scene, RED), Some(0));
    scene.set_file("dot.png", &row(&[BLUE]).to_png()).unwrap();
    assert_eq!(shows(&scene, BLUE), Some(0));
    for column in [2, 1] {
        scene.set_recording(&at(column as f32 + 0.5)).unwrap();
        assert_eq!(shows(&scene, BLUE), Some(column));
    }
    assert!(scene.set_file("dot.png", b"no image").unwrap_err().to_string().contains("dot.png"));
    assert!(scene.set_recording(b"time,x,y\n0,left,0\n").is_err());
    assert_eq!(shows(&scene, BLUE), Some(1));
}

#[test]
fn a_comparison_counts_and_places_the_pixels_that_differ() {
    let (expected, actual) = (row(&[RED; 4]), row(&[RED, [253, 0, 0, 255], [255, 9, 0, 255], RED]));
    let found = expected.compare(&actual, 2).unwrap().unwrap();
    assert_eq!((found.pixels, found.unforgiven, found.largest, found.at), (2, 1, 9, [2, 0]));
    assert_eq!((found.top_left, found.bottom_right), ([1, 0], [2, 0]));
    assert_eq!(expected.compare(&actual, 9), Ok(None));
    assert_eq!(row(&[[1, 2, 3, 0]]).compare(&row(&[[0; 4]]), 0), Ok(None));
    assert!(expected.compare(&row(&[RED]), 255).is_err());
    assert_eq!(Frame::decode(&actual.to_png()), Ok(actual));
}

#[track_caller]
fn assert_says_without_flags(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "no {part} in: {message}");
    assert!(!message.contains("--") && !message.contains(" -o "), "{message}");
}

#[test]
fn mistakes_are_named_by_field_or_key_and_never_by_flag() {
    let (sandbox, mut scene) = (spray(), Scene::parse("a", SPRAY).unwrap());
    let gif = |options| renderer().encode(.., Format::GIF, &options, Vec::new()).unwrap_err();
    let write = |name, options| renderer().write(.., sandbox.path(name), &options).unwrap_err();
    let held = |frames: &[Frame], fps| {
        Format::GIF.encode(frames, fps, &OutputOptions::default(), Vec::new()).unwrap_err()
    };
    for (error, part) in [
        (scene.set("fsp", 3).unwrap_err(), "fsp=3"),
        (scene.frame(10).unwrap_err(), "`duration`"),
        (Renderer::new(&scene, f64::NAN).unwrap_err(), "`scale`"),
        (Renderer::new(&scene, 1e9).unwrap_err(), "`scale`"),
        (gif(options(|o| o.quality = Some(0))), "`quality`"),
        (gif(options(|o| o.max_size = Some(10))), "`max_size`"),
        (gif(options(|o| o.padding = 1)), "`padding`"),
        (gif(options(|o| o.dither = true)), "`hard_alpha`"),
        (write("a.png", OutputOptions::default()), "`sheet`"),
        (write("a.png", options(|o| (o.sheet, o.max_side) = (true, Some(40)))), "`max_side`"),
        (write("a.apng", options(|o| o.colors = Some(4))), "`palette`"),
        (write("a.xyz", OutputOptions::default()), ".gif"),
        (held(&[], 10.0), "no frames"),
        (held(&[Frame::default()], 10.0), "no pixels"),
        (held(&[row(&[RED])], 0.0), "`fps`"),
        (held(&[row(&[RED]), row(&[RED; 2])], 10.0), "frame 1 is 2x1"),
        (Frame::new(2, 2, vec![0; 15]).unwrap_err(), "16 bytes"),
        (Frame::decode(b"text").unwrap_err(), "the image"),
        (Scene::load(sandbox.write("dot.png", row(&[RED]).to_png())).unwrap_err(), "dot.png"),
    ] {
        assert_eq!(error.kind(), ErrorKind::Input, "{error}");
        assert_says_without_flags(error, part);
    }
    assert!(sandbox.fails(&words("render a.toml --set fsp=3")).contains("--set fsp=3"));
    assert!(sandbox.fails(&words("render a.toml --max-size 10")).contains("--max-size"));
}

#[test]
fn warnings_of_scenes_effects_and_encoders_reach_the_caller_and_name_no_flag() {
    let mut scene = Scene::parse("a", SPRAY).unwrap();
    assert_eq!(scene.warnings(), [""; 0]);
    scene.set_all([("seamless", "true"), ("duration", "1.04")]).unwrap();
    assert_says_without_flags(scene.warnings().concat(), "hitch");

    scene.set("fps", 100).unwrap();
    let renderer = Renderer::new(&scene, 1.0).unwrap();
    let written = renderer.encode(..4, Format::GIF, &OutputOptions::default(), Vec::new());
    assert_says_without_flags(written.unwrap().notes.concat(), "resampled");

    // Away from its texture.
    let (sandbox, effect) = (Sandbox::new(), std::fs::read(repository("tests/effects/pop.json")));
    let scene = Scene::load(sandbox.write("pop.json", effect.unwrap())).unwrap();
    assert_says_without_flags(scene.warnings().concat(), "a soft glow stands in");
}
