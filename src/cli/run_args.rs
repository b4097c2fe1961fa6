//! The flags of every command that runs a scene.

use super::console;
use crate::{
    Error, Result, Scene,
    base::{
        files::{self, paths::Inputs},
        limits,
    },
    render::{SceneClip, files_named_by},
    scene::{Input, Over, Override, Source},
};
use std::{
    fmt::Display,
    ops::{Range, RangeInclusive},
    path::{Path, PathBuf},
    str::FromStr,
};

/// Flags that every command which does real work has.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct CommonArgs {
    /// Threads to work on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=i64::from(limits::THREADS)))]
    pub threads: Option<u16>,
    /// Print no progress or notes
    #[arg(long, short)]
    pub quiet: bool,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
}

impl CommonArgs {
    /// Call once, before any work.
    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.build_global().map_err(|cause| {
            Error::input(format!("cannot start the threads: {cause}; lower --threads"))
        })
    }

    /// Refuses to mix JSON into frames.
    pub fn check_output(&self, out: &Path) -> Result<()> {
        if self.json && is_stdio(out) {
            return Err(Error::input(
                "--json and `-o -` both need standard output; drop one of them",
            ));
        }
        Ok(())
    }

    pub fn note(&self, note: &str) {
        if !self.quiet {
            console::tell(format_args!("note: {note}"));
        }
    }
}

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Scene")]
pub struct RunArgs {
    /// The seed of all random draws; `render` and `trace` also take A..B, with B not included
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<Seeds>,
    /// Frames a second, such as 25, 12.5 or 30000/1001
    #[arg(long, value_name = "N", value_parser = frame_rate, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// Seconds, or "auto" to end when the last particle dies
    #[arg(long, value_name = "S", value_parser = duration, allow_negative_numbers = true)]
    pub duration: Option<String>,
    /// Only this frame, counting from 0
    #[arg(long, value_name = "N", conflicts_with = "frames")]
    pub frame: Option<u32>,
    /// Only frames from A up to but not including B; either may be left out
    #[arg(long, value_name = "A..B", value_parser = frame_range)]
    pub frames: Option<Range<u32>>,
    /// Draw at this many times the canvas's size [default: 1]
    #[arg(long, value_name = "X", value_parser = scale, allow_negative_numbers = true)]
    pub scale: Option<f64>,
    /// Override a scene key, such as layer.spark.drag=2; the value is TOML, or else a string
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub overrides: Vec<Override>,
    /// Play a pointer or key recording (CSV or JSON) in place of the scene's own
    #[arg(long = "input", value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// Draw over a photo, an animation or a video, which sets the canvas; footage also sets the
    /// frame rate and the length, and gives a video its sound
    #[arg(long, value_name = "FILE")]
    pub over: Option<PathBuf>,
    #[command(flatten)]
    pub effect: super::import::EffectArgs,
    #[command(flatten)]
    pub common: CommonArgs,
}

/// One seed, or a run of them. Never empty.
#[derive(Clone, Debug)]
pub struct Seeds(pub RangeInclusive<u64>);

impl Seeds {
    pub fn is_range(&self) -> bool {
        self.0.start() != self.0.end()
    }
}

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| {
            text.parse::<u64>().map_err(|_| "give a whole number from 0, or a range such as 1..100")
        };
        let Some((from, to)) = text.split_once("..") else {
            return Ok(Self(number(text)?..=number(text)?));
        };
        let (from, to) = (number(from)?, number(to)?);
        match to.saturating_sub(from) {
            0 => Err(EMPTY_RANGE.into()),
            1..=limits::SEEDS => Ok(Self(from..=to - 1)),
            _ => Err(format!("the limit is {} seeds in one run", limits::SEEDS)),
        }
    }
}

/// As it was written.
impl Display for Seeds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.0.start(), self.0.end()) {
            (first, last) if first == last => write!(f, "{first}"),
            (first, last) => write!(f, "{first}..{}", last + 1),
        }
    }
}

const EMPTY_RANGE: &str = "this range is empty, since its end is not included";

/// The end of `A..`, which stands for the end of the clip.
pub const OPEN_END: u32 = u32::MAX;

pub fn frame_range(text: &str) -> Result<Range<u32>, String> {
    let end = |text: &str, open: u32| if text.is_empty() { Some(open) } else { text.parse().ok() };
    match text.split_once("..").map(|(from, to)| (end(from, 0), end(to, OPEN_END))) {
        Some((Some(from), Some(to))) if from < to => Ok(from..to),
        Some((Some(_), Some(_))) => Err(EMPTY_RANGE.into()),
        _ => Err("write it as A..B, such as 0..25".into()),
    }
}

/// A number, or a fraction as video tools write rates.
pub fn frame_rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let rate = number(frames).zip(number(seconds)).map(|(frames, seconds)| frames / seconds);
    rate.filter(|rate| rate.is_finite())
        .ok_or("give a number, or a fraction such as 30000/1001".into())
}

/// As TOML, which has no `.5`.
fn duration(text: &str) -> Result<String, String> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds.is_finite() => Ok(seconds.to_string()),
        _ if text == "auto" => Ok(text.into()),
        _ => Err("give a number of seconds, or auto".into()),
    }
}

pub fn scale(text: &str) -> Result<f64, String> {
    let scale = text.parse().ok().filter(|scale: &f64| *scale > 0.0 && scale.is_finite());
    scale.ok_or("give a number above 0, such as 0.5 or 2".into())
}

impl RunArgs {
    /// The scene at `path`, with these flags applied but nothing checked yet.
    pub fn source(&self, path: &Path) -> Result<Source> {
        let mut source = self.unseeded_source(path)?;
        if let Some(Seeds(seeds)) = &self.seed {
            if seeds.start() != seeds.end() {
                return Err(Error::input(
                    "only `render` and `trace` take a range of seeds; give one, or use `sweep --vary seed=A..B`",
                ));
            }
            source.overrides.push(Override::new("seed", seeds.start()));
        }
        Ok(source)
    }

    /// The same without `--seed`, for a caller that goes through the seeds itself.
    pub fn unseeded_source(&self, path: &Path) -> Result<Source> {
        let mut overrides = self.overrides.clone();
        overrides.extend(self.fps.map(|fps| Override::new("fps", fps)));
        let mut over = self.over.as_deref().map(Over::load).transpose()?;
        let seconds = self.duration.as_ref().and_then(|text| text.parse().ok());
        // Over footage it is the length of the clip, so that a loop keeps its period.
        match (over.as_mut().and_then(|over| over.length.as_mut()), seconds) {
            (Some(length), Some(seconds)) => *length = seconds,
            _ => overrides.extend(self.duration.iter().map(|text| Override::new("duration", text))),
        }
        let mut source = match is_stdio(path) {
            true => {
                let label = Path::new("stdin");
                let source =
                    self.effect.open_bytes(&read_stdin()?, label, &overrides, &self.common);
                Source { path: None, ..source? }
            }
            false => self.effect.open(path, &overrides, &self.common)?,
        };
        source.inputs = self.inputs.iter().map(|path| Input::load(path)).collect::<Result<_>>()?;
        Ok(Source { over, ..source })
    }

    /// These flags as the words of another command, but for those that choose frames.
    pub fn scene_flags(&self) -> Vec<String> {
        let (effect, mut words) = (self.effect.options(), Vec::new());
        let mut add =
            |flag: &str, value: &dyn Display| words.extend([flag.into(), value.to_string()]);
        self.overrides.iter().for_each(|change| add("--set", change));
        self.seed.iter().for_each(|seed| add("--seed", seed));
        self.fps.iter().for_each(|fps| add("--fps", fps));
        self.duration.iter().for_each(|duration| add("--duration", duration));
        self.scale.iter().for_each(|scale| add("--scale", scale));
        self.inputs.iter().for_each(|file| add("--input", &as_word(file)));
        self.over.iter().for_each(|file| add("--over", &as_word(file)));
        effect.textures.iter().for_each(|file| add("--texture", &as_word(file)));
        words.extend(effect.flip_y.then(|| "--flip-y".into()));
        words
    }

    /// The files that the command line itself gives: `scenes`, and those of these flags.
    pub fn input_files(&self, scenes: &[PathBuf]) -> Inputs {
        Inputs::of(
            scenes
                .iter()
                .chain(&self.inputs)
                .chain(&self.over)
                .chain(&self.effect.options().textures),
        )
    }

    /// The files that the scene at `path` names, whether or not it would load.
    pub fn files_named_by(&self, path: &Path) -> Vec<PathBuf> {
        files_named_by(path, &self.effect.options(), &self.overrides)
    }

    /// The checked scene, after printing its notes.
    pub fn load(&self, path: &Path) -> Result<Scene> {
        self.check(self.source(path)?)
    }

    /// Checks a scene, and prints its notes.
    pub fn check(&self, source: Source) -> Result<Scene> {
        let scene = Scene::new(source)?;
        scene
            .warnings()
            .iter()
            .for_each(|note| self.common.note(&format!("{}: {note}", scene.source().label)));
        Ok(scene)
    }

    /// The numbers of the frames that were asked for.
    pub fn frame_numbers(&self, scene: &Scene) -> Result<Vec<u32>> {
        let range = self.frame_range(scene.frame_count());
        scene.check_frames(&[*range.start(), *range.end()])?;
        Ok(range.collect())
    }

    /// The frames that were asked of a clip of `length`, which may not have them.
    pub fn frame_range(&self, length: u32) -> RangeInclusive<u32> {
        match (self.frame, self.frames.clone()) {
            (Some(frame), _) => frame..=frame,
            (_, Some(Range { start, end: OPEN_END })) => start..=length - 1,
            (_, Some(Range { start, end })) => start..=end - 1,
            _ => 0..=length - 1,
        }
    }

    /// The frames that were asked for, at the scale that was asked for.
    pub fn clip(&self, scene: &Scene) -> Result<SceneClip> {
        SceneClip::new(scene, self.scale(), self.frame_numbers(scene)?)
    }

    pub fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }
}

/// Whether a path stands for standard input or output.
pub fn is_stdio(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A file's path as a word of a command, where it must not look like a flag.
pub fn as_word(path: &Path) -> String {
    let name = path.to_string_lossy();
    if name.starts_with('-') { format!("./{name}") } else { name.into() }
}

fn read_stdin() -> Result<Vec<u8>> {
    let label = Path::new("standard input");
    let bytes = files::read_bounded(std::io::stdin(), label)?;
    // The program before us in the pipe has failed, and a black clip would hide that.
    if files::decode_text(&bytes, label).is_ok_and(|text| text.trim().is_empty()) {
        return Err(Error::input("there is no scene on standard input"));
    }
    Ok(bytes)
}
