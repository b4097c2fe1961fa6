//! Which of its pictures a sprite, a tile or the background shows at a moment.

use super::textures::{self, Fit, Textures};
use crate::{
    Result,
    base::{drawing::Figure, memory, picture::Animation, random::pick, time::Time},
    raster::Texture,
    scene::{
        Duration, Spec,
        context::Image,
        draw::{Draw, Shape, Sprite},
    },
    sim::sample::Sample,
};
use std::sync::Arc;

/// A sprite's textures, image after image, or those of a text's or a path's figures.
#[derive(Default)]
pub struct Flipbook {
    pub textures: Arc<[Texture]>,
    /// Where each image's begin.
    starts: Vec<u32>,
}

impl Flipbook {
    pub fn new(draw: &Draw, made: &mut Textures) -> Result<Self> {
        // A size that varies is most often seen near its greatest.
        let size = draw.size.given().map(|_| draw.size.span().1 as f32).filter(|&size| size > 0.0);
        if let Shape::Sprite(sprite) = &draw.shape {
            return Self::of_sprite(sprite, size, made);
        }
        let figures = draw.shape.figures();
        let textures = figures.iter().map(|Figure { drawing, .. }| {
            let zoom = size.map_or(1.0, |size| size / figures[0].width);
            let size = [drawing.frame.width(), drawing.frame.height()].map(|side| side * zoom);
            let snap = draw.shape.is_snapped_text();
            made.of_drawing(drawing.clone(), Fit { size, snap }, figures.len())
        });
        Ok(Self { textures: textures.collect::<Result<_>>()?, starts: Vec::new() })
    }

    fn of_sprite(sprite: &Sprite, size: Option<f32>, made: &mut Textures) -> Result<Self> {
        let (mut textures, mut starts) = (Vec::new(), Vec::new());
        for image in &sprite.images {
            let [columns, rows] = sprite.cells.map(|count| count as f32);
            let own = image.drawing().map_or(0.0, |it| it.frame.height() / it.frame.width());
            let width = size.unwrap_or(image.0.width as f32 / columns);
            let fit = Fit { size: [width, width * own * columns / rows], snap: sprite.snap };
            let all = made.of(image, sprite.cells, fit)?;
            if let [_] = sprite.images[..] {
                return Ok(Self { textures: all, starts: vec![0] });
            }
            starts.push(textures.len() as u32);
            memory::reserve(&mut textures, all.len()).map_err(textures::error)?;
            textures.extend_from_slice(&all);
        }
        memory::claim(size_of_val(&textures[..])).map_err(textures::error)?;
        Ok(Self { textures: textures.into(), starts })
    }

    /// Which texture the particle at `index` of the sample shows.
    pub fn cell(&self, sprite: &Sprite, sample: &Sample, index: usize) -> u32 {
        let which = pick(sample.variant[index], sprite.images.len());
        let (image, age) = (&sprite.images[which], sample.age[index]);
        let (frames, first) = (sprite.frame_count(image), sample.first_frame[index] as u32);
        let within =
            |frame: u32| if sprite.looped { frame % frames } else { frame.min(frames - 1) };
        let played = match sprite.fps {
            // The nudge keeps an age that is a whole number of frames from rounding into the one before.
            Some(rate) => (age * rate + 1e-4) as u32,
            None => ((sample.progress[index] * frames as f32 + 1e-4) as u32).min(frames - 1),
        };
        let frame = within(played.saturating_add(first));
        let age = Time::from_seconds(age.into());
        self.starts[which]
            + match image.animation() {
                Some(animation) if sprite.is_sheet() => {
                    let sheet = animation.frame_at(age, animation.frame_count());
                    sheet * sprite.cells[0] * sprite.cells[1] + frame
                }
                Some(animation) if sprite.fps.is_none() => {
                    let time = animation.start_of(within(first)) + age;
                    let last = if sprite.looped { time } else { animation.start_of(frames - 1) };
                    animation.frame_at(time.min(last), frames)
                }
                _ => frame,
            }
    }
}

/// The frame of an image that is no particle's. It plays from the clip's first frame, and in a loop
/// a whole number of times.
pub fn frame_in_clip(image: &Image, spec: &Spec, time: Time) -> u32 {
    let frame = |animation: &Animation| {
        let mut time = time - spec.prewarm;
        if let (true, Duration::Seconds(seconds)) = (spec.seamless, spec.duration) {
            let [period, length] =
                [Time::from_seconds(seconds), animation.length()].map(|time| i128::from(time.0));
            let plays = ((period + length / 2) / length).max(1);
            time = Time((i128::from(time.0) % period * plays * length / period % length) as i64);
        }
        animation.frame_at(time, animation.frame_count())
    };
    image.animation().map_or(0, |animation| frame(animation))
}
