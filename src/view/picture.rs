//! The layers of one stack at one moment, as chunks of primitives.

use super::{
    Look, Moment, Part, dye,
    links::Web,
    sorted::{Piece, Sorted},
    volume::{self, Batch, DeepSlab},
    writer,
};
use crate::{
    base::memory::{self, Exhausted},
    raster::{Blend, Chunk, Laid, Primitives, Style},
    scene::{
        draw::Shape,
        layer::Content,
        stack::{Member, Stack},
    },
};
use rayon::prelude::*;
use std::ops::Range;

pub struct Picture<'a> {
    pub(super) moment: Moment<'a>,
    pub(super) styles: Vec<Style>,
    chunks: Vec<Source>,
    /// One for each batch of layers that is sorted by depth.
    sorted: Vec<Sorted>,
    /// In draw order, each with the number of chunks behind it.
    insets: Vec<(usize, Inset)>,
}

/// Where a chunk comes from.
enum Source {
    Part(Part),
    Sorted { list: usize, places: Range<usize> },
}

/// What is laid down whole, between chunks.
enum Inset {
    Group,
    Slab(DeepSlab),
}

impl<'a> Picture<'a> {
    pub(super) fn new(moment: Moment<'a>, stack: &Stack) -> Result<Self, Exhausted> {
        let styles = moment.view.styles.clone();
        let mut picture =
            Self { moment, styles, chunks: Vec::new(), sorted: Vec::new(), insets: Vec::new() };
        let mut layers = Vec::new();
        for member in &stack.0 {
            match member {
                Member::Layer(layer) => layers.push(*layer),
                Member::Group(_) => {
                    picture.add_layers(&std::mem::take(&mut layers))?;
                    picture.insets.push((picture.chunks.len(), Inset::Group));
                }
            }
        }
        picture.add_layers(&layers)?;
        Ok(picture)
    }

    /// The stack's `groups` and the slabs of its volumes, each in its place among the chunks.
    pub fn overlays(self, groups: Vec<Laid>) -> impl Iterator<Item = Laid> {
        let (mut groups, size) = (groups.into_iter(), self.moment.view.size);
        self.insets.into_iter().filter_map(move |(after, inset)| match inset {
            Inset::Group => Some(Laid { after, ..groups.next()? }),
            Inset::Slab(slab) => Some(slab.laid(size, after)),
        })
    }

    fn add_layers(&mut self, layers: &[usize]) -> Result<(), Exhausted> {
        for Batch { layers, volumes } in Batch::split(&self.moment, layers) {
            let mut parts = Vec::new();
            layers.iter().try_for_each(|&layer| self.add_layer(layer, &mut parts))?;
            self.add_parts(parts, &volumes)?;
        }
        Ok(())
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

    fn add_parts(&mut self, parts: Vec<Part>, volumes: &[usize]) -> Result<(), Exhausted> {
        let moment = &self.moment;
        // Light adds up the same in any order, so a scene of nothing else is spared the sort.
        let only_adds = || self.styles.iter().all(|style| style.blend == Blend::Add);
        if volumes.is_empty() && (moment.lens.is_none() || only_adds()) {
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
        let is_taken = |Range { start, end }| sorted.behind(start) > sorted.behind(end);
        let mut done = 0;
        for slab in
            volume::slabs(moment, volumes, &is_taken, false)?.into_iter().map(Some).chain([None])
        {
            let end = slab.as_ref().map_or(sorted.count(), |slab| sorted.behind(slab.depth));
            let chunk =
                |start| Source::Sorted { list, places: start..end.min(start + Chunk::ROWS) };
            self.chunks.extend((done..end).step_by(Chunk::ROWS).map(chunk));
            self.insets.extend(slab.map(|slab| (self.chunks.len(), Inset::Slab(slab))));
            done = end;
        }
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
            Source::Sorted { list, ref places } => self.sorted[list].fill(places.clone(), out),
        }
    }
}
