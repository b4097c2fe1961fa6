//! One face of a font file.

use harfrust::{GlyphId, Tag};
use read_fonts::{
    model::{self, Blob, glyph::GlyphSourceOrder},
    types::NameId,
};
use std::fmt;

/// Faces that are looked at in one file, and that an error lists.
const MOST_FACES: usize = 256;
const MOST_LISTED: usize = 40;

/// Clones share the file.
#[derive(Clone)]
pub struct Font(pub(super) model::Font);

impl Font {
    /// Noto Sans Bold, for Latin, Greek and Cyrillic.
    pub fn embedded() -> Self {
        Self(model::Font::new(notosans::BOLD_TTF, 0).expect("the embedded font is sound"))
    }

    /// The file's first face, at the regular weight if it is variable. An error gives the fix.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let why = match bytes {
            [b'w', b'O', b'F', b'F' | b'2', ..] => {
                "this is a web font (WOFF); use the .ttf or .otf file that it was made from"
            }
            _ if bytes.starts_with(b"version https://git-lfs") => {
                "this is a Git LFS pointer, not a font; run `git lfs pull`"
            }
            _ => match model::Font::new(Blob::from(bytes.to_vec()), 0) {
                Some(font) if font.units_per_em() > 0 && font.charmap().has_unicode() => {
                    return Ok(Self::regular(&font));
                }
                Some(_) => "this font is damaged, or has no map of Unicode characters",
                None => "this is not a TrueType or OpenType font (.ttf, .otf, .ttc or .otc)",
            },
        };
        Err(why.into())
    }

    /// Many variable fonts are at their thinnest by default.
    fn regular(font: &model::Font) -> Self {
        Self(font.instance_builder().variations([(Tag::new(b"wght"), 400.0)]).build())
    }

    /// Another face of its file: a font of a collection, or a named instance of a variable font.
    pub fn face(&self, wanted: &str) -> Result<Self, String> {
        let name = |font: &model::Font, id| {
            Some(font.names().get(id)?.english_or_first()?.name().to_string())
        };
        let mut faces = Vec::new();
        let fonts = (0..).map_while(|index| model::Font::new(self.0.source().clone(), index));
        for font in fonts.take(MOST_FACES).filter(|font| font.units_per_em() > 0) {
            for instance in font.named_instances().iter().take(MOST_FACES) {
                let varied = font.instance_builder().named_instance(instance.index()).build();
                faces.extend(name(&font, instance.subfamily_name()).zip(Some(Self(varied))));
            }
            faces.extend(name(&font, NameId::FULL_NAME).zip(Some(Self::regular(&font))));
        }
        match faces.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)) {
            Some((_, face)) => Ok(face.clone()),
            None => {
                let names = faces.iter().take(MOST_LISTED).map(|(name, _)| format!("{name:?}"));
                Err(format!(
                    "this file has no such face; it has {}",
                    Vec::from_iter(names).join(", ")
                ))
            }
        }
    }

    pub fn has(&self, character: char) -> bool {
        self.0.charmap().map_unicode(character).is_some_and(|glyph| glyph != GlyphId::NOTDEF)
    }

    pub(super) fn has_color(&self) -> bool {
        !self.0.color_glyphs().is_empty()
            || !self.0.bitmap_strikes_with(GlyphSourceOrder::COLOR_BITMAPS).is_empty()
    }

    /// Ems to one of its units.
    pub(super) fn unit(&self) -> f64 {
        1.0 / f64::from(self.0.units_per_em())
    }

    /// In ems: how far a line reaches above its baseline and below it, and the gap to the next.
    pub(super) fn line(&self) -> [f64; 3] {
        let own = self.0.metrics().h_line().map(|line| {
            [line.ascender.to_f32(), -line.descender.to_f32(), line.line_gap.to_f32().max(0.0)]
        });
        let own = own.filter(|[above, below, _]| above + below > 0.0);
        own.map_or([0.8, 0.2, 0.0], |own| own.map(|length| f64::from(length) * self.unit()))
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({} glyphs)", self.0.num_glyphs())
    }
}
