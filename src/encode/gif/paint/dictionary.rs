//! The LZW dictionary, plain LZW with it, and its codes as bits.

use crate::encode::gif::pixel::lanes;

/// Codes have at most twelve bits.
pub const CODES: usize = 4096;
const SLOT_BITS: u32 = 14;
/// No child. Code 0 is a single symbol, and so nobody's child.
pub const NONE: u16 = 0;

pub struct Dictionary {
    /// A hash table of a parent, a symbol and their code in one word, or 0.
    slots: Box<[u32; 1 << SLOT_BITS]>,
    /// For each symbol, the codes of one of it, of two, and so on. Backdrops pass by these alone.
    runs: Box<[Vec<u16>; 256]>,
    /// The last of each of those.
    longest_runs: [u16; 256],
    /// The code that empties the dictionary, which is also the number of symbols.
    clear: usize,
    next: usize,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self {
            slots: Box::new([0; 1 << SLOT_BITS]),
            runs: Box::new([const { Vec::new() }; 256]),
            longest_runs: [0; 256],
            clear: 0,
            next: 0,
        }
    }
}

/// The width of a symbol, for a table of `entries`. The format allows no less than 2.
fn symbol_bits(entries: usize) -> u32 {
    entries.next_power_of_two().ilog2().max(2)
}

/// The first eight of `bytes`, with zeros past their end.
#[inline(always)]
fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(lanes::first(bytes))
}

/// Eight of `byte`.
#[inline(always)]
const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

impl Dictionary {
    /// Forgets every string, and gives the code that tells a decoder to.
    pub fn clear(&mut self, entries: usize) -> u16 {
        self.clear = 1 << symbol_bits(entries);
        self.slots.fill(0);
        for (symbol, (runs, longest)) in
            (0..entries as u16).zip(self.runs.iter_mut().zip(&mut self.longest_runs))
        {
            runs.clear();
            runs.push(symbol);
            *longest = symbol;
        }
        self.next = self.clear + 2;
        self.clear as u16
    }

    pub fn is_full(&self) -> bool {
        self.next >= CODES
    }

    /// Where `parent` followed by `symbol` is or would go, and its word without the code.
    #[inline(always)]
    fn slot(&self, parent: u16, symbol: u8) -> (usize, u32) {
        let key = u32::from(symbol) << 12 | u32::from(parent);
        // The multiplication is off the path from one lookup to the next.
        let mut slot = (usize::from(parent) << 2 ^ usize::from(symbol).wrapping_mul(0x2F35))
            % (1 << SLOT_BITS);
        while self.slots[slot] >> 12 != key && self.slots[slot] != 0 {
            slot = (slot + 1 + 2 * usize::from(symbol)) % (1 << SLOT_BITS);
        }
        (slot, key << 12)
    }

    /// The code of `parent` followed by `symbol`, or [`NONE`].
    #[inline(always)]
    pub fn child(&self, parent: u16, symbol: u8) -> u16 {
        (self.slots[self.slot(parent, symbol).0] % CODES as u32) as u16
    }

    /// Adds `parent` followed by `symbol`, and gives its code. A second copy of a string only uses
    /// up a code. The dictionary must not be full.
    #[inline(always)]
    pub fn add(&mut self, parent: u16, symbol: u8) -> Option<u16> {
        let (slot, word) = self.slot(parent, symbol);
        let code = self.next as u16;
        self.next += 1;
        if self.slots[slot] != 0 {
            return None;
        }
        self.slots[slot] = word | u32::from(code);
        if self.longest_runs[usize::from(symbol)] == parent {
            self.longest_runs[usize::from(symbol)] = code;
            self.runs[usize::from(symbol)].push(code);
        }
        Some(code)
    }

    /// The code and length of a run of one symbol that `symbols` start with: the longest known, if
    /// it is long. `stops` has bits in the bytes, of the eight from a place, that end a run.
    #[inline(always)]
    pub fn opening_run(&self, symbols: &[u8], stops: impl Fn(usize) -> u64) -> (u16, usize) {
        let symbol = symbols[0];
        let others = |at: usize| (word(&symbols[at..]) ^ repeated(symbol)) | stops(at);
        if others(0) != 0 {
            return (symbol.into(), 1);
        }
        let runs = &self.runs[usize::from(symbol)];
        let (most, mut length) = (runs.len().min(symbols.len()), 8);
        while length < most {
            let others = others(length);
            if others != 0 {
                length += others.trailing_zeros() as usize / 8;
                break;
            }
            length += 8;
        }
        (runs[length.min(most) - 1], length.min(most))
    }

    /// The code and length of the longest string that `symbols` start with.
    #[inline(always)]
    fn longest(&self, symbols: &[u8]) -> (u16, usize) {
        let (mut code, mut length) = self.opening_run(symbols, |_| 0);
        while let Some(&symbol) = symbols.get(length) {
            match self.child(code, symbol) {
                NONE => break,
                child => (code, length) = (child, length + 1),
            }
        }
        (code, length)
    }

    /// Starts afresh, and codes `symbols` until it is full. Says how many that took.
    fn fill(&mut self, symbols: &[u8], entries: usize, codes: &mut Vec<u16>) -> usize {
        codes.push(self.clear(entries));
        let mut at = 0;
        while at < symbols.len() {
            let (code, length) = self.longest(&symbols[at..]);
            codes.push(code);
            at += length;
            match symbols.get(at) {
                Some(&symbol) if !self.is_full() => _ = self.add(code, symbol),
                _ => break,
            }
        }
        at
    }

    /// The codes of exactly `symbols`, from a table of `entries`, each as long as it can be.
    pub fn code(&mut self, mut symbols: &[u8], entries: usize) -> Vec<u16> {
        let mut codes = Vec::new();
        while !symbols.is_empty() {
            symbols = &symbols[self.fill(symbols, entries, &mut codes)..];
        }
        codes
    }

    /// Like [`Self::code`], but goes on with a full dictionary wherever that takes fewer bits than
    /// a new one, as it does in a picture that repeats itself. It takes twice the time.
    pub fn code_tightly(&mut self, symbols: &[u8], entries: usize) -> Vec<u16> {
        let (mut codes, mut fresh) = (Vec::new(), None);
        let mut at = self.fill(symbols, entries, &mut codes);
        while at < symbols.len() {
            let (fresh, mut anew) = (fresh.get_or_insert_with(Self::default), Vec::new());
            let end = at + fresh.fill(&symbols[at..], entries, &mut anew);
            let most = codes.len() + bits(&anew, entries) / CODES.ilog2() as usize;
            let start = codes.len();
            while at < end && codes.len() < most {
                let (code, length) = self.longest(&symbols[at..]);
                codes.push(code);
                at += length;
            }
            if at < end {
                codes.splice(start.., anew);
                std::mem::swap(self, fresh);
                at = end;
            }
        }
        codes
    }
}

/// The bits of each code in turn.
fn widths(entries: usize) -> impl FnMut(u16) -> u32 {
    let clear = 1 << symbol_bits(entries);
    // The code that the decoder will define on reading this one. It defines none on the first.
    let mut next: u16 = clear + 1;
    move |code| {
        let width = next.ilog2() + 1;
        next = if code == clear { clear + 1 } else { (next + 1).min(CODES as u16 - 1) };
        width
    }
}

/// What `codes`, which start with a clear code, take in a file.
pub fn bits(codes: &[u16], entries: usize) -> usize {
    codes.iter().copied().map(widths(entries)).map(|width| width as usize).sum()
}

/// A frame's data, from bands that each start with a clear code: the symbol width, then the bits.
pub fn pack(bands: &[Vec<u16>], entries: usize) -> Vec<u8> {
    let bits = symbol_bits(entries);
    let clear = 1 << bits;
    let mut bytes = vec![0; 12 + bands.iter().map(Vec::len).sum::<usize>() * 3 / 2];
    bytes[0] = bits as u8;
    let (mut at, mut pending, mut pending_bits) = (1, 0u32, 0);
    let mut width = widths(entries);
    for codes in bands.iter().map(Vec::as_slice).chain([&[clear + 1][..]]) {
        for &code in codes {
            pending |= u32::from(code) << pending_bits;
            pending_bits += width(code);
            bytes[at..at + 4].copy_from_slice(&pending.to_le_bytes());
            at += pending_bits as usize / 8;
            (pending, pending_bits) = (pending >> (pending_bits & !7), pending_bits % 8);
        }
    }
    bytes.truncate(at + usize::from(pending_bits > 0));
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_decoder_reads_back_runs_and_noise_across_bands_and_full_dictionaries() {
        let noise = |n: u32| (n.wrapping_mul(0x9E37_79B1) >> 7).wrapping_mul(0x85EB_CA6B) >> 16;
        let mut dictionary = Dictionary::default();
        for entries in [1, 2, 5, 128, 256] {
            let run = |n| {
                let length = if n % 50 == 0 { noise(n + 7) % 300 } else { 1 };
                std::iter::repeat_n((noise(n) as usize % entries) as u8, length as usize)
            };
            let symbols: Vec<_> = (0..40_000).flat_map(run).collect();
            let [plain, tight] = [Dictionary::code, Dictionary::code_tightly].map(|code| {
                let bands =
                    symbols.chunks(100_003).map(|band| code(&mut dictionary, band, entries));
                let data = pack(&bands.collect::<Vec<_>>(), entries);
                let mut decoder = weezl::decode::Decoder::new(weezl::BitOrder::Lsb, data[0]);
                assert!(decoder.decode(&data[1..]).unwrap() == symbols, "{entries} entries");
                data.len()
            });
            assert!(tight <= plain + plain / 200, "{tight} and {plain} bytes, {entries} entries");
        }
    }

    #[test]
    fn a_full_dictionary_is_kept_for_a_pattern_that_it_has_learnt() {
        let symbols: Vec<_> = (0..200_000u32).map(|n| ((n % 900).pow(3) % 251) as u8).collect();
        let [plain, tight] = [Dictionary::code, Dictionary::code_tightly]
            .map(|code| pack(&[code(&mut Dictionary::default(), &symbols, 256)], 256));
        let mut decoder = weezl::decode::Decoder::new(weezl::BitOrder::Lsb, tight[0]);
        assert!(decoder.decode(&tight[1..]).unwrap() == symbols);
        assert!(tight.len() < plain.len() * 3 / 4, "{} and {}", tight.len(), plain.len());
    }
}
