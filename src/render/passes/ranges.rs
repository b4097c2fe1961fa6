//! The ranges that motion and depth are coded in.
//!
//! A sheet is written whole and has JSON to say its ranges, so it takes the tightest. Any other output
//! has fixed ones, which lets each frame be written as it is drawn, by any shard.

use super::PassOptions;
use crate::{
    base::{
        pass::{Coding, Pass},
        wording::flag,
    },
    composite::passes::Developed,
    render::stages::Stages,
};

/// By default the motion pass spans this share of the frame's longer side, each way.
const MOTION_SHARE: f32 = 1.0 / 16.0;
/// A measured motion is rounded up to this many parts of a pixel, to be short and exact in JSON.
const MOTION_STEPS: f32 = 64.0;

pub struct Ranges {
    options: PassOptions,
    /// Where none is given or measured.
    default: Coding,
    /// Nothing that crosses the whole frame at once can be blended, so it sets no range.
    longer_side: f32,
    fastest: Option<f32>,
    depths: Option<[f32; 2]>,
}

impl Ranges {
    pub fn new(stages: &Stages, options: PassOptions, passes: &[Pass]) -> Self {
        let (longer_side, canvas) =
            (stages.width.max(stages.height) as f32, &stages.scene.spec().canvas);
        let half = canvas.width.max(canvas.height) as f32 / 2.0;
        let focus = stages.view.focus(stages.scene.time_of(0).seconds());
        let default = Coding {
            green: options.green,
            motion: passes.contains(&Pass::Motion).then_some(longer_side * MOTION_SHARE),
            depth: passes.contains(&Pass::Depth).then_some([focus - half, focus + half]),
        };
        Self { options, default, longer_side, fastest: None, depths: None }
    }

    pub fn measure(&mut self, developed: &Developed) {
        let Some([least, most]) = developed.span() else { return };
        if let Developed::Motion(_) = developed {
            self.fastest = Some(self.fastest.unwrap_or(0.0).max(most));
        } else {
            let [near, far] = self.depths.unwrap_or([least, most]);
            self.depths = Some([near.min(least), far.max(most)]);
        }
    }

    /// For a sheet, this is final only once all its frames are measured.
    pub fn coding(&self) -> Coding {
        let PassOptions { motion_range, depth_range, is_sheet, .. } = self.options;
        let fastest = self.fastest.filter(|&most| is_sheet && most > 0.0);
        let fastest =
            fastest.map(|most| ((most * MOTION_STEPS).ceil() / MOTION_STEPS).min(self.longer_side));
        // White is kept for where there is nothing.
        let spare = |near: f32, far: f32| (far + (far - near) / 254.0).floor() + 1.0;
        let depths = self
            .depths
            .filter(|_| is_sheet)
            .map(|[near, far]| [near.floor() + 0.0, spare(near, far)]);
        Coding {
            motion: self.default.motion.map(|default| motion_range.or(fastest).unwrap_or(default)),
            depth: self.default.depth.map(|default| depth_range.or(depths).unwrap_or(default)),
            ..self.default
        }
    }

    /// Tells of a range that nothing else gives, or that values pass.
    pub fn note(&self, pass: Pass) -> Option<String> {
        let (options, coding) = (&self.options, self.coding());
        match pass {
            Pass::Motion => {
                let (range, most) = (coding.motion?, self.fastest?);
                let is_unsaid = !options.is_sheet && options.motion_range.is_none();
                (is_unsaid || most > range * 1.001).then(|| {
                    format!(
                        "the motion pass holds up to {range} px a frame, and these frames reach \
                         {most:.2}; {} sets that",
                        flag("--motion-range")
                    )
                })
            }
            Pass::Depth => {
                let ([near, far], [least, most]) = (coding.depth?, self.depths?);
                let is_unsaid = !options.is_sheet && options.depth_range.is_none();
                (is_unsaid || least < near - 0.01 || most > far + 0.01).then(|| {
                    format!(
                        "the depth pass holds {near} to {far}, and these frames have {least:.1} to \
                         {most:.1}; {} sets that",
                        flag("--depth-range")
                    )
                })
            }
            _ => None,
        }
    }
}
