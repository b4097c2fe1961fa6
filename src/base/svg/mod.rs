//! An SVG file into a drawing. It reads no other file and no network, and runs nothing.
//!
//! `usvg` resolves the file. It works out arcs and rotations with the platform's maths, in `f64`,
//! and keeps them as `f32`, which hides a difference in the last bit. Markers it turns in `f32`, so
//! they are left out.

mod colors;
mod convert;
mod filters;
pub mod path;
mod screen;

use super::{drawing::Drawing, files, limits};
use crate::{Error, Frame, Result};
use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

const GZIP: &[u8] = &[0x1f, 0x8b];

/// What a file holds and a drawing cannot, each with its fix.
type Omissions = BTreeSet<&'static str>;

pub struct Svg {
    pub drawing: Drawing,
    /// Says what is left out, if anything.
    pub note: Option<String>,
}

impl Svg {
    /// At its own size, or smaller if a side would pass `longest`.
    pub fn still(&self, longest: u32) -> Result<Frame> {
        let frame = self.drawing.render(self.drawing.size_at(1.0, longest));
        frame.map_err(|exhausted| exhausted.error("this SVG", "make it smaller or simpler"))
    }
}

/// Whether a file is meant as an SVG, which may be compressed.
pub fn is_svg(bytes: &[u8], path: &Path) -> bool {
    let is_named = |name: &str| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(name));
    if bytes.starts_with(GZIP) {
        return is_named("svgz") || is_named("svg");
    }
    // A tag, a space, or a byte-order mark.
    if !matches!(bytes, [b'<' | b' ' | b'\t' | b'\r' | b'\n' | 0xef | 0xfe, ..] | [0xff, 0xfe, ..])
    {
        return false;
    }
    let (start, _) = files::decode_lossy(&bytes[..bytes.len().min(1 << 16)]);
    start.trim_start().starts_with('<') && (start.contains("<svg") || start.contains(":svg"))
}

pub fn read(bytes: &[u8], path: &Path) -> Result<Svg> {
    let bytes = match bytes.starts_with(GZIP) {
        true => Cow::Owned(files::read_bounded(flate2::read::GzDecoder::new(bytes), path)?),
        false => Cow::Borrowed(bytes),
    };
    // Another encoding spoils only titles and comments.
    let (text, _) = files::decode_lossy(&bytes);
    let (mut omissions, name) = (Omissions::new(), path.display());
    let drawing = parse(&colors::written_out(text.trim_start()), &mut omissions);
    let drawing = drawing.map_err(|why| Error::input(format!("{name}: {why}")))?;
    let list = Vec::from_iter(omissions).join("; ");
    let note = match (list.is_empty(), &drawing.root) {
        (false, _) => Some(format!("{name} is drawn without {list}")),
        (true, None) => Some(format!(
            "{name} draws nothing; a shape needs a fill or a stroke, and one in a `symbol` or in \
             `defs` shows only through a `use`"
        )),
        (true, Some(_)) => None,
    };
    Ok(Svg { drawing, note })
}

fn parse(text: &str, omissions: &mut Omissions) -> Result<Drawing, String> {
    screen::markup(text)?;
    let nodes_limit = (limits::SVG_BYTES / screen::NODE_BYTES) as u32;
    let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit, ..Default::default() };
    let xml =
        roxmltree::Document::parse_with_options(text, options).map_err(|cause| match cause {
            roxmltree::Error::NodesLimitReached => screen::too_large(),
            cause => format!("the SVG is damaged: {cause}"),
        })?;
    if xml.root_element().tag_name().name() != "svg" {
        return Err("this is XML, but not an SVG; save the drawing as a file of its own".into());
    }
    screen::document(&xml, omissions)?;
    let has_strange_image = AtomicBool::new(false);
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, bytes, _, _| {
            let kind = convert::image_kind(bytes);
            has_strange_image.fetch_or(kind.is_none(), Ordering::Relaxed);
            kind
        }),
        resolve_string: Box::new(|_, _, _| None),
    };
    // An icon's `currentColor` is white, so that a particle's colour tints it. The rule would
    // override an `svg` element's own colour, and an inner one's inherited colour.
    let mut roots = xml.descendants().filter(|node| node.tag_name().name() == "svg");
    let takes_tint = !xml.root_element().has_attribute("color") && roots.nth(1).is_none();
    let tint = if takes_tint { "svg { color: white }" } else { "" };
    let options = usvg::Options {
        style_sheet: Some(format!("* {{ marker: none !important }} {tint}")),
        font_size: 16.0,
        max_depth: 2 * limits::SVG_DEPTH,
        ..Default::default()
    };
    let tree = usvg::Tree::from_xmltree(&xml, &options, &usvg::Resolvers { image_href });
    let tree = tree.map_err(|cause| match cause {
        usvg::Error::InvalidSize => {
            "the SVG has no size; give it a `viewBox`, or a `width` and a `height` above 0".into()
        }
        cause => format!("the SVG is damaged: {cause}"),
    })?;
    if has_strange_image.load(Ordering::Relaxed) {
        omissions.insert("an image in it that is no PNG, JPEG, GIF or WebP (embed one of those)");
    }
    let drawing = convert::tree(&tree, omissions)?;
    let (work, most) = (drawing.work(), limits::DRAWING_AREA);
    if work.area > most || work.edges > limits::DRAWING_EDGES {
        return Err(format!(
            "the SVG passes the limit of {most} times its own area in paint, or {} times its height \
             in edges; simplify it, or save it as a PNG",
            limits::DRAWING_EDGES
        ));
    }
    Ok(drawing)
}
