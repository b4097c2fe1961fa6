//! A pixel as a GIF can show it, in one word so that loops over pixels vectorise.

/// Red in the low byte and alpha in the high one. A true pixel is opaque, or else
/// [`Color::CLEAR`]. The planner's copy of the frame before may also hold two marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub u32);

impl Color {
    pub const CLEAR: Self = Self(0);
    /// Marks a still pixel that is to be painted again.
    pub const REOPENED: Self = Self(1);
    /// Marks a still pixel that was erased, and comes back.
    pub const RETURNING: Self = Self(2);
    /// More than the distance between any two opaque colours.
    pub const FAR: i32 = 1 << 18;

    /// Each channel is from 0 to 255.
    #[inline(always)]
    pub fn opaque([r, g, b]: [i32; 3]) -> Self {
        Self((r | g << 8 | b << 16) as u32 | 0xff00_0000)
    }

    #[inline(always)]
    pub fn nearest_to(channels: [f32; 3]) -> Self {
        Self::opaque(channels.map(|value| ((value + 0.5) as i32).clamp(0, 255)))
    }

    #[inline(always)]
    pub fn is_clear(self) -> bool {
        self == Self::CLEAR
    }

    #[inline(always)]
    pub fn channels(self) -> [i32; 3] {
        [(self.0 & 255) as i32, (self.0 >> 8 & 255) as i32, (self.0 >> 16 & 255) as i32]
    }

    /// The squared error of showing one in place of the other.
    #[inline(always)]
    pub fn distance(self, other: Self) -> i32 {
        let (a, b) = (self.channels(), other.channels());
        let (r, g, b) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
        r * r + g * g + b * b + ((self.0 ^ other.0) >> 31) as i32 * Self::FAR
    }

    /// A slot in a table of `1 << bits`.
    #[inline(always)]
    pub fn hash(self, bits: u32) -> usize {
        (self.0.wrapping_mul(0x9E37_79B1) >> (32 - bits)) as usize
    }
}
