//! Primitives into what is known of each pixel besides its colour, from which passes are made.
//!
//! No kernel knows of passes. Each primitive is drawn alone by its usual kernel, which gives its
//! alpha and its light whatever its shape or texture. Its [`Mark`] and its [`Form`] then say what
//! lies at those pixels.

mod form;
mod texel;

pub use form::{Form, Mark};
pub use texel::{Linear, Texel};

use super::{
    Blend, Chunk, Grid, Patch, Style,
    bins::marked::MarkedBins,
    tile::{Tile, alone::Area},
};
use crate::base::memory::{self, Exhausted};
use form::Solid;
use rayon::prelude::*;
use std::ops::Range;

/// A rectangle of the frame.
#[derive(Clone, Default)]
pub struct GBuffer {
    pub xs: Range<usize>,
    pub ys: Range<usize>,
    /// In rows from the top.
    pub texels: Vec<Texel>,
}

/// All that some layers draw.
pub struct DrawList {
    pub styles: Vec<Style>,
    /// From the back.
    pub pieces: Vec<Piece>,
    /// Whether depths decide the order, and the list only between equal ones.
    pub by_depth: bool,
}

pub enum Piece {
    /// With a mark for each row, or for each ribbon.
    Primitives { chunk: Box<Chunk>, marks: Vec<Mark> },
    /// Part of a volume.
    Slab { depth: f32, buffer: GBuffer },
}

enum Binned {
    Primitives { bins: MarkedBins, marks: Vec<Mark> },
    Slab { depth: f32, buffer: GBuffer },
}

/// A slab, or a row of a piece's bins.
struct Entry<'a> {
    depth: f32,
    piece: &'a Binned,
    row: usize,
}

impl GBuffer {
    /// With nothing in it.
    pub fn new(xs: Range<usize>, ys: Range<usize>) -> Result<Self, Exhausted> {
        let (mut texels, count) = (Vec::new(), xs.len() * ys.len());
        memory::reserve(&mut texels, count)?;
        texels.resize(count, Texel::default());
        Ok(Self { xs, ys, texels })
    }

    pub fn width(&self) -> usize {
        self.xs.len()
    }

    pub fn clear(&mut self) {
        self.texels.par_chunks_mut(4096).for_each(|texels| texels.fill(Texel::default()));
    }

    /// Draws on what is there. It must be a whole frame.
    pub fn draw(&mut self, list: DrawList) -> Result<(), Exhausted> {
        let DrawList { styles, pieces, by_depth } = list;
        let grid = Grid { width: self.xs.end, height: self.ys.end };
        let bin = |piece| match piece {
            Piece::Primitives { chunk, marks } => {
                Ok(Binned::Primitives { bins: MarkedBins::new(grid, &chunk, &styles)?, marks })
            }
            Piece::Slab { depth, buffer } => Ok(Binned::Slab { depth, buffer }),
        };
        let pieces: Vec<_> = pieces.into_par_iter().map(bin).collect::<Result<_, _>>()?;
        let plain = |style: &Style| {
            let mut plain = style.clone();
            plain.blend = Blend::Normal;
            (plain, style.blend)
        };
        let styles: Vec<_> = styles.iter().map(plain).collect();
        let patches: Vec<_> = (0..grid.tiles()).map(|tile| grid.whole(tile, 0)).collect();
        let tiles: Vec<_> = patches.iter().zip(grid.cut(&mut self.texels, &patches)).collect();
        tiles.into_par_iter().with_max_len(1).try_for_each(|(patch, mut rows)| {
            let mut entries = entries(&pieces, patch.tile)?;
            if by_depth {
                // A stable sort, so equal depths keep the order of layers and births.
                entries.sort_by(|a, b| (b.depth + 0.0).total_cmp(&(a.depth + 0.0)));
            }
            Tile::lend(|tile| {
                entries.iter().for_each(|entry| entry.draw(tile, &styles, patch, &mut rows));
            });
            Ok(())
        })
    }
}

/// What touches a tile, in the order of the list.
fn entries(pieces: &[Binned], tile: usize) -> Result<Vec<Entry<'_>>, Exhausted> {
    let mut entries = Vec::new();
    for piece in pieces {
        match *piece {
            Binned::Slab { depth, .. } => entries.push(Entry { depth, piece, row: 0 }),
            Binned::Primitives { ref bins, ref marks } => {
                memory::reserve(&mut entries, bins.bin(tile).len())?;
                let entry = |row| Entry { depth: marks[bins.source(row)].depth, piece, row };
                entries.extend(bins.bin(tile).map(entry).filter(|entry| entry.depth.is_finite()));
            }
        }
    }
    Ok(entries)
}

impl Entry<'_> {
    /// `styles` are laid over plainly, and each has its own blend beside it.
    fn draw(
        &self,
        tile: &mut Tile,
        styles: &[(Style, Blend)],
        patch: &Patch,
        rows: &mut [&mut [Texel]],
    ) {
        let (left, top) = (patch.xs.start, patch.ys.start);
        match self.piece {
            Binned::Slab { buffer, .. } => {
                let area = Area { xs: buffer.xs.clone(), ys: buffer.ys.clone() }.within(patch);
                for y in area.ys {
                    let slab = &buffer.texels[(y - buffer.ys.start) * buffer.width()..];
                    for x in area.xs.clone() {
                        rows[y - top][x - left].cover_with_haze(&slab[x - buffer.xs.start]);
                    }
                }
            }
            Binned::Primitives { bins, marks } => {
                let (run, style) = bins.primitive(self.row);
                let ((style, blend), mark) = (&styles[style], &marks[bins.source(self.row)]);
                let solid = Solid::new(run, &style.shape, patch);
                let area = solid.area().within(patch);
                tile.draw_alone(patch, &area, run, style);
                for y in area.ys {
                    let (drawn, row) = (tile.row(y), &mut *rows[y - top]);
                    for x in area.xs.clone().filter(|x| drawn[x - left][3] > 0.0) {
                        let spot = solid.spot(mark, [x as f32 + 0.5, y as f32 + 0.5]);
                        row[x - left].cover_with_spot(&spot, drawn[x - left], *blend);
                    }
                }
            }
        }
    }
}
