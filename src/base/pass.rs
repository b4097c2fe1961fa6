//! The pictures that can be made of one frame, and how those that hold numbers are to be read.

use serde::Serialize;

const SIX_WAY: &str = "six-way";
const ALL: &str = "all";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Pass {
    Color,
    Emission,
    Normal,
    Motion,
    Depth,
    Id,
    /// Lit from the right, the top and the back, with the opacity.
    SixWayA,
    /// Lit from the left, the bottom and the front, with the emission.
    SixWayB,
}

impl Pass {
    pub const ALL: [Self; 8] = [
        Self::Color,
        Self::Emission,
        Self::Normal,
        Self::Motion,
        Self::Depth,
        Self::Id,
        Self::SixWayA,
        Self::SixWayB,
    ];

    /// As flags, the names of files and JSON have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Color => "color",
            Self::Emission => "emission",
            Self::Normal => "normal",
            Self::Motion => "motion",
            Self::Depth => "depth",
            Self::Id => "id",
            Self::SixWayA => "six-way-a",
            Self::SixWayB => "six-way-b",
        }
    }

    /// Those that a user may give: its own for each pass, and two for several.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.map(Self::name).into_iter().chain([SIX_WAY, ALL])
    }

    pub fn named(name: &str) -> Vec<Self> {
        let is_named = |pass: &Self| {
            name == pass.name() || name == ALL || (name == SIX_WAY && pass.is_six_way())
        };
        Self::ALL.into_iter().filter(is_named).collect()
    }

    /// Whether its channels are numbers, which must reach the file exactly.
    pub fn is_data(self) -> bool {
        !matches!(self, Self::Color | Self::Emission)
    }

    pub fn is_six_way(self) -> bool {
        matches!(self, Self::SixWayA | Self::SixWayB)
    }

    pub fn has_green(self) -> bool {
        matches!(self, Self::Normal | Self::Motion)
    }
}

/// The way that a normal or a motion points where its green is high.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Green {
    #[default]
    Up,
    Down,
}

impl Green {
    /// Of something whose y grows downward.
    pub fn of(self, y: f32) -> f32 {
        if self == Self::Up { -y } else { y }
    }
}

/// What the levels of a run's passes stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Coding {
    pub green: Green,
    /// The pixels a frame at levels 0 and 255, before any upscaling.
    pub motion: Option<f32>,
    /// The depths at levels 0 and 255.
    pub depth: Option<[f32; 2]>,
}
