//! The names that some editors write in place of a setting's number.

pub struct Names {
    pub number: fn(&str) -> Option<f64>,
    /// Completes "it should be".
    pub wanted: &'static str,
}

impl Names {
    pub const NONE: Self = Self { number: |_| None, wanted: "a number, such as 1.5" };
    pub const BLEND_FACTORS: Self =
        Self { number: blend_factor, wanted: "a blend factor, such as 770 or SOURCE_ALPHA" };
    pub const MODES: Self = Self { number: mode, wanted: "0 or GRAVITY, or 1 or RADIAL" };
}

/// As Stage3D spells it (`SOURCE_ALPHA`, `sourceAlpha`) or as OpenGL does (`GL_SRC_ALPHA`, `0x302`).
fn blend_factor(name: &str) -> Option<f64> {
    let name = name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    let name = name.replace("source", "src").replace("destination", "dst");
    let code = match name.strip_prefix("gl").unwrap_or(&name) {
        "zero" => 0,
        "one" => 1,
        "srccolor" => 768,
        "oneminussrccolor" => 769,
        "srcalpha" => 770,
        "oneminussrcalpha" => 771,
        "dstalpha" => 772,
        "oneminusdstalpha" => 773,
        "dstcolor" => 774,
        "oneminusdstcolor" => 775,
        "srcalphasaturate" => 776,
        other => u16::from_str_radix(other.strip_prefix("0x")?, 16).ok()?,
    };
    Some(code.into())
}

fn mode(name: &str) -> Option<f64> {
    match name.to_ascii_lowercase().as_str() {
        "gravity" => Some(0.0),
        "radial" | "radius" => Some(1.0),
        _ => None,
    }
}
