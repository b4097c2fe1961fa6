//! The layers of one stack at one moment, as chunks of primitives.

use super::{
    Look, Moment, Part, dye,
    links::Web,
    sorted::{Piece, Sorted},
    writer,
};
use crate::{
    base::memory::{self, Exhausted},
    raster::{Blend, Chunk, Primitives, Style},
    scene::{
        draw::Shape,
        layer::Content,
        stack::{Member, Stack},
    },
};
use rayon::prelude::*;

pub struct Picture<'a> {
    pub(super) moment: Moment<'a>,
    pub(super) styles: Vec<Style>,
    chunks: Vec<Source>,
    /// Under a camera, one for the layers from each group to the next.
    sorted: Vec<Sorted>,
    groups: Vec<usize>,
}

/// Where a chunk comes from.
enum Source {
    Part(Part),
    Sorted { list: usize, chunk: usize },
}

impl<'a> Picture<'a> {
    pub(super) fn new(moment: Moment<'a>, stack: &Stack) -> Result<Self, Exhausted> {
        let styles = moment.view.styles.clone();
        let mut picture =
            Self { moment, styles, chunks: Vec::new(), sorted: Vec::new(), groups: Vec::new() };
        let mut parts = Vec::new();
        for member in &stack.0 {
            match member {
                Member::Layer(layer) => picture.add_layer(*layer, &mut parts)?,
                Member::Group(_) => {
                    picture.add_parts(std::mem::take(&mut parts))?;
                    picture.groups.push(picture.chunks.len());
                }
            }
        }
        picture.add_parts(parts)?;
        Ok(picture)
    }

    /// For each of the stack's groups, how many chunks are behind it.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    pub(super) fn add_layer(
        &mut self,
        layer: usize,
        parts: &mut Vec<Part>,
    ) -> Result<(), Exhausted> {
        let Moment { view, sim, time, .. } = self.moment;
        let look = &view.looks[layer];
        let style = match look {
            Look::Particles { first_style, .. } => *first_style,
            _ => self.styles.len() as u32,
        };
        if let Some((system, particles)) =
            sim.system(layer).zip(view.spec.layers[layer].particles())
            && let Shape::Links(links) = &particles.draw.shape
        {
            let web = Web::new(links, system, &self.moment)?;
            parts.extend(web.chunks().map(|blocks| Part { layer, style, blocks }));
            self.moment.webs.insert(layer, web);
            return Ok(());
        }
        match (&view.spec.layers[layer].content, sim.system(layer), look) {
            (_, Some(system), _) => {
                let (mut start, mut rows, first) = (0, 0, parts.len());
                for (index, block) in system.store.blocks.iter().enumerate() {
                    if rows + block.len > Chunk::ROWS {
                        parts.push(Part { layer, style, blocks: start..index });
                        (start, rows) = (index, 0);
                    }
                    rows += block.len;
                }
                let blocks = start..system.store.blocks.len();
                parts.extend((rows > 0).then_some(Part { layer, style, blocks }));
                if view.spec.layers[layer].particles().is_some_and(|all| all.draw.newest_behind) {
                    parts[first..].reverse();
                }
            }
            (Content::Dye(dye), ..) => {
                let fluid = &view.spec.fluids.0[dye.fluid.0];
                memory::claim(dye::bytes(fluid))?;
                parts.push(Part { layer, style, blocks: 0..0 });
                self.styles.push(dye::style(dye, fluid, sim.dye(dye.fluid.0, time)));
            }
            (Content::Tiles(tiles), _, Look::Tiles(legend)) => {
                parts.push(Part { layer, style, blocks: 0..0 });
                self.styles.push(legend.style(tiles, &self.moment)?);
            }
            _ => unreachable!("other layers have systems"),
        }
        Ok(())
    }

    fn add_parts(&mut self, parts: Vec<Part>) -> Result<(), Exhausted> {
        let moment = &self.moment;
        // Light adds up the same in any order, so a scene of nothing else is spared the sort.
        if moment.lens.is_none() || self.styles.iter().all(|style| style.blend == Blend::Add) {
            self.chunks.extend(parts.into_iter().map(Source::Part));
            return Ok(());
        }
        let drawn =
            parts.par_iter().map_init(<(Chunk, Vec<f32>)>::default, |(chunk, depths), part| {
                writer::clear(chunk);
                depths.clear();
                moment.draw(part, chunk, Some(depths));
                Piece::new(chunk, depths)
            });
        let (sorted, list) = (Sorted::new(drawn.collect::<Result<_, _>>()?)?, self.sorted.len());
        self.chunks.extend((0..sorted.chunk_count()).map(|chunk| Source::Sorted { list, chunk }));
        self.sorted.push(sorted);
        Ok(())
    }
}

impl Primitives for Picture<'_> {
    fn styles(&self) -> &[Style] {
        &self.styles
    }

    fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    fn fill(&self, index: usize, out: &mut Chunk) {
        writer::clear(out);
        match self.chunks[index] {
            Source::Part(ref part) => self.moment.draw(part, out, None),
            Source::Sorted { list, chunk } => self.sorted[list].fill(chunk, out),
        }
    }
}
