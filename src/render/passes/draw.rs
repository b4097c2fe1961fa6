//! Any passes of one frame after another, from one simulation.

use super::{
    PassOptions,
    gather::{Gatherer, Workspace},
};
use crate::{
    Error, Frame, Result,
    base::{limits, memory::Exhausted, pass::Pass, time::Time, wording::flag},
    composite::passes::{Developed, Developer, cast_shadows},
    raster::{GBuffer, Linear},
    render::{
        Renderer,
        renderer::Controls,
        stages::{Stages, post_settings},
        timeline::Timeline,
    },
};

pub struct PassRenderer {
    renderer: Renderer,
    options: PassOptions,
    buffer: GBuffer,
    /// For a loop that cross-fades.
    faded: GBuffer,
    workspace: Workspace,
}

impl PassRenderer {
    pub fn new(renderer: Renderer, options: PassOptions) -> Self {
        let (buffer, faded, workspace) = Default::default();
        Self { renderer, options, buffer, faded, workspace }
    }

    /// These passes of a frame, in their order. Meanwhile it starts on the `next`.
    pub fn draw(
        &mut self,
        index: u32,
        next: Option<u32>,
        passes: &[Pass],
    ) -> Result<Vec<Developed>> {
        let stages = self.renderer.stages.clone();
        let (scene, time) = (&stages.scene, stages.scene.time_of(index));
        let others: Vec<_> = passes.iter().copied().filter(|&pass| pass != Pass::Color).collect();
        // Motion blur takes the simulation past the frame's own time, so the colour comes last.
        if !others.is_empty() {
            self.gather(index, passes).map_err(|error| scene.blame(error))?;
        }
        let developer = Developer {
            space: scene.spec().blend_space,
            settings: post_settings(scene.spec(), time, 1.0),
            fps: scene.fps() as f32,
            green: self.options.green,
            premultiplied: self.options.premultiplied,
        };
        let (Self { renderer, buffer, .. }, mut color) = (self, Frame::default());
        let draw_color = || match passes.contains(&Pass::Color) {
            true => renderer.draw(index, next, &mut color),
            false => Ok(()),
        };
        let develop = || developer.develop(buffer, &others);
        let (drawn, developed) = rayon::join(draw_color, develop);
        drawn?;
        let mut developed =
            developed.map_err(|exhausted| scene.blame(too_large(&stages, exhausted)))?;
        if let Some(place) = passes.iter().position(|&pass| pass == Pass::Color) {
            developed.insert(place, Developed::Picture(color));
        }
        Ok(developed)
    }

    fn gather(&mut self, index: u32, passes: &[Pass]) -> Result<()> {
        let fade = self.renderer.fade(index);
        let Renderer { stages, controls, timeline, later, .. } = &mut self.renderer;
        let time = stages.scene.time_of(index);
        let mut site = Site { stages, controls, passes, workspace: &mut self.workspace };
        site.gather(timeline, time, &mut self.buffer)?;
        if let Some((time, share)) = fade {
            site.gather(later, time, &mut self.faded)?;
            let pairs = self.buffer.texels.iter_mut().zip(&self.faded.texels);
            pairs.for_each(|(own, faded)| *own = own.mixed(share, *faded, 1.0 - share));
        }
        Ok(())
    }
}

/// What a frame's pictures are gathered with.
struct Site<'a> {
    stages: &'a Stages,
    controls: &'a Controls,
    passes: &'a [Pass],
    workspace: &'a mut Workspace,
}

impl Site<'_> {
    fn gather(&mut self, timeline: &mut Timeline, time: Time, buffer: &mut GBuffer) -> Result<()> {
        let Self { stages, controls, passes, .. } = *self;
        controls.go_on()?;
        let sim = stages.simulate(timeline, time, &|| controls.go_on())?;
        let alive = sim.alive(time);
        stages.meter.record(|stats| stats.peak_particles = stats.peak_particles.max(alive));
        if alive > limits::IDS && passes.contains(&Pass::Id) {
            return Err(Error::input(format!(
                "at {:.3} s, {alive} particles pass the limit of {} in the `id` pass; draw fewer",
                time.seconds(),
                limits::IDS
            )));
        }
        let gather = || {
            Gatherer { stages, sim, time, workspace: self.workspace }.picture(buffer)?;
            if passes.iter().any(|pass| pass.is_six_way()) {
                cast_shadows(buffer);
            }
            Ok(())
        };
        let gathered = stages.meter.time(|stats| &mut stats.draw, gather);
        gathered.map_err(|exhausted| too_large(stages, exhausted))
    }
}

pub fn too_large(stages: &Stages, exhausted: Exhausted) -> Error {
    let what = format!("passes of {}x{}", stages.width, stages.height);
    exhausted
        .error(&what, &format!("lower `canvas` or {}, or draw fewer particles", flag("--scale")))
}
