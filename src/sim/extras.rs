//! The properties that few layers have: values at death, colours by channel, orbits and fans.
//! They stay out of the vector loops, so that other layers pay nothing for them.

use super::{
    batch::{BATCH, Batch, Vectors},
    sample::SAMPLE,
    store::{Attr, Block, COLOR_AT_DEATH, EXCESS},
};
use crate::{
    base::{
        color::Srgba,
        math::{Vec3, clamp, lerp},
        random::{Page, pick},
    },
    scene::{
        draw::{Draw, Shape, Sprite},
        paint::{Paint, Pigment},
        particles::Particles,
        value::Value,
    },
};

/// Adds a column for the newborns, from each one's index in the batch.
fn append(block: &mut Block, attr: Attr, batch: &Batch, value: &dyn Fn(usize) -> f32) {
    let (mut values, len) = ([0.0; BATCH], block.len);
    let values = &mut values[..batch.len];
    values.iter_mut().enumerate().for_each(|(index, out)| *out = value(index));
    block[attr].append(len, values);
}

/// Changes a column that the newborns already have.
fn amend(block: &mut Block, attr: Attr, batch: &Batch, change: &dyn Fn(&Block, usize) -> f32) {
    let len = block.len;
    for index in 0..batch.len {
        let value = change(block, index);
        block[attr].set(len + batch.len, len + index, value);
    }
}

/// Draws a birth colour that is given by channel into `out`, and stores the colour at death.
#[inline(never)]
pub fn paint(draw: &Draw, block: &mut Block, batch: &mut Batch, out: &mut [[u8; 4]]) {
    let (draws, mut colors) = (batch.roll(Page::Channels), [[0.0; 4]; BATCH]);
    if let Paint::Own(pigment @ Pigment::Channels(_)) = &draw.color {
        for (index, out) in out.iter_mut().enumerate() {
            let color = pigment.draw(batch.seconds(index), &draws.page(index)[..4]);
            let shown = color.map(|level| clamp(level, 0.0, 1.0));
            *out = Srgba(shown).to_bytes();
            colors[index] = std::array::from_fn(|channel| color[channel] - shown[channel]);
        }
    }
    let Some(pigment) = &draw.color_at_death else { return };
    for (channel, attr) in EXCESS.into_iter().enumerate() {
        append(block, attr, batch, &|index| colors[index][channel]);
    }
    for (index, color) in colors[..batch.len].iter_mut().enumerate() {
        *color = pigment.draw(batch.seconds(index), &draws.page(index)[4..]);
    }
    for (channel, attr) in COLOR_AT_DEATH.into_iter().enumerate() {
        append(block, attr, batch, &|index| colors[index][channel]);
    }
}

/// Adds `angle_step` to each angle, once for each earlier birth of its burst or stream.
#[inline(never)]
pub fn fan(layer: &Particles, batch: &Batch, angles: &mut [f32]) {
    let emit = &layer.emit;
    let at_once =
        if emit.from.is_some() && !emit.is_trail() { Some(emit.count) } else { emit.burst };
    for (index, address) in batch.addresses() {
        let steps =
            at_once.map_or(address.ordinal, |count| address.ordinal % u64::from(count.max(1)));
        angles[index] += (steps as f64 * f64::from(layer.angle_step) % 360.0) as f32;
    }
}

/// Completes newborns that have all their other columns. `headings` are the ways that they go.
#[inline(never)]
pub fn finish(layer: &Particles, block: &mut Block, batch: &mut Batch, headings: &Vectors) {
    let first = block.len;
    if layer.draw.size_at_death.is_some()
        || layer.rotation_at_death.is_some()
        || layer.orbit.is_some()
    {
        set_course(layer, block, batch);
    }
    if layer.aim_rotation {
        amend(block, Attr::Rotation, batch, &|block, index| {
            let Vec3 { x, y, .. } = headings.get(index);
            block[Attr::Rotation].get(first + index) + libm::atan2f(y, x).to_degrees()
        });
    }
    if let Shape::Sprite(sprite) = &layer.draw.shape {
        fit_images(&layer.draw, sprite, block, batch);
    }
}

fn set_course(layer: &Particles, block: &mut Block, batch: &mut Batch) {
    let (draws, first) = (batch.roll(Page::Course), block.len);
    let draw = |value: &Value<f32>, word: usize, index: usize| {
        value.draw(batch.seconds(index), [draws.0[word][index]; 3])
    };
    if let Some(size) = &layer.draw.size_at_death {
        append(block, Attr::SizeAtDeath, batch, &|index| draw(size, 0, index));
    }
    if let Some(rotation) = &layer.rotation_at_death {
        amend(block, Attr::Spin, batch, &|block, index| {
            let get = |attr: Attr| block[attr].get(first + index);
            (draw(rotation, 1, index) - get(Attr::Rotation)) / get(Attr::Life).max(1e-6)
        });
    }
    if let Some(orbit) = &layer.orbit {
        let end = orbit.radius_at_death.as_ref().map_or((&orbit.radius, 2), |radius| (radius, 3));
        let columns = [
            (Attr::OrbitRadius, (&orbit.radius, 2)),
            (Attr::OrbitRadiusAtDeath, end),
            (Attr::OrbitAngle, (&orbit.angle, 4)),
            (Attr::OrbitSpeed, (&orbit.speed, 5)),
        ];
        for (attr, (value, word)) in columns {
            append(block, attr, batch, &|index| draw(value, word, index));
        }
    }
}

/// Gives out a sprite's images in turn, and sizes each particle by its image.
fn fit_images(draw: &Draw, sprite: &Sprite, block: &mut Block, batch: &Batch) {
    let (first, count) = (block.len, sprite.images.len());
    if sprite.in_turn {
        for (index, address) in batch.addresses() {
            let share = ((address.ordinal % count as u64) as f32 + 0.5) / count as f32;
            block[Attr::Variant].set(first + batch.len, first + index, share);
        }
    }
    if sprite.same_scale {
        let width = |image: usize| sprite.images[image].0.width as f32;
        let at_death = draw.size_at_death.as_ref().map(|_| Attr::SizeAtDeath);
        for attr in [Attr::Size].into_iter().chain(at_death) {
            amend(block, attr, batch, &|block, index| {
                let image = pick(block[Attr::Variant].get(first + index), count);
                block[attr].get(first + index) * (width(image) / width(0))
            });
        }
    }
}

/// Moves the birth sizes of the rows from `first` on towards their sizes at death.
#[inline(never)]
pub fn resize(block: &Block, first: usize, progress: &[f32], sizes: &mut [f32]) {
    let mut ends = [0.0; SAMPLE];
    block[Attr::SizeAtDeath].read(first, &mut ends[..sizes.len()]);
    for ((size, end), &progress) in sizes.iter_mut().zip(ends).zip(progress) {
        *size = lerp(*size, end, progress);
    }
}

/// The same for one channel of the colour.
#[inline(never)]
pub fn recolor(block: &Block, channel: usize, first: usize, progress: &[f32], levels: &mut [f32]) {
    let (mut excess, mut ends) = ([0.0; SAMPLE], [0.0; SAMPLE]);
    block[EXCESS[channel]].read(first, &mut excess[..levels.len()]);
    block[COLOR_AT_DEATH[channel]].read(first, &mut ends[..levels.len()]);
    for (index, (level, &progress)) in levels.iter_mut().zip(progress).enumerate() {
        *level = clamp(lerp(*level + excess[index], ends[index], progress), 0.0, 1.0);
    }
}
