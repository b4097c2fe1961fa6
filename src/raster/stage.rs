//! The first half of binning: a chunk's columns into records, and the tiles that each one touches.
//!
//! This is where bad values stop. Knows where shapes reach, and nothing of how they look.

use super::canvas::{Grid, TILE_HEIGHT, TILE_WIDTH};
use super::record::{
    FAR, Joint, LEAST_REACH, Pose, Record, Stretch, is_drawable, larger, reach, smaller, tame,
};
use super::{Chunk, RibbonPoint, Run, Shape};

/// One record's place in one tile.
#[derive(Clone, Copy)]
pub struct Entry {
    pub tile: u32,
    pub record: u32,
}

/// A chunk on its way into the bins. Each thread reuses one.
#[derive(Default)]
pub struct Stage {
    pub records: Vec<Record>,
    /// Beside `records`; empty as long as every shape is round.
    pub poses: Vec<Pose>,
    /// In draw order.
    pub entries: Vec<Entry>,
    pub joints: Vec<Joint>,
    pub stretches: Vec<Stretch>,
    spans: Vec<Span>,
    /// For each tile, its latest entry in `stretches`, which may be an earlier ribbon's.
    open: Vec<u32>,
}

/// A rectangle of tiles: the first and last column, then the first and last row, a byte each.
#[derive(Clone, Copy, PartialEq)]
struct Span(u32);

impl Span {
    const NONE: Self = Self(1);

    /// The tiles with a pixel centre within the given distances of (`x`, `y`).
    #[inline(always)]
    fn around(grid: Grid, x: f32, y: f32, [reach_x, reach_y]: [f32; 2]) -> Self {
        #[inline(always)]
        fn tile(at: f32, pixels: usize, side: usize) -> u32 {
            // Adding 2²³ leaves the nearest integer in the low bits. Unlike `as`, it vectorises.
            let pixel = smaller(larger(at, 0.0), pixels as f32 - 1.0) + 8_388_608.0;
            (pixel.to_bits() & 0xffff) / side as u32
        }
        let [left, right, top, bottom] = [x - reach_x, x + reach_x, y - reach_y, y + reach_y];
        let on_canvas = (right > 0.0)
            & (bottom > 0.0)
            & (left < grid.width as f32)
            & (top < grid.height as f32);
        let packed = tile(left, grid.width, TILE_WIDTH)
            | tile(right - 1.0, grid.width, TILE_WIDTH) << 8
            | tile(top, grid.height, TILE_HEIGHT) << 16
            | tile(bottom - 1.0, grid.height, TILE_HEIGHT) << 24;
        if on_canvas { Self(packed) } else { Self::NONE }
    }

    #[inline(always)]
    fn each(self, mut visit: impl FnMut(u32, u32)) {
        let [left, right, top, bottom] = self.0.to_le_bytes().map(u32::from);
        if (self.0 ^ self.0 >> 8) & 0x00ff_00ff == 0 {
            return visit(left, top);
        }
        for row in top..bottom + 1 {
            for column in left..right + 1 {
                visit(column, row);
            }
        }
    }
}

/// A turned rectangle that holds all that a primitive colours.
struct Hull {
    centre: [f32; 2],
    direction: [f32; 2],
    half: [f32; 2],
}

impl Hull {
    /// Visits the tiles that it touches, which for a long diagonal are few of those around it.
    #[inline(always)]
    fn each_tile(&self, grid: Grid, mut visit: impl FnMut(u32)) {
        let Self { centre: [x, y], direction: [cos, sin], half: [along, across] } = *self;
        let (c, s) = (cos.abs(), sin.abs());
        let extent = [along * c + across * s, along * s + across * c];
        let span = Span::around(grid, x, y, extent.map(|half| larger(half, LEAST_REACH)));
        let columns = grid.columns() as u32;
        if extent[0] + extent[1] < TILE_HEIGHT as f32 {
            return span.each(|column, row| visit(row * columns + column));
        }
        let (half_x, half_y) = (TILE_WIDTH as f32 / 2.0, TILE_HEIGHT as f32 / 2.0);
        let slack_along = along + half_x * c + half_y * s + LEAST_REACH;
        let slack_across = across + half_x * s + half_y * c + LEAST_REACH;
        span.each(|column, row| {
            let dx = (2 * column + 1) as f32 * half_x - x;
            let dy = (2 * row + 1) as f32 * half_y - y;
            if (dx * cos + dy * sin).abs() <= slack_along
                && (dy * cos - dx * sin).abs() <= slack_across
            {
                visit(row * columns + column);
            }
        });
    }
}

impl Stage {
    pub fn clear(&mut self) {
        self.records.clear();
        self.poses.clear();
        self.entries.clear();
        self.joints.clear();
        self.stretches.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, grid: Grid, chunk: &Chunk, run: Run, shape: &Shape) {
        match shape {
            _ if run.start >= run.end => {}
            Shape::Ribbon { .. } => self.add_ribbon(grid, chunk, run),
            _ if shape.is_round() => self.add_round(grid, chunk, run),
            _ => self.add_boxes(grid, chunk, run, shape),
        }
    }

    #[inline(always)]
    fn add_round(&mut self, grid: Grid, chunk: &Chunk, run: Run) {
        let (start, count) = (run.start as usize, (run.end - run.start) as usize);
        let (x, y) = (&chunk.x[start..][..count], &chunk.y[start..][..count]);
        let width = &chunk.width[start..][..count];
        let [r, g, b, a] = &chunk.color;
        let (r, g) = (&r[start..][..count], &g[start..][..count]);
        let (b, a) = (&b[start..][..count], &a[start..][..count]);

        self.spans.resize(count, Span::NONE);
        let spans = &mut self.spans[..count];
        for i in 0..count {
            let reach = larger(width[i] * 0.5 + 0.5, LEAST_REACH);
            let span = Span::around(grid, x[i], y[i], [reach; 2]);
            let drawable = is_drawable(x[i], y[i], width[i], [r[i], g[i], b[i], a[i]]);
            spans[i] = if drawable & (width[i] > 0.0) & (a[i] > 0.0) { span } else { Span::NONE };
        }
        let first = self.records.len() as u32;
        self.records.extend((0..count).map(|i| Record {
            x: x[i],
            y: y[i],
            radius: smaller(width[i] * 0.5, 4.0 * FAR),
            style: run.style,
            color: tame([r[i], g[i], b[i], a[i]]),
        }));
        let columns = grid.columns() as u32;
        // As a local value, its length can stay in a register.
        let mut entries = std::mem::take(&mut self.entries);
        for (span, record) in spans.iter().zip(first..) {
            span.each(|column, row| entries.push(Entry { tile: row * columns + column, record }));
        }
        self.entries = entries;
    }

    fn add_boxes(&mut self, grid: Grid, chunk: &Chunk, run: Run, shape: &Shape) {
        self.poses.resize(self.records.len(), Pose::default());
        for i in run.start as usize..run.end as usize {
            let Some((record, pose)) = read_box(chunk, i, run.style, shape) else { continue };
            let hull = Hull {
                centre: [record.x, record.y],
                direction: [pose.cos, pose.sin],
                half: [reach(record.radius), reach(pose.half_height)],
            };
            let index = self.records.len() as u32;
            hull.each_tile(grid, |tile| self.entries.push(Entry { tile, record: index }));
            self.records.push(record);
            self.poses.push(pose);
        }
    }

    /// Gives each tile one record for the whole ribbon, since its pixels are blended only once.
    fn add_ribbon(&mut self, grid: Grid, chunk: &Chunk, run: Run) {
        self.poses.resize(self.records.len(), Pose::default());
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
                self.entries.push(Entry { tile, record: self.records.len() as u32 });
                self.records.push(Record { style: run.style, ..Record::default() });
                self.poses.push(Pose { item, ..Pose::default() });
            });
        }
    }
}

fn read_box(chunk: &Chunk, i: usize, style: u32, shape: &Shape) -> Option<(Record, Pose)> {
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
        _ => {}
    }
    let length_squared = cos * cos + sin * sin;
    if !(length_squared.is_normal() && radius > 0.0 && half_height > 0.0) {
        return None;
    }
    if (length_squared - 1.0).abs() > 1e-4 {
        (cos, sin) = (cos / length_squared.sqrt(), sin / length_squared.sqrt());
    }
    Some((Record { x, y, radius, style, color: tame(color) }, Pose { half_height, cos, sin, item }))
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
        joints.push(Joint { point, direction: [0.0; 2], length: 0.0 });
        joined = true;
    }
}
