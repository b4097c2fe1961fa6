//! Draws a picture's groups, from the innermost out, and bins what lies on the background.

use super::filtering::{Filtering, Setup};
use crate::{
    base::{memory::Exhausted, time::Time},
    composite::planes::{Plane, Pool},
    raster::{Backdrop, Bins, Blend, Canvas, Grid, Laid},
    scene::{
        Spec,
        filter::{Light, Site},
        stack::{Apart, Member, Stack},
    },
    sim::Sim,
    view::View,
};
use std::{cell::RefCell, sync::Arc};

/// The memory that groups are drawn in.
#[derive(Default)]
pub struct GroupBuffers {
    bins: Bins,
    pool: Arc<Pool>,
}

impl GroupBuffers {
    /// Says whether there was room for all the pixels of groups, since the last call.
    pub fn check(&self) -> Result<(), Exhausted> {
        self.pool.check()
    }
}

/// The groups of one picture.
pub struct Groups<'a> {
    view: &'a View,
    sim: &'a Sim,
    time: Time,
    setup: Setup<'a>,
}

impl<'a> Groups<'a> {
    pub fn new(view: &'a View, sim: &'a Sim, time: Time, setup: Setup<'a>) -> Self {
        Self { view, sim, time, setup }
    }

    /// Fills `bins` with all that is drawn on the background.
    pub fn bin(&self, bins: &mut Bins, buffers: &mut GroupBuffers) -> Result<(), Exhausted> {
        bins.drop_overlays();
        let overlays = self.overlays(self.view.stack(), buffers)?;
        self.fill(bins, self.view.stack(), overlays)
    }

    /// The groups that stand in a stack, ready to be laid down.
    fn overlays(&self, stack: &Stack, buffers: &mut GroupBuffers) -> Result<Vec<Laid>, Exhausted> {
        let mut overlays = Vec::new();
        for member in &stack.0 {
            let Member::Group(group) = member else { continue };
            overlays.push(self.overlay(group, buffers)?);
        }
        Ok(overlays)
    }

    pub fn overlay(&self, group: &Apart, buffers: &mut GroupBuffers) -> Result<Laid, Exhausted> {
        self.draw(group, buffers, &|light, site| {
            // These darken by how much is there, added light included.
            let light = match group.blend {
                Blend::Multiply | Blend::Erase => light.with_coverage(light.opacity()),
                _ => light,
            };
            Laid { overlay: Box::new(site.shaded(light)), blend: Some(group.blend), after: 0 }
        })
    }

    fn fill(&self, bins: &mut Bins, stack: &Stack, overlays: Vec<Laid>) -> Result<(), Exhausted> {
        let picture = self.view.picture(self.sim, self.time, stack)?;
        bins.fill(self.setup.clear.grid(), &picture);
        picture.overlays(overlays).for_each(|laid| bins.lay(laid));
        bins.check()
    }

    /// Hands `finish` a group's light, as it is to be laid down.
    fn draw<T>(
        &self,
        group: &Apart,
        buffers: &mut GroupBuffers,
        finish: &dyn for<'g> Fn(Light<'g>, &Filtering<'g, '_>) -> T,
    ) -> Result<T, Exhausted> {
        let mask = group.mask.as_ref().map(|mask| self.mask(mask, buffers)).transpose()?;
        let overlays = self.overlays(&group.stack, buffers)?;
        let GroupBuffers { bins, pool } = buffers;
        self.fill(bins, &group.stack, overlays)?;
        if group.draws_plainly {
            bins.change_blends(|_| Blend::Normal);
        }
        let graph = RefCell::default();
        let (site, light) = Filtering::new(&graph, &self.setup, pool, &self.setup.clear, bins);
        let mut light =
            group.filters.iter().fold(light, |light, filter| filter.apply(light, &site));
        if let Some(mask) = mask {
            light = light * site.plane(mask);
        }
        if let Some(opacity) = &group.opacity {
            light = light * light.coverage().constant(opacity.at(self.setup.now));
        }
        Ok(finish(light, &site))
    }

    fn mask(&self, mask: &Apart, buffers: &mut GroupBuffers) -> Result<Arc<Plane>, Exhausted> {
        self.draw(mask, buffers, &|light, site| site.stored(&[light.opacity()]).remove(0))
    }
}

/// Puts the filtered frame, background and all, in the place of what `bins` hold.
pub fn filter_frame(
    setup: &Setup,
    canvas: &Canvas,
    bins: &mut Bins,
    GroupBuffers { pool, .. }: &GroupBuffers,
) -> Result<(), Exhausted> {
    let graph = RefCell::default();
    let (site, light) = Filtering::new(&graph, setup, pool, canvas, bins);
    if canvas.backdrop().pixels() != [[0.0; 4]] {
        // Else the backdrop would show where a blend has left the frame clear.
        site.spread(f32::MAX);
    }
    let filters = setup.spec.post.filters.0.iter();
    let overlay =
        Box::new(site.shaded(filters.fold(light, |light, filter| filter.apply(light, &site))));
    drop(site);
    bins.empty();
    bins.lay(Laid { overlay, blend: None, after: 0 });
    pool.check()
}

/// What a group is drawn on.
pub fn clear_canvas(spec: &Spec, grid: Grid) -> Canvas {
    Canvas::new(grid.width as u32, grid.height as u32, spec.blend_space, Backdrop::Color([0.0; 4]))
}
