//! What `sparkreel test` leaves out or unjudged, it says so.

use crate::{
    golden::{differs, json, recorded, says},
    support::{Sandbox, repository},
};

const JSON: &str = r#"{"canvas": [8, 8], "duration": 0.1, "layer": {"name": "p", "speed": 50}}"#;

fn tested(sandbox: &Sandbox) -> (Vec<String>, String) {
    let ran = sandbox.run(&["test", "--json", "-q"]);
    let results = json(&ran)["results"].as_array().unwrap().clone();
    (results.iter().map(|result| result["name"].as_str().unwrap().into()).collect(), ran.stderr)
}

#[test]
fn the_json_scenes_of_a_folder_are_tested_and_its_other_files_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("scenes/b.JSON", format!("\u{feff}// a comment\r\n{JSON}"));
    sandbox.write("scenes/plain.json", r#"{"canvas": [8, 8], "duration": 0.1}"#);
    sandbox.ok(&["test", "scenes/plain.json", "--update"]);
    sandbox.write("scenes/sparkreel.json", sandbox.ok(&["schema"]).stdout);
    sandbox.write("scenes/b-take.json", "[[0, 1, 1]]");
    sandbox.write("scenes/atlas.json", r#"{"frames": {}, "meta": {}}"#);
    sandbox.write("scenes/package.json", r#"{"name": "game", "version": "1.0.0"}"#);
    differs(&sandbox, &["test"]);
    sandbox.ok(&["test", "--update"]);
    assert_eq!(tested(&sandbox), (vec!["b".into(), "plain".into()], String::new()));
    sandbox.ok(&["test"]);
    sandbox.write("scenes/b.JSON", JSON.replace("50", "60"));
    differs(&sandbox, &["test"]);
    // Too damaged to be known for a scene, but its goldens say that it is one.
    sandbox.write("scenes/b.JSON", &JSON[..20]);
    says(&sandbox.fails(&["test"]), &["b.JSON:1:"]);
}

#[test]
fn a_file_that_may_be_a_scene_and_is_not_tested_is_named() {
    let sandbox = recorded();
    let effect = |name: &str| std::fs::read(repository(&format!("tests/effects/{name}"))).unwrap();
    // What `import` leaves: the effect beside its scene.
    sandbox.write("scenes/a.pex", effect("sparks.pex"));
    assert_eq!(tested(&sandbox), (vec!["a".into()], String::new()));

    sandbox.write("scenes/a.json", JSON);
    sandbox.write("scenes/cut.json", &JSON[..20]);
    sandbox.write("scenes/typo.json", JSON.replace("layer", "layers"));
    sandbox.write("scenes/pop.json", effect("pop.json"));
    sandbox.write("scenes/whirl.plist", effect("whirl.plist"));
    sandbox.write("scenes/sparks.xml", effect("sparks.pex"));
    sandbox.write("scenes/game.json", r#"{"fps": 30, "seed": 3}"#);
    sandbox.write("scenes/ui.json", r#"{"layer": "ui"}"#);
    let said = sandbox.ok(&["test", "-q"]).stderr;
    let files = [
        "a.json",
        "cut.json",
        "game.json",
        "pop.json",
        "sparks.xml",
        "typo.json",
        "ui.json",
        "whirl.plist",
    ];
    files.iter().for_each(|file| says(&said, &[&format!("{file} is not tested")]));
    assert_eq!(said.lines().count(), files.len(), "{said}");

    let brief = ["--duration=0.1", "--scale=0.1"];
    sandbox.ok(&[&["test", "scenes/whirl.plist", "--update"], &brief[..]].concat());
    let ran = sandbox.run(&[&["test"], &brief[..]].concat());
    says(&ran.text(), &["ok        whirl"]);
    assert!(!ran.stderr.contains("whirl.plist is not tested"), "{}", ran.stderr);
}

#[test]
fn quiet_does_not_hide_what_a_pass_left_unjudged() {
    let sandbox = recorded();
    let lenient = ["test", "--tolerance", "2", "-q"];
    assert_eq!(sandbox.ok(&lenient).stderr, "");
    let ran = sandbox.ok(&[&lenient[..], &["--set", "background=#122030"]].concat());
    says(&ran.stderr, &["warning: a: not judged: 6 frames"]);
    assert_eq!(ran.text(), "");

    let path = sandbox.path("golden/a/frame_0003.png");
    let mut picture = image::open(&path).unwrap().into_rgba8();
    picture[(0, 0)][0] += 1;
    picture.save(&path).unwrap();
    says(&sandbox.ok(&lenient).stderr, &["frame_0003.png does not match its hash"]);
    assert_eq!(sandbox.ok(&["test", "--update", "-q"]).stderr, "");
}

#[test]
fn an_effect_that_has_goldens_fails_when_it_is_broken() {
    let brief = ["--duration=0.1", "--scale=0.1"];
    for (name, from) in [
        ("e.pex", "sparks.pex"),
        ("e.xml", "sparks.pex"),
        ("e.plist", "whirl.plist"),
        ("e.json", "pop.json"),
    ] {
        let (sandbox, file) = (Sandbox::new(), format!("scenes/{name}"));
        let effect = std::fs::read(repository(&format!("tests/effects/{from}"))).unwrap();
        sandbox.write(&file, &effect);
        sandbox.write("scenes/a.json", JSON);
        sandbox.ok(&[&["test", "scenes", &file, "--update"], &brief[..]].concat());
        let all = [&["test"], &brief[..]].concat();
        says(&sandbox.ok(&all).text(), &["ok        e"]);
        for broken in [&effect[..40], b"<plist><dict/></plist>", b"[1]"] {
            sandbox.write(&file, broken);
            says(&sandbox.fails(&all), &[name]);
        }
    }
}
