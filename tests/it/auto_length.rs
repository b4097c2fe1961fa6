//! `duration = "auto"` shows the whole effect, or says at once why it cannot.

use crate::{
    capped,
    support::{Sandbox, is_drawn_on},
};
use sparkreel::Scene;

const TOP: &str = "duration = \"auto\"\ncanvas = [48, 48]\nfps = 10\n";

fn check(scene: &str) -> crate::support::Ran {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{TOP}{scene}"));
    capped::run(&sandbox, &["check", "s.toml", "--threads", "2"])
}

fn ink(fluid: &str, jet: &str) -> String {
    format!(
        "keys.go = [[0.2, 1]]\n[fluid.f]\ncells = [8, 8]\n{fluid}\njet = {{ color = \"white\", {jet} }}\n\
         [[layer]]\nname = \"ink\"\ntype = \"dye\"\nfluid = \"f\"\n"
    )
}

#[test]
fn what_outlasts_the_limit_is_refused_without_being_played_out() {
    let noisy = "[[layer]]\nname = \"a\"\nforce.type = \"noise\"\n";
    for keys in [
        "emit.burst = 90000\nlife = 9999",
        "emit = { rate = 900000, stop = 9999 }",
        "emit = { rate = 900000, stop = 9999, chance = 0.9 }",
        "emit = { pool = 900000, stop = 9999 }",
        "emit.burst = 9000\nlife = 2000\n[[layer]]\nname = \"b\"\nemit.from = \"a\"\nlife = 2000",
    ] {
        let ran = check(&format!("{noisy}{keys}"));
        assert!(ran.code == 2 && ran.stderr.contains("3600 s"), "{keys}: {}", ran.stderr);
    }
    let ran = check(&format!("{noisy}emit.burst = 9000\nlife = 3000"));
    assert!(ran.text().contains("30000 frames"), "{ran:?}");
}

#[test]
fn a_long_life_that_a_collision_ends_gives_the_time_of_the_fall() {
    // 100 px at 50 px/s² take 2 s.
    let scene = "collider.floor = { shape = \"plane\", position = [0, 100] }\n\
                 [[layer]]\nname = \"a\"\nemit.burst = 1\nlife = 9999\nposition = [0, 0]\ngravity = [0, 50]\n\
                 collide = { with = \"floor\", response = \"die\" }";
    assert!(check(scene).text().contains("20 frames"));
}

#[test]
fn dye_is_shown_until_it_has_faded() {
    let spark = "[[layer]]\nname = \"spark\"\nemit.burst = 1\nlife = 0.1";
    let dries = "dye.keyframes = [{ time = 0.5, value = 5 }, { time = 1, value = 0 }]";
    for (jet, more) in [("stop = 1", ""), ("key = \"go\"", ""), (dries, ""), ("stop = 1", spark)] {
        let scene = Scene::parse("s", &format!("{TOP}{}{more}", ink("fade = 4", jet))).unwrap();
        let shows = |frame| is_drawn_on(scene.frame(frame).unwrap().rgba());
        let frames = scene.frame_count();
        assert!(frames > 20 && shows(frames - 12), "{jet}: {frames} frames");
        let mut longer = scene.clone();
        longer.set("duration", 60).unwrap();
        assert!(!is_drawn_on(longer.frame(frames).unwrap().rgba()), "{jet}");
    }
}

#[test]
fn dye_that_never_goes_is_an_error_unless_particles_set_the_length() {
    for endless in [ink("fade = 4", "size = 9"), ink("", "stop = 1")] {
        let ran = check(&endless);
        assert!(ran.code == 2 && ran.stderr.contains("`ink`"), "{ran:?}");
        let ran = check(&format!("{endless}[[layer]]\nname = \"p\"\nemit.burst = 1\nlife = 0.5"));
        assert!(ran.text().contains("5 frames") && ran.stderr.contains("`ink`"), "{ran:?}");
    }
}
