//! What is said of each output once it is written or has failed: a line of JSON, or of words.

use super::{
    Status, console,
    run_args::{CommonArgs, is_stdio},
};
use crate::{
    Error, ErrorKind, Result,
    base::{files::interrupt, pass::Pass},
    encode::Written,
    render::Stats,
};
use serde_json::json;
use std::{
    io::{IsTerminal, stderr},
    path::{Path, PathBuf},
    time::Duration,
};

pub struct Summary {
    pub scene: String,
    /// Absent when the output shows several.
    pub seed: Option<u64>,
    /// Of `--each`, from 1.
    pub row: Option<usize>,
    pub pass: Option<Pass>,
    pub out: PathBuf,
    /// Drawn by this run.
    pub frames: usize,
    /// Found finished by `--resume`.
    pub skipped: usize,
    pub written: Written,
    pub stats: Stats,
    pub total: Duration,
}

pub struct Reporter<'a> {
    common: &'a CommonArgs,
    stdout_has_frames: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(common: &'a CommonArgs, out: &Path) -> Result<Self> {
        common.check_output(out)?;
        Ok(Self { common, stdout_has_frames: is_stdio(out) })
    }

    pub fn success(&self, summary: &Summary) -> Result<()> {
        let Summary { written, stats, skipped, .. } = summary;
        written.notes.iter().for_each(|note| self.common.note(note));
        if self.common.json {
            let seconds = |time: Duration| time.as_micros() as f64 / 1e6;
            let files: Vec<_> = written.files.iter().map(|file| file.to_string_lossy()).collect();
            let mut line = json!({
                "scene": summary.scene,
                "ok": true,
                "error": null,
                "seed": summary.seed,
                "files": files,
                "frames": summary.frames,
                "skipped": skipped,
                "bytes": written.bytes,
                "peak_particles": stats.peak_particles,
                "seconds": {
                    "simulate": seconds(stats.simulate),
                    "draw": seconds(stats.draw),
                    "encode": seconds(stats.encode),
                    "total": seconds(summary.total),
                },
                "notes": written.notes,
            });
            if let Some(pass) = summary.pass {
                line["pass"] = pass.name().into();
            }
            if let Some(row) = summary.row {
                line["row"] = row.into();
            }
            return console::print(line);
        }
        if !self.common.quiet && !self.stdout_has_frames && stderr().is_terminal() {
            let (out, size) = (summary.out.display(), indicatif::DecimalBytes(written.bytes));
            match skipped {
                0 => console::tell(format_args!("wrote {out} ({size})")),
                _ => console::tell(format_args!("wrote {out} ({size}; kept {skipped} frames)")),
            }
        }
        Ok(())
    }

    /// Reports an error that is one output's alone, and hands back one that ends the whole run.
    pub fn failure(
        &self,
        status: &mut Status,
        scene: &str,
        seed: Option<u64>,
        row: Option<usize>,
        error: Error,
    ) -> Result<()> {
        interrupt::check()?;
        if matches!(error.kind(), ErrorKind::ClosedPipe | ErrorKind::Interrupted) {
            return Err(error);
        }
        *status = Status::of(&error).max(*status);
        if !self.common.json {
            return Ok(());
        }
        let mut line =
            json!({ "scene": scene, "ok": false, "error": error.to_string(), "seed": seed });
        if let Some(row) = row {
            line["row"] = row.into();
        }
        console::print(line)
    }
}
