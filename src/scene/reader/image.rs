//! An image file that a scene names: a still, an animation, a sheet, a video or an SVG.

use super::{
    context::Context,
    document::{Checked, Data, Node},
    kind::{Bounds, Kind},
    read::Read,
};
use crate::{
    Frame, Result,
    base::{
        drawing::{Drawing, Silhouette},
        files, limits,
        memory::Exhausted,
        picture::{
            self, Animation,
            sheet::{self, Sheet},
        },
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
    Sheet { animation: Option<Arc<Animation>>, pivot: Option<[f32; 2]> },
    Drawing(Arc<Drawing>),
}

impl Image {
    pub fn animation(&self) -> Option<&Arc<Animation>> {
        match &self.1 {
            Rest::Animation(animation) => Some(animation),
            Rest::Sheet { animation, .. } => animation.as_ref(),
            _ => None,
        }
    }

    /// A sheet's, as shares of its width and height, if that is not its centre.
    pub fn pivot(&self) -> Option<[f32; 2]> {
        if let Rest::Sheet { pivot, .. } = self.1 { pivot } else { None }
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

    /// `json` and `animation` are the two parts of the name in `node`.
    fn of_sheet(
        node: &Node,
        (json, animation): (&str, Option<&str>),
        context: &mut Context,
    ) -> Checked<Self> {
        let named = |name: String| Node { data: Data::Text(name), at: node.at };
        let sheet = context
            .load(&named(json.into()), |bytes, path| Sheet::parse(bytes, path, animation))?;
        let folder = &json[..json.rfind(['/', '\\']).map_or(0, |at| at + 1)];
        let image = context.load(&named(format!("{folder}{}", sheet.image)), |bytes, path| {
            let (pivot, picture) =
                (sheet.pivot, picture::decode(bytes, path, limits::IMAGE_PIXELS)?);
            let (first, animation) = Animation::of_sheet(sheet.with(picture, path)?, path)?;
            Ok(Self(Arc::new(first), Rest::Sheet { animation: animation.map(Arc::new), pivot }))
        })?;
        context.images.insert(node.text().unwrap_or_default().into(), image.clone());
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
            return Self::of_video(name, context).map_err(|error| node.at.blame(&error));
        }
        if let Some(name) = node.text().and_then(sheet::split_name) {
            return Self::of_sheet(node, name, context);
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
