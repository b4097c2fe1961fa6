//! Spawns into rows: the layer's birth program makes each column of a batch of newborns.

use super::{
    Tick,
    batch::{Batch, Pages},
    emitter::{Emitter, Origin, Spawn},
    lanes::Scratch,
    parents::Parents,
    rows,
    store::{Block, Lineage},
    system::System,
};
use crate::{
    base::{rounding::nearest_i32, simd, time::Time},
    formula::{LANES, Lanes, Loaded, Outputs, Wide},
    plan::{BirthInput, BirthProgram, HISTORY, Input, LayerPlan, Memory},
};

/// All that making a layer's particles needs.
pub struct Spawner<'a> {
    pub plan: &'a LayerPlan,
    pub emitter: &'a Emitter,
    pub parent: Option<&'a System>,
    pub tick: &'a Tick,
    /// In a layer from a table: the columns of its rows, which are born with ids from 0.
    pub data: &'a [Vec<f32>],
}

/// The births that go into one block.
#[derive(Clone, Copy)]
pub struct Job {
    /// A spawn, and how many of it went into earlier blocks.
    pub cursor: (usize, u32),
    pub count: usize,
    pub first_id: u64,
}

impl Spawner<'_> {
    pub fn fill(&self, block: &mut Block, spawns: &[Spawn], mut job: Job) {
        let (mut batch, mut pages, mut scratch) =
            (Batch::new(spawns), Pages::NONE, Scratch::default());
        let mut parents = self.parent.map(|layer| (Parents::new(layer), Scratch::default()));
        while job.count > 0 {
            simd::widest(
                #[inline(always)]
                || {
                    batch.load(&mut job.cursor, job.count.min(LANES));
                    self.identify(block, &batch, job.first_id);
                },
            );
            pages.forget();
            let mut inherited = parents.as_mut().map(|(parents, scratch)| {
                parents.find(&batch, block);
                let inheritance = self.plan.inheritance.as_ref().expect("it has a parent");
                parents.read(inheritance, &batch, self.tick, scratch)
            });
            let born = self.plan.birth.program.run(
                &mut scratch.registers,
                batch.len,
                &mut |&input, out| {
                    let input = match input {
                        Input::Seconds(part) => {
                            return rows::seconds(&self.plan.clock, batch.when(), part, out);
                        }
                        Input::Birth(input) => input,
                        _ => unreachable!("only those that are born have this"),
                    };
                    match (input, &mut inherited) {
                        (BirthInput::Draw(slot), _) => {
                            out.copy_from_slice(pages.draws(slot, &batch, &self.plan.dice))
                        }
                        (BirthInput::Data(column), _) => {
                            return Loaded::Each(
                                &self.data[column][job.first_id as usize..][..batch.len],
                            );
                        }
                        (BirthInput::Inherited(output), Some(from)) => {
                            return from.outputs.get(output).into();
                        }
                        (BirthInput::Normal(axis), Some(from)) => return from.normals(axis),
                        (BirthInput::Trunk(slot, axis), Some(from)) => {
                            let shares =
                                slot.map(|slot| pages.draws(slot, &batch, &self.plan.dice));
                            from.along_trunks(&batch, shares, axis, out);
                        }
                        _ => self.describe(input, &batch, out),
                    }
                    Loaded::Written
                },
            );
            simd::widest(
                #[inline(always)]
                || self.store(block, &batch, &born),
            );
            block.len += batch.len;
            job.count -= batch.len;
            job.first_id += batch.len as u64;
        }
    }

    /// What the emitter says of each birth.
    fn describe(&self, input: BirthInput, batch: &Batch, out: &mut [f32]) {
        for (piece, spawn) in batch.pieces() {
            for (row, sibling) in piece.rows().zip(piece.skipped..) {
                let address = batch.addresses.get(row);
                out[row] = match (input, spawn.origin, self.emitter) {
                    (BirthInput::Ordinal(part), ..) => {
                        self.emitter.turn(address, spawn).part(part.into())
                    }
                    (BirthInput::Index, ..) => self.emitter.index(address) as f32,
                    (BirthInput::Count, ..) => spawn.together as f32,
                    (BirthInput::IsCopy, origin, _) => {
                        f32::from(matches!(origin, Origin::Point(_)))
                    }
                    (
                        BirthInput::Anchor(axis),
                        Origin::Emitter(point) | Origin::Point(point),
                        _,
                    ) => point.to_array()[usize::from(axis)],
                    (BirthInput::Room(part), _, Emitter::Pool(pool)) => {
                        (pool.chain(spawn.line + sibling, spawn.time).end - spawn.time)
                            .part(part.into())
                    }
                    _ => unreachable!("the plan asks only for what its emitter has"),
                };
            }
        }
    }

    #[inline(always)]
    fn identify(&self, block: &mut Block, batch: &Batch, first_id: u64) {
        let (len, count) = (block.len, batch.len);
        let mut halves = [0; LANES];
        for (column, shift) in [(&mut block.id_low, 0), (&mut block.id_high, 32)] {
            for (row, half) in halves[..count].iter_mut().enumerate() {
                *half = ((first_id + row as u64) >> shift) as u32;
            }
            column.append(len, &halves[..count]);
        }
        block.birth.append(len, &batch.birth[..count]);
        block.last_birth = block.last_birth.max(batch.birth[count - 1]);
        block.hits.append_same(len, count, 0);
        block.hop.append_same(len, count, Default::default());
        block.carrier.append_same(len, count, None);
        block.trails.iter_mut().for_each(|trail| trail.append_same(len, count, i64::MIN));
        if self.plan.keeps_keys {
            let mut keys = [0; LANES];
            for (row, key) in keys[..count].iter_mut().enumerate() {
                *key = batch.addresses.get(row).key();
            }
            block.key.append(len, &keys[..count]);
        }
        if let Emitter::Pool(_) | Emitter::Replicator(_) = self.emitter {
            append_lineages(block, batch, matches!(self.emitter, Emitter::Pool(_)));
        }
    }

    #[inline(always)]
    fn store(&self, block: &mut Block, batch: &Batch, born: &Outputs) {
        let (len, count) = (block.len, batch.len.min(LANES));
        let mut spares = [[0.0; LANES]; 4];
        let [a, b, c, d] = &mut spares;
        let mut deaths = [Time::ZERO; LANES];
        let life = |part: usize, spare| born.get(BirthProgram::LIFE + part).spread(spare);
        let (low, middle, high) =
            (life(0, &mut a[..count]), life(1, &mut b[..count]), life(2, &mut c[..count]));
        let (low, middle, high) = (&low[..count], &middle[..count], &high[..count]);
        for row in 0..count {
            deaths[row] = batch.birth[row] + Time::join([low[row], middle[row], high[row]]);
        }
        block.death.append(len, &deaths[..count]);
        block.expect_death(Time(
            deaths[..count].iter().fold(i64::MAX, |first, death| first.min(death.0)),
        ));

        let mut words = [0; LANES];
        for channel in 0..4 {
            let levels = born.get(BirthProgram::LEVELS + channel).spread(&mut d[..count]);
            for (word, &level) in words.iter_mut().zip(levels) {
                *word |= (nearest_i32(level) as u32 & 255) << (8 * channel);
            }
        }
        let mut colors = [[0; 4]; LANES];
        colors.iter_mut().zip(words).for_each(|(color, word)| *color = word.to_le_bytes());
        block.color.append(len, &colors[..count]);

        for (output, column) in (BirthProgram::COLUMNS..).zip(&self.plan.birth.columns) {
            match born.get(output) {
                Lanes::Same(value) => block.numbers[column.index].append_same(len, count, value),
                Lanes::Each(values) => block.numbers[column.index].append(len, &values[..count]),
            }
        }
        if let Some(Memory { has_history: true, .. }) =
            self.plan.stepping.as_ref().and_then(|all| all.memory)
        {
            begin_history(block, count);
        }
    }
}

#[inline(never)]
fn append_lineages(block: &mut Block, batch: &Batch, has_a_line_each: bool) {
    let mut lineages = [Lineage::default(); LANES];
    for (piece, spawn) in batch.pieces() {
        for (row, sibling) in piece.rows().zip(piece.skipped..) {
            let line = spawn.line + sibling * u32::from(has_a_line_each);
            lineages[row] = Lineage { line, generation: spawn.first.family as u32 };
        }
    }
    block.lineage.append(block.len, &lineages[..batch.len]);
}

#[inline(never)]
fn begin_history(block: &mut Block, count: usize) {
    for row in block.len..block.len + count {
        let position = block.position(row);
        block.history.append_same(row, 1, [position; HISTORY]);
    }
}
