//! Broods into rows: each property of a batch of newborns is drawn as one column.

use super::{
    Tick,
    area::{Spread, Throw, in_box, in_disc},
    batch::{BATCH, Batch, Slot},
    extras,
    source::{Brood, Origin, Source},
    store::{Attr, Axes, Block, CENTRE, GRAVITY, HISTORY, Lineage, POSITION, VELOCITY},
    system::System,
};
use crate::{
    color::Srgba,
    math::{Vec3, turns},
    random::Dice,
    scene::{
        area::AreaShape,
        draw::Shape,
        emit::Spot,
        paint::{Paint, Pigment},
        particles::{Aim, Grow, Particles},
        value::{Random, Value},
    },
    time::Time,
};

/// All that making a layer's particles needs.
pub struct Nursery<'a> {
    pub layer: &'a Particles,
    pub dice: &'a Dice,
    pub spread: &'a Spread<'a>,
    pub source: &'a Source<'a>,
    pub parent: Option<&'a System<'a>>,
    pub tick: &'a Tick<'a>,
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
struct Newborns {
    position: [Vec3; BATCH],
    velocity: [Vec3; BATCH],
    /// What an angle of 0 points along; then, the way that the speed goes.
    heading: [Vec3; BATCH],
    color: [[u8; 4]; BATCH],
    vectors: [Vec3; BATCH],
    numbers: [f32; BATCH],
}

impl Nursery<'_> {
    #[inline(always)]
    pub fn fill(&self, block: &mut Block, broods: &[Brood], mut job: Job) {
        let mut batch = Batch::new(self.dice, broods);
        let zero = [Vec3::ZERO; BATCH];
        let mut born = Newborns {
            position: zero,
            velocity: zero,
            heading: zero,
            color: [[0; 4]; BATCH],
            vectors: zero,
            numbers: [0.0; BATCH],
        };
        while job.count > 0 {
            batch.load(&mut job.cursor, job.count.min(BATCH), |time| self.tick.clock.phase(time));
            self.name(block, &batch, job.first_id);
            self.paint(block, &mut batch, &mut born);
            self.start_from_origin(block, &mut batch, &mut born);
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
            halves.iter_mut().zip(first_id..).for_each(|(half, id)| *half = (id >> shift) as u32);
            column.append(len, &halves[..count]);
        }
        block.birth.append(len, &batch.birth[..count]);
        block.hits.append_same(len, count, 0);
        block.trails.iter_mut().for_each(|trail| trail.append_same(len, count, i64::MIN));
        if self.keeps_keys {
            let mut keys = [0; BATCH];
            batch.addresses().for_each(|(row, address)| keys[row] = address.key());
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
        let (draw, out) = (&self.layer.draw, &mut born.color[..batch.len]);
        if draw.color_at_death.is_some() || matches!(draw.color, Paint::Own(Pigment::Channels(_))) {
            extras::paint(draw, block, batch, out);
        }
        let Paint::Own(Pigment::Whole(color)) = &draw.color else { return };
        if let Some(Random::Constant(color)) = color.steady() {
            return out.fill(color.to_bytes());
        }
        let mut colors = [Srgba::BLACK; BATCH];
        batch.draw(color, Slot::COLOR, &mut colors[..out.len()]);
        for (out, color) in
            out.as_flattened_mut().iter_mut().zip(colors.map(|color| color.0).as_flattened())
        {
            // Adding 2^23 rounds to a whole number in the low bits, with no costly saturation.
            *out = (color * 255.0 + 8_388_608.0).to_bits() as u8;
        }
    }

    /// Sets the position of the emitter or parent, and what is inherited from it.
    #[inline(always)]
    fn start_from_origin(&self, block: &mut Block, batch: &mut Batch, born: &mut Newborns) {
        let (layer, count) = (self.layer, batch.len);
        batch.draw(&layer.position.path, Slot::POSITION, &mut born.position[..count]);
        batch.draw(&layer.velocity, Slot::VELOCITY, &mut born.velocity[..count]);
        if layer.emit.at == Spot::Along {
            batch.fill(Slot::ALONG_BOLT, &mut born.numbers, |_, [along, ..]| along);
        }
        let mut parents = [0; BATCH];
        let flights = self.parent.and_then(|parent| parent.flights(batch));
        for (index, (piece, brood)) in batch.pieces().enumerate() {
            let rows = piece.rows();
            let (offset, mut velocity) = match (brood.origin, self.parent) {
                (Origin::Emitter(offset), _) if layer.inherit_velocity != 0.0 => {
                    (offset, layer.position.velocity(batch.seconds[rows.start]))
                }
                (Origin::Emitter(offset), _) => (offset, Vec3::ZERO),
                (Origin::Point(point), _) => {
                    born.position[rows.clone()].fill(point);
                    (Vec3::ZERO, Vec3::ZERO)
                }
                (origin, parent) => {
                    let parent = parent.expect("only a layer with `from` has parents");
                    let found = parent.parenthood(
                        origin,
                        brood.time,
                        flights.as_ref().map(|all| all[index]),
                        self.tick,
                    );
                    let (parent_block, row) = parent.store.at(found.row);
                    parents[rows.clone()].fill(parent_block.id(row));
                    if layer.aim == Aim::Parent {
                        born.heading[rows.clone()].fill(found.facing.unit_or(Vec3::RIGHT));
                    }
                    if let Paint::Inherit = layer.draw.color {
                        born.color[rows.clone()].fill(parent_block.color.get(row));
                    }
                    if layer.emit.at != Spot::Start {
                        let trunk = &parent.strands(parent_block, row, found.state.position)[0];
                        for row in rows.clone() {
                            let share =
                                if layer.emit.at == Spot::Tip { 1.0 } else { born.numbers[row] };
                            born.position[row] += trunk.point_at(share) - found.state.position;
                        }
                    }
                    (found.state.position, found.state.velocity)
                }
            };
            velocity = velocity * layer.inherit_velocity;
            if let Some(track) = &layer.position.track {
                velocity += track.last_move(self.tick.clock.phase(brood.time)) * layer.push;
            }
            for (vectors, more) in [(&mut born.position, offset), (&mut born.velocity, velocity)] {
                if more != Vec3::ZERO {
                    vectors[rows.clone()].iter_mut().for_each(|vector| *vector += more);
                }
            }
        }
        block.parent.append(block.len, &parents[..count]);
        if layer.has_central_force() {
            append_vectors(block, CENTRE, &born.position[..count]);
        }
    }

    #[inline(always)]
    fn spread_over_area(&self, batch: &mut Batch, born: &mut Newborns) {
        let (spread, count) = (self.spread, batch.len);
        let offsets = &mut born.vectors[..count];
        // The commonest shapes get loops of their own, which vectorise.
        match &spread.area.shape {
            AreaShape::Point => offsets.fill(Vec3::ZERO),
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
                    offsets[row] = landing.offset;
                    born.heading[row] = landing.heading.unwrap_or(born.heading[row]);
                    for (level, tint) in
                        born.color[row].iter_mut().zip(landing.tint.into_iter().flatten())
                    {
                        *level = ((u32::from(*level) * u32::from(tint) + 127) / 255) as u8;
                    }
                }
            }
        }
        if self.layer.aim == Aim::Outward {
            born.heading
                .iter_mut()
                .zip(&*offsets)
                .for_each(|(out, offset)| *out = offset.flat().unit_or(Vec3::RIGHT));
        }
        if spread.area.tilt != 0.0 {
            offsets.iter_mut().for_each(|offset| *offset = spread.tilted(*offset));
        }
        if spread.area.offset != Vec3::ZERO {
            offsets.iter_mut().for_each(|offset| *offset += spread.area.offset);
        }
        born.position.iter_mut().zip(&*offsets).for_each(|(position, &offset)| *position += offset);
    }

    /// Adds the speed along its angle, and stores the motion.
    #[inline(always)]
    fn launch(&self, block: &mut Block, batch: &mut Batch, born: &mut Newborns) {
        let (layer, len, count) = (self.layer, block.len, batch.len);
        let (numbers, headings) = (&mut born.numbers[..count], &mut born.heading[..count]);
        if layer.aim_rotation || !matches!(layer.speed.steady(), Some(Random::Constant(0.0))) {
            if !matches!(layer.area.shape, AreaShape::Cone(_) | AreaShape::Sphere(_)) {
                batch.draw(&layer.angle, Slot::ANGLE, numbers);
                if layer.angle_step != 0.0 {
                    extras::fan(layer, batch, numbers);
                }
                if layer.aim == Aim::Right {
                    headings.fill(Vec3::RIGHT);
                }
                for (heading, &angle) in headings.iter_mut().zip(&*numbers) {
                    *heading = heading.turned(Vec3::heading(turns(angle)));
                }
            }
            if layer.area.tilt != 0.0 {
                headings.iter_mut().for_each(|heading| *heading = self.spread.tilted(*heading));
            }
            batch.draw(&layer.speed, Slot::SPEED, numbers);
            for ((velocity, &heading), &speed) in
                born.velocity.iter_mut().zip(&*headings).zip(&*numbers)
            {
                *velocity += heading * speed;
            }
        }
        append_vectors(block, POSITION, &born.position[..count]);
        append_vectors(block, VELOCITY, &born.velocity[..count]);
        block.color.append(len, &born.color[..count]);
        if let Random::Constant(gravity) = layer.gravity {
            GRAVITY
                .into_iter()
                .zip(gravity.to_array())
                .for_each(|(attr, part)| block[attr].append_same(len, count, part));
        } else {
            batch.draw_random(&layer.gravity, Slot::GRAVITY, &mut born.vectors[..count]);
            append_vectors(block, GRAVITY, &born.vectors[..count]);
        }
        batch.draw_random(&layer.drag, Slot::DRAG, numbers);
        block[Attr::Drag].append(len, numbers);
        if self.keeps_history {
            for (row, &position) in (len..).zip(&born.position[..count]) {
                block.history.append_same(row, 1, [position; HISTORY]);
            }
        }
    }

    /// The properties that depend on nothing else.
    #[inline(always)]
    fn draw_numbers(&self, block: &mut Block, batch: &mut Batch, numbers: &mut [f32; BATCH]) {
        let (layer, draw, len) = (self.layer, &self.layer.draw, block.len);
        let numbers = &mut numbers[..batch.len];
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
                block[attr].append_same(len, numbers.len(), all);
            } else {
                batch.draw(value, slot, numbers);
                block[attr].append(len, numbers);
            }
        }
        let plain_draws = [
            (Attr::Phase, Slot::PHASE, draw.tumble.is_some() || draw.twinkle.is_some()),
            (Attr::Variant, Slot::VARIANT, sprite.is_some_and(|sprite| sprite.images.len() > 1)),
        ];
        for (attr, slot, _) in plain_draws.into_iter().filter(|&(.., is_used)| is_used) {
            batch.fill(slot, numbers, |_, [draw, ..]| draw);
            block[attr].append(len, numbers);
        }
    }

    #[inline(always)]
    fn give_life(&self, block: &mut Block, batch: &mut Batch) {
        let (len, count) = (block.len, batch.len);
        let (mut seconds, mut lives, mut numbers) =
            ([0.0; BATCH], [Time::ZERO; BATCH], [0.0; BATCH]);
        let (lives, numbers) = (&mut lives[..count], &mut numbers[..count]);
        batch.draw(&self.layer.life, Slot::LIFE, &mut seconds[..count]);
        lives
            .iter_mut()
            .zip(seconds)
            .for_each(|(life, seconds)| *life = Time::from_short_seconds(seconds));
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
                *life = (*life).max(Time::from_seconds(crate::limits::POOL_LIFE)).min(most);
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
fn append_vectors(block: &mut Block, axes: Axes, vectors: &[Vec3]) {
    let (len, mut parts) = (block.len, [[0.0; BATCH]; 3]);
    for (row, vector) in vectors[..vectors.len().min(BATCH)].iter().enumerate() {
        [parts[0][row], parts[1][row], parts[2][row]] = vector.to_array();
    }
    for (attr, part) in axes.into_iter().zip(&parts) {
        block[attr].append(len, &part[..vectors.len()]);
    }
}
