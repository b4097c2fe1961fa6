//! Broods into rows: each property of a batch of newborns is drawn as one column.

use super::{
    Clock, Tick,
    area::{Spread, Throw, in_box, in_disc},
    batch::{BATCH, Batch, Out, Slot, Vectors},
    extras,
    parents::Parents,
    source::{Brood, Source},
    store::{Attr, Axes, Block, CENTRE, GRAVITY, HISTORY, Lineage, POSITION, VELOCITY},
    system::System,
};
use crate::{
    base::{
        color::Srgba,
        math::{Vec3, turns},
        random::Dice,
        time::Time,
    },
    scene::{
        area::AreaShape,
        draw::Shape,
        paint::{Paint, Pigment},
        particles::{Aim, Grow, Particles},
        value::{Random, Value},
    },
};

/// All that making a layer's particles needs.
pub struct Nursery<'a> {
    pub layer: &'a Particles,
    pub dice: &'a Dice,
    pub spread: &'a Spread<'a>,
    pub source: &'a Source<'a>,
    pub parent: Option<&'a System<'a>>,
    pub tick: &'a Tick<'a>,
    pub clock: Clock,
    pub keeps_keys: bool,
    pub keeps_history: bool,
}

/// The births that go into one block.
#[derive(Clone, Copy)]
pub struct Job {
    /// A brood, and how many of it went into earlier blocks.
    pub cursor: (usize, u32),
    pub count: usize,
    pub first_id: u64,
}

/// A batch's columns that depend on one another.
pub(super) struct Newborns {
    pub position: Vectors,
    pub velocity: Vectors,
    /// What an angle of 0 points along; then, the way that the speed goes.
    pub heading: Vectors,
    pub color: Colors,
    pub vectors: Vectors,
    pub numbers: [f32; BATCH],
}

pub(super) struct Colors(pub [[u8; 4]; BATCH]);

impl Out<Srgba> for Colors {
    #[inline(always)]
    fn put(&mut self, row: usize, Srgba([r, g, b, a]): Srgba) {
        // Adding 2^23 rounds to a whole number in the low bits, with no costly saturation.
        let level = |channel: f32| (channel * 255.0 + 8_388_608.0).to_bits() & 255;
        self.0[row] = (level(r) | level(g) << 8 | level(b) << 16 | level(a) << 24).to_le_bytes();
    }
}

impl Nursery<'_> {
    #[inline(always)]
    pub fn fill(&self, block: &mut Block, broods: &[Brood], mut job: Job) {
        let mut batch = Batch::new(self.dice, self.clock, broods);
        let (zero, mut parents) = (Vectors::ZERO, self.parent.map(|layer| (layer, Parents::NONE)));
        let mut born = Newborns {
            position: zero,
            velocity: zero,
            heading: zero,
            color: Colors([[0; 4]; BATCH]),
            vectors: zero,
            numbers: [0.0; BATCH],
        };
        while job.count > 0 {
            batch.load(&mut job.cursor, job.count.min(BATCH));
            self.name(block, &batch, job.first_id);
            self.paint(block, &mut batch, &mut born);
            batch.draw(&self.layer.position.path, Slot::POSITION, &mut born.position);
            batch.draw(&self.layer.velocity, Slot::VELOCITY, &mut born.velocity);
            match &mut parents {
                Some((layer, parents)) => {
                    parents.find(layer, &batch, self.tick);
                    self.start_from_parents(block, &mut batch, &mut born, layer, parents);
                }
                None => self.start_from_emitter(&batch, &mut born),
            }
            if self.layer.has_central_force() {
                append_vectors(block, CENTRE, &born.position, batch.len);
            }
            self.spread_over_area(&mut batch, &mut born);
            self.launch(block, &mut batch, &mut born);
            self.draw_numbers(block, &mut batch, &mut born.numbers);
            self.give_life(block, &mut batch);
            extras::finish(self.layer, block, &mut batch, &born.heading);
            block.len += batch.len;
            job.count -= batch.len;
            job.first_id += batch.len as u64;
        }
    }

    #[inline(always)]
    fn name(&self, block: &mut Block, batch: &Batch, first_id: u64) {
        let (len, count) = (block.len, batch.len);
        let mut halves = [0; BATCH];
        for (column, shift) in [(&mut block.id_low, 0), (&mut block.id_high, 32)] {
            for (row, half) in halves[..count].iter_mut().enumerate() {
                *half = ((first_id + row as u64) >> shift) as u32;
            }
            column.append(len, &halves[..count]);
        }
        block.birth.append(len, &batch.birth[..count]);
        block.hits.append_same(len, count, 0);
        block.hop.append_same(len, count, Default::default());
        block.trails.iter_mut().for_each(|trail| trail.append_same(len, count, i64::MIN));
        if self.keeps_keys {
            let mut keys = [0; BATCH];
            for (row, address) in batch.addresses() {
                keys[row] = address.key();
            }
            block.key.append(len, &keys[..count]);
        }
        if let Source::Pool(_) | Source::Replicator(_) = self.source {
            let mut lineages = [Lineage::default(); BATCH];
            let stride = u32::from(matches!(self.source, Source::Pool(_)));
            for (piece, brood) in batch.pieces() {
                for (row, sibling) in piece.rows().zip(piece.skipped..) {
                    lineages[row] = Lineage {
                        line: brood.line + sibling * stride,
                        generation: brood.first.family as u32,
                    };
                }
            }
            block.lineage.append(len, &lineages[..count]);
        }
    }

    #[inline(always)]
    fn paint(&self, block: &mut Block, batch: &mut Batch, born: &mut Newborns) {
        let (draw, out) = (&self.layer.draw, &mut born.color.0[..batch.len]);
        if draw.color_at_death.is_some() || matches!(draw.color, Paint::Own(Pigment::Channels(_))) {
            extras::paint(draw, block, batch, out);
        }
        let Paint::Own(Pigment::Whole(color)) = &draw.color else { return };
        if let Some(Random::Constant(color)) = color.steady() {
            return out.fill(color.to_bytes());
        }
        batch.draw(color, Slot::COLOR, &mut born.color);
    }

    #[inline(always)]
    fn spread_over_area(&self, batch: &mut Batch, born: &mut Newborns) {
        let (spread, rows, offsets) = (self.spread, 0..batch.len, &mut born.vectors);
        // The commonest shapes get loops of their own, which vectorise.
        match &spread.area.shape {
            AreaShape::Point => offsets.update(rows.clone(), |_, _| Vec3::ZERO),
            AreaShape::Rect(rect) if !spread.is_deep() => {
                batch.fill(
                    Slot::AREA,
                    offsets,
                    #[inline(always)]
                    |_, [u, v, _]| in_box(rect.size, u, v, 0.0),
                );
            }
            AreaShape::Disc(disc) => {
                batch.fill(
                    Slot::AREA,
                    offsets,
                    #[inline(always)]
                    |_, [u, v, _]| in_disc(disc.size, u, v),
                );
            }
            _ => {
                let (mut flat, mut deep) = ([[0.0; 3]; BATCH], [[0.0; 3]; BATCH]);
                batch.fill(Slot::AREA, &mut flat, |_, draws| draws);
                if spread.is_deep() {
                    batch.fill(Slot::AREA_DEPTH, &mut deep, |_, draws| draws);
                }
                for (row, address) in batch.addresses() {
                    let [u, v, _] = flat[row];
                    let landing =
                        spread.land(Throw { u, v, more: deep[row], ordinal: address.ordinal });
                    offsets.set(row, landing.offset);
                    born.heading.set(row, landing.heading.unwrap_or(born.heading.get(row)));
                    for (level, tint) in
                        born.color.0[row].iter_mut().zip(landing.tint.into_iter().flatten())
                    {
                        *level = ((u32::from(*level) * u32::from(tint) + 127) / 255) as u8;
                    }
                }
            }
        }
        if self.layer.aim == Aim::Outward {
            born.heading
                .update(rows.clone(), |row, _| offsets.get(row).flat().unit_or(Vec3::RIGHT));
        }
        if spread.area.tilt != 0.0 {
            offsets.update(rows.clone(), |_, offset| spread.tilted(offset));
        }
        if spread.area.offset != Vec3::ZERO {
            offsets.update(rows.clone(), |_, offset| offset + spread.area.offset);
        }
        born.position.update(rows, |row, position| position + offsets.get(row));
    }

    /// Adds the speed along its angle, and stores the motion.
    #[inline(always)]
    fn launch(&self, block: &mut Block, batch: &mut Batch, born: &mut Newborns) {
        let (layer, len, count) = (self.layer, block.len, batch.len);
        let (numbers, headings) = (&mut born.numbers, &mut born.heading);
        if layer.aim_rotation || !matches!(layer.speed.steady(), Some(Random::Constant(0.0))) {
            if !matches!(layer.area.shape, AreaShape::Cone(_) | AreaShape::Sphere(_)) {
                batch.draw(&layer.angle, Slot::ANGLE, numbers);
                if layer.angle_step != 0.0 {
                    extras::fan(layer, batch, numbers);
                }
                if layer.aim == Aim::Right {
                    headings.update(0..count, |_, _| Vec3::RIGHT);
                }
                headings.update(
                    0..count,
                    #[inline(always)]
                    |row, heading| heading.turned(Vec3::heading(turns(numbers[row]))),
                );
            }
            if layer.area.tilt != 0.0 {
                headings.update(0..count, |_, heading| self.spread.tilted(heading));
            }
            batch.draw(&layer.speed, Slot::SPEED, numbers);
            born.velocity
                .update(0..count, |row, velocity| velocity + headings.get(row) * numbers[row]);
        }
        if let Some(most) = layer.max_speed {
            born.velocity.update(0..count, |_, velocity| {
                let speed = velocity.length();
                if speed > most { velocity * (most / speed) } else { velocity }
            });
        }
        append_vectors(block, POSITION, &born.position, count);
        append_vectors(block, VELOCITY, &born.velocity, count);
        block.color.append(len, &born.color.0[..count]);
        if let Random::Constant(gravity) = layer.gravity {
            GRAVITY
                .into_iter()
                .zip(gravity.to_array())
                .for_each(|(attr, part)| block[attr].append_same(len, count, part));
        } else {
            batch.draw_random(&layer.gravity, Slot::GRAVITY, &mut born.vectors);
            append_vectors(block, GRAVITY, &born.vectors, count);
        }
        batch.draw_random(&layer.drag, Slot::DRAG, numbers);
        block[Attr::Drag].append(len, &numbers[..count]);
        if self.keeps_history {
            for row in 0..count {
                block.history.append_same(len + row, 1, [born.position.get(row); HISTORY]);
            }
        }
    }

    /// The properties that depend on nothing else.
    #[inline(always)]
    fn draw_numbers(&self, block: &mut Block, batch: &mut Batch, numbers: &mut [f32; BATCH]) {
        let (layer, draw, len) = (self.layer, &self.layer.draw, block.len);
        let count = batch.len;
        let sprite = if let Shape::Sprite(sprite) = &draw.shape { Some(sprite) } else { None };
        let values: [(Attr, Slot, Option<&Value<f32>>); _] = [
            (Attr::Size, Slot::SIZE, Some(&draw.size)),
            (Attr::Opacity, Slot::OPACITY, Some(&draw.opacity)),
            (Attr::Rotation, Slot::ROTATION, Some(&layer.rotation)),
            (Attr::Spin, Slot::SPIN, Some(&layer.spin)),
            (Attr::Radial, Slot::RADIAL, layer.radial_acceleration.as_ref()),
            (Attr::Tangential, Slot::TANGENTIAL, layer.tangential_acceleration.as_ref()),
            (Attr::Tumble, Slot::TUMBLE, draw.tumble.as_ref()),
            (Attr::Twinkle, Slot::TWINKLE, draw.twinkle.as_ref().map(|twinkle| &twinkle.rate)),
            (Attr::FirstFrame, Slot::FIRST_FRAME, sprite.map(|sprite| &sprite.first_frame)),
            (Attr::GrowRate, Slot::GROW, layer.grow.as_ref().map(|grow| &grow.rate)),
        ];
        for (attr, slot, value) in values {
            let Some(value) = value else { continue };
            if let Some(&Random::Constant(all)) = value.steady() {
                block[attr].append_same(len, count, all);
            } else {
                batch.draw(value, slot, numbers);
                block[attr].append(len, &numbers[..count]);
            }
        }
        let plain_draws = [
            (Attr::Phase, Slot::PHASE, draw.tumble.is_some() || draw.twinkle.is_some()),
            (Attr::Variant, Slot::VARIANT, sprite.is_some_and(|sprite| sprite.images.len() > 1)),
        ];
        for (attr, slot, _) in plain_draws.into_iter().filter(|&(.., is_used)| is_used) {
            batch.fill(slot, numbers, |_, [draw, ..]| draw);
            block[attr].append(len, &numbers[..count]);
        }
    }

    #[inline(always)]
    fn give_life(&self, block: &mut Block, batch: &mut Batch) {
        let (len, count) = (block.len, batch.len);
        let (mut seconds, mut lives, mut numbers) =
            ([0.0; BATCH], [Time::ZERO; BATCH], [0.0; BATCH]);
        let (lives, numbers) = (&mut lives[..count], &mut numbers[..count]);
        batch.draw(&self.layer.life, Slot::LIFE, &mut seconds);
        lives
            .iter_mut()
            .zip(&seconds)
            .for_each(|(life, &seconds)| *life = Time::from_short_seconds(seconds));
        if let Some(grow) = &self.layer.grow {
            for (row, (life, turn)) in (len..).zip(lives.iter_mut().zip(&mut *numbers)) {
                let (turns_at, ends_at) =
                    growth(grow, block[Attr::Size].get(row), block[Attr::GrowRate].get(row));
                (*life, *turn) = ((*life).min(ends_at), turns_at.min(*life).seconds_f32());
            }
            block[Attr::GrowTurn].append(len, numbers);
        }
        if let Source::Pool(pool) = self.source {
            for (row, (life, birth)) in (len..).zip(lives.iter_mut().zip(batch.birth)) {
                let most = pool.chain(block.lineage.get(row).line, birth).end - birth;
                *life = (*life).max(Time::from_seconds(crate::base::limits::POOL_LIFE)).min(most);
            }
        }
        numbers.iter_mut().zip(&*lives).for_each(|(number, life)| *number = life.seconds_f32());
        block[Attr::Life].append(len, numbers);
        lives.iter_mut().zip(&batch.birth).for_each(|(life, &birth)| *life = birth + *life);
        block.death.append(len, lives);
        block.expect_death(Time(lives.iter().fold(i64::MAX, |first, death| first.min(death.0))));
    }
}

/// The ages at which a growing size turns, and at which it is back to zero.
fn growth(grow: &Grow, size: f32, rate: f32) -> (Time, Time) {
    let (size, rate) = (f64::from(size), f64::from(rate));
    let Some(limit) = grow.limit.filter(|_| rate > 0.0) else {
        return (
            Time::NEVER,
            if rate < 0.0 { Time::from_seconds(size / -rate) } else { Time::NEVER },
        );
    };
    let reached = Time::from_seconds(((f64::from(limit) - size) / rate).max(0.0));
    let turn = grow.every.map_or(reached, |every| Time((reached.0 / every.0 + 1) * every.0));
    (turn, turn + turn + Time::from_seconds(size / rate))
}

#[inline(always)]
fn append_vectors(block: &mut Block, axes: Axes, vectors: &Vectors, count: usize) {
    let len = block.len;
    for (attr, part) in axes.into_iter().zip(&vectors.0) {
        block[attr].append(len, &part[..count]);
    }
}
