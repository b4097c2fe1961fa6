//! `sparkreel trace`: every live particle as a row of CSV, or a line of JSON.

use super::{
    Status,
    render::variant,
    run_args::{RunArgs, is_stdio},
    template::Template,
};
use crate::{
    Error, Result, Scene,
    base::files::{AtomicFile, paths::Inputs},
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
    /// NAME.csv, NAME.jsonl for lines of JSON, or - for standard output; {name} and {seed} are filled in
    #[arg(short, long = "output", value_name = "OUT", default_value = "-")]
    out: PathBuf,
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
    let (run, template) = (&args.run, Template::new(&args.out));
    run.common.start_threads()?;
    let is_json = is_json(&args.out, run.common.json)?;
    let source = run.unseeded_source(&args.scene)?;
    let first = run.check(variant(&source, None, run.seed.as_ref().map(|it| *it.0.start())))?;
    let own = first.spec().seed;
    let seeds = run.seed.as_ref().map_or(own..=own, |seeds| seeds.0.clone());
    let scene = |seed| {
        if seed == own { Ok(first.clone()) } else { Scene::new(variant(&source, None, Some(seed))) }
    };
    let mut inputs = run.input_files(std::slice::from_ref(&args.scene));
    inputs.add(first.files());
    if !template.has("seed") {
        let shares_seeds = run.seed.as_ref().is_some_and(|seeds| seeds.is_range());
        let out = template.fill(first.name(), own)?;
        let scenes = &mut seeds.map(scene);
        write_to(&out, &inputs, &mut |put| {
            write(args, scenes, Form { is_json, shares_seeds }, put)
        })?;
        return Ok(Status::Success);
    }
    seeds.clone().try_for_each(|seed| inputs.spare(&template.fill(first.name(), seed)?))?;
    for seed in seeds {
        let out = template.fill(first.name(), seed)?;
        let form = Form { is_json, shares_seeds: false };
        write_to(&out, &inputs, &mut |put| {
            write(args, &mut std::iter::once(scene(seed)), form, put)
        })?;
    }
    Ok(Status::Success)
}

/// A file's name tells its format, as it does for frames. Any other name leaves it to `--json`.
fn is_json(out: &Path, has_flag: bool) -> Result<bool> {
    match out.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("jsonl" | "ndjson" | "json") => Ok(true),
        Some("csv") if has_flag => Err(Error::input(format!(
            "--json writes lines of JSON, and {} is named as CSV; end the name with .jsonl",
            out.display()
        ))),
        _ => Ok(has_flag),
    }
}

#[derive(Clone, Copy)]
struct Form {
    is_json: bool,
    /// Whether the last column is the seed.
    shares_seeds: bool,
}

type Put<'a> = &'a mut dyn FnMut(String) -> Result<()>;

/// A file appears whole or not at all.
fn write_to(out: &Path, inputs: &Inputs, fill: &mut dyn FnMut(Put) -> Result<()>) -> Result<()> {
    let put = |to: &mut dyn Write, name: &Path, text: String| {
        to.write_all(text.as_bytes()).map_err(|cause| Error::io("write", name, &cause))
    };
    if is_stdio(out) {
        return fill(&mut |text| put(&mut std::io::stdout(), Path::new("the trace"), text));
    }
    inputs.spare(out)?;
    let mut file = AtomicFile::create(out)?;
    fill(&mut |text| put(&mut file, out, text))?;
    file.finish().map(drop)
}

/// The traces of `scenes` under one header.
fn write(
    args: &Args,
    scenes: &mut dyn Iterator<Item = Result<Scene>>,
    Form { is_json, shares_seeds }: Form,
    put: Put,
) -> Result<()> {
    let more =
        (SCREEN_COLUMNS.into_iter().filter(|_| args.screen)).chain(shares_seeds.then_some("seed"));
    let mut header =
        (!is_json).then(|| more.fold(HEADER.to_owned(), |all, column| all + "," + column));
    let layout = if is_json { RowLayout::json } else { RowLayout::csv };
    let scale = args.screen.then(|| args.run.scale() as f32);
    for scene in scenes {
        let scene = scene?;
        let (layers, frames) = (layers(&scene, &args.layers)?, args.run.frame_numbers(&scene)?);
        header.take().map_or(Ok(()), |header| put(header + "\n"))?;
        let seed = shares_seeds.then_some(scene.spec().seed);
        let rows = |at: LayerAt, particles: &[Particle]| {
            layout(at, seed).rows(particles, scale.map(|scale| (at.screen, scale)))
        };
        trace::stream(&scene, &frames, &layers, rows, &mut *put)?;
    }
    Ok(())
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
    /// What follows the last of them.
    end: String,
}

impl RowLayout {
    fn csv(LayerAt { frame, time, layer, .. }: LayerAt, seed: Option<u64>) -> Self {
        Self {
            prefix: format!("{frame},{:?},{}", time.seconds(), csv_text(layer)),
            leads: later_columns().map(|_| ",".into()).collect(),
            empty: "",
            end: seed.map_or("\n".into(), |seed| format!(",{seed}\n")),
        }
    }

    fn json(LayerAt { frame, time, layer, .. }: LayerAt, seed: Option<u64>) -> Self {
        let (time, layer) = (time.seconds(), serde_json::Value::from(layer));
        Self {
            prefix: format!(r#"{{"frame":{frame},"time":{time:?},"layer":{layer}"#),
            leads: later_columns().map(|column| format!(r#","{column}":"#)).collect(),
            empty: "null",
            end: seed.map_or("}\n".into(), |seed| format!(",\"seed\":{seed}}}\n")),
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
