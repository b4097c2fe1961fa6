//! Filtered rows into literals and matches.
//!
//! Matches are sought only where a pixel starts: against the pixel before, the row above, and a
//! few earlier places that hash alike. One is taken only if it costs less than its literals.

use super::filter::Rows;

const WINDOW: usize = 32_768;
const HASH_BITS: u32 = 14;
/// Earlier places that are tried for each pixel.
const CHAIN: usize = 24;
/// A match this long ends the search. It leaves room to grow backward within one piece of 258.
const GOOD_LENGTH: usize = 240;

/// Some literals, and then a match.
#[derive(Clone, Copy)]
pub struct Sequence {
    pub literals: u32,
    /// At least 3, and perhaps more than deflate takes in one piece.
    pub length: u32,
    pub distance: u32,
}

/// Sequences, after which the rest is literals.
pub struct Parse(pub Vec<Sequence>);

#[derive(Clone, Copy, Default)]
struct Match {
    length: usize,
    distance: usize,
    /// Bits saved.
    gain: i32,
}

struct Finder<'a> {
    rows: &'a Rows,
    literal_bits: i32,
    /// Moves the bytes that are hashed to the top of a word, and the others out of it.
    shift: u32,
    /// By hash, the last place, plus one.
    heads: Box<[u32; 1 << HASH_BITS]>,
    /// By place in the window, how far back the one before it with that hash is.
    links: Box<[u16; WINDOW]>,
}

impl Parse {
    /// `literal_bits` is what a byte is expected to cost outside a match.
    pub fn of(rows: &Rows, literal_bits: u32) -> Self {
        let Rows { ref bytes, stride, step } = *rows;
        // Cheap literals make only long matches pay, and those are found by a longer hash.
        let hashed = if literal_bits >= 6 { step } else { 8 };
        let mut finder = Finder {
            rows,
            literal_bits: literal_bits as i32,
            shift: 64 - 8 * hashed as u32,
            heads: Box::new([0; _]),
            links: Box::new([0; _]),
        };
        let mut sequences = Vec::new();
        let (mut at, mut coded, mut row_end, mut misses) = (1, 0, stride, 0);
        while at + 8 <= bytes.len() {
            let found = finder.best(at);
            let mut next = at + step;
            if found.gain > 0 {
                let Match { length, distance, .. } = found;
                let mut start = at;
                while start > coded.max(distance) && bytes[start - 1] == bytes[start - 1 - distance]
                {
                    start -= 1;
                }
                let (literals, whole) = ((start - coded) as u32, (at + length - start) as u32);
                sequences.push(Sequence { literals, length: whole, distance: distance as u32 });
                (coded, misses) = (at + length, 0);
                // Only a match's last pixels are worth finding again: they lead into what differs.
                let pixels = length.div_ceil(step);
                for pixel in pixels.saturating_sub(8).max(1)..pixels {
                    finder.remember(at + pixel * step);
                }
                next = at + pixels * step;
            } else {
                // Noise has no matches, so it is searched ever more thinly.
                misses += 1;
                next += step * (misses / 24).min(15);
            }
            if next >= row_end {
                let from = if found.gain > 0 { coded.max(row_end) } else { row_end };
                let row = from - from % stride;
                next = row + 1 + (from - row).saturating_sub(1).next_multiple_of(step);
                row_end = row + stride;
                if next >= row_end {
                    (next, row_end) = (row_end + 1, row_end + stride);
                }
            }
            at = next;
        }
        Self(sequences)
    }
}

impl Finder<'_> {
    #[inline(always)]
    fn word(&self, at: usize) -> Option<u64> {
        self.rows.bytes.get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    /// Files `at` under its hash, and gives the distance to the last place there, or 0.
    #[inline(always)]
    fn remember(&mut self, at: usize) -> usize {
        let Some(word) = self.word(at) else { return 0 };
        let hash = (word << self.shift).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HASH_BITS);
        let last = std::mem::replace(&mut self.heads[hash as usize], at as u32 + 1) as usize;
        let distance = if last == 0 || at + 1 - last >= WINDOW { 0 } else { at + 1 - last };
        self.links[at % WINDOW] = distance as u16;
        distance
    }

    #[inline(always)]
    fn best(&mut self, at: usize) -> Match {
        let mut best = Match::default();
        let mut distance = self.remember(at);
        self.consider(at, self.rows.step, &mut best);
        if best.length >= GOOD_LENGTH {
            return best;
        }
        // Where a blank stretch begins, one pixel of literals and then a run beat any far match.
        if best.length < 8 && self.word(at).is_some_and(|word| word == word.rotate_left(8)) {
            return Match::default();
        }
        self.consider(at, self.rows.stride, &mut best);
        for _ in 0..CHAIN {
            if distance == 0 || distance >= WINDOW.min(at + 1) || best.length >= GOOD_LENGTH {
                break;
            }
            self.consider(at, distance, &mut best);
            match self.links[(at - distance) % WINDOW] {
                0 => break,
                link => distance += usize::from(link),
            }
        }
        best
    }

    #[inline(always)]
    fn consider(&self, at: usize, distance: usize, best: &mut Match) {
        if distance > at.min(WINDOW) {
            return;
        }
        let bytes = &self.rows.bytes;
        // Each 258 bytes of a match pay for its distance again, which only a run can afford.
        let end = if distance == self.rows.step {
            bytes.len()
        } else {
            bytes.len().min(at + GOOD_LENGTH)
        };
        let mut length = 0;
        for (a, b) in bytes[at..end].as_chunks().0.iter().zip(bytes[at - distance..].as_chunks().0)
        {
            let difference = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
            length += difference.trailing_zeros() as usize / 8;
            if difference != 0 {
                break;
            }
        }
        let gain = length.min(GOOD_LENGTH) as i32 * self.literal_bits - 7 - distance.ilog2() as i32;
        if gain > best.gain && length >= 3 {
            *best = Match { length, distance, gain };
        }
    }
}
