//! A frame's colour table.

use super::{
    color::Color,
    lanes::{self, Lookup},
};

/// Opaque colours, and after them the transparent index, if there is one. At most 256 in all.
#[derive(Clone)]
pub struct Table(Vec<Color>);

impl Table {
    pub fn new(colors: &[Color], has_transparent: bool) -> Self {
        Self(colors.iter().copied().chain(has_transparent.then_some(Color::CLEAR)).collect())
    }

    /// By symbol. That of the transparent index is clear.
    pub fn entries(&self) -> &[Color] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn colors(&self) -> &[Color] {
        self.0.strip_suffix(&[Color::CLEAR]).unwrap_or(&self.0)
    }

    pub fn colors_mut(&mut self) -> &mut [Color] {
        let count = self.colors().len();
        &mut self.0[..count]
    }

    pub fn transparent(&self) -> Option<u8> {
        let count = self.colors().len();
        (count < self.len()).then_some(count as u8)
    }

    pub fn lookup(&self) -> Lookup {
        lanes::lookup(&self.0)
    }

    /// What it takes in a frame that has it to itself.
    pub fn bytes(&self) -> usize {
        3 * self.len().next_power_of_two()
    }
}
