//! A font's glyph as an outline or as coloured art, in the font's units with y upward.

use super::{Font, colr};
use crate::base::{
    drawing::{Node, Paint, Path, PathBuilder, Rect, Transform},
    picture,
};
use harfrust::{GlyphId, Tag};
use read_fonts::{
    TableProvider,
    model::glyph::{
        GlyphSourceOrder,
        bitmap::{BitmapGlyph, Origin, Pixels},
        outline::{DrawMemory, DrawOptions, PathElement},
    },
};
use std::sync::Arc;

const MOST_PIXELS: u64 = 1024 * 1024;

pub enum Art {
    Blank,
    Outline(Path),
    Color(Node),
}

impl Font {
    /// An error says what is wrong with the font.
    pub(super) fn art(&self, glyph: GlyphId) -> Result<Art, String> {
        if let Some(node) = colr::paint(self, glyph)? {
            return Ok(Art::Color(node));
        }
        let strikes = self.0.bitmap_strikes_with(GlyphSourceOrder::COLOR_BITMAPS);
        if let Some(bitmap) = strikes.select_bitmap(glyph, None) {
            return Ok(self.bitmap(&bitmap)?.map_or(Art::Blank, Art::Color));
        }
        if self.0.outline_glyphs().is_empty() && !self.has_color() {
            return Err("it has no outlines or colour pictures that can be read".into());
        }
        Ok(self.outline(glyph)?.map_or(Art::Blank, Art::Outline))
    }

    /// Whether its colours are SVG documents, which are not read.
    pub(super) fn has_svg(&self) -> bool {
        !self.has_color() && self.0.tables().data_for_tag(Tag::new(b"SVG ")).is_some()
    }

    pub(super) fn outline(&self, glyph: GlyphId) -> Result<Option<Path>, String> {
        // Variable composites are turned with the platform's maths, so they are left out.
        let outlines = self.0.outline_glyphs_with(GlyphSourceOrder::BASE_OUTLINES);
        let Some(outline) = outlines.get(glyph) else { return Ok(None) };
        let mut elements: Vec<PathElement> = Vec::new();
        let drawn = outline.draw(&DrawOptions::new(), DrawMemory::Scratch, &mut elements);
        drawn.map_err(|cause| format!("its glyph {} is damaged: {cause}", glyph.to_u32()))?;
        let mut path = PathBuilder::new();
        for element in elements {
            match element {
                PathElement::MoveTo { x, y } => path.move_to(x, y),
                PathElement::LineTo { x, y } => path.line_to(x, y),
                PathElement::QuadTo { cx0, cy0, x, y } => path.quad_to(cx0, cy0, x, y),
                PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                    path.cubic_to(cx0, cy0, cx1, cy1, x, y);
                }
                PathElement::Close => path.close(),
            }
        }
        Ok(path.finish())
    }

    fn bitmap(&self, bitmap: &BitmapGlyph) -> Result<Option<Node>, String> {
        let Pixels::Png(bytes) = bitmap.pixels() else {
            return Err("its pictures are not PNGs; other kinds are not supported".into());
        };
        let frame = picture::decode(bytes, "one of its pictures".as_ref(), MOST_PIXELS);
        let frame = Arc::new(frame.map_err(|error| error.to_string())?);
        let [width, height] = [frame.width, frame.height].map(|side| side as f32);
        let rise = if bitmap.origin() == Origin::TopLeft { 0.0 } else { height };
        let [x, y] = [bitmap.ppem_x(), bitmap.ppem_y()]
            .map(|pixels| f32::from(self.0.units_per_em()) / f32::from(pixels.max(1)));
        let placed =
            Transform::from_translate(bitmap.x_bearing() as f32, bitmap.y_bearing() as f32)
                .pre_scale(x, y)
                .pre_translate(
                    bitmap.inner_x_bearing() as f32,
                    bitmap.inner_y_bearing() as f32 + rise,
                )
                .pre_scale(1.0, -1.0);
        let paint = Paint::Picture { frame, transform: Transform::identity(), is_smooth: true };
        let rect = Rect::from_xywh(0.0, 0.0, width, height);
        Ok(rect.and_then(|rect| Node::rectangle(rect, paint).moved(placed)))
    }
}
