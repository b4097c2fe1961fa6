//! A scene's state without pictures: every live particle as text, or a hash of each layer's motion.

use super::Scene;
use crate::{
    Error, Result,
    base::{files::interrupt, time::Time},
    sim::{
        Sim, System,
        sample::{Sample, sample_ranges},
        store::Block,
    },
};
use rayon::prelude::*;
use std::{fmt::Write as _, io::Write, path::Path};
use xxhash_rust::xxh3::Xxh3;

const HEADER: &str = "frame,time,layer,id,parent,generation,age,x,y,z,vx,vy,vz,size,r,g,b,a\n";

/// How rows are written. Both have the columns of [`HEADER`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceFormat {
    Csv,
    JsonLines,
}

/// What stands round the cells of one layer's rows in one frame.
struct RowLayout {
    /// The row up to the layer's name.
    prefix: String,
    /// What comes before each later cell, from `id` on.
    leads: Vec<String>,
    no_parent: &'static str,
    end: &'static str,
}

impl RowLayout {
    fn new(format: TraceFormat, frame: u32, time: f64, layer: &str) -> Self {
        let columns = HEADER.trim_end().split(',').skip(3);
        match format {
            TraceFormat::Csv => Self {
                prefix: format!("{frame},{time:?},{}", csv_text(layer)),
                leads: columns.map(|_| ",".into()).collect(),
                no_parent: "",
                end: "\n",
            },
            TraceFormat::JsonLines => Self {
                prefix: format!(
                    r#"{{"frame":{frame},"time":{time:?},"layer":{}"#,
                    serde_json::Value::from(layer)
                ),
                leads: columns.map(|column| format!(r#","{column}":"#)).collect(),
                no_parent: "null",
                end: "}\n",
            },
        }
    }
}

/// Calls `visit` with the simulation at each frame's time.
fn each_frame(
    scene: &Scene,
    frames: &[u32],
    mut visit: impl FnMut(u32, Time, &Sim) -> Result<()>,
) -> Result<()> {
    scene.check_frames(frames)?;
    let mut sim = Sim::new(scene.spec());
    frames.iter().try_for_each(|&frame| {
        let time = scene.time_of(frame);
        interrupt::check()?;
        sim.advance(time, &interrupt::check).map_err(|error| error.about(&scene.source().label))?;
        visit(frame, time, &sim)
    })
}

/// Streams the live particles of `layers`, which are indices, to standard output or its like.
pub fn write_trace(
    scene: &Scene,
    frames: &[u32],
    layers: &[usize],
    format: TraceFormat,
    out: &mut dyn Write,
) -> Result<()> {
    scene.check_frames(frames)?;
    let mut write = |text: &str| {
        out.write_all(text.as_bytes())
            .map_err(|cause| Error::io("write", Path::new("the trace"), &cause))
    };
    if format == TraceFormat::Csv {
        write(HEADER)?;
    }
    each_frame(scene, frames, |frame, time, sim| {
        for (&layer, system) in layers.iter().filter_map(|layer| Some((layer, sim.system(*layer)?)))
        {
            let name = &scene.spec().layers[layer].name;
            let layout = RowLayout::new(format, frame, time.seconds(), name);
            for blocks in system.store.blocks.chunks(4 * rayon::current_num_threads()) {
                let texts: Vec<String> = blocks
                    .par_iter()
                    .map(|block| rows(&layout, sim, system, block, time))
                    .collect();
                texts.iter().try_for_each(|text| write(text))?;
            }
        }
        Ok(())
    })
}

fn rows(layout: &RowLayout, sim: &Sim, system: &System, block: &Block, time: Time) -> String {
    let (mut text, mut sample) = (String::new(), Sample::default());
    let emit = &system.layer.emit;
    let RowLayout { prefix, leads, no_parent, end } = layout;
    for rows in sample_ranges(block) {
        sample.take(system, block, rows, time, &sim.tick);
        for (index, row) in sample.living() {
            let parent = emit
                .from
                .as_ref()
                .map_or_else(|| (*no_parent).into(), |_| block.parent.get(row).to_string());
            let generation = emit.copies.map_or(0, |_| block.lineage.get(row).generation);
            let id = block.id(row);
            write!(text, "{prefix}{}{id}{}{parent}{}{generation}", leads[0], leads[1], leads[2])
                .ok();
            let lanes = [&sample.age]
                .into_iter()
                .chain(&sample.position)
                .chain(&sample.velocity)
                .chain([&sample.size]);
            for (lead, lane) in leads[3..].iter().zip(lanes.chain(&sample.color)) {
                // Adding zero turns −0 into 0.
                write!(text, "{lead}{:?}", lane[index] + 0.0).ok();
            }
            text.push_str(end);
        }
    }
    text
}

/// A name as a CSV cell that no spreadsheet will run as a formula.
fn csv_text(name: &str) -> String {
    let guard =
        if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) {
            "'"
        } else {
            ""
        };
    if name.contains([',', ';', '"', '\t', '\n', '\r']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

/// A layer's name, and a hash of where its particles are in each of the frames asked for.
pub struct LayerHash {
    pub name: String,
    pub frames: Vec<u64>,
}

/// Hashes what moves, and nothing of how it looks: positions, bolts' shapes and dye's density.
pub fn motion_hashes(scene: &Scene, frames: &[u32]) -> Result<Vec<LayerHash>> {
    let layers = &scene.spec().layers;
    let mut hashes: Vec<_> = layers
        .iter()
        .map(|layer| LayerHash { name: layer.name.clone(), frames: Vec::new() })
        .collect();
    each_frame(scene, frames, |_, time, sim| {
        for (index, (layer, hash)) in layers.iter().zip(&mut hashes).enumerate() {
            let mut hasher = Xxh3::new();
            let mut add = |value: f32| hasher.update(&(value + 0.0).to_le_bytes());
            if let Some(system) = sim.system(index) {
                each_point(sim, system, time, |point| {
                    point.to_array().into_iter().for_each(&mut add)
                });
            } else if let crate::scene::layer::Content::Dye(dye) = &layer.content {
                sim.dye(dye.fluid.0, time).iter().for_each(|cell| add(cell[3]));
            }
            hash.frames.push(hasher.digest());
        }
        Ok(())
    })?;
    Ok(hashes)
}

fn each_point(
    sim: &Sim,
    system: &System,
    time: Time,
    mut visit: impl FnMut(crate::base::math::Vec3),
) {
    let mut sample = Sample::default();
    for block in &system.store.blocks {
        for rows in sample_ranges(block) {
            sample.take_motion(system, block, rows, time, &sim.tick);
            for (index, row) in sample.living() {
                match system.bolt {
                    Some(_) => system
                        .strands(block, row, sample.point(index))
                        .into_iter()
                        .flat_map(|strand| strand.points)
                        .for_each(&mut visit),
                    None => visit(sample.point(index)),
                }
            }
        }
    }
}
