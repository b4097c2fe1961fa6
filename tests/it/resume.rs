//! What makes two renders one job, and what keeps two jobs' frames apart.

use crate::{
    batch::{SPRAY, json_lines, png, spray, words},
    support::Sandbox,
};
use std::{fs, process::Stdio, time::Duration};

/// Whether `--resume` keeps the first frame in `out/`. It must otherwise refuse.
#[track_caller]
fn resumes(sandbox: &Sandbox, flags: &str) -> bool {
    let ran = sandbox.run(&words(&format!("render {flags} -o out/ --frame 0 --resume --json")));
    match ran.code {
        0 => assert_eq!(json_lines(&ran)[0]["skipped"], 1, "{flags}"),
        _ => assert!(ran.stderr.contains("cannot resume"), "{flags}: {}", ran.stderr),
    }
    ran.code == 0
}

#[track_caller]
fn begin(sandbox: &Sandbox, flags: &str) {
    sandbox.ok(&words(&format!("render {flags} -o out/ --frame 0")));
}

fn sprites(images: [&str; 3]) -> String {
    let layer = |(name, image)| {
        format!("[[layer]]\nname = '{name}'\ndraw = {{ shape = 'sprite', image = '{image}' }}\n")
    };
    "canvas = [8, 8]\n".to_owned() + &('a'..).zip(images).map(layer).collect::<String>()
}

#[test]
fn a_job_knows_which_image_is_where_and_not_what_it_is_called() {
    let sandbox = Sandbox::new();
    let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]];
    for (name, color) in [("red.png", red), ("blue.png", blue), ("art/copy.png", red)] {
        png(&sandbox, name, color);
    }
    sandbox.write("s.toml", sprites(["red.png", "blue.png", "red.png"]));
    begin(&sandbox, "s.toml");
    assert!(!resumes(&sandbox, "s.toml --set layer.c.draw.image=blue.png"));
    assert!(resumes(&sandbox, "s.toml --set layer.c.draw.image=art/copy.png"));
    png(&sandbox, "red.png", blue);
    png(&sandbox, "blue.png", red);
    assert!(!resumes(&sandbox, "s.toml"));
}

#[test]
fn shards_of_a_scene_with_a_formula_are_one_job() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{SPRAY}path = 'sin(x) + sqrt(abs(x))'"));
    for shard in 1..=3 {
        sandbox.ok(&words(&format!("render s.toml -o out/ --shard {shard}/3 --resume")));
    }
    assert!(resumes(&sandbox, "s.toml"));
    assert!(!resumes(&sandbox, "s.toml --set layer.dot.path=cos(x)+sqrt(abs(x))"));
}

#[test]
fn a_job_is_the_scenes_values_however_they_are_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "canvas = [8, 8]\n[[layer]]\nname = 'a'\nspeed = 8\ndrag = 2");
    let json = r#"{ "layer": [{ "drag": 2.0, "speed": 8e0, "name": "a" }], "canvas": [8, 8] }"#;
    sandbox.write("b.json", json);
    sandbox.write("c.toml", "layer = [{ name = 'a', speed = 1 }]\ncanvas = [8, 8]");
    begin(&sandbox, "a.toml");
    assert!(resumes(&sandbox, "b.json --fps 50/2 --seed 0"));
    assert!(resumes(&sandbox, "c.toml --set layer.a.drag=2 --set layer.a.speed=8"));
    assert!(!resumes(&sandbox, "c.toml --set layer.a.drag=8 --set layer.a.speed=2"));
}

#[test]
fn a_job_holds_the_bytes_of_recordings_and_palettes_and_each_flag_that_changes_pixels() {
    let sandbox = Sandbox::new();
    let follows = "position = { track = 'pointer' }\n[track.pointer]\nfile = 'own.csv'";
    sandbox.write("s.toml", format!("{SPRAY}{follows}"));
    let moves = |x: u32| format!("time,x,y\n0,{x},5\n");
    for (file, flags, [first, second]) in [
        ("own.csv", "s.toml", [moves(1), moves(2)]),
        ("take.csv", "s.toml --input take.csv", [moves(1), moves(2)]),
        ("p.hex", "s.toml --palette p.hex", ["ff0000".into(), "00ff00".into()]),
    ] {
        sandbox.write(file, first);
        begin(&sandbox, flags);
        assert!(resumes(&sandbox, flags));
        sandbox.write(file, second);
        assert!(!resumes(&sandbox, flags), "{flags}");
    }
    begin(&sandbox, "s.toml");
    for flag in ["--trim", "--hard-alpha", "--premultiplied", "--matte red", "--scale 1.01"] {
        assert!(!resumes(&sandbox, &format!("s.toml {flag}")), "{flag}");
    }
}

#[test]
fn a_folder_begun_by_release_1_is_encoded_and_replaced_but_not_resumed() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml -o out/ --frames 0..4"));
    fs::remove_file(sandbox.path("out/.frame_0000.lock.resume")).unwrap();
    let record = r#"{"job":"5f0c6d1e0b7a49c3a2e8d4f6b1907c35","length":10,"foreign":{}}"#;
    sandbox.write("out/.frame_0000.resume", record);
    assert!(sandbox.ok(&words("encode out -o x.gif")).stderr.contains("only 4 of the clip's 10"));
    assert!(sandbox.fails(&words("render a.toml -o out/ --resume")).contains("another release"));
    begin(&sandbox, "a.toml");
    assert!(resumes(&sandbox, "a.toml"));
}

#[test]
fn no_job_resumes_from_the_frames_of_a_sweep_or_of_encode() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml --seed 1 -o other/"));
    for line in ["sweep a.toml --vary seed=1,2 -o out/", "encode other -o out/frame_%04d.png"] {
        begin(&sandbox, "a.toml");
        sandbox.ok(&words(line));
        assert!(!resumes(&sandbox, "a.toml"), "{line}");
    }
}

#[test]
fn a_running_job_lets_in_its_own_shards_and_no_other_job() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml -o other/"));
    let job = "a.toml --duration 9000 --set layer.dot.life=9000 --scale 8";
    let mut running = sandbox.command(&words(&format!("render {job} -o out/ --threads 1")));
    let mut running = running.spawn().unwrap();
    while !sandbox.path("out/frame_00000.png").exists() {
        assert_eq!(running.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    let ran = [
        format!("render {job} -o out/ --frames 0..4 --shard 2/2"),
        format!("render {job} -o out/ --frame 0 --seed 1"),
        "encode other -o out/frame_%05d.png".into(),
    ]
    .map(|line| sandbox.run(&words(&line)));
    let was_running = running.try_wait().unwrap().is_none();
    running.kill().and_then(|()| running.wait()).unwrap();
    assert!(was_running && ran[0].code == 0, "{ran:?}");
    assert!(
        ran[1..].iter().all(|ran| ran.code == 2 && ran.stderr.contains("another run")),
        "{ran:?}"
    );
    // A job that was killed holds nothing.
    begin(&sandbox, &format!("{job} --seed 1"));
}

#[test]
fn after_jobs_race_for_a_folder_it_holds_the_frames_of_one_that_succeeded() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml --seed 0..3 -o alone{seed}/"));
    let frames = |folder: &str| -> Vec<_> {
        (0..10).map(|n| sandbox.read(&format!("{folder}/frame_{n:04}.png"))).collect()
    };
    for round in 0..5 {
        let line = |seed| format!("render a.toml --seed {seed} -o {round}/");
        let start = |seed| sandbox.command(&words(&line(seed))).stderr(Stdio::null()).spawn();
        let ended = [0, 1, 2].map(start).map(|child| child.unwrap().wait().unwrap().success());
        let is_there =
            |&seed: &usize| frames(&format!("alone{seed}")) == frames(&round.to_string());
        let winner = (0..3).find(is_there).expect("the frames are mixed");
        assert!(ended[winner]);
        for seed in 0..3 {
            let resumed = sandbox.run(&words(&format!("{} --resume", line(seed))));
            assert_eq!(resumed.code, if seed == winner { 0 } else { 2 });
        }
    }
}

#[cfg(unix)]
#[test]
fn with_no_lock_a_job_that_is_overtaken_fails_and_neither_resumes() {
    let sandbox = spray();
    let job = "a.toml --duration 200";
    let mut running = sandbox.command(&words(&format!("render {job} -o out/ --threads 1")));
    let mut running = running.stderr(Stdio::piped()).spawn().unwrap();
    while !sandbox.path("out/frame_0000.png").exists() {
        assert_eq!(running.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(1));
    }
    let signal = |name: &str| {
        let kill = format!("kill -s {name} {}", running.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    };
    signal("STOP");
    fs::remove_file(sandbox.path("out/.frame_0000.lock.resume")).unwrap();
    let other = sandbox.run(&words(&format!("render {job} --seed 1 -o out/ --frame 0")));
    signal("CONT");
    let ended = running.wait_with_output().unwrap();
    assert_eq!((other.code, ended.status.code()), (0, Some(2)), "{other:?} {ended:?}");
    assert!(String::from_utf8_lossy(&ended.stderr).contains("may be mixed"), "{ended:?}");
    assert!(!resumes(&sandbox, job) && !resumes(&sandbox, &format!("{job} --seed 1")));
}

#[test]
fn a_sweep_and_encode_heed_the_lock_of_a_folder_that_has_no_record_yet() {
    let sandbox = spray();
    sandbox.ok(&words("render a.toml -o other/"));
    let lock = fs::File::open(sandbox.write("out/.frame_0000.lock.resume", "")).unwrap();
    lock.lock().unwrap();
    for line in ["sweep a.toml --vary seed=1,2 -o out/", "encode other -o out/frame_%04d.png"] {
        assert!(sandbox.fails(&words(line)).contains("another run"), "{line}");
    }
    assert_eq!(sandbox.list("out"), [".frame_0000.lock.resume"]);
}
