//! The scenes that are embedded in the program, and the files that they name.

use super::Source;

pub struct Shipped {
    pub name: &'static str,
    /// The heading that it is listed under.
    pub kind: &'static str,
    pub text: &'static str,
}

macro_rules! embed {
    (scenes: $($kind:literal: [$($name:literal,)*],)*; files: $($file:literal),* $(,)?) => {
        pub const SCENES: &[Shipped] = &[$($(Shipped {
            name: $name,
            kind: $kind,
            text: include_str!(concat!("../../scenes/", $name, ".toml")),
        },)*)*];

        const FILES: &[(&str, &[u8])] = &[$(($file, include_bytes!(concat!("../../scenes/", $file)))),*];
    };
}

embed! {
    scenes:
        "Effects": [
            "confetti",
            "explosion",
            "fire",
            "fireworks",
            "galaxy",
            "logo",
            "lorenz",
            "magic",
            "rain",
            "smoke",
            "snow",
        ],
        "Drawn-looking effects": [
            "flame",
            "heal",
            "muzzle",
            "pixelboom",
            "portal",
            "puff",
            "shockwave",
            "slash",
            "slime",
            "title",
        ],
        "Banners, cards and nested scenes": [
            "banner",
            "card",
            "coins",
            "combo",
        ],
        "Fire and smoke with volume": [
            "blast",
            "bonfire",
            "burning",
            "flamethrower",
            "plume",
        ],
        "Particles that act on each other": [
            "ballpit",
            "collision",
            "hourglass",
            "plexus",
            "pour",
            "splash",
            "starlings",
        ],
        "Classic systems": [
            "beam",
            "drizzle",
            "fluid",
            "fountain",
            "lightning",
            "platformer",
            "pointer",
            "replicator",
        ],
    ;
    files:
        "sprites/brick.png", "sprites/ember.png", "sprites/logo.png", "sprites/puff.png",
        "sprites/star.png", "parts/hit.toml",
}

impl Shipped {
    /// The comment on its first line.
    pub fn description(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// The scene, holding the files that it names.
    pub fn source(&self) -> Source {
        let mut source = Source::from_text(self.name, self.text);
        let used = FILES.iter().filter(|(name, _)| self.text.contains(name));
        source.assets.held = used.map(|&(name, bytes)| (name.into(), bytes.into())).collect();
        source
    }
}
