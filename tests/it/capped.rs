//! Runs of the program with bounded memory and time, so that an abort or a hang fails a test.

use crate::support::{Ran, Sandbox};
use std::{
    fs::File,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

/// No target, only far beyond any honest run here.
const PATIENCE: Duration = Duration::from_secs(120);

/// A run in 4 GB of address space. Only Linux enforces that.
pub fn run(sandbox: &Sandbox, args: &[&str]) -> Ran {
    run_in(4_000_000, sandbox, args)
}

pub fn run_in(kilobytes: u32, sandbox: &Sandbox, args: &[&str]) -> Ran {
    let mut command = sandbox.command(args);
    if cfg!(target_os = "linux") {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"ulimit -v "$0" && exec "$@""#, &kilobytes.to_string()]);
        shell.arg(command.get_program()).args(args);
        shell.current_dir(sandbox.path("")).stdin(Stdio::null());
        command = shell;
    }
    let file = |name| File::create(sandbox.path(name)).unwrap();
    let mut child = command.stdout(file("out")).stderr(file("err")).spawn().unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > PATIENCE {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ran {
        code: child.wait().unwrap().code().unwrap_or(-1),
        stdout: sandbox.read("out"),
        stderr: String::from_utf8_lossy(&sandbox.read("err")).into(),
    }
}
