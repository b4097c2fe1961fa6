//! A few hundred births, and their random draws.

use super::source::Brood;
use crate::{
    random::{Address, Dice, Page, Words, uniform},
    scene::value::{Mix, Random, Value},
    time::Time,
};

/// Births that are made together. Small enough that their columns stay in the L1 cache.
pub const BATCH: usize = 256;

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
    pub fn rows(self) -> std::ops::Range<usize> {
        self.start.into()..self.end.into()
    }
}

pub struct Batch<'a> {
    dice: &'a Dice,
    pub broods: &'a [Brood],
    pub len: usize,
    pieces: [Piece; BATCH],
    piece_count: usize,
    pub birth: [Time; BATCH],
    /// The seconds that keyframes see at each piece's birth.
    pub seconds: [f64; BATCH],
    pages: [[Words; BATCH]; BIRTH_PAGES],
    drawn: [bool; BIRTH_PAGES],
}

impl<'a> Batch<'a> {
    pub fn new(dice: &'a Dice, broods: &'a [Brood]) -> Self {
        Self {
            dice,
            broods,
            len: 0,
            pieces: [Piece::default(); BATCH],
            piece_count: 0,
            birth: [Time::ZERO; BATCH],
            seconds: [0.0; BATCH],
            pages: [[Words::default(); BATCH]; BIRTH_PAGES],
            drawn: [false; BIRTH_PAGES],
        }
    }

    /// Takes the next `len` births from `cursor`, which is a brood and how many of it are made.
    #[inline(always)]
    pub fn load(&mut self, cursor: &mut (usize, u32), len: usize, phase: impl Fn(Time) -> Time) {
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
            self.birth[piece.rows()].fill(brood.time);
            self.seconds[piece.rows()].fill(phase(brood.time).seconds());
            self.pieces[self.piece_count] = piece;
            self.piece_count += 1;
            self.len += count;
            let made = skipped + count as u32;
            *cursor = if made == brood.count { (index + 1, 0) } else { (index, made) };
        }
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Piece, &'a Brood)> {
        let broods = self.broods;
        self.pieces[..self.piece_count]
            .iter()
            .map(move |&piece| (piece, &broods[piece.brood as usize]))
    }

    /// The address of a piece's first birth.
    pub fn address(&self, piece: Piece) -> Address {
        let first = self.broods[piece.brood as usize].first;
        Address { ordinal: first.ordinal + u64::from(piece.skipped), ..first }
    }

    /// Each birth's row and address.
    pub fn addresses(&self) -> impl Iterator<Item = (usize, Address)> {
        self.pieces().flat_map(|(piece, _)| {
            let first = self.address(piece);
            piece
                .rows()
                .zip(first.ordinal..)
                .map(move |(row, ordinal)| (row, Address { ordinal, ..first }))
        })
    }

    /// Draws a page for every birth, seeking once for each unbroken run of siblings.
    fn draw_page(&mut self, page: Page, shelf: usize) {
        let (mut index, mut reader) = (0, self.dice.reader());
        while index < self.piece_count {
            let (first, start) = (self.address(self.pieces[index]), self.pieces[index].start);
            let follows = |piece: Piece| {
                self.address(piece)
                    == Address { ordinal: first.ordinal + u64::from(piece.start - start), ..first }
            };
            index += self.pieces[index..self.piece_count]
                .iter()
                .take_while(|&&piece| follows(piece))
                .count();
            let rows = usize::from(start)..usize::from(self.pieces[index - 1].end);
            reader.fill(page, first, &mut self.pages[shelf][rows]);
        }
    }

    /// Every birth's draws from a page that few layers use, and that has no shelf of its own.
    pub fn roll(&mut self, page: Page) -> [[f32; 8]; BATCH] {
        let shelf = Page::Forces as usize;
        self.draw_page(page, shelf);
        self.drawn[shelf] = false;
        let mut draws = [[0.0; 8]; BATCH];
        for (draws, words) in draws.iter_mut().zip(&self.pages[shelf][..self.len]) {
            *draws = words.map(uniform);
        }
        draws
    }

    /// Sets each of `out` to what `make` gives for its birth's seconds and three uniform draws.
    #[inline(always)]
    pub fn fill<T>(
        &mut self,
        Slot(page, word): Slot,
        out: &mut [T],
        make: impl Fn(f64, [f32; 3]) -> T,
    ) {
        if !self.drawn[page as usize] {
            self.draw_page(page, page as usize);
            self.drawn[page as usize] = true;
        }
        let births = self.pages[page as usize][..self.len].iter().zip(&self.seconds);
        for (out, (words, &seconds)) in out.iter_mut().zip(births) {
            *out = make(
                seconds,
                [
                    uniform(words[word]),
                    uniform(words[(word + 1) % 8]),
                    uniform(words[(word + 2) % 8]),
                ],
            );
        }
    }

    #[inline(always)]
    pub fn draw_random<T: Mix>(&mut self, random: &Random<T>, slot: Slot, out: &mut [T]) {
        match *random {
            Random::Constant(value) => out.fill(value),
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
    pub fn draw<T: Mix>(&mut self, value: &Value<T>, slot: Slot, out: &mut [T]) {
        match value.steady() {
            Some(random) => self.draw_random(random, slot, out),
            None => self.fill(slot, out, |seconds, draws| value.draw(seconds, draws)),
        }
    }
}
