//! A clip into a GIF.

mod timeline;

use super::{Options, Written};
use crate::{Error, ErrorKind, Result, clip::Clip, files::AtomicFile};
use std::path::Path;
use timeline::Timeline;

pub fn write(clip: &dyn Clip, path: &Path, options: &Options) -> Result<Written> {
    let info = clip.info();
    let fail = |e| Error::new(ErrorKind::Io, format!("cannot write {}: {e}", path.display()));
    let timeline = Timeline::new(&info.frames, info.fps);
    let (width, height) = (info.width as u16, info.height as u16);
    let mut encoder =
        gif::Encoder::new(AtomicFile::create(path)?, width, height, &[]).map_err(fail)?;
    let repeat = match options.plays {
        None | Some(0) => gif::Repeat::Infinite,
        Some(plays) => gif::Repeat::Finite(plays as u16 - 1),
    };
    encoder.set_repeat(repeat).map_err(fail)?;
    let mut delays = timeline.delays.iter();
    clip.play(&timeline.frames, &mut |_, frame| {
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut frame.rgba.clone(), 20);
        frame.delay = delays.next().map_or(2, |&delay| delay.min(65_535) as u16);
        frame.dispose = gif::DisposalMethod::Background;
        encoder.write_frame(&frame).map_err(fail)
    })?;
    Ok(Written::file(path, encoder.into_inner().map_err(fail)?.finish()?))
}
