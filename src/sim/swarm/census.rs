//! A layer's particles as one list of members, and the way back from that to their rows.

use super::member::Member;
use crate::{
    base::{math::wrap, time::Time},
    formula::{LANES, Lanes},
    plan::Subject,
    sim::{
        System, Tick,
        column::Values,
        commit::tamed,
        lanes::Scratch,
        motion::Motion,
        rows::{Rows, fill},
        store::{Block, Store, for_each_block},
    },
};
use rayon::prelude::*;
use std::ops::Range;

/// The most columns that a survey fills.
pub const WIDEST: usize = 9;

#[derive(Default)]
pub struct Census {
    /// Those that are alive at any time in the tick, in order of birth.
    pub members: Vec<Member>,
    /// For each block, which rows those are.
    rows: Vec<Vec<u16>>,
}

impl Census {
    pub fn take(&mut self, subject: &Subject, store: &Store, motion: &Motion, tick: &Tick) {
        self.rows.resize_with(store.blocks.len(), Vec::new);
        let blocks = store.blocks.par_iter().zip(&mut self.rows);
        blocks.for_each(|(block, rows)| list_living(block, tick.span.start, rows));
        self.members.resize(self.rows.iter().map(Vec::len).sum(), Member::default());
        let mut rest = &mut self.members[..];
        let shares =
            self.rows.iter().map(|rows| rest.split_off_mut(..rows.len()).expect("counted"));
        let shares: Vec<_> = shares.collect();
        let blocks = store.blocks.par_iter().zip(&self.rows).zip(shares);
        blocks.for_each(|((block, rows), out)| describe(subject, motion, block, rows, tick, out));
    }

    /// Adds the particles of another layer, which are seen and get no answers.
    pub fn add_strangers(&mut self, subject: &Subject, layer: &System, tick: &Tick) {
        let mut rows = Vec::new();
        for block in &layer.store.blocks {
            list_living(block, tick.span.start, &mut rows);
            let first = self.members.len();
            self.members.resize(first + rows.len(), Member::default());
            describe(subject, &layer.motion, block, &rows, tick, &mut self.members[first..]);
        }
    }

    /// Fills some columns of each member's row with the first of what `answer` writes for that member.
    pub fn answer(
        &self,
        store: &mut Store,
        columns: Range<usize>,
        answer: impl Fn(usize, &mut [f32; WIDEST]) + Sync,
    ) {
        let counts = self.rows.iter().map(Vec::len);
        let firsts: Vec<_> =
            counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect();
        for_each_block(&mut store.blocks, &|index, block| {
            let (rows, first) = (&self.rows[index], firsts[index]);
            let (len, mut answers) = (block.len, [[0.0; WIDEST]; LANES]);
            for (rows, first) in rows.chunks(LANES).zip((first..).step_by(LANES)) {
                // All the reads come first, so that their misses of the cache overlap.
                for (out, member) in answers[..rows.len()].iter_mut().zip(first..) {
                    answer(member, out);
                }
                for (part, column) in block.numbers[columns.clone()].iter_mut().enumerate() {
                    let column = column.each_mut(len);
                    for (&row, answer) in rows.iter().zip(&answers) {
                        column[usize::from(row)] = tamed(answer[part]);
                    }
                }
            }
        });
    }
}

fn list_living(block: &Block, start: Time, rows: &mut Vec<u16>) {
    rows.clear();
    if start < block.first_death {
        return rows.extend(0..block.len as u16);
    }
    block.death.find(0..block.len, |death| death > start, |row| rows.push(row as u16));
}

fn describe(
    subject: &Subject,
    motion: &Motion,
    block: &Block,
    living: &[u16],
    tick: &Tick,
    out: &mut [Member],
) {
    let (plan, mut scratch, mut out) = (&motion.plan, Scratch::default(), out);
    // A crowd is of the places that a trace shows. Forces have the moment of the layer's course.
    let (program, when, radius) = match subject {
        Subject::Crowd { radius, .. } => (&plan.locate.program, tick.span.start, Some(*radius)),
        Subject::Flock { members, .. } | Subject::Gravity { members, .. } => {
            (members, tick.span.end, None)
        }
    };
    let mut lane = [0.0; LANES];
    for living in living.chunk_by(|&a, &b| usize::from(a) / LANES == usize::from(b) / LANES) {
        let first = usize::from(living[0]) / LANES * LANES;
        let (rows, out) =
            (Rows::run(block, first), out.split_off_mut(..living.len()).expect("counted"));
        let found =
            motion.run(program, rows, Values::Same(when), tick, None, &mut scratch.registers);
        let mut members = [[0.0; LANES]; 7];
        for (output, lane) in members.iter_mut().enumerate() {
            let own = radius.filter(|_| output == 6).map(Lanes::Same);
            let lane = &mut lane[..rows.len()];
            own.unwrap_or_else(|| found.get(output)).fill(lane);
            lane.iter_mut().for_each(|value| *value = tamed(*value));
            if let Some(&length) = plan.wrap.get(output).filter(|&&length| length > 0.0) {
                lane.iter_mut().for_each(|place| *place = wrap(*place, length));
            }
        }
        // A newborn has less of the tick left.
        fill(&mut lane, rows.len(), |out| {
            rows.seconds_since(tick.span.start, Values::Same(tick.span.end), out)
        });
        let whole = tick.seconds();
        for (out, &row) in out.iter_mut().zip(living) {
            let index = usize::from(row) % LANES;
            let [x, y, z, vx, vy, vz, power] = std::array::from_fn(|part| members[part][index]);
            *out = Member {
                position: [x, y, z],
                velocity: [vx, vy, vz],
                power,
                delay: whole - lane[index],
            };
        }
    }
}
