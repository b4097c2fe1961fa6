//! Which draw each key takes. These are part of every scene's outcome, and never change.

use crate::base::random::{Page, Slot};
use xxhash_rust::xxh3::xxh3_64;

/// Two words.
pub const AREA: Slot = Slot::on(Page::Common, 6);
/// Three words.
pub const AREA_DEPTH: Slot = Slot::on(Page::Rare, 0);
pub const VARIANT: Slot = Slot::on(Page::Rare, 4);
pub const PHASE: Slot = Slot::on(Page::Rare, 7);
pub const ALONG_BOLT: Slot = Slot::on(Page::Forces, 7);

/// The keys that share pages, from their first words on. A vector takes three. The pages are full.
const SHARED: [(Page, u8, &[&str]); 9] = [
    (Page::Common, 0, &["life", "speed", "angle", "draw.size", "draw.color", "draw.opacity"]),
    (Page::Vectors, 0, &["velocity"]),
    (Page::Vectors, 3, &["position"]),
    (Page::Vectors, 6, &["rotation", "spin"]),
    (Page::Rare, 3, &["draw.tumble"]),
    (Page::Rare, 5, &["draw.first_frame", "draw.twinkle.rate"]),
    (Page::Forces, 0, &["gravity"]),
    (Page::Forces, 3, &["drag", "radial_acceleration", "tangential_acceleration", "grow.rate"]),
    (
        Page::Course,
        0,
        &[
            "draw.size_at_death",
            "rotation_at_death",
            "orbit.radius",
            "orbit.radius_at_death",
            "orbit.angle",
            "orbit.speed",
        ],
    ),
];

/// The first draw of the key at `path` in its layer. Any key but those above takes a hash of its
/// path, so a new one needs nothing here.
pub fn of(path: &str) -> Slot {
    let shared = SHARED.iter().find_map(|&(page, first, keys)| {
        Some(Slot::on(page, first + keys.iter().position(|&key| key == path)? as u8))
    });
    shared.or_else(|| of_channel(path)).unwrap_or_else(|| Slot::hashed(xxh3_64(path.as_bytes())))
}

fn of_channel(path: &str) -> Option<Slot> {
    let (first, channel) = match path.strip_prefix("draw.color_at_death") {
        Some("") => return Some(Slot::on(Page::Channels, 4)),
        Some(channel) => (4, channel),
        None => (0, path.strip_prefix("draw.color")?),
    };
    let word = [".red", ".green", ".blue", ".alpha"].iter().position(|&name| name == channel)?;
    Some(Slot::on(Page::Channels, first + word as u8))
}
