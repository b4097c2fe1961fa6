//! Parameters, and formulas of constants in keys of every kind.

use super::*;
use crate::scene::{Loaded, Override};

fn load(scene: &str, sets: &[&str]) -> crate::Result<Loaded> {
    let mut source = Source::from_text("scene", scene);
    source.overrides = sets.iter().map(|set| set.parse::<Override>().unwrap()).collect();
    source.check()
}

/// A scene with these `sets` reads as the plain one does.
#[track_caller]
fn assert_reads_as(scene: &str, sets: &[&str], plain: &str) {
    let read = |scene, sets| format!("{:?}", load(scene, sets).unwrap().spec);
    assert_eq!(read(scene, sets), read(plain, &[]));
}

#[test]
fn a_formula_of_constants_fits_any_key() {
    let computed = r##"
        canvas = "=[16, 9] * 20.01"
        fps = "=100 / duration"
        duration = "=width / 160"
        seamless = "=width > height"
        seed = "=2^40"
        background.gradient = ["=#f00", "=mix(#f00, #00f, 1)"]
        keys.a = [["=1 / 2", 1], "=[3, 4]"]
        post.exposure.keyframes = [{ time = "=duration / 4", value = "=-1" }]
        [[layer]]
        name = "a"
        seed = "=1 + 1"
        emit = { burst = "=7 / 2", start = "=1 / 4" }
        life = { min = "=0.1 * 3", max = "=duration" }
        gravity = ["=height", 0]
        area = { shape = "polyline", points = [["=width", 0], "=center"] }
        draw.color.one_of = ["=#fff", "=#0000"]
    "##;
    let plain = r##"
        canvas = [320, 180]
        fps = 50
        duration = 2
        seamless = true
        seed = 1099511627776
        background.gradient = ["red", "blue"]
        keys.a = [[0.5, 1], [3, 4]]
        post.exposure.keyframes = [{ time = 0.5, value = 0 }]
        [[layer]]
        name = "a"
        seed = "=1 + 1"
        emit = { burst = 4, start = 0.25 }
        life = { min = 0.30000000000000004, max = 2 }
        gravity = [180, 0]
        area = { shape = "polyline", points = [[320, 0], [160, 90]] }
        draw.color.one_of = ["white", "transparent"]
    "##;
    assert_reads_as(computed, &[], plain);
}

const SCENE: &str = r##"
    canvas = "=[side, side / 2]"
    background = "=tint"
    fps = "=if(fast, 50, 25)"
    camera.target = "=spot + [margin, 0]"
    layer.name = "{title}: {side} {tint} {fast} {{other}"
    [params]
    side = 100
    tint = "#f80"
    fast = false
    spot = [1, 2]
    margin = "=width / 10"
    title = "{side}"
"##;

fn plain(side: u32, tint: &str, fast: bool, target: &str, title: &str) -> String {
    format!(
        "canvas = [{side}, {}]\nbackground = '{tint}'\nfps = {}\ncamera.target = {target}\n\
         layer.name = '{title}: {side} {tint} {fast} {{{{other}}'",
        side / 2,
        if fast { 50 } else { 25 }
    )
}

#[test]
fn parameters_reach_formulas_and_fill_texts_once() {
    assert_reads_as(SCENE, &[], &plain(100, "#f80", false, "[11, 2]", "{side}"));
    assert!(load(SCENE, &[]).unwrap().idle.is_empty());
    let sets = ["params.side==20 * 2", "params.tint=teal", "params.fast=true", "params.spot.1=5"];
    assert_reads_as(SCENE, &sets, &plain(40, "teal", true, "[5, 5]", "{side}"));
}

#[test]
fn a_value_for_a_text_is_taken_as_it_is() {
    for title in ["007", "=)", "#1", "true", "\"a\"", "[1, 2]", " x ", ""] {
        let sets = ["params.title=#f00", &format!("params.title={title}")];
        assert_reads_as(SCENE, &sets, &plain(100, "#f80", false, "[11, 2]", title));
    }
}

#[test]
fn a_parameter_hides_a_built_in_and_a_local_hides_both() {
    let scene = "fps = '=pi + time'\nduration = '=pi = 5; pi'\nparams = { pi = 3, time = 7 }";
    assert_reads_as(scene, &[], "fps = 10\nduration = 5");
}

#[test]
fn a_mistake_with_parameters_names_its_fix() {
    let sets = [
        ("params.sied=3", "there is no parameter `sied`; did you mean `side`?"),
        ("params.side=big", "params.side=big: `side`: expected a number"),
        ("params.margin==center", "expected a number, and this formula gives a vector"),
        ("params.tint=3", "expected a CSS colour"),
        ("params.spot=3", "expected [x, y]"),
        ("params.side==margin", "a parameter can use those above it"),
        ("params.side==width", "`width` is not known until `canvas` can be read"),
        ("fps==title", "`title` is a text"),
        ("fps=={side}", "a parameter goes by its bare name"),
        ("fps==2 * sid", "at character 6 of the formula: `sid` is not known; did you mean `side`?"),
        ("fps==time", "only constants fit"),
        ("fps==loop_noise(1)", "only constants fit"),
        ("canvas==center", "it needs itself"),
        ("params={ a = {} }", "expected a number, a vector, a colour, a formula or a text"),
    ];
    for (set, advice) in sets {
        let message = load(SCENE, &[set]).err().expect(set).to_string();
        assert!(message.contains(advice), "{set}: {message}");
    }
    for name in ["phase", "duration", "loop_noise(1)"] {
        let message = refusal(&format!("duration = 'auto'\ncamera.yaw = '={name}'"));
        assert!(message.contains("not known under duration = \"auto\""), "{message}");
    }
}

#[test]
fn filling_cannot_make_a_scene_of_any_size() {
    let scene =
        format!("params.a = '{}'\nlayer.name = '{}'", "x".repeat(70_000), "{a}".repeat(1000));
    assert!(refusal(&scene).contains("the limit of 64 MB"));
}

#[test]
fn a_parameter_that_nothing_names_gets_a_note() {
    let notes = load("fps = '=a'\nparams = { a = 1, b = 2 }", &[]).unwrap().idle;
    assert_eq!(notes, ["`params.b` has no effect unless a formula or a text names it"]);
}

#[test]
fn a_file_that_a_parameter_names_is_known_though_the_scene_has_a_mistake() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sky.png"), "").unwrap();
    let scene = "fsp = 1\nbackground.image = '{name}.png'\nparams.name = 'sky'";
    let source = Source::of_file(&folder.path().join("scene.toml"), scene.into());
    assert_eq!(source.mentioned_files(), [folder.path().join("sky.png")]);
}
