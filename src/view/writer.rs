//! A chunk of primitives that is being written, in canvas pixels at scale 1.

use super::{
    Pose,
    lens::{Lens, see},
};
use crate::{
    base::{
        math::{Vec3, vec3},
        memory,
    },
    formula::{LANES, Lanes},
    raster::{Chunk, RibbonPoint, Run, Style},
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

impl Default for Turns {
    fn default() -> Self {
        Self { height: [0.0; LANES], cos: [1.0; LANES], sin: [0.0; LANES], cell: [0; LANES] }
    }
}

pub struct ChunkWriter<'a> {
    pub chunk: &'a mut Chunk,
    /// Output pixels for each canvas pixel.
    pub scale: f32,
    /// Of a nested scene.
    pub pose: Option<Pose>,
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

/// Adds a chunk to the end of another. Its `styles` begin at `first_style` among the other's.
pub fn append(out: &mut Chunk, chunk: &Chunk, styles: &[Style], first_style: u32) {
    let (rows, points) = (out.x.len(), out.points.len());
    let room = memory::reserve(&mut out.points, chunk.points.len());
    out.is_cut_short |= chunk.is_cut_short
        || room.and(memory::reserve(&mut out.values, chunk.values.len())).is_err();
    if out.is_cut_short {
        return;
    }
    for &Run { style, start, end } in &chunk.runs {
        let is_ribbon = styles[style as usize].shape.is_ribbon();
        let base = if is_ribbon { points } else { rows } as u32;
        let run = Run { style: first_style + style, start: base + start, end: base + end };
        match out.runs.last_mut() {
            Some(last) if !is_ribbon && last.style == run.style => last.end = run.end,
            _ => out.runs.push(run),
        }
    }
    // Round shapes leave some columns short.
    fn join<T: Copy + Default>(column: &mut Vec<T>, rows: usize, more: &[T]) {
        if !more.is_empty() {
            column.resize(rows, T::default());
            column.extend_from_slice(more);
        }
    }
    let Chunk { x, y, width, height, cos, sin, color, cell, .. } = out;
    let more = [&chunk.x, &chunk.y, &chunk.width, &chunk.height, &chunk.cos, &chunk.sin];
    let columns = [x, y, width, height, cos, sin].into_iter().chain(color);
    columns.zip(more.into_iter().chain(&chunk.color)).for_each(|(all, more)| join(all, rows, more));
    join(cell, rows, &chunk.cell);
    out.points.extend_from_slice(&chunk.points);
    out.values.extend_from_slice(&chunk.values);
}

impl ChunkWriter<'_> {
    /// Says whose the next primitives are. A layer that writes one for each stored row need not.
    #[inline(always)]
    pub fn own(&mut self, id: u64) {
        if let (Some(owners), Some(depths)) = (&mut self.owners, &self.depths) {
            owners.push((depths.len(), id));
        }
    }

    /// Turned, shifted and tinted by the pose, and not yet scaled.
    pub fn posed(&self, quad: Quad) -> Quad {
        self.pose.map_or(quad, |pose| Quad {
            centre: pose.place(quad.centre),
            axis: pose.turn(quad.axis),
            color: pose.tinted(quad.color),
            ..quad
        })
    }

    pub fn quad(&mut self, style: u32, quad: Quad) {
        self.posed_quad(style, self.posed(quad));
    }

    pub fn posed_quad(&mut self, style: u32, quad: Quad) {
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
        if let Some(pose) = &self.pose {
            pose_rows(chunk, len, turns.is_some(), pose);
        }
    }

    /// Turns round the order of rows that are all of one style.
    pub fn reverse(&mut self) {
        if self.chunk.is_cut_short {
            return;
        }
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
        let posed = |point: RibbonPoint| {
            self.pose.map_or(point, |pose| {
                let Vec3 { x, y, .. } = pose.place(vec3(point.x, point.y, 0.0));
                RibbonPoint { x, y, color: pose.tinted(point.color), ..point }
            })
        };
        let scaled = |point: RibbonPoint| RibbonPoint {
            x: point.x * scale,
            y: point.y * scale,
            width: point.width * scale,
            ..point
        };
        self.chunk.points.extend(points.map(posed).map(scaled));
        let end = self.chunk.points.len() as u32;
        if end - start < 2 {
            return self.chunk.points.truncate(start as usize);
        }
        self.chunk.runs.push(Run { style, start, end });
        self.depths.iter_mut().for_each(|depths| depths.push(depth));
    }
}

/// Poses the last rows of a chunk, which are already scaled.
fn pose_rows(chunk: &mut Chunk, count: usize, are_turned: bool, pose: &Pose) {
    let first = chunk.x.len() - count;
    let turn = |xs: &mut [f32], ys: &mut [f32], shift: Vec3| {
        for (x, y) in xs[first..].iter_mut().zip(&mut ys[first..]) {
            Vec3 { x: *x, y: *y, .. } = pose.turn(vec3(*x, *y, 0.0)) + shift;
        }
    };
    turn(&mut chunk.x, &mut chunk.y, pose.shift * pose.scale);
    if are_turned {
        turn(&mut chunk.cos, &mut chunk.sin, Vec3::ZERO);
    }
    for (column, factor) in chunk.color.iter_mut().zip(pose.tint) {
        column[first..].iter_mut().for_each(|level| *level *= factor);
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
