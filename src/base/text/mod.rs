//! A text and its fonts into drawings: of the whole, or of each letter, word or line. It reads no
//! font of the system.

mod colr;
mod font;
mod glyphs;
mod layout;
mod shaping;

pub use font::Font;
pub use layout::{Paragraph, Split, Style};

/// Why a text cannot be drawn.
pub enum Fault {
    /// No font has this character.
    Missing(char),
    /// What is wrong with the font at this index.
    Font(usize, String),
}
