//! The keys of lines between near particles.

use super::spec::Pictured;

table! {
    /// The own keys of links.
    pub struct Links {
        /// Particles nearer than this are joined. A line fades evenly with its length, to nothing
        /// at this one.
        within: Pictured<f32> [0, BIG] = "60",
    }
}
