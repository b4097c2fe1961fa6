//! Colours as people write them, and the ways in which they are blended and brought to a screen.

/// A colour as CSS has it: sRGB-coded channels and straight alpha, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Srgba(pub [f32; 4]);

impl Srgba {
    /// Reads any CSS spelling of a colour.
    ///
    /// The parser uses the platform's maths for `lab()` and its kin. Rounding to 8 bits, as
    /// browsers do, keeps its last digits out of the pixels.
    pub fn parse(text: &str) -> Option<Self> {
        let color = csscolorparser::parse(text).ok()?;
        let [r, g, b, _] = color.to_rgba8().map(|level| f32::from(level) / 255.0);
        color.a.is_finite().then(|| Self([r, g, b, color.a.clamp(0.0, 1.0)]))
    }

    pub fn from_bytes(bytes: [u8; 4]) -> Self {
        Self(bytes.map(|level| f32::from(level) / 255.0))
    }

    pub fn to_bytes(self) -> [u8; 4] {
        self.0.map(|value| (value * 255.0 + 0.5) as u8)
    }
}

/// The numbers that blending works on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlendSpace {
    /// Proportional to light.
    #[default]
    Linear,
    /// sRGB-coded values, as browsers and most 2D engines blend.
    Srgb,
}

impl BlendSpace {
    /// An sRGB-coded channel in this space.
    pub fn channel(self, coded: f32) -> f32 {
        match self {
            Self::Linear => srgb_to_linear(coded),
            Self::Srgb => coded,
        }
    }

    /// The colour in this space, with its alpha still straight.
    pub fn color(self, Srgba([r, g, b, a]): Srgba) -> [f32; 4] {
        [self.channel(r), self.channel(g), self.channel(b), a]
    }
}

/// How a colour meets what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Normal,
    Add,
    Screen,
    Multiply,
    /// Takes its alpha's share of what is there away.
    Erase,
    /// Adds its alpha to every channel, which so counts how much lies on the pixel. No scene names it.
    Count,
    /// `source × premultiplied colour + destination × what is there`, as OpenGL has it, clamped.
    Factors {
        source: Factor,
        destination: Factor,
    },
}

impl Blend {
    /// Whether it multiplies by the colour that is behind.
    pub fn needs_backdrop(self) -> bool {
        let Self::Factors { source, destination } = self else { return self == Self::Multiply };
        [source, destination].iter().any(|factor| {
            matches!(factor, Factor::DestinationColor | Factor::OneMinusDestinationColor)
        })
    }
}

/// What a colour is multiplied by in a blend, as OpenGL has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationColor,
    OneMinusDestinationColor,
}

/// How light of any strength is brought into the range of a screen, channel by channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Clamp,
    /// `x / (1 + x)`.
    Reinhard,
    /// Narkowicz's fit to the ACES film curve.
    Aces,
}

pub fn srgb_to_linear(coded: f32) -> f32 {
    let coded = f64::from(coded);
    (if coded <= 0.04045 { coded / 12.92 } else { libm::pow((coded + 0.055) / 1.055, 2.4) }) as f32
}

pub fn linear_to_srgb(light: f32) -> f32 {
    let light = f64::from(light);
    (if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 })
        as f32
}

/// [`srgb_to_linear`] within 0.03%, for coded values up to 1, in a form that vectorises.
#[inline(always)]
pub fn srgb_to_linear_quickly(coded: f32) -> f32 {
    let base = (coded + 0.055) * (1.0 / 1.055);
    // base^2.4 is base² × √base^0.8, and a quartic fits that last power.
    let root = base.sqrt();
    let fit = 0.043_610_04
        + root * (1.264_582_2 + root * (-0.550_100_2 + root * (0.334_721_6 - root * 0.092_813_56)));
    let curved = if coded < 1.0 { base * base * fit } else { 1.0 };
    if coded <= 0.04045 { coded * (1.0 / 12.92) } else { curved }
}
