//! The real program, run as a child so that its time and memory are its own.

use crate::measure::ms;
use std::{
    path::PathBuf,
    process::{Command, ExitCode, Stdio},
    time::Instant,
};

/// With this variable set, the benchmark's executable is the `sparkreel` program.
const CHILD: &str = "SPARKREEL_BENCH_CHILD";

/// Runs as the program if asked to, and ends by printing the peak of its resident memory.
pub fn run_if_child() -> Option<ExitCode> {
    std::env::var_os(CHILD)?;
    let code = sparkreel::cli_main();
    let status = std::fs::read_to_string("/proc/self/status").expect("memory is measured on Linux");
    eprintln!("{}", status.lines().find(|line| line.starts_with("VmHWM")).expect("a peak"));
    Some(code)
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub ms: f64,
    pub bytes: f64,
}

/// A temporary folder in which the program runs.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn scene(&self, text: &str) {
        std::fs::write(self.path("scene.toml"), text).expect("the folder is writable");
    }

    /// The least cost of `runs` runs of `sparkreel render`, whose standard output is discarded.
    pub fn render(&self, runs: usize, args: &str) -> Cost {
        let costs = (0..runs).map(|_| self.run(&format!("render {args}")));
        costs
            .reduce(|a, b| Cost { ms: a.ms.min(b.ms), bytes: a.bytes.min(b.bytes) })
            .expect("a run")
    }

    /// The milliseconds that it takes to pipe a scene's raw frames to another program.
    pub fn pipe(&self, scene: &str, program: &str, args: &str) -> f64 {
        ms(|| {
            let mut render = self.command(&format!("render {scene} -o -"));
            let mut render =
                render.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("it starts");
            let mut reader = Command::new(program);
            reader
                .args(args.split(' '))
                .current_dir(&self.0)
                .stdin(render.stdout.take().expect("piped"));
            let read =
                reader.status().unwrap_or_else(|why| panic!("this section needs {program}: {why}"));
            assert!(read.success() && render.wait().is_ok_and(|status| status.success()));
        })
    }

    /// The size of all files here with this extension.
    pub fn bytes_of(&self, extension: &str) -> u64 {
        let files = std::fs::read_dir(&self.0).expect("it is readable").flatten();
        let chosen =
            files.filter(|file| file.path().extension().is_some_and(|its| its == extension));
        chosen.map(|file| file.metadata().expect("it is readable").len()).sum()
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(std::env::current_exe().expect("our own path"));
        command.env(CHILD, "1").current_dir(&self.0).args(args.split(' ')).stdout(Stdio::null());
        command
    }

    /// One run of `sparkreel`.
    pub fn run(&self, args: &str) -> Cost {
        let start = Instant::now();
        let output = self.command(args).output().expect("the program starts");
        let ms = start.elapsed().as_secs_f64() * 1e3;
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{args}: {said}");
        let kilobytes =
            said.split_whitespace().rev().nth(1).and_then(|number| number.parse::<f64>().ok());
        Cost { ms, bytes: kilobytes.expect("the peak comes last") * 1024.0 }
    }
}
