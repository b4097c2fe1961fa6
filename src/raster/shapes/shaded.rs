//! Shapes whose pixels a program colours, sixteen blocks to a run.
//!
//! A shape that has a kernel is first drawn by it on a spare tile, so that it covers just what it
//! would unshaded, and only the blocks that it touches reach the program.

use crate::base::simd::{Floats, Quad, apart, interleaved, load, load_planes};
use crate::formula::{LANES, Lanes, Loaded, Registers};
use crate::raster::bins::BinRun;
use crate::raster::bins::packed::{Packed, SPARE_RECORDS};
use crate::raster::record::{Record, Turn, reach};
use crate::raster::tile::painter::{Bounds, Painter};
use crate::raster::tile::{Pixels, row_start};
use crate::raster::{Base, Blend, Fragment, Placement, Shader, Shape, Style};
use fearless_simd::prelude::*;
use std::array::from_fn;

const BLOCKS: usize = LANES / 16;

/// A column for the program. Each block's pixels are in rows.
type Column = [Quad; BLOCKS];

pub struct Scratch {
    spare: Box<Pixels>,
    /// Of the blocks that one primitive may touch.
    corners: Vec<[i32; 2]>,
    batch: Batch,
}

#[repr(C, align(64))]
struct Batch {
    place: [Column; 2],
    drawn: [Column; 4],
    corners: Vec<[i32; 2]>,
    registers: Registers,
}

/// One primitive.
struct Job<'a> {
    shader: &'a Shader,
    values: &'a [f32],
    record: Record,
}

impl Default for Scratch {
    fn default() -> Self {
        let (column, registers) = ([[0.0; 16]; BLOCKS], Registers::default());
        let batch =
            Batch { place: [column; 2], drawn: [column; 4], corners: Vec::new(), registers };
        Self { spare: Pixels::clear(), corners: Vec::new(), batch }
    }
}

/// From a block's pixels in columns to the same in rows, or back.
fn transposed(block: &Quad) -> Quad {
    from_fn(|lane| block[lane % 4 * 4 + lane / 4])
}

impl Scratch {
    pub fn draw<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        kernels: &mut super::Scratch,
        run: BinRun,
        shader: &Shader,
    ) {
        for index in 0..run.count {
            let (packed, extents) = (&run.packed[index..], &run.extents[index..=index]);
            let values = &run.values[packed[0].first_value()..][..shader.stride];
            let record = packed[0].record(extents.first(), painter.origin());
            let (one, mut job) =
                (BinRun { count: 1, packed, extents, ..run }, Job { shader, values, record });
            match &shader.base {
                Base::Drawn(style @ Style { shape: Shape::Ribbon { .. }, .. }) => {
                    let stretch = run.stretches[extents[0].turn.item as usize];
                    job.record.color = run.joints[stretch.start as usize].point.color;
                    self.ribbon(painter, kernels, one, style, &job);
                }
                Base::Drawn(style) => self.drawn(painter, kernels, one, style, &job),
                &Base::Plane { reach } => self.plane(painter, &extents[0].turn, reach, &job),
            }
            self.batch.flush(painter, &job);
        }
    }

    fn list_blocks<S: Simd>(&mut self, painter: &mut Painter<S>, record: &Record, turn: &Turn) {
        let half = [record.radius, turn.half_height].map(|half| reach(half) + 1.0);
        self.corners.clear();
        painter.corners::<4>(Bounds::of_box(record, turn, half), |_, column, row| {
            self.corners.push([column, row]);
        });
    }

    fn drawn<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        kernels: &mut super::Scratch,
        one: BinRun,
        style: &Style,
        job: &Job,
    ) {
        self.list_blocks(painter, &job.record, &one.extents[0].turn);
        let start =
            |[column, row]: [i32; 2], line| row_start(row as usize + line) + column as usize;
        for &corner in &self.corners {
            (0..4).for_each(|line| self.spare.all[start(corner, line)..][..4].fill([0.0; 4]));
        }
        // The kernels of small round shapes read no extent.
        let Record { x, y, radius, color } = job.record;
        let round = [Packed::round(x, y, radius, color); SPARE_RECORDS + 1];
        let one = if style.shape.is_round() { BinRun { packed: &round, ..one } } else { one };
        super::draw(&mut painter.on(&mut self.spare), kernels, one, style);
        let simd = painter.simd;
        apart(
            simd,
            #[inline(always)]
            || {
                for &corner in &self.corners {
                    let mut block = [[0.0; 4]; 16];
                    for (line, pixels) in block.chunks_exact_mut(4).enumerate() {
                        pixels.copy_from_slice(&self.spare.all[start(corner, line)..][..4]);
                    }
                    let channels = load_planes(simd, &block);
                    if channels[3].simd_gt(0.0).any_true() {
                        let slot = self.batch.corners.len();
                        for (channel, column) in channels.iter().zip(&mut self.batch.drawn) {
                            channel.store_array(&mut column[slot]);
                        }
                        self.batch.add_around(painter, corner, job);
                    }
                }
            },
        );
    }

    fn plane<S: Simd>(&mut self, painter: &mut Painter<S>, turn: &Turn, reach: f32, job: &Job) {
        self.list_blocks(painter, &job.record, turn);
        let placement = Placement::read(|index| job.values[index]);
        for &corner in &self.corners {
            if may_touch(&placement, reach, offset(painter.origin(), corner, &job.record)) {
                self.batch.add_around(painter, corner, job);
            }
        }
    }

    fn ribbon<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        kernels: &mut super::Scratch,
        one: BinRun,
        style: &Style,
        job: &Job,
    ) {
        kernels.ribbons.hold();
        super::draw(&mut painter.copy(), kernels, one, style);
        let [red, green, blue, _] = job.record.color;
        kernels.ribbons.release(|corner, strength, place| {
            let (slot, strength) = (self.batch.corners.len(), transposed(strength));
            for (column, level) in self.batch.drawn.iter_mut().zip([red, green, blue, 1.0]) {
                column[slot] = strength.map(|strength| strength * level);
            }
            for (column, shares) in self.batch.place.iter_mut().zip(place) {
                column[slot] = transposed(shares);
            }
            self.batch.add(painter, corner, job);
        });
    }
}

/// From a primitive's centre to a block's corner, with the same bits in any tile.
#[inline(always)]
fn offset(origin: [u32; 2], [column, row]: [i32; 2], record: &Record) -> [f32; 2] {
    [(origin[0] as i32 + column) as f32 - record.x, (origin[1] as i32 + row) as f32 - record.y]
}

/// Whether the block at this offset may be neither wholly beyond a figure nor wholly in its hole.
fn may_touch(placement: &Placement<f32>, reach: f32, [left, top]: [f32; 2]) -> bool {
    // A pixel beyond its outermost centres, for the edges' smoothing.
    let corners = [[-0.5, -0.5], [4.5, -0.5], [-0.5, 4.5], [4.5, 4.5]].map(|[x, y]| {
        placement.from_pixel.map(|row| row[0] * (left + x) + row[1] * (top + y) + row[2])
    });
    if corners.iter().any(|corner| corner[2] <= 0.0) {
        return corners.iter().any(|corner| corner[2] > 0.0);
    }
    let corners = corners.map(|[x, y, w]| [x / w, y / w]);
    let hole = 1.0 - placement.rim[0].max(placement.rim[1]);
    let outward = [corners[0][0] + corners[3][0], corners[0][1] + corners[3][1]];
    let rim = reach * (outward[0] * outward[0] + outward[1] * outward[1]).sqrt();
    !(corners.iter().all(|[x, y]| x * x + y * y < hole * hole)
        || corners.iter().all(|[x, y]| x * outward[0] + y * outward[1] > rim))
}

impl Batch {
    /// [`Self::add`], with each pixel's place from the primitive's centre.
    #[inline(always)]
    fn add_around<S: Simd>(&mut self, painter: &mut Painter<S>, corner: [i32; 2], job: &Job) {
        let ([x, y], slot) = (offset(painter.origin(), corner, &job.record), self.corners.len());
        for lane in 0..16 {
            self.place[0][slot][lane] = x + ((lane % 4) as f32 + 0.5);
            self.place[1][slot][lane] = y + ((lane / 4) as f32 + 0.5);
        }
        self.add(painter, corner, job);
    }

    /// Counts in the block whose columns have just been written.
    #[inline(always)]
    fn add<S: Simd>(&mut self, painter: &mut Painter<S>, corner: [i32; 2], job: &Job) {
        self.corners.push(corner);
        if self.corners.len() == BLOCKS {
            self.flush(painter, job);
        }
    }

    /// Shades and blends the blocks that wait.
    #[inline(never)]
    fn flush<S: Simd>(&mut self, painter: &mut Painter<S>, job: &Job) {
        let Self { place, drawn, corners, registers } = self;
        if corners.is_empty() {
            return;
        }
        let (Job { shader, values, record }, place, drawn) = (job, &*place, &*drawn);
        let [red, green, blue, alpha] = record.color;
        let outputs = shader.program.run(registers, 16 * corners.len(), &mut |&input, _| match (
            input,
            &shader.base,
        ) {
            (Fragment::Value(index), _) => Loaded::Same(values[index]),
            (Fragment::Place(axis), _) => Loaded::Each(place[axis].as_flattened()),
            (Fragment::Drawn(channel), Base::Drawn(_)) => {
                Loaded::Each(drawn[channel].as_flattened())
            }
            (Fragment::Drawn(channel), Base::Plane { .. }) => {
                Loaded::Same([red, green, blue, 1.0][channel] * alpha)
            }
        });
        let mut channels = [0, 1, 2, 3].map(|channel| outputs.get(channel));
        if painter.blend == Blend::Add {
            channels[3] = Lanes::Same(0.0);
        }
        apart(
            painter.simd,
            #[inline(always)]
            || {
                for (slot, &corner) in corners.iter().enumerate() {
                    blend(painter, corner, &channels, slot);
                }
            },
        );
        corners.clear();
    }
}

#[inline(always)]
fn blend<S: Simd>(
    painter: &mut Painter<S>,
    [column, row]: [i32; 2],
    channels: &[Lanes; 4],
    slot: usize,
) {
    let (simd, one) = (painter.simd, painter.splat(1.0));
    let mut planes = [one; 4];
    for (plane, channel) in planes.iter_mut().zip(channels) {
        *plane = match *channel {
            Lanes::Same(value) => painter.splat(value),
            Lanes::Each(values) => Floats::from_slice(simd, &values[16 * slot..][..16]),
        };
    }
    let (mut pixels, mut rows) = ([[0.0; 4]; 16], [one; 4]);
    interleaved(planes, &mut pixels);
    for (row, pixels) in rows.iter_mut().zip(pixels.as_flattened().as_chunks().0) {
        *row = load(simd, pixels);
    }
    // To these a clear colour is not the same as none.
    let cover = match painter.blend {
        Blend::Factors { .. } => {
            load(simd, &transposed(&pixels.map(|[.., alpha]| f32::from(alpha > 0.0))))
        }
        _ => one,
    };
    painter.block(column, row).mix(rows, cover);
}
