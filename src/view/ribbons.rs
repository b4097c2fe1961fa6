//! Lines: the ribbons behind particles, and bolts.

use super::{
    Moment,
    lens::{Seen, see},
    particles::LayerView,
    shading::shade_ribbons,
    writer::{ChunkWriter, Quad, wrap_shifts},
};
use crate::{
    base::{
        math::{Vec3, lerp, vec3},
        memory::Exhausted,
    },
    plan::Bolts,
    raster::RibbonPoint,
    scene::{
        bolt::BoltRules,
        draw::{Ribbon, Shape},
    },
    sim::{
        Flattener,
        bolt::Strand,
        ribbon::{RibbonPath, Waypoint},
        sample::Sample,
        store::Block,
    },
};

/// How far a ribbon may be from its particle's path, in output pixels.
const STRAY: f32 = 0.5;
/// How many times a ribbon is drawn round a canvas that wraps.
const LAPS: u8 = 32;
/// A ribbon with no more points than this is cheaper to draw whole in each lap than to trim.
const SHORT: usize = 64;

/// A point of a line, with its shares of the particle's size and opacity.
#[derive(Clone, Copy)]
struct Knot {
    point: Vec3,
    size: f32,
    opacity: f32,
}

impl Knot {
    /// The rasterizer joins nothing to a point that is not finite.
    const GAP: Self = Self { point: vec3(f32::NAN, f32::NAN, 0.0), size: 0.0, opacity: 0.0 };
}

/// How the particle that a line belongs to looks.
#[derive(Clone, Copy)]
struct Ink {
    size: f32,
    color: [f32; 4],
    intensity: f32,
    aspect: f32,
    cell: u32,
}

pub fn draw(layer: &LayerView, block: &Block, sample: &Sample, writer: &mut ChunkWriter) {
    let (system, moment) = (layer.system, layer.moment);
    let shape = &layer.draw.shape;
    let ribbon = if let Shape::Ribbon(ribbon) = shape { Some(ribbon) } else { None };
    let (mut wake, mut spare, mut knots) = (Vec::new(), Vec::new(), Vec::new());
    let (mut flattener, mut trimmed) = (Flattener::default(), Vec::new());
    for (index, row) in sample.living() {
        if writer.chunk.is_cut_short {
            return;
        }
        writer.own(block.id(row));
        let cell = if let Shape::Sprite(sprite) = shape {
            layer.flipbook.cell(sprite, sample, index)
        } else {
            0
        };
        let ink = Ink {
            size: sample.size[index],
            color: sample.color_of(index),
            intensity: sample.intensity[index],
            aspect: sample.aspect[index],
            cell,
        };
        let first_run = writer.chunk.runs.len();
        if let Some(Bolts { rules, .. }) = &system.plan().bolts {
            for knots in bolt_knots(rules, ribbon, &system.strands(block, row, sample.point(index)))
            {
                match ribbon {
                    Some(ribbon) => stroke(layer, ribbon, &knots, ink, writer),
                    None => segments(layer, rules, &knots, ink, &mut |quad| {
                        layer.quad(quad, sample, index, writer);
                    }),
                }
            }
        } else if let Some(ribbon) = ribbon {
            let path = sample.path(system, block, index, &moment.sim.tick);
            let path = RibbonPath::new(path, moment.time, ribbon.duration, &mut flattener);
            if follow(layer, path, &mut wake, &mut spare).is_err() {
                writer.chunk.is_cut_short = true;
                return;
            }
            let knot = |&(point, share): &Waypoint| Knot {
                point,
                size: 1.0 - ribbon.taper * share,
                opacity: 1.0 - ribbon.fade * share,
            };
            let head = wake[0].0;
            let length =
                wake.iter().fold(0.0, |most, (point, _)| (*point - head).length().max(most));
            let shifts = wrap_shifts(layer.wrap(), head, length + ink.size, LAPS);
            let margin = ink.size + 4.0 / moment.pose.scale;
            let trims = layer.wrap() != [0.0; 2] && wake.len() > SHORT;
            for shift in shifts.filter(reaches_canvas(&wake, layer.wrap(), margin)) {
                knots.clear();
                knots.extend(
                    wake.iter().map(knot).map(|knot| Knot { point: knot.point + shift, ..knot }),
                );
                if trims {
                    trim(&knots, moment, margin, &mut trimmed);
                    if trimmed.len() == 1 {
                        continue;
                    }
                }
                // A shader's `u` is measured along the whole ribbon.
                let drawn = if trims && !layer.draw.is_shaded() { &trimmed } else { &knots };
                stroke(layer, ribbon, drawn, ink, writer);
            }
        }
        if ribbon.is_some() {
            let style = &moment.view.styles[layer.style as usize];
            shade_ribbons(style, first_run, |value| sample.values[value][index], writer);
        }
    }
}

/// Lists the points of a ribbon: the few of a sketch, unless that strays from the path.
fn follow(
    layer: &LayerView,
    path: RibbonPath,
    out: &mut Vec<Waypoint>,
    traced: &mut Vec<Waypoint>,
) -> Result<(), Exhausted> {
    let (lens, scale) = (layer.moment.lens.as_ref(), layer.moment.pose.scale);
    path.sketch(out);
    let zoom = out.iter().fold(0.0, |most, &(point, _)| see(lens, point).scale.max(most));
    path.trace(0.5 * STRAY / (zoom * scale), traced)?;
    let on_canvas = |&(point, _): &Waypoint| see(lens, point).point.flat() * scale;
    let shows = |&(point, _): &Waypoint| see(lens, point).scale > 0.0;
    let keeps_to = |points: &[Waypoint], line: &[Waypoint]| {
        // A point is mostly beside the same segment as the one before, or the next.
        let (segments, mut last) = (line.len() - 1, 0);
        points.iter().map(on_canvas).all(|point| {
            let is_near = |&at: &usize| {
                distance(point, on_canvas(&line[at]), on_canvas(&line[at + 1])) <= STRAY
            };
            (last..segments).chain(0..last).find(is_near).map(|at| last = at).is_some()
        })
    };
    let is_close = out.iter().chain(&*traced).all(shows)
        && keeps_to(traced, out)
        && keeps_to(&out[out.len() - 1..], traced);
    if !is_close && traced.len() > 1 {
        std::mem::swap(out, traced);
    }
    Ok(())
}

/// From a point to the segment between two others.
fn distance(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let (offset, step) = (point - from, to - from);
    let share = (offset.dot(step) / step.dot(step).max(1e-12)).clamp(0.0, 1.0);
    (offset - step * share).length()
}

/// Tells the shifts at which a line may come within `margin` of a canvas that wraps.
fn reaches_canvas(line: &[Waypoint], wrap: [f32; 2], margin: f32) -> impl Fn(&Vec3) -> bool {
    let spans = [0, 1].map(|axis| {
        let places = line.iter().map(|(point, _)| point.to_array()[axis]);
        let widen = |(least, most): (f32, f32), at: f32| (least.min(at), most.max(at));
        (wrap[axis] > 0.0).then(|| places.fold((f32::MAX, f32::MIN), widen))
    });
    move |shift| {
        (spans.into_iter().zip(wrap).zip(shift.to_array())).all(|((span, length), shift)| {
            span.is_none_or(|(least, most)| {
                least + shift < length + margin && most + shift > -margin
            })
        })
    }
}

/// Keeps the head of a line, and the segments that may come within `margin` of the frame.
///
/// Each lap shows little of a long ribbon, and a thousand whole copies of one take gigabytes. What is
/// kept stays one ribbon, with gaps, so that a pixel where it crosses itself is still blended once.
fn trim(knots: &[Knot], moment: &Moment, margin: f32, out: &mut Vec<Knot>) {
    let (pose, [width, height]) = (moment.pose, moment.view.size);
    let half = vec3(width as f32, height as f32, 0.0) * (0.5 / pose.scale);
    let (middle, reach) = (pose.locate(half), half.length() + margin);
    out.clear();
    out.push(knots[0]);
    let mut is_joined = true;
    for pair in knots.windows(2) {
        let is_near = distance(middle, pair[0].point.flat(), pair[1].point.flat()) <= reach;
        match (is_near, is_joined) {
            (true, true) => out.push(pair[1]),
            (true, false) => out.extend([Knot::GAP, pair[0], pair[1]]),
            (false, _) => {}
        }
        is_joined = is_near;
    }
}

/// Each strand's knots. A branch starts from its parent's width there, and thins away to nothing.
fn bolt_knots(rules: &BoltRules, ribbon: Option<&Ribbon>, strands: &[Strand]) -> Vec<Vec<Knot>> {
    let (taper, fade) = ribbon.map_or((0.0, 0.0), |ribbon| (ribbon.taper, ribbon.fade));
    let mut lines: Vec<Vec<Knot>> = Vec::new();
    for strand in strands {
        let ((size, opacity), ends) = match strand.fork {
            Some((parent, point)) => {
                let fork = lines[parent][point];
                ((fork.size * rules.branch_size, fork.opacity * rules.branch_opacity), (0.25, 0.2))
            }
            None => ((1.0, 1.0), (1.0 - taper, 1.0 - fade)),
        };
        let knot = |(&point, share)| Knot {
            point,
            size: size * lerp(1.0, ends.0, share),
            opacity: opacity * lerp(1.0, ends.1, share),
        };
        lines.push(strand.points.iter().zip(strand.shares()).map(knot).collect());
    }
    lines
}

fn stroke(layer: &LayerView, ribbon: &Ribbon, knots: &[Knot], ink: Ink, writer: &mut ChunkWriter) {
    let (lens, space) = (layer.moment.lens.as_ref(), layer.moment.view.spec.blend_space);
    let depth = see(lens, knots[0].point).point.z;
    let mut band = |style: u32, width: f32, [r, g, b, a]: [f32; 4]| {
        let point = |seen: Seen, size: f32, opacity: f32| RibbonPoint {
            x: seen.point.x,
            y: seen.point.y,
            width: width * size * seen.scale,
            color: [r, g, b, a * opacity],
        };
        let whole = |knot: &Knot| point(see(lens, knot.point), knot.size, knot.opacity);
        let shows = |knot: &Knot| see(lens, knot.point).scale > 0.0;
        let Some(lens) = lens.filter(|_| !knots.iter().all(shows)) else {
            return writer.ribbon(style, depth, knots.iter().map(whole));
        };
        // Each stretch in front of the camera is a ribbon of its own.
        let mut points = Vec::new();
        for pair in knots.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let Some(ends) = lens.see_line(from.point, to.point) else { continue };
            let ends = ends.map(|(seen, share)| {
                point(seen, lerp(from.size, to.size, share), lerp(from.opacity, to.opacity, share))
            });
            points.extend(&ends[usize::from(!points.is_empty())..]);
            if !shows(&to) {
                writer.ribbon(style, depth, points.drain(..));
            }
        }
        writer.ribbon(style, depth, points.into_iter());
    };
    band(layer.style, ink.size, ink.color);
    if ribbon.core > 0.0 {
        let ([r, g, b, a], intensity) = (space.color(ribbon.core_color), ink.intensity);
        band(
            layer.style + 1,
            ink.size * ribbon.core,
            [r * intensity, g * intensity, b * intensity, a * ink.color[3]],
        );
    }
}

/// One billboard for each segment, centred on its start and pointing at its end. A picture whose
/// line runs from its centre to the right therefore reaches the next point at a scale of 2.
fn segments(
    layer: &LayerView,
    rules: &BoltRules,
    knots: &[Knot],
    ink: Ink,
    write: &mut dyn FnMut(Quad),
) {
    let lens = layer.moment.lens.as_ref();
    for pair in knots.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|knot| see(lens, knot.point));
        let (step, [r, g, b, a]) = ((to.point - from.point).flat(), ink.color);
        if from.scale > 0.0 && to.scale > 0.0 {
            let quad = Quad {
                centre: from.point,
                width: step.length() * rules.segment_scale,
                height: ink.size * pair[0].size * from.scale * ink.aspect,
                axis: step.unit_or(Vec3::RIGHT),
                color: [r, g, b, a * pair[0].opacity],
                cell: ink.cell,
            };
            write(quad);
        }
    }
}
