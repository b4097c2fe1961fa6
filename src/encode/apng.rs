//! A clip into an animated PNG: every pixel exact, with full alpha and exact delays.
//!
//! Each frame replaces the rectangle in which it differs from the one before.

use super::{
    Format, Sink, Written,
    format::{Alpha, Encoder, Setting},
    fraction, in_order, png,
    prepare::Prepared,
    rect::Rect,
};
use crate::{
    Frame, Result,
    base::{clip::Clip, time::Time, wording::flag},
};
use std::{mem, sync::Arc};

impl Format {
    /// An animated PNG: every pixel exact, with full alpha.
    pub const APNG: Self = Self {
        name: "APNG",
        noun: "an APNG",
        extension: Some("apng"),
        takes: &[Setting::Plays],
        alpha: Alpha::Full,
        working_bytes: |info| if info.frames.len() > 1 { 12 } else { 4 },
        encoder: Encoder::Stream(write),
    };
}

/// Browsers play a frame of 10 ms or less for 100 ms.
const SHORTEST_DELAY: f64 = 0.011;

fn write(clip: &Prepared, sink: &mut Sink) -> Result<Written> {
    let (info, options) = (clip.info(), clip.options);
    let mut put = |bytes: &[u8]| sink.put(bytes);
    let whole = Rect::whole(info.width, info.height);
    let seconds = |number| clip.delay(number).map_or(1.0 / info.fps, Time::seconds);

    put(&png::header(info.width, info.height, png::Channels::Rgba))?;
    let control = [info.frames.len() as u32, options.plays.unwrap_or(0)].map(u32::to_be_bytes);
    put(&png::chunk(b"acTL", &[control.as_flattened()]))?;
    let mut previous: Option<Arc<Frame>> = None;
    let mut sequence = 0;
    in_order::run(
        info.pixels(),
        |jobs| {
            clip.play(&info.frames, &mut |number, frame| {
                let delay = fraction(seconds(number), u16::MAX.into());
                let frame = Arc::new(mem::take(frame));
                let before = previous.replace(frame.clone());
                jobs.start(move || {
                    let rect = before.map_or(whole, |before| Rect::of_change(&before, &frame));
                    let pixels = rect.cut(frame.pixels(), whole.width);
                    Ok((rect, delay, png::compress(&pixels, rect.width, png::Channels::Rgba)))
                })
            })
        },
        |(rect, delay, data)| {
            let delay = delay.map(|term| (term as u16).to_be_bytes());
            let place = [sequence, rect.width, rect.height, rect.x, rect.y];
            let place = place.map(|number| (number as u32).to_be_bytes());
            // The last two bytes say: leave the frame in place, and replace what is under it.
            put(&png::chunk(b"fcTL", &[place.as_flattened(), delay.as_flattened(), &[0, 0]]))?;
            if sequence == 0 {
                sequence = 1;
                return put(&png::chunk(b"IDAT", &[&data]));
            }
            sequence += 2;
            put(&png::chunk(b"fdAT", &[&(sequence as u32 - 1).to_be_bytes(), &data]))
        },
    )?;
    put(&png::chunk(b"IEND", &[]))?;
    let mut written = Written::default();
    if info.frames.iter().any(|&number| seconds(number) < SHORTEST_DELAY) {
        written.notes.push(format!(
            "browsers play an APNG of more than 90 fps at 10 fps; lower {} for the web",
            flag("--fps")
        ));
    }
    Ok(written)
}
