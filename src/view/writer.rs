//! A chunk of primitives that is being written, in canvas pixels at scale 1.

use super::lens::{Lens, see};
use crate::{
    base::{math::Vec3, memory},
    formula::{LANES, Lanes},
    raster::{Chunk, RibbonPoint, Run},
    sim::{Lane, sample::Columns},
};

/// One turned box.
#[derive(Clone, Copy)]
pub struct Quad {
    /// Its z is the depth.
    pub centre: Vec3,
    pub width: f32,
    pub height: f32,
    /// The unit vector along the width.
    pub axis: Vec3,
    pub color: [f32; 4],
    pub cell: u32,
}

impl Quad {
    /// A box of the scene that faces the camera.
    pub fn upright(lens: Option<&Lens>, centre: Vec3, size: [f32; 2], color: [f32; 4]) -> Self {
        let seen = see(lens, centre);
        let [width, height] = size.map(|side| side * seen.scale);
        Self { centre: seen.point, width, height, axis: Vec3::RIGHT, color, cell: 0 }
    }
}

/// The columns that a sample's boxes have and round shapes lack.
pub struct Turns {
    pub height: Lane,
    pub cos: Lane,
    pub sin: Lane,
    pub cell: [u32; LANES],
}

pub struct ChunkWriter<'a> {
    pub chunk: &'a mut Chunk,
    /// Output pixels for each canvas pixel.
    pub scale: f32,
    /// When the primitives are to be sorted: the depth of each row, or of each ribbon.
    pub depths: Option<&'a mut Vec<f32>>,
    /// For passes, beside `depths`: where each particle's primitives begin, and its id.
    pub owners: Option<&'a mut Vec<(usize, u64)>>,
}

pub fn clear(chunk: &mut Chunk) {
    let Chunk { runs, x, y, width, color, height, cos, sin, cell, points, values, is_cut_short } =
        chunk;
    *is_cut_short = false;
    [x, y, width, height, cos, sin, values].into_iter().chain(color).for_each(Vec::clear);
    runs.clear();
    cell.clear();
    points.clear();
}

/// Counts the last `count` rows of a chunk as being of `style`.
pub fn close_rows(chunk: &mut Chunk, style: u32, count: usize) {
    let end = chunk.x.len() as u32;
    match chunk.runs.last_mut() {
        Some(run) if run.style == style => run.end = end,
        _ => chunk.runs.push(Run { style, start: end - count as u32, end }),
    }
}

impl ChunkWriter<'_> {
    /// Says whose the next primitives are. A layer that writes one for each stored row need not.
    #[inline(always)]
    pub fn own(&mut self, id: u64) {
        if let (Some(owners), Some(depths)) = (&mut self.owners, &self.depths) {
            owners.push((depths.len(), id));
        }
    }

    pub fn quad(&mut self, style: u32, quad: Quad) {
        let (rows, chunk) = (self.chunk.x.len(), &mut *self.chunk);
        // The columns double together.
        if rows == chunk.x.capacity() && memory::claim(rows * size_of::<Quad>()).is_err() {
            chunk.is_cut_short = true;
            return;
        }
        chunk.x.push(quad.centre.x * self.scale);
        chunk.y.push(quad.centre.y * self.scale);
        chunk.width.push(quad.width * self.scale);
        chunk.height.push(quad.height * self.scale);
        chunk.cos.push(quad.axis.x);
        chunk.sin.push(quad.axis.y);
        chunk.cell.push(quad.cell);
        chunk.color.iter_mut().zip(quad.color).for_each(|(column, value)| column.push(value));
        self.depths.iter_mut().for_each(|depths| depths.push(quad.centre.z));
        close_rows(chunk, style, 1);
    }

    #[inline(always)]
    pub fn rows(&mut self, style: u32, columns: Columns, turns: Option<&Turns>) {
        let (chunk, scale) = (&mut *self.chunk, self.scale);
        let Columns { len, position: [x, y, depth], size, color } = columns;
        let append = |column: &mut Vec<f32>, rows| match rows {
            Lanes::Same(value) => column.resize(column.len() + len, value),
            Lanes::Each(values) => column.extend_from_slice(&values[..len]),
        };
        let height = turns.map(|turns| (&mut chunk.height, Lanes::Each(&turns.height)));
        for (column, rows) in [(&mut chunk.x, x), (&mut chunk.y, y), (&mut chunk.width, size)]
            .into_iter()
            .chain(height)
        {
            let start = column.len();
            append(column, rows);
            if scale != 1.0 {
                column[start..].iter_mut().for_each(|length| *length *= scale);
            }
        }
        chunk.color.iter_mut().zip(color).for_each(|(column, rows)| append(column, rows));
        if let Some(turns) = turns {
            chunk.cos.extend_from_slice(&turns.cos[..len]);
            chunk.sin.extend_from_slice(&turns.sin[..len]);
            chunk.cell.extend_from_slice(&turns.cell[..len]);
        }
        self.depths.iter_mut().for_each(|depths| append(depths, depth));
        close_rows(chunk, style, len);
    }

    /// Turns round the order of rows that are all of one style.
    pub fn reverse(&mut self) {
        let Chunk { x, y, width, color, height, cos, sin, cell, values, .. } = self.chunk;
        if !values.is_empty() {
            let stride = values.len() / x.len().max(1);
            values.reverse();
            values.chunks_mut(stride).for_each(<[f32]>::reverse);
        }
        let columns = [x, y, width, height, cos, sin].into_iter().chain(color);
        columns.chain(self.depths.as_deref_mut()).for_each(|column| column.reverse());
        cell.reverse();
    }

    pub fn ribbon(
        &mut self,
        style: u32,
        depth: f32,
        points: impl ExactSizeIterator<Item = RibbonPoint>,
    ) {
        let room = memory::reserve(&mut self.chunk.points, points.len());
        if room.and(memory::reserve(&mut self.chunk.runs, 1)).is_err() {
            self.chunk.is_cut_short = true;
            return;
        }
        let (start, scale) = (self.chunk.points.len() as u32, self.scale);
        let scaled = |point: RibbonPoint| RibbonPoint {
            x: point.x * scale,
            y: point.y * scale,
            width: point.width * scale,
            ..point
        };
        self.chunk.points.extend(points.map(scaled));
        let end = self.chunk.points.len() as u32;
        if end - start < 2 {
            return self.chunk.points.truncate(start as usize);
        }
        self.chunk.runs.push(Run { style, start, end });
        self.depths.iter_mut().for_each(|depths| depths.push(depth));
    }
}

/// The shifts at which something within `reach` of `centre` shows on a canvas whose edges wrap, up
/// to `laps` canvases away.
pub fn wrap_shifts(
    wrap: [f32; 2],
    centre: Vec3,
    reach: f32,
    laps: u8,
) -> impl Iterator<Item = Vec3> {
    let along = move |length: f32, at: f32| {
        let lap = move |lap: u8| {
            let shift = f32::from(lap) * length;
            [
                (at + (shift - length) < reach).then_some(shift),
                (at + reach > shift).then_some(-shift),
            ]
        };
        let laps =
            (1..=laps).map(lap).take_while(move |shifts| length > 0.0 && *shifts != [None; 2]);
        [0.0].into_iter().chain(laps.flatten().flatten())
    };
    along(wrap[1], centre.y)
        .flat_map(move |y| along(wrap[0], centre.x).map(move |x| Vec3 { x, y, z: 0.0 }))
}
