//! How particles look.

use super::{
    AtBirth, AtPicture, Computed,
    band::{Crescent, Ring},
    context::{Context, Image},
    curve::Curve,
    document::{Checked, Node},
    figure::Outline,
    links::Links,
    nest::Nest,
    paint::{Paint, Pigment},
    property::Properties,
    setting::{PerBirth, PerPicture},
    surface::{Erode, PerFragment, Tiling},
    text::Lettering,
};
use crate::base::color::Srgba;

pub use super::blend::{Blend, Factor, NamedBlend};

pub type OverLife<T> = Computed<Curve<T>, AtPicture>;

table! {
    /// A layer's look.
    pub struct Draw {
        /// Full width in pixels: a disc's diameter, a square's side, a sprite's width. A glow
        /// reaches zero there. For a streak, a ribbon or a link, its thickness.
        size: PerPicture<f32> [0, BIG] = "4",
        /// A CSS colour, or "inherit" for the parent's `color`. It tints a sprite.
        color: Paint = "\"white\"",
        /// From 0, unseen, to 1.
        opacity: PerFragment<f32> [0, 1] = "1",
        /// Multiplies the colour's light. Above 1 it feeds bloom and burns to white.
        intensity: PerFragment<f32> [0, 1000] = "1",
        /// How a particle meets what is behind it.
        blend: Blend = "\"normal\"",
        /// The size goes evenly from `size` to this, which is drawn separately.
        size_at_death: Option<PerBirth<f32>> [0, BIG],
        /// The colour and its alpha go evenly from `color` to this, which is drawn separately.
        color_at_death: Option<Pigment<AtBirth>>,
        /// Multiplies the size.
        size_over_life: Option<OverLife<f32>> [0, 10_000],
        /// Multiplies the opacity.
        opacity_over_life: Option<OverLife<f32>> [0, 1000],
        /// Multiplies the colour; with the default white, it is the colour.
        color_over_life: Option<OverLife<Srgba>>,
        /// Mixes the colour towards white, for a white-hot start.
        white_over_life: Option<OverLife<f32>> [0, 1],
        /// The point of the shape that sits on the position: [0, 0] is its top left, and [1, 1] its
        /// bottom right. A sprite sheet's pivot replaces the default.
        anchor: [f32; 2] [-100, 100] = "[0.5, 0.5]",
        /// Multiplies the height.
        aspect: PerPicture<f32> [0, 10_000] = "1",
        /// Turns the shape's x axis along its velocity, before `rotation` is added.
        align: bool = "false",
        /// Lengthens the shape by the distance that it covers in this many seconds, and aligns it.
        /// A streak's default is 0.04.
        stretch: PerPicture<f32> [0, 1000] = "0",
        /// Degrees by which the shape leans back about the x axis, once it is rotated. At 90 it lies
        /// on the ground. With this key it no longer faces a camera, and is seen in perspective.
        tilt: Option<PerPicture<f32>>,
        /// Eats each particle away over its life.
        erode: Option<Erode>,
        /// An image that repeats and scrolls over the shape: along a ribbon, or round a ring.
        texture: Option<Tiling>,
        /// Draws newer particles behind older ones.
        newest_behind: bool = "false",
        ..properties: Properties,
        ..shape: Shape,
    }
    check check
}

impl Draw {
    fn check(mut self, node: &Node, _: &Context) -> Checked<Self> {
        const OVAL: [&str; 4] = keys!(Draw: aspect, align, stretch, properties.tumble.tumble);
        match &self.shape {
            Shape::Sphere => node.forbid(&OVAL, "on this shape, which is always round")?,
            Shape::Ribbon(_) => node.forbid(
                &[&OVAL[..], &keys!(Self: anchor, newest_behind)].concat(),
                "on a ribbon",
            )?,
            Shape::Links(_) => {
                node.forbid(
                    &[&OVAL[..], &keys!(Self: anchor, newest_behind)].concat(),
                    "on links",
                )?;
                if !node.has("size") {
                    self.size.set(1.0);
                }
            }
            Shape::Square(square) if square.snap => {
                node.forbid(&OVAL[1..3], "on a snapped square")?
            }
            Shape::Sprite(sprite) if !node.has("anchor") => {
                self.anchor = sprite.images[0].pivot().unwrap_or(self.anchor);
            }
            Shape::Streak => {
                node.forbid(
                    &keys!(Self: align, anchor),
                    "on a streak, whose head is on the position",
                )?;
                if !node.has("stretch") {
                    self.stretch.set(0.04);
                }
            }
            Shape::Disc | Shape::Glow | Shape::Ring(_) if !self.turns() => {
                node.forbid(&keys!(Self: align), "on a round shape; give it an `aspect`")?;
            }
            _ => {}
        }
        self.check_nest(node)?;
        if !self.shape.tilts() {
            node.forbid(&keys!(Self: tilt), "on this shape, which always faces the viewer")?;
        }
        self.size_figures(node)?;
        self.align |= !self.stretch.is(0.0);
        Ok(self)
    }

    /// Whether a disc, a glow or a ring is drawn out of round.
    pub fn is_oval(&self) -> bool {
        !self.aspect.is(1.0) || !self.stretch.is(0.0) || self.properties.tumble.tumble.is_some()
    }

    /// Whether it is drawn with no height and no angle of its own.
    pub fn is_round(&self) -> bool {
        !self.turns() && !matches!(self.shape, Shape::Square(_))
    }

    /// Whether a rotation shows.
    pub fn turns(&self) -> bool {
        self.shape.turns(self.is_oval() || self.is_shaded())
    }

    /// Whether it takes a program for each pixel.
    pub fn is_shaded(&self) -> bool {
        let is_painted =
            matches!(&self.color, Paint::Own(Pigment::Whole(color)) if color.reads_uv());
        let needs_program = match &self.shape {
            Shape::None => return false,
            Shape::Ring(ring) => self.is_oval() || ring.steady_stroke().is_none(),
            Shape::Arc(_) => true,
            _ => false,
        };
        needs_program
            || is_painted
            || self.opacity.reads_uv()
            || self.intensity.reads_uv()
            || self.tilt.is_some()
            || self.erode.is_some()
            || self.texture.is_some()
    }
}

variants! {
    /// The figure that is drawn.
    pub enum Shape by "shape" = "disc" {
        /// A filled circle.
        Disc = "disc",
        /// A square, filled or outlined.
        Square(Square) = "square",
        /// A soft light.
        Glow = "glow",
        /// A shaded ball.
        Sphere = "sphere",
        /// A line that fades behind the particle, longer the faster it goes.
        Streak = "streak",
        /// An image, or a flipbook of them.
        Sprite(Sprite) = "sprite",
        /// A text. Its `size` defaults to its own width.
        Text(Lettering) = "text",
        /// An SVG path. Its `size` defaults to its own width.
        Path(Outline) = "path",
        /// The outline of a circle.
        Ring(Ring) = "ring",
        /// A part of a ring, by default a crescent.
        Arc(Crescent) = "arc",
        /// A star.
        Star(Star) = "star",
        /// A regular polygon.
        Polygon(Polygon) = "polygon",
        /// A band along the particle's path. The default for a bolt.
        Ribbon(Ribbon) = "ribbon",
        /// Lines between the particles that are near each other. Their `size` is 1 by default.
        Links(Links) = "links",
        /// A live copy of another scene, centred on the particle. Its `size` defaults to that scene's
        /// width, and the layer's `life` to its duration.
        Scene(Nest) = "scene",
        /// Nothing, for particles that only give birth to others.
        None = "none",
    }
}

impl Shape {
    /// Whether it is a flat figure, which can lean.
    fn tilts(&self) -> bool {
        match self {
            Self::Sprite(sprite) => !sprite.snap,
            Self::Text(lettering) => !lettering.snap,
            Self::Sphere | Self::Streak => false,
            Self::None => true,
            _ => self.turns(true),
        }
    }

    /// The keys of its line, if it is a ring or an arc.
    pub fn band(&self) -> Option<&Ring> {
        match self {
            Self::Ring(ring) | Self::Arc(Crescent { ring, .. }) => Some(ring),
            _ => None,
        }
    }

    /// Whether a rotation shows. `oval` says that a circle is not the same all round.
    fn turns(&self, oval: bool) -> bool {
        match self {
            Self::Disc | Self::Glow | Self::Sphere | Self::Ring(_) => oval,
            Self::Arc(_) => true,
            Self::Square(square) => !square.snap,
            Self::Streak | Self::Sprite(_) | Self::Star(_) | Self::Polygon(_) => true,
            Self::Ribbon(_) | Self::Links(_) | Self::None => false,
            Self::Text(_) | Self::Path(_) | Self::Scene(_) => true,
        }
    }
}

table! {
    /// A square's own keys.
    pub struct Square {
        /// Draws only an outline, this many pixels wide.
        stroke: Option<f32> [0.001, BIG],
        /// Puts the outline outside the size, which is then the inner side.
        #[needs(stroke)]
        stroke_outside: bool = "false",
        /// Floors the corner and the size to whole pixels, with no smoothing.
        snap: bool = "false",
    }
}

table! {
    /// A sprite's own keys.
    pub struct Sprite {
        /// The picture. Given several, each particle takes one at random. An animated one plays from
        /// the particle's birth, as does a sheet: `x.sheet.json`, or `x.sheet.json#NAME` of an atlas.
        images as "image": Vec<Image>,
        /// Gives out the images in turn, and not at random.
        in_turn: bool = "false",
        /// Draws all the images at one scale: `size` is then the width of the first.
        same_scale: bool = "false",
        /// The columns and rows of a flipbook in the image, played row by row.
        cells: [u32; 2] [1, 256] = "[1, 1]",
        /// How many of those cells, or of an animated image's frames, are played. The default is all.
        frames: Option<u32> [1, 65_536],
        /// The flipbook's frames a second. The default plays cells once over the particle's life,
        /// and an animated image at its own pace.
        fps: Option<f32> [0, 10_000],
        /// The frame that a particle starts on, from 0.
        first_frame: PerBirth<f32> [0, 65_536] = "0",
        /// Starts again after the last frame, where it would hold.
        looped as "loop": bool = "true",
        /// Floors the corner and the size to whole pixels, with no smoothing.
        snap: bool = "false",
    }
    check check
}

impl Sprite {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        let [columns, rows] = self.cells;
        if self.images.is_empty() {
            return node.at.mistake("a sprite needs `image`, the path of its picture");
        }
        if self.images.len() == 1 {
            node.forbid(&keys!(Self: in_turn, same_scale), "with only one image")?;
        }
        let most = self.images.iter().map(|image| self.all_frames(image)).max().unwrap_or(1);
        if most == 1 {
            let keys = keys!(Self: frames, fps, first_frame, looped as "loop");
            node.forbid(&keys, "without `cells` or an animated image")?;
        }
        if self.frames > Some(most) {
            let what = if self.is_sheet() { "cells" } else { "frames of the image" };
            return node.nearest("frames").is_not(&format!("at most the {most} {what}"));
        }
        let mut stills =
            self.images.iter().filter(|image| image.drawing().is_none()).map(|image| &image.0);
        match stills.find(|image| image.width < columns || image.height < rows) {
            Some(image) => node.nearest("cells").at.mistake(format!(
                "the image is {}x{}, too small for this many cells",
                image.width, image.height
            )),
            None => Ok(self),
        }
    }

    /// Whether the flipbook is made of cells, and not of an animated image's frames.
    pub fn is_sheet(&self) -> bool {
        self.cells != [1, 1]
    }

    fn all_frames(&self, image: &Image) -> u32 {
        let animation = image.animation().filter(|_| !self.is_sheet());
        animation.map_or(self.cells[0] * self.cells[1], |animation| animation.frame_count())
    }

    /// How many frames the flipbook of one of its images plays.
    pub fn frame_count(&self, image: &Image) -> u32 {
        self.all_frames(image).min(self.frames.unwrap_or(u32::MAX))
    }
}

table! {
    /// A star's own keys.
    pub struct Star {
        /// How many points it has.
        points: u32 [2, 64] = "5",
        /// How far out the notches are, as a share of the points' reach.
        inner: f32 [0.01, 1] = "0.4",
    }
}

table! {
    /// A polygon's own keys.
    pub struct Polygon {
        /// How many sides it has.
        sides: u32 [3, 64] = "6",
    }
}

table! {
    /// A ribbon's own keys.
    pub struct Ribbon {
        /// Seconds of the particle's path that the ribbon covers.
        duration: f32 [0.001, 1000] = "0.3",
        /// How much of the width is lost by the far end.
        taper: f32 [0, 1] = "1",
        /// How much of the opacity is lost by the far end.
        fade: f32 [0, 1] = "1",
        /// Gives it a glow's profile in place of a hard edge.
        soft: bool = "false",
        /// The width of a line along the middle, as a share of the size.
        core: f32 [0, 1] = "0",
        /// The colour of that line.
        core_color: Srgba = "\"white\"",
    }
}
