//! An image file that a scene names: a still, an animation, a video or an SVG.

use super::{
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::Read,
};
use crate::{
    Frame, Result,
    base::{
        drawing::{Drawing, Silhouette},
        files, limits,
        memory::Exhausted,
        picture::{self, Animation},
        svg, video,
    },
};
use std::{collections::hash_map::Entry, path::Path, sync::Arc};

/// The longer side of the still that stands for an SVG, at most.
const SVG_STILL: u32 = 512;
/// The same for an SVG that a formula samples.
const SVG_DETAIL: u32 = 1024;

/// An image file: its first frame, and what else it has.
#[derive(Clone, Debug)]
pub struct Image(pub Arc<Frame>, Rest);

#[derive(Clone, Debug)]
enum Rest {
    Nothing,
    Animation(Arc<Animation>),
    Drawing(Arc<Drawing>),
}

impl Image {
    pub fn animation(&self) -> Option<&Arc<Animation>> {
        if let Rest::Animation(animation) = &self.1 { Some(animation) } else { None }
    }

    /// An SVG's, which can be drawn at any size.
    pub fn drawing(&self) -> Option<&Arc<Drawing>> {
        if let Rest::Drawing(drawing) = &self.1 { Some(drawing) } else { None }
    }

    /// Its own width in pixels, which the still of an SVG need not have.
    pub fn width(&self) -> f32 {
        self.drawing().map_or(self.0.width as f32, |drawing| drawing.frame.width())
    }

    /// An SVG is drawn with `density` pixels to each of its own. Any other image is as it is.
    pub fn silhouette(&self, density: f32) -> Result<Silhouette, Exhausted> {
        if let Some(drawing) = self.drawing() {
            let centre = [drawing.frame.width(), drawing.frame.height()].map(|side| side / 2.0);
            return drawing.silhouette(centre, density);
        }
        let corner = [self.0.width, self.0.height].map(|side| side as f32 / -2.0);
        Ok(Silhouette { pixels: self.0.clone(), corner, step: 1.0 })
    }

    /// Its first frame, or an SVG at a size that suits most canvases.
    pub fn detailed(&self) -> Result<Arc<Frame>, Exhausted> {
        match self.drawing() {
            Some(drawing) => drawing.render(drawing.size_at(f32::MAX, SVG_DETAIL)).map(Arc::new),
            None => Ok(self.0.clone()),
        }
    }

    /// A video stays on disk, so it may be of any size.
    fn of_video(name: &str, context: &mut Context) -> Result<Self> {
        let path = context.source.asset_path(name);
        context.files.push(path.clone());
        context.assets.insert(name.into(), files::hash(&path)?);
        let (first, animation) = Animation::of_video(&path)?;
        let image =
            Self(Arc::new(first), animation.map(Arc::new).map_or(Rest::Nothing, Rest::Animation));
        context.images.insert(name.into(), image.clone());
        Ok(image)
    }

    /// With a note on what cannot be shown of it.
    fn decode(bytes: &[u8], path: &Path) -> Result<(Self, Option<String>)> {
        if svg::is_svg(bytes, path) {
            let svg = svg::read(bytes, path)?;
            let still = Arc::new(svg.still(SVG_STILL)?);
            return Ok((Self(still, Rest::Drawing(Arc::new(svg.drawing))), svg.note));
        }
        let (first, animation, note) = match Animation::read(bytes, path) {
            Ok((first, animation)) => (first, animation, None),
            Err(why) => {
                let note = format!("{why}; until then only its first frame is shown");
                let first = picture::decode(bytes, path, limits::IMAGE_PIXELS).map_err(|_| why)?;
                (first, None, Some(note))
            }
        };
        let rest = animation.map(Arc::new).map_or(Rest::Nothing, Rest::Animation);
        Ok((Self(Arc::new(first), rest), note))
    }
}

impl Read for Image {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        if let Some(known) = node.text().and_then(|name| context.images.get(name)) {
            return Ok(known.clone());
        }
        if let Some(name) =
            node.text().filter(|name| video::is_video(&context.source.asset_path(name)))
        {
            return Self::of_video(name, context)
                .or_else(|error| node.at.mistake(error.to_string()));
        }
        let mut decoded = std::mem::take(&mut context.decoded);
        let (image, note) = context.load(node, |bytes, path| {
            Ok(match decoded.entry(xxhash_rust::xxh3::xxh3_128(bytes)) {
                Entry::Occupied(known) => (known.get().clone(), None),
                Entry::Vacant(entry) => {
                    let (image, note) = Self::decode(bytes, path)?;
                    (entry.insert(image).clone(), note)
                }
            })
        })?;
        context.decoded = decoded;
        context.stills.extend(note);
        context.images.insert(node.text().unwrap_or_default().into(), image.clone());
        Ok(image)
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("image file")
    }
}
