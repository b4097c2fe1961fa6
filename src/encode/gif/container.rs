//! Coded frames into a GIF file.
//!
//! The global colour table comes first in the file, yet grows as frames are coded. So frames go to
//! a scratch file, which is copied after the header at the end.

use super::pixel::{color::Color, table::Table};
use crate::{
    Error, ErrorKind, Result,
    base::clip::ClipInfo,
    encode::{Sink, rect::Rect, sink::Scratch},
};
use gif::{DisposalMethod, Encoder, EncodingError, Repeat};

const TRAILER: &[u8] = b";";

/// One frame, ready to write.
pub struct Image {
    pub rect: Rect,
    pub table: Table,
    /// Whether the global table serves in its place.
    pub is_global: bool,
    /// Whether the rectangle turns clear once the frame has been shown.
    pub erased: bool,
    /// In centiseconds.
    pub delay: u64,
    pub data: Vec<u8>,
}

pub struct Container {
    size: [u16; 2],
    repeat: Repeat,
    global: Vec<Color>,
    /// As it is for the global table so far.
    header: Vec<u8>,
    /// Lays out each frame for `body`. Its own header is of no use.
    encoder: Encoder<Vec<u8>>,
    body: Scratch,
    /// The last image, whose delay may yet grow.
    pending: Option<Image>,
    /// Whether the first image has a transparent index.
    pub opens_transparent: Option<bool>,
}

fn failure(cause: EncodingError) -> Error {
    Error::new(ErrorKind::Io, format!("cannot make a GIF: {cause}"))
}

fn table_bytes(table: &[Color]) -> Vec<u8> {
    table.iter().flat_map(|color| color.channels().map(|level| level as u8)).collect()
}

impl Container {
    pub fn new(sink: &Sink, info: &ClipInfo, plays: Option<u32>) -> Result<Self> {
        let size = [info.width as u16, info.height as u16];
        // The file counts the plays after the first.
        let repeat = match plays {
            None | Some(0) => Repeat::Infinite,
            Some(plays) => Repeat::Finite(plays as u16 - 1),
        };
        let mut container = Self {
            size,
            repeat,
            global: Vec::new(),
            header: Vec::new(),
            encoder: Encoder::new(Vec::new(), size[0], size[1], &[0; 6]).map_err(failure)?,
            body: sink.scratch(),
            pending: None,
            opens_transparent: None,
        };
        container.write_header()?;
        Ok(container)
    }

    /// Makes the global table at least as long as `table`, whose colours must agree with it.
    fn share(&mut self, table: &[Color]) -> Result<()> {
        let mut global = self.global.clone();
        global.resize(global.len().max(table.len()), Color::CLEAR);
        for (entry, &color) in global.iter_mut().zip(table).filter(|(_, color)| !color.is_clear()) {
            *entry = color;
        }
        if global != self.global {
            self.global = global;
            self.write_header()?;
        }
        Ok(())
    }

    pub fn push(&mut self, image: Image) -> Result<()> {
        self.flush()?;
        if image.is_global {
            self.share(image.table.entries())?;
        }
        self.opens_transparent.get_or_insert(image.table.transparent().is_some());
        self.pending = Some(image);
        Ok(())
    }

    /// Shows the last image for longer, if it is still on screen, and says whether it was.
    pub fn hold(&mut self, delay: u64) -> bool {
        self.pending
            .as_mut()
            .filter(|image| !image.erased)
            .map(|image| image.delay += delay)
            .is_some()
    }

    /// Writes the last image. A delay that is too long for one frame is shared between copies.
    pub fn flush(&mut self) -> Result<()> {
        let Some(image) = self.pending.take() else { return Ok(()) };
        let mut frame = gif::Frame {
            left: image.rect.x as u16,
            top: image.rect.y as u16,
            width: image.rect.width as u16,
            height: image.rect.height as u16,
            palette: (!image.is_global).then(|| table_bytes(image.table.entries())),
            transparent: image.table.transparent(),
            buffer: image.data.into(),
            ..gif::Frame::default()
        };
        let copies = image.delay.div_ceil(u16::MAX.into());
        for copy in 1..=copies {
            frame.delay = (image.delay / copies + u64::from(copy <= image.delay % copies)) as u16;
            let erased = image.erased && copy == copies;
            frame.dispose = if erased { DisposalMethod::Background } else { DisposalMethod::Keep };
            self.encoder.get_mut().clear();
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(failure)?;
            self.body.put(self.encoder.get_ref())?;
        }
        Ok(())
    }

    fn write_header(&mut self) -> Result<()> {
        let table = table_bytes(&self.global);
        let mut encoder =
            Encoder::new(Vec::new(), self.size[0], self.size[1], &table).map_err(failure)?;
        encoder.set_repeat(self.repeat).map_err(failure)?;
        self.header.clone_from(encoder.get_ref());
        Ok(())
    }

    /// The bytes of the file, if it ended with the last flush.
    pub fn size(&self) -> u64 {
        (self.header.len() + TRAILER.len()) as u64 + self.body.bytes()
    }

    pub fn finish(self, sink: &mut Sink) -> Result<()> {
        sink.put(&self.header)?;
        sink.append(self.body)?;
        sink.put(TRAILER)
    }
}
