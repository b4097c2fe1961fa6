//! A slab's other channels, from which passes are made.

use super::DeepSlab;
use crate::{
    base::{
        math::{Vec3, vec3},
        memory::Exhausted,
        simd::Quad,
    },
    raster::{GBuffer, Piece, SPAN, Texel},
    view::{Moment, movement::Soon},
    volume::{Channel, Slab},
};
use rayon::prelude::*;
use std::array::from_fn;

impl DeepSlab {
    /// A piece for each strip that is not clear.
    pub(in crate::view) fn pieces(
        &self,
        moment: &Moment,
        soon: &Soon,
    ) -> Result<Vec<Piece>, Exhausted> {
        let Slab { channels, columns, rows, strips } = &self.slab;
        let drawn = strips.par_iter().enumerate().filter(|(_, strip)| strip.rows != 0);
        let pieces = drawn.map(|(index, strip)| {
            let left = (columns.start + index % columns.len()) * SPAN;
            let top = (rows.start + index / columns.len()) * Slab::ROWS;
            let [first, last] =
                [strip.rows.trailing_zeros(), strip.rows.ilog2()].map(|y| y as usize);
            let mut buffer = GBuffer::new(left..left + SPAN, top + first..top + last + 1)?;
            for (y, spans) in strip.each_row(*channels) {
                for (x, texel) in buffer.texels[(y - first) * SPAN..][..SPAN].iter_mut().enumerate()
                {
                    if spans[Channel::COVERAGE][x] > 0.0 {
                        *texel = self.texel(spans, [left + x, top + y], moment, soon);
                    }
                }
            }
            Ok(Piece::Slab { depth: self.depth, buffer })
        });
        pieces.collect()
    }

    fn texel(&self, spans: &[Quad], pixel: [usize; 2], moment: &Moment, soon: &Soon) -> Texel {
        let value = |channel: usize| spans[channel][pixel[0] % SPAN];
        let three = |first: usize| from_fn(|part| value(first + part));
        let (coverage, scale) = (value(Channel::COVERAGE), moment.view.scale);
        let depth = self.front + self.cell * value(Channel::SLICE) / coverage;
        let mut velocity = Vec3::from(three(Channel::VELOCITY)) * (self.cell / coverage);
        if let Some(lens) = &moment.lens {
            let [x, y] = pixel.map(|at| (at as f32 + 0.5) / scale);
            let point = lens.locate(vec3(x, y, depth));
            velocity = lens.velocity(lens.see(point), velocity) + soon.pan(lens, point);
        }
        Texel {
            alpha: coverage,
            normal: three(Channel::NORMAL),
            motion: [velocity.x, velocity.y].map(|part| part * scale * coverage),
            depth: depth * coverage,
            lit: from_fn(|way| value(Channel::SIX_WAY + way)),
            emission: three(Channel::EMISSION),
            coverage,
            ..Texel::default()
        }
    }
}
