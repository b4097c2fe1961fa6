//! Textures: found beside an effect, unpacked from it, or stood in for.

use super::{Effect, effect::Image, excerpt};
use crate::{
    Error, Frame, Result,
    base::{files, limits, wording::either},
    encode::png_bytes,
};
use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use std::{
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

/// Entries of one folder that are looked at.
const MOST_ENTRIES: usize = 10_000;

#[derive(Clone)]
pub struct Picture {
    /// As the effect calls it, which may be a path.
    pub name: String,
    pub frame: Rc<Frame>,
    /// Its pixels to each of the effect's.
    pub density: f64,
    /// The PNG that it came from, which is then copied and not encoded again.
    png: Option<Rc<[u8]>>,
}

impl Picture {
    pub fn new(name: &str, frame: Frame) -> Self {
        Self { name: name.into(), frame: Rc::new(frame), density: 1.0, png: None }
    }

    fn decode(name: &str, bytes: &[u8], path: &Path) -> Result<Self> {
        let frame = crate::base::picture::decode(bytes, path, limits::IMAGE_PIXELS)?;
        Ok(Self {
            png: bytes.starts_with(b"\x89PNG").then(|| bytes.into()),
            ..Self::new(name, frame)
        })
    }

    pub fn load(path: &Path, effect: &mut Effect) -> Result<Self> {
        effect.files.push(path.into());
        Self::decode(&path.to_string_lossy(), &files::read(path)?, path)
    }

    /// From base64, perhaps of gzip or zlib, of an image. `key` is where the effect holds it.
    pub fn unpack(name: &str, text: &str, key: &str) -> Result<Self> {
        let lenient = GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true);
        let letters: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let packed = GeneralPurpose::new(&alphabet::STANDARD, lenient)
            .decode(letters)
            .map_err(|_| Error::input(format!("{key}: this is not base64")))?;
        let key = Path::new(key);
        let bytes = match packed[..] {
            [0x1f, 0x8b, ..] => {
                files::read_bounded(flate2::read::GzDecoder::new(&packed[..]), key)?
            }
            [0x78, ..] => files::read_bounded(flate2::read::ZlibDecoder::new(&packed[..]), key)?,
            _ => packed,
        };
        Self::decode(name, &bytes, key)
    }

    /// A soft white glow, with a warning that says `why` it is needed.
    pub fn stand_in(why: &str, effect: &mut Effect) -> Self {
        const SIDE: u32 = 32;
        let advice = either(", and --texture FILE gives another", "");
        effect.warn(format!("{why}; a soft glow stands in{advice}"));
        let from_centre = |pixel: u32| (2.0 * f64::from(pixel) + 1.0) / f64::from(SIDE) - 1.0;
        let rgba = (0..SIDE * SIDE).flat_map(|index| {
            let (x, y) = (from_centre(index % SIDE), from_centre(index / SIDE));
            let inside = (1.0 - x * x - y * y).max(0.0);
            [255, 255, 255, (255.0 * inside * inside * inside).round() as u8]
        });
        Self::new("glow", Frame { width: SIDE, height: SIDE, rgba: rgba.collect() })
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.frame, &other.frame)
    }

    /// Whether it looks the same when it is turned half round.
    pub fn is_symmetric(&self) -> bool {
        let pixels = self.frame.pixels();
        pixels.iter().eq(pixels.iter().rev())
    }

    /// The same picture with `density` pixels to each of the effect's, unless that is too large.
    pub fn at_density(&self, density: f64) -> Option<Self> {
        let side = |pixels: u32| (f64::from(pixels) * density / self.density).round() as u32;
        let frame = stretched(&self.frame, side(self.frame.width), side(self.frame.height))?;
        Some(Self { density, ..Self::new(&self.name, frame) })
    }

    /// In the effect's pixels.
    pub fn width(&self) -> f64 {
        f64::from(self.frame.width) / self.density
    }

    /// As a PNG, under a name that is safe in any folder of any system.
    pub fn file(&self) -> Image {
        let is_plain = |c: char| c.is_alphanumeric() || " -_@".contains(c);
        let stem: String =
            stem(&self.name).chars().take(60).map(|c| if is_plain(c) { c } else { '_' }).collect();
        let stem = stem.trim_matches([' ', '_', '-']);
        let device = stem.trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
        let is_barred = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&device.as_str());
        Image {
            name: format!("{}.png", if stem.is_empty() || is_barred { "texture" } else { stem }),
            bytes: self.png.as_deref().map_or_else(|| png_bytes(&self.frame), Vec::from),
        }
    }
}

/// A clear picture, if the size is within the limits.
pub fn blank(width: u32, height: u32) -> Option<Frame> {
    let fits = width.max(height) <= limits::SIDE
        && (1..=limits::IMAGE_PIXELS).contains(&(u64::from(width) * u64::from(height)));
    fits.then(|| Frame::clear(width, height))
}

/// A picture at another size, by its nearest pixels.
pub fn stretched(from: &Frame, width: u32, height: u32) -> Option<Frame> {
    let mut frame = blank(width, height)?;
    let nearest = |at: u32, side: u32, from: u32| (2 * at + 1) * from / (2 * side);
    for (index, pixel) in (0..).zip(frame.pixels_mut()) {
        let x = nearest(index % width, width, from.width);
        let y = nearest(index / width, height, from.height);
        *pixel = from.pixels()[(y * from.width + x) as usize];
    }
    Some(frame)
}

/// The last part of a path from any system, without an extension.
pub fn stem(name: &str) -> &str {
    let base = base_name(name);
    base.rsplit_once('.').map_or(base, |(stem, _)| stem)
}

fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// What a folder holds, in order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_ENTRIES);
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The file that an effect in `folder` means by `name`. Names come from other machines, so the
/// folders in one may be stale, its case wrong and its extension missing.
pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let written = PathBuf::from(name.replace('\\', "/"));
    let base = base_name(name);
    let exact = [written.is_relative().then(|| folder.join(&written)), Some(folder.join(base))];
    exact.into_iter().flatten().find(|path| path.is_file()).or_else(|| {
        let names = ["", ".png", ".jpg", ".webp"].map(|extension| format!("{base}{extension}"));
        let alike = entries(folder).into_iter().filter(|path| {
            let found = path.file_name().unwrap_or_default();
            names.iter().any(|name| found.eq_ignore_ascii_case(name)) && path.is_file()
        });
        alike.min_by_key(|path| !names.iter().any(|name| path.ends_with(name)))
    })
}

/// Why there is no texture, in the words of what failed to read it.
pub fn unusable(fault: &str) -> String {
    format!("the texture cannot be used ({fault})")
}

/// Why there is no texture, when the effect names one that is nowhere.
pub fn missing(key: &str, name: &str) -> String {
    format!("`{key}`: there is no texture \"{}\" beside the effect", excerpt(name))
}
