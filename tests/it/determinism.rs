//! The rules that make a scene give the same particles and pixels, however it is run or edited.

use crate::support::{Particle, Sandbox, is_drawn_on, trace};

/// Uses sub-emitters, trails, noise, collisions, ribbons, blur and bloom.
const BUSY: &str = r##"
canvas = [96, 72]
duration = 1.2
post = { bloom = {}, motion_blur = { samples = 2 } }
[collider.floor]
shape = "plane"
position = [0, 66]
[[layer]]
name = "jet"
emit = { rate = 90 }
life = { min = 0.4, max = 0.9 }
speed = { min = 20, max = 90 }
gravity = [0, 160]
force = { type = "noise", size = 30 }
collide = { with = "floor" }
draw = { shape = "ribbon", size = 2, color = { one_of = ["red", "gold"] } }
[[layer]]
name = "chip"
emit = { from = "jet", on = "death", count = 150 }
life = 0.5
speed = { min = 5, max = 40 }
drag = 1
draw = { size = 1, color = "inherit", opacity = 0.3, blend = "add" }
[[layer]]
name = "wake"
emit = { from = "jet", rate = 30 }
life = 0.2
velocity = { min = [-4, -4], max = [4, 4] }
draw = { shape = "glow" }
"##;

fn busy() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("busy.toml", BUSY);
    sandbox
}

fn motion(rows: &[Particle], layer: &str) -> Vec<(u64, [f64; 5])> {
    let rows = rows.iter().filter(|row| row.layer == layer);
    let motion: Vec<_> =
        rows.map(|row| (row.id, [row.age, row.x, row.y, row.vx, row.vy])).collect();
    assert!(!motion.is_empty());
    motion
}

/// The words come from a separate ChaCha8, written from the specification and checked against its
/// published vector, and addressed as `src/base/random` describes.
#[test]
fn draws_have_their_known_answers() {
    let scene = r#"
        seed = 7
        [[layer]]
        name = "a"
        emit = { burst = 4 }
        position = { min = [0, 0], max = [1, 1] }
        velocity = { min = [0, 0], max = [1, 1] }
        draw = { size = { min = 0, max = 1 }, opacity = { min = 0, max = 1 } }
        [[layer]]
        name = "b"
        emit = { from = "a", on = "birth", count = 2 }
        draw = { size = { min = 0, max = 1 } }
    "#;
    let rows = trace(scene, &["--frame", "0"]);
    let word = |draw: f64| (draw as f32 * 16_777_216.0) as u32;
    let (parent, child) = (&rows[3], &rows[11]);
    assert_eq!([parent.size, parent.a].map(word), [9783483, 10323091]);
    assert_eq!(
        [parent.vx, parent.vy, parent.x, parent.y].map(word),
        [2840409, 14551621, 634907, 5276318]
    );
    assert_eq!((child.parent, word(child.size)), (Some(3), 16149926));
}

#[test]
fn frames_and_traces_are_the_same_on_any_number_of_threads() {
    let sandbox = busy();
    let [one, two, seven] = ["1", "2", "7"].map(|n| {
        let frames = sandbox.ok(&["render", "busy.toml", "-o", "-", "--threads", n]).stdout;
        let rows = sandbox.ok(&["trace", "busy.toml", "--frames", "27..", "--threads", n]).text();
        assert!(is_drawn_on(&frames) && rows.lines().count() > 100);
        (frames, rows)
    });
    assert!(one == two && one == seven);
}

#[test]
fn a_frame_is_the_same_alone_in_a_range_and_in_the_whole_clip() {
    let sandbox = busy();
    let render =
        |flags: &[&str]| sandbox.ok(&[&["render", "busy.toml", "-o", "-"], flags].concat()).stdout;
    let (whole, size) = (render(&[]), 96 * 72 * 4);
    assert!(render(&["--frame", "23"]) == whole[23 * size..24 * size]);
    assert!(render(&["--frames", "11..17"]) == whole[11 * size..17 * size]);
    assert!(whole[22 * size..23 * size] != whole[23 * size..24 * size]);
}

#[test]
fn the_frame_rate_and_the_scale_do_not_change_the_motion() {
    let base = trace(BUSY, &["--fps", "10", "--frame", "9"]);
    for flags in [["--fps", "30", "--frame", "27"], ["--fps", "70", "--frames", "..64"]] {
        let mut rows = trace(BUSY, &[&flags[..], &["--scale", "3"]].concat());
        rows.retain(|row| row.time == 0.9);
        ["jet", "chip", "wake"]
            .iter()
            .for_each(|layer| assert!(motion(&rows, layer) == motion(&base, layer)));
    }
}

#[test]
fn frames_at_shared_times_are_identical_at_10_30_and_60_fps() {
    let sandbox = busy();
    let [slow, middle, fast] = [("10", "7"), ("30", "21"), ("60", "42")].map(|(fps, frame)| {
        sandbox
            .ok(&[
                "render",
                "busy.toml",
                "--set",
                "post={}",
                "--fps",
                fps,
                "--frame",
                frame,
                "-o",
                "-",
            ])
            .stdout
    });
    assert!(is_drawn_on(&slow) && slow == middle && slow == fast);
}

#[test]
fn an_edit_changes_only_what_depends_on_it() {
    let flags = ["--frame", "25"];
    let base = trace(BUSY, &flags);
    let added = BUSY.replacen("[[layer]]", "[[layer]]\nname = \"new\"\nspeed = 9\n[[layer]]", 1);
    let (top, wake) = BUSY.split_at(BUSY.rfind("[[layer]]").unwrap());
    let reordered = top.replacen("[[layer]]", &format!("{wake}[[layer]]"), 1);
    let ranged = BUSY
        .replace("size = 2,", "size = { min = 1, max = 3 },")
        .replace("size = 1,", "size = { one_of = [1, 2] },");
    let recoloured = BUSY.replace(r#"shape = "glow""#, r#"color = { min = "red", max = "blue" }"#);
    for edited in [&added, &reordered, &ranged, &recoloured] {
        let rows = trace(edited, &flags);
        ["jet", "chip", "wake"]
            .iter()
            .for_each(|layer| assert!(motion(&rows, layer) == motion(&base, layer), "{edited}"));
    }
    assert!(motion(&trace(top, &flags), "chip") == motion(&base, "chip"));
}

#[test]
fn layers_that_differ_only_in_name_spray_apart_unless_they_share_a_seed() {
    let layer =
        |name: &str, more: &str| format!("[[layer]]\nname = \"{name}\"\nspeed = 50\n{more}\n");
    let scene = layer("a", "") + &layer("b", "") + &layer("renamed", "seed = \"a\"");
    let rows = trace(&scene, &["--frame", "10"]);
    assert!(motion(&rows, "a") != motion(&rows, "b"));
    assert!(motion(&rows, "a") == motion(&rows, "renamed"));
    assert!(motion(&rows, "a") != motion(&trace(&scene, &["--frame", "10", "--seed", "1"]), "a"));
}

#[test]
fn deaths_that_swap_order_keep_their_bursts() {
    let scene = |first: f64, second: f64| {
        format!(
            r#"[[layer]]
            name = "a"
            emit = {{ burst = 1, times = [0, 0.1] }}
            life = {{ keyframes = [{{ time = 0, value = {first} }}, {{ time = 0.1, value = {second} }}] }}
            [[layer]]
            name = "b"
            emit = {{ from = "a", count = 5 }}
            speed = 10"#
        )
    };
    let bursts = |scene: String| {
        let mut rows = trace(&scene, &["--frame", "20"]);
        rows.sort_by_key(|row| row.parent);
        rows.iter().map(|row| (row.parent, row.vx, row.vy)).collect::<Vec<_>>()
    };
    assert_eq!(bursts(scene(0.2, 0.5)).len(), 10);
    assert_eq!(bursts(scene(0.2, 0.5)), bursts(scene(0.6, 0.1)));
}

#[test]
fn frame_zero_after_a_prewarm_equals_that_moment_of_a_plain_run() {
    let sandbox = busy();
    let plain = sandbox.ok(&["render", "busy.toml", "--duration", "3", "--frame", "50", "-o", "-"]);
    let warmed =
        sandbox.ok(&["render", "busy.toml", "--set", "prewarm=2", "--frame", "0", "-o", "-"]);
    assert!(is_drawn_on(&plain.stdout) && plain.stdout == warmed.stdout);
}
