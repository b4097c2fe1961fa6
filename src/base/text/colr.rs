//! A glyph of a font's COLR table, version 0 or 1, as a drawing's nodes.
//!
//! The table is walked here because the font reader's own walk turns with the platform's sine. The
//! paints of a variable font keep their default values.

use super::Font;
use crate::base::drawing::{
    Color, Fill, Geometry, Gradient, Layer, Mode, Node, Paint, Rect, Spread, Transform, WHITE,
};
use harfrust::GlyphId;
use read_fonts::{
    ReadError, TableProvider,
    tables::colr::{self, ClipBox, Colr, CompositeMode, Extend},
    types::{F2Dot14, FWord},
};
use std::f32::consts::PI;
use usvg::BlendMode;

/// Of one glyph. Noto's busiest flags have a few thousand paints.
const MOST_PAINTS: u32 = 20_000;
const MOST_LEVELS: u32 = 64;

struct Damaged;

impl From<ReadError> for Damaged {
    fn from(_: ReadError) -> Self {
        Self
    }
}

struct Walk<'a> {
    font: &'a Font,
    table: Colr<'a>,
    paints: u32,
}

/// A paint that has no shape yet, or one that has.
enum Painted {
    Flood(Paint),
    Node(Option<Node>),
}

/// `None` unless the table has the glyph, and it shows.
pub fn paint(font: &Font, glyph: GlyphId) -> Result<Option<Node>, String> {
    let Ok(table) = font.0.tables().colr() else { return Ok(None) };
    Walk { font, table, paints: 0 }.glyph(glyph, 0).map_err(|Damaged| {
        let glyph = glyph.to_u32();
        format!("its glyph {glyph} is damaged, or passes the limit of {MOST_PAINTS} paints")
    })
}

fn units(length: FWord) -> f32 {
    length.to_i16().into()
}

/// Matches a kind of record and its variable twin, whose fields have the same names.
macro_rules! twins {
    ($value:expr, $it:ident, $kind:ty: $($($variant:ident)|+ => $then:expr,)* _ => $rest:expr) => {{
        type Kind<'a> = $kind;
        match $value {
            $($(Kind::$variant($it) => $then,)+)*
            #[allow(unreachable_patterns, reason = "some kinds have no others")]
            _ => $rest,
        }
    }};
}

impl<'a> Walk<'a> {
    fn glyph(&mut self, glyph: GlyphId, level: u32) -> Result<Option<Node>, Damaged> {
        let Some((paint, _)) = self.table.v1_base_glyph(glyph) else {
            let mut nodes = Vec::new();
            for layer in self.table.v0_base_glyph(glyph).unwrap_or_default() {
                let (shape, color) = self.table.v0_layer(layer).ok_or(Damaged)?;
                let paint = Painted::Flood(Paint::Solid(self.color(color, F2Dot14::ONE)));
                nodes.extend(self.shaped(shape.into(), paint)?);
            }
            return Ok(Node::group(Transform::identity(), nodes));
        };
        let node = self.node(&paint, level)?;
        let clip = self.table.v1_clip_box(glyph).and_then(|clip| {
            let [left, low, right, high] = twins!(clip, it, ClipBox<'a>:
                Format1 | Format2 => [it.x_min(), it.y_min(), it.x_max(), it.y_max()].map(units),
                _ => return None);
            Rect::from_ltrb(left, low, right, high)
        });
        Ok(match clip {
            Some(clip) => {
                node.and_then(|node| node.clipped(Node::rectangle(clip, Paint::Solid(WHITE))))
            }
            // Its layers blend with each other only.
            None => Layer::of(node).node(),
        })
    }

    /// The text's own colour is white, which a particle then tints.
    fn color(&self, index: u16, alpha: F2Dot14) -> Color {
        let palette = self.font.0.palettes().get(0);
        let record = palette.and_then(|palette| palette.colors().get(usize::from(index)));
        let levels = record.map_or([255; 4], |it| [it.red(), it.green(), it.blue(), it.alpha()]);
        let [r, g, b, a] = levels.map(|level| f32::from(level) / 255.0);
        [r, g, b, a * alpha.to_f32().clamp(0.0, 1.0)]
    }

    fn count(&mut self, paints: usize) -> Result<(), Damaged> {
        self.paints += paints as u32;
        if self.paints > MOST_PAINTS { Err(Damaged) } else { Ok(()) }
    }

    fn shaped(&mut self, glyph: GlyphId, painted: Painted) -> Result<Option<Node>, Damaged> {
        let Some(path) = self.font.outline(glyph).map_err(|_| Damaged)? else { return Ok(None) };
        self.count(1 + path.len() / 64)?;
        Ok(match painted {
            Painted::Flood(paint) => Some(Fill::new(path, paint).into()),
            Painted::Node(node) => {
                node.and_then(|node| node.clipped(Fill::new(path, Paint::Solid(WHITE)).into()))
            }
        })
    }

    fn node(&mut self, paint: &colr::Paint<'a>, level: u32) -> Result<Option<Node>, Damaged> {
        let reach = 4.0 * f32::from(self.font.0.units_per_em());
        Ok(match self.paint(paint, level)? {
            Painted::Node(node) => node,
            Painted::Flood(paint) => {
                Rect::from_ltrb(-reach, -reach, reach, reach).map(|all| Node::rectangle(all, paint))
            }
        })
    }

    fn paint(&mut self, paint: &colr::Paint<'a>, level: u32) -> Result<Painted, Damaged> {
        self.count(if level > MOST_LEVELS { MOST_PAINTS as usize } else { 1 })?;
        let level = level + 1;
        if let Some(flood) = self.flood(paint)? {
            return Ok(Painted::Flood(flood));
        }
        if let Some((outer, inner)) = transformed(paint)? {
            return Ok(match self.paint(&inner, level)? {
                Painted::Flood(Paint::Gradient { gradient, transform }) => {
                    let transform = outer.pre_concat(transform);
                    Painted::Flood(Paint::Gradient { gradient, transform })
                }
                Painted::Node(node) => Painted::Node(node.and_then(|node| node.moved(outer))),
                solid => solid,
            });
        }
        Ok(Painted::Node(match paint {
            colr::Paint::ColrLayers(it) => {
                let mut nodes = Vec::new();
                for layer in (it.first_layer_index() as usize..).take(it.num_layers().into()) {
                    let (layer, _) = self.table.v1_layer(layer).ok_or(Damaged)?;
                    nodes.extend(self.node(&layer, level)?);
                }
                Node::group(Transform::identity(), nodes)
            }
            colr::Paint::Glyph(it) => {
                let painted = self.paint(&it.paint()?, level)?;
                self.shaped(it.glyph_id().into(), painted)?
            }
            colr::Paint::ColrGlyph(it) => self.glyph(it.glyph_id().into(), level)?,
            colr::Paint::Composite(it) => {
                let back = self.node(&it.backdrop_paint()?, level)?;
                composite(self.node(&it.source_paint()?, level)?, back, it.composite_mode())
            }
            _ => return Err(Damaged),
        }))
    }

    fn flood(&mut self, paint: &colr::Paint<'a>) -> Result<Option<Paint>, Damaged> {
        macro_rules! along {
            ($it:ident, $geometry:expr) => {{
                let line = $it.color_line()?;
                let stops = line.color_stops().iter().map(|stop| {
                    (stop.stop_offset().to_f32(), self.color(stop.palette_index(), stop.alpha()))
                });
                ($geometry, line.extend(), Vec::from_iter(stops))
            }};
        }
        let (geometry, extend, mut stops) = twins!(paint, it, colr::Paint<'a>:
            Solid | VarSolid => {
                return Ok(Some(Paint::Solid(self.color(it.palette_index(), it.alpha()))));
            },
            LinearGradient | VarLinearGradient => {
                along!(it, linear([it.x0(), it.y0(), it.x1(), it.y1(), it.x2(), it.y2()].map(units)))
            },
            RadialGradient | VarRadialGradient => along!(it, Geometry::Radial([
                [units(it.x0()), units(it.y0()), it.radius0().to_u16().into()],
                [units(it.x1()), units(it.y1()), it.radius1().to_u16().into()],
            ])),
            SweepGradient | VarSweepGradient => along!(it, Geometry::Sweep {
                centre: [it.center_x(), it.center_y()].map(units),
                turns: [it.start_angle(), it.end_angle()].map(|at| (at.to_f32() + 1.0) / 2.0),
            }),
            _ => return Ok(None));
        self.count(stops.len() / 8)?;
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (Some(first), Some(last)) = (stops.first(), stops.last()) else {
            return Ok(Some(Paint::Solid([0.0; 4])));
        };
        let spread = match extend {
            Extend::Repeat => Spread::Repeat,
            Extend::Reflect => Spread::Reflect,
            _ => Spread::Pad,
        };
        let span = [first.0, last.0];
        let gradient = Gradient { geometry, stops, span, spread, mixes_premultiplied: true };
        Ok(Some(Paint::Gradient { gradient, transform: Transform::identity() }))
    }
}

/// Its colours are the same along the way from the first point to the third.
fn linear([x0, y0, x1, y1, x2, y2]: [f32; 6]) -> Geometry {
    let (across, up) = (y2 - y0, x0 - x2);
    let share = ((x1 - x0) * across + (y1 - y0) * up) / (across * across + up * up);
    let end = if share.is_finite() { [x0 + across * share, y0 + up * share] } else { [x1, y1] };
    Geometry::Linear([[x0, y0], end])
}

fn transformed<'a>(
    paint: &colr::Paint<'a>,
) -> Result<Option<(Transform, colr::Paint<'a>)>, Damaged> {
    let scale = |x: F2Dot14, y: F2Dot14| Transform::from_scale(x.to_f32(), y.to_f32());
    let rotate = |angle: F2Dot14| {
        let (sin, cos) = libm::sincosf(angle.to_f32() * PI);
        Transform::from_row(cos, sin, -sin, cos, 0.0, 0.0)
    };
    let skew = |x: F2Dot14, y: F2Dot14| {
        Transform::from_skew(-libm::tanf(x.to_f32() * PI), libm::tanf(y.to_f32() * PI))
    };
    macro_rules! about {
        ($it:ident, $transform:expr) => {{
            let (x, y) = (units($it.center_x()), units($it.center_y()));
            ($transform.pre_translate(-x, -y).post_translate(x, y), $it.paint())
        }};
    }
    let (transform, inner) = twins!(paint, it, colr::Paint<'a>:
        Transform | VarTransform => {
            let m = it.transform()?;
            let [a, b, c, d, e, f] =
                [m.xx(), m.yx(), m.xy(), m.yy(), m.dx(), m.dy()].map(|part| part.to_f32());
            (Transform::from_row(a, b, c, d, e, f), it.paint())
        },
        Translate | VarTranslate => {
            (Transform::from_translate(units(it.dx()), units(it.dy())), it.paint())
        },
        Scale | VarScale => (scale(it.scale_x(), it.scale_y()), it.paint()),
        ScaleAroundCenter | VarScaleAroundCenter => about!(it, scale(it.scale_x(), it.scale_y())),
        ScaleUniform | VarScaleUniform => (scale(it.scale(), it.scale()), it.paint()),
        ScaleUniformAroundCenter | VarScaleUniformAroundCenter => {
            about!(it, scale(it.scale(), it.scale()))
        },
        Rotate | VarRotate => (rotate(it.angle()), it.paint()),
        RotateAroundCenter | VarRotateAroundCenter => about!(it, rotate(it.angle())),
        Skew | VarSkew => (skew(it.x_skew_angle(), it.y_skew_angle()), it.paint()),
        SkewAroundCenter | VarSkewAroundCenter => {
            about!(it, skew(it.x_skew_angle(), it.y_skew_angle()))
        },
        _ => return Ok(None));
    Ok(Some((transform, inner?)))
}

fn composite(front: Option<Node>, back: Option<Node>, mode: CompositeMode) -> Option<Node> {
    use CompositeMode::*;
    macro_rules! blends {
        ($($theirs:ident $ours:ident),*) => {
            match mode {
                $($theirs => Mode::Blend(BlendMode::$ours),)*
                SrcOver | DestOver => Mode::OVER,
                SrcIn | DestIn => Mode::IN,
                SrcOut | DestOut => Mode::OUT,
                SrcAtop | DestAtop => Mode::ATOP,
                Xor => Mode::XOR,
                Plus => Mode::PLUS,
                Src => return front,
                Dest => return back,
                _ => return None,
            }
        };
    }
    let mixing = blends!(Screen Screen, Overlay Overlay, Darken Darken, Lighten Lighten,
        ColorDodge ColorDodge, ColorBurn ColorBurn, HardLight HardLight, SoftLight SoftLight,
        Difference Difference, Exclusion Exclusion, Multiply Multiply, HslHue Hue,
        HslSaturation Saturation, HslColor Color, HslLuminosity Luminosity);
    let is_swapped = matches!(mode, DestOver | DestIn | DestOut | DestAtop);
    let (front, back) = if is_swapped { (back, front) } else { (front, back) };
    let Some(front) = (Layer { mode: mixing, ..Layer::of(front) }).node() else {
        return back.filter(|_| ![Mode::IN, Mode::OUT].contains(&mixing));
    };
    Layer::of(Node::group(Transform::identity(), back.into_iter().chain([front]).collect())).node()
}
