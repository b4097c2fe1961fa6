//! Areas that are the opaque pixels of an image, a text or a path.

use super::{
    area::AreaShape,
    context::{Context, Image},
    document::{Checked, Node},
    figure::Outline,
    kind::Key,
    read::{Keys, Table},
    setting::PerBirth,
    text::Text,
};
use crate::base::{
    drawing::{Drawing, Silhouette},
    memory::Exhausted,
};

table! {
    /// An image's opaque pixels.
    pub struct ImageArea {
        /// Births fall on pixels whose alpha is at least a half.
        image: Image,
        /// The width that it is scaled to. The default is its own.
        size: Option<PerBirth<f32>> [0, BIG],
        /// Multiplies each particle's colour by that of the pixel that it is born on.
        tint: bool = "true",
        ..ink: Silhouette,
    }
    check check
}

impl ImageArea {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        Ok(Self { ink: vetted(ink_of_image(&self.image), node, "image")?, ..self })
    }
}

table! {
    /// A text's ink.
    pub struct TextArea {
        /// The width that it is scaled to. The default is its own.
        size: Option<PerBirth<f32>> [0, BIG],
        /// Multiplies each particle's colour by that of the pixel that it is born on.
        tint: bool = "true",
        ..text: Text,
        ..ink: Silhouette,
    }
    check check
}

impl TextArea {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        Ok(Self { ink: vetted(ink_of_text(&self.text), node, "text")?, ..self })
    }
}

table! {
    /// What a path covers.
    pub struct PathArea {
        /// The width that it is scaled to. The default is its own.
        size: Option<PerBirth<f32>> [0, BIG],
        ..outline: Outline,
        ..ink: Silhouette,
    }
    check check
}

impl PathArea {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        Ok(Self { ink: vetted(ink_of_path(&self.outline), node, "path")?, ..self })
    }
}

/// It has no keys. Its table's `check` fills it in.
impl Keys for Silhouette {
    fn take(_: &mut Table, _: &mut Context) -> Checked<Self> {
        Ok(Self { pixels: Default::default(), corner: [0.0; 2], step: 1.0 })
    }

    fn keys() -> Vec<Key> {
        Vec::new()
    }
}

/// Fine enough that no steps show when the drawing spans a large canvas.
fn density(drawing: &Drawing) -> f32 {
    1024.0 / drawing.frame.width().max(drawing.frame.height())
}

pub(super) fn ink_of_image(image: &Image) -> Result<Silhouette, Exhausted> {
    image.silhouette(image.drawing().map_or(1.0, |it| density(it)))
}

pub(super) fn ink_of_text(Text { whole }: &Text) -> Result<Silhouette, Exhausted> {
    whole.silhouette(density(&whole.drawing).max(2.0))
}

pub(super) fn ink_of_path(Outline { figure }: &Outline) -> Result<Silhouette, Exhausted> {
    figure.silhouette(density(&figure.drawing))
}

fn vetted(ink: Result<Silhouette, Exhausted>, table: &Node, key: &str) -> Checked<Silhouette> {
    let why = match ink {
        Ok(ink) if ink.opaque_pixels().next().is_some() => return Ok(ink),
        Ok(_) => format!("this {key} has no opaque pixels for particles to be born on"),
        Err(exhausted) => exhausted.error("this area", "use fewer such areas").to_string(),
    };
    table.nearest(key).at.mistake(why)
}

/// What those areas have in common.
pub struct Stencil<'a> {
    pub ink: &'a Silhouette,
    /// The width at which the ink is to scale, which is the default of `size`.
    pub width: f32,
    pub size: Option<&'a PerBirth<f32>>,
    pub tint: bool,
}

impl AreaShape {
    pub fn stencil(&self) -> Option<Stencil<'_>> {
        let (ink, width, size, tint) = match self {
            Self::Image(area) => (&area.ink, area.image.width(), &area.size, area.tint),
            Self::Text(area) => (&area.ink, area.text.whole.width, &area.size, area.tint),
            Self::Path(area) => (&area.ink, area.outline.figure.width, &area.size, false),
            _ => return None,
        };
        Some(Stencil { ink, width, size: size.as_ref(), tint })
    }
}
