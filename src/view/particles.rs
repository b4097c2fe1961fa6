//! Samples of particles into billboards.

use super::{
    Moment, figures,
    flipbook::Flipbook,
    ribbons, shading,
    writer::{ChunkWriter, Quad, Turns, wrap_shifts},
};
use crate::{
    base::math::{Vec3, vec3},
    formula::LANES,
    scene::draw::{Draw, Shape},
    sim::{
        System,
        sample::{Sample, sample_ranges},
        store::Block,
    },
};

/// A shape whose stretch covers more than this share of its distance from the camera is passing it.
/// Its speed on the canvas then changes too fast to tell its length.
const PASSING: f32 = 0.25;

/// One layer's particles at one moment.
pub struct LayerView<'a> {
    pub moment: &'a Moment<'a>,
    pub system: &'a System,
    pub draw: &'a Draw,
    /// The index of the layer's first style.
    pub style: u32,
    pub flipbook: &'a Flipbook,
}

impl LayerView<'_> {
    #[inline(always)]
    pub fn draw(&self, blocks: &[Block], writer: &mut ChunkWriter) {
        let Self { draw, moment, system, .. } = *self;
        let (time, tick) = (moment.time, &moment.sim.tick);
        let mut sample = Sample::default();
        let mut turns = Turns::default();
        let is_round = draw.is_round();
        let is_line = system.plan().bolts.is_some() || matches!(draw.shape, Shape::Ribbon(_));
        let is_in_place =
            draw.anchor == [0.5; 2] && moment.lens.is_none() && self.wrap() == [0.0; 2];
        let is_plain = is_round && !is_line && is_in_place;
        for block in blocks {
            for rows in sample_ranges(block) {
                if is_plain {
                    writer.rows(self.style, sample.rounds(system, block, rows, time, tick), None);
                    continue;
                }
                sample.read(&system.plan().picture, system, block, rows, time, tick);
                if is_line {
                    ribbons::draw(self, block, &sample, writer);
                    continue;
                }
                let unleant = draw.tilt.is_some().then(|| sample.position[1]);
                match unleant {
                    Some(_) => shading::enter_plane(&mut sample),
                    None => self.project(&mut sample),
                }
                if is_round {
                    turns.height = sample.size;
                } else {
                    self.shape_boxes(&mut sample, &mut turns);
                }
                self.place(&mut sample, &mut turns);
                figures::frame(draw.shape.figures(), &mut sample, &mut turns);
                if let Some(unleant) = &unleant {
                    shading::lean(&mut sample, unleant);
                }
                self.write(block, &sample, (!is_round).then_some(&turns), writer);
            }
        }
    }

    /// Turns positions, velocities and sizes into those on the canvas.
    #[inline(always)]
    pub fn project(&self, sample: &mut Sample) {
        let Some(lens) = &self.moment.lens else { return };
        let draw = self.draw;
        let is_streak = matches!(draw.shape, Shape::Streak);
        let ([x, y, z], [vx, vy, vz]) = (&mut sample.position, &mut sample.velocity);
        for i in 0..sample.rows.len().min(LANES) {
            let (point, velocity) = (vec3(x[i], y[i], z[i]), vec3(vx[i], vy[i], vz[i]));
            let (mut seen, stretch) = (lens.see(point), sample.stretch[i]);
            let (mut crossing, step) = (lens.velocity(seen, velocity), velocity * stretch);
            if stretch > 0.0 && seen.scale > 0.0 && lens.nearing(seen, step) > PASSING {
                let head = if is_streak { point } else { point + step * 0.5 };
                if let Some([(tail, _), (head, _)]) = lens.see_line(head - step, head) {
                    crossing = (head.point - tail.point).flat() * (1.0 / stretch);
                    if !is_streak {
                        seen.point = Vec3 { z: seen.point.z, ..(head.point + tail.point) * 0.5 };
                    }
                }
            }
            [vx[i], vy[i], vz[i]] = crossing.to_array();
            [x[i], y[i], z[i]] = seen.point.to_array();
            sample.size[i] *= seen.scale;
            sample.alive[i] = if seen.scale > 0.0 { sample.alive[i] } else { 0.0 };
        }
    }

    /// Sets each box's height, angle and texture, and makes the sample's size its width.
    #[inline(always)]
    pub fn shape_boxes(&self, sample: &mut Sample, out: &mut Turns) {
        let (draw, len) = (self.draw, sample.rows.len().min(LANES));
        (out.cos, out.sin) = (sample.cos, sample.sin);
        for i in 0..len {
            out.height[i] = sample.size[i] * sample.aspect[i];
        }
        if let Shape::Sprite(sprite) = &draw.shape {
            let textures = &self.flipbook.textures[..];
            if let [only] = textures {
                out.height.iter_mut().for_each(|height| *height *= only.aspect());
            } else {
                for (i, _) in sample.living() {
                    out.cell[i] = self.flipbook.cell(sprite, sample, i);
                    out.height[i] *= textures[out.cell[i] as usize].aspect();
                }
            }
        }
        figures::shape(draw.shape.figures(), sample, out);
        for i in 0..len {
            out.height[i] *= sample.squash[i];
        }
        if draw.align {
            // A streak's head is on the position; anything else stretches both ways.
            let lag = if let Shape::Streak = draw.shape { 0.5 } else { 0.0 };
            for i in 0..len {
                let velocity = vec3(sample.velocity[0][i], sample.velocity[1][i], 0.0);
                let axis = vec3(out.cos[i], out.sin[i], 0.0).turned(velocity.unit_or(Vec3::RIGHT));
                let extra =
                    if sample.size[i] > 0.0 { velocity.length() * sample.stretch[i] } else { 0.0 };
                (out.cos[i], out.sin[i]) = (axis.x, axis.y);
                sample.size[i] += extra;
                sample.position[0][i] -= axis.x * extra * lag;
                sample.position[1][i] -= axis.y * extra * lag;
            }
        }
    }

    /// Turns positions into centres by the anchor, snaps them, and gives the dead no size.
    #[inline(always)]
    fn place(&self, sample: &mut Sample, turns: &mut Turns) {
        let (draw, len) = (self.draw, sample.rows.len().min(LANES));
        let (snap, border) = match &draw.shape {
            Shape::Square(square) => {
                (square.snap, square.stroke.filter(|_| square.stroke_outside).unwrap_or(0.0))
            }
            Shape::Sprite(sprite) => (sprite.snap, 0.0),
            _ => (false, 0.0),
        };
        let [x, y, _] = &mut sample.position;
        if snap || border > 0.0 || draw.anchor != [0.5; 2] {
            let whole = |value: f32| if snap { value.floor() } else { value };
            for i in 0..len {
                let size = vec3(
                    whole(sample.size[i]) + 2.0 * border,
                    whole(turns.height[i]) + 2.0 * border,
                    0.0,
                );
                let axis = vec3(turns.cos[i], turns.sin[i], 0.0);
                let to_centre =
                    vec3((0.5 - draw.anchor[0]) * size.x, (0.5 - draw.anchor[1]) * size.y, 0.0)
                        .turned(axis);
                let to_corner = to_centre - size * 0.5;
                x[i] = whole(x[i] + to_corner.x) + size.x * 0.5;
                y[i] = whole(y[i] + to_corner.y) + size.y * 0.5;
                (sample.size[i], turns.height[i]) = (size.x, size.y);
            }
        }
        if draw.shape.is_snapped_text() {
            // Its frame is whole pixels from its centre.
            for i in 0..len {
                (x[i], y[i]) = ((x[i] + 1e-3).floor(), (y[i] + 1e-3).floor());
            }
        }
        for i in 0..len {
            sample.size[i] = if sample.alive[i] > 0.0 { sample.size[i] } else { 0.0 };
            turns.height[i] = if sample.alive[i] > 0.0 { turns.height[i] } else { 0.0 };
        }
    }

    #[inline(always)]
    fn write(
        &self,
        block: &Block,
        sample: &Sample,
        turns: Option<&Turns>,
        writer: &mut ChunkWriter,
    ) {
        let wrap = self.wrap();
        if wrap == [0.0; 2] && !self.draw.is_shaded() {
            return writer.rows(self.style, sample.columns(), turns);
        }
        for (i, row) in sample.living() {
            writer.own(block.id(row));
            let (centre, width) = (sample.point(i), sample.size[i]);
            let (height, axis, cell) = turns.map_or((width, Vec3::RIGHT, 0), |turns| {
                (turns.height[i], vec3(turns.cos[i], turns.sin[i], 0.0), turns.cell[i])
            });
            for shift in wrap_shifts(wrap, centre, (width + height) / 2.0 + 2.0, 1) {
                let (centre, color) = (centre + shift, sample.color_of(i));
                self.quad(Quad { centre, width, height, axis, color, cell }, sample, i, writer);
            }
        }
    }

    /// The lengths at which the picture repeats. Through a lens it does not.
    pub fn wrap(&self) -> [f32; 2] {
        if self.moment.lens.is_some() { [0.0; 2] } else { self.system.plan().wrap }
    }
}
