//! A resolved SVG into a drawing's nodes.

use super::{Omissions, filters};
use crate::base::{
    drawing::{
        Color, Drawing, Fill, Geometry, Gradient, Layer, Mask, Node, Paint, Rect, Spread,
        Transform, WHITE, stroked,
    },
    limits, picture,
};
use std::sync::Arc;
use usvg::{ImageKind, ImageRendering};

/// Strokes are outlined finely enough for the whole drawing to be this many pixels across.
const FINEST: f32 = 4096.0;

type Converted = Result<Option<Node>, String>;

struct Converter<'a> {
    omissions: &'a mut Omissions,
    /// What is left of the limits.
    points: usize,
    pixels: u64,
    /// Within a clip path, where only the shapes count.
    is_clip: bool,
}

pub fn tree(tree: &usvg::Tree, omissions: &mut Omissions) -> Result<Drawing, String> {
    let [width, height] = [tree.size().width(), tree.size().height()];
    let frame = Rect::from_xywh(0.0, 0.0, width, height);
    let is_sane = |side: f32| (1e-3..=limits::NUMBER as f32).contains(&side);
    let Some(frame) = frame.filter(|_| is_sane(width) && is_sane(height)) else {
        let most = limits::NUMBER;
        return Err(format!("the SVG is {width}x{height}; the limits are 0.001 and {most} a side"));
    };
    let (points, pixels) = (limits::DRAWING_POINTS, limits::IMAGE_PIXELS);
    let mut converter = Converter { omissions, points, pixels, is_clip: false };
    Ok(Drawing { frame, root: converter.group(tree.root(), FINEST / width.max(height))? })
}

pub fn image_kind(bytes: Arc<Vec<u8>>) -> Option<ImageKind> {
    Some(match image::guess_format(&bytes).ok()? {
        image::ImageFormat::Png => ImageKind::PNG(bytes),
        image::ImageFormat::Jpeg => ImageKind::JPEG(bytes),
        image::ImageFormat::Gif => ImageKind::GIF(bytes),
        image::ImageFormat::WebP => ImageKind::WEBP(bytes),
        _ => return None,
    })
}

fn stretch(transform: Transform) -> f32 {
    let (x, y) = transform.get_scale();
    x.max(y)
}

/// Throughout, `density` is the finest pixels to a unit.
impl Converter<'_> {
    fn spend(&mut self, points: usize) -> Result<(), String> {
        self.points = self.points.checked_sub(points).ok_or_else(|| {
            let most = limits::DRAWING_POINTS;
            format!("the SVG passes the limit of {most} points; simplify it, or save it as a PNG")
        })?;
        Ok(())
    }

    fn group(&mut self, group: &usvg::Group, density: f32) -> Converted {
        self.spend(8)?;
        let (density, mut nodes) = (density * stretch(group.transform()), Vec::new());
        for child in group.children() {
            match child {
                usvg::Node::Group(group) => nodes.extend(self.group(group, density)?),
                usvg::Node::Path(path) if path.is_visible() => {
                    let mut both = [self.fill(path, density)?, self.stroke(path, density)?];
                    if path.paint_order() == usvg::PaintOrder::StrokeAndFill {
                        both.reverse();
                    }
                    nodes.extend(both.into_iter().flatten());
                }
                usvg::Node::Image(image) if image.is_visible() => nodes.extend(self.image(image)?),
                _ => {}
            }
        }
        if !group.should_isolate() {
            return Ok(Node::group(group.transform(), nodes));
        }
        let mut layer = Layer::of(Node::group(Transform::identity(), nodes));
        if !self.is_clip {
            (layer.opacity, layer.mode) = (group.opacity().get(), group.blend_mode().into());
            for filter in group.filters() {
                self.spend(100 * filter.nodes().len())?;
                layer.filters.extend(filters::filter(filter, self.omissions));
            }
        }
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            let was_clip = std::mem::replace(&mut self.is_clip, true);
            let shape = self.group(clip.root(), density * stretch(clip.transform()))?;
            self.is_clip = was_clip;
            let Some(node) = shape.and_then(|shape| shape.moved(clip.transform())) else {
                return Ok(None);
            };
            layer.masks.push(Mask { node, by_luminance: false });
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            let Some(node) = self.group(mask.root(), density)? else { return Ok(None) };
            let by_luminance = mask.kind() == usvg::MaskType::Luminance;
            layer.masks.push(Mask { node, by_luminance });
            let node = Node::rectangle(mask.rect().to_rect(), Paint::Solid(WHITE));
            layer.masks.push(Mask { node, by_luminance: false });
        }
        Ok(layer.node().and_then(|node| node.moved(group.transform())))
    }

    fn fill(&mut self, path: &usvg::Path, density: f32) -> Converted {
        let Some(fill) = path.fill() else { return Ok(None) };
        self.spend(path.data().points().len())?;
        Ok(Some(Node::from(Fill {
            path: path.data().clone(),
            is_even_odd: fill.rule() == usvg::FillRule::EvenOdd,
            is_smooth: path.rendering_mode().use_shape_antialiasing(),
            paint: self.paint(fill.paint(), density)?,
            opacity: if self.is_clip { 1.0 } else { fill.opacity().get() },
        })))
    }

    fn stroke(&mut self, path: &usvg::Path, density: f32) -> Converted {
        let Some(stroke) = path.stroke().filter(|_| !self.is_clip) else { return Ok(None) };
        // What the outline is likely to have, so that a vast one is refused before it is made.
        let points = path.data().points();
        let dashes = stroke.dasharray().map_or(0.0, |lengths| {
            let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            // The line that closes a contour is no longer than the rest of it.
            2.0 * length / lengths.iter().sum::<f32>() * lengths.len() as f32
        });
        let likely = points.len().saturating_add(dashes as usize).saturating_mul(4);
        self.spend(likely)?;
        let Some(outline) = stroked(path.data(), &stroke.to_tiny_skia(), density) else {
            return Ok(None);
        };
        self.spend(outline.points().len().saturating_sub(likely))?;
        Ok(Some(Node::from(Fill {
            is_smooth: path.rendering_mode().use_shape_antialiasing(),
            opacity: stroke.opacity().get(),
            ..Fill::new(outline, self.paint(stroke.paint(), density)?)
        })))
    }

    fn paint(&mut self, paint: &usvg::Paint, density: f32) -> Result<Paint, String> {
        let (base, geometry): (&usvg::BaseGradient, _) = match paint {
            _ if self.is_clip => return Ok(Paint::Solid(WHITE)),
            usvg::Paint::Color(solid) => return Ok(Paint::Solid(color(*solid, 1.0))),
            usvg::Paint::Pattern(pattern) => {
                let (rect, transform) = (pattern.rect(), pattern.transform());
                let root = self.group(pattern.root(), density * stretch(transform))?;
                let root =
                    root.and_then(|root| root.moved(Transform::from_translate(rect.x(), rect.y())));
                return Ok(Paint::Pattern {
                    tile: Drawing { frame: rect.to_rect(), root },
                    transform,
                });
            }
            usvg::Paint::LinearGradient(it) => {
                (it, Geometry::Linear([[it.x1(), it.y1()], [it.x2(), it.y2()]]))
            }
            usvg::Paint::RadialGradient(it) => {
                let circles = [[it.fx(), it.fy(), it.fr().get()], [it.cx(), it.cy(), it.r().get()]];
                (it, Geometry::Radial(circles))
            }
        };
        self.spend(base.stops().len())?;
        let stop = |at: &usvg::Stop| (at.offset().get(), color(at.color(), at.opacity().get()));
        let stops: Vec<_> = base.stops().iter().map(stop).collect();
        if stops.is_empty() {
            return Ok(Paint::Solid([0.0; 4]));
        }
        if base.color_interpolation() == usvg::ColorInterpolation::LinearRGB {
            self.omissions.insert("mixing its gradients in linearRGB (add stops instead)");
        }
        let spread = match base.spread_method() {
            usvg::SpreadMethod::Pad => Spread::Pad,
            usvg::SpreadMethod::Repeat => Spread::Repeat,
            usvg::SpreadMethod::Reflect => Spread::Reflect,
        };
        let gradient =
            Gradient { geometry, stops, span: [0.0, 1.0], spread, mixes_premultiplied: false };
        Ok(Paint::Gradient { gradient, transform: base.transform() })
    }

    fn image(&mut self, image: &usvg::Image) -> Converted {
        let (ImageKind::PNG(bytes)
        | ImageKind::JPEG(bytes)
        | ImageKind::GIF(bytes)
        | ImageKind::WEBP(bytes)) = image.kind()
        else {
            return Ok(None);
        };
        let frame = picture::decode(bytes, "an image in the SVG".as_ref(), self.pixels);
        let frame = Arc::new(frame.map_err(|error| error.to_string())?);
        self.pixels -= frame.pixels().len() as u64;
        let [width, height] = [image.size().width(), image.size().height()];
        let transform =
            Transform::from_scale(width / frame.width as f32, height / frame.height as f32);
        let is_smooth = matches!(
            image.rendering_mode(),
            ImageRendering::OptimizeQuality | ImageRendering::Smooth | ImageRendering::HighQuality
        );
        let paint = Paint::Picture { frame, transform, is_smooth };
        Ok(Rect::from_xywh(0.0, 0.0, width, height).map(|rect| Node::rectangle(rect, paint)))
    }
}

fn color(usvg::Color { red, green, blue }: usvg::Color, alpha: f32) -> Color {
    let [r, g, b] = [red, green, blue].map(|level| f32::from(level) / 255.0);
    [r, g, b, alpha]
}
