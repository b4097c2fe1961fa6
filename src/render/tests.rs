//! What frames cost, counted in ticks of the simulation.

use super::{Renderer, Scene, SceneClip};
use crate::{OutputOptions, base::clip::Clip};

/// Four ticks a frame, each of which has to be stepped.
const SCENE: &str = r#"
canvas = [16, 16]
fps = 25
tick_rate = 100
[[layer]]
name = "a"
emit.rate = 40
speed = 9
force = { type = "vortex", position = [8, 8], speed = 20 }
"#;

fn scene() -> Scene {
    Scene::parse("a", SCENE).unwrap()
}

fn ticks(renderer: &mut Renderer, frame: u32) -> u64 {
    let before = renderer.stats().ticks;
    renderer.frame(frame).unwrap();
    renderer.stats().ticks - before
}

#[test]
fn a_frame_after_the_one_before_costs_one_frame() {
    let mut blurred = scene();
    blurred.set("post.motion_blur", "{ samples = 4, shutter = 1 }").unwrap();
    for scene in [scene(), blurred] {
        let mut renderer = Renderer::new(&scene, 1.0).unwrap();
        assert!(ticks(&mut renderer, 40) > 160);
        scene.frame(40).unwrap();
        for frame in 41..50 {
            assert_eq!(ticks(&mut renderer, frame), 4);
            let before = scene.recent_stats().unwrap().ticks;
            scene.frame(frame).unwrap();
            assert_eq!(scene.recent_stats().unwrap().ticks - before, 4);
        }
    }
}

#[test]
fn seeking_starts_from_the_nearest_snapshot_or_clone() {
    let mut renderer = Renderer::new(&scene(), 1.0).unwrap();
    renderer.snapshot_at([20, 40]);
    let costs = [50, 42, 20, 25, 25, 41, 10].map(|frame| ticks(&mut renderer, frame));
    assert_eq!(costs, [201, 8, 0, 20, 0, 4, 41]);
    assert_eq!(ticks(&mut renderer.clone(), 11), 4);
    renderer.snapshot_at([]);
    assert_eq!(ticks(&mut renderer, 40), 120);
}

#[test]
fn a_second_pass_starts_at_its_first_frame() {
    let options = OutputOptions { colors: Some(16), ..OutputOptions::default() };
    let render = SceneClip::new(&scene(), 1.0, (40..50).collect()).unwrap().for_passes(&options);
    let totals = [(); 2].map(|()| {
        render.play(&render.info().frames, &mut |_, _| Ok(())).unwrap();
        render.stats().ticks
    });
    assert_eq!(totals, [197, 197 + 36]);
}
