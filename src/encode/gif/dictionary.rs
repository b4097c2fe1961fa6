//! The LZW dictionary as a tree of colours, and its codes as bits.

use super::color::Color;

/// Codes have at most twelve bits.
pub const CODES: usize = 4096;
const SLOT_BITS: u32 = 14;
/// Ends a list of children. Code 0 is a single symbol, and so nobody's child.
pub const NONE: u16 = 0;

/// A string, as its last symbol's colour and its place in the tree.
#[derive(Clone, Copy, Default)]
pub struct Node {
    /// Clear for the transparent index.
    pub color: Color,
    pub child: u16,
    pub sibling: u16,
}

/// What is only needed to spell a string out.
#[derive(Clone, Copy, Default)]
struct Spelling {
    parent: u16,
    last: u8,
}

pub struct Dictionary {
    nodes: Box<[Node; CODES]>,
    spellings: Box<[Spelling; CODES]>,
    /// A hash table of a parent, a symbol and their code in one word, or 0.
    slots: Box<[u32; 1 << SLOT_BITS]>,
    /// The code that empties the dictionary, which is also the number of symbols.
    clear: usize,
    next: usize,
}

/// The width of a symbol, for a table of `entries`. The format allows no less than 2.
fn symbol_bits(entries: usize) -> u32 {
    entries.next_power_of_two().ilog2().max(2)
}

impl Dictionary {
    pub fn new(table: &[Color]) -> Self {
        let mut this = Self {
            nodes: Box::new([Node::default(); CODES]),
            spellings: Box::new([Spelling::default(); CODES]),
            slots: Box::new([0; 1 << SLOT_BITS]),
            clear: 1 << symbol_bits(table.len()),
            next: 0,
        };
        for (symbol, &color) in table.iter().enumerate() {
            (this.nodes[symbol].color, this.spellings[symbol].last) = (color, symbol as u8);
        }
        this
    }

    /// Forgets every string, and gives the code that tells a decoder to.
    pub fn clear(&mut self) -> u16 {
        self.nodes[..self.clear].iter_mut().for_each(|node| node.child = NONE);
        self.slots.fill(0);
        self.next = self.clear + 2;
        self.clear as u16
    }

    pub fn is_full(&self) -> bool {
        self.next >= CODES
    }

    #[inline(always)]
    pub fn node(&self, code: u16) -> Node {
        self.nodes[usize::from(code) % CODES]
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

    /// Adds `parent` followed by `symbol`. A second copy of a string only uses up its code.
    #[inline(always)]
    pub fn add(&mut self, parent: u16, symbol: u8) {
        let (slot, word) = self.slot(parent, symbol);
        if !self.is_full() && self.slots[slot] == 0 {
            self.slots[slot] = word | self.next as u32;
            let sibling =
                std::mem::replace(&mut self.nodes[usize::from(parent)].child, self.next as u16);
            self.nodes[self.next] =
                Node { color: self.node(symbol.into()).color, child: NONE, sibling };
            self.spellings[self.next] = Spelling { parent, last: symbol };
        }
        self.next += 1;
    }

    /// Takes back the last [`add`](Self::add), which had these arguments.
    #[inline(always)]
    pub fn undo(&mut self, parent: u16, symbol: u8) {
        self.next -= 1;
        if usize::from(self.node(parent).child) == self.next {
            self.nodes[usize::from(parent)].child = self.nodes[self.next].sibling;
            self.slots[self.slot(parent, symbol).0] = 0;
        }
    }

    /// The symbols of `code` from the last to the first, and then nonsense without end.
    #[inline(always)]
    pub fn spell_backward(&self, mut code: u16) -> impl Iterator<Item = u8> {
        std::iter::repeat_with(move || {
            let Spelling { parent, last } = self.spellings[usize::from(code) % CODES];
            code = parent;
            last
        })
    }
}

/// A frame's data, from codes that start with a clear code: the symbol width, and then the bits.
pub fn pack(codes: impl Iterator<Item = u16>, entries: usize) -> Vec<u8> {
    let bits = symbol_bits(entries);
    let clear = 1 << bits;
    let mut bytes = vec![bits as u8];
    let (mut pending, mut pending_bits) = (0u32, 0);
    // The code that the decoder will define on reading this one. It defines none on the first.
    let mut next = clear + 1;
    for code in codes.chain([clear + 1]) {
        pending |= u32::from(code) << pending_bits;
        pending_bits += next.ilog2() + 1;
        next = if code == clear { clear + 1 } else { (next + 1).min(CODES as u16 - 1) };
        while pending_bits >= 8 {
            bytes.push(pending as u8);
            (pending, pending_bits) = (pending >> 8, pending_bits - 8);
        }
    }
    bytes.extend((pending_bits > 0).then_some(pending as u8));
    bytes
}
