//! No command writes over a file that it reads, or that a scene of its run names.

use crate::{
    batch::{SPRAY, png, spray, words},
    support::Sandbox,
};

const RED: [u8; 4] = [255, 0, 0, 255];

/// Runs a line that must be refused, and must leave `file` as it is.
#[track_caller]
fn spares(sandbox: &Sandbox, file: &str, line: &str) {
    let before = sandbox.read(file);
    let ran = sandbox.run(&words(line));
    let said = ran.text() + &ran.stderr;
    assert!(ran.code == 2 && said.contains("is an input"), "{line}: {ran:?}");
    assert!(sandbox.read(file) == before, "{line}");
}

#[test]
fn the_image_of_a_scene_that_does_not_load_is_an_input() {
    let sandbox = spray();
    png(&sandbox, "a.png", RED);
    let utf16 = "\u{feff}background.image = 'a.png'\n[".encode_utf16();
    let utf16: Vec<u8> = utf16.flat_map(u16::to_le_bytes).collect();
    let broken: [(&str, &[u8]); 11] = [
        ("late.toml", b"background = { image = 'a.png' }\ntypo = 1"),
        ("early.toml", b"fps = 0\n[[layer]]\ndraw = { shape = 'sprite', image = ['x', 'a.png'] }"),
        ("key.toml", b"background = { imgae = 'a.png' }"),
        ("syntax.toml", b"background = { image = \"a.png\"\nfps ="),
        ("bare.toml", b"background = { image = a.png }"),
        ("latin.toml", b"# caf\xe9\nbackground.image = 'a.png'"),
        ("wide.toml", &utf16),
        ("far/up.toml", b"version = 99\nbackground.image = '..\\a.png'"),
        ("escaped.json", br#"{ "fps": 0, "background": { "image": "\u0061.png" } }"#),
        ("cut.pex", br#"<particleEmitterConfig><texture name="C:\art\a.png"/><spe"#),
        ("cut.plist", b"<plist><dict><key>textureFileName</key><string>a.png</string>"),
    ];
    for (name, text) in broken {
        sandbox.write(name, text);
        for scenes in [format!("{name} a.toml"), format!("a.toml {name}")] {
            spares(&sandbox, "a.png", &format!("render {scenes} --frame 0 -o {{name}}.png"));
        }
    }
}

#[test]
fn the_files_of_flags_and_of_a_refused_effect_are_inputs() {
    let sandbox = spray();
    png(&sandbox, "a.png", RED);
    // It finds its texture by a name without the extension, and --strict then refuses it.
    let effect = r#"{ "lifetime": { "min": 1, "max": 1 }, "frequency": 0.1, "behaviors": [
        { "type": "textureSingle", "config": { "texture": "a" } },
        { "type": "unheardOf", "config": {} } ] }"#;
    sandbox.write("e.json", effect);
    spares(&sandbox, "a.png", "render e.json a.toml --strict --frame 0 -o {name}.png");
    spares(&sandbox, "a.png", "render a.toml --texture a.png --frame 0 -o a.png");
    spares(&sandbox, "a.png", "sweep a.toml --vary seed=1,2 --texture a.png -o a.png");
}

#[test]
fn a_scene_that_does_not_load_holds_up_no_output_that_it_does_not_name() {
    let sandbox = spray();
    sandbox.write("a.gif", "earlier");
    sandbox.write("bad.toml", "# Like a.gif\nbackground = { image = 'extra.gif'");
    assert!(!sandbox.fails(&words("render bad.toml a.toml")).contains("is an input"));
    assert!(sandbox.read("a.gif").starts_with(b"GIF89a"));
}

#[test]
fn the_library_spares_a_scenes_image() {
    let sandbox = Sandbox::new();
    png(&sandbox, "frame_0001.png", RED);
    let path = sandbox.write("s.toml", format!("background.image = 'frame_0001.png'\n{SPRAY}"));
    let error = sparkreel::Scene::load(path).unwrap().write(sandbox.path("")).unwrap_err();
    assert!(error.to_string().contains("is an input"), "{error}");
    assert_eq!(sandbox.list("."), ["frame_0001.png", "s.toml"]);
}

#[test]
fn no_report_or_diff_picture_replaces_what_is_compared() {
    let sandbox = spray();
    png(&sandbox, "b.png", [0; 4]);
    png(&sandbox, "a.png", RED);
    // Files are told by their content.
    sandbox.write("saved.html", sandbox.read("a.png"));
    spares(&sandbox, "saved.html", "diff saved.html b.png --report saved.html");
    sandbox.write("scene.xml", SPRAY);
    spares(&sandbox, "scene.xml", "test a.toml scene.xml --junit scene.xml");
    #[cfg(unix)]
    {
        std::fs::create_dir(sandbox.path("links")).unwrap();
        std::os::unix::fs::symlink("../a.png", sandbox.path("links/0.png")).unwrap();
        spares(&sandbox, "a.png", "diff links b.png -o a.png");
    }
}

#[test]
fn a_golden_or_a_failures_picture_that_a_scene_uses_stays() {
    let sandbox = spray();
    let uses = |image| sandbox.write("b.toml", format!("background.image = '{image}'\n{SPRAY}"));
    sandbox.ok(&words("test a.toml --update --frame 1"));
    let golden = "golden/a/frame_0001.png";
    uses(golden);
    // The first would replace it, and the second remove it.
    spares(&sandbox, golden, "test a.toml b.toml --update --frame 1 --seed 1");
    spares(&sandbox, golden, "test a.toml b.toml --update --frame 2");

    let failure = "golden-failures/a/frame_0001.actual.png";
    png(&sandbox, failure, RED);
    uses(failure);
    let before = sandbox.read(failure);
    assert_eq!(sandbox.run(&words("test a.toml b.toml --set layer.dot.speed=30")).code, 1);
    assert!(sandbox.read(failure) == before);
}
