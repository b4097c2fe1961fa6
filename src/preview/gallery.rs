//! The shipped scenes, for a page that has none of its own yet.

use super::coarse;
use crate::{Error, Renderer, Result, Scene, scene::shipped::SCENES};
use serde_json::{Value, json};

/// The longer side of a thumbnail, in pixels.
const SIDE: f64 = 320.0;

pub fn list() -> Value {
    let entries = SCENES.iter().map(|scene| {
        json!({ "name": scene.name, "kind": scene.kind, "description": scene.description() })
    });
    entries.collect()
}

pub fn find(name: &str) -> Result<&'static crate::scene::shipped::Shipped> {
    let found = SCENES.iter().find(|scene| scene.name == name);
    found.ok_or_else(|| Error::input(format!("there is no shipped scene `{name}`")))
}

/// A PNG of a frame in which much happens.
pub fn thumbnail(name: &str) -> Result<Vec<u8>> {
    let scene = Scene::new(find(name)?.source())?;
    let chosen = scene.golden_frames().map(|frames| frames[frames.len() / 2]);
    let frame = chosen.unwrap_or(scene.frame_count() / 3).min(scene.frame_count() - 1);
    let canvas = scene.spec().canvas;
    let scale = (SIDE / f64::from(canvas.width.max(canvas.height))).min(1.0);
    let scene = coarse::of(&scene, false).unwrap_or(scene);
    Ok(Renderer::new(&scene, scale)?.frame(frame)?.to_png())
}
