//! The scenes and images that are embedded in the program.

use super::Source;

pub struct Shipped {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! embed {
    (scenes: $($name:literal),*; images: $($image:literal),* $(,)?) => {
        pub const SCENES: &[Shipped] = &[$(
            Shipped { name: $name, text: include_str!(concat!("../../scenes/", $name, ".toml")) }
        ),*];

        const IMAGES: &[(&str, &[u8])] = &[$(($image, include_bytes!(concat!("../../scenes/", $image)))),*];
    };
}

embed! {
    scenes:
        "beam", "confetti", "drizzle", "explosion", "fire", "fireworks", "flame", "fluid",
        "fountain", "galaxy", "lightning", "logo", "lorenz", "magic", "pixelboom", "platformer",
        "pointer", "puff", "rain", "replicator", "slime", "smoke", "snow";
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
