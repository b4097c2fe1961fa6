//! The scene's top level: the clip, the background, the camera and the post effects.

use super::{
    Override,
    collider::Colliders,
    computed::Computed,
    context::{Context, Image},
    curve::{Animated, Curve},
    document::{Checked, Data, Node},
    export::Export,
    fluid::Fluid,
    gas::Gas,
    group::{Filters, Group},
    kind::{Bounds, Kind},
    layer::{Content, Layer},
    matter::Matters,
    moment::ScenePicture,
    params::Params,
    read::{Named, Read},
    signal::Signals,
    track::{KeyTracks, Tracks},
};
use crate::base::{
    color::{BlendSpace, Srgba},
    limits,
    math::{Vec3, vec3},
    time::Time,
};

/// The newest scene format that this release reads.
pub const VERSION: u32 = 1;

// Keys are read in this order, so what is referred to stands above what refers to it. Those whose
// field begins with `_` have done their work once they are read.
table! {
    /// A checked scene, with no defaults or references left.
    pub struct Spec {
        /// Of the scene format. A newer one than the program knows is refused.
        _version as "version": u32 [1, VERSION] = "1",
        /// Where an editor finds the JSON Schema. It changes nothing.
        _schema as "$schema": Option<String>,
        /// Named values for formulas, and for `{NAME}` in a text. `--set params.NAME=VALUE` changes
        /// one, and its default gives its type.
        _params as "params": Params = "{}",
        /// Width and height, in pixels at scale 1.
        canvas: Canvas = Canvas::DEFAULT,
        /// Frames a second. It does not change the motion.
        fps: f64 [0.001, 1000] = "25",
        /// Seconds; the clip has round(duration × fps) frames. "auto" ends when the last particle
        /// dies.
        duration: Duration = Duration::DEFAULT,
        /// Chooses all the random draws.
        seed: u64 [0, u64::MAX] = "0",
        /// Simulation steps a second.
        tick_rate: f64 [1, limits::TICK_RATE] = "120",
        /// Scene time at frame 0.
        prewarm: Time [0, limits::PREWARM] = "0",
        /// Makes the clip a loop with no seam, whose period is `duration`.
        seamless: bool = "false",
        /// The numbers that blending works on.
        blend_space: BlendSpace = "\"linear\"",
        /// A CSS colour, "transparent", a gradient or an image.
        background: Background = "\"black\"",
        /// The frames that `sparkreel test --update` stores as pictures. The default is a handful
        /// spread over the clip.
        golden_frames: Vec<u32> [0, limits::FRAMES],
        /// Overrides for golden tests alone, each `"KEY=VALUE"` as `--set` takes it. With them a
        /// dear scene is tested on a coarse grid, and still renders in full.
        golden_set: Vec<Override>,
        /// Defaults for the output flags. Flags win, a key that does not fit the format is passed
        /// over, and `sparkreel test` ignores them all.
        export: Export = "{}",
        /// Named paths that positions can follow. `--input` replaces the one named `pointer`, or
        /// the only one.
        tracks as "track": Tracks = "{}",
        /// Named tables of numbers over time, which formulas read as `signal.NAME.COLUMN`.
        signals as "signal": Signals = "{}",
        /// When each named key is held. `--input` replaces them all.
        keys: KeyTracks = "{}",
        /// Named shapes that particles can hit.
        colliders as "collider": Colliders = "{}",
        /// Named fluids, which carry particles and dye.
        fluids as "fluid": Named<Fluid>,
        /// Named gases: fire and smoke in 3D, which particles feed.
        gases as "gas": Named<Gas>,
        /// Named matters, such as liquids. The particles of all layers that name one act on each other.
        matters as "matter": Matters = "{}",
        /// A perspective camera, which also sorts by depth across layers. Without one the view is
        /// flat and z is ignored.
        camera: Option<Camera>,
        /// Effects on the whole frame.
        post: Post = "{}",
        /// Named groups of layers, for filters and masks.
        groups as "group": Named<Group>,
        /// What is drawn, in order.
        layers as "layer": Vec<Layer>,
    }
    check complete
}

impl Spec {
    fn complete(mut self, _: &Node, _: &Context) -> Checked<Self> {
        self.end_singles(match self.duration {
            Duration::Seconds(seconds) if self.seamless => seconds,
            Duration::Seconds(seconds) => self.prewarm.seconds() + seconds,
            Duration::Auto => limits::SECONDS,
        });
        // In a flat view no tilt is the same as none, which is quicker to draw.
        for layer in self.layers.iter_mut().filter(|_| self.camera.is_none()) {
            let draw = match &mut layer.content {
                Content::Particles(all) | Content::Single(all) => &mut all.draw,
                Content::Data(data) => &mut data.particles.draw,
                _ => continue,
            };
            draw.tilt.take_if(|tilt| tilt.is(0.0));
        }
        Ok(self)
    }
}

words!(impl BlendSpace {
    /// Linear light.
    Linear = "linear",
    /// sRGB values, as browsers and most 2D engines do.
    Srgb = "srgb",
});

/// The size of the picture at scale 1. Reading it makes it known to the defaults that need it.
#[derive(Clone, Copy, Debug)]
pub struct Canvas {
    pub width: u32,
    pub height: u32,
}

impl Canvas {
    pub(super) const DEFAULT: &str = "[640, 480]";
    const BOUNDS: Bounds = Bounds(1.0, limits::SIDE as f64);

    /// The width and height of a frame at `scale`, which may pass any limit.
    pub fn scaled(self, scale: f64) -> [f64; 2] {
        [self.width, self.height].map(|side| (f64::from(side) * scale).round().max(1.0))
    }

    pub fn corner(self) -> Vec3 {
        vec3(self.width as f32, self.height as f32, 0.0)
    }
}

impl Read for Canvas {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        let [width, height] = Read::read(node, Self::BOUNDS, context)?;
        let canvas = Self { width, height };
        context.canvas = canvas.corner();
        Ok(canvas)
    }

    fn kind(_: Bounds) -> Kind {
        <[u32; 2]>::kind(Self::BOUNDS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duration {
    Seconds(f64),
    /// Until the last particle dies.
    Auto,
}

impl Duration {
    pub(super) const DEFAULT: &str = "4";
    const BOUNDS: Bounds = Bounds(0.001, limits::SECONDS);
}

impl Read for Duration {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        let duration = match (node.text(), node.formula()) {
            (Some("auto"), _) => Self::Auto,
            (Some(_), None) => return node.is_not("seconds, or \"auto\""),
            _ => Self::Seconds(f64::read(node, Self::BOUNDS, context)?),
        };
        context.duration = Some(duration);
        Ok(duration)
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Either(vec![Kind::Number(Self::BOUNDS), Kind::Word(vec![("auto", "")])])
    }
}

table! {
    /// A background that is more than one colour.
    pub struct Backdrop {
        /// Colours from one side to the other, or from the centre to the corners.
        gradient: Option<Curve<Srgba>>,
        /// The direction in which the gradient runs; 90 is downward.
        #[needs(gradient)]
        angle: f32 = "90",
        /// Runs the gradient outward from the centre.
        #[needs(gradient)]
        radial: bool = "false",
        /// Scaled to cover the canvas, and laid over the gradient if there is one.
        image: Option<Image>,
    }
    check check
}

impl Backdrop {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if self.gradient.is_none() && self.image.is_none() {
            return node.at.mistake("a background table needs `gradient` or `image`");
        }
        if self.radial {
            node.forbid(&keys!(Self: angle), "on a radial gradient")?;
        }
        Ok(self)
    }
}

#[derive(Clone, Debug)]
pub enum Background {
    Color(Srgba),
    Picture(Backdrop),
}

impl Read for Background {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        match node.data {
            Data::Table(_) => Read::read(node, bounds, context).map(Self::Picture),
            _ => Read::read(node, bounds, context).map(Self::Color),
        }
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::Either(vec![Srgba::kind(bounds), Backdrop::kind(bounds)])
    }
}

/// A value that is worked out for each picture.
pub(super) type Pictured<T> = Computed<Animated<T>, ScenePicture>;

table! {
    /// A perspective camera.
    pub struct Camera {
        /// The point that it looks at, shown at the centre. The default is the canvas centre.
        target: Pictured<Vec3> => "[0, 0]",
        /// How far from the target it stands. Nearer gives a stronger perspective.
        distance: Pictured<f32> [1, BIG] = "1000",
        /// The scale of things that are as far away as the target.
        zoom: Pictured<f32> [0.001, 1000] = "1",
        /// Degrees round the vertical through the target.
        yaw: Pictured<f32> = "0",
        /// Degrees above the target.
        pitch: Pictured<f32> = "0",
        /// Degrees a second added to the yaw. A loop rounds it to whole turns.
        orbit: f64 = "0",
    }
    check complete
}

impl Camera {
    fn complete(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if !node.has("target") {
            self.target = Computed::Given(Animated::constant(context.canvas * 0.5));
        }
        Ok(self)
    }
}

table! {
    /// Effects on the whole frame.
    pub struct Post {
        /// Multiplies all light.
        exposure: Pictured<f32> [0, 1000] = "1",
        /// How light above 1 is brought into range.
        tone: Tone = "\"clamp\"",
        /// Spreads bright light into a halo.
        bloom: Option<Bloom>,
        /// Averages several moments into each frame.
        motion_blur: Option<MotionBlur>,
        /// Work on the whole frame, background included, in order and before bloom.
        filters as "filter": Filters = "[]",
    }
}

pub use crate::base::color::Tone;

words!(impl Tone {
    /// Cuts each channel off at 1.
    Clamp = "clamp",
    /// Compresses gently, and never reaches white.
    Reinhard = "reinhard",
    /// A filmic curve, with more contrast.
    Aces = "aces",
});

table! {
    /// A halo round bright light.
    pub struct Bloom {
        /// Only light above this spreads; 1 is white.
        threshold: Pictured<f32> [0, 1000] = "0.5",
        /// How much of that light is added as a halo.
        strength: Pictured<f32> [0, 1000] = "0.5",
        /// How far the halo reaches, in pixels.
        radius: Pictured<f32> [1, 4096] = "32",
    }
}

table! {
    /// Blur from sub-frame samples.
    pub struct MotionBlur {
        /// Moments drawn for each frame.
        samples: u32 [1, 256] = "8",
        /// The share of a frame's time that they span, from the frame's own time on.
        shutter: f64 [0, 1] = "0.5",
    }
}
