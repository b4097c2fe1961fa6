//! `sparkreel test` and `assert_golden`: what they catch, and what they say about it.

use crate::support::{Ran, Sandbox, repository};
use sparkreel::{Scene, assert_golden};
use std::{fs, panic::AssertUnwindSafe};

/// Ten frames, of which 1, 3, 6 and 8 are stored as pictures.
pub const SCENE: &str = r##"
canvas = [64, 48]
fps = 10
duration = 1
background = "#102030"

[[layer]]
name = "rocket"
emit = { rate = 10 }
life = 0.45
position = [30, 44]
speed = 70
angle = -80
gravity = [0, 60]
drag = 1
rotation = 30
spin = 90
draw = { shape = "square", size = 6, color = "orange", opacity = 0.8 }

[[layer]]
name = "spark"
emit = { from = "rocket", on = "death", count = 100 }
area = { shape = "disc", size = 10 }
speed = { min = 10, max = 40 }
draw = { shape = "glow", size = 3, blend = "add", intensity = 0.5 }
"##;

/// A folder with `scenes/a.toml` and its goldens.
pub fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("scenes/a.toml", SCENE);
    sandbox.ok(&["test", "--update"]);
    sandbox
}

/// What a run says that must find a difference.
#[track_caller]
pub fn differs(sandbox: &Sandbox, args: &[&str]) -> String {
    let ran = sandbox.run(args);
    assert_eq!(ran.code, 1, "{args:?}: {}{}", ran.text(), ran.stderr);
    ran.text()
}

#[track_caller]
pub fn says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

pub fn json(ran: &Ran) -> serde_json::Value {
    serde_json::from_slice(&ran.stdout).unwrap()
}

/// Asserts every scene of a folder, and that there are some.
fn assert_folder(scenes: &str, golden: &str) {
    let files = fs::read_dir(repository(scenes)).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|e| e == "toml")).collect();
    assert!(!files.is_empty());
    let fails = |file: &&_| {
        std::panic::catch_unwind(|| assert_golden(&Scene::load(file).unwrap(), repository(golden)))
            .is_err()
    };
    let failed: Vec<_> = files.iter().filter(fails).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn every_shipped_scene_matches_its_goldens() {
    assert_folder("scenes", "golden");
}

#[test]
fn every_piece_of_the_scene_format_matches_its_goldens() {
    assert_folder("tests/pieces", "tests/pieces/golden");
}

#[test]
fn a_change_of_one_percent_in_any_of_a_dozen_values_is_caught() {
    let sandbox = recorded();
    sandbox.ok(&["test", "--set", "layer.rocket.speed=70"]);
    for change in [
        "rocket.emit.rate=10.1",
        "rocket.life=0.4545",
        "rocket.position=[30.3, 44]",
        "rocket.speed=70.7",
        "rocket.angle=-80.8",
        "rocket.gravity=[0, 60.6]",
        "rocket.drag=1.01",
        "rocket.rotation=30.3",
        "rocket.spin=90.9",
        "rocket.draw.size=6.06",
        "rocket.draw.opacity=0.808",
        "rocket.draw.color=#ffa700",
        "spark.emit.count=101",
        "spark.area.size=10.1",
        "spark.speed.max=40.4",
        "spark.draw.intensity=0.505",
    ] {
        differs(&sandbox, &["test", "--set", &format!("layer.{change}")]);
    }
}

#[test]
fn one_level_in_one_pixel_of_one_golden_is_caught_and_shown() {
    let sandbox = recorded();
    let path = sandbox.path("golden/a/frame_0003.png");
    let original = image::open(&path).unwrap().into_rgba8();
    let mut edited = original.clone();
    edited[(5, 7)][2] += 1;
    edited.save(&path).unwrap();
    let phrases = [
        "frame 3: 1 pixel of 3072",
        "1 of 255, at (5, 7)",
        "#102031ff became #102030ff",
        "an exact match",
        "was edited",
    ];
    says(&differs(&sandbox, &["test"]), &phrases);

    let open = |role| {
        image::open(sandbox.path(&format!("golden-failures/a/frame_0003.{role}.png")))
            .unwrap()
            .into_rgba8()
    };
    assert!(open("actual") == original && open("expected") == edited);
    let marked: Vec<_> =
        open("diff").enumerate_pixels().filter(|p| p.2[0] != p.2[2]).map(|p| (p.0, p.1)).collect();
    assert_eq!(marked, [(5, 7)]);

    original.save(&path).unwrap();
    sandbox.ok(&["test"]);
    assert!(!sandbox.path("golden-failures/a").exists());
}

#[test]
fn a_change_in_a_frame_with_no_picture_is_caught_by_its_hash() {
    let sandbox = recorded();
    let blink = "[[layer]]\nname = 'blink'\nemit = { burst = 1, start = 0.4 }\nlife = 0.05";
    sandbox.write("scenes/a.toml", format!("{SCENE}\n{blink}"));
    says(&differs(&sandbox, &["test"]), &["frame 4 differs, of 10", "layer `blink` is new"]);
    assert_eq!(sandbox.list("golden-failures/a"), ["frame_0004.actual.png"]);
    sandbox.ok(&["test", "--frames", "0..4"]);
    // With no picture to measure, a tolerance passes nothing.
    differs(&sandbox, &["test", "--frame", "4", "--tolerance", "255"]);
}

#[test]
fn a_failure_tells_motion_from_looks_and_names_the_layer() {
    let sandbox = recorded();
    let moved = differs(&sandbox, &["test", "--set", "layer.spark.drag=3"]);
    says(
        &moved,
        &[
            "the first is frame 5",
            "moved in layer `spark`, from frame 5",
            "this run has layer.spark.drag=3",
        ],
    );
    assert!(!moved.contains("`rocket`") && !moved.contains("revision"), "{moved}");
    let recoloured = differs(&sandbox, &["test", "--set", "layer.spark.draw.color=red"]);
    says(&recoloured, &["only the look changed, in layer `spark`\n"]);
    assert!(recoloured.find("only the look") < recoloured.find("its hash"), "{recoloured}");
    says(&differs(&sandbox, &["test", "--seed", "5"]), &["seed 0, and this run has seed 5"]);
}

#[test]
fn another_renderer_revision_is_named_only_when_pixels_differ() {
    let sandbox = recorded();
    let mut manifest: serde_json::Value =
        serde_json::from_slice(&sandbox.read("golden/a/manifest.json")).unwrap();
    manifest["renderer_revision"] = 0.into();
    sandbox.write("golden/a/manifest.json", manifest.to_string());
    sandbox.ok(&["test"]);
    says(&differs(&sandbox, &["test", "--seed", "1"]), &["renderer revision 0"]);
}

#[test]
fn a_tolerance_is_opt_in_says_what_it_left_unjudged_and_never_covers_a_size() {
    let sandbox = recorded();
    let lighter = ["test", "--set", "background=#122030"];
    differs(&sandbox, &lighter);
    differs(&sandbox, &[&lighter[..], &["--tolerance", "1"]].concat());
    let passed = sandbox.ok(&[&lighter[..], &["--tolerance", "2"]].concat());
    says(&passed.text(), &["4 changed within the tolerance", "not judged: 6 frames"]);
    let json = sandbox.ok(&[&lighter[..], &["--tolerance", "2", "--json"]].concat());
    let result = &crate::batch::json_lines(&json)[0]["results"][0];
    assert_eq!(result["forgiven_frames"], serde_json::json!([1, 3, 6, 8]));
    assert_eq!(result["unjudged_frames"], serde_json::json!([0, 2, 4, 5, 7, 9]));
    says(
        &differs(&sandbox, &["test", "--scale", "2", "--max-pixels", "100%"]),
        &["64x48", "128x96"],
    );
    differs(&sandbox, &["test", "--duration", "2", "--max-pixels", "100%"]);
}

#[test]
fn json_and_junit_hold_every_scene_with_its_text_intact() {
    let sandbox = recorded();
    sandbox.write("scenes/b&'.toml", SCENE.replace("spark", "<s>\\\"\\u0001"));
    sandbox.ok(&["test", "--update"]);
    sandbox.write("scenes/b&'.toml", SCENE.replace("speed = 70", "speed = 60"));
    sandbox.write("scenes/c.toml", "nonsense = 1");
    let ran = sandbox.run(&["test", "--json", "--junit", "out/j.xml", "--report", "out/r.html"]);
    assert_eq!(ran.code, 2);

    let results = &json(&ran)["results"];
    assert_eq!([0, 1, 2].map(|n| &results[n]["status"]), ["passed", "differs", "error"]);
    assert_eq!(results[1]["moved"][0]["layer"], "rocket");
    assert_eq!(results[1]["differing_frames"][0], 1);

    let xml = String::from_utf8(sandbox.read("out/j.xml")).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let find = |tag| document.descendants().find(|node| node.has_tag_name(tag)).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|name| find("testsuite").attribute(name).unwrap()),
        ["3", "1", "1"]
    );
    assert_eq!(find("failure").parent().unwrap().attribute("name"), Some("b&'"));
    says(find("failure").text().unwrap(), &["layer `<s>\"\u{fffd}` is gone"]);
    says(find("error").text().unwrap(), &["nonsense"]);
    assert!(!String::from_utf8(sandbox.read("out/r.html")).unwrap().contains("<s>"));
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let sandbox = recorded();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = sandbox.command(&["test", "--seed", "1"]).stdout(writer).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn the_library_call_accepts_the_programs_goldens_and_panics_with_the_verdict() {
    if std::env::var_os("SPARKREEL_UPDATE").is_some() {
        return eprintln!("SPARKREEL_UPDATE is set, so the call records and cannot fail");
    }
    let sandbox = recorded();
    let mut scene = Scene::load(sandbox.path("scenes/a.toml")).unwrap();
    assert_golden(&scene, sandbox.path("golden"));
    scene.set("layer.spark.drag", 3).unwrap();
    let message = |folder| {
        let call = AssertUnwindSafe(|| assert_golden(&scene, sandbox.path(folder)));
        *std::panic::catch_unwind(call).unwrap_err().downcast::<String>().unwrap()
    };
    says(&message("golden"), &["moved in layer `spark`"]);
    says(&message("elsewhere"), &["MISSING", "SPARKREEL_UPDATE=1"]);
    assert!(!sandbox.path("elsewhere").exists());
}
