//! `sparkreel trace`: every live particle as a row of CSV, or a line of JSON.

use super::{Status, run_args::RunArgs};
use crate::{
    Error, Result, Scene,
    render::trace::{self, LayerAt, Particle},
};
use std::{
    fmt::Write as _,
    io::Write,
    path::{Path, PathBuf},
};

const HEADER: &str = "frame,time,layer,id,parent,generation,age,x,y,z,vx,vy,vz,size,r,g,b,a\n";

#[derive(clap::Args)]
pub struct Args {
    /// A scene file, the name of a shipped scene, or - for standard input
    scene: PathBuf,
    /// Only this layer; repeat it for several [default: all]
    #[arg(long = "layer", value_name = "NAME")]
    layers: Vec<String>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.run.common.start_threads()?;
    let scene = args.run.load(&args.scene)?;
    let layers = layers(&scene, &args.layers)?;
    let frames = args.run.frame_numbers(&scene)?;
    let mut out = std::io::stdout().lock();
    let mut write = |text: String| {
        out.write_all(text.as_bytes())
            .map_err(|cause| Error::io("write", Path::new("the trace"), &cause))
    };
    let layout = if args.run.common.json { RowLayout::json } else { RowLayout::csv };
    if !args.run.common.json {
        write(HEADER.into())?;
    }
    trace::stream(&scene, &frames, &layers, |at, particles| layout(at).rows(particles), write)?;
    Ok(Status::Success)
}

/// The indices of the layers that were asked for, in the scene's order.
fn layers(scene: &Scene, asked: &[String]) -> Result<Vec<usize>> {
    let asked = asked.iter().map(|name| scene.particle_layer(name)).collect::<Result<Vec<_>>>();
    let asked = asked.map_err(|error| scene.blame(error.about("--layer")))?;
    let all = scene.spec().particle_layers().map(|(index, _)| index);
    Ok(all.filter(|index| asked.is_empty() || asked.contains(index)).collect())
}

/// What stands round the cells of one layer's rows in one frame. Both forms have the columns of
/// [`HEADER`].
struct RowLayout {
    /// The row up to the layer's name.
    prefix: String,
    /// What comes before each later cell, from `id` on.
    leads: Vec<String>,
    no_parent: &'static str,
    end: &'static str,
}

impl RowLayout {
    fn csv(LayerAt { frame, time, layer }: LayerAt) -> Self {
        Self {
            prefix: format!("{frame},{:?},{}", time.seconds(), csv_text(layer)),
            leads: later_columns().map(|_| ",".into()).collect(),
            no_parent: "",
            end: "\n",
        }
    }

    fn json(LayerAt { frame, time, layer }: LayerAt) -> Self {
        let (time, layer) = (time.seconds(), serde_json::Value::from(layer));
        Self {
            prefix: format!(r#"{{"frame":{frame},"time":{time:?},"layer":{layer}"#),
            leads: later_columns().map(|column| format!(r#","{column}":"#)).collect(),
            no_parent: "null",
            end: "}\n",
        }
    }

    fn rows(&self, particles: &[Particle]) -> String {
        let (Self { prefix, leads, no_parent, end }, mut text) = (self, String::new());
        for &Particle { id, parent, generation, age, position, velocity, size, color } in particles
        {
            let parent = parent.map_or_else(|| (*no_parent).into(), |id| id.to_string());
            write!(text, "{prefix}{}{id}{}{parent}{}{generation}", leads[0], leads[1], leads[2])
                .ok();
            let numbers = [&[age][..], &position, &velocity, &[size], &color];
            for (lead, number) in leads[3..].iter().zip(numbers.into_iter().flatten()) {
                // Adding zero turns −0 into 0.
                write!(text, "{lead}{:?}", number + 0.0).ok();
            }
            text.push_str(end);
        }
        text
    }
}

fn later_columns() -> impl Iterator<Item = &'static str> {
    HEADER.trim_end().split(',').skip(3)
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
