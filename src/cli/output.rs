//! The flags that say how to encode, shared by every command that writes frames.

use crate::{
    Result,
    encode::{Options, StreamFormat},
};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct OutputArgs {
    /// The layout of frames on standard output [default: rgba]
    #[arg(long, value_parser = ["rgba"])]
    format: Option<String>,
    /// Play N times, or 0 for ever [default: 0]
    #[arg(long, value_name = "N")]
    plays: Option<u16>,
}

impl OutputArgs {
    pub fn options(&self) -> Result<Options> {
        Ok(Options { format: self.format.as_ref().map(|_| StreamFormat::Rgba), plays: self.plays })
    }
}
