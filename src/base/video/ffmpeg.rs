//! The user's ffmpeg or ffprobe as a process: starting it, its pipes, and what it said when it failed.

use crate::{Error, ErrorKind, Result};
use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::{self, Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
};

/// A command line. A file's name can enter it only as a file's name.
pub struct Invocation(Command);

impl Invocation {
    pub fn ffmpeg() -> Self {
        Self(Command::new("ffmpeg")).options("-nostdin -v error")
    }

    pub fn ffprobe() -> Self {
        Self(Command::new("ffprobe")).options("-v error")
    }

    /// Our own words, apart by spaces.
    pub fn options(mut self, options: &str) -> Self {
        self.0.args(options.split_whitespace());
        self
    }

    /// A user's file to read. The formats are those that name no other file or address, as a
    /// playlist would.
    pub fn input(self, path: &Path) -> Result<Self> {
        const FORMATS: &str = "mov,matroska,avi,flv,ogg,mpeg,mpegts,asf,mxf,yuv4mpegpipe,\
            wav,w64,mp3,flac,aac,ac3,aiff,caf";
        self.options(&format!("-protocol_whitelist file -format_whitelist {FORMATS} -i")).file(path)
    }

    /// The prefix keeps a name such as `-x` or `http:` from being an option or a protocol.
    pub fn file(mut self, path: &Path) -> Result<Self> {
        let mut name = OsString::from("file:");
        name.push(path::absolute(path).map_err(|cause| Error::io("find", path, &cause))?);
        self.0.arg(name);
        Ok(self)
    }

    /// Starts it to tell us about `file`, or to give us its frames.
    pub fn read(mut self, file: &Path) -> Result<(Ffmpeg, ChildStdout)> {
        self.0.stdin(Stdio::null()).stdout(Stdio::piped());
        let mut running = self.start(Task::Read, file, tempfile::tempfile())?;
        let pipe = running.child.stdout.take().expect("it was asked for");
        Ok((running, pipe))
    }

    /// Starts it to be fed the frames of `output`. `folder` is a place known to be writable.
    pub fn write(mut self, output: &Path, folder: &Path) -> Result<Ffmpeg> {
        self.0.stdin(Stdio::piped()).stdout(Stdio::null());
        self.start(Task::Write, output, tempfile::tempfile_in(folder))
    }

    fn start(mut self, task: Task, file: &Path, messages: io::Result<File>) -> Result<Ffmpeg> {
        let program = self.0.get_program().to_string_lossy().into_owned();
        let fail = |cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound => {
                let (file, fix) = (file.display(), task.without_ffmpeg());
                let why = format!("{file} needs {program}, and there is none on the PATH; {fix}");
                Error::new(ErrorKind::Io, why)
            }
            _ => Error::io(&format!("run {program} for"), file, &cause),
        };
        let messages = messages.map_err(|cause| Error::io(task.verb(), file, &cause))?;
        self.0.stderr(messages.try_clone().map_err(fail)?);
        // Ctrl-C then reaches only us, and is reported as an interruption, not as ffmpeg's failure.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.0, 0);
        let child = self.0.spawn().map_err(fail)?;
        Ok(Ffmpeg { child, messages, program, task, file: file.into() })
    }
}

#[derive(Clone, Copy)]
enum Task {
    Read,
    Write,
}

impl Task {
    fn verb(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
        }
    }

    fn without_ffmpeg(self) -> &'static str {
        match self {
            Self::Read => "install ffmpeg, which reads video and sound for sparkreel",
            Self::Write => "install it, or write a .gif, an .apng or PNG frames",
        }
    }
}

/// A running ffmpeg or ffprobe, which is stopped when this is dropped.
pub struct Ffmpeg {
    child: Child,
    /// A file and not a pipe, which would stall ffmpeg once it was full.
    messages: File,
    program: String,
    task: Task,
    file: PathBuf,
}

impl Ffmpeg {
    pub fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        if self.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(bytes).is_ok()) {
            return Ok(());
        }
        self.finish()?;
        Err(self.failure("stopped before the last frame"))
    }

    pub fn finish(&mut self) -> Result<()> {
        match self.child.wait() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(self.failure(&format!("failed ({status})"))),
            Err(cause) => Err(self.failure(&format!("was lost ({cause})"))),
        }
    }

    /// Does nothing once it has ended.
    pub fn stop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// The start of its messages.
    pub fn said(&mut self) -> String {
        let mut said = Vec::new();
        // Its words are a help, but their loss must not hide the failure.
        let _ = self
            .messages
            .rewind()
            .and_then(|()| (&self.messages).take(2000).read_to_end(&mut said));
        String::from_utf8_lossy(&said).into()
    }

    pub fn failure(&mut self, what: &str) -> Error {
        let said = self.said();
        let (verb, file, program) = (self.task.verb(), self.file.display(), &self.program);
        let message = format!("cannot {verb} {file}: {program} {what}\n{said}");
        Error::new(ErrorKind::Io, message.trim_end())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.stop();
    }
}
