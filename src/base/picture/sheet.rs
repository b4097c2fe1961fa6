//! One animation of a sprite sheet, by the JSON beside it: ours, or another in TexturePacker's layout.

use crate::{
    Error, Frame, Result,
    base::{files, limits, memory, time::Time},
};
use serde::Deserialize;
use serde_json::Value;
use std::{collections::BTreeMap, path::Path, sync::Arc};

/// What the JSON says of one animation.
#[derive(Clone)]
pub struct Sheet {
    /// The picture's file, from the folder of the JSON.
    pub image: String,
    /// As a share of the untrimmed frame, if that is not its centre.
    pub pivot: Option<[f32; 2]>,
    /// When each frame ends.
    pub ends: Vec<Time>,
    /// Never empty.
    cells: Vec<Cell>,
    size: Option<Size>,
    is_premultiplied: bool,
}

#[derive(Deserialize)]
struct Json {
    /// By name, or in a list.
    frames: Value,
    #[serde(default)]
    animations: BTreeMap<String, Vec<String>>,
    meta: Meta,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cell {
    frame: Rect,
    /// Turned a quarter clockwise on the sheet.
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Rect>,
    source_size: Option<Size>,
    /// In milliseconds.
    duration: Option<u32>,
    pivot: Option<Point>,
}

#[derive(Clone, Copy, Deserialize)]
struct Rect {
    x: u32,
    y: u32,
    w: u32,
    h: u32,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct Size {
    w: u32,
    h: u32,
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: String,
    size: Option<Size>,
    fps: Option<f64>,
    #[serde(default)]
    premultiplied_alpha: bool,
    #[serde(default)]
    clips: BTreeMap<String, Clip>,
}

#[derive(Deserialize)]
struct Clip {
    fps: f64,
}

/// A sheet's JSON, and the animation after the `#` in `x.sheet.json#north`.
pub fn split_name(name: &str) -> Option<(&str, Option<&str>)> {
    let lower = name.to_ascii_lowercase();
    match lower.find(".json#") {
        Some(at) => Some((&name[..at + 5], Some(&name[at + 6..]))),
        None => lower.ends_with(".json").then_some((name, None)),
    }
}

impl Sheet {
    /// `animation` may be left out if there is only one.
    pub fn parse(bytes: &[u8], path: &Path, animation: Option<&str>) -> Result<Self> {
        let fail = |why: String| Error::input(format!("{}: {why}", path.display()));
        let malformed = |cause| fail(format!("this is not a sprite sheet's JSON: {cause}"));
        let Json { frames, animations, meta } =
            serde_json::from_str(&files::decode_text(bytes, path)?).map_err(malformed)?;
        let chosen = choose(&animations, animation).map_err(fail)?;
        let cells: Vec<&Value> = match (&frames, chosen) {
            (Value::Object(cells), Some((_, names))) => {
                let missing = |name| fail(format!("the animation has `{name}`, which is no frame"));
                names
                    .iter()
                    .map(|name| cells.get(name).ok_or_else(|| missing(name)))
                    .collect::<Result<_>>()?
            }
            (Value::Object(cells), None) => cells.values().collect(),
            (other, _) => other.as_array().into_iter().flatten().collect(),
        };
        let cells = cells.into_iter().map(Cell::deserialize).collect::<Result<Vec<_>, _>>();
        let cells = cells.map_err(malformed)?;
        let whole = cells.first().ok_or_else(|| fail("there are no frames".into()))?.whole();
        if cells.iter().any(|cell| cell.whole() != whole) {
            return Err(fail("the frames of an animation must have one `sourceSize`".into()));
        }
        let pixels = u64::from(whole.w) * u64::from(whole.h);
        if !(1..=limits::IMAGE_PIXELS).contains(&pixels) || whole.w.max(whole.h) > limits::SIDE {
            let (Size { w, h }, side, most) = (whole, limits::SIDE, limits::IMAGE_PIXELS);
            return Err(fail(format!(
                "frames of {w}x{h} are outside the limits of {side} a side and 1 to {most} pixels"
            )));
        }
        let fps =
            chosen.and_then(|(name, _)| meta.clips.get(name)).map(|clip| clip.fps).or(meta.fps);
        let pivot =
            cells[0].pivot.map(|Point { x, y }| [x, y].map(|share| share.clamp(-100.0, 100.0)));
        Ok(Self {
            image: meta.image,
            pivot: pivot.filter(|&pivot| pivot != [0.5; 2]),
            ends: ends(&cells, fps),
            cells,
            size: meta.size,
            is_premultiplied: meta.premultiplied_alpha,
        })
    }

    /// Joins it to its picture, unless that is another sheet's.
    pub fn with(self, picture: Frame, path: &Path) -> Result<SheetFrames> {
        let Frame { width, height, .. } = picture;
        let size = Size { w: width, h: height };
        if self.size.is_some_and(|own| own != size)
            || !self.cells.iter().all(|cell| cell.fits(size))
        {
            return Err(Error::input(format!(
                "{}: the JSON does not fit this picture of {width}x{height}; write them again together",
                path.display()
            )));
        }
        Ok(SheetFrames(Arc::new((self, picture))))
    }
}

type Chosen<'a> = Option<(&'a String, &'a Vec<String>)>;

fn choose<'a>(
    all: &'a BTreeMap<String, Vec<String>>,
    name: Option<&str>,
) -> Result<Chosen<'a>, String> {
    const MOST_LISTED: usize = 16;
    let listed = || {
        let names: Vec<_> = all.keys().take(MOST_LISTED).map(String::as_str).collect();
        names.join(", ") + if all.len() > MOST_LISTED { ", …" } else { "" }
    };
    match name {
        None if all.len() <= 1 => Ok(all.first_key_value()),
        None => Err(format!(
            "this atlas has several animations; add # and one of them to its name: {}",
            listed()
        )),
        Some(_) if all.is_empty() => Err("this sheet names no animations; leave out the #".into()),
        Some(name) => all
            .get_key_value(name)
            .map(Some)
            .ok_or_else(|| format!("there is no animation `{name}`; choose from: {}", listed())),
    }
}

/// Durations are rounded, so a rate that they agree with is more exact. With neither, a frame lasts
/// as a GIF's does.
fn ends(cells: &[Cell], fps: Option<f64>) -> Vec<Time> {
    let is_steady = |fps: &f64| {
        let mut durations = cells.iter().filter_map(|cell| cell.duration);
        durations.all(|milliseconds| (f64::from(milliseconds) - 1e3 / fps).abs() <= 1.0)
    };
    if let Some(fps) = fps.filter(|fps| (0.001..=1000.0).contains(fps)).filter(is_steady) {
        return (1..=cells.len() as u32).map(|n| Time::of_event(n.into(), fps)).collect();
    }
    let mut end = Time::ZERO;
    let next = |cell: &Cell| {
        let milliseconds = cell.duration.filter(|&duration| duration > 0).unwrap_or(100);
        end = (end + Time::from_seconds(f64::from(milliseconds) / 1e3)).min(Time::NEVER);
        end
    };
    cells.iter().map(next).collect()
}

impl Cell {
    /// Of the untrimmed frame.
    fn whole(&self) -> Size {
        self.source_size.unwrap_or(Size { w: self.frame.w, h: self.frame.h })
    }

    /// Where its pixels are in that.
    fn corner(&self) -> [u32; 2] {
        self.sprite_source_size.map_or([0; 2], |rect| [rect.x, rect.y])
    }

    fn fits(&self, sheet: Size) -> bool {
        let (Rect { x, y, w, h }, [left, top], whole) = (self.frame, self.corner(), self.whole());
        let [across, down] = if self.rotated { [h, w] } else { [w, h] };
        [(x, across, sheet.w), (y, down, sheet.h), (left, w, whole.w), (top, h, whole.h)]
            .into_iter()
            .all(|(start, length, room)| start.saturating_add(length) <= room)
    }
}

/// The frames of a sheet's animation, as they were before trimming.
#[derive(Clone)]
pub struct SheetFrames(Arc<(Sheet, Frame)>);

impl SheetFrames {
    pub fn sheet(&self) -> &Sheet {
        &self.0.0
    }

    pub fn frame(&self, index: usize) -> Result<Frame> {
        let (sheet, picture) = &*self.0;
        let cell = sheet.cells[index];
        let (Rect { x, y, w, h }, [left, top], whole) = (cell.frame, cell.corner(), cell.whole());
        memory::claim(whole.w as usize * whole.h as usize * 4)
            .map_err(|exhausted| exhausted.error("a sheet's frames", "use a smaller sheet"))?;
        let mut frame = Frame::clear(whole.w, whole.h);
        let (from, to) = (picture.pixels(), frame.pixels_mut());
        for (column, row) in (0..h).flat_map(|row| (0..w).map(move |column| (column, row))) {
            let [across, down] = if cell.rotated { [h - 1 - row, column] } else { [column, row] };
            let pixel = from[((y + down) * picture.width + x + across) as usize];
            to[((top + row) * whole.w + left + column) as usize] =
                if sheet.is_premultiplied { straight(pixel) } else { pixel };
        }
        Ok(frame)
    }
}

/// Added light has more colour than alpha, and gets the least alpha that can hold it.
fn straight([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    let alpha = r.max(g).max(b).max(a);
    let over = u32::from(alpha.max(1));
    let [r, g, b] = [r, g, b].map(|level| ((u32::from(level) * 255 + over / 2) / over) as u8);
    [r, g, b, alpha]
}
