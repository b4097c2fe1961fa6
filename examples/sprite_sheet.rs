//! Writes a scene as a trimmed sprite sheet, at a quarter of its size on a clear background.
//!
//! `cargo run --release --example sprite_sheet [SCENE]`

use sparkreel::{OutputOptions, Renderer, Scene};

fn main() -> sparkreel::Result<()> {
    let mut scene = Scene::load(std::env::args_os().nth(1).unwrap_or("explosion".into()))?;
    scene.set("background", "transparent")?;

    let mut renderer = Renderer::new(&scene, 0.25)?;
    renderer.on_progress(|done, total| eprint!("\r{done:4} of {total} frames"));
    let mut options = OutputOptions::default();
    options.sheet = true;
    options.trim = true;
    options.padding = 2;
    let written = renderer.write(.., format!("{}.png", scene.name()), &options)?;
    eprintln!();

    for note in scene.warnings().iter().chain(&written.notes) {
        eprintln!("note: {note}");
    }
    for file in &written.files {
        println!("wrote {}", file.display());
    }
    Ok(())
}
