//! A renderer that goes on from the snapshots of an earlier version of its scene.

use super::{Renderer, timeline::Snapshots};
use crate::{
    Result,
    base::{pool::on_pool, time::Time},
    view::Lens,
};
use std::ops::Range;

/// All that sets a scene apart from an earlier one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Keys that no motion reads. Some are drawn at birth, which only the plans can tell.
    Look,
    /// A recording, from this time on.
    Input(Time),
}

impl Renderer {
    /// Keeps snapshots of all these frames, or of as many as fit, evenly spread.
    ///
    /// It takes over those of `earlier` that the change leaves true, and gives the first frame
    /// after them.
    pub(crate) fn snapshot_all(
        &mut self,
        frames: Range<u32>,
        earlier: Option<(&Self, Change)>,
    ) -> u32 {
        const MOST: usize = 4096;
        let chosen = frames.clone().step_by(frames.len().div_ceil(MOST));
        let snapshots = Snapshots::spread(self.times_of(chosen));
        let (scene, plan) = (self.scene(), self.timeline.plan());
        let end = scene.clip_time(2 * scene.frame_count()).seconds();
        let kept = earlier.and_then(|(earlier, change)| {
            let (old, is_loop) = (earlier.timeline.plan(), scene.spec().seamless);
            let until = match change {
                Change::Look => {
                    (plan.has_layout_of(old) && plan.has_births_of(old, end)).then_some(Time::NEVER)
                }
                // A loop's end is simulated before its start.
                Change::Input(from) => (!is_loop && plan.has_layout_of(old)).then_some(from),
            };
            snapshots.take_over(earlier.timeline.snapshots(), until?)
        });
        let reached = frames.clone().find(|&frame| kept < Some(scene.time_of(frame)));
        self.use_snapshots(snapshots);
        reached.unwrap_or(frames.end)
    }

    /// Keeps a snapshot of this frame, even if it is not among those that fit.
    pub(crate) fn bookmark(&mut self, index: u32) -> Result<()> {
        let (time, Self { stages, controls, timeline, .. }) = (self.scene().time_of(index), self);
        let marked = on_pool(|| timeline.bookmark(time, &|| controls.go_on()));
        marked.map_err(|error| stages.scene.blame(error))
    }

    /// What the camera makes of a frame's x, y, z and 1, each as `[x × w, y × w, w]` on the canvas.
    pub(crate) fn projection(&self, index: u32) -> Option<[[f64; 3]; 4]> {
        use crate::base::math::vec3;
        let (scene, clock) = (self.scene(), &self.timeline.plan().clock);
        let lens = Lens::new(scene.spec(), clock, scene.time_of(index))?;
        let unit = |axis: usize, of: usize| if axis == of { 1.0 } else { 0.0 };
        Some([0, 1, 2, 3].map(|axis| {
            lens.project(vec3(unit(axis, 0), unit(axis, 1), unit(axis, 2)), unit(axis, 3).into())
        }))
    }
}
