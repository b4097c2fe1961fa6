//! A scene that looks much like another and takes a small part of its work, to stand in for it.

use super::tree;
use crate::{
    Scene,
    scene::{Override, matter::Matter},
};
use serde_json::Value;

/// Cells along a gas's longest side, for each of the scene's own, and at least.
const GAS_SHARE: f64 = 0.2;
const LEAST_CELLS: f64 = 32.0;
/// A liquid's drops are this many times as wide.
const DROP: f64 = 2.0;
/// A layer with more births than this, at once or in a second, keeps one of each `THINNING`.
const CROWD: f64 = 1000.0;
const THINNING: f64 = 8.0;
const TICK_RATE: f64 = 30.0;

/// Coarsens gases and liquids, and with `thins` also crowds. `None` if there is nothing to coarsen.
pub fn of(scene: &Scene, thins: bool) -> Option<Scene> {
    let (spec, mut source) = (scene.spec(), scene.source().clone());
    let (root, own) = (tree::of(&source.overridden()?), source.overrides.len());
    let mut set = |key: String, value: f64| source.overrides.push(Override::new(&key, value));
    for (name, gas) in spec.gases.0.iter().filter(|(_, gas)| f64::from(gas.cells) > LEAST_CELLS) {
        set(
            format!("gas.{name}.cells"),
            (f64::from(gas.cells) * GAS_SHARE).round().max(LEAST_CELLS),
        );
    }
    let matters = &spec.matters.0.0;
    for (name, matter) in matters {
        if let Matter::Liquid(liquid) = matter {
            set(format!("matter.{name}.spacing"), f64::from(liquid.spacing) * DROP);
            set(format!("matter.{name}.surface_tension"), liquid.surface_tension.into());
        }
    }
    for (index, layer) in spec.particle_layers() {
        let key = |rest: &str| format!("layer.{}.{rest}", spec.layers[index].name);
        let written = |pointer| root["layer"].get(index)?.pointer(pointer).and_then(Value::as_f64);
        match layer.matter.as_ref().map(|matter| &matters[matter.0]) {
            Some(Matter::Liquid(_)) => {
                if !layer.emit.fill {
                    set(key("emit.chance"), f64::from(layer.emit.chance) / (DROP * DROP));
                }
                written("/draw/size")
                    .into_iter()
                    .for_each(|size| set(key("draw.size"), size * DROP));
            }
            None if thins && layer.feed.is_none() => {
                let emit = &layer.emit;
                let rate = emit.rate.as_ref().and_then(|rate| rate.given()?.steady().copied());
                let counts = [
                    ("emit.rate", rate),
                    ("emit.burst", emit.least_burst().map(f64::from)),
                    ("emit.pool", emit.pool.map(f64::from)),
                ];
                for (name, count) in counts {
                    if let Some(count) = count.filter(|&count| count > CROWD) {
                        set(key(name), (count / THINNING).round());
                    }
                }
            }
            _ => {}
        }
    }
    if thins && matters.is_empty() && spec.gases.0.is_empty() && spec.tick_rate > TICK_RATE {
        set("tick_rate".into(), TICK_RATE);
    }
    (source.overrides.len() > own).then_some(())?;
    Scene::with_length(source, &|_| Some(scene.frame_count())).ok()
}
