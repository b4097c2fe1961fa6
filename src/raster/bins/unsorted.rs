//! The first half of binning: a chunk's columns into records, and the tiles that each one touches.
//!
//! This is where bad values stop. Knows where shapes reach, and nothing of how they look.

use super::footprint::{Hull, TileRect};
use super::packed::{Extent, MOST_PACKED_RADIUS, Packed};
use crate::base::math::{larger, smaller};
use crate::base::memory::{Exhausted, reserve};
use crate::raster::canvas::Grid;
use crate::raster::record::{FAR, Joint, LEAST_REACH, Stretch, Turn, is_drawable, reach, tame};
use crate::raster::{Chunk, RibbonPoint, Run, Shape};

/// Round shapes go through several passes, so many at a time that they stay in the L1 cache.
const SLICE: u32 = 256;

/// One record's place in one tile.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub tile: u32,
    pub record: u32,
}

/// A chunk on its way into the bins. Each thread reuses one.
#[derive(Default)]
pub struct Unsorted {
    pub packed: Vec<Packed>,
    /// Beside `packed`, as far as the last shape that needs one.
    pub extents: Vec<Extent>,
    /// In draw order.
    pub entries: Vec<Entry>,
    pub joints: Vec<Joint>,
    pub stretches: Vec<Stretch>,
    /// Those of the shaded primitives so far.
    pub values: Vec<f32>,
    rects: Vec<TileRect>,
    /// For each rect, its first tile in the low half and how many it has in the high one.
    homes: Vec<u32>,
    /// The round shapes that touch several tiles: each one's place in `entries`.
    straddlers: Vec<u32>,
    /// For each tile, its latest entry in `stretches`, which may be an earlier ribbon's.
    open: Vec<u32>,
}

impl Unsorted {
    pub fn clear(&mut self) {
        self.packed.clear();
        self.extents.clear();
        self.entries.clear();
        self.joints.clear();
        self.stretches.clear();
        self.values.clear();
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        grid: Grid,
        chunk: &Chunk,
        run: Run,
        shape: &Shape,
    ) -> Result<(), Exhausted> {
        match shape {
            _ if run.start >= run.end => Ok(()),
            Shape::Ribbon { .. } => self.add_ribbon(grid, chunk, run),
            Shape::Shaded(shader) => self.add_shaded(grid, chunk, run, shader),
            _ if shape.is_round() => {
                for start in (run.start..run.end).step_by(SLICE as usize) {
                    self.add_round(
                        grid,
                        chunk,
                        Run { start, end: run.end.min(start + SLICE), ..run },
                    )?;
                }
                Ok(())
            }
            _ => self.add_boxes(grid, chunk, run, shape),
        }
    }

    #[inline(always)]
    fn add_round(&mut self, grid: Grid, chunk: &Chunk, run: Run) -> Result<(), Exhausted> {
        let (start, count) = (run.start as usize, (run.end - run.start) as usize);
        let (x, y) = (&chunk.x[start..][..count], &chunk.y[start..][..count]);
        let width = &chunk.width[start..][..count];
        let [r, g, b, a] = &chunk.color;
        let (r, g) = (&r[start..][..count], &g[start..][..count]);
        let (b, a) = (&b[start..][..count], &a[start..][..count]);

        self.rects.resize(count, TileRect::NONE);
        let rects = &mut self.rects[..count];
        for i in 0..count {
            let reach = larger(width[i] * 0.5 + 0.5, LEAST_REACH);
            let rect = TileRect::around(grid, x[i], y[i], [reach; 2]);
            let drawable = is_drawable(x[i], y[i], width[i], [r[i], g[i], b[i], a[i]]);
            rects[i] =
                if drawable & (width[i] > 0.0) & (a[i] > 0.0) { rect } else { TileRect::NONE };
        }
        let first = self.packed.len();
        // `extend` would be a call, and so not compiled for the widest vectors.
        self.packed.resize(first + count, Packed::default());
        let packed = &mut self.packed[first..][..count];
        for i in 0..count {
            packed[i] = Packed::round(x[i], y[i], width[i] * 0.5, [r[i], g[i], b[i], a[i]]);
        }
        if width.iter().fold(false, |any, width| any | (width * 0.5 > MOST_PACKED_RADIUS)) {
            self.extents.resize(first, Extent::default());
            self.extents.extend((0..count).map(|i| Extent {
                x: x[i],
                y: y[i],
                radius: smaller(width[i] * 0.5, 4.0 * FAR),
                turn: Turn::default(),
            }));
        }
        self.enter_rects(grid.columns() as u32, first as u32)
    }

    /// Lists the tiles of each rect, the first of which is of record `first`.
    ///
    /// Whether a shape straddles tiles is a toss of a coin, and a wrong guess costs a CPU more than
    /// all the rest. So nothing branches on it: each gets room, and the straddlers are filled in after.
    #[inline(always)]
    fn enter_rects(&mut self, columns: u32, first: u32) -> Result<(), Exhausted> {
        let rects = &self.rects[..];
        self.homes.resize(rects.len(), 0);
        let mut total = 0;
        for (home, rect) in self.homes.iter_mut().zip(rects) {
            let (tile, count) = rect.first_and_count(columns);
            *home = tile | count << 16;
            total += count;
        }
        let mut at = self.entries.len();
        let end = at + total as usize;
        reserve(&mut self.entries, total as usize + 1)?;
        self.entries.resize(end + 1, Entry::default());
        self.straddlers.resize(rects.len(), 0);
        let (entries, straddlers) = (&mut self.entries[..], &mut self.straddlers[..]);
        let mut found = 0;
        for (&home, record) in self.homes.iter().zip(first..) {
            entries[at] = Entry { tile: home & 0xffff, record };
            straddlers[found] = at as u32;
            found += usize::from(home >> 16 > 1);
            at += home as usize >> 16;
        }
        for &at in &straddlers[..found] {
            let (mut at, Entry { record, .. }) = (at as usize, entries[at as usize]);
            let rect = rects[(record - first) as usize];
            if rect.first_and_count(columns).1 == 2 {
                entries[at + 1] = Entry { tile: rect.last(columns), record };
                continue;
            }
            rect.each(|column, row| {
                entries[at] = Entry { tile: row * columns + column, record };
                at += 1;
            });
        }
        self.entries.truncate(end);
        Ok(())
    }

    pub(super) fn add_boxes(
        &mut self,
        grid: Grid,
        chunk: &Chunk,
        run: Run,
        shape: &Shape,
    ) -> Result<(), Exhausted> {
        self.make_room((run.end - run.start) as usize)?;
        for i in run.start as usize..run.end as usize {
            let Some((packed, extent)) = read_box(chunk, i, shape) else { continue };
            if let Shape::Sprite { cells, snap: false } = shape {
                let texture = &cells[extent.turn.item as usize];
                let [width, height] =
                    [extent.radius, extent.turn.half_height].map(|half| 2.0 * half);
                if texture.is_squeezed(width, height) {
                    texture.mip_for(width, height)?;
                }
            }
            reserve(&mut self.entries, grid.tiles())?;
            let hull = Hull {
                centre: [extent.x, extent.y],
                direction: [extent.turn.cos, extent.turn.sin],
                half: [reach(extent.radius), reach(extent.turn.half_height)],
            };
            let record = self.packed.len() as u32;
            hull.each_tile(grid, |tile| self.entries.push(Entry { tile, record }));
            self.packed.push(packed);
            self.extents.push(extent);
        }
        Ok(())
    }

    /// For this many more records with extents.
    fn make_room(&mut self, count: usize) -> Result<(), Exhausted> {
        self.extents.resize(self.packed.len(), Extent::default());
        reserve(&mut self.packed, count)?;
        reserve(&mut self.extents, count)
    }

    /// Gives each tile one record for the whole ribbon, since its pixels are blended only once.
    pub(super) fn add_ribbon(
        &mut self,
        grid: Grid,
        chunk: &Chunk,
        run: Run,
    ) -> Result<(), Exhausted> {
        self.make_room(grid.tiles())?;
        reserve(&mut self.entries, grid.tiles())?;
        reserve(&mut self.stretches, grid.tiles())?;
        reserve(&mut self.joints, (run.end - run.start) as usize)?;
        self.open.resize(grid.tiles(), 0);
        let first_joint = self.joints.len();
        push_joints(&mut self.joints, &chunk.points[run.start as usize..run.end as usize]);
        let first_stretch = self.stretches.len();
        let first_entry = self.entries.len();
        for index in first_joint..self.joints.len().saturating_sub(1) {
            let (from, to) = (self.joints[index], self.joints[index + 1].point);
            if from.length == 0.0 {
                continue;
            }
            let across = reach(0.5 * larger(from.point.width, to.width));
            let hull = Hull {
                centre: [0.5 * (from.point.x + to.x), 0.5 * (from.point.y + to.y)],
                direction: from.direction,
                half: [0.5 * from.length + across, across],
            };
            let (start, end) = (index as u32, index as u32 + 1);
            hull.each_tile(grid, |tile| {
                let open = self.open[tile as usize] as usize;
                // `open` is never cleared, so it counts only if it leads back to this tile.
                let entry = open.checked_sub(first_stretch).map(|nth| first_entry + nth);
                if entry.and_then(|at| self.entries.get(at)).is_some_and(|e| e.tile == tile) {
                    self.stretches[open].end = end;
                    return;
                }
                let item = self.stretches.len() as u32;
                self.open[tile as usize] = item;
                self.stretches.push(Stretch { start, end });
                self.entries.push(Entry { tile, record: self.packed.len() as u32 });
                self.packed.push(Packed::with_extent([0.0; 4]));
                self.extents
                    .push(Extent { turn: Turn { item, ..Turn::default() }, ..Extent::default() });
            });
        }
        Ok(())
    }
}

fn read_box(chunk: &Chunk, i: usize, shape: &Shape) -> Option<(Packed, Extent)> {
    let (mut x, mut y, width, height) = (chunk.x[i], chunk.y[i], chunk.width[i], chunk.height[i]);
    let color = chunk.color.each_ref().map(|channel| channel[i]);
    let visible = width >= 0.0 && height > 0.0 && height.is_finite() && color[3] > 0.0;
    if !(visible && is_drawable(x, y, width, color)) {
        return None;
    }
    let [mut radius, mut half_height] = [width, height].map(|side| smaller(side * 0.5, 4.0 * FAR));
    let (mut cos, mut sin, mut item) = (chunk.cos[i], chunk.sin[i], 0);
    match shape {
        Shape::Square { snap: true, .. } => {
            (x, radius) = snap(x, radius);
            (y, half_height) = snap(y, half_height);
            (cos, sin) = (1.0, 0.0);
        }
        Shape::Streak => radius = larger(radius, half_height),
        Shape::Sprite { cells, .. } => item = chunk.cell[i].min(cells.len().checked_sub(1)? as u32),
        Shape::MapPlane(_) => item = chunk.cell[i],
        _ => {}
    }
    let length_squared = cos * cos + sin * sin;
    if !(length_squared.is_normal() && radius > 0.0 && half_height > 0.0) {
        return None;
    }
    if (length_squared - 1.0).abs() > 1e-4 {
        (cos, sin) = (cos / length_squared.sqrt(), sin / length_squared.sqrt());
    }
    Some((
        Packed::with_extent(color),
        Extent { x, y, radius, turn: Turn { half_height, cos, sin, item } },
    ))
}

/// Moves both ends of an interval, given by its centre and half length, to pixel boundaries.
fn snap(centre: f32, half: f32) -> (f32, f32) {
    // Cutting off what no canvas holds keeps the halves exact.
    let [low, high] =
        [centre - half, centre + half].map(|end| (end + 0.5).floor().clamp(-1e6, 1e6));
    (0.5 * (low + high), 0.5 * (high - low))
}

/// Appends a ribbon's points without repeats. One that cannot be drawn leaves a gap.
fn push_joints(joints: &mut Vec<Joint>, points: &[RibbonPoint]) {
    let mut joined = false;
    for point in points {
        if !is_drawable(point.x, point.y, point.width, point.color) {
            joined = false;
            continue;
        }
        if let Some(last) = joints.last_mut().filter(|_| joined) {
            let (dx, dy) = (point.x - last.point.x, point.y - last.point.y);
            let length = (dx * dx + dy * dy).sqrt();
            if length < 1e-3 {
                continue;
            }
            (last.direction, last.length) = ([dx / length, dy / length], length);
        }
        let width = point.width.clamp(0.0, 8.0 * FAR);
        let point = RibbonPoint { width, color: tame(point.color), ..*point };
        joints.push(Joint { point, direction: [0.0; 2], length: 0.0, along: 0.0 });
        joined = true;
    }
}
