//! A scene's `[export]` into the options of one output.

use super::passes::PassOptions;
use crate::{
    base::pass::{Green, Pass},
    encode::{Format, Output, OutputOptions},
    scene::export::{Export, StdoutFormat, opaque_bytes},
};
use std::path::Path;

/// Gives one option the scene's value, unless it has one.
type Fill = fn(&Export, &mut OutputOptions);

/// Those that others need come first, and of two that exclude each other the first wins.
const KEYS: &[Fill] = &[
    |own, all| all.sheet |= own.sheet || own.atlas,
    |own, all| {
        all.stdout_format = all.stdout_format.or(own.format.map(|format| match format {
            StdoutFormat::Rgba => Format::RGBA,
            StdoutFormat::Y4m => Format::Y4M,
        }));
    },
    |own, all| {
        if let (Some(palette), true) = (&own.palette, all.palette.is_empty()) {
            all.palette.clone_from(&palette.0);
        }
    },
    |own, all| all.hard_alpha |= own.hard_alpha,
    |own, all| all.dither |= own.dither,
    |own, all| all.upscale = all.upscale.or(own.upscale),
    |own, all| all.quality = all.quality.or(own.quality),
    |own, all| all.colors = all.colors.or(own.colors),
    |own, all| all.fast |= own.fast,
    |own, all| all.max_size = all.max_size.or(own.max_size.map(|size| size.0)),
    |own, all| all.plays = all.plays.or(own.plays),
    |own, all| all.premultiplied |= own.premultiplied,
    |own, all| all.additive |= own.additive,
    |own, all| all.bit_depth = all.bit_depth.or(own.bit_depth),
    |own, all| all.reverse |= own.reverse,
    |own, all| all.ping_pong |= own.ping_pong,
    |own, all| all.matte = all.matte.or(own.matte.map(opaque_bytes)),
    |own, all| all.audio = all.audio.take().or(own.audio.clone().map(|file| file.0)),
    |own, all| all.trim |= own.trim,
    |own, all| all.columns = all.columns.or(own.columns),
    |own, all| all.padding = own.padding.filter(|_| all.padding == 0).unwrap_or(all.padding),
    |own, all| all.extrude = own.extrude.filter(|_| all.extrude == 0).unwrap_or(all.extrude),
    |own, all| all.power_of_two |= own.power_of_two,
    |own, all| all.max_side = all.max_side.or(own.max_side),
    |own, all| all.pivot = all.pivot.or(own.pivot),
];

impl Export {
    /// `given`, with each of these keys that it leaves open and that an output called `out` takes.
    pub fn options_for(&self, out: &Path, given: &OutputOptions) -> OutputOptions {
        let fits = |options: &OutputOptions| Output::new(out, options).is_ok();
        KEYS.iter().fold(given.clone(), |options, fill| {
            let [mut more, mut alone] = [options.clone(), OutputOptions::default()];
            fill(self, &mut more);
            fill(self, &mut alone);
            // What is given may be waiting for several keys, as `--columns 4 --dither` is.
            if fits(&more) || (!fits(&options) && fits(&alone)) { more } else { options }
        })
    }

    /// All these keys, whatever the format.
    pub fn options(&self) -> OutputOptions {
        let mut options = OutputOptions::default();
        KEYS.iter().for_each(|fill| fill(self, &mut options));
        options
    }

    /// The same keys for frames at `scale` times the canvas's size.
    pub fn scaled(&self, scale: f64) -> Self {
        Self { pivot: self.pivot.map(|point| point.map(|part| part * scale)), ..self.clone() }
    }

    /// Drops the keys that cannot stand beside these passes.
    pub fn make_way_for(&mut self, passes: &[Pass]) {
        if !passes.is_empty() {
            // An engine draws both kinds with one blend, so the frames still suit it.
            self.premultiplied |= self.additive;
            (self.additive, self.bit_depth) = (false, None);
        }
        if passes.contains(&Pass::Motion) {
            (self.reverse, self.ping_pong) = (false, false);
        }
    }

    /// Each once, in their usual order.
    pub fn passes(&self) -> Vec<Pass> {
        let is_named = |pass: &Pass| self.passes.iter().any(|name| name.0.contains(pass));
        Pass::ALL.into_iter().filter(is_named).collect()
    }

    /// Of passes that are written with `output`.
    pub fn pass_options(&self, output: &OutputOptions) -> PassOptions {
        PassOptions {
            green: if self.flip_green { Green::Down } else { Green::Up },
            motion_range: self.motion_range,
            depth_range: self.depth_range,
            premultiplied: output.premultiplied,
            is_sheet: output.sheet,
        }
    }
}
