//! Ribbons: a line of varying width and colour, blended once a pixel.
//!
//! Segments first compete for each pixel in a scratch tile, and the strongest is then blended. A
//! segment takes part only where it is nearer than both its neighbours: beside itself, and in the
//! wedge outside the bend at its start. Whole round caps would overlap the next segment, and show
//! as scales on a ribbon that fades.

use super::glow::{LEAST_RADIUS, Light, Profile};
use crate::base::math::larger;
use crate::base::simd::{Floats, Quad, load, repeat, splat, spread_all, unit};
use crate::raster::canvas::{TILE_HEIGHT, TILE_WIDTH};
use crate::raster::record::{Joint, Stretch};
use crate::raster::tile::blend::Ink;
use crate::raster::tile::painter::{Bounds, Offsets, Painter};
use fearless_simd::prelude::*;

const COLUMNS: usize = TILE_WIDTH / 4;
const ROWS: usize = TILE_HEIGHT / 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Hard,
    /// A glow's profile.
    Soft,
}

/// Whether red, green and blue change along a ribbon. If not, the winners need not keep them.
#[derive(Clone, Copy, PartialEq)]
enum Colors {
    Same,
    Varied,
    /// In place of a colour they keep where on the ribbon they are: along it, and across.
    Places,
}

/// The strongest segment so far, at each pixel of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Winner {
    /// Coverage times alpha; zero between ribbons.
    strength: Quad,
    color: [Quad; 3],
}

pub struct Scratch {
    blocks: Vec<Winner>,
    /// For each row of blocks, a bit for each block that the ribbon has reached.
    reached: [u32; ROWS],
    is_held: bool,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { blocks: vec![Winner::default(); COLUMNS * ROWS], reached: [0; ROWS], is_held: false }
    }
}

/// What one segment needs of the joints around it.
struct Segment<'a> {
    from: &'a Joint,
    to: &'a Joint,
    /// The direction of the segment before, or zero if there is none.
    before: [f32; 2],
}

impl Scratch {
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        joints: &[Joint],
        stretch: Stretch,
        edge: Edge,
    ) {
        let (start, end) = (stretch.start as usize, stretch.end as usize);
        let [r, g, b, _] = joints[start].point.color;
        let one_color = joints[start..=end].iter().all(|joint| joint.point.color[..3] == [r, g, b]);
        let colors = match (self.is_held, one_color) {
            (true, _) => Colors::Places,
            (_, true) => Colors::Same,
            _ => Colors::Varied,
        };
        for index in (start..end).filter(|&index| joints[index].length > 0.0) {
            let before = index.checked_sub(1).map_or([0.0; 2], |before| joints[before].direction);
            let segment = Segment { from: &joints[index], to: &joints[index + 1], before };
            self.compete(painter, &segment, edge, colors);
        }
        if !self.is_held {
            self.blend(painter, one_color.then_some([r, g, b, 1.0]));
        }
    }

    /// Keeps the next ribbon from being blended, for [`Self::release`] to hand over.
    pub fn hold(&mut self) {
        self.is_held = true;
    }

    /// Gives each block's corner, its strengths, and its shares of the way along and across.
    pub fn release(&mut self, mut visit: impl FnMut([i32; 2], &Quad, &[Quad])) {
        self.is_held = false;
        for row in 0..ROWS {
            let reached = std::mem::take(&mut self.reached[row]);
            for column in (0..COLUMNS).filter(|column| reached >> column & 1 == 1) {
                let Winner { strength, color } = &mut self.blocks[row * COLUMNS + column];
                if *strength != [0.0; 16] {
                    visit(
                        [4 * column as i32, 4 * row as i32],
                        &std::mem::take(strength),
                        &color[..2],
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn compete<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        segment: &Segment,
        edge: Edge,
        colors: Colors,
    ) {
        let (simd, from, to) = (painter.simd, &segment.from.point, &segment.to.point);
        let ([cos, sin], length) = (segment.from.direction, segment.from.length);
        let half_width = 0.5 * larger(from.width, to.width);
        let across = match edge {
            Edge::Hard => larger(half_width, 0.5) + 0.5,
            Edge::Soft => larger(half_width, LEAST_RADIUS),
        };
        // The wedge reaches back by the sine of the bend, or all the way if that is over 90°.
        let [before_x, before_y] = segment.before;
        let gentle = before_x * cos + before_y * sin > 0.0;
        let back = if gentle { across * (before_x * sin - before_y * cos).abs() } else { across };
        let is_last = segment.to.length == 0.0;
        let front = length + if is_last { across } else { 0.0 };
        let middle = 0.5 * (front - back);
        let centre = [from.x + cos * middle, from.y + sin * middle];
        let bounds = Bounds::turned(centre, [cos, sin], [0.5 * (front + back) + 0.1, across]);
        let per_length = 1.0 / length;
        painter.corners::<4>(
            bounds,
            #[inline(always)]
            |painter, column, row| {
                // Neighbours must agree to the bit on where one ends, so both measure from the joint.
                let at = painter.offsets(column, row, [from.x, from.y]);
                let along = at.x * cos + at.y * sin;
                let mut owned =
                    along.simd_ge(0.0) | (at.x * before_x + at.y * before_y).simd_ge(0.0);
                if !is_last {
                    let past = painter.offsets(column, row, [to.x, to.y]);
                    owned &= (past.x * cos + past.y * sin).simd_lt(0.0);
                }
                let share = unit(along * per_length);
                let beyond = along - along.max(0.0).min(length);
                let aside = at.y * cos - at.x * sin;
                let squared = Offsets { x: beyond, y: aside }.squared();
                let half_width = between(0.5 * from.width, 0.5 * to.width, share);
                let alpha = between(from.color[3], to.color[3], share);
                let strength = profile(edge, half_width, squared) * alpha;

                let (column, row) = (column as usize / 4, row as usize / 4);
                let winner = &mut self.blocks[row * COLUMNS + column];
                let best = load(simd, &winner.strength);
                let wins = owned & strength.simd_gt(best);
                wins.select(strength, best).store_array(&mut winner.strength);
                if colors == Colors::Varied {
                    for (channel, best) in winner.color.iter_mut().enumerate() {
                        let color = between(from.color[channel], to.color[channel], share);
                        wins.select(color, load(simd, best)).store_array(best);
                    }
                } else if colors == Colors::Places {
                    let along = between(segment.from.along, segment.to.along, share);
                    let across = aside / (half_width * 2.0).max(1.0) + 0.5;
                    for (place, best) in [along, across].into_iter().zip(&mut winner.color) {
                        wins.select(place, load(simd, best)).store_array(best);
                    }
                }
                self.reached[row] |= 1 << column;
            },
        );
    }

    /// Blends the winners, in `color` or else in their own, and forgets them.
    #[inline(always)]
    fn blend<S: Simd>(&mut self, painter: &mut Painter<S>, color: Option<[f32; 4]>) {
        let simd = painter.simd;
        let ink = Ink::new(simd, painter.blend, color.unwrap_or([0.0, 0.0, 0.0, 1.0]));
        for row in 0..ROWS {
            let mut reached = std::mem::take(&mut self.reached[row]);
            while reached != 0 {
                let column = reached.trailing_zeros() as usize;
                reached &= reached - 1;
                let winner = &mut self.blocks[row * COLUMNS + column];
                let strength = load(simd, &std::mem::take(&mut winner.strength));
                let block = painter.block(4 * column as i32, 4 * row as i32);
                if color.is_some() {
                    block.fill(&ink, strength);
                    continue;
                }
                let mut rows = [ink.color; 4];
                for (channel, values) in winner.color.iter().enumerate() {
                    let here = repeat(simd, [0.0, 1.0, 2.0, 3.0]).simd_eq(channel as f32);
                    for (row, values) in rows.iter_mut().zip(spread_all(load(simd, values))) {
                        *row = here.select(values, *row);
                    }
                }
                block.mix(rows, strength);
            }
        }
    }
}

#[inline(always)]
fn between<S: Simd>(from: f32, to: f32, share: Floats<S>) -> Floats<S> {
    share * (to - from) + from
}

/// Coverage at a squared distance from the middle of the line. A thin line is drawn wider and
/// fainter, so that it keeps its light.
#[inline(always)]
fn profile<S: Simd>(edge: Edge, half_width: Floats<S>, squared: Floats<S>) -> Floats<S> {
    match edge {
        Edge::Hard => {
            unit(half_width.max(0.5) + 0.5 - squared.sqrt()) * (half_width * 2.0).min(1.0)
        }
        Edge::Soft => {
            let radius = half_width.max(LEAST_RADIUS);
            let scale = splat(radius.simd, 1.0) / radius;
            Profile::new(radius, half_width * scale, Light::OF_LINE).at(squared * scale * scale)
        }
    }
}
