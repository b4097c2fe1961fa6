//! Counts of symbols into deflate's canonical Huffman codes.

/// One symbol's bits, in the order that they are written.
#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bits: u16,
    pub length: u8,
}

/// A complete code with no length above `longest`. Symbols that never occur get length 0.
pub fn codes<const N: usize>(counts: &[u32; N], longest: usize) -> [Code; N] {
    let mut codes = [Code::default(); N];
    assign(counts, longest, &mut codes);
    codes
}

fn assign(counts: &[u32], longest: usize, codes: &mut [Code]) {
    let mut symbols: Vec<usize> = (0..counts.len()).filter(|&symbol| counts[symbol] > 0).collect();
    // Some decoders refuse a code of fewer than two symbols.
    let unused = (0..counts.len()).filter(|&symbol| counts[symbol] == 0);
    symbols.extend(unused.take(2usize.saturating_sub(symbols.len())));
    symbols.sort_by_key(|&symbol| counts[symbol]);
    let weights = symbols.iter().map(|&symbol| u64::from(counts[symbol])).collect();
    let of_length = limited(&depths(weights), longest);

    let lengths = (1..=longest).rev().flat_map(|l| std::iter::repeat_n(l as u8, of_length[l]));
    symbols.iter().zip(lengths).for_each(|(&symbol, length)| codes[symbol].length = length);
    let mut next = [0u32; 16];
    (1..longest).for_each(|l| next[l + 1] = (next[l] + of_length[l] as u32) << 1);
    for code in codes.iter_mut().filter(|code| code.length > 0) {
        let next = &mut next[usize::from(code.length)];
        code.bits = (*next as u16).reverse_bits() >> (16 - code.length);
        *next += 1;
    }
}

/// The depth of each leaf in Huffman's tree. Rising weights make two queues enough to build it.
fn depths(mut weights: Vec<u64>) -> Vec<usize> {
    let leaves = weights.len();
    let mut parents = vec![0; 2 * leaves - 1];
    let (mut leaf, mut branch) = (0, leaves);
    for parent in leaves..parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let take_leaf = leaf < leaves && (branch == parent || weights[leaf] <= weights[branch]);
            let child = if take_leaf { &mut leaf } else { &mut branch };
            parents[*child] = parent;
            weight += weights[*child];
            *child += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; parents.len()];
    (0..parents.len() - 1).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    depths.truncate(leaves);
    depths
}

/// How many codes have each length, once the deepest are raised and others make room for them.
fn limited(depths: &[usize], longest: usize) -> [usize; 16] {
    let mut of_length = [0; 16];
    depths.iter().for_each(|&depth| of_length[depth.min(longest)] += 1);
    let room: usize = (1..=longest).map(|length| of_length[length] << (longest - length)).sum();
    for _ in 1 << longest..room {
        // A shorter code moves down a level, and takes one of the longest as its sibling.
        let shorter = (1..longest).rfind(|&length| of_length[length] > 0).unwrap_or(1);
        of_length[shorter] -= 1;
        of_length[shorter + 1] += 2;
        of_length[longest] -= 1;
    }
    of_length
}
