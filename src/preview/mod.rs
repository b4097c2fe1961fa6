//! A scene in a browser, rendered again whenever its files or its sliders change.
//!
//! Takes a [`Subject`], and serves one page on the loopback address until it is interrupted. It
//! reads only that scene's files, and writes only the scene and new recordings beside it. Knows
//! nothing of flags, or of how frames are drawn.
//!
//! `server` speaks HTTP, `session` holds the scene and the page's `draft` of changes, `prefetch`
//! renders ahead of the playhead, and `watch` notices saves. The page is the rest.

mod draft;
mod prefetch;
mod save;
mod server;
mod session;
mod watch;

pub use server::Server;

use crate::{Result, Scene, scene::Source};

/// What is previewed.
pub trait Subject: Send {
    /// The scene as it now stands on disk.
    fn source(&self) -> Result<Source>;

    /// The frames to play, which are consecutive.
    fn frames(&self, scene: &Scene) -> Result<Vec<u32>>;

    fn scale(&self) -> f64;
}
