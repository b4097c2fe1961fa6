//! Runs the very command that the page shows, into a temporary folder for the page to fetch from.

use super::command::{Command, Product};
use crate::{Error, Result, base::files};
use serde::{Deserialize, Serialize};
use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    path::{MAIN_SEPARATOR, Path, PathBuf},
    process::{self, Child, ChildStderr, ChildStdout, Stdio},
    sync::mpsc::{self, Receiver, Sender, TryRecvError},
    thread,
};
use tempfile::TempDir;

/// With this in its environment, the program tells its progress as lines of `DONE/ALL`.
pub const PROGRESS: &str = "SPARKREEL_PREVIEW_PROGRESS";

/// Dropping it ends the command, and removes its files.
pub struct Export {
    child: Child,
    news: Receiver<News>,
    /// The lines of standard error that are no progress.
    complaints: Vec<String>,
    paths: Vec<PathBuf>,
    pub status: Status,
    _folder: TempDir,
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Status {
    id: u64,
    command: String,
    done: u64,
    total: u64,
    finished: bool,
    files: Vec<File>,
    notes: Vec<String>,
    error: Option<String>,
}

#[derive(Clone, PartialEq, Serialize)]
struct File {
    name: String,
    bytes: u64,
}

/// A line of `render --json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    files: Vec<PathBuf>,
    notes: Vec<String>,
    error: Option<String>,
}

enum News {
    Progress(u64, u64),
    Complaint(String),
    Written(Summary),
}

impl Export {
    /// `piped` is the scene's text, if the command reads it from standard input.
    pub fn start(id: u64, command: &Command, product: Product, piped: String) -> Result<Self> {
        let fail = |cause: io::Error| Error::io("start", Path::new("the export"), &cause);
        let folder = tempfile::Builder::new().prefix("sparkreel-").tempdir().map_err(fail)?;
        let prefix = format!("{}{MAIN_SEPARATOR}", folder.path().display());
        let mut child = process::Command::new(std::env::current_exe().map_err(fail)?)
            .args(command.arguments(product, &prefix))
            .arg("--json")
            .env(PROGRESS, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(fail)?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.expect("all three are piped");
        let (sender, news) = mpsc::channel();
        let other = sender.clone();
        thread::spawn(move || stdin.write_all(piped.as_bytes()));
        thread::spawn(move || read_summaries(stdout, &sender));
        thread::spawn(move || read_progress(stderr, &other));
        let status = Status { id, command: command.line(product), ..Status::default() };
        Ok(Self { child, news, complaints: Vec::new(), paths: Vec::new(), status, _folder: folder })
    }

    /// Takes in what the command has said, and tells whether the status has changed.
    pub fn poll(&mut self) -> bool {
        let before = self.status.clone();
        while !self.status.finished {
            match self.news.try_recv() {
                Ok(News::Progress(done, total)) => {
                    (self.status.done, self.status.total) = (done, total)
                }
                Ok(News::Complaint(line)) => self.complaints.push(line),
                Ok(News::Written(Summary { files, notes, error })) => {
                    self.paths.extend(files);
                    self.status.notes.extend(notes);
                    self.status.error = self.status.error.take().or(error);
                }
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.finish(),
            }
        }
        self.status != before
    }

    fn finish(&mut self) {
        if !self.child.wait().is_ok_and(|status| status.success()) {
            let said = format!("the export has failed\n{}", self.complaints.join("\n"));
            self.status.error.get_or_insert(said);
        }
        let file = |path: &PathBuf| File {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            bytes: fs::metadata(path).map_or(0, |metadata| metadata.len()),
        };
        self.status.files = self.paths.iter().map(file).collect();
        self.status.finished = true;
    }

    pub fn read(&self, index: usize) -> Result<Vec<u8>> {
        let path = self.paths.get(index).ok_or_else(|| Error::input("there is no such export"))?;
        files::read_within(path, u64::from(u32::MAX))
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn read_summaries(stdout: ChildStdout, news: &Sender<News>) {
    let lines = BufReader::new(stdout).lines().map_while(io::Result::ok);
    for summary in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
        news.send(News::Written(summary)).ok();
    }
}

fn read_progress(stderr: ChildStderr, news: &Sender<News>) {
    for line in BufReader::new(stderr).lines().map_while(io::Result::ok) {
        let counts = line.split_once('/').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        news.send(
            counts.map_or(News::Complaint(line), |(done, total)| News::Progress(done, total)),
        )
        .ok();
    }
}
