//! The background as pixels.

use crate::{
    Frame,
    base::{
        color::{BlendSpace, Srgba},
        drawing::Drawing,
        math::{Vec3, turns, vec3},
        memory::{self, Exhausted},
        picture::resized,
    },
    raster::Backdrop,
    scene::spec::{self, Background},
};
use rayon::prelude::*;

/// `frame` stands in for the first frame of the background's image.
pub fn backdrop(
    background: &Background,
    frame: Option<&Frame>,
    space: BlendSpace,
    width: u32,
    height: u32,
) -> Result<Backdrop, Exhausted> {
    let picture = match background {
        Background::Color(color) => return Ok(Backdrop::Color(premultiplied(space.color(*color)))),
        Background::Picture(picture) => picture,
    };
    let drawing = picture.image.as_ref().and_then(|image| image.drawing());
    let drawn = drawing.map(|drawing| drawn(drawing, [width, height])).transpose()?;
    let image = drawn.as_ref().or(frame).or(picture.image.as_ref().map(|image| &*image.0));
    let image = match image.map(|image| cover(image, space, width, height)).transpose()? {
        Some(image) if picture.gradient.is_none() => return Ok(Backdrop::Picture(image)),
        image => image,
    };
    claim(width, height)?;
    let mut pixels = gradient(picture, space, width, height);
    if let Some(image) = image {
        for (below, above) in pixels.iter_mut().zip(image) {
            *below = [0, 1, 2, 3].map(|channel| above[channel] + below[channel] * (1.0 - above[3]));
        }
    }
    Ok(Backdrop::Picture(pixels))
}

fn claim(width: u32, height: u32) -> Result<(), Exhausted> {
    memory::claim(width as usize * height as usize * size_of::<[f32; 4]>())
}

fn premultiplied([r, g, b, a]: [f32; 4]) -> [f32; 4] {
    [r * a, g * a, b * a, a]
}

fn gradient(picture: &spec::Backdrop, space: BlendSpace, width: u32, height: u32) -> Vec<[f32; 4]> {
    /// Far more than 8 bits can tell apart.
    const STEPS: usize = 4096;
    let mut pixels = vec![[0.0; 4]; width as usize * height as usize];
    let Some(curve) = &picture.gradient else { return pixels };
    let ramp: Vec<_> = (0..=STEPS)
        .map(|step| premultiplied(space.color(curve.0.at(step as f64 / STEPS as f64))))
        .collect();
    let (half, heading) =
        (vec3(width as f32, height as f32, 0.0) * 0.5, Vec3::heading(turns(picture.angle)));
    // As in CSS, the ends of the gradient are at the farthest corners.
    let reach = half.x * heading.x.abs() + half.y * heading.y.abs();
    pixels.par_chunks_mut(width as usize).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let offset = vec3(x as f32 + 0.5, y as f32 + 0.5, 0.0) - half;
            let share = if picture.radial {
                offset.length() / half.length()
            } else {
                0.5 + 0.5 * offset.dot(heading) / reach
            };
            *pixel = ramp[((share * STEPS as f32 + 0.5) as usize).min(STEPS)];
        }
    });
    pixels
}

/// The middle of a drawing that has the canvas's shape, at its size.
fn drawn(drawing: &Drawing, size: [u32; 2]) -> Result<Frame, Exhausted> {
    let wider = size[0] as f32 / size[1] as f32 * drawing.frame.height() / drawing.frame.width();
    let [across, down] = [wider, 1.0 / wider].map(|share| share.min(1.0));
    drawing.part([(1.0 - across) / 2.0, (1.0 - down) / 2.0, across, down]).render(size)
}

/// The middle of the image that has the canvas's shape, resized to it.
fn cover(
    image: &Frame,
    space: BlendSpace,
    width: u32,
    height: u32,
) -> Result<Vec<[f32; 4]>, Exhausted> {
    let scale = (f64::from(image.width) / f64::from(width))
        .min(f64::from(image.height) / f64::from(height));
    let [kept_width, kept_height] =
        [width, height].map(|side| ((f64::from(side) * scale).round() as u32).max(1));
    let (left, top) = ((image.width - kept_width) / 2, (image.height - kept_height) / 2);
    let levels: [f32; 256] = std::array::from_fn(|level| space.channel(level as f32 / 255.0));
    claim(kept_width, kept_height)?;
    let mut kept = vec![[0.0; 4]; kept_width as usize * kept_height as usize];
    let rows = image.pixels().par_chunks(image.width as usize).skip(top as usize);
    kept.par_chunks_mut(kept_width as usize).zip(rows).for_each(|(kept, row)| {
        for (light, &pixel) in kept.iter_mut().zip(&row[left as usize..]) {
            let [r, g, b, _] = pixel.map(|level| levels[usize::from(level)]);
            *light = premultiplied([r, g, b, Srgba::from_bytes(pixel).0[3]]);
        }
    });
    claim(width, height)?;
    let [from, to] =
        [[kept_width, kept_height], [width, height]].map(|size| size.map(|side| side as usize));
    Ok(resized(kept, from, to))
}
