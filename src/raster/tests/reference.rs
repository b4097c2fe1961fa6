//! A plain, slow rasterizer: every primitive at every pixel, in doubles, with no tiles, bounds,
//! vectors or fitted curves. It shares no code with the real one.

use super::list::Item;
use crate::base::color::{BlendSpace, linear_to_srgb};
use crate::base::frame::Frame;
use crate::raster::{Blend, Factor, Shape};
use std::f64::consts::PI;

/// Draws over an opaque colour. Every sprite shows `image`, enlarged.
pub fn render(
    [width, height]: [u32; 2],
    space: BlendSpace,
    backdrop: [f32; 4],
    image: &Frame,
    items: &[Item],
) -> Frame {
    super::list::picture(width, height, |x, y| {
        let mut pixel = [0, 1, 2].map(|channel| f64::from(backdrop[channel]));
        for item in items {
            let dx = f64::from(x) + 0.5 - f64::from(item.at[0]);
            let dy = f64::from(y) + 0.5 - f64::from(item.at[1]);
            let (cover, texel) = shade(item, [dx, dy], image, space);
            // A ribbon's opacity acts as coverage, which only blending by factors can tell.
            let (cover, opacity) = match f64::from(item.color[3]) {
                opacity if item.points.is_empty() => (cover, opacity),
                opacity => (cover * opacity, 1.0),
            };
            let alpha = opacity * texel[3];
            for channel in 0..3 {
                let color = f64::from(item.color[channel]) * opacity * texel[channel];
                let old = pixel[channel];
                pixel[channel] += (blend(item.style.blend, color, alpha, old) - old) * cover;
            }
        }
        let [r, g, b] = pixel.map(|value| {
            let value = unit(value) as f32;
            let coded = if space == BlendSpace::Linear { linear_to_srgb(value) } else { value };
            (coded * 255.0).round() as u8
        });
        [r, g, b, 255]
    })
}

fn unit(value: f64) -> f64 {
    value.clamp(0.0, 1.0)
}

fn blend(blend: Blend, color: f64, alpha: f64, old: f64) -> f64 {
    let weight = |factor| match factor {
        Factor::Zero => 0.0,
        Factor::One => 1.0,
        Factor::SourceColor => unit(color),
        Factor::OneMinusSourceColor => 1.0 - unit(color),
        Factor::SourceAlpha => alpha,
        Factor::OneMinusSourceAlpha => 1.0 - alpha,
        Factor::DestinationColor => unit(old),
        Factor::OneMinusDestinationColor => 1.0 - unit(old),
    };
    match blend {
        Blend::Normal => color + old * (1.0 - alpha),
        Blend::Add => color + old,
        Blend::Screen => old + color * (1.0 - unit(old)),
        Blend::Multiply => old * color + old * (1.0 - alpha),
        Blend::Erase => old * (1.0 - alpha),
        Blend::Count => old + alpha,
        Blend::Factors { source, destination } => {
            unit(unit(color) * weight(source) + unit(old) * weight(destination))
        }
    }
}

/// A pixel's coverage, and the premultiplied texel there.
fn shade(item: &Item, [dx, dy]: [f64; 2], image: &Frame, space: BlendSpace) -> (f64, [f64; 4]) {
    let [a, b] = item.size.map(|side| f64::from(side) / 2.0);
    let (sin, cos) = libm::sincos(f64::from(item.angle));
    let (u, v) = (dx * cos + dy * sin, dy * cos - dx * sin);
    let band = |half: f64, at: f64| unit(half.max(0.5) + 0.5 - at.abs()) * unit(2.0 * half);
    let rectangle = |a, b| band(a, u) * band(b, v);
    let cover = match item.style.shape {
        Shape::Disc if a <= 1.56 => speck(a, dx, dy),
        Shape::Disc if a < 2.2 => small_disc(a, dx, dy),
        Shape::Disc => disc(a, dx, dy),
        Shape::Ring { stroke } => disc(a, dx, dy) - disc(a - f64::from(stroke), dx, dy),
        Shape::Glow => glow((dx * dx + dy * dy) / (a * a)),
        Shape::OvalGlow => glow(u * u / (a * a) + v * v / (b * b)),
        Shape::Square { stroke: None, .. } => rectangle(a, b),
        Shape::Square { stroke: Some(stroke), .. } => {
            rectangle(a, b) - rectangle(a - f64::from(stroke), b - f64::from(stroke))
        }
        Shape::Streak => {
            let distance = libm::hypot((u.abs() - (a - b.max(0.5))).max(0.0), v);
            band(b, distance) * unit((u + a) / (2.0 * a - b))
        }
        Shape::Ribbon { .. } => {
            let half = f64::from(item.points[0].width) / 2.0;
            let point = |i: usize| [item.points[i].x, item.points[i].y].map(f64::from);
            let distances =
                (1..item.points.len()).map(|i| distance([dx, dy], point(i - 1), point(i)));
            band(half, distances.fold(f64::MAX, f64::min))
        }
        Shape::Sprite { .. } => {
            return (rectangle(a, b), bilinear(image, space, 0.5 + 0.5 * u / a, 0.5 + 0.5 * v / b));
        }
        _ => unreachable!("the other shapes are checked against their areas"),
    };
    (cover, [1.0; 4])
}

fn disc(radius: f64, dx: f64, dy: f64) -> f64 {
    unit(0.5 + (radius * radius - dx * dx - dy * dy) / (2.0 * radius))
}

fn small_disc(radius: f64, dx: f64, dy: f64) -> f64 {
    let here = disc(radius, dx, dy);
    if here == 0.0 {
        return 0.0;
    }
    let all =
        || (0..169).map(|i| disc(radius, dx + f64::from(i % 13 - 6), dy + f64::from(i / 13 - 6)));
    let missing = PI * radius * radius - all().sum::<f64>();
    here + missing * here * (1.0 - here) / all().map(|cover| cover * (1.0 - cover)).sum::<f64>()
}

fn speck(radius: f64, dx: f64, dy: f64) -> f64 {
    let (reach, core) = ((radius + 0.65).clamp(1.24, 2.0), 1.5 * radius * radius);
    let core = (core - 0.5 * reach * reach).max(0.0);
    let soft =
        |dx: f64, dy: f64| unit((reach * reach - dx * dx - dy * dy) / (reach * reach - core));
    let cone =
        |dx, dy| if radius < 1.4 { soft(dx, dy) * soft(dx, dy) } else { disc(radius, dx, dy) };
    if dx.abs().max(dy.abs()) > 2.0 {
        return 0.0;
    }
    let sum: f64 =
        (0..81).map(|i| cone(dx + f64::from(i % 9 - 4), dy + f64::from(i / 9 - 4))).sum();
    unit(cone(dx, dy) / sum * PI * radius * radius)
}

fn glow(share: f64) -> f64 {
    let u = unit(1.0 - share);
    0.2 * libm::pow(u, 3.0) + 0.35 * libm::pow(u, 9.0) + 0.45 * libm::pow(u, 27.0)
}

fn distance([x, y]: [f64; 2], [x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> f64 {
    let (dx, dy) = (x1 - x0, y1 - y0);
    let t = unit(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy));
    libm::hypot(x - x0 - t * dx, y - y0 - t * dy)
}

fn bilinear(image: &Frame, space: BlendSpace, u: f64, v: f64) -> [f64; 4] {
    let place = |at: f64, side: u32| (at * f64::from(side) - 0.5).clamp(0.0, f64::from(side - 1));
    let (x, y) = (place(u, image.width), place(v, image.height));
    let mut sum = [0.0; 4];
    for (pixel, i) in image.pixels().iter().zip(0..) {
        let tent = |at: f64, index: u32| unit(1.0 - (at - f64::from(index)).abs());
        let weight =
            tent(x, i % image.width) * tent(y, i / image.width) * f64::from(pixel[3]) / 255.0;
        if weight > 0.0 {
            for channel in 0..3 {
                sum[channel] +=
                    weight * f64::from(space.channel(f32::from(pixel[channel]) / 255.0));
            }
            sum[3] += weight;
        }
    }
    sum
}
