//! What the program says: data on standard output, and notes and progress on standard error.

use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        files::interrupt,
        float_frame::{FloatFrame, Transfer},
        time::Time,
    },
};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::{fmt::Display, io::Write, path::Path, thread, time::Duration};

/// Prints a line of data. Unlike `println!`, a closed pipe is an error and no panic.
pub fn print(line: impl Display) -> Result<()> {
    writeln!(std::io::stdout(), "{line}")
        .map_err(|cause| Error::io("write", Path::new("standard output"), &cause))
}

/// Prints a line for a person. If standard error is gone, there is nobody to tell.
pub fn tell(line: impl Display) {
    writeln!(std::io::stderr(), "{line}").ok();
}

/// A bar that counts frames, and goes when it is dropped. indicatif draws only on a terminal, so
/// a preview that runs us is told in plain lines.
pub fn progress(name: &str, frames: usize, quiet: bool) -> ProgressBar {
    let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} frames, ETA {eta}");
    let bar = ProgressBar::with_draw_target(Some(frames as u64), target)
        .with_style(style.expect("the template is fixed"))
        .with_message(name.to_owned())
        .with_finish(ProgressFinish::AndClear);
    bar.tick();
    if std::env::var_os(crate::preview::PROGRESS).is_some() {
        let bar = bar.downgrade();
        thread::spawn(move || {
            while let Some(done) = bar.upgrade().map(|bar| bar.position()) {
                tell(format_args!("{done}/{frames}"));
                thread::sleep(Duration::from_millis(100));
            }
        });
    }
    bar
}

/// A clip that shows a progress bar on a terminal while it plays, and stops at an interrupt.
pub struct Watched<'a> {
    pub clip: &'a dyn Clip,
    pub quiet: bool,
}

impl Clip for Watched<'_> {
    fn info(&self) -> &ClipInfo {
        self.clip.info()
    }

    fn delay(&self, number: u32) -> Option<Time> {
        self.clip.delay(number)
    }

    fn play_floats(
        &self,
        frames: &[u32],
        transfer: Transfer,
        each: &mut dyn FnMut(u32, FloatFrame) -> Result<()>,
    ) -> Result<()> {
        let bar = progress(&self.info().name, frames.len(), self.quiet);
        self.clip.play_floats(frames, transfer, &mut |number, frame| {
            interrupt::check().and_then(|()| each(number, frame)).map(|()| bar.inc(1))
        })
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let bar = progress(&self.info().name, frames.len(), self.quiet);
        self.clip.play(frames, &mut |number, frame| {
            interrupt::check()?;
            each(number, frame)?;
            bar.inc(1);
            Ok(())
        })
    }
}
