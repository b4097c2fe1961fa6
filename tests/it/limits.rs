//! Within the limits, a scene renders or is told which limit it met. It never hangs or aborts.

use crate::{
    capped,
    support::{Ran, Sandbox},
};

fn run(scene: &str, command: &str, flags: &[&str]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", scene);
    capped::run(&sandbox, &[&[command, "s.toml", "--threads", "2"], flags].concat())
}

/// How many particles the first frame holds.
#[track_caller]
fn alive_at_first(scene: &str) -> usize {
    let ran = run(scene, "trace", &["--frame", "0"]);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran.text().lines().count() - 1
}

fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[test]
fn a_pool_that_dies_as_it_is_born_is_told_of_the_least_life() {
    for (pool, y, speed) in [(1, 400.0, 0), (300, 400.0, 0), (1, 399.9, 1_000_000)] {
        let scene = format!(
            "collider.floor = {{ shape = \"plane\", position = [0, 400] }}\n\
             [[layer]]\nname = \"drop\"\nemit.pool = {pool}\nposition = [9, {y}]\nvelocity = [0, {speed}]\n\
             gravity = [0, 200]\ncollide = {{ with = \"floor\", response = \"die\" }}"
        );
        let Ran { code, stderr, .. } = run(&scene, "trace", &[]);
        assert!(code == 2 && stderr.contains("`drop`") && stderr.contains("0.001 s"), "{stderr}");
    }
}

#[test]
fn a_pool_of_which_only_some_die_at_once_stays_full() {
    let scene = "collider.floor = { shape = \"plane\", position = [0, 400] }\n\
                 [[layer]]\nname = \"drop\"\nemit.pool = 200\nvelocity = [0, 50]\n\
                 position = { one_of = [[9, 400], [9, 400], [9, 400], [9, 0]] }\n\
                 collide = { with = \"floor\", response = \"die\" }";
    assert_eq!(alive_at_first(scene), 200);
}

#[test]
fn births_that_are_dropped_do_not_count_as_live_particles() {
    let layers = |count, emit: &str| {
        repeated(count, |n| format!("[[layer]]\nname = \"{n}\"\nemit = {{ {emit} }}\n"))
    };
    assert_eq!(alive_at_first(&layers(2, "burst = 15000000, max_alive = 40")), 80);
    assert_eq!(run(&layers(2, "burst = 15000000, chance = 0.001"), "check", &[]).code, 0);
    assert_eq!(run(&layers(2, "burst = 15000000, chance = 0.9"), "check", &[]).code, 2);
    let children = "[[layer]]\nname = \"c\"\nemit = { from = \"0\", on = \"birth\", count = 9000000, max_alive = 7 }";
    assert_eq!(alive_at_first(&(layers(1, "burst = 3") + children)), 10);
    let too_many = run(&(layers(1, "burst = 12") + children), "trace", &[]);
    assert!(too_many.stderr.contains("100000000 births tried in one tick"), "{too_many:?}");
    // A binomial count, whose standard deviation is 52.
    let lucky = alive_at_first(
        &(layers(1, "burst = 3") + &children.replace("max_alive = 7", "chance = 1e-4")),
    );
    assert!(lucky.abs_diff(2703) < 200, "{lucky}");
}

#[test]
fn a_long_loop_starts_without_counting_out_the_period_before_it() {
    let scene = "seamless = true\nduration = 40000\n\
                 layer = { name = \"a\", emit.rate = 1000000, life = 0.001 }";
    assert_eq!(alive_at_first(scene), 1000);
}

#[test]
fn long_tracks_take_no_room_for_their_polls() {
    let tracks = repeated(60, |n| {
        format!(
            "track.t{n}.keyframes = [{{ time = 0, value = [0, 0] }}, {{ time = 60000, value = [3600000, 0] }}]\n"
        )
    });
    let layer = "layer = { name = \"a\", emit = { burst = 1, start = 0.5 }, position.track = \"t7\", push = 5 }";
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", tracks + layer);
    assert_eq!(capped::run(&sandbox, &["check", "s.toml", "--threads", "2"]).code, 0);
    // Each of 60 polls a second finds it a pixel further on.
    let rows = sandbox.trace(&["s.toml", "--frame", "25"]);
    assert!((rows[0].vx - 5.0).abs() < 1e-3, "{rows:?}");
}

#[test]
fn a_loop_of_the_longest_chain_of_layers_keeps_one_particle_alive() {
    let chain = repeated(1000, |n| {
        let source = if n == 0 { "burst = 1".into() } else { format!("from = \"{}\"", n - 1) };
        format!("[[layer]]\nname = \"{n}\"\nlife = 0.001\nemit.{source}\n")
    });
    assert_eq!(alive_at_first(&format!("seamless = true\nduration = 1\n{chain}")), 1);
}

#[test]
fn a_long_ribbon_is_not_held_whole_for_each_lap_of_a_canvas_that_wraps() {
    let sandbox = Sandbox::new();
    let layer = "name = 'a'\nemit.burst = 1\nlife = 2\nwrap = 'both'\n\
                 orbit = { radius = 1000, angle = 0, speed = 100000 }\n\
                 draw = { shape = 'ribbon', duration = 1, size = 0.1 }";
    sandbox.write("s.toml", format!("canvas = [48, 32]\nfps = 10\n[[layer]]\n{layer}"));
    let args = ["render", "s.toml", "-o", "-", "--frame", "5", "--threads", "2"];
    let ran = capped::run_in(800_000, &sandbox, &args);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert!(crate::support::is_drawn_on(&ran.stdout));
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_that_runs_out_of_memory_says_so_and_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    let fluids = repeated(9, |n| format!("fluid.f{n}.cells = [2048, 2048]\n"));
    sandbox.write("s.toml", format!("canvas = [64, 64]\n{fluids}"));
    sandbox.write("s.apng", "old");
    let args = ["render", "s.toml", "-o", "s.apng", "--threads", "2"];
    let Ran { code, stderr, .. } = capped::run_in(800_000, &sandbox, &args);
    assert!(code == 2 && stderr.contains("limit") && stderr.contains("memory"), "{code}: {stderr}");
    assert_eq!(sandbox.list("."), ["err", "out", "s.apng", "s.toml"]);
    assert_eq!(sandbox.read("s.apng"), b"old");
}
