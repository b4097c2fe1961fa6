//! What a pass asks of an output: options of its own, an exact format, and its part of a sheet's JSON.

use super::{Format, OutputOptions, options::first_given};
use crate::{
    Error, Result,
    base::{
        pass::{Coding, Pass},
        wording::flag,
    },
};
use serde_json::{Value, json};

impl OutputOptions {
    /// The same layout, without what would change a pass's values.
    pub(crate) fn for_pass(&self, pass: Pass) -> Self {
        let all = Self { pass: Some(pass), ..self.clone() };
        if pass == Pass::Color {
            return all;
        }
        let premultiplied = self.premultiplied && pass.is_six_way();
        Self {
            premultiplied,
            matte: None,
            palette: Vec::new(),
            dither: false,
            hard_alpha: false,
            ..all
        }
    }

    /// Refuses an option that none of these passes takes.
    pub(crate) fn check_passes(&self, passes: &[Pass]) -> Result<()> {
        let options = [
            ("--matte", self.matte.is_some()),
            ("--palette", !self.palette.is_empty()),
            ("--dither", self.dither),
            ("--hard-alpha", self.hard_alpha),
            ("--additive", self.additive),
            ("--premultiplied", self.premultiplied && !passes.iter().any(|pass| pass.is_six_way())),
        ];
        match first_given(&options).filter(|_| !passes.contains(&Pass::Color)) {
            Some(name) => Err(Error::input(format!(
                "{} has no effect on these passes; it is for {} color",
                flag(name),
                flag("--pass")
            ))),
            None => Ok(()),
        }
    }

    /// Whether frames are colours with their alpha. Other passes come ready, and are only laid out.
    pub(super) fn is_color(&self) -> bool {
        self.pass.is_none_or(|pass| pass == Pass::Color)
    }

    /// Whether the room between a sheet's cells is all zeros, and not a copy of their edges.
    pub(super) fn pads_with_zeros(&self) -> bool {
        self.is_premultiplied() || matches!(self.pass, Some(Pass::Emission | Pass::Id))
    }

    /// Refuses a format that would not keep a pass's numbers.
    pub(super) fn check_exact(&self, format: Format, noun: &str) -> Result<()> {
        let is_exact = [Format::PNG, Format::SHEET, Format::APNG, Format::RGBA].contains(&format);
        match self.pass.filter(|pass| pass.is_data() && !is_exact) {
            Some(pass) => Err(Error::input(format!(
                "the `{}` pass holds numbers, which {noun} would change; write a sheet \
                 (-o 'x_{{pass}}.png' --sheet), PNG frames (-o '{{pass}}/') or an APNG",
                pass.name()
            ))),
            None => Ok(()),
        }
    }
}

/// Adds to a sheet's `meta` which pass it is, and how the passes of its run are read.
pub fn describe(meta: &mut Value, options: &OutputOptions, coding: Coding, sheet: [usize; 2]) {
    let Some(pass) = options.pass else { return };
    meta["pass"] = pass.name().into();
    meta["green"] = json!(coding.green);
    if let Some(range) = coding.motion {
        let pixels = f64::from(range) * f64::from(options.upscale.unwrap_or(1));
        let [x, y] = sheet.map(|side| pixels / side as f64);
        meta["motionRange"] = pixels.into();
        meta["motionScale"] = json!({ "x": x, "y": y });
    }
    if let Some([near, far]) = coding.depth {
        meta["depthRange"] = json!({ "near": near, "far": far });
    }
}
