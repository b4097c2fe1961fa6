//! Frames on standard output.

use super::{StreamFormat, Written};
use crate::{Error, Result, clip::Clip};
use std::{
    fs::File,
    io::{self, IsTerminal, Write},
};

pub fn write(clip: &dyn Clip, format: StreamFormat) -> Result<Written> {
    if io::stdout().is_terminal() {
        return Err(Error::input(
            "standard output is a terminal; pipe the frames to a program, or name a file with -o",
        ));
    }
    let fail = |cause| Error::io("write to", "standard output".as_ref(), &cause);
    let mut out = unbuffered_stdout().map_err(fail)?;
    let mut bytes = 0;
    let mut put = |data: &[u8]| {
        bytes += data.len() as u64;
        out.write_all(data).map_err(fail)
    };
    match format {
        StreamFormat::Rgba => clip.play(&clip.info().frames, &mut |_, frame| put(&frame.rgba))?,
    }
    Ok(Written { bytes, ..Written::default() })
}

/// `io::Stdout` searches all that it is given for line ends, and copies what follows the last.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(not(windows))]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    owned.map(File::from)
}
