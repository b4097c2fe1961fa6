//! A slab of a nested scene's volume as a sprite, which its pose can turn and tint.

use super::DeepSlab;
use crate::{
    base::{
        math::{Vec3, vec3},
        memory::{self, Exhausted},
    },
    raster::{Blend, SPAN, Shape, Style, Texture},
    view::{Moment, writer::Quad},
    volume::Slab,
};
use std::array::from_fn;

impl Moment<'_> {
    /// The size and the scale of the frame that volumes are drawn on. An instance's is its own canvas,
    /// and no larger than twice the true frame.
    pub(in crate::view) fn volume_frame(&self) -> ([usize; 2], f32) {
        let Self { view, pose, .. } = self;
        if !self.is_nested {
            return (view.size, view.scale);
        }
        let canvas = view.spec.canvas;
        let most = 2.0 * view.size[0].max(view.size[1]) as f32;
        let scale = pose.scale.min(most / canvas.width.max(canvas.height) as f32);
        (canvas.scaled(scale.into()).map(|side| side as usize), scale)
    }
}

impl DeepSlab {
    pub(in crate::view) fn card(&self, moment: &Moment) -> Result<(Style, Quad), Exhausted> {
        let Slab { columns, rows, channels, .. } = &self.slab;
        let (width, height) = (columns.len() * SPAN, rows.len() * Slab::ROWS);
        memory::claim(4 * width * height * size_of::<[f32; 4]>())?;
        let mut texels = vec![[0.0; 4]; width * height];
        for (index, strip) in self.slab.strips.iter().enumerate() {
            let (left, top) = (index % columns.len() * SPAN, index / columns.len() * Slab::ROWS);
            for (y, spans) in strip.each_row(*channels) {
                for (x, texel) in texels[(top + y) * width + left..][..SPAN].iter_mut().enumerate()
                {
                    *texel = from_fn(|channel| spans[channel][x]);
                }
            }
        }
        let cells = [Texture::from_premultiplied(width as u32, height as u32, &texels)].into();
        let per_pixel = 1.0 / moment.volume_frame().1;
        let [width, height, left, top] =
            [width, height, columns.start * SPAN, rows.start * Slab::ROWS]
                .map(|pixels| pixels as f32 * per_pixel);
        let centre = vec3(left + 0.5 * width, top + 0.5 * height, self.depth);
        Ok((
            Style { shape: Shape::Sprite { cells, snap: false }, blend: Blend::Normal },
            Quad { centre, width, height, axis: Vec3::RIGHT, color: [1.0; 4], cell: 0 },
        ))
    }
}
