//! Gives each site the symbol that suits it alone. That is final for a firm site.

use super::{
    color::Color,
    targets::{FIRM, Site},
};

/// What to do with unchanged pixels, which either a flat colour or the transparent index would show.
///
/// Keeping them codes each moving shape twice, where it is and where it was. Painting them codes
/// each still shape again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unchanged {
    Paint,
    /// Keeps a stretch with several edges in it, and paints a plainer one.
    KeepDetail,
    Keep,
}

/// The rules for one frame.
#[derive(Clone, Copy)]
pub struct Symbols<'a> {
    /// The transparent index, if there is one, is the last entry, and is clear.
    pub table: &'a [Color],
    /// How many entries at its start are flat colours.
    pub flat: usize,
    pub unchanged: Unchanged,
    /// The error that a firm site may add by repeating its neighbour, or by staying as it is.
    pub leeway: i32,
}

impl Symbols<'_> {
    pub fn assign(self, sites: &mut [Site], mut nearest: impl FnMut(Color) -> u8) {
        let last = self.table.len() - 1;
        let keep = self.table[last].is_clear().then_some(last as u8);
        let (mut at, mut left) = (0, 0);
        while let Some(site) = sites.get_mut(at) {
            let is_unchanged = |site: &Site| site.weight == FIRM && site.target == site.shown;
            match keep {
                Some(keep) if is_unchanged(site) => {
                    let length = sites[at..].iter().take_while(|site| is_unchanged(site)).count();
                    self.unchanged(&mut sites[at..at + length], keep, &mut nearest);
                    at += length;
                }
                _ => {
                    site.symbol = nearest(site.target);
                    self.changed(site, keep, left);
                    (at, left) = (at + 1, site.symbol);
                }
            }
        }
    }

    #[inline(always)]
    fn unchanged(self, run: &mut [Site], keep: u8, mut nearest: impl FnMut(Color) -> u8) {
        const EDGES_OF_DETAIL: usize = 6;
        let is_kept = match self.unchanged {
            _ if self.flat == 0 => true,
            Unchanged::Paint => false,
            Unchanged::KeepDetail => {
                run.chunk_by(|a, b| a.target == b.target).nth(EDGES_OF_DETAIL).is_some()
            }
            Unchanged::Keep => true,
        };
        let (mut color, mut symbol) = (Color::CLEAR, keep);
        for site in run {
            if !is_kept && site.target != color {
                (color, symbol) = (site.target, nearest(site.target));
                if usize::from(symbol) >= self.flat || self.table[usize::from(symbol)] != color {
                    symbol = keep;
                }
            }
            site.symbol = symbol;
        }
    }

    /// `site` has its nearest entry, and `left` is the symbol of the last site that changed.
    #[inline(always)]
    fn changed(self, site: &mut Site, keep: Option<u8>, left: u8) {
        let painted = site.target.distance(self.table[usize::from(site.symbol)]);
        let kept = if keep.is_some() { site.target.distance(site.shown) } else { i32::MAX };
        site.least = painted.min(kept).min(u16::MAX.into()) as u16;
        let is_fill = painted == 0 && usize::from(site.symbol) < self.flat;
        if site.weight == FIRM && !is_fill {
            let repeated = site.target.distance(self.table[usize::from(left)]);
            let symbol = if repeated < painted + self.leeway { left } else { site.symbol };
            site.symbol = keep.filter(|_| kept < painted + self.leeway).unwrap_or(symbol);
        }
    }
}
