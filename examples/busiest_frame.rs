//! Finds the frame with the most particles, without drawing any, and then draws that one.
//!
//! `cargo run --release --example busiest_frame [SCENE]`

use sparkreel::{Renderer, Scene};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::load(std::env::args_os().nth(1).unwrap_or("fireworks".into()))?;
    let mut renderer = Renderer::new(&scene, 1.0)?;
    // Going back to any frame will then simulate at most 24 others.
    renderer.snapshot_at((0..scene.frame_count()).step_by(25));

    let (mut busiest, mut most) = (0, 0);
    for frame in 0..scene.frame_count() {
        let mut alive = 0;
        for layer in scene.particle_layers() {
            alive += renderer.particles(frame, layer)?.len();
        }
        if alive > most {
            (busiest, most) = (frame, alive);
        }
    }

    let name = format!("{}_{busiest}.png", scene.name());
    std::fs::write(&name, renderer.frame(busiest)?.to_png())?;
    println!("wrote {name}, which has {most} particles");
    Ok(())
}
