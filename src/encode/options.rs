//! What the output flags say, and which of them each kind of output can use.

use super::Kind;
use crate::{Error, Result};

/// How to encode. The default suits every output.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The layout of frames on standard output.
    pub format: Option<StreamFormat>,
    /// How often an animation plays. Endless when absent or 0.
    pub plays: Option<u16>,
}

/// The layout of frames on standard output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StreamFormat {
    /// Four bytes a pixel, with no header.
    #[default]
    Rgba,
}

impl Options {
    pub(super) fn check(&self, kind: &Kind) -> Result<()> {
        if self.plays.is_some() && *kind != Kind::Gif {
            return Err(Error::input("--plays is for GIF"));
        }
        Ok(())
    }
}
