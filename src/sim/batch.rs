//! A few hundred births, and their random draws.

use super::{Clock, source::Brood};
use crate::{
    base::{
        math::{Vec3, vec3},
        random::{Address, Addresses, Dice, Draws, GROUP, Page},
        time::Time,
    },
    scene::value::{Mix, Random, Value},
};
use std::ops::Range;

/// Births that are made together. Small enough that their columns stay in the L1 cache.
pub const BATCH: usize = GROUP;

/// A vector for each birth of a batch, as a column for each axis.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Vectors(pub [[f32; BATCH]; 3]);

impl Vectors {
    pub const ZERO: Self = Self([[0.0; BATCH]; 3]);

    #[inline(always)]
    pub fn get(&self, row: usize) -> Vec3 {
        vec3(self.0[0][row], self.0[1][row], self.0[2][row])
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, vector: Vec3) {
        [self.0[0][row], self.0[1][row], self.0[2][row]] = vector.to_array();
    }

    /// Replaces each of `rows` by what `change` makes of its number and its vector.
    #[inline(always)]
    pub fn update(&mut self, rows: Range<usize>, change: impl Fn(usize, Vec3) -> Vec3) {
        for row in rows.start..rows.end.min(BATCH) {
            self.set(row, change(row, self.get(row)));
        }
    }
}

/// Where a batch's values of one kind go.
pub trait Out<T> {
    fn put(&mut self, row: usize, value: T);
}

impl<T> Out<T> for [T; BATCH] {
    #[inline(always)]
    fn put(&mut self, row: usize, value: T) {
        self[row] = value;
    }
}

impl Out<Vec3> for Vectors {
    #[inline(always)]
    fn put(&mut self, row: usize, value: Vec3) {
        self.set(row, value);
    }
}

/// The word that a property draws. A vector also takes the next two.
///
/// These are part of every scene's outcome: add to them, but never change one.
#[derive(Clone, Copy)]
pub struct Slot(Page, usize);

impl Slot {
    pub const LIFE: Self = Self(Page::Common, 0);
    pub const SPEED: Self = Self(Page::Common, 1);
    pub const ANGLE: Self = Self(Page::Common, 2);
    pub const SIZE: Self = Self(Page::Common, 3);
    pub const COLOR: Self = Self(Page::Common, 4);
    pub const OPACITY: Self = Self(Page::Common, 5);
    /// Two words.
    pub const AREA: Self = Self(Page::Common, 6);
    pub const VELOCITY: Self = Self(Page::Vectors, 0);
    pub const POSITION: Self = Self(Page::Vectors, 3);
    pub const ROTATION: Self = Self(Page::Vectors, 6);
    pub const SPIN: Self = Self(Page::Vectors, 7);
    pub const AREA_DEPTH: Self = Self(Page::Rare, 0);
    pub const TUMBLE: Self = Self(Page::Rare, 3);
    pub const VARIANT: Self = Self(Page::Rare, 4);
    pub const FIRST_FRAME: Self = Self(Page::Rare, 5);
    pub const TWINKLE: Self = Self(Page::Rare, 6);
    pub const PHASE: Self = Self(Page::Rare, 7);
    pub const GRAVITY: Self = Self(Page::Forces, 0);
    pub const DRAG: Self = Self(Page::Forces, 3);
    pub const RADIAL: Self = Self(Page::Forces, 4);
    pub const TANGENTIAL: Self = Self(Page::Forces, 5);
    pub const GROW: Self = Self(Page::Forces, 6);
    pub const ALONG_BOLT: Self = Self(Page::Forces, 7);
}

/// The pages that are drawn at birth come first in [`Page`].
const BIRTH_PAGES: usize = 4;

/// The part of a brood that falls in a batch.
#[derive(Clone, Copy, Default)]
pub struct Piece {
    /// An index into the broods.
    pub brood: u32,
    /// How many of the brood came before.
    pub skipped: u32,
    /// Its rows in the batch.
    pub start: u16,
    pub end: u16,
}

impl Piece {
    pub fn rows(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

pub struct Batch<'a> {
    dice: &'a Dice,
    clock: Clock,
    pub broods: &'a [Brood],
    pub len: usize,
    pieces: [Piece; BATCH],
    piece_count: usize,
    pub birth: [Time; BATCH],
    addresses: Addresses,
    pages: [Draws; BIRTH_PAGES],
    drawn: [bool; BIRTH_PAGES],
}

impl<'a> Batch<'a> {
    pub fn new(dice: &'a Dice, clock: Clock, broods: &'a [Brood]) -> Self {
        Self {
            dice,
            clock,
            broods,
            len: 0,
            pieces: [Piece::default(); BATCH],
            piece_count: 0,
            birth: [Time::ZERO; BATCH],
            addresses: Addresses::ZERO,
            pages: [Draws::ZERO; BIRTH_PAGES],
            drawn: [false; BIRTH_PAGES],
        }
    }

    /// Takes the next `len` births from `cursor`, which is a brood and how many of it are made.
    #[inline(always)]
    pub fn load(&mut self, cursor: &mut (usize, u32), len: usize) {
        (self.len, self.piece_count, self.drawn) = (0, 0, [false; BIRTH_PAGES]);
        while self.len < len {
            let (index, skipped) = *cursor;
            let brood = &self.broods[index];
            let count = ((brood.count - skipped) as usize).min(len - self.len);
            let piece = Piece {
                brood: index as u32,
                skipped,
                start: self.len as u16,
                end: (self.len + count) as u16,
            };
            let Address { family, ordinal } = brood.first;
            let first = ordinal + u64::from(skipped);
            // A stream's or a trail's broods are of one, which a vector loop would be slow to start on.
            let row = self.len % BATCH;
            self.birth[row] = brood.time;
            self.addresses.set(row, Address { family, ordinal: first });
            if count > 1 {
                self.birth[piece.rows()].fill(brood.time);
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
            *cursor = if made == brood.count { (index + 1, 0) } else { (index, made) };
        }
    }

    /// The seconds that keyframes see at a birth.
    pub fn seconds(&self, row: usize) -> f64 {
        self.clock.phase(self.birth[row]).seconds()
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Piece, &'a Brood)> {
        let broods = self.broods;
        self.pieces[..self.piece_count]
            .iter()
            .map(move |&piece| (piece, &broods[piece.brood as usize]))
    }

    /// Each birth's row and address.
    #[inline(always)]
    pub fn addresses(&self) -> impl Iterator<Item = (usize, Address)> {
        (0..self.len.min(BATCH)).map(|row| (row, self.addresses.get(row)))
    }

    /// Every birth's draws from a page that few layers use, and that has no shelf of its own.
    pub fn roll(&self, page: Page) -> Draws {
        let mut draws = Draws::ZERO;
        self.dice.roll_all(page, &self.addresses, self.len, &mut draws);
        draws
    }

    /// Gives each birth what `make` makes of its time and three uniform draws.
    #[inline(always)]
    pub fn fill<T>(
        &mut self,
        Slot(page, word): Slot,
        out: &mut impl Out<T>,
        make: impl Fn(Time, [f32; 3]) -> T,
    ) {
        let draws = &mut self.pages[page as usize];
        if !std::mem::replace(&mut self.drawn[page as usize], true) {
            self.dice.roll_all(page, &self.addresses, self.len, draws);
        }
        let (a, b, c) = (&draws.0[word], &draws.0[(word + 1) % 8], &draws.0[(word + 2) % 8]);
        for row in 0..self.len.min(BATCH) {
            out.put(row, make(self.birth[row], [a[row], b[row], c[row]]));
        }
    }

    #[inline(always)]
    pub fn draw_random<T: Mix>(&mut self, random: &Random<T>, slot: Slot, out: &mut impl Out<T>) {
        match *random {
            Random::Constant(value) => {
                for row in 0..self.len.min(BATCH) {
                    out.put(row, value);
                }
            }
            Random::Range(min, max) => self.fill(
                slot,
                out,
                #[inline(always)]
                |_, draws| min.draw(max, draws),
            ),
            _ => self.fill(slot, out, |_, draws| random.draw(draws)),
        }
    }

    #[inline(always)]
    pub fn draw<T: Mix>(&mut self, value: &Value<T>, slot: Slot, out: &mut impl Out<T>) {
        match value.steady() {
            Some(random) => self.draw_random(random, slot, out),
            None => {
                let clock = self.clock;
                self.fill(slot, out, |birth, draws| value.draw(clock.phase(birth).seconds(), draws))
            }
        }
    }
}
