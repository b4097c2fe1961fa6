//! The texture, size, colour and blend of a Particle Designer effect.

use super::{
    names::Names,
    settings::{Runtime, Settings},
};
use crate::{
    Result,
    base::files,
    import::{
        Effect, Options,
        effect::Layer,
        span::Span,
        texture::{self, Picture},
        value::{Keys, Value},
    },
    scene::draw::Factor,
};

pub fn dress(
    file: &Settings,
    options: &Options,
    layer: &mut Layer,
    effect: &mut Effect,
) -> Result<()> {
    let (name, data) = (file.text("textureFileName"), file.text("textureImageData"));
    let given = options.textures.iter().map(|path| Picture::load(path, effect));
    let mut pictures = given.collect::<Result<Vec<_>>>()?;
    if pictures.is_empty() {
        pictures.push(own_texture(file, name, data, effect));
    }
    // The named file is the user's art, even where another copy is drawn.
    let named = name.and_then(|name| texture::find(files::folder_of(file.path), name));
    let unread = named.filter(|path| !effect.files.contains(path));
    effect.files.extend(unread);
    layer.images = effect.add_images(&pictures);
    let frame = &pictures[0].frame;
    if file.runtime == Runtime::Cocos && frame.width != frame.height {
        // cocos2d stretches any texture over a square.
        layer.draw.set("aspect", (f64::from(frame.width) / f64::from(frame.height)).min(1e4));
    }

    let least = if file.runtime == Runtime::Starling { 0.1 } else { 0.0 };
    let base = file.expected("startParticleSize", 32.0)?;
    let start = Span::around(base, file.number("startParticleSizeVariance")?).at_least(least);
    let end = file.span("finishParticleSize", "finishParticleSizeVariance")?.at_least(least);
    layer.draw.set("size", start);
    if !file.means_unchanged("finishParticleSize")? && (start != end || start.constant().is_none())
    {
        layer.draw.set("size_at_death", end);
    }

    let blend = BlendFunc::read(file, layer, effect)?;
    let (mut start, mut end) = (tint(file, "startColor")?, tint(file, "finishColor")?);
    if !blend.heeds_alpha() {
        (start[3], end[3]) = (Span::exactly(1.0), Span::exactly(1.0));
    }
    set_tint(&mut layer.draw, "color", start);
    if start != end || start.iter().any(|channel| channel.constant().is_none()) {
        set_tint(&mut layer.draw, "color_at_death", end);
    }
    if let Some(blend) = blend.value() {
        layer.draw.set("blend", blend);
    }
    Ok(())
}

fn own_texture(
    file: &Settings,
    name: Option<&str>,
    data: Option<&str>,
    effect: &mut Effect,
) -> Picture {
    let (name_key, data_key) = (file.called("textureFileName"), file.called("textureImageData"));
    // Particle Designer goes by the data when there is any; cocos2d tries the name first.
    let by_name = name.filter(|_| file.runtime == Runtime::Cocos || data.is_none());
    let beside = |name: Option<&str>| texture::find(files::folder_of(file.path), name?);
    let mut faults = Vec::new();
    let mut vet = |outcome: Result<Picture>| outcome.map_err(|e| faults.push(e.to_string())).ok();
    let fallback = file.path.file_name().unwrap_or_default().to_string_lossy();
    let unpack = |data| Picture::unpack(name.unwrap_or(&fallback), data, &format!("`{data_key}`"));
    let named = beside(by_name).and_then(|path| Some((vet(Picture::load(&path, effect))?, path)));
    if let (Some((picture, path)), Some(data)) = (&named, data)
        && unpack(data).is_ok_and(|embedded| embedded.frame != picture.frame)
    {
        effect.notes.push(format!(
            "{} is drawn, as in cocos2d-x, but the texture in `{data_key}` is another; move the \
             file away to draw that one",
            path.display()
        ));
    }
    let picture = (named.map(|(picture, _)| picture))
        .or_else(|| vet(unpack(data?)))
        .or_else(|| vet(Picture::load(&beside(name.filter(|_| by_name.is_none()))?, effect)));
    let unusable = texture::unusable(&faults.join("; "));
    let handle =
        ["spriteFrameUuid", "textureUuid"].into_iter().find(|key| file.text(key).is_some());
    let why = match (picture, name, handle) {
        (Some(picture), ..) => {
            if !faults.is_empty() {
                effect.warn(format!("{unusable}; the effect's other copy of it is used"));
            }
            effect.shows_own_texture = true;
            return picture;
        }
        _ if !faults.is_empty() => unusable,
        (_, Some(name), _) => texture::missing(name_key, name),
        (.., Some(key)) => format!("`{key}` names a texture that only Cocos Creator can find"),
        _ => "the effect names no texture".into(),
    };
    Picture::stand_in(&why, effect)
}

fn tint(file: &Settings, key: &str) -> Result<[Span; 4]> {
    let mut channels = [Span::default(); 4];
    for (span, channel) in channels.iter_mut().zip(["Red", "Green", "Blue", "Alpha"]) {
        let base = match key {
            "startColor" => file.expected(&format!("{key}{channel}"), 1.0)?,
            _ => file.number(&format!("{key}{channel}"))?,
        };
        let variance = file.number(&format!("{key}Variance{channel}"))?;
        let level = |value: f64| (value.clamp(-500.0, 500.0) * 1000.0).round() / 1000.0;
        *span = Span::around(level(base), level(variance));
        // Starling leaves the ends as drawn, and cuts off only what it shows.
        if file.runtime == Runtime::Cocos {
            *span = span.at_least(0.0).at_most(1.0);
        }
    }
    Ok(channels)
}

fn set_tint(keys: &mut Keys, key: &str, channels: [Span; 4]) {
    let plain = |span: &Span| span.constant().is_some_and(|level| (0.0..=1.0).contains(&level));
    if channels.iter().all(plain) {
        return keys.set(key, Value::color(channels.map(|span| span.min)));
    }
    let named = ["red", "green", "blue", "alpha"].into_iter().zip(channels);
    keys.set(key, named.fold(Keys::default(), |tint, (channel, span)| tint.with(channel, span)));
}

/// An OpenGL blend factor, as it acts on an opaque screen.
fn factor_of(code: f64) -> Option<Factor> {
    Some(match code {
        // 772 and 773 are the destination's alpha, which was 1 where the effect was designed.
        0.0 | 773.0 => Factor::Zero,
        1.0 | 772.0 => Factor::One,
        768.0 => Factor::SourceColor,
        769.0 => Factor::OneMinusSourceColor,
        770.0 => Factor::SourceAlpha,
        771.0 => Factor::OneMinusSourceAlpha,
        774.0 => Factor::DestinationColor,
        775.0 => Factor::OneMinusDestinationColor,
        _ => return None,
    })
}

struct BlendFunc {
    source: Factor,
    destination: Factor,
}

impl BlendFunc {
    fn read(file: &Settings, layer: &mut Layer, effect: &mut Effect) -> Result<Self> {
        let mut factor = |key: &str, usual: f64| -> Result<(Factor, f64)> {
            let mut code = file.expected_code(key, usual, &Names::BLEND_FACTORS)?;
            if factor_of(code).is_none() {
                effect
                    .warn(format!("`{key}` is {code}, which is no blend factor; {usual} is used"));
                code = usual;
            }
            Ok((factor_of(code).unwrap_or(Factor::One), code))
        };
        let (source, first) = factor("blendFuncSource", 770.0)?;
        let (destination, second) = factor("blendFuncDestination", 771.0)?;
        layer.blend = format!("{first}/{second} of `blendFuncSource` and `blendFuncDestination`");
        Ok(Self { source, destination })
    }

    /// Particle Designer and cocos2d-x leave the tint unmultiplied, so only a factor can fade it.
    fn heeds_alpha(&self) -> bool {
        [self.source, self.destination]
            .iter()
            .any(|factor| matches!(factor, Factor::SourceAlpha | Factor::OneMinusSourceAlpha))
    }

    /// `None` for the default.
    fn value(&self) -> Option<Value> {
        // Our colours are already multiplied by their alpha.
        let source = if self.source == Factor::SourceAlpha { Factor::One } else { self.source };
        Some(match (source, self.destination) {
            (Factor::One, Factor::OneMinusSourceAlpha) => return None,
            (Factor::One, Factor::One) => "add".into(),
            (Factor::One, Factor::OneMinusSourceColor)
            | (Factor::OneMinusDestinationColor, Factor::One) => "screen".into(),
            (Factor::DestinationColor, Factor::OneMinusSourceAlpha) => "multiply".into(),
            (source, destination) => {
                let factors = Keys::default().with("source", source.word());
                factors.with("destination", destination.word()).into()
            }
        })
    }
}
