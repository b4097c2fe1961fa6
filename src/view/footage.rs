//! An animated background, decoded as it plays, so that one of any length fits in memory.

use super::{View, flipbook::frame_in_clip};
use crate::{
    Error, ErrorKind, Frame, Result,
    base::{picture::Animation, time::Time},
    raster::Canvas,
    scene::spec::{Backdrop, Background},
};
use std::sync::{
    Arc,
    mpsc::{Receiver, sync_channel},
};

/// Follows a background from its first frame, which [`View::canvas`] shows.
pub struct Footage {
    /// Whether it plays at its own pace even in a loop, and is not fitted to the period.
    keeps_pace: bool,
    shown: u32,
    /// The frames after that one, once any has been needed.
    ahead: Option<Receiver<Result<Frame>>>,
}

impl Footage {
    pub fn new(keeps_pace: bool) -> Self {
        Self { keeps_pace, shown: 0, ahead: None }
    }

    /// What takes the place of `canvas` at `time`, if the background has moved on.
    pub fn change(&mut self, view: &View, canvas: &Canvas, time: Time) -> Result<Option<Canvas>> {
        let Background::Picture(Backdrop { image: Some(image), .. }) = &view.spec.background else {
            return Ok(None);
        };
        let wanted = match image.animation().filter(|_| self.keeps_pace) {
            Some(it) => it.frame_at(time - view.spec.prewarm, it.frame_count()),
            None => frame_in_clip(image, &view.spec, time),
        };
        let Some(animation) = image.animation().filter(|_| wanted != self.shown) else {
            return Ok(None);
        };
        let (ahead, skipped) = match self.ahead.take().filter(|_| wanted > self.shown) {
            Some(ahead) => (ahead, wanted - self.shown - 1),
            None => (decode(animation.clone(), wanted)?, 0),
        };
        let frame = (ahead.iter().enumerate())
            .find_map(|(index, frame)| (index as u32 == skipped || frame.is_err()).then_some(frame))
            .expect("the frames were counted")?;
        (self.shown, self.ahead) = (wanted, Some(ahead));
        view.canvas_with(Some(&frame), canvas.width(), canvas.height()).map(Some)
    }
}

/// A decoder cannot move between threads, so it gets its own, which ends when nobody listens.
fn decode(animation: Arc<Animation>, first: u32) -> Result<Receiver<Result<Frame>>> {
    let (sender, receiver) = sync_channel(0);
    let work = move || match animation.frames_from(first) {
        Ok(mut frames) => frames.try_for_each(|frame| sender.send(frame)).ok(),
        Err(error) => sender.send(Err(error)).ok(),
    };
    match std::thread::Builder::new().spawn(work) {
        Ok(_) => Ok(receiver),
        Err(cause) => Err(Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}"))),
    }
}
