//! Runs the real program in a temporary folder, and reads what it prints.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An empty folder in which the program runs.
pub struct Sandbox(tempfile::TempDir);

/// How a run ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names in a folder, sorted, hidden ones too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparkreel"));
        command.args(args).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        let output = self.command(args).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Ran { code: output.status.code().unwrap_or(-1), stdout: output.stdout, stderr }
    }

    /// A run that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Ran {
        let ran = self.run(args);
        assert_eq!(ran.code, 0, "{args:?}: {}", ran.stderr);
        ran
    }

    /// The message of a run that must end with exit code 2.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, 2, "{args:?}: {}", ran.stderr);
        ran.stderr
    }

    /// The rows that `trace` prints for these arguments. There must be some, since whatever is
    /// asserted of each row holds of none.
    #[track_caller]
    pub fn trace(&self, args: &[&str]) -> Vec<Particle> {
        let rows = self.trace_or_none(args);
        assert!(!rows.is_empty(), "{args:?}: the trace has no rows");
        rows
    }

    /// The same, for a test in which there may rightly be no rows.
    #[track_caller]
    pub fn trace_or_none(&self, args: &[&str]) -> Vec<Particle> {
        let ran = self.ok(&[&["trace"], args].concat());
        csv::Reader::from_reader(&ran.stdout[..]).into_deserialize().map(Result::unwrap).collect()
    }
}

/// A row of a trace.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub struct Particle {
    pub frame: u32,
    pub time: f64,
    pub layer: String,
    pub id: u64,
    pub parent: Option<u64>,
    pub generation: u32,
    pub age: f64,
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub vx: f64,
    pub vy: f64,
    pub vz: f64,
    pub size: f64,
    pub r: f64,
    pub g: f64,
    pub b: f64,
    pub a: f64,
}

/// The trace of a scene's text, which must have rows.
#[track_caller]
pub fn trace(scene: &str, flags: &[&str]) -> Vec<Particle> {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    sandbox.trace(&[&["scene.toml"], flags].concat())
}

/// Whether RGBA bytes hold more than one colour. Two blank frames are equal, and prove nothing.
pub fn is_drawn_on(rgba: &[u8]) -> bool {
    rgba.chunks(4).any(|pixel| pixel != &rgba[..4])
}

/// The rows grouped by what `key` makes of them.
pub fn group<K: Ord>(
    rows: &[Particle],
    key: impl Fn(&Particle) -> K,
) -> BTreeMap<K, Vec<&Particle>> {
    let mut groups: BTreeMap<K, Vec<&Particle>> = BTreeMap::new();
    rows.iter().for_each(|row| groups.entry(key(row)).or_default().push(row));
    groups
}

/// The mean and the standard deviation.
pub fn spread(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let values: Vec<f64> = values.collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (
        mean,
        (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>()
            / values.len() as f64)
            .sqrt(),
    )
}
