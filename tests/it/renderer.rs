//! A `Renderer` gives the same frames by any route, on any pool, and stops when it is told to.

use crate::{
    batch::{SPRAY, spray, words},
    support::{Sandbox, is_drawn_on},
};
use rayon::prelude::*;
use sparkreel::{ErrorKind, Format, Frame, OutputOptions, Renderer, Result, Scene};
use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

/// State of every kind: stepped particles, children of collisions, ribbons and a fluid.
const BUSY: &str = r#"
canvas = [32, 24]
fps = 10
duration = 1.2
prewarm = 0.3
post.motion_blur = { samples = 2, shutter = 1 }

[fluid.air]
cells = [16, 12]
jet = [{ position = [16, 20], size = 6, acceleration = [0, -300], color = "teal", dye = 10 }]

[[layer]]
name = "dye"
type = "dye"
fluid = "air"

[[layer]]
name = "ball"
emit.rate = 12
life = 0.9
speed = 20
gravity = [0, 60]
force = { type = "vortex", position = [16, 12], speed = 20 }
collide = { with = "floor" }
draw = { shape = "ribbon", size = 2 }

[[layer]]
name = "chip"
emit = { from = "ball", on = "collision", count = 2 }
life = 0.4
speed = 15

[collider.floor]
shape = "plane"
position = [0, 20]
"#;

fn renderer(text: &str) -> Renderer {
    Renderer::new(&Scene::parse("a", text).unwrap(), 1.0).unwrap()
}

/// The frames that the program streams, in one run from the start.
fn streamed(text: &str, flags: &str, bytes_each: usize) -> Vec<Vec<u8>> {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", text);
    let stream = sandbox.ok(&words(&format!("render a.toml {flags} -o -"))).stdout;
    assert!(is_drawn_on(&stream));
    stream.chunks(bytes_each).map(<[u8]>::to_vec).collect()
}

fn all(frames: sparkreel::Frames) -> Vec<Vec<u8>> {
    frames.map(|frame| frame.unwrap().into_rgba()).collect()
}

#[test]
fn frames_are_the_same_in_any_order_from_snapshots_and_from_clones() {
    // With a fluid, a loop is a cross-fade of two simulations.
    for text in [BUSY.into(), format!("seamless = true\n{BUSY}")] {
        let expected = streamed(&text, "--quiet", 32 * 24 * 4);
        let (mut plain, mut saved) = (renderer(&text), renderer(&text));
        saved.snapshot_at([0, 1, 4, 9, 500]);
        for index in [5, 6, 6, 2, 11, 0, 1, 10, 9, 4, 3] {
            let mut clone = plain.clone();
            for renderer in [&mut plain, &mut saved, &mut clone] {
                assert!(renderer.frame(index).unwrap().rgba() == expected[index as usize]);
            }
        }
        assert!(all(saved.frames(..)) == expected && all(plain.frames(2..=7)) == expected[2..8]);
    }
}

#[test]
fn a_scale_and_a_range_give_what_the_flags_do() {
    let renderer = Renderer::new(&Scene::parse("a", SPRAY).unwrap(), 1.5).unwrap();
    assert_eq!((renderer.width(), renderer.height()), (48, 36));
    assert!(
        all(renderer.frames(3..6)) == streamed(SPRAY, "--scale 1.5 --frames 3..6", 48 * 36 * 4)
    );
    assert_eq!(renderer.frames(4..4).count(), 0);
    let beyond: Vec<_> = renderer.frames(8..11).collect();
    assert!(matches!(&beyond[..], [Err(error)] if error.to_string().contains("no frame 10")));
}

#[test]
fn a_renderer_outlives_its_scene_and_moves_between_threads() {
    let mut renderer = renderer(SPRAY);
    renderer.frame(3).unwrap();
    let moved = std::thread::spawn(move || renderer.frame(4)).join().unwrap().unwrap();
    assert_eq!(moved, Scene::parse("a", SPRAY).unwrap().frame(4).unwrap());
}

#[test]
fn many_clips_are_encoded_at_once_inside_a_pool_of_one_thread_or_more() {
    let encode = |seed: u32| {
        let (renderer, mut bytes) = (renderer(&format!("seed = {seed}\n{SPRAY}")), Vec::new());
        for format in [Format::GIF, Format::APNG, Format::SHEET] {
            renderer.encode(.., format, &OutputOptions::default(), &mut bytes).unwrap();
        }
        bytes
    };
    let expected: Vec<_> = (0..6).map(encode).collect();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(
            pool.install(|| (0..6).into_par_iter().map(encode).collect::<Vec<_>>()) == expected
        );
    }
}

#[test]
fn frames_that_are_asked_for_outside_the_pool_can_be_used_inside_it() {
    let scene = Scene::parse("a", &BUSY.replace("[32, 24]", "[320, 240]")).unwrap();
    for _ in 0..10 {
        assert_eq!(scene.frames().par_bridge().map(Result::unwrap).count(), 12);
        let passes: Vec<_> = (0..4).map(|_| scene.frames()).collect();
        assert_eq!(passes.into_par_iter().map(|pass| pass.take(3).count()).sum::<usize>(), 12);
    }
}

#[test]
fn particles_follow_the_equations_of_a_throw_whatever_the_scale() {
    let text = "fps = 10\n[[layer]]\nname = 'stone'\nemit.burst = 1\nlife = 1\nposition = [5, 7]\n\
                velocity = [30, -20]\ngravity = [0, 100]\ndraw = { size = 3, color = 'red' }";
    let mut renderer = Renderer::new(&Scene::parse("a", text).unwrap(), 0.25).unwrap();
    for frame in [8, 2, 5] {
        let t = frame as f32 / 10.0;
        let [stone] = &renderer.particles(frame, "stone").unwrap()[..] else { panic!() };
        let found = [stone.age, stone.position[0], stone.position[1], stone.velocity[1]];
        let expected = [t, 5.0 + 30.0 * t, 7.0 - 20.0 * t + 50.0 * t * t, 100.0 * t - 20.0];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{stone:?}");
        assert_eq!((stone.size, stone.color, stone.parent), (3.0, [1.0, 0.0, 0.0, 1.0], None));
    }
    assert_eq!(renderer.particles(11, "stone").unwrap(), []);
    assert!(renderer.particles(0, "stne").unwrap_err().to_string().contains("`stone`"));
}

#[test]
fn particles_are_the_rows_of_a_trace() {
    let scene = Scene::parse("a", BUSY).unwrap();
    assert_eq!(scene.particle_layers(), ["ball", "chip"]);
    let rows = crate::support::trace(BUSY, &["--frame", "9", "--layer", "chip"]);
    let chips = Renderer::new(&scene, 1.0).unwrap().particles(9, "chip").unwrap();
    assert_eq!(
        Vec::from_iter(chips.iter().map(|chip| (chip.id, chip.parent, chip.position[0]))),
        Vec::from_iter(rows.iter().map(|row| (row.id, row.parent, row.x as f32)))
    );
}

#[test]
fn progress_counts_each_frame_of_each_pass_on_the_callers_thread() {
    let (mut renderer, seen) = (renderer(SPRAY), Arc::new(Mutex::new(Vec::new())));
    let (log, caller) = (seen.clone(), std::thread::current().id());
    renderer.on_progress(move |done, total| {
        assert_eq!(std::thread::current().id(), caller);
        log.lock().unwrap().push((done, total));
    });
    let mut options = OutputOptions::default();
    options.trim = true;
    renderer.encode(2..5, Format::APNG, &options, Vec::new()).unwrap();
    let expected = (1..=10).map(|done| (done, 10)).chain((1..=3).map(|done| (done, 3)));
    assert_eq!(*seen.lock().unwrap(), Vec::from_iter(expected));
}

#[test]
fn a_cancelled_write_leaves_the_old_file_and_the_renderer_works_again() {
    let (sandbox, mut renderer) = (spray(), renderer(SPRAY));
    let (stop, out) = (Arc::new(AtomicBool::new(false)), sandbox.write("a.gif", "old"));
    renderer.cancel_on(stop.clone());
    let flag = stop.clone();
    renderer.on_progress(move |done, _| flag.store(done >= 4, Relaxed));
    let error = renderer.write(.., out, &OutputOptions::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
    assert_eq!(sandbox.list("."), ["a.gif", "a.toml"]);
    assert_eq!(sandbox.read("a.gif"), b"old");
    assert_eq!(renderer.frame(2).unwrap_err().kind(), ErrorKind::Interrupted);

    stop.store(false, Relaxed);
    let frames: Vec<Result<Frame>> = renderer.frames(..).collect();
    assert_eq!(Vec::from_iter(frames.iter().map(Result::is_ok)), [true, true, true, true, false]);
    stop.store(false, Relaxed);
    assert_eq!(renderer.frame(2), frames[2]);
}
