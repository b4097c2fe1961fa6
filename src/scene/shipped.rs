//! The scenes and images that are embedded in the program.

use super::Source;

pub struct Shipped {
    pub name: &'static str,
    /// The heading that it is listed under.
    pub kind: &'static str,
    pub text: &'static str,
}

macro_rules! embed {
    (scenes: $($kind:literal: [$($name:literal,)*],)*; images: $($image:literal),* $(,)?) => {
        pub const SCENES: &[Shipped] = &[$($(Shipped {
            name: $name,
            kind: $kind,
            text: include_str!(concat!("../../scenes/", $name, ".toml")),
        },)*)*];

        const IMAGES: &[(&str, &[u8])] = &[$(($image, include_bytes!(concat!("../../scenes/", $image)))),*];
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
    images:
        "sprites/brick.png", "sprites/ember.png", "sprites/logo.png", "sprites/puff.png",
        "sprites/star.png",
}

impl Shipped {
    /// The comment on its first line.
    pub fn description(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// The scene, holding the images that it names.
    pub fn source(&self) -> Source {
        let mut source = Source::from_text(self.name, self.text);
        let used = IMAGES.iter().filter(|(name, _)| self.text.contains(name));
        source.assets.held = used.map(|&(name, bytes)| (name.into(), bytes.into())).collect();
        source
    }
}
