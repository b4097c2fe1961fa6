//! The `import` command, and effect files wherever a scene goes.

use crate::{
    import_designer::{frame, json, pex, picture, plist, with_effect},
    support::Sandbox,
};
use image::ImageFormat;

pub const SPRAY: &str = "speed=60 angle=40 angleVariance=50 gravityy=-90 particleLifespan=0.5 \
                     duration=0.5 startColorVarianceRed=1 rotationEndVariance=200";
pub const PIXI: &str = r#"{ "lifetime": { "min": 0.2, "max": 0.5 }, "frequency": 0.01, "emitterLifetime": 0.3,
    "speed": { "start": 90, "end": 9 }, "startRotation": { "min": 0, "max": 90 } }"#;

pub fn raw_frames(sandbox: &Sandbox, args: &[&str]) -> Vec<u8> {
    sandbox.ok(&[&["render", "-o", "-", "--format", "rgba"], args].concat()).stdout
}

#[test]
fn an_imported_scene_renders_the_same_bytes_from_another_folder() {
    let changes = [
        "--set",
        "canvas=[90,70]",
        "--set",
        "layer.particles.emit.start=0.1",
        "--set",
        "background=navy",
    ];
    for effect in [pex(SPRAY), plist(SPRAY), json(SPRAY), PIXI.into()] {
        for flags in [&[][..], &changes] {
            let sandbox = with_effect(&effect);
            let direct = raw_frames(&sandbox, &[&["effect"], flags].concat());
            assert!(direct.chunks(4).any(|pixel| pixel[1] > 128));
            sandbox.ok(&[&["import", "effect", "-o", "out/scene.toml"], flags].concat());
            std::fs::remove_file(sandbox.path("dot.png")).unwrap();
            assert!(direct == raw_frames(&sandbox, &["out/scene.toml"]));
        }
    }
}

#[test]
fn the_library_loads_an_effect_file() {
    let sandbox = with_effect(plist(SPRAY));
    let scene = sparkreel::Scene::load(sandbox.path("effect")).unwrap();
    assert!(scene.frame(9).unwrap().rgba() == frame(&sandbox, &["--frame", "9"]).as_raw());
}

#[test]
fn one_bad_file_does_not_stop_the_rest_and_like_names_do_not_collide() {
    let sandbox = with_effect("<nothing/>");
    sandbox.write("fire.pex", pex(""));
    sandbox.write("b/fire.plist", plist(""));
    sandbox.write("b/dot.png", picture(2, 2, [9; 4], ImageFormat::Png));
    sandbox.fails(&["import", "fire.pex", "effect", "b/fire.plist", "-o", "out"]);
    assert_eq!(sandbox.list("out"), ["dot-2.png", "dot.png", "fire-2.toml", "fire.toml"]);
    assert!(String::from_utf8(sandbox.read("out/fire-2.toml")).unwrap().contains("dot-2.png"));
    for (effect, scene) in [("fire.pex", "out/fire.toml"), ("b/fire.plist", "out/fire-2.toml")] {
        let first = |path| raw_frames(&sandbox, &[path, "--frame=0"]);
        assert!(first(effect) == first(scene));
    }
}

#[test]
fn only_an_untouched_import_is_written_over() {
    let sandbox = with_effect(pex(""));
    sandbox.ok(&["import", "effect"]);
    sandbox.ok(&["import", "effect"]);
    assert_eq!(sandbox.list(""), ["dot.png", "effect", "effect.toml"]);
    let edited = [b"seed = 4\n", &sandbox.read("effect.toml")[..]].concat();
    sandbox.write("effect.toml", &edited);
    assert!(sandbox.fails(&["import", "effect"]).contains("--force"));
    assert_eq!(sandbox.read("effect.toml"), edited);
    sandbox.ok(&["import", "effect", "--force"]);
    assert_ne!(sandbox.read("effect.toml"), edited);
}

/// A scene as release 1 imported it.
const FROM_RELEASE_1: &str = r##"# Imported from effect, a Particle Designer effect.
canvas = [16, 16]
duration = 4
blend_space = "srgb"

[[layer]]
name = "particles"
position = [8, 8]
emit = { rate = 1 }
life = 2

[layer.draw]
shape = "sprite"
image = "dot.png"
size = 10
size_at_death = 0.1
color = "#ffffff"
color_at_death = "#00000000"
blend = "add"

# import checksum c84bb282
"##;

#[test]
fn line_ends_and_a_byte_order_mark_are_no_edit() {
    let sandbox = with_effect(pex(""));
    let old = FROM_RELEASE_1;
    let crlf = old.replace('\n', "\r\n");
    for text in [old, &crlf, &format!("\u{feff}{crlf}"), old.trim_end()] {
        sandbox.write("effect.toml", text);
        sandbox.ok(&["import", "effect"]);
        for edited in [text.replace("life = 2", "life = 3"), format!("{text}\n# mine")] {
            sandbox.write("effect.toml", edited);
            assert!(sandbox.fails(&["import", "effect"]).contains("--force"));
        }
    }
}

#[test]
fn a_folder_gives_its_effects() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        ("a.pex", pex("")),
        ("b.PLIST", plist("")),
        ("c.json", PIXI.into()),
        ("d.json", json("")),
        ("._a.pex", "\0".into()),
        ("atlas.json", r#"{ "frames": {}, "meta": {} }"#.into()),
        ("scene.json", r#"{ "layer": [{ "name": "lifetime" }] }"#.into()),
        ("Info.plist", "<plist><dict/></plist>".into()),
        ("inner/notes.txt", "maxParticles".into()),
    ] {
        sandbox.write(&format!("fx/{name}"), text);
    }
    let said = sandbox.ok(&["import", "fx", "-o", "out"]).stderr;
    assert_eq!(said.matches("passed over").count(), 3, "{said}");
    assert_eq!(sandbox.list("out")[..4], ["a.toml", "b.toml", "c.toml", "d.toml"]);
    assert_eq!(sandbox.list("out").len(), 5, "with the stand-in texture");
    assert!(sandbox.read("out/d.toml").starts_with(b"# Imported from d.json, a Particle Designer"));
    assert!(sandbox.fails(&["import", "fx", "-o", "one.toml"]).contains("several files"));
    assert!(sandbox.fails(&["import", "fx/inner"]).contains("has no .pex"));

    sandbox.write("fx/a.json", &PIXI[..40]);
    assert!(sandbox.fails(&["import", "fx", "-o", "more"]).contains("a.json:1"));
    assert!(sandbox.path("more/d.toml").exists());
}

#[test]
fn an_effect_may_come_on_standard_input() {
    let sandbox = with_effect(json(SPRAY));
    let mut command = sandbox.command(&["trace", "-", "--strict", "--frame=5"]);
    let piped = command.stdin(std::fs::File::open(sandbox.path("effect")).unwrap()).output();
    assert!(!sandbox.trace(&["effect", "--frame=5"]).is_empty());
    assert_eq!(piped.unwrap().stdout, sandbox.ok(&["trace", "effect", "--frame=5"]).stdout);
}

#[test]
fn no_input_is_ever_written_over() {
    let sandbox = with_effect(pex(""));
    sandbox.write("odd.toml", pex(""));
    assert!(sandbox.fails(&["import", "odd.toml", "--force"]).contains("is an input"));
    assert!(
        sandbox.fails(&["render", "effect", "--frame=0", "-o", "dot.png"]).contains("is an input")
    );
}
