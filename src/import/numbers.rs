//! Numbers, ranges and colours, written as a person would write them in a scene.

use std::fmt;

/// The largest number that is taken from an effect file. Sums and products of a few stay within
/// what a scene may hold.
pub const LARGEST: f64 = 500_000.0;

/// Six digits: all that editors mean, without the noise of their single-precision floats.
fn rounded(value: f64) -> f64 {
    if value.abs() < 1e-9 { 0.0 } else { format!("{value:.5e}").parse().unwrap_or(0.0) }
}

pub fn number(value: f64) -> String {
    rounded(value).to_string()
}

pub fn point([x, y]: [f64; 2]) -> String {
    list([number(x), number(y)])
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// Any text as a TOML string.
pub fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

/// Channels from 0 to 1 as a CSS colour.
pub fn color(channels: [f64; 4]) -> String {
    let [r, g, b, a] = channels.map(|level| (level * 255.0).round() as u8);
    let alpha = if a == 255 { String::new() } else { format!("{a:02x}") };
    format!("\"#{r:02x}{g:02x}{b:02x}{alpha}\"")
}

/// A uniform draw, perhaps cut off at its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub min: f64,
    pub max: f64,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

impl Span {
    pub const FULL_TURN: Self = Self { min: 0.0, max: 360.0, at_least: None, at_most: None };

    /// The ends may come in either order.
    pub fn between(a: f64, b: f64) -> Self {
        Self { min: rounded(a.min(b)), max: rounded(a.max(b)), ..Self::default() }
    }

    pub fn around(middle: f64, variance: f64) -> Self {
        Self::between(middle - variance, middle + variance)
    }

    pub fn exactly(value: f64) -> Self {
        Self::between(value, value)
    }

    pub fn constant(self) -> Option<f64> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn is_zero(self) -> bool {
        self.constant() == Some(0.0)
    }

    pub fn has_both_signs(self) -> bool {
        self.min < 0.0 && self.max > 0.0
    }

    /// The draw without its sign, as a scene's value.
    pub fn magnitude(self) -> String {
        const STEPS: u32 = 32;
        if !self.has_both_signs() || self.min == -self.max {
            let near = 0.0_f64.clamp(self.min, self.max).abs();
            return Self::between(near, self.max.max(-self.min)).to_string();
        }
        // Sizes near 0 come from both sides, which no range can say.
        let step = (self.max - self.min) / f64::from(STEPS);
        let sizes = (0..STEPS).map(|index| (self.min + step * (f64::from(index) + 0.5)).abs());
        format!("{{ one_of = {} }}", list(sizes.map(number)))
    }

    pub fn times(self, factor: f64) -> Self {
        Self::between(self.min * factor, self.max * factor)
    }

    pub fn plus(self, offset: f64) -> Self {
        Self::between(self.min + offset, self.max + offset)
    }

    pub fn at_least(self, least: f64) -> Self {
        match self.max <= least {
            true => Self::exactly(least),
            false => Self { at_least: (self.min < least).then_some(least), ..self },
        }
    }

    pub fn at_most(self, most: f64) -> Self {
        match self.min >= most {
            true => Self::exactly(most),
            false => Self { at_most: (self.max > most).then_some(most), ..self },
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(value) = self.constant() {
            return write!(f, "{value}");
        }
        write!(f, "{{ min = {}, max = {}", self.min, self.max)?;
        for (key, cut) in [("at_least", self.at_least), ("at_most", self.at_most)] {
            cut.map_or(Ok(()), |cut| write!(f, ", {key} = {cut}"))?;
        }
        f.write_str(" }")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editors_float_noise_is_not_written() {
        assert_eq!(number(f64::from(0.62_f32)), "0.62");
        assert_eq!(Span::around(2.0, -1.9).to_string(), "{ min = 0.1, max = 3.9 }");
    }

    #[test]
    fn a_cut_is_written_only_where_it_bites() {
        let span = Span::between(-1.0, 3.0);
        assert_eq!(
            span.at_least(0.0).at_most(5.0).to_string(),
            "{ min = -1, max = 3, at_least = 0 }"
        );
        assert_eq!(span.at_least(4.0).to_string(), "4");
    }
}
