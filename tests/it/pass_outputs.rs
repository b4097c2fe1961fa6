//! How passes are written: side by side, in one layout, and the same however a job is cut up.

use crate::{passes::Sheet, support::Sandbox};
use serde_json::Value;
use sparkreel::Frame;

const PASSES: [&str; 8] =
    ["color", "emission", "normal", "motion", "depth", "id", "six-way-a", "six-way-b"];

const SCENE: &str = "
canvas = [150, 80]
duration = 0.5
fps = 12
prewarm = 0.3
background = 'transparent'
camera = { distance = 300, orbit = 30 }
group.puffs.filter = { type = 'blur', radius = 1 }

[[layer]]
name = 'puff'
group = 'puffs'
emit.rate = 30
life = 0.5
speed = 40
force = { type = 'noise', speed = 30 }
draw = { shape = 'glow', size = 24, size_over_life = [0.3, 1] }

[[layer]]
name = 'spark'
emit.rate = 40
life = 0.4
speed = 70
draw = { shape = 'ribbon', size = 2, color = 'orange', blend = 'add' }
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", SCENE);
    sandbox
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// What `--json` says of each output.
fn render(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let ran = sandbox.ok(&words(&format!("render s.toml --json {flags}")));
    ran.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The bytes of every frame of every pass under a folder.
fn frames(sandbox: &Sandbox, folder: &str) -> Vec<Vec<u8>> {
    let of = |pass| (0..6).map(move |n| sandbox.read(&format!("{folder}/{pass}/frame_000{n}.png")));
    PASSES.into_iter().flat_map(of).collect()
}

#[test]
fn all_passes_of_a_sheet_share_its_layout_and_the_colour_is_as_it_is_alone() {
    let (sandbox, layout) =
        (sandbox(), "--sheet --trim --padding 3 --extrude 1 --columns 4 --upscale 2");
    let lines = render(&sandbox, &format!("--pass all -o {{name}}_{{pass}}.png {layout}"));
    assert_eq!(Vec::from_iter(lines.iter().map(|line| line["pass"].as_str().unwrap())), PASSES);
    assert!(render(&sandbox, &format!("-o plain.png {layout}"))[0].get("pass").is_none());
    assert!(sandbox.read("s_color.png") == sandbox.read("plain.png"));
    let plain = Sheet::read(&sandbox, "plain");
    assert!(plain.cells()[0][2] < 300);
    for pass in PASSES {
        let Sheet { image, json } = Sheet::read(&sandbox, &format!("s_{pass}"));
        assert_eq!((image.width(), image.height()), (plain.image.width(), plain.image.height()));
        assert_eq!((&json["frames"], &json["meta"]["pass"]), (&plain.json["frames"], &pass.into()));
        assert!(json["meta"]["motionRange"].is_number() && json["meta"]["depthRange"].is_object());
    }
    // A pass is trimmed to the colour's bounds even where the colour is not written.
    render(&sandbox, &format!("--pass normal -o alone.png {layout}"));
    assert!(sandbox.read("alone.png") == sandbox.read("s_normal.png"));
}

#[test]
fn a_sheet_takes_the_tightest_range_and_with_one_given_its_cells_are_the_frames() {
    let sandbox = sandbox();
    render(&sandbox, "--pass motion -o tight.png --sheet");
    let tight = Sheet::read(&sandbox, "tight").image;
    let levels = || tight.rgba().chunks(4).flat_map(|pixel| &pixel[..2]);
    assert!(levels().any(|level| matches!(level, 0 | 1 | 254 | 255)));
    let flags = "--pass motion,depth --motion-range 2 --depth-range 200,400";
    let lines = render(&sandbox, &format!("{flags} -o {{pass}}.png --sheet"));
    assert!(lines[0]["notes"].to_string().contains("holds up to 2 px a frame"), "{}", lines[0]);
    render(&sandbox, &format!("{flags} -o {{pass}}_%d.png"));
    for pass in ["motion", "depth"] {
        let (sheet, alone) = (Sheet::read(&sandbox, pass), sandbox.read(&format!("{pass}_4.png")));
        let [left, top, width, height] = sheet.cells()[4];
        let cell =
            (0..width * height).flat_map(|at| sheet.pixel(left + at % width, top + at / width));
        assert!(cell.eq(Frame::decode(&alone).unwrap().into_rgba()), "{pass}");
    }
}

#[test]
fn passes_are_the_same_on_any_threads_in_shards_and_resumed() {
    let sandbox = sandbox();
    render(&sandbox, "--pass all -o whole/{pass}/ --threads 1");
    render(&sandbox, "--pass all -o parts/{pass}/ --threads 3 --shard 2/2 --resume");
    render(&sandbox, "--pass id -o parts/{pass}/ --resume");
    let lines = render(&sandbox, "--pass all -o parts/{pass}/ --threads 2 --resume");
    let kept = Vec::from_iter(lines.iter().map(|line| line["skipped"].as_u64().unwrap()));
    assert_eq!(kept, [3, 3, 3, 3, 3, 6, 3, 3]);
    assert!(frames(&sandbox, "whole") == frames(&sandbox, "parts"));
    for other in ["--pass normal --flip-green -o parts/{pass}/", "--pass id -o parts/depth/"] {
        let said = sandbox.fails(&words(&format!("render s.toml --resume {other}")));
        assert!(said.contains("cannot resume"), "{said}");
    }
}

#[test]
fn each_seed_has_its_passes_and_one_that_fails_does_not_stop_the_rest() {
    let sandbox = sandbox();
    sandbox.write("1_id", "a file in the way of a folder");
    let said =
        sandbox.fails(&words("render s.toml --seed 1..3 --pass id,depth -o {seed}_{pass}/x.apng"));
    assert!(said.contains("1_id"), "{said}");
    assert!(sandbox.read("1_depth/x.apng") != sandbox.read("2_depth/x.apng"));
    assert!(!sandbox.read("2_id/x.apng").is_empty());
}

#[test]
fn a_gif_that_takes_several_playings_gets_the_same_frames_each_time() {
    let sandbox = sandbox();
    render(&sandbox, "--pass color,emission -o {pass}.gif --colors 16");
    render(&sandbox, "-o plain.gif --colors 16");
    assert!(sandbox.read("color.gif") == sandbox.read("plain.gif"));
    render(&sandbox, "--pass emission -o frames/");
    sandbox.ok(&words("encode frames --fps 12 --colors 16 -o again.gif"));
    assert!(sandbox.read("emission.gif") == sandbox.read("again.gif"));
}

#[test]
fn the_passes_of_a_loop_that_cross_fades_begin_where_they_end() {
    let sandbox = sandbox();
    let scene = "canvas = [64, 64]\nduration = 1\nfps = 6\n[[layer]]\nname = 'a'\n\
                 emit = { rate = 9, max_alive = 5 }\nlife = 1.3\nspeed = 20\ndraw.size = 14";
    sandbox.write("s.toml", scene);
    render(&sandbox, "--pass normal,id --set seamless=true --frame 0 -o first_{pass}.png");
    render(&sandbox, "--pass normal,id --duration 2 --frame 6 -o next_{pass}.png");
    render(&sandbox, "--pass normal,id --frame 0 -o own_{pass}.png");
    assert!(sandbox.read("first_normal.png") == sandbox.read("next_normal.png"));
    assert!(sandbox.read("first_normal.png") != sandbox.read("own_normal.png"));
    // Ids stay those of the frame's own trace.
    assert!(sandbox.read("first_id.png") == sandbox.read("own_id.png"));
}

#[test]
fn what_would_ruin_a_pass_or_do_nothing_is_refused_before_any_file_is_made() {
    let sandbox = sandbox();
    let mistakes = [
        ("--pass normal", "the `normal` pass holds numbers, which a GIF would change"),
        ("--pass color,id -o {pass}.mp4", "the `id` pass holds numbers"),
        ("--pass six-way -o x.apng", "put {pass} in OUT"),
        ("--pass normals -o x/", "six-way-a"),
        ("--pass depth -o x/ --palette red,blue", "--palette has no effect on these passes"),
        ("--pass motion -o x/ --premultiplied", "--premultiplied has no effect on these passes"),
        ("--pass depth -o x/ --flip-green", "without --pass normal or motion"),
        ("-o x/ --motion-range 3", "without --pass motion"),
        ("--pass motion -o x/ --motion-range 0", "give a number of pixels"),
        ("--pass depth -o x/ --depth-range 5,5", "the nearer first"),
        ("--pass all -o {pass}.apng --resume", "need a file for each frame"),
    ];
    for (flags, message) in mistakes {
        let said = sandbox.fails(&words(&format!("render s.toml {flags}")));
        assert!(said.contains(message), "{flags}: {said}");
    }
    assert_eq!(sandbox.list("."), ["s.toml"]);
}

#[test]
fn pixel_art_changes_the_colour_and_no_other_pass() {
    let sandbox = sandbox();
    render(&sandbox, "--pass all -o plain/{pass}/");
    render(&sandbox, "--pass all -o art/{pass}/ --palette red,blue --dither --hard-alpha");
    let [plain, art] = ["plain", "art"].map(|folder| frames(&sandbox, folder));
    assert!(plain[..6] != art[..6] && plain[6..] == art[6..]);
}
