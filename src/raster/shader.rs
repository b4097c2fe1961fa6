//! Shapes whose pixels a program colours.

use super::Style;
use crate::formula::Program;
use std::array::from_fn;

/// Each primitive of such a shape owns the next `stride` of its chunk's `values`: a [`Placement`],
/// and then whatever else the program reads.
pub struct Shader {
    pub base: Base,
    /// Gives a pixel's premultiplied red, green, blue and alpha, which must be finite.
    pub program: Program<Fragment>,
    pub stride: usize,
}

/// What a [`Shader`] starts from.
pub enum Base {
    /// A shape that its own kernel draws on clear pixels, with the normal blend.
    Drawn(Style),
    /// The primitive's colour, from which the program cuts a figure. That reaches no further than
    /// this from the middle of its [`Placement`].
    Plane { reach: f32 },
}

/// What a shader's program reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fragment {
    /// The pixel's centre from the primitive's. On a ribbon, the shares of the way along and across.
    Place(usize),
    /// A premultiplied channel of the [`Base`].
    Drawn(usize),
    Value(usize),
}

/// Where a primitive's figure lies. The figure's own axes run from −1 to 1.
#[derive(Clone, Copy)]
pub struct Placement<T> {
    /// Takes a [`Fragment::Place`] and 1 to the figure's `[x × w, y × w, w]`.
    pub from_pixel: [[T; 3]; 3],
    /// About how many pixels long its sides are.
    pub sides: [T; 2],
    /// The shares of each half side that its line takes. Further in, it is clear.
    pub rim: [T; 2],
    /// Which texture it shows.
    pub cell: T,
}

/// How many values a [`Placement`] takes.
pub const PLACEMENT: usize = 14;

impl<T: Copy> Placement<T> {
    pub fn read(value: impl Fn(usize) -> T) -> Self {
        Self {
            from_pixel: from_fn(|row| from_fn(|column| value(3 * row + column))),
            sides: [value(9), value(10)],
            rim: [value(11), value(12)],
            cell: value(13),
        }
    }

    pub fn values(self) -> impl Iterator<Item = T> {
        self.from_pixel.into_iter().flatten().chain(self.sides).chain(self.rim).chain([self.cell])
    }
}
