//! Many scenes and seeds in one run, shards, resuming, and what scripts read.

use crate::support::{Ran, Sandbox};
use serde_json::Value;
use std::{fs, io::Write, process::Stdio};

/// Ten small frames, each unlike the others and unlike another seed's.
pub const SPRAY: &str = r#"
canvas = [32, 24]
fps = 10
duration = 1

[[layer]]
name = "dot"
emit = { burst = 7 }
life = 5
area = { shape = "disc", size = 16 }
speed = 8
"#;

/// A sandbox that holds [`SPRAY`] as a.toml.
pub fn spray() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", SPRAY);
    sandbox
}

pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

pub fn json_lines(ran: &Ran) -> Vec<Value> {
    ran.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn png(sandbox: &Sandbox, name: &str, color: [u8; 4]) {
    sandbox.write(name, "");
    image::RgbaImage::from_pixel(2, 2, image::Rgba(color)).save(sandbox.path(name)).unwrap();
}

/// Every file's name and bytes, hidden ones too.
fn contents(sandbox: &Sandbox, folder: &str) -> Vec<(String, Vec<u8>)> {
    let read = |name: String| (name.clone(), sandbox.read(&format!("{folder}/{name}")));
    sandbox.list(folder).into_iter().map(read).collect()
}

/// How many frames a run drew, and how many it kept.
fn drawn_and_kept(sandbox: &Sandbox, line: &str) -> [u64; 2] {
    let summary = &json_lines(&sandbox.ok(&words(&format!("{line} --json"))))[0];
    ["frames", "skipped"].map(|field| summary[field].as_u64().unwrap())
}

#[test]
fn each_scene_and_seed_of_a_batch_equals_its_own_render() {
    let sandbox = spray();
    sandbox.write("more/{seed}.toml", SPRAY.replace("burst = 7", "burst = 3"));
    sandbox.ok(&words("render a.toml more/{seed}.toml --seed 4..6 -o out/{name}-{seed}.gif"));
    assert_eq!(sandbox.list("out"), ["a-4.gif", "a-5.gif", "{seed}-4.gif", "{seed}-5.gif"]);
    sandbox.ok(&words("render a.toml --seed 5"));
    assert!(sandbox.read("a.gif") == sandbox.read("out/a-5.gif"));
    assert!(sandbox.read("a.gif") != sandbox.read("out/a-4.gif"));
}

#[test]
fn outputs_that_collide_are_refused_before_any_is_written() {
    let sandbox = spray();
    sandbox.write("a1.toml", SPRAY);
    sandbox.write("other/a.toml", SPRAY);
    for (line, fix) in [
        ("a.toml --seed 1..3", "put {seed} in OUT"),
        ("a.toml a1.toml -o x/", "put {name} in OUT"),
        ("a1.toml a.toml other/a.toml", "one name"),
        ("a.toml a1.toml --duration 2 -o {name}%d.png", "a10.png"),
        ("a.toml --seed 1..3 -o {seed}/../x.gif", "would both write"),
        ("a.toml --seed 1..3 -o -", "one clip"),
    ] {
        let message = sandbox.fails(&words(&format!("render {line}")));
        assert!(message.contains(fix), "{line}: {message}");
        assert_eq!(sandbox.list("."), ["a.toml", "a1.toml", "other"]);
    }
}

#[test]
fn a_bad_scene_or_output_does_not_stop_the_others_and_the_exit_code_tells() {
    let sandbox = spray();
    sandbox.write("bad.toml", "fsp = 1");
    sandbox.write("b.toml", SPRAY);
    sandbox.write("a.gif/in-the-way", "");
    let ran = sandbox.run(&words("render bad.toml a.toml b.toml --json"));
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("bad.toml:1:1") && ran.stderr.contains("a.gif"), "{}", ran.stderr);
    let told: Vec<_> =
        json_lines(&ran).iter().map(|l| format!("{} {}", l["scene"], l["ok"])).collect();
    assert_eq!(told, [r#""bad.toml" false"#, r#""a.toml" false"#, r#""b.toml" true"#]);
    assert!(sandbox.read("b.gif").starts_with(b"GIF89a"));
}

#[test]
fn seed_ranges_that_are_empty_huge_or_out_of_place_are_refused() {
    let sandbox = spray();
    assert!(sandbox.fails(&words("render a.toml --seed 3..3")).contains("not included"));
    assert!(sandbox.fails(&words("render a.toml --seed 0..99999999999")).contains("limit"));
    assert!(
        sandbox
            .fails(&words("sweep a.toml --vary fps=5 -o x.gif --seed 1..3"))
            .contains("only `render`")
    );
}

#[test]
fn a_scene_name_cannot_lead_out_of_the_folder_or_become_a_pattern() {
    let sandbox = Sandbox::new();
    sandbox.write("...toml", SPRAY);
    sandbox.write("9%done.toml", SPRAY);
    assert!(sandbox.fails(&words("render ...toml -o out/{name}/")).contains("rename the scene"));
    assert!(sandbox.fails(&words("render 9%done.toml -o {name}.png")).contains("rename the scene"));
    assert_eq!(sandbox.list("."), ["...toml", "9%done.toml"]);
}

#[test]
fn the_summary_tells_what_is_on_disk() {
    let sandbox = spray();
    let ran = sandbox.ok(&words("render a.toml --seed 9 --frames 2..4 -o f_%d.png --json"));
    let [summary] = &json_lines(&ran)[..] else { panic!("{}", ran.text()) };
    assert_eq!(summary["files"], serde_json::json!(["f_2.png", "f_3.png"]));
    assert_eq!(summary["bytes"], sandbox.read("f_2.png").len() + sandbox.read("f_3.png").len());
    assert_eq!([&summary["seed"], &summary["frames"], &summary["peak_particles"]], [9, 2, 7]);
    for stage in ["simulate", "draw", "encode", "total"] {
        assert!(summary["seconds"][stage].is_f64(), "{stage}");
    }
}

#[test]
fn a_summary_is_never_mixed_into_frames_on_standard_output() {
    let ran = spray().run(&words("render a.toml -o - --json"));
    assert_eq!((ran.code, ran.stdout.len()), (2, 0));
}

#[test]
fn a_scene_on_standard_input_renders_with_every_seed_as_its_file_does() {
    let sandbox = spray();
    let mut command = sandbox.command(&words("render - --seed 0..2 -o {name}{seed}.gif"));
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(SPRAY.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    sandbox.ok(&words("render a.toml --seed 1"));
    assert!(sandbox.read("stdin1.gif") == sandbox.read("a.gif"));
    assert!(sandbox.fails(&["render", "-"]).contains("no scene on standard input"));
}

#[test]
fn the_union_of_shards_is_the_whole_render_even_when_trimmed_or_when_some_are_empty() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml --trim -o whole/"));
    for count in [3, 12] {
        for shard in (1..=count).rev() {
            sandbox
                .ok(&words(&format!("render a.toml --trim -o {count}/ --shard {shard}/{count}")));
        }
        assert!(contents(&sandbox, &count.to_string()) == contents(&sandbox, "whole"), "{count}");
    }
    assert_eq!(drawn_and_kept(&sandbox, "render a.toml -o part/ --shard 2/3"), [3, 0]);
}

#[test]
fn shards_and_resuming_need_a_file_for_each_frame() {
    let sandbox = spray();
    assert!(sandbox.fails(&words("render a.toml --shard 1/2")).contains("sparkreel encode"));
    assert!(sandbox.fails(&words("render a.toml --resume -o -")).contains("each frame"));
    assert_eq!(sandbox.list("."), ["a.toml"]);
}

#[test]
fn resuming_draws_only_what_is_missing_or_cut_short() {
    let sandbox = spray();
    assert_eq!(drawn_and_kept(&sandbox, "render a.toml -o out/ --resume"), [10, 0]);
    let whole = contents(&sandbox, "out");
    fs::remove_file(sandbox.path("out/frame_0003.png")).unwrap();
    sandbox.write("out/frame_0005.png", &sandbox.read("out/frame_0005.png")[..60]);
    sandbox.write("out/frame_0006.png", "");
    // Neither a comment, a new name nor saying the default makes it another job.
    sandbox.write("b.toml", format!("# Edited.\n{SPRAY}"));
    assert_eq!(drawn_and_kept(&sandbox, "render b.toml -o out/ --resume --seed 0"), [3, 7]);
    assert_eq!(drawn_and_kept(&sandbox, "render a.toml -o out/ --resume"), [0, 10]);
    assert!(contents(&sandbox, "out") == whole);
}

#[test]
fn resuming_refuses_frames_of_another_scene_seed_override_or_image() {
    let sandbox = spray();
    sandbox.write("s.toml", format!("{SPRAY}draw = {{ shape = 'sprite', image = 'dot.png' }}"));
    png(&sandbox, "dot.png", [255, 0, 0, 255]);
    sandbox.ok(&words("render s.toml -o out/ --frames 0..4"));
    let before = contents(&sandbox, "out");
    let refuses = |flags: &str, why: &str| {
        let message = sandbox.fails(&words(&format!("render {flags} -o out/ --resume")));
        assert!(message.contains(why) && message.contains("frame_0000.png"), "{flags}: {message}");
    };
    for flags in ["--seed 1", "--set layer.dot.drag=1", "--fps 20", "--scale 2", "--upscale 2"] {
        refuses(&format!("s.toml {flags}"), "another scene");
    }
    refuses("a.toml", "another scene");
    png(&sandbox, "dot.png", [0, 255, 0, 255]);
    refuses("s.toml", "another scene");
    assert!(contents(&sandbox, "out") == before);
    fs::remove_file(sandbox.path("out/.frame_0000.resume")).unwrap();
    refuses("s.toml", "is missing");
}

#[test]
fn a_job_that_stopped_while_replacing_another_does_not_resume_from_the_others_frames() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml --seed 2 -o whole/"));
    sandbox.ok(&words("render a.toml --seed 1 -o out/"));
    let partial = sandbox.ok(&words("render a.toml --seed 2 -o out/ --frames 0..4"));
    assert!(partial.stderr.contains("6 frames, from out/frame_0004.png"), "{}", partial.stderr);
    assert_eq!(drawn_and_kept(&sandbox, "render a.toml --seed 2 -o out/ --resume"), [6, 4]);
    assert!(contents(&sandbox, "out") == contents(&sandbox, "whole"));
}

#[test]
fn frames_left_by_a_longer_render_are_pointed_out_and_kept() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml -o out/"));
    for line in ["", " --resume"] {
        let ran = sandbox.ok(&words(&format!("render a.toml --duration 0.7 -o out/ --json{line}")));
        assert!(ran.stderr.contains("frame_0007.png and 2 more"), "{line}: {}", ran.stderr);
        assert_eq!(json_lines(&ran)[0]["notes"].as_array().unwrap().len(), 1);
    }
    assert!(sandbox.path("out/frame_0009.png").exists());
}

#[test]
fn encode_points_out_a_folder_that_is_not_one_whole_clip() {
    let sandbox = spray();
    for (flags, note) in [
        ("--frames 0..9", "only 9 of the clip's 10"),
        ("--resume", ""),
        ("--seed 1 --frames 0..8", "frame_0008.png and 1 more"),
        ("--duration 0.5", "frame_0005.png and 4 more"),
    ] {
        sandbox.ok(&words(&format!("render a.toml -o out/ {flags}")));
        let told = sandbox.ok(&words("encode out/ -o x.gif --quiet")).stderr;
        assert!(told.contains(note) && told.is_empty() == note.is_empty(), "{flags}: {told}");
    }
}

#[test]
fn an_error_that_ends_a_run_is_a_line_of_json_too() {
    let sandbox = spray();
    for line in ["encode nope -o x.gif", "diff nope nada", "test", "render a.toml -o x.nope"] {
        let ran = sandbox.run(&words(&format!("{line} --json")));
        let [said] = &json_lines(&ran)[..] else { panic!("{line}: {ran:?}") };
        assert_eq!((ran.code, &said["ok"]), (2, &false.into()), "{line}");
        assert!(ran.stderr.contains(said["error"].as_str().unwrap()), "{line}");
    }
}

#[test]
fn slips_of_the_hand_are_understood_or_get_their_fix() {
    let sandbox = spray();
    assert!(sandbox.ok(&words("check a.toml --duration .5")).text().contains("5 frames"));
    sandbox.write("path.toml", r#"background = { image = "C:\Users\x.png" }"#);
    for (line, fix) in [
        ("check a.toml --duration soon", "--duration"),
        ("check a", "`a.toml`"),
        ("check .", "name a scene file"),
        ("check path.toml", "write / for each backslash"),
    ] {
        let told = sandbox.fails(&words(line));
        assert!(told.contains(fix), "{line}: {told}");
    }
}

#[test]
fn a_trace_of_one_layer_is_that_layers_rows_in_csv_and_in_json() {
    let sandbox = Sandbox::new();
    let child = "[[layer]]\nname = 'say \"hi\"'\nemit = { from = 'dot', on = 'birth', count = 2 }";
    sandbox.write("a.toml", format!("{SPRAY}{child}"));
    let all = sandbox.trace(&["a.toml"]);
    let children: Vec<_> = all.iter().filter(|row| row.layer != "dot").cloned().collect();
    assert_eq!(children.len(), 10 * 14);
    assert_eq!(sandbox.trace(&["a.toml", "--layer", "say \"hi\""]), children);
    let rows = json_lines(&sandbox.ok(&words("trace a.toml --json"))).into_iter();
    let rows: Vec<crate::support::Particle> =
        rows.map(|r| serde_json::from_value(r).unwrap()).collect();
    assert_eq!(rows, all);
    assert!(sandbox.fails(&words("trace a.toml --layer dots")).contains("did you mean `dot`"));
}
