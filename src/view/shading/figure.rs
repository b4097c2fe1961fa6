//! Figures in a plane that may be seen at a slant: what they cover of a pixel, and where on them it is.
//!
//! An edge is where some measure of the point crosses a level. The distance to that level, over how
//! fast the measure changes from pixel to pixel, smooths the edge by one pixel at any slant.

use super::Light;
use crate::{
    formula::{Number, vectorised},
    raster::{Placement, Sampler, Shape, glow_heights},
};
use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

/// A pixel of a shape.
pub struct Surface<'g> {
    /// Not yet held between 0 and 1.
    pub uv: [Number<'g>; 2],
    /// About how many pixels each of them spans.
    pub sides: [Number<'g>; 2],
    /// The share of the second that is left where an arc tapers.
    pub girth: Number<'g>,
    /// Multiplies the shader's base.
    pub light: Light<'g>,
}

impl<'g> Surface<'g> {
    /// Of a shape that the base has drawn.
    pub fn whole(uv: [Number<'g>; 2], sides: [Number<'g>; 2]) -> Self {
        let one = uv[0].constant(1.0);
        Self { uv, sides, girth: one, light: [one; 4] }
    }
}

/// A pixel's centre in a figure's own axes, which run from −1 to 1.
pub struct Point<'g> {
    x: Number<'g>,
    y: Number<'g>,
    /// How fast each of them changes, for a pixel to the right and for one down.
    slopes: [[Number<'g>; 2]; 2],
    /// 0 where the plane is behind the camera, and else 1.
    shows: Number<'g>,
    placement: Placement<Number<'g>>,
}

impl<'g> Point<'g> {
    pub fn new(
        placement: Placement<Number<'g>>,
        [right, down]: [Number<'g>; 2],
        has_perspective: bool,
    ) -> Self {
        let rows = placement.from_pixel;
        let [x, y, w] = rows.map(|row| right * row[0] + (down * row[1] + row[2]));
        if !has_perspective {
            let slopes = [0, 1].map(|axis| [rows[axis][0], rows[axis][1]]);
            return Self { x, y, slopes, shows: x.constant(1.0), placement };
        }
        let (shows, scale) = (w.above(0.0) * w.below(1.0), 1.0 / w);
        let at = [x * scale, y * scale];
        let slopes = [0, 1]
            .map(|axis| [0, 1].map(|way| (rows[axis][way] - at[axis] * rows[2][way]) * scale));
        Self { x: at[0], y: at[1], slopes, shows, placement }
    }

    /// Across and down its box.
    pub fn uv(&self) -> [Number<'g>; 2] {
        [self.x, self.y].map(|at| at * 0.5 + 0.5)
    }

    /// How much a measure changes over a pixel, if it changes by these along the figure's axes.
    fn steepness(&self, [along, across]: [Number<'g>; 2]) -> Number<'g> {
        let [right, down] = [0, 1]
            .map(|way| self.slopes[0][way].times(along).plus(self.slopes[1][way].times(across)));
        (right * right + down * down).sqrt().max(1e-12)
    }

    /// The share of the pixel in an ellipse with these half axes, and where the point is on the way
    /// from its middle to its rim.
    fn in_ellipse(&self, half: [Number<'g>; 2]) -> (Number<'g>, Number<'g>) {
        let [a, b] = half.map(|half| 1.0 / half);
        let (x, y) = (self.x * a, self.y * b);
        let reach = (x * x + y * y).sqrt().max(1e-6);
        (covered((1.0 - reach) * reach, self.steepness([x * a, y * b])), reach)
    }

    /// The share of the pixel in a box with these half sides, however thin.
    fn in_box(&self, half: [Number<'g>; 2]) -> Number<'g> {
        let (zero, one) = (self.x.constant(0.0), self.x.constant(1.0));
        let between = |at: Number<'g>, half: Number<'g>, way| {
            let steepness = self.steepness(way);
            covered(half - at, steepness) - covered(-half - at, steepness)
        };
        between(self.x, half[0], [one, zero]) * between(self.y, half[1], [zero, one])
    }

    /// As the rasterizer draws it upright.
    fn in_star(&self, points: u32, inner: f32) -> Number<'g> {
        // The outward normal of the edge from the top tip to the next notch, with y up.
        let (count, (sin, cos)) = (points as f32, libm::sincosf(PI / points as f32));
        let lean = libm::atan2f(1.0 - inner * cos, inner * sin);
        let tips = self.x.turns_from(-self.y) * count;
        let tip = (tips + 0.5).floor();
        let (sin, cos) = (tip / count + tips.below(tip).select(-lean / TAU, lean / TAU)).sin_cos();
        covered(libm::cosf(lean) - (self.x * sin - self.y * cos), self.steepness([sin, -cos]))
    }

    fn glow(&self) -> Number<'g> {
        let (zero, one) = (self.x.constant(0.0), self.x.constant(1.0));
        let narrowest = 1.0 / self.steepness([one, zero]).max(self.steepness([zero, one]));
        let [skirt, body, core] = vectorised(
            [narrowest],
            #[inline(always)]
            |[radius]| glow_heights(radius),
        );
        let cubed = |share: Number<'g>| share * share * share;
        let widest = cubed((1.0 - (self.x * self.x + self.y * self.y)).max(0.0));
        // The floor keeps the high powers clear of denormal numbers.
        let sixth = (widest * widest).max(1e-6);
        widest * (skirt + sixth * (body + core * cubed(sixth)))
    }

    /// What the rasterizer would draw as `shape`.
    pub fn figure(&self, shape: &Shape) -> Surface<'g> {
        let (Placement { sides, rim, cell, .. }, uv) = (self.placement, self.uv());
        let whole = [self.x.constant(1.0); 2];
        let cover = match *shape {
            Shape::Disc | Shape::Ellipse => self.in_ellipse(whole).0,
            Shape::Glow | Shape::OvalGlow => self.glow(),
            Shape::Square { stroke: Some(_), .. } => {
                self.in_box(whole) - self.in_box(rim.map(|rim| 1.0 - rim))
            }
            Shape::Polygon { sides } => {
                self.in_star(sides, libm::cosf(PI / sides as f32)).min(self.in_box(whole))
            }
            Shape::Star { points, inner } => self.in_star(points, inner).min(self.in_box(whole)),
            _ => self.in_box(whole),
        };
        let mut light = [self.shown(cover); 4];
        if let Shape::Sprite { cells, .. } = shape {
            let sampler = Arc::new(Sampler { cells: cells.clone(), repeats: false });
            light = super::product(
                light,
                Number::call(sampler, &[uv[0], uv[1], cell, sides[0], sides[1]]),
            );
        }
        Surface { light, ..Surface::whole(uv, sides) }
    }

    /// A ring, or an arc with this sweep in turns, taper and peak.
    pub fn band(&self, arc: Option<[Number<'g>; 3]>) -> Surface<'g> {
        let (Placement { sides, rim, .. }, one) = (self.placement, self.x.constant(1.0));
        let (outer, reach) = self.in_ellipse([one; 2]);
        let angle = self.y.turns_from(self.x);
        let (u, span, width, within) = match arc {
            None => (angle.fract(), one, one, one),
            Some([sweep, taper, peak]) => {
                let (u, span) = ((angle / sweep + 0.5).clamp(0.0, 1.0), sweep.abs());
                let off = (u - peak) / u.below(peak).select(peak, 1.0 - peak).max(1e-6);
                (u, span, 1.0 - taper * off * off, self.within(angle, span, reach))
            }
        };
        let half = rim.map(|rim| (1.0 - rim * width).max(1e-6));
        let (hole, depth) = self.in_ellipse(half);
        // A hole under a pixel wide is shallower.
        let hole = hole * (half[0] * sides[0]).min(half[1] * sides[1]).min(1.0);
        let v = (1.0 - reach) / (1.0 - reach / depth).max(1e-6);
        let length = (sides[0] + sides[1]) * (0.5 * PI) * span;
        let stroke = (rim[0] * sides[0] + rim[1] * sides[1]) * 0.25;
        Surface {
            uv: [u, v],
            sides: [length, stroke],
            girth: width,
            light: [self.shown((outer - hole) * within); 4],
        }
    }

    /// The share of the pixel within a wedge of `span` turns about the x axis.
    fn within(&self, angle: Number<'g>, span: Number<'g>, reach: Number<'g>) -> Number<'g> {
        let steepness = self.steepness([-self.y, self.x]) / (reach * reach * TAU);
        let (angle, end) = (angle.abs(), span * 0.5);
        // The other end may be near too, by either way round.
        covered(end - angle, steepness) - covered(-end - angle, steepness)
            + covered(angle + end - 1.0, steepness)
    }

    /// A cover that is surely from 0 to 1.
    fn shown(&self, cover: Number<'g>) -> Number<'g> {
        cover.clamp(0.0, 1.0) * self.shows
    }
}

/// The share of a pixel in which a measure is above 0.
fn covered<'g>(measure: Number<'g>, steepness: Number<'g>) -> Number<'g> {
    (measure / steepness + 0.5).clamp(0.0, 1.0)
}
