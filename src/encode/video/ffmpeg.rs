//! The user's ffmpeg as a process: starting it, feeding it, and what it said when it failed.

use crate::{Error, ErrorKind, Result, encode::sink::folder_of};
use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

/// A running ffmpeg, which is stopped when this is dropped.
pub struct Ffmpeg<'a> {
    child: Child,
    /// A file and not a pipe, which would stall ffmpeg once it was full.
    messages: File,
    output: &'a Path,
}

impl<'a> Ffmpeg<'a> {
    pub fn start(arguments: &str, target: OsString, output: &'a Path) -> Result<Self> {
        let fail = |cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound => Error::new(
                ErrorKind::Io,
                format!(
                    "{} needs ffmpeg, and there is none on the PATH; install it, or write a .gif, \
                     an .apng or PNG frames",
                    output.display()
                ),
            ),
            _ => Error::io("run ffmpeg for", output, &cause),
        };
        let messages = tempfile::tempfile_in(folder_of(output))
            .map_err(|cause| Error::io("write", output, &cause))?;
        let mut command = Command::new("ffmpeg");
        command.args(arguments.split_whitespace()).arg(target);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(messages.try_clone().map_err(fail)?);
        // Ctrl-C then reaches only us, and is reported as an interruption, not as ffmpeg's failure.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self { child: command.spawn().map_err(fail)?, messages, output })
    }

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

    pub fn failure(&mut self, what: &str) -> Error {
        let mut said = Vec::new();
        // Its words are a help, but their loss must not hide the failure.
        let _ = self
            .messages
            .rewind()
            .and_then(|()| (&self.messages).take(2000).read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        let message = format!("cannot write {}: ffmpeg {what}\n{said}", self.output.display());
        Error::new(ErrorKind::Io, message.trim_end())
    }
}

impl Drop for Ffmpeg<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}
