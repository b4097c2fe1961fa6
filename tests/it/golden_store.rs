//! `sparkreel test` and the folder of goldens: what it writes, removes and leaves alone.

use crate::{
    golden::{SCENE, differs, json, recorded, says},
    support::Sandbox,
};
use std::{fs, time::SystemTime};

#[test]
fn a_missing_golden_fails_every_time_and_says_how_to_make_it() {
    let sandbox = Sandbox::new();
    sandbox.write("scenes/my a.toml", SCENE);
    for _ in 0..2 {
        says(
            &differs(&sandbox, &["test", "--seed", "4"]),
            &["sparkreel test 'scenes/my a.toml' --update --seed 4"],
        );
        assert_eq!(sandbox.list(""), ["scenes"]);
    }
    let sandbox = recorded();
    fs::remove_file(sandbox.path("golden/a/frame_0006.png")).unwrap();
    says(&differs(&sandbox, &["test"]), &["frame_0006.png", "--update"]);
}

#[test]
fn the_command_that_records_goldens_keeps_the_flags_of_an_effect() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", SCENE);
    says(
        &differs(&sandbox, &["test", "a.toml", "--flip-y", "--texture=-t.png", "--frame", "1"]),
        &["sparkreel test a.toml --update --texture ./-t.png --flip-y\n"],
    );
}

#[test]
fn no_scenes_and_two_scenes_of_one_name_are_errors() {
    let sandbox = Sandbox::new();
    says(&sandbox.fails(&["test"]), &["no scenes"]);
    sandbox.write("scenes/notes.txt", "");
    says(&sandbox.fails(&["test", "--update"]), &["no scenes"]);
    sandbox.write("scenes/a.toml", SCENE);
    sandbox.write("more/A.toml", SCENE);
    says(
        &sandbox.fails(&["test", "scenes", "more", "--update"]),
        &["scenes/a.toml", "more/A.toml", "same name"],
    );
    assert!(!sandbox.path("golden").exists());
    let twice = sandbox.ok(&["test", "scenes", "./scenes/a.toml", "--update", "--json"]);
    assert_eq!(json(&twice)["passed"], 1);
}

#[test]
fn a_scenes_name_cannot_lead_a_write_out_of_the_golden_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("...toml", SCENE);
    says(&sandbox.fails(&["test", "...toml", "--update"]), &["rename the scene"]);
    assert_eq!(sandbox.list(""), ["...toml"]);
}

#[test]
fn the_manifest_records_the_run_and_a_scene_or_frames_choose_the_pictures() {
    let sandbox = recorded();
    assert_eq!(
        sandbox.list("golden/a"),
        ["frame_0001.png", "frame_0003.png", "frame_0006.png", "frame_0008.png", "manifest.json"]
    );
    sandbox.ok(&["test", "--update", "--frames", "4..6", "--seed", "7", "--scale", "0.5"]);
    assert_eq!(sandbox.list("golden/a"), ["frame_0004.png", "frame_0005.png", "manifest.json"]);
    let manifest: serde_json::Value =
        serde_json::from_slice(&sandbox.read("golden/a/manifest.json")).unwrap();
    assert_eq!(
        ["version", "seed", "width", "height", "frames"].map(|key| &manifest[key]),
        [1, 7, 32, 24, 10]
    );
    assert_eq!(manifest["overrides"], serde_json::json!(["seed=7", "--scale 0.5"]));
    assert_eq!(manifest["hashes"].as_array().unwrap().len(), 10);
    sandbox.ok(&["test", "--seed", "7", "--scale", "0.5"]);

    sandbox.write("scenes/a.toml", format!("golden_frames = [9, 0]\n{SCENE}"));
    sandbox.ok(&["test", "--update"]);
    assert_eq!(sandbox.list("golden/a"), ["frame_0000.png", "frame_0009.png", "manifest.json"]);
    says(&sandbox.fails(&["test", "--update", "--duration", "0.5"]), &["golden_frames", "frame 9"]);
}

#[test]
fn an_update_leaves_unchanged_files_untouched_even_if_they_were_recompressed() {
    let sandbox = recorded();
    let picture = sandbox.path("golden/a/frame_0003.png");
    image::open(&picture).unwrap().into_rgb16().save(&picture).unwrap();
    let files: Vec<_> =
        sandbox.list("golden/a").iter().map(|name| sandbox.path("golden/a").join(name)).collect();
    for file in &files {
        fs::File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
    }
    sandbox.ok(&["test"]);
    says(&sandbox.ok(&["test", "--update"]).text(), &["unchanged"]);
    assert!(
        files
            .iter()
            .all(|file| file.metadata().unwrap().modified().unwrap() == SystemTime::UNIX_EPOCH)
    );
}

#[test]
fn leftovers_are_reported_and_an_update_removes_only_its_own() {
    let sandbox = recorded();
    sandbox.write("scenes/b.toml", SCENE);
    sandbox.ok(&["test", "--update"]);
    sandbox.write("golden/a/notes.txt", "mine");
    sandbox.write("golden/a/frame_0099.png", "mine");
    sandbox.write("scenes/a.toml", SCENE.replace("duration = 1", "duration = 0.2"));
    says(
        &differs(&sandbox, &["test"]),
        &["10 frames, and the scene has 2", "frame_0008.png is left over"],
    );

    let others = sandbox.list("golden/b");
    let update = sandbox.ok(&["test", "scenes/a.toml", "--update"]);
    assert_eq!(update.stderr, "");
    assert_eq!(
        sandbox.list("golden/a"),
        ["frame_0000.png", "frame_0001.png", "frame_0099.png", "manifest.json", "notes.txt"]
    );

    fs::rename(sandbox.path("scenes/b.toml"), sandbox.path("scenes/c.toml")).unwrap();
    let renamed = sandbox.ok(&["test", "--update", "--json"]);
    says(&renamed.stderr, &["golden/b has no scene"]);
    assert_eq!(json(&renamed)["orphans"], serde_json::json!(["golden/b"]));
    assert_eq!(sandbox.list("golden/b"), others);
}

#[test]
fn an_update_overwrites_no_file_that_is_not_its_own() {
    for (name, text) in [("frame_0003.png", "mine"), ("manifest.json", "{\"name\": \"my app\"}")] {
        let sandbox = Sandbox::new();
        sandbox.write("scenes/a.toml", SCENE);
        let path = sandbox.write(&format!("golden/a/{name}"), text);
        says(&sandbox.fails(&["test", "--update"]), &[name, "move"]);
        assert_eq!(sandbox.list("golden/a"), [name]);
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}

#[test]
fn corrupt_goldens_and_lfs_pointers_are_named_and_an_update_mends_them() {
    let sandbox = recorded();
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    for name in ["golden/a/frame_0003.png", "golden/a/manifest.json"] {
        let whole = sandbox.read(name);
        for (bytes, word) in
            [(&whole[..whole.len() / 2], "corrupt"), (b"", "corrupt"), (pointer, "Git LFS")]
        {
            sandbox.write(name, bytes);
            says(&sandbox.fails(&["test"]), &[name, word]);
            sandbox.ok(&["test", "--update"]);
            assert_eq!(sandbox.read(name), whole);
        }
    }
}

#[test]
fn reports_and_failures_go_neither_among_the_goldens_nor_over_a_scene() {
    let sandbox = recorded();
    for flags in [
        ["--report", "golden/r.html"],
        ["--junit", "x/../golden/a/j.xml"],
        ["--failures", "golden"],
    ] {
        says(&sandbox.fails(&[&["test"], &flags[..]].concat()), &["inside the golden folder"]);
    }
    says(&sandbox.fails(&["test", "--report", "scenes/a.toml"]), &[".html"]);
    assert_eq!(sandbox.read("scenes/a.toml"), SCENE.as_bytes());
    assert_eq!(sandbox.list("golden"), ["a"]);
}
