//! A signal that the program was started ignoring, as under `nohup`, stays ignored.

use crate::{
    batch::{spray, words},
    support::Sandbox,
};
use std::{
    env, fs,
    io::{self, Read},
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

const SIGNALS: [&str; 3] = ["HUP", "INT", "TERM"];

fn ignoring(sandbox: &Sandbox, signal: &str, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!(r#"trap '' {signal}; exec "$@""#), "sh"]);
    command.arg(env!("CARGO_BIN_EXE_sparkreel")).args(words(line)).current_dir(sandbox.path("."));
    command
}

/// The exit code and the bytes of a stream that gets `sent` while it waits on a full pipe.
fn stream(ignored: &str, sent: &str, flags: &str) -> (Option<i32>, u64) {
    let sandbox = spray();
    let line = format!("render a.toml -o - --set canvas=[64,64] --fps 25 {flags}");
    let mut child = ignoring(&sandbox, ignored, &line).stdout(Stdio::piped()).spawn().unwrap();
    let mut frames = child.stdout.take().unwrap();
    frames.read_exact(&mut [0]).unwrap();
    let kill = format!("kill -s {sent} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let rest = io::copy(&mut frames, &mut io::sink()).unwrap();
    (child.wait().unwrap().code(), 1 + rest)
}

#[test]
fn an_ignored_signal_stays_ignored() {
    for signal in SIGNALS {
        assert_eq!(
            stream(signal, signal, "--duration 8"),
            (Some(0), 200 * 64 * 64 * 4),
            "{signal}"
        );
    }
}

#[test]
fn the_other_signals_still_interrupt() {
    for ignored in ["HUP", "INT", "HUP INT"] {
        assert_eq!(stream(ignored, "TERM", "--duration 9000").0, Some(130), "{ignored}");
    }
}

#[test]
fn ffmpeg_inherits_an_ignored_signal() {
    for signal in SIGNALS {
        let sandbox = spray();
        let script = format!("#!/bin/sh\nkill -s {signal} $$\necho survived >&2\nexit 1\n");
        // Copied by another process, since a file that a forked thread holds open cannot be run.
        let text = sandbox.write("bin/text", script);
        fs::set_permissions(&text, fs::Permissions::from_mode(0o755)).unwrap();
        let copy = Command::new("cp").arg(text).arg(sandbox.path("bin/ffmpeg")).status();
        assert!(copy.unwrap().success());
        let path = format!("{}:{}", sandbox.path("bin").display(), env::var("PATH").unwrap());
        let mut command = ignoring(&sandbox, signal, "render a.toml -o x.mp4");
        let said = command.env("PATH", path).output().unwrap().stderr;
        assert!(String::from_utf8_lossy(&said).contains("survived"), "{signal}");
    }
}
