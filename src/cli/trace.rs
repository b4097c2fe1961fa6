//! `sparkreel trace`: every live particle as a row of CSV, or a line of JSON.

use super::{Status, run_args::RunArgs};
use crate::{
    Error, Result, Scene,
    render::trace::{self, LayerAt, Particle},
    view::Screen,
};
use std::{
    fmt::Write as _,
    io::Write,
    path::{Path, PathBuf},
};

const HEADER: &str = "frame,time,layer,id,parent,generation,age,x,y,z,vx,vy,vz,size,r,g,b,a";
const SCREEN_COLUMNS: [&str; 3] = ["screen_x", "screen_y", "screen_size"];

#[derive(clap::Args)]
pub struct Args {
    /// A scene file, the name of a shipped scene, or - for standard input
    scene: PathBuf,
    /// Only this layer; repeat it for several [default: all]
    #[arg(long = "layer", value_name = "NAME")]
    layers: Vec<String>,
    /// Add screen_x, screen_y and screen_size: pixels of the frame, after the camera and --scale
    #[arg(long)]
    screen: bool,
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
        let more = SCREEN_COLUMNS.iter().filter(|_| args.screen);
        write(more.fold(HEADER.to_owned(), |header, column| header + "," + column) + "\n")?;
    }
    let scale = args.screen.then(|| args.run.scale() as f32);
    let rows = |at: LayerAt, particles: &[Particle]| {
        layout(at).rows(particles, scale.map(|scale| (at.screen, scale)))
    };
    trace::stream(&scene, &frames, &layers, rows, write)?;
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
    /// A cell with no value.
    empty: &'static str,
    end: &'static str,
}

impl RowLayout {
    fn csv(LayerAt { frame, time, layer, .. }: LayerAt) -> Self {
        Self {
            prefix: format!("{frame},{:?},{}", time.seconds(), csv_text(layer)),
            leads: later_columns().map(|_| ",".into()).collect(),
            empty: "",
            end: "\n",
        }
    }

    fn json(LayerAt { frame, time, layer, .. }: LayerAt) -> Self {
        let (time, layer) = (time.seconds(), serde_json::Value::from(layer));
        Self {
            prefix: format!(r#"{{"frame":{frame},"time":{time:?},"layer":{layer}"#),
            leads: later_columns().map(|column| format!(r#","{column}":"#)).collect(),
            empty: "null",
            end: "}\n",
        }
    }

    /// `screen` is the camera and the scale, if their columns are wanted.
    fn rows(&self, particles: &[Particle], screen: Option<(Screen, f32)>) -> String {
        let (Self { prefix, leads, empty, end }, mut text) = (self, String::new());
        for &Particle { id, parent, generation, age, position, velocity, size, color } in particles
        {
            let parent = parent.map_or_else(|| (*empty).into(), |id| id.to_string());
            write!(text, "{prefix}{}{id}{}{parent}{}{generation}", leads[0], leads[1], leads[2])
                .ok();
            let numbers = [&[age][..], &position, &velocity, &[size], &color];
            for (lead, number) in leads[3..].iter().zip(numbers.into_iter().flatten()) {
                // Adding zero turns −0 into 0.
                write!(text, "{lead}{:?}", number + 0.0).ok();
            }
            if let Some((screen, scale)) = screen {
                let place = screen.place(position, size, scale);
                for (index, lead) in leads[leads.len() - SCREEN_COLUMNS.len()..].iter().enumerate()
                {
                    match place.map(|place| place[index]).filter(|number| number.is_finite()) {
                        Some(number) => write!(text, "{lead}{:?}", number + 0.0).ok(),
                        None => write!(text, "{lead}{empty}").ok(),
                    };
                }
            }
            text.push_str(end);
        }
        text
    }
}

fn later_columns() -> impl Iterator<Item = &'static str> {
    HEADER.split(',').skip(3).chain(SCREEN_COLUMNS)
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
