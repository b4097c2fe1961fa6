//! The simulation's state and the camera into a flat, ordered list of primitives. Knows nothing
//! of files or tiles.

mod backdrop;
mod lens;
mod look;
mod particles;
mod ribbons;
mod scenery;
mod sheet;
mod sorted;

use crate::{
    raster::{Blend, Canvas, Chunk, Primitives, Style},
    scene::{Spec, draw::Shape, layer::Content},
    sim::Sim,
    simd,
    time::Time,
};
use lens::Lens;
use particles::Subject;
use rayon::prelude::*;
use sheet::Sheet;
use sorted::{Piece, Sorted};
use std::ops::Range;

/// What stays the same in every picture of a scene at one scale.
pub struct View<'a> {
    spec: &'a Spec,
    scale: f32,
    styles: Vec<Style>,
    /// The index of each layer's first style. Dye, which changes, gets its style with each picture.
    first_styles: Vec<u32>,
}

/// What every part of one picture shares.
struct Moment<'a> {
    view: &'a View<'a>,
    sim: &'a Sim<'a>,
    time: Time,
    lens: Option<Lens>,
}

/// One chunk's worth of a layer.
struct Part {
    layer: usize,
    style: u32,
    blocks: Range<usize>,
}

/// A scene at one moment, as primitives.
pub struct Picture<'a> {
    moment: Moment<'a>,
    styles: Vec<Style>,
    parts: Vec<Part>,
    sorted: Option<Sorted>,
}

impl<'a> View<'a> {
    pub fn new(spec: &'a Spec, scale: f32) -> Self {
        let (mut styles, mut first_styles) = (Vec::new(), Vec::new());
        for layer in &spec.layers {
            first_styles.push(styles.len() as u32);
            if let Some(particles) = layer.particles() {
                styles.extend(look::styles(&particles.draw, spec.blend_space, scale));
            } else if let Content::Tiles(tiles) = &layer.content {
                styles.push(scenery::tile_style(tiles, spec.blend_space));
            }
        }
        Self { spec, scale, styles, first_styles }
    }

    pub fn canvas(&self, width: u32, height: u32) -> Canvas {
        let space = self.spec.blend_space;
        Canvas::new(
            width,
            height,
            space,
            backdrop::backdrop(&self.spec.background, space, width, height),
        )
    }

    /// `time` must be within the simulation's current tick.
    pub fn picture(&'a self, sim: &'a Sim, time: Time) -> Picture<'a> {
        let (mut styles, mut parts) = (self.styles.clone(), Vec::new());
        for (layer, (content, &style)) in
            self.spec.layers.iter().map(|layer| &layer.content).zip(&self.first_styles).enumerate()
        {
            match (content, sim.system(layer)) {
                (_, Some(system)) if matches!(system.layer.draw.shape, Shape::None) => {}
                (_, Some(system)) => {
                    let (mut start, mut rows, first) = (0, 0, parts.len());
                    for (index, block) in system.store.blocks.iter().enumerate() {
                        if rows + block.len > Chunk::ROWS {
                            parts.push(Part { layer, style, blocks: start..index });
                            (start, rows) = (index, 0);
                        }
                        rows += block.len;
                    }
                    parts.extend((rows > 0).then_some(Part {
                        layer,
                        style,
                        blocks: start..system.store.blocks.len(),
                    }));
                    if system.layer.draw.newest_behind {
                        parts[first..].reverse();
                    }
                }
                (Content::Dye(dye), _) => {
                    parts.push(Part { layer, style: styles.len() as u32, blocks: 0..0 });
                    styles.push(scenery::dye_style(
                        dye,
                        &self.spec.fluids.0[dye.fluid.0],
                        sim.dye(dye.fluid.0, time),
                    ));
                }
                _ => parts.push(Part { layer, style, blocks: 0..0 }),
            }
        }
        let moment =
            Moment { view: self, sim, time, lens: Lens::new(self.spec, &sim.tick.clock, time) };
        // Light adds up the same in any order, so a scene of nothing else is spared the sort.
        let needs_sort =
            moment.lens.is_some() && styles.iter().any(|style| style.blend != Blend::Add);
        let sorted = needs_sort.then(|| {
            let drawn =
                parts.par_iter().map_init(<(Chunk, Vec<f32>)>::default, |(chunk, depths), part| {
                    sheet::clear(chunk);
                    depths.clear();
                    moment.draw(part, chunk, Some(depths));
                    Piece::new(chunk, depths)
                });
            Sorted::new(drawn.collect())
        });
        Picture { moment, styles, parts, sorted }
    }
}

impl Moment<'_> {
    fn draw(&self, part: &Part, chunk: &mut Chunk, depths: Option<&mut Vec<f32>>) {
        let (spec, lens) = (self.view.spec, self.lens.as_ref());
        let sheet = &mut Sheet { chunk, scale: self.view.scale, depths };
        if let Some(system) = self.sim.system(part.layer) {
            let subject = Subject { moment: self, system, style: part.style };
            simd::widest(
                #[inline(always)]
                || subject.draw(&system.store.blocks[part.blocks.clone()], sheet),
            );
            if system.layer.draw.newest_behind {
                sheet.reverse();
            }
            return;
        }
        match &spec.layers[part.layer].content {
            Content::Dye(dye) => {
                scenery::draw_dye(&spec.fluids.0[dye.fluid.0], lens, part.style, sheet)
            }
            Content::Tiles(tiles) => {
                scenery::draw_tiles(tiles, spec.blend_space, lens, part.style, sheet)
            }
            Content::Particles(_) | Content::Bolt(_) => unreachable!("these have systems"),
        }
    }
}

impl Primitives for Picture<'_> {
    fn styles(&self) -> &[Style] {
        &self.styles
    }

    fn chunk_count(&self) -> usize {
        self.sorted.as_ref().map_or(self.parts.len(), Sorted::chunk_count)
    }

    fn fill(&self, index: usize, chunk: &mut Chunk) {
        sheet::clear(chunk);
        match &self.sorted {
            Some(sorted) => sorted.fill(index, chunk),
            None => self.moment.draw(&self.parts[index], chunk, None),
        }
    }
}
