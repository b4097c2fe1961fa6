//! Draws a picture's groups, from the innermost out, and bins what lies on the background.

use super::filtering::{Filtering, Setup};
use crate::{
    base::memory::Exhausted,
    composite::planes::{Plane, Pool},
    raster::{Bins, Blend, Canvas, Grid, Laid},
    scene::{
        filter::{Light, Site},
        stack::{Apart, Stack},
    },
    view::Showing,
};
use std::{array::from_fn, cell::RefCell, sync::Arc};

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

/// The groups of one picture of a scene, which may be a nested one.
pub struct Groups<'a> {
    /// With no tint, since that comes after a group's filters.
    showing: Showing<'a>,
    tint: [f32; 4],
    grid: Grid,
}

impl<'a> Groups<'a> {
    pub fn new(mut showing: Showing<'a>, grid: Grid) -> Self {
        let tint = std::mem::replace(&mut showing.pose.tint, [1.0; 4]);
        Self { showing, tint, grid }
    }

    /// Fills `bins` with all that is drawn on the background.
    pub fn bin(&self, bins: &mut Bins, buffers: &mut GroupBuffers) -> Result<(), Exhausted> {
        bins.drop_overlays();
        self.fill(self.showing.view.stack(), buffers, Some(bins))
    }

    pub fn overlay(&self, group: &Apart, buffers: &mut GroupBuffers) -> Result<Laid, Exhausted> {
        self.draw(group, buffers, &|light, site| {
            let [red, green, blue, alpha] = self.tint;
            let tint = [red * alpha, green * alpha, blue * alpha, alpha];
            let light = Light(from_fn(|channel| {
                light.0[channel].times(light.0[0].constant(tint[channel]))
            }));
            // These darken by how much is there, added light included.
            let light = match group.blend {
                Blend::Multiply | Blend::Erase => light.with_coverage(light.opacity()),
                _ => light,
            };
            Laid { overlay: Box::new(site.shaded(light)), blend: Some(group.blend), after: 0 }
        })
    }

    /// Bins a stack, and lays down the groups that stand in it. With no `bins`, it takes the buffers'.
    fn fill(
        &self,
        stack: &Stack,
        buffers: &mut GroupBuffers,
        bins: Option<&mut Bins>,
    ) -> Result<(), Exhausted> {
        let (picture, mut overlays) = (self.showing.picture(stack)?, Vec::new());
        for (showing, group) in picture.groups(stack) {
            overlays.push(Groups::new(showing, self.grid).overlay(group, buffers)?);
        }
        let bins = bins.unwrap_or(&mut buffers.bins);
        bins.fill(self.grid, &picture);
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
        self.fill(&group.stack, buffers, None)?;
        let GroupBuffers { bins, pool } = buffers;
        if group.draws_plainly {
            bins.change_blends(|_| Blend::Normal);
        }
        let (graph, setup) = (RefCell::default(), Setup::new(&self.showing, self.grid));
        let (site, light) = Filtering::new(&graph, &setup, pool, &setup.clear, bins);
        let mut light =
            group.filters.iter().fold(light, |light, filter| filter.apply(light, &site));
        if let Some(mask) = mask {
            light = light * site.plane(mask);
        }
        if let Some(opacity) = &group.opacity {
            light = light * light.coverage().constant(opacity.at(setup.now()));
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
