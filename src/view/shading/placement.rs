//! Writes shaded primitives, each with where its figure lies and its particle's values.

use crate::{
    base::{
        math::{Vec3, sin_cos, turns, vec3},
        memory,
    },
    raster::{Base, LEAST_GLOW_RADIUS, PLACEMENT, Placement, Shader, Shape, Style},
    scene::draw,
    sim::{Lane, sample::Sample},
    view::{
        lens::NEAR,
        particles::LayerView,
        writer::{ChunkWriter, Quad},
    },
};

/// A figure whose half side is fewer pixels than this is drawn this large, and fainter.
const LEAST_HALF: f32 = 0.75;
/// The pixels that a side counts as when the figure reaches past the camera.
const SIDE_UP_CLOSE: f32 = 2048.0;

/// A figure's half axes and then its centre, each as `[x × w, y × w, w]` in output pixels.
#[derive(Clone, Copy)]
struct Plane([[f64; 3]; 3]);

/// Gives each tilted particle the velocity that it has within its own plane.
pub fn enter_plane(sample: &mut Sample) {
    let [_, down, away] = &mut sample.velocity;
    for i in 0..sample.rows.len() {
        let (sin, cos) = sin_cos(turns(sample.tilt[i]));
        down[i] = down[i] * cos - away[i] * sin;
    }
}

/// Leans the way from each particle, whose y was `from`, to the centre that its anchor has given it.
pub fn lean(sample: &mut Sample, from: &Lane) {
    let [_, y, z] = &mut sample.position;
    for i in 0..sample.rows.len() {
        let ((sin, cos), down) = (sin_cos(turns(sample.tilt[i])), y[i] - from[i]);
        (y[i], z[i]) = (from[i] + down * cos, z[i] - down * sin);
    }
}

impl LayerView<'_> {
    /// Writes a box of the particle at `index`. A tilted one is not yet projected.
    pub fn quad(&self, quad: Quad, sample: &Sample, index: usize, writer: &mut ChunkWriter) {
        let Shape::Shaded(shader) = &self.moment.view.styles[self.style as usize].shape else {
            return writer.quad(self.style, quad);
        };
        let lens = self.moment.lens.as_ref().filter(|_| self.draw.tilt.is_some());
        let (scale, half) = (writer.scale, [quad.width, quad.height].map(|side| 0.5 * side));
        let (sin, cos) = sin_cos(turns(sample.tilt[index]));
        let leant = |way: Vec3| vec3(way.x, way.y * cos, -way.y * sin);
        let down = vec3(-quad.axis.y, quad.axis.x, 0.0);
        let columns =
            [(leant(quad.axis * half[0]), 0.0), (leant(down * half[1]), 0.0), (quad.centre, 1.0)];
        let mut plane = Plane(columns.map(|(vector, w)| {
            let [x, y, w] =
                lens.map_or([vector.x.into(), vector.y.into(), w], |lens| lens.project(vector, w));
            let [x, y] = writer.pose.map_or([x, y], |pose| pose.project([x, y, w]));
            [x * f64::from(scale), y * f64::from(scale), w]
        }));
        let depth = lens.map_or(quad.centre.z, |lens| lens.see(quad.centre).point.z);
        let mut quad = writer.posed(quad);
        if let Base::Plane { .. } = shader.base {
            quad.color[3] *= plane.widen(match self.draw.shape {
                draw::Shape::Glow => LEAST_GLOW_RADIUS,
                // Its points are thinner than its body.
                draw::Shape::Star(_) => 2.0 * LEAST_HALF,
                _ => LEAST_HALF,
            });
            let view = &self.moment.view;
            let frame = match writer.pose {
                Some(_) => vec3(view.size[0] as f32, view.size[1] as f32, 0.0),
                None => view.spec.canvas.corner() * scale,
            };
            let Some([least, most]) = plane.bounds(frame, scale) else { return };
            let (centre, size) = (Vec3 { z: depth, ..(least + most) * 0.5 }, most - least);
            quad = Quad { centre, width: size.x, height: size.y, axis: Vec3::RIGHT, ..quad };
        }
        let gain = if lens.is_some() { NEAR } else { 1.0 };
        let Some(from_pixel) = plane.inverse(quad.centre * scale, gain) else { return };
        let rim = half.map(|half| (sample.stroke[index] / half).min(1.0));
        let sides = plane.half_axes().map_or([SIDE_UP_CLOSE; 2], |axes| {
            axes.map(|axis| 2.0 * dot(axis, axis).sqrt() as f32)
        });
        writer.posed_quad(self.style, quad);
        let placement = Placement { from_pixel, sides, rim, cell: quad.cell as f32 };
        add_values(placement, shader, |value| sample.values[value][index], writer);
    }
}

/// If their style is shaded, gives the ribbons from run `first` on their particle's `own` values.
pub fn shade_ribbons(
    style: &Style,
    first: usize,
    own: impl Fn(usize) -> f32,
    writer: &mut ChunkWriter,
) {
    let Shape::Shaded(shader) = &style.shape else { return };
    for run in first..writer.chunk.runs.len() {
        let run = writer.chunk.runs[run];
        let points = &writer.chunk.points[run.start as usize..run.end as usize];
        let steps =
            points.windows(2).map(|pair| vec3(pair[1].x - pair[0].x, pair[1].y - pair[0].y, 0.0));
        let width = points.iter().fold(0.0, |most, point| point.width.max(most));
        let sides = [steps.map(Vec3::length).sum(), width];
        add_values(Placement { sides, ..Placement::read(|_| 0.0) }, shader, &own, writer);
    }
}

fn add_values(
    placement: Placement<f32>,
    shader: &Shader,
    own: impl Fn(usize) -> f32,
    writer: &mut ChunkWriter,
) {
    if memory::reserve(&mut writer.chunk.values, shader.stride).is_err() {
        writer.chunk.is_cut_short = true;
        return;
    }
    writer.chunk.values.extend(placement.values().chain((0..shader.stride - PLACEMENT).map(own)));
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

impl Plane {
    /// As they are seen at the centre, if that is in front of the camera.
    fn half_axes(self) -> Option<[[f64; 2]; 2]> {
        let [along, across, [x, y, w]] = self.0;
        let seen =
            |axis: [f64; 3]| [(axis[0] - x / w * axis[2]) / w, (axis[1] - y / w * axis[2]) / w];
        (w > NEAR.into()).then(|| [seen(along), seen(across)])
    }

    /// Stretches a figure that is too thin to be smoothed, and gives the share of its strength that
    /// keeps its light the same.
    fn widen(&mut self, least_half: f32) -> f32 {
        let Some([a, b]) = self.half_axes() else { return 1.0 };
        let long = if dot(a, a) > dot(b, b) { a } else { b };
        let [x, y] = long.map(|part| part / dot(long, long).sqrt());
        let (centre, mut gain) = ([0, 1].map(|axis| self.0[2][axis] / self.0[2][2]), 1.0);
        for way in [[x, y], [-y, x]] {
            let extent = [dot(a, way), dot(b, way)];
            let stretch = (f64::from(least_half) / dot(extent, extent).sqrt()).max(1.0);
            for [x, y, w] in &mut self.0[..2] {
                let more = dot([*x - centre[0] * *w, *y - centre[1] * *w], way) * (stretch - 1.0);
                (*x, *y) = (*x + way[0] * more, *y + way[1] * more);
            }
            gain /= stretch;
        }
        gain as f32
    }

    /// The corners of the box round what shows of it on or near a frame, in canvas pixels.
    fn bounds(self, frame: Vec3, scale: f32) -> Option<[Vec3; 2]> {
        let ([along, across, centre], near) = (self.0, f64::from(NEAR));
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[a, b]| [0, 1, 2].map(|part| centre[part] + along[part] * a + across[part] * b));
        let (mut least, mut most) = ([f64::MAX; 2], [f64::MIN; 2]);
        for (index, &from) in corners.iter().enumerate() {
            let to = corners[(index + 1) % 4];
            let share = (near - from[2]) / (to[2] - from[2]);
            let cut = [0, 1, 2].map(|part| from[part] + (to[part] - from[part]) * share);
            let ends = [(from, from[2] > near), (cut, (from[2] > near) != (to[2] > near))];
            for (point, _) in ends.into_iter().filter(|&(_, shows)| shows) {
                least = [0, 1].map(|axis| least[axis].min(point[axis] / point[2]));
                most = [0, 1].map(|axis| most[axis].max(point[axis] / point[2]));
            }
        }
        let [least, most] = [least, most].map(|corner| {
            let held = |at: f64, side: f32| (at as f32).clamp(-2.0, side + 2.0) / scale;
            vec3(held(corner[0], frame.x), held(corner[1], frame.y), 0.0)
        });
        (least.x < most.x && least.y < most.y).then_some([least, most])
    }

    /// The way back from pixels that are counted from `origin`, times `gain`, if the figure has an area.
    fn inverse(self, origin: Vec3, gain: f32) -> Option<[[f32; 3]; 3]> {
        let [along, across, centre] =
            self.0.map(|[x, y, w]| [x - f64::from(origin.x) * w, y - f64::from(origin.y) * w, w]);
        let rows = crate::view::lens::inverse([along, across, centre], gain.into());
        rows.as_flattened().iter().all(|value| value.is_finite()).then_some(rows)
    }
}
