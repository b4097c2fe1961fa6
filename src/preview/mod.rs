//! A scene in a browser, where it is edited, performed and exported.
//!
//! Takes a [`Subject`], and serves one page on the loopback address until it is interrupted. It
//! writes only the scene and new recordings beside it. Knows nothing of how frames are drawn.
//!
//! `server` routes what `http` lets in. `session` holds the file, the `draft` of its text and the
//! `performance`, and hands them to `playback`, where `prefetch` renders ahead of the playhead.
//! `export` runs the `command` that the page shows. The page is in `page/`.

mod coarse;
mod command;
mod draft;
mod export;
mod gallery;
mod http;
mod kinds;
mod performance;
mod playback;
mod prefetch;
mod rewrite;
mod save;
mod server;
mod session;
mod tree;
mod view;
mod watch;

pub use command::quoted;
pub use export::PROGRESS;
pub use server::Server;

use crate::{Result, Scene, scene::Source};

/// What is previewed.
pub trait Subject: Send {
    /// The scene as it now stands on disk.
    fn source(&self) -> Result<Source>;

    /// The frames to play, which are consecutive.
    fn frames(&self, scene: &Scene) -> Result<Vec<u32>>;

    fn scale(&self) -> f64;

    /// The scene as a command names it, and the flags that it was given.
    fn arguments(&self) -> (String, Vec<String>);
}

/// Makes a new scene of this name, as a copy of a shipped one if that is named too.
pub type Starter = dyn Fn(&str, Option<&str>) -> Result<Box<dyn Subject>> + Send + Sync;
