//! `[export]`: the scene's own defaults for the output flags. No frame depends on them.

use super::{
    context::Context,
    document::{Checked, Data, Node},
    kind::{Bounds, Kind},
    read::{Read, word},
};
use crate::base::{color::Srgba, limits, palette, pass::Pass};
use std::path::{Path, PathBuf};

table! {
    /// Defaults for the output flags of the same names.
    pub struct Export {
        /// Of a lossy format.
        quality: Option<u32> [1, 100],
        /// Gives a GIF one palette of at most this many colours.
        #[not_beside(palette)]
        colors: Option<u32> [2, 256],
        /// Encodes sooner, into a larger file.
        fast: bool = "false",
        /// Gives a lossy format the best quality that fits, such as "800kB".
        max_size: Option<FileSize>,
        /// How often an animation plays in all, or 0 for ever.
        plays: Option<u32> [0, 65_535],
        /// The opaque colour that soft edges are laid over.
        matte: Option<Srgba>,
        /// Crops to the effect's bounds over the whole clip.
        trim: bool = "false",
        /// Multiplies colours by their alpha.
        premultiplied: bool = "false",
        /// The same, but added light gets no alpha.
        additive: bool = "false",
        /// Bits in each channel of PNG frames: 8 or 16.
        bit_depth: Option<u32> [8, 16],
        /// Writes the frames backward.
        reverse: bool = "false",
        /// Writes the frames forward and then backward.
        ping_pong: bool = "false",
        /// Gives a video the sound of this video or sound file.
        audio: Option<SoundFile>,
        /// The layout of frames on standard output.
        format: Option<StdoutFormat>,
        /// Makes NAME.png a sprite sheet, unless `--frame` asks for a still.
        sheet: bool = "false",
        /// Makes it one sheet for all the scenes, seeds or rows of the run.
        atlas: bool = "false",
        /// Names this scene's animation in an atlas. It takes the placeholders that `OUT` takes.
        animation: Option<String>,
        /// Frames in a row of a sheet.
        columns: Option<u32> [1, limits::SIDE],
        /// Clear pixels between a sheet's frames.
        padding: Option<u32> [0, limits::SIDE],
        /// How far each frame's edge pixels are repeated outward on a sheet.
        extrude: Option<u32> [0, limits::SIDE],
        /// Rounds each side of a sheet up to a power of two.
        power_of_two: bool = "false",
        /// Pixels that a side of a sheet may have.
        max_side: Option<u32> [1, limits::SIDE],
        /// The point of the canvas that sprites turn about. It follows `--scale`.
        pivot: Option<[f64; 2]> [-1e6, 1e6],
        /// The only colours allowed: a list, or a .hex, .gpl, .txt or .png file.
        palette: Option<Palette>,
        /// Shows what lies between palette colours, or between clear and opaque, as a 4×4 pattern.
        dither: bool = "false",
        /// Makes each pixel either clear or opaque.
        hard_alpha: bool = "false",
        /// Repeats each pixel this many times each way.
        upscale: Option<u32> [1, limits::SIDE],
        /// The passes to write. Several of them are written only when `OUT` has `{pass}`.
        passes as "pass": Vec<PassName>,
        /// Makes high green mean down in the normal and motion passes.
        flip_green: bool = "false",
        /// The most pixels a frame that the motion pass holds.
        motion_range: Option<f32> [0.001, 1e6],
        /// The depths at black and at white in the depth pass.
        depth_range: Option<[f32; 2]> [-1e9, 1e9],
    }
    check check
}

impl Export {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        if self.matte.is_some_and(|matte| matte.to_bytes()[3] < 255) {
            return node.nearest("matte").is_not("an opaque colour");
        }
        if self.bit_depth.is_some_and(|bits| bits % 8 != 0) {
            return node.nearest("bit_depth").is_not("8 or 16");
        }
        if self.depth_range.is_some_and(|[near, far]| near >= far) {
            return node.nearest("depth_range").is_not("two depths, the nearer first");
        }
        Ok(self)
    }
}

words! {
    /// A layout of frames on standard output.
    pub enum StdoutFormat {
        /// Raw RGBA bytes.
        Rgba = "rgba",
        /// YUV4MPEG2.
        Y4m = "y4m",
    }
}

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct FileSize(pub u64);

impl FileSize {
    const BOUNDS: Bounds = Bounds(1.0, 1e15);
}

impl Read for FileSize {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        let Some(text) = node.text().filter(|_| node.formula().is_none()) else {
            return u64::read(node, Self::BOUNDS, context).map(Self);
        };
        match parse_size::parse_size(text.trim()) {
            Ok(bytes @ 1..) => Ok(Self(bytes)),
            _ => node.is_not("a size above 0, such as \"5MB\", \"800kB\" or \"2MiB\""),
        }
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Either(vec![Kind::Whole(Self::BOUNDS), Kind::Text]).called("bytes, or a size as text")
    }
}

#[derive(Clone, Debug)]
pub struct SoundFile(pub PathBuf);

impl Read for SoundFile {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        context.locate(node).map(Self)
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("sound file")
    }
}

#[derive(Clone, Debug)]
pub struct Palette(pub Vec<[u8; 3]>);

impl Read for Palette {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        const NAME: &str = "`palette`";
        let colors = match (&node.data, node.text()) {
            (_, Some(name)) if palette::is_file_name(Path::new(name)) => {
                return context.load_within(node, limits::TEXT_BYTES, palette::decode).map(Self);
            }
            (_, Some(text)) => palette::list(text, NAME),
            (Data::List(items), _) => {
                let colors = Vec::<Srgba>::read(node, bounds, context)?;
                if let Some(clear) = colors.iter().position(|color| color.0[3] == 0.0) {
                    return items[clear].at.mistake("a palette changes no alpha; leave this out");
                }
                palette::distinct(colors.into_iter().map(opaque_bytes).collect(), NAME)
            }
            _ => return node.is_not("a list of colours, or a palette's file"),
        };
        colors.map(Self).map_err(|error| node.at.blame(&error))
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::Either(vec![Kind::list(Srgba::kind(bounds)), Kind::Text.called("palette file")])
    }
}

pub fn opaque_bytes(color: Srgba) -> [u8; 3] {
    let [r, g, b, _] = color.to_bytes();
    [r, g, b]
}

/// The passes that one name stands for.
#[derive(Clone, Debug)]
pub struct PassName(pub Vec<Pass>);

impl Read for PassName {
    fn read(node: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
        let names = Vec::from_iter(Pass::names());
        Ok(Self(Pass::named(names[word(node, &names)?])))
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Word(Pass::names().map(|name| (name, "")).collect())
    }
}
