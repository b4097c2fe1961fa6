//! Literals and matches into a deflate block (RFC 1951).

use super::{
    huffman::{self, Code},
    matches::Parse,
};

const END_OF_BLOCK: usize = 256;
const LONGEST_MATCH: u32 = 258;
/// One less than the format allows, so that four codes fit a word beside what is pending.
const LONGEST_CODE: usize = 14;

/// A symbol, and the plain bits that follow it.
#[derive(Clone, Copy)]
struct Symbol {
    index: usize,
    extra: u32,
    extra_bits: u32,
}

impl Symbol {
    /// Lengths and distances alike have `1 << precision` symbols for each power of two.
    #[inline(always)]
    fn graded(value: u32, precision: u32, first: usize) -> Self {
        let extra_bits = (value | 1 << precision).ilog2() - precision;
        let index = first + ((extra_bits << precision) + (value >> extra_bits)) as usize;
        Self { index, extra: value & ((1 << extra_bits) - 1), extra_bits }
    }

    #[inline(always)]
    fn length(length: u32) -> Self {
        match length {
            LONGEST_MATCH => Self { index: 285, extra: 0, extra_bits: 0 },
            _ => Self::graded(length - 3, 2, 257),
        }
    }

    #[inline(always)]
    fn distance(distance: u32) -> Self {
        Self::graded(distance - 1, 1, 0)
    }
}

/// What a block is made of: the counter and the writer walk it alike.
trait Visitor {
    fn literals(&mut self, bytes: &[u8]);
    fn repeat(&mut self, length: Symbol, distance: Symbol);

    #[inline(always)]
    fn take(&mut self, bytes: &[u8], parse: &Parse) {
        let mut rest = bytes;
        for sequence in &parse.0 {
            self.literals(&rest[..sequence.literals as usize]);
            rest = &rest[(sequence.literals + sequence.length) as usize..];
            let (mut left, distance) = (sequence.length, Symbol::distance(sequence.distance));
            while left > LONGEST_MATCH {
                let piece = LONGEST_MATCH.min(left - 3);
                self.repeat(Symbol::length(piece), distance);
                left -= piece;
            }
            self.repeat(Symbol::length(left), distance);
        }
        self.literals(rest);
    }
}

/// How often each symbol occurs in a block.
pub struct Counts {
    /// Literals are counted in turn into four tables, so that a run does not wait on one counter.
    literals: [[u32; 256]; 4],
    lengths: [u32; 286],
    distances: [u32; 30],
    extra_bits: u64,
}

/// What a block would take.
#[derive(Clone, Copy)]
pub struct Cost {
    /// Without the header.
    pub bits: u64,
    /// The mean of a literal.
    pub literal_bits: u32,
}

impl Visitor for Counts {
    #[inline(always)]
    fn literals(&mut self, bytes: &[u8]) {
        let (fours, rest) = bytes.as_chunks::<4>();
        for four in fours {
            (0..4).for_each(|i| self.literals[i][usize::from(four[i])] += 1);
        }
        rest.iter().for_each(|&byte| self.literals[0][usize::from(byte)] += 1);
    }

    #[inline(always)]
    fn repeat(&mut self, length: Symbol, distance: Symbol) {
        self.lengths[length.index] += 1;
        self.distances[distance.index] += 1;
        self.extra_bits += u64::from(length.extra_bits + distance.extra_bits);
    }
}

impl Counts {
    pub fn of(bytes: &[u8], parse: &Parse) -> Self {
        let mut counts =
            Self { literals: [[0; _]; _], lengths: [0; _], distances: [0; _], extra_bits: 0 };
        counts.take(bytes, parse);
        // Literals, lengths and the end share one alphabet.
        (0..256)
            .for_each(|byte| counts.lengths[byte] = counts.literals.iter().map(|t| t[byte]).sum());
        counts.lengths[END_OF_BLOCK] = 1;
        counts
    }

    pub fn cost(&self) -> Cost {
        self.cost_with(&self.codes())
    }

    fn codes(&self) -> Codes {
        Codes {
            lengths: huffman::codes(&self.lengths, LONGEST_CODE),
            distances: huffman::codes(&self.distances, LONGEST_CODE),
        }
    }

    fn cost_with(&self, codes: &Codes) -> Cost {
        let bits = |counts: &[u32], codes: &[Code]| -> u64 {
            counts.iter().zip(codes).map(|(&n, code)| u64::from(n) * u64::from(code.length)).sum()
        };
        let literals = &self.lengths[..256];
        let count = literals.iter().map(|&n| u64::from(n)).sum::<u64>().max(1);
        Cost {
            bits: bits(&self.lengths, &codes.lengths)
                + bits(&self.distances, &codes.distances)
                + self.extra_bits,
            literal_bits: ((bits(literals, &codes.lengths) + count / 2) / count).max(2) as u32,
        }
    }
}

struct Codes {
    lengths: [Code; 286],
    distances: [Code; 30],
}

struct Writer<'a> {
    codes: &'a Codes,
    /// Long enough for the block and a word more, so that every write is a whole word.
    out: &'a mut [u8],
    written: usize,
    pending: u64,
    pending_bits: u32,
}

impl Writer<'_> {
    #[inline(always)]
    fn add(&mut self, bits: u32, count: u32) {
        self.pending |= u64::from(bits) << self.pending_bits;
        self.pending_bits += count;
    }

    #[inline(always)]
    fn add_code(&mut self, code: Code) {
        self.add(code.bits.into(), code.length.into());
    }

    #[inline(always)]
    fn flush(&mut self) {
        self.out[self.written..][..8].copy_from_slice(&self.pending.to_le_bytes());
        self.written += self.pending_bits as usize / 8;
        self.pending >>= self.pending_bits & !7;
        self.pending_bits &= 7;
    }

    /// The lengths of both codes, themselves run-length and Huffman coded.
    fn header(&mut self) {
        const ORDER: [usize; 19] =
            [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        let all = self.codes.lengths.iter().chain(&self.codes.distances);
        let lengths: Vec<_> = all.map(|code| usize::from(code.length)).collect();
        let mut symbols = Vec::new();
        let mut at = 0;
        while let Some(&length) = lengths.get(at) {
            let run = lengths[at..].iter().take(138).take_while(|&&l| l == length).count() as u32;
            let repeats = at > 0 && lengths[at - 1] == length;
            let (symbol, taken) = match (length, run) {
                (0, 11..) => (Symbol { index: 18, extra: run - 11, extra_bits: 7 }, run),
                (0, 3..) => (Symbol { index: 17, extra: run - 3, extra_bits: 3 }, run),
                (_, 3..) if repeats => {
                    (Symbol { index: 16, extra: run.min(6) - 3, extra_bits: 2 }, run.min(6))
                }
                _ => (Symbol { index: length, extra: 0, extra_bits: 0 }, 1),
            };
            symbols.push(symbol);
            at += taken as usize;
        }
        let mut counts = [0; 19];
        symbols.iter().for_each(|symbol| counts[symbol.index] += 1);
        let codes = huffman::codes(&counts, 7);
        // Not the last block; dynamic codes; and every symbol of the three alphabets is listed.
        for (bits, count) in [(0, 1), (2, 2), (286 - 257, 5), (30 - 1, 5), (19 - 4, 4)] {
            self.add(bits, count);
        }
        for index in ORDER {
            self.add(codes[index].length.into(), 3);
            self.flush();
        }
        for symbol in symbols {
            self.add_code(codes[symbol.index]);
            self.add(symbol.extra, symbol.extra_bits);
            self.flush();
        }
    }
}

impl Visitor for Writer<'_> {
    #[inline(always)]
    fn literals(&mut self, bytes: &[u8]) {
        let (fours, rest) = bytes.as_chunks::<4>();
        for four in fours {
            four.iter().for_each(|&byte| self.add_code(self.codes.lengths[usize::from(byte)]));
            self.flush();
        }
        rest.iter().for_each(|&byte| self.add_code(self.codes.lengths[usize::from(byte)]));
        self.flush();
    }

    #[inline(always)]
    fn repeat(&mut self, length: Symbol, distance: Symbol) {
        self.add_code(self.codes.lengths[length.index]);
        self.add(length.extra, length.extra_bits);
        self.add_code(self.codes.distances[distance.index]);
        self.add(distance.extra, distance.extra_bits);
        self.flush();
    }
}

/// A block that is not the last, and ends on a byte boundary so that another can follow it.
pub fn block(bytes: &[u8], parse: &Parse) -> Vec<u8> {
    const MOST_HEADER_BYTES: usize = 600;
    let counts = Counts::of(bytes, parse);
    let codes = counts.codes();
    let mut out = vec![0; counts.cost_with(&codes).bits as usize / 8 + MOST_HEADER_BYTES];
    let mut writer =
        Writer { codes: &codes, out: &mut out, written: 0, pending: 0, pending_bits: 0 };
    writer.header();
    writer.take(bytes, parse);
    writer.add_code(codes.lengths[END_OF_BLOCK]);
    // An empty stored block pads to the boundary.
    writer.add(0, 3);
    writer.flush();
    let length = writer.written + usize::from(writer.pending_bits > 0);
    out.truncate(length);
    out.extend([0, 0, 0xff, 0xff]);
    out
}
