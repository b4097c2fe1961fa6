//! A picture's layers and groups into its G-buffer.
//!
//! Filters work on colours, so they cannot move a normal. A group keeps its members' values, carried
//! outward to wherever its filters spread them, and takes its silhouette from the filtered picture.

use crate::{
    base::{memory::Exhausted, time::Time},
    composite::passes::Nearest,
    raster::{Blend, GBuffer, Grid, Linear, Overlay, SPAN, Texel},
    render::{
        groups::{GroupBuffers, Groups},
        stages::Stages,
    },
    scene::stack::{Apart, Member, Stack},
    sim::Sim,
};

/// The memory that groups are gathered in.
#[derive(Default)]
pub struct Workspace {
    groups: GroupBuffers,
    spare: Vec<GBuffer>,
}

pub struct Gatherer<'a> {
    pub stages: &'a Stages,
    pub sim: &'a Sim,
    pub time: Time,
    pub workspace: &'a mut Workspace,
}

impl Gatherer<'_> {
    /// Writes `buffer`, whatever it held before.
    pub fn picture(&mut self, buffer: &mut GBuffer) -> Result<(), Exhausted> {
        self.clear(buffer)?;
        self.stack(self.stages.view.stack(), false, buffer)
    }

    fn grid(&self) -> Grid {
        Grid { width: self.stages.width as usize, height: self.stages.height as usize }
    }

    fn clear(&self, buffer: &mut GBuffer) -> Result<(), Exhausted> {
        if buffer.texels.is_empty() {
            *buffer = GBuffer::new(0..self.grid().width, 0..self.grid().height)?;
        } else {
            buffer.clear();
        }
        Ok(())
    }

    fn stack(
        &mut self,
        stack: &Stack,
        is_plain: bool,
        buffer: &mut GBuffer,
    ) -> Result<(), Exhausted> {
        let layer =
            |member: &Member| if let Member::Layer(index) = *member { Some(index) } else { None };
        for run in stack.0.chunk_by(|a, b| layer(a).and(layer(b)).is_some()) {
            if let [Member::Group(group)] = run {
                self.group(group, buffer)?;
                continue;
            }
            let layers: Vec<_> = run.iter().filter_map(layer).collect();
            for mut drawing in self.stages.view.showing(self.sim, self.time).draw_lists(&layers)? {
                if is_plain {
                    drawing.styles.iter_mut().for_each(|style| style.blend = Blend::Normal);
                }
                buffer.draw(drawing)?;
            }
        }
        Ok(())
    }

    fn group(&mut self, group: &Apart, buffer: &mut GBuffer) -> Result<(), Exhausted> {
        let (mut own, grid) = (self.workspace.spare.pop().unwrap_or_default(), self.grid());
        self.clear(&mut own)?;
        self.stack(&group.stack, group.draws_plainly, &mut own)?;
        let Self { stages, sim, time, .. } = *self;
        let groups = Groups::new(stages.view.showing(sim, time), grid);
        let filtered = groups.overlay(group, &mut self.workspace.groups)?;
        self.workspace.groups.check()?;
        let (nearest, bare) = (Nearest::new(&own), Texel::bare(stages.view.focus(time.seconds())));
        each_pixel(&*filtered.overlay, grid, &mut |at, light| {
            let near = nearest.to(at).map_or(&bare, |(texel, _)| texel);
            buffer.texels[at].cover_with_group(&own.texels[at], near, light, group.blend);
        });
        self.workspace.spare.push(own);
        Ok(())
    }
}

/// Visits the pixels that are not clear, by their index in the frame.
fn each_pixel(overlay: &dyn Overlay, grid: Grid, visit: &mut dyn FnMut(usize, [f32; 4])) {
    for spans in (0..grid.tiles()).map(|tile| overlay.spans(tile)).filter(|all| all.count() > 0) {
        overlay.read(&spans, &mut |channels| {
            for run in spans.runs() {
                let xs = run.column * SPAN..grid.width.min((run.column + 1) * SPAN);
                for (span, y) in (run.first..).zip(run.ys.start..run.ys.end.min(grid.height)) {
                    for x in xs.clone() {
                        let light = channels.map(|channel| channel[span][x % SPAN]);
                        if light != <[f32; 4]>::ZERO {
                            visit(y * grid.width + x, light);
                        }
                    }
                }
            }
        });
    }
}
