//! vello_cpu, with its worker threads and its faster, 8-bit pipeline.

use super::{Outcome, premultiplied};
use crate::measure::best_ms;
use crate::workload::{HEIGHT, Look, SPRITE, WIDTH, Workload};
use std::sync::Arc;
use vello_cpu::color::{AlphaColor, Srgb};
use vello_cpu::kurbo::{Affine, Circle, Rect, Shape};
use vello_cpu::peniko::{BlendMode, Compose, ImageQuality, ImageSampler, Mix};
use vello_cpu::{
    Image, ImageSource, Level, Pixmap, RasterizerSettings, RenderContext, RenderSettings,
    Resources, TargetInit,
};

pub fn run(work: &Workload) -> Result<Outcome, String> {
    // Its main thread records while the workers draw, so try it with and without a core of its own.
    let threads = rayon::current_num_threads() as u16;
    let outcomes = [threads, threads - 1].map(|workers| with_workers(work, workers));
    Ok(outcomes.into_iter().min_by(|a, b| a.ms.total_cmp(&b.ms)).expect("there are two"))
}

fn with_workers(work: &Workload, num_threads: u16) -> Outcome {
    let (width, height) = (WIDTH as u16, HEIGHT as u16);
    let settings = RenderSettings { level: Level::new(), num_threads };
    let mut context = RenderContext::new_with(width, height, settings);
    let (mut pixmap, mut resources) = (Pixmap::new(width, height), Resources::new());
    let (circle, sprites) = match &work.look {
        Look::Disc { radius } => (Some(Circle::new((0.0, 0.0), f64::from(*radius))), Vec::new()),
        Look::Sprite { image } => {
            (None, work.palette.iter().map(|&tint| sprite(image, tint)).collect())
        }
    };
    let circle = circle.map(|circle| circle.to_path(0.1));
    let side = SPRITE as f64;
    let ms = best_ms(|| {
        context.reset();
        if work.additive {
            context.set_blend_mode(BlendMode::new(Mix::Normal, Compose::Plus));
        }
        for particle in &work.particles {
            let [x, y, cos, sin] =
                [particle.x, particle.y, particle.cos, particle.sin].map(f64::from);
            if let Some(circle) = &circle {
                context.set_transform(Affine::translate((x, y)));
                context.set_paint(AlphaColor::<Srgb>::new(work.color(particle)));
                context.fill_path(circle);
            } else {
                let placed = Affine::new([cos, sin, -sin, cos, x, y]);
                context.set_transform(placed.pre_translate((-side / 2.0, -side / 2.0).into()));
                context.set_paint(Image::clone(&sprites[usize::from(particle.color)]));
                context.fill_rect(&Rect::new(0.0, 0.0, side, side));
            }
        }
        context.flush();
        // Premultiplied colour on a clear target is the picture on black.
        let target_init = TargetInit::Clear(AlphaColor::TRANSPARENT);
        let settings = RasterizerSettings { target_init, ..RasterizerSettings::default() };
        context.render_with(&mut pixmap, &mut resources, settings);
    });
    Outcome { ms, rgba: pixmap.data_as_u8_slice().to_vec() }
}

/// Tinted beforehand, outside the timing.
fn sprite(image: &[u8], tint: [f32; 4]) -> Image {
    let mut pixmap = Pixmap::new(SPRITE as u16, SPRITE as u16);
    pixmap.data_as_u8_slice_mut().copy_from_slice(&premultiplied(image, tint));
    let sampler = ImageSampler { quality: ImageQuality::Medium, ..ImageSampler::default() };
    Image { image: ImageSource::Pixmap(Arc::new(pixmap)), sampler }
}
