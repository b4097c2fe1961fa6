//! The pictures that can be made of one frame, and how those that hold numbers are to be read.

use serde::Serialize;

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
