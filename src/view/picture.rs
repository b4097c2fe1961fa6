//! The layers of one stack at one moment, as chunks of primitives.

use super::{
    Look, Moment, Part, Showing, dye, instances,
    links::Web,
    look,
    sorted::{Piece, Sorted},
    volume::{self, Batch, DeepSlab},
    writer::{self, Quad},
};
use crate::{
    base::memory::{self, Exhausted},
    raster::{Blend, Chunk, Laid, Primitives, Style},
    scene::{
        draw::Shape,
        layer::Content,
        stack::{Apart, Member, Stack},
    },
};
use rayon::prelude::*;
use std::{ops::Range, sync::Arc};

/// An instance's chunk costs as much as this many rows, however few it has.
const LEAST_ROWS: usize = 64;

pub struct Picture<'a> {
    pub(super) moment: Moment<'a>,
    pub(super) styles: Vec<Style>,
    chunks: Vec<ChunkSource>,
    /// One for each batch of layers that is sorted by depth.
    sorted: Vec<Sorted>,
    /// In draw order, each with the number of chunks behind it.
    insets: Vec<(usize, Inset)>,
    instances: Vec<InstancePicture<'a>>,
}

/// The picture of one copy of a nested scene.
struct InstancePicture<'a> {
    picture: Picture<'a>,
    depth: f32,
    /// Where its styles begin among its host's.
    first_style: u32,
}

enum ChunkSource {
    Part(Part),
    Sorted {
        list: usize,
        places: Range<usize>,
    },
    /// An instance and a chunk of its own, for each of those that are joined.
    Instances {
        chunks: Vec<(usize, usize)>,
        rows: usize,
    },
    /// A slab as a sprite, which a pose can turn.
    Card {
        style: u32,
        quad: Quad,
    },
}

/// What is laid down whole, between chunks.
enum Inset {
    /// By its place in the stack.
    Group(usize),
    /// An instance, and the place of a group among its insets.
    InstanceGroup(usize, usize),
    Slab(DeepSlab),
}

/// What comes between the sorted primitives.
enum Inserted {
    Instance(usize),
    Slab(DeepSlab),
}

impl<'a> Picture<'a> {
    pub(super) fn new(moment: Moment<'a>, stack: &Stack) -> Result<Self, Exhausted> {
        let mut styles = moment.view.styles.clone();
        if moment.is_nested {
            let zoom = moment.pose.scale / moment.view.scale;
            styles.iter_mut().for_each(|style| look::zoom(style, zoom));
        }
        let (chunks, sorted, insets, instances) = Default::default();
        let mut picture = Self { moment, styles, chunks, sorted, insets, instances };
        let mut layers = Vec::new();
        for (place, member) in stack.0.iter().enumerate() {
            match member {
                Member::Layer(layer) => layers.push(*layer),
                Member::Group(_) => {
                    picture.add_layers(&std::mem::take(&mut layers))?;
                    picture.insets.push((picture.chunks.len(), Inset::Group(place)));
                }
            }
        }
        picture.add_layers(&layers)?;
        Ok(picture)
    }

    /// The groups that stand in its `stack` and in its instances', each with the scene that it is of.
    pub fn groups<'s>(&'s self, stack: &'s Stack) -> Vec<(Showing<'a>, &'s Apart)> {
        (0..self.insets.len()).filter_map(|inset| self.group(inset, stack)).collect()
    }

    fn group<'s>(&'s self, inset: usize, stack: &'s Stack) -> Option<(Showing<'a>, &'s Apart)> {
        match self.insets[inset].1 {
            Inset::Group(place) => {
                let Member::Group(group) = &stack.0[place] else { return None };
                Some((self.moment.showing(), group))
            }
            Inset::InstanceGroup(instance, inset) => {
                let picture = &self.instances[instance].picture;
                picture.group(inset, &picture.moment.view.stack)
            }
            Inset::Slab(_) => None,
        }
    }

    /// Those `groups` and the slabs of its volumes, each in its place among the chunks.
    pub fn overlays(self, groups: Vec<Laid>) -> impl Iterator<Item = Laid> {
        let (mut groups, size) = (groups.into_iter(), self.moment.view.size);
        self.insets.into_iter().filter_map(move |(after, inset)| match inset {
            Inset::Slab(slab) => Some(slab.laid(size, after)),
            _ => Some(Laid { after, ..groups.next()? }),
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
        let (view, Moment { sim, time, .. }) = (self.moment.view.clone(), &self.moment);
        let (sim, time, look) = (*sim, *time, &view.looks[layer]);
        let style = match look {
            Look::Particles { first_style, .. } => *first_style,
            Look::Copies(views) => {
                parts.push(Part { layer, style: 0, items: self.add_instances_of(layer, views)? });
                return Ok(());
            }
            _ => self.styles.len() as u32,
        };
        if let Some((system, particles)) =
            sim.system(layer).zip(view.spec.layers[layer].particles())
            && let Shape::Links(links) = &particles.draw.shape
        {
            let web = Web::new(links, system, &self.moment)?;
            parts.extend(web.chunks().map(|items| Part { layer, style, items }));
            self.moment.webs.insert(layer, web);
            return Ok(());
        }
        match (&view.spec.layers[layer].content, sim.system(layer), look) {
            (_, Some(system), _) => {
                let (mut start, mut rows, first) = (0, 0, parts.len());
                for (index, block) in system.store.blocks.iter().enumerate() {
                    if rows + block.len > Chunk::ROWS {
                        parts.push(Part { layer, style, items: start..index });
                        (start, rows) = (index, 0);
                    }
                    rows += block.len;
                }
                let items = start..system.store.blocks.len();
                parts.extend((rows > 0).then_some(Part { layer, style, items }));
                if view.spec.layers[layer].particles().is_some_and(|all| all.draw.newest_behind) {
                    parts[first..].reverse();
                }
            }
            (Content::Dye(dye), ..) => {
                let fluid = &view.spec.fluids.0[dye.fluid.0];
                memory::claim(dye::bytes(fluid))?;
                parts.push(Part { layer, style, items: 0..0 });
                self.styles.push(dye::style(dye, fluid, sim.dye(dye.fluid.0, time)));
            }
            (Content::Tiles(tiles), _, Look::Tiles(legend)) => {
                parts.push(Part { layer, style, items: 0..0 });
                self.styles.push(legend.style(tiles, &self.moment)?);
            }
            _ => unreachable!("other layers have systems"),
        }
        Ok(())
    }

    /// Makes the pictures of a layer's copies, and gives their places among the instances.
    fn add_instances_of(
        &mut self,
        layer: usize,
        views: &instances::Views,
    ) -> Result<Range<usize>, Exhausted> {
        let posed = instances::posed(&self.moment, layer);
        memory::claim(posed.len() * 4 * size_of::<InstancePicture>())?;
        let pictured = posed.par_iter().map(|placed| {
            let showing = placed.showing(views)?;
            let picture = showing.picture(&showing.view.stack)?;
            Ok(InstancePicture { picture, depth: placed.centre.z, first_style: 0 })
        });
        let first = self.instances.len();
        for mut instance in pictured.collect::<Result<Vec<_>, _>>()? {
            let twin =
                self.instances.last().filter(|last| last.picture.has_styles_of(&instance.picture));
            instance.first_style = twin.map_or(self.styles.len() as u32, |twin| twin.first_style);
            if twin.is_none() {
                self.styles.extend_from_slice(&instance.picture.styles);
            }
            self.instances.push(instance);
        }
        Ok(first..self.instances.len())
    }

    fn has_styles_of(&self, other: &Self) -> bool {
        let (view, scales) = (&self.moment.view, [self, other].map(|it| it.moment.pose.scale));
        Arc::ptr_eq(view, &other.moment.view)
            && [self, other].iter().all(|picture| picture.styles.len() == view.styles.len())
            && (scales[0] == scales[1] || !view.styles.iter().any(look::has_stroke))
    }

    /// The instances that a part stands for, if it is a layer of copies.
    fn instances_of(&self, part: &Part) -> Option<Range<usize>> {
        matches!(self.moment.view.looks[part.layer], Look::Copies(_)).then(|| part.items.clone())
    }

    /// Joins an instance's chunks to those of the instances before it, as far as they are small.
    fn add_instance(&mut self, instance: usize) {
        let picture = &self.instances[instance].picture;
        let mut insets = picture.insets.iter().enumerate().peekable();
        for chunk in 0..=picture.chunks.len() {
            while let Some((inset, _)) = insets.next_if(|(_, (after, _))| *after == chunk) {
                self.insets.push((self.chunks.len(), Inset::InstanceGroup(instance, inset)));
            }
            let Some(more) = picture.chunks.get(chunk).map(|it| picture.rows(it).max(LEAST_ROWS))
            else {
                break;
            };
            let is_open = self.insets.last().is_none_or(|(after, _)| *after < self.chunks.len());
            match self.chunks.last_mut() {
                Some(ChunkSource::Instances { chunks, rows })
                    if is_open && *rows + more <= Chunk::ROWS =>
                {
                    chunks.push((instance, chunk));
                    *rows += more;
                }
                _ => self
                    .chunks
                    .push(ChunkSource::Instances { chunks: vec![(instance, chunk)], rows: more }),
            }
        }
    }

    /// About how many a chunk has.
    fn rows(&self, source: &ChunkSource) -> usize {
        match source {
            ChunkSource::Part(part) if self.moment.webs.contains_key(&part.layer) => {
                part.items.len()
            }
            ChunkSource::Part(part) => self.moment.sim.system(part.layer).map_or(1, |system| {
                system.store.blocks[part.items.clone()].iter().map(|block| block.len).sum()
            }),
            ChunkSource::Sorted { places, .. } => places.len(),
            ChunkSource::Instances { rows, .. } => *rows,
            ChunkSource::Card { .. } => 1,
        }
    }

    fn add_parts(&mut self, parts: Vec<Part>, volumes: &[usize]) -> Result<(), Exhausted> {
        // Light adds up the same in any order, so a scene of nothing else is spared the sort.
        let only_adds = || {
            self.styles.iter().all(|style| style.blend == Blend::Add)
                && self.instances.iter().all(|instance| instance.picture.insets.is_empty())
        };
        if !volumes.is_empty() || (self.moment.lens.is_some() && !only_adds()) {
            return self.add_by_depth(&parts, volumes);
        }
        for part in parts {
            match self.instances_of(&part) {
                Some(instances) => instances.for_each(|instance| self.add_instance(instance)),
                None => self.chunks.push(ChunkSource::Part(part)),
            }
        }
        Ok(())
    }

    fn add_by_depth(&mut self, parts: &[Part], volumes: &[usize]) -> Result<(), Exhausted> {
        let drawn =
            parts.par_iter().map_init(<(Chunk, Vec<f32>)>::default, |(chunk, depths), part| {
                if let Some(instances) = self.instances_of(part) {
                    return Ok(Piece::stand_ins(
                        self.instances[instances].iter().map(|it| it.depth),
                    ));
                }
                writer::clear(chunk);
                depths.clear();
                self.moment.draw(part, chunk, Some(depths));
                Piece::new(chunk, depths)
            });
        let (sorted, list) = (Sorted::new(drawn.collect::<Result<_, _>>()?)?, self.sorted.len());
        let is_taken = |Range { start, end }| sorted.behind(start) > sorted.behind(end);
        let slabs = volume::slabs(&self.moment, volumes, &is_taken, false)?.into_iter();
        let slabs = slabs.map(|slab| (sorted.behind(slab.depth), Inserted::Slab(slab)));
        let instances = sorted.stand_ins().into_iter();
        let instances = instances.map(|(place, part, index)| {
            (place, Inserted::Instance(parts[part].items.start + index))
        });
        let mut inserted: Vec<_> = slabs.chain(instances).collect();
        inserted.sort_by_key(|&(place, _)| place);
        let mut done = 0;
        for next in inserted.into_iter().map(Some).chain([None]) {
            let end = next.as_ref().map_or(sorted.count(), |&(place, _)| place);
            let chunk =
                |start| ChunkSource::Sorted { list, places: start..end.min(start + Chunk::ROWS) };
            self.chunks.extend((done..end).step_by(Chunk::ROWS).map(chunk));
            done = end;
            match next {
                Some((_, Inserted::Instance(instance))) => {
                    self.add_instance(instance);
                    done += 1;
                }
                Some((_, Inserted::Slab(slab))) if self.moment.is_nested => {
                    let (style, quad) = self.card(&slab)?;
                    self.chunks.push(ChunkSource::Card { style, quad });
                }
                Some((_, Inserted::Slab(slab))) => {
                    self.insets.push((self.chunks.len(), Inset::Slab(slab)))
                }
                None => {}
            }
        }
        self.sorted.push(sorted);
        Ok(())
    }

    /// A slab's style and box, as a sprite.
    pub(super) fn card(&mut self, slab: &DeepSlab) -> Result<(u32, Quad), Exhausted> {
        let (style, quad) = slab.card(&self.moment)?;
        self.styles.push(style);
        Ok((self.styles.len() as u32 - 1, quad))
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
            ChunkSource::Part(ref part) => self.moment.draw(part, out, None),
            ChunkSource::Sorted { list, ref places } => self.sorted[list].fill(places.clone(), out),
            ChunkSource::Card { style, quad } => self.moment.writer(out, None).quad(style, quad),
            ChunkSource::Instances { ref chunks, .. } => {
                let mut own = Chunk::default();
                for &(instance, chunk) in chunks {
                    let InstancePicture { picture, first_style, .. } = &self.instances[instance];
                    picture.fill(chunk, &mut own);
                    writer::append(out, &own, &picture.styles, *first_style);
                }
            }
        }
    }
}
