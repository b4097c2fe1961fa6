//! `seamless = true`, and pictures that tile.

use crate::support::{Sandbox, is_drawn_on};
use sparkreel::{Frame, Scene};

const TOP: &str = "canvas = [80, 60]\nduration = 0.8\nseamless = true\ntick_rate = 47\n";

/// Frame `index`, counting on past the end of the clip.
fn frame(scene: &Scene, index: u32) -> Frame {
    let mut later = scene.clone();
    later.set("prewarm", f64::from(index) / scene.fps()).unwrap();
    later.frame(0).unwrap()
}

fn change(a: &Frame, b: &Frame) -> u64 {
    a.rgba().iter().zip(b.rgba()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum()
}

fn assert_no_jump(scene: &Scene) {
    let frames: Vec<Frame> = scene.frames().map(Result::unwrap).collect();
    let mut steps: Vec<u64> = frames.windows(2).map(|pair| change(&pair[0], &pair[1])).collect();
    steps.sort_unstable();
    let (seam, median) = (change(&frames[frames.len() - 1], &frames[0]), steps[steps.len() / 2]);
    assert!(median > 0 && seam * 2 <= median * 3, "{seam} against {median}");
}

#[test]
fn the_frame_after_the_last_equals_the_first() {
    let moving =
        "speed = { min = 5, max = 30 }\nforce = { type = \"noise\", size = 20 }\ndraw.size = 2";
    let child = "[[layer]]\nname = \"c\"\nlife = 0.9\nspeed = 9\ndraw = { size = 1, color = \"red\" }\nemit = ";
    let sources = [
        "life = { min = 1, max = 2.1 }\nemit.rate = 33.3".to_owned(),
        format!(
            "life = 1.3\nemit = {{ burst = 7, every = 0.3, start = 0.1 }}\n{child}{{ from = \"p\", count = 3 }}"
        ),
        format!(
            "life = 1\nemit = {{ burst = 9, start = 0.5 }}\n{child}{{ from = \"p\", rate = 11 }}"
        ),
        format!(
            "life = {{ min = 0.3, max = 1.9 }}\nemit.pool = 23\n{child}{{ from = \"p\", spacing = 3 }}"
        ),
        "life = 0.2\nemit = { copies = 2, generations = 5, creep = true }".to_owned(),
        "emit.rate.keyframes = [{ time = 0, value = 5 }, { time = 0.8, value = 70 }]".to_owned(),
    ];
    for source in sources {
        for top in ["", "camera = { orbit = 100, distance = 200 }\npost.motion_blur.samples = 2\n"]
        {
            let text = format!("{TOP}{top}[[layer]]\nname = \"p\"\n{moving}\n{source}");
            let scene = Scene::parse("loop", &text).unwrap();
            let first = frame(&scene, 0);
            assert!(first == frame(&scene, 20) && first != frame(&scene, 19), "{text}");
        }
    }
}

#[test]
fn the_seam_changes_no_more_than_any_other_step() {
    let text = format!(
        "{TOP}[[layer]]\nname = \"p\"\nemit.rate = 90\nlife = 1.7\nspeed = 16\nforce = {{ type = \"noise\", size = 30, speed = 9 }}\n\
         [[layer]]\nname = \"c\"\nemit = {{ from = \"p\", count = 2 }}\nspeed = 9\ndraw.color = \"red\""
    );
    assert_no_jump(&Scene::parse("loop", &text).unwrap());
}

#[test]
fn a_fluid_cross_fades_and_says_so() {
    let text = "canvas = [60, 60]\nduration = 2\nprewarm = 1\nseamless = true\ntick_rate = 25\n\
                [fluid.f]\ncells = [20, 20]\nfade = 1\njet = { position = [8, 25], size = 14, acceleration = [300, 40], color = \"red\" }\n\
                [[layer]]\nname = \"dye\"\ntype = \"dye\"\nfluid = \"f\"\n\
                [[layer]]\nname = \"p\"\nemit.burst = 60\nlife = 99\narea = { shape = \"disc\", size = 50 }\nforce = { type = \"fluid\", fluid = \"f\" }";
    assert_no_jump(&Scene::parse("loop", text).unwrap());
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", text);
    assert!(sandbox.ok(&["check", "s.toml"]).stderr.contains("cross-fade"));
}

#[test]
fn a_wrapped_picture_moved_by_half_its_width_is_the_same_picture_rolled() {
    for draw in [
        "{ size = 9 }",
        "{ shape = \"streak\", size = 2, stretch = 0.3 }",
        "{ shape = \"ribbon\" }",
    ] {
        let at = |x: u32| {
            let text = format!(
                "canvas = [64, 32]\n[[layer]]\nname = \"p\"\nposition = [{x}, 16]\nspeed = 50\nwrap = \"both\"\ndraw = {draw}"
            );
            Scene::parse("tile", &text).unwrap().frame(30).unwrap()
        };
        let (middle, edge) = (at(32), at(0));
        assert!(is_drawn_on(middle.rgba()), "{draw}");
        for (a, b) in middle.rgba().chunks(64 * 4).zip(edge.rgba().chunks(64 * 4)) {
            let rolled = b[128..].iter().chain(&b[..128]);
            assert!(a.iter().zip(rolled).all(|(a, b)| a.abs_diff(*b) <= 12), "{draw}");
        }
    }
}

#[test]
fn a_layer_that_cannot_repeat_leaves_the_others_in_their_steady_state() {
    let snow = "[[layer]]\nname = \"snow\"\nemit.rate = 20\nlife = 6\nspeed = 40\nforce.type = \"noise\"\n";
    let rows = |other: &str| {
        let scene = format!("seamless = true\nduration = 2\n{snow}{other}");
        crate::support::trace(&scene, &["--layer", "snow", "--frame", "20"])
    };
    let alone = rows("");
    assert_eq!(alone.len(), 20 * 6);
    for other in [
        "[[layer]]\nname = \"other\"\nemit.max_alive = 1000",
        "[[layer]]\nname = \"other\"\nemit = { pool = 3, stop = 1 }",
        "[[layer]]\nname = \"other\"\nemit = { from = \"snow\", max_alive = 5 }\nlife = 0",
        "[fluid.f]\ncells = [8, 6]",
    ] {
        assert!(rows(other) == alone, "{other}");
    }
}

#[test]
fn in_a_cross_fade_a_burst_that_outlives_the_clip_comes_once() {
    let scene = "seamless = true\nduration = 2\nfluid.f.cells = [8, 6]\n\
                 layer = { name = \"stars\", emit.burst = 100, life = 1000 }";
    assert_eq!(crate::support::trace(scene, &["--frame", "30"]).len(), 100);
}
