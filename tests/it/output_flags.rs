//! How outputs' names, frames' names, palettes and rates are read, and what users are advised.

use crate::{
    batch::{json_lines, png, spray, words as split},
    outputs_support::*,
    support::Sandbox,
};
use image::{AnimationDecoder, codecs::png::PngDecoder};
use serde_json::Value;

/// A folder `in` of files with these names, each as red as its place in the list.
fn named(names: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (red, name) in (0..).zip(names.split(' ')) {
        png(&sandbox, &format!("in/{name}.png"), [red, 0, 0, 255]);
    }
    sandbox
}

#[test]
fn negative_frames_come_first_and_a_dash_between_words_is_no_sign() {
    for names in [
        "f_-002 f_-001 f_0000 f_0001",
        "f-2 f-1 f0",
        "-10 -9 -8 -7 -6 -5 -4 -3 -2 -1 0",
        "take2.-0001.v1 take2.0000.v1",
        "f--2 f--1 f-0 f-1",
        "frame-9 frame-10 frame-11",
        "2024-01-30 2024-01-31 2024-02-01",
        "f_-0 f_-1 f_-2",
        "fx2-0 fx2-1 fx-0 fx-1 fx-2",
        "fx0b fx-1 fx-2",
    ] {
        let raw = named(names).ok(&words("-")).stdout;
        let order = raw.chunks(16).map(|frame| usize::from(frame[0]));
        assert!(order.eq(0..names.split(' ').count()), "{names}");
    }
    for (names, why) in [
        ("f_-1 f_1", "frame 0 is missing"),
        ("f_-4 f_-1 f_0", "frames -3 to -2 are missing"),
        ("f_-0 f_0", "the same frame"),
        ("f_-002 f_-001", "1 and 2, or -1 and -2"),
    ] {
        let said = refusal(&named(names), "x.gif");
        assert!(said.contains(why), "{names}: {said}");
    }
}

#[test]
fn a_palettes_alpha_is_never_taken_for_a_colour() {
    let [black, orange, blue] = [[0, 0, 0, 255], [255, 68, 0, 255], [0, 0, 255, 255]];
    let (sandbox, _) = clip([4, 1], 1, |_, x, _| [black, orange, blue, CLEAR][x as usize]);
    let all = [black, orange, blue, CLEAR];
    // Black is nearer to blue than to orange.
    let no_black = [blue, orange, blue, CLEAR];
    for (name, text, wanted) in [
        ("a.txt", ";paint.net Palette File\r\nFF000000\r\nFFff4400\r\nFF0000FF\r\n", all),
        ("b.txt", "; Paint.NET Palette\n80FF4400\nFF0000FF\n00000001", no_black),
        ("c.txt", "FF000000\nFFFF4400\nFF0000FF", all),
        ("d.hex", "000000ff\nff4400ff\n#0000ffff", all),
        ("g.hex", "00000080\nff440080\n0000ff", all),
        ("h.txt", "black\n#f408\nff4400\nblue", all),
        ("i.hex", "FF000000\nFFFF4400\nFF0000FF", all),
        ("e.hex", "00000000\nff4400\n0000ff", no_black),
        (
            "f.gpl",
            "GIMP Palette\nChannels: RGBA\n0 0 0 0 Clear\n255 68 0 255\n0 0 255 255",
            no_black,
        ),
    ] {
        sandbox.write(name, text);
        let shown = sandbox.ok(&words(&format!("- --palette {name}"))).stdout;
        assert_eq!(shown, wanted.as_flattened(), "{name}");
    }
    let shown = sandbox.ok(&words("- --palette #0008,ff440080,blue")).stdout;
    assert_eq!(shown, all.as_flattened());
    sandbox.write("either.txt", "000000\n80ff4480");
    for (palette, said) in [
        ("either.txt", "either.txt:2: `80ff4480` may be RRGGBBAA or AARRGGBB"),
        ("transparent,red", "`transparent` is clear"),
        ("red,#00f0", "`#00f0` is clear"),
    ] {
        assert!(
            refusal(&sandbox, &format!("x.gif --palette {palette}")).contains(said),
            "{palette}"
        );
    }
}

#[test]
fn what_looks_like_a_placeholder_and_is_none_gets_a_note() {
    let sandbox = spray();
    sandbox.write("{odd}.toml", sandbox.read("a.toml"));
    for (line, note) in [
        ("render a.toml -o {name}_{seed}/", None),
        ("render {odd}.toml -o {name}_%02d.png", None),
        ("render a.toml -o x_{scale}.gif", Some("`{scale}` is no placeholder")),
        ("render a.toml -o {Name}/", Some("`{Name}` is no placeholder")),
        ("render a.toml -o x_%04d.gif", Some("frame number")),
        ("render a.toml -o f_%04d/", Some("frame number")),
        ("sweep a.toml --vary seed=1,2 -o {fps}.png", Some("`{fps}` is no placeholder")),
        ("encode a_0 -o {name}.gif", Some("`{name}` is no placeholder")),
    ] {
        let ran = sandbox.ok(&split(&format!("{line} --json")));
        let notes = json_lines(&ran)[0]["notes"].as_array().unwrap().len();
        assert_eq!(notes, note.iter().len(), "{line}: {}", ran.stderr);
        assert!(note.is_none_or(|note| ran.stderr.contains(note)), "{line}: {}", ran.stderr);
    }
}

#[test]
fn a_fractional_rate_reaches_every_output_exactly() {
    let sandbox = spray();
    let rate = "--fps 30000/1001";
    let run = |line: &str| sandbox.ok(&split(&format!("{line} {rate}")));
    run("render a.toml -o in/");
    for command in ["render a.toml", "encode in", "sweep a.toml --vary seed=1,2"] {
        let y4m = run(&format!("{command} -o - --format y4m")).text();
        assert!(y4m.lines().next().unwrap().contains(" F30000:1001 "), "{command}");
    }
    run("render a.toml -o x.apng");
    let file = PngDecoder::new(std::io::Cursor::new(sandbox.read("x.apng"))).unwrap();
    let delays = file.apng().unwrap().into_frames().map(|f| f.unwrap().delay().numer_denom_ms());
    assert_eq!(delays.collect::<Vec<_>>(), [(1001, 30); 30]);
    // 300 frames take 10.01 s, and at 30 fps they would take 10.
    run("render a.toml --duration 10 -o x.gif");
    assert_eq!(Played::of(&sandbox.read("x.gif")).duration(), 1001);
    run("encode in -o x.png --sheet");
    let atlas: Value = serde_json::from_slice(&sandbox.read("x.sheet.json")).unwrap();
    assert_eq!(atlas["meta"]["fps"], 30000.0 / 1001.0);
    let rows = sandbox.trace(&split(&format!("a.toml --frame 15 {rate}")));
    assert!((rows[0].time - 0.5005).abs() < 1e-6, "{rows:?}");
    run("test a.toml --update");
    run("test a.toml");
    for wrong in ["30/0", "30/", "1/2/3", "0/5", "-30/1", "nan"] {
        for command in ["check a.toml", "encode in -o x.gif"] {
            let said = sandbox.fails(&split(&format!("{command} --fps={wrong}")));
            assert!(said.contains("fps"), "{wrong}: {said}");
        }
    }
}

#[test]
fn advice_names_only_flags_that_the_command_takes_and_can_still_use() {
    let sandbox = spray();
    sandbox.ok(&split("render a.toml -o in/"));
    for flags in ["x.gif --max-size 20", "x.png --sheet --max-side 9"] {
        assert!(sandbox.fails(&split(&format!("render a.toml -o {flags}"))).contains("--scale"));
        let (said, help) = (refusal(&sandbox, flags), sandbox.ok(&["encode", "--help"]).text());
        let advised: Vec<_> =
            said.split([' ', ',', ';', '\n']).filter(|w| w.starts_with("--")).collect();
        assert!(advised.len() > 1 && advised.iter().all(|flag| help.contains(flag)), "{said}");
        // There it changes the speed, and not the size.
        assert!(!advised.contains(&"--fps"), "{said}");
    }
    assert!(!refusal(&sandbox, "x.gif --max-size 20 --palette red,blue").contains("--colors"));
    assert!(!refusal(&sandbox, "x.png --sheet --max-side 9 --trim").contains("--trim"));
}

#[test]
fn a_sheet_that_is_cut_off_says_so_and_asks_for_transparency_only_if_it_has_none() {
    for (backdrop, is_opaque) in [(CLEAR, false), ([0, 0, 80, 255], true)] {
        let dot = |right| move |n, x, y| if [x, y] == [right + n, 3] { [255; 4] } else { backdrop };
        for flags in ["x.png --sheet", "x.png --sheet --trim", "x.png --sheet --matte red"] {
            assert_eq!(encode(&clip([8, 8], 2, dot(5)).0, flags), "");
            let said = encode(&clip([8, 8], 2, dot(6)).0, flags);
            assert_eq!(said.matches("edge of the canvas (right)").count(), 1, "{flags}: {said}");
            assert_eq!(said.contains("transparent background"), is_opaque, "{flags}: {said}");
        }
    }
}

#[test]
fn a_sheets_blank_cells_are_named_with_the_range_that_drops_them() {
    let sandbox = Sandbox::new();
    // One particle from 0.15 s to 0.65 s, which frames 2 to 6 show.
    let layer = "{ name = 'a', emit = { burst = 1, start = 0.15 }, life = 0.5, speed = 0, gravity = [0, 0] }";
    sandbox
        .write("s.toml", format!("canvas = [32, 32]\nfps = 10\nduration = 1\nlayer = [{layer}]"));
    for flags in ["", " --trim", " --set background=transparent"] {
        let line = format!("render s.toml -o x.png --sheet{flags}");
        let said = sandbox.ok(&split(&line)).stderr;
        let note = "5 of the sheet's 10 cells are blank (frames 0 to 1, 7 to 9); --frames 2..7 ";
        assert!(said.contains(note), "{flags}: {said}");
        assert_eq!(sandbox.ok(&split(&format!("{line} --frames 2..7"))).stderr, "");
    }
    let (flash, _) = clip([4, 4], 3, |n, _, _| if n == 1 { CLEAR } else { [255; 4] });
    assert!(encode(&flash, "x.png --sheet").ends_with("cells is blank (frame 1)\n"));
    assert!(encode(&clip([4, 4], 2, |_, _, _| CLEAR).0, "x.png --sheet").contains("every cell"));
}

#[test]
fn a_sheets_scale_is_the_one_in_its_name() {
    let (sandbox, _) = clip([4, 4], 1, |_, _, _| [255; 4]);
    for (name, scale) in [("x@2x", "2"), ("me@home@0.5x-b", "0.5"), ("x@2", "1"), ("x2x", "1")] {
        encode(&sandbox, &format!("{name}.png --sheet"));
        let json = sandbox.read(&format!("{name}.sheet.json"));
        assert_eq!(serde_json::from_slice::<Value>(&json).unwrap()["meta"]["scale"], scale);
    }
}
