//! What users stored with a release opens whole, and moves and looks as it did.
//!
//! The files in `tests/version-1` and `tests/release-2` are frozen. Never regenerate them: add a
//! folder for a new release.

use crate::support::{Particle, Sandbox, repository};

fn frozen(name: &str) -> String {
    repository("tests/version-1").join(name).to_str().unwrap().into()
}

#[test]
fn version_1_scenes_and_recordings_give_their_frozen_traces() {
    // Births, draws and closed forms are exact for ever. A numerical solver may improve a little.
    let cases = [
        ("sparks.toml", None, 0.0),
        ("spray.json", Some("pointer.csv"), 0.0),
        ("stepped.toml", Some("keys.json"), 0.5),
    ];
    for (scene, recording, slack) in cases {
        let mut args = vec![frozen(scene)];
        args.extend(recording.map(|name| format!("--input={}", frozen(name))));
        let rows = Sandbox::new().trace(&args.iter().map(String::as_str).collect::<Vec<_>>());
        let stored = csv::Reader::from_path(frozen(&format!("traces/{scene}.csv"))).unwrap();
        let stored: Vec<Particle> = stored.into_deserialize().map(Result::unwrap).collect();
        assert!(stored.len() > 20 && rows.len() == stored.len(), "{scene}");
        for (row, stored) in rows.into_iter().zip(stored) {
            let Particle { x, y, z, vx, vy, vz, .. } = stored;
            let errors = [
                row.x - x,
                row.y - y,
                row.z - z,
                (row.vx - vx) / 10.0,
                (row.vy - vy) / 10.0,
                (row.vz - vz) / 10.0,
            ];
            assert!(errors.iter().all(|error| error.abs() <= slack), "{row:?} was {stored:?}");
            assert_eq!(Particle { x, y, z, vx, vy, vz, ..row }, stored);
        }
    }
}

#[test]
fn untidy_recordings_that_release_1_opened_give_the_same_moves() {
    let sandbox = Sandbox::new();
    let scene = "fps = 5\nduration = 0.6\ntrack.pointer = {}\n\
        [[layer]]\nname = 'a'\nemit.rate = 5\nposition = { track = 'pointer' }";
    sandbox.write("s.toml", scene);
    let plain = "time,x,y\n0,1,2\n1,9,9\n";
    let recordings = [
        "# A logger's note.\n".repeat(20_000) + plain,
        format!("time;x;y\nanother;table\n{plain}"),
        format!("{plain}\u{a0},\u{a0},\n"),
        "time,X,Y,x,y\n0,1,2,5,5\n1,9,9,6,6\n".into(),
        "time,x,y,note\n0,1,2,a\n1,9,9,\"never closed\n".into(),
        "time,x,y,a,b\n0,1,2,5\" disk,\"two\nlines\"\n1,9,9\n".into(),
    ];
    for (index, recording) in recordings.into_iter().enumerate() {
        sandbox.write("r.csv", recording);
        let last = sandbox.trace(&["s.toml", "--input", "r.csv"]).pop().unwrap();
        assert_eq!([last.x, last.y], [4.2, 4.8], "recording {index}");
    }
}

#[test]
fn the_chaotic_scene_ends_on_its_frozen_hashes_on_any_number_of_threads() {
    let (scene, golden) = (frozen("chaos.toml"), frozen("golden"));
    for threads in ["1", "2", "7"] {
        let args = ["test", &scene, "--golden", &golden, "--failures", "failures"];
        Sandbox::new().ok(&[&args[..], &["--threads", threads]].concat());
    }
}

#[test]
fn the_scenes_of_release_2_keep_their_pixels() {
    let scenes = repository("tests/release-2");
    let golden = scenes.join("golden");
    let [scenes, golden] = [&scenes, &golden].map(|path| path.to_str().unwrap());
    let said = Sandbox::new().ok(&["test", scenes, "--golden", golden, "--failures", "failures"]);
    assert!(said.text().contains("10 ok, 0 failed"), "{}", said.text());
}
