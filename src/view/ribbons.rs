//! Lines: the ribbons behind particles, and bolts.

use super::{
    lens::see,
    particles::{Subject, cell},
    sheet::{Quad, Sheet, wrap_shifts},
};
use crate::{
    math::{Vec3, lerp},
    raster::RibbonPoint,
    scene::{
        bolt::BoltRules,
        draw::{Ribbon, Shape},
    },
    sim::{bolt::Strand, sample::Sample, store::Block},
};

/// A point of a line, with its shares of the particle's size and opacity.
#[derive(Clone, Copy)]
struct Knot {
    point: Vec3,
    size: f32,
    opacity: f32,
}

/// How the particle that a line belongs to looks.
#[derive(Clone, Copy)]
struct Ink {
    size: f32,
    color: [f32; 4],
    cell: u32,
}

pub fn draw(subject: &Subject, block: &Block, sample: &Sample, sheet: &mut Sheet) {
    let (system, moment) = (subject.system, subject.moment);
    let shape = &system.layer.draw.shape;
    let ribbon = if let Shape::Ribbon(ribbon) = shape { Some(ribbon) } else { None };
    let (mut wake, mut knots) = (Vec::new(), Vec::new());
    for (index, row) in sample.living() {
        let cell = if let Shape::Sprite(sprite) = shape {
            cell(sprite, block, row, sample, index)
        } else {
            0
        };
        let ink = Ink { size: sample.size[index], color: sample.color_of(index), cell };
        if let Some(rules) = system.bolt {
            for knots in bolt_knots(rules, ribbon, &system.strands(block, row, sample.point(index)))
            {
                match ribbon {
                    Some(ribbon) => stroke(subject, ribbon, &knots, ink, sheet),
                    None => segments(subject, rules, &knots, ink, sheet),
                }
            }
        } else if let Some(ribbon) = ribbon {
            system.wake(block, row, moment.time, ribbon.duration, &moment.sim.tick, &mut wake);
            let knot = |&(point, share): &(Vec3, f32)| Knot {
                point,
                size: 1.0 - ribbon.taper * share,
                opacity: 1.0 - ribbon.fade * share,
            };
            let head = wake[0].0;
            let length =
                wake.iter().fold(0.0, |most, (point, _)| (*point - head).length().max(most));
            for shift in wrap_shifts(subject.wrap(), head, length + ink.size) {
                knots.clear();
                knots.extend(
                    wake.iter().map(knot).map(|knot| Knot { point: knot.point + shift, ..knot }),
                );
                stroke(subject, ribbon, &knots, ink, sheet);
            }
        }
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

fn stroke(subject: &Subject, ribbon: &Ribbon, knots: &[Knot], ink: Ink, sheet: &mut Sheet) {
    let (lens, space) = (subject.moment.lens.as_ref(), subject.moment.view.spec.blend_space);
    let depth = see(lens, knots[0].point).point.z;
    let mut band = |style: u32, width: f32, [r, g, b, a]: [f32; 4]| {
        let seen = knots.iter().map(|knot| (knot, see(lens, knot.point)));
        let points = seen.filter(|(_, seen)| seen.scale > 0.0).map(|(knot, seen)| RibbonPoint {
            x: seen.point.x,
            y: seen.point.y,
            width: width * knot.size * seen.scale,
            color: [r, g, b, a * knot.opacity],
        });
        sheet.ribbon(style, depth, points);
    };
    band(subject.style, ink.size, ink.color);
    if ribbon.core > 0.0 {
        let ([r, g, b, a], intensity) =
            (space.color(ribbon.core_color), subject.system.layer.draw.intensity);
        band(
            subject.style + 1,
            ink.size * ribbon.core,
            [r * intensity, g * intensity, b * intensity, a * ink.color[3]],
        );
    }
}

/// One billboard for each segment, centred on its start and pointing at its end. A picture whose
/// line runs from its centre to the right therefore reaches the next point at a scale of 2.
fn segments(subject: &Subject, rules: &BoltRules, knots: &[Knot], ink: Ink, sheet: &mut Sheet) {
    let lens = subject.moment.lens.as_ref();
    for pair in knots.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|knot| see(lens, knot.point));
        let (step, [r, g, b, a]) = ((to.point - from.point).flat(), ink.color);
        if from.scale > 0.0 && to.scale > 0.0 {
            let quad = Quad {
                centre: from.point,
                width: step.length() * rules.segment_scale,
                height: ink.size * pair[0].size * from.scale * subject.system.layer.draw.aspect,
                axis: step.unit_or(Vec3::RIGHT),
                color: [r, g, b, a * pair[0].opacity],
                cell: ink.cell,
            };
            sheet.quad(subject.style, quad);
        }
    }
}
