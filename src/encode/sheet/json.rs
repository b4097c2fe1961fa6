//! The JSON beside a sheet, in TexturePacker's hash layout, which most 2D engines read.

use super::{Part, layout::Layout};
use crate::{
    base::clip::Clip,
    encode::{frame_files::digits_for, passes, rect::Rect},
};
use serde_json::{Map, Value, json};
use std::path::Path;

/// `starts` has the index in the layout of each part's first frame.
pub fn describe(parts: &[Part], starts: &[usize], image: &Path, layout: &Layout) -> Value {
    let (mut frames, mut animations) = (Map::new(), Map::new());
    for (part, &start) in parts.iter().zip(starts) {
        let own = entries(part, &layout.frames[start..]);
        animations.insert(part.name.into(), own.keys().cloned().collect());
        frames.extend(own);
    }
    json!({ "frames": frames, "animations": animations, "meta": meta(parts, image, layout) })
}

fn entries(&Part { name, clip }: &Part, places: &[Rect]) -> Map<String, Value> {
    let (info, placement, options) = (clip.info(), clip.placement(), clip.options);
    let (canvas, crop) = (placement.canvas, placement.crop);
    let rect = |r: Rect| json!({ "x": r.x, "y": r.y, "w": r.width, "h": r.height });
    // Engines take the pivot as a share of the untrimmed frame, so trimming cannot move it.
    let upscale = f64::from(options.upscale.unwrap_or(1));
    let [x, y] = options.pivot.map_or([0.5; 2], |[x, y]| {
        [x * upscale / canvas.width as f64, y * upscale / canvas.height as f64]
    });
    // Rounding each frame's end, and not its length, keeps the total right.
    let starts =
        Vec::from_iter([0].into_iter().chain(clip.ends(1000).map(|end| (end + 0.5) as u64)));
    let digits = digits_for(info.length);
    let entry = |(index, number): (usize, &u32)| {
        let frame = json!({
            "frame": rect(places[index]),
            "rotated": false,
            "trimmed": crop != canvas,
            "spriteSourceSize": rect(crop),
            "sourceSize": { "w": canvas.width, "h": canvas.height },
            "duration": starts[index + 1] - starts[index],
            // Phaser reads the first, and PixiJS the second.
            "pivot": { "x": x, "y": y },
            "anchor": { "x": x, "y": y },
        });
        (format!("{name}_{number:0digits$}"), frame)
    };
    info.frames.iter().enumerate().map(entry).collect()
}

fn meta(parts: &[Part], image: &Path, layout: &Layout) -> Value {
    let clip = parts[0].clip;
    let (info, options) = (clip.info(), clip.options);
    let mut meta = json!({
        "app": "sparkreel",
        "version": env!("CARGO_PKG_VERSION"),
        "image": image.file_name().unwrap_or_default().to_string_lossy(),
        "format": "RGBA8888",
        "size": { "w": layout.width, "h": layout.height },
        "scale": scale_in_name(image).unwrap_or(1.0).to_string(),
        "fps": info.fps,
    });
    if let Some([columns, rows]) = layout.grid {
        (meta["columns"], meta["rows"]) = (columns.into(), rows.into());
    }
    meta["premultipliedAlpha"] = options.is_premultiplied().into();
    let infos = || parts.iter().map(|part| (part.name, part.clip.info()));
    if let Some(seed) = info.seed.filter(|_| infos().all(|(_, own)| own.seed == info.seed)) {
        meta["seed"] = seed.into();
    }
    if parts.len() > 1 {
        meta["clips"] = infos()
            .map(|(name, own)| (name, json!({ "fps": own.fps, "seed": own.seed })))
            .collect();
    }
    passes::describe(&mut meta, options, clip.coding(), [layout.width, layout.height]);
    meta
}

/// The 2 of `boom@2x.png`. PixiJS 7 believes the name and PixiJS 8 the JSON, so they must agree.
fn scale_in_name(image: &Path) -> Option<f64> {
    image.file_stem()?.to_str()?.split('@').skip(1).find_map(|rest| {
        let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.')?;
        rest[..end].parse().ok().filter(|&scale| scale > 0.0 && rest[end..].starts_with('x'))
    })
}
