//! tiny-skia. It has no threads of its own, so each thread gets a band of the frame.

use super::{Outcome, premultiplied};
use crate::measure::best_ms;
use crate::workload::{HEIGHT, Look, SPRITE, WIDTH, Workload};
use rayon::prelude::*;
use tiny_skia::{
    BlendMode, Color, FillRule, FilterQuality, Paint, PathBuilder, PixmapMut, PixmapPaint,
    PixmapRef, Transform,
};

pub fn run(work: &Workload) -> Result<Outcome, String> {
    let sprites: Vec<Vec<u8>> = match &work.look {
        Look::Disc { .. } => Vec::new(),
        Look::Sprite { image } => {
            work.palette.iter().map(|&tint| premultiplied(image, tint)).collect()
        }
    };
    let rows = HEIGHT.div_ceil(rayon::current_num_threads());
    let mut rgba = vec![0; WIDTH * HEIGHT * 4];
    let ms = best_ms(|| {
        let bands = rgba.par_chunks_mut(rows * WIDTH * 4).enumerate();
        bands.for_each(|(band, bytes)| draw_band(work, &sprites, (band * rows) as f32, bytes));
    });
    Ok(Outcome { ms, rgba })
}

fn draw_band(work: &Workload, sprites: &[Vec<u8>], top: f32, bytes: &mut [u8]) {
    let height = (bytes.len() / (WIDTH * 4)) as u32;
    let mut pixmap = PixmapMut::from_bytes(bytes, WIDTH as u32, height).expect("whole rows");
    pixmap.fill(Color::BLACK);
    let blend_mode = if work.additive { BlendMode::Plus } else { BlendMode::SourceOver };
    let side = SPRITE as u32;
    for particle in &work.particles {
        let (x, y) = (particle.x, particle.y - top);
        if y < -(side as f32) || y > (height + side) as f32 {
            continue;
        }
        if let Look::Disc { radius } = work.look {
            let [r, g, b, a] = work.color(particle);
            let mut paint = Paint { blend_mode, ..Paint::default() };
            paint.set_color(Color::from_rgba(r, g, b, a).expect("within 0 to 1"));
            let circle = PathBuilder::from_circle(x, y, radius).expect("a positive radius");
            pixmap.fill_path(&circle, &paint, FillRule::Winding, Transform::identity(), None);
        } else {
            let sprite = PixmapRef::from_bytes(&sprites[usize::from(particle.color)], side, side);
            let paint = PixmapPaint { blend_mode, quality: FilterQuality::Bilinear, opacity: 1.0 };
            let (cos, sin, corner) = (particle.cos, particle.sin, -(side as i32) / 2);
            let placed = Transform::from_row(cos, sin, -sin, cos, x, y);
            pixmap.draw_pixmap(corner, corner, sprite.expect("square"), &paint, placed, None);
        }
    }
}
