//! Makes a GIF in memory, as a server would, from a sprite and a recording that are on no disk.
//!
//! `cargo run --release --example from_memory`

use sparkreel::{Format, Frame, OutputOptions, Renderer, Scene};

const SCENE: &str = r##"
canvas = [240, 120]
duration = 2
background = "#102"

[track.pointer]

[[layer]]
name = "trail"
emit = { rate = 40 }
life = 0.8
position = { track = "pointer" }
speed = { min = 5, max = 30 }
draw = { shape = "sprite", image = "diamond.png", size = 14, blend = "add" }
"##;

/// A golden diamond that fades towards its edge, as a PNG file.
fn diamond() -> sparkreel::Result<Vec<u8>> {
    let pixel = |index: u32| {
        let distance = (index % 31).abs_diff(15) + (index / 31).abs_diff(15);
        [255, 190, 60, 255_u32.saturating_sub(17 * distance) as u8]
    };
    Ok(Frame::new(31, 31, (0..31 * 31).flat_map(pixel).collect())?.to_png())
}

/// A pointer that follows an arch, as CSV.
fn arch() -> String {
    let row = |step: i32| {
        let (x, y) = (20 + 5 * step, 25 + (step - 20).pow(2) / 5);
        format!("{},{x},{y}\n", f64::from(step) / 20.0)
    };
    format!("time,x,y\n{}", (0..=40).map(row).collect::<String>())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::parse_with("trail", SCENE, &[("diamond.png", &diamond()?)])?;
    scene.set_recording(arch().as_bytes())?;

    let mut options = OutputOptions::default();
    options.max_size = Some(100_000);
    let mut gif = Vec::new();
    Renderer::new(&scene, 1.0)?.encode(.., Format::GIF, &options, &mut gif)?;

    std::fs::write("trail.gif", &gif)?;
    println!("wrote trail.gif, of {} bytes", gif.len());
    Ok(())
}
