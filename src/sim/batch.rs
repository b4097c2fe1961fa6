//! A few hundred births, and their random draws.

use super::{column::Values, emitter::Spawn, rows::When};
use crate::{
    base::{
        random::{Address, Addresses, Dice, Draws, GROUP, Slot},
        time::Time,
    },
    formula::LANES,
};
use std::ops::Range;

const _: () = assert!(GROUP == LANES);

/// Pages of draws that are kept for their other words.
const PAGES: usize = 4;

/// The part of a spawn that falls in a batch.
#[derive(Clone, Copy, Default)]
pub struct Piece {
    /// An index into the spawns.
    spawn: u32,
    /// How many of the spawn came before.
    pub skipped: u32,
    /// Its rows in the batch.
    start: u16,
    end: u16,
}

impl Piece {
    pub fn rows(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

pub struct Batch<'a> {
    spawns: &'a [Spawn],
    pub len: usize,
    pieces: [Piece; LANES],
    piece_count: usize,
    pub birth: [Time; LANES],
    pub addresses: Addresses,
}

impl<'a> Batch<'a> {
    pub fn new(spawns: &'a [Spawn]) -> Self {
        Self {
            spawns,
            len: 0,
            pieces: [Piece::default(); LANES],
            piece_count: 0,
            birth: [Time::ZERO; LANES],
            addresses: Addresses::ZERO,
        }
    }

    /// Takes the next `len` births from `cursor`, which is a spawn and how many of it are made.
    #[inline(always)]
    pub fn load(&mut self, cursor: &mut (usize, u32), len: usize) {
        (self.len, self.piece_count) = (0, 0);
        while self.len < len {
            let (index, skipped) = *cursor;
            let spawn = &self.spawns[index];
            let count = ((spawn.count - skipped) as usize).min(len - self.len);
            let piece = Piece {
                spawn: index as u32,
                skipped,
                start: self.len as u16,
                end: (self.len + count) as u16,
            };
            let Address { family, ordinal } = spawn.first;
            let first = ordinal + u64::from(skipped);
            // A stream's or a trail's spawns are of one, which a vector loop would be slow to start on.
            let row = self.len % LANES;
            self.birth[row] = spawn.time;
            self.addresses.set(row, Address { family, ordinal: first });
            if count > 1 {
                self.birth[piece.rows()].fill(spawn.time);
                self.addresses.families[piece.rows()].fill(family);
                self.addresses.ordinals[piece.rows()]
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(out, n)| *out = n);
            }
            self.pieces[self.piece_count] = piece;
            self.piece_count += 1;
            self.len += count;
            let made = skipped + count as u32;
            *cursor = if made == spawn.count { (index + 1, 0) } else { (index, made) };
        }
    }

    pub fn when(&self) -> When<'_> {
        // Spawns are in order of time.
        match &self.birth[..self.len] {
            [first, .., last] if first == last => Values::Same(*first),
            births => Values::Each(births),
        }
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Piece, &'a Spawn)> {
        let spawns = self.spawns;
        self.pieces[..self.piece_count]
            .iter()
            .map(move |&piece| (piece, &spawns[piece.spawn as usize]))
    }
}

/// The pages that a batch has drawn lately.
pub struct Pages {
    draws: [Draws; PAGES],
    /// The first slot of each.
    held: [Option<Slot>; PAGES],
    rolled: usize,
}

impl Pages {
    pub const NONE: Self = Self { draws: [Draws::ZERO; PAGES], held: [None; PAGES], rolled: 0 };

    pub fn forget(&mut self) {
        (self.held, self.rolled) = ([None; PAGES], 0);
    }

    /// Every birth's draw.
    pub fn draws(&mut self, slot: Slot, batch: &Batch, dice: &Dice) -> &[f32] {
        let page = Some(Slot { word: 0, ..slot });
        let place = self.held.iter().position(|&held| held == page).unwrap_or_else(|| {
            let place = self.rolled % PAGES;
            dice.roll_all(slot, &batch.addresses, batch.len, &mut self.draws[place]);
            (self.held[place], self.rolled) = (page, self.rolled + 1);
            place
        });
        &self.draws[place].0[usize::from(slot.word)][..batch.len]
    }
}
