//! Warns of an effect whose blend gives squares or nothing, with its texture and background.

use super::framing::images;
use crate::{
    base::wording::setting,
    import::Effect,
    scene::{
        Override, Spec,
        draw::{Blend, Factor},
        particles::Particles,
        spec::Background,
    },
};

const OTHER_BLEND: &str = "layer.particles.draw.blend=normal draws it plainly";
const OTHER_BACKGROUND: &str = "background=gray shows it";

/// `spec` is the effect's scene with `overrides` laid over it.
pub fn warn(effect: &mut Effect, spec: &Spec, overrides: &[Override]) {
    let is_set = overrides.iter().any(|change| change.key.contains(".draw.blend"));
    for (index, layer) in spec.particle_layers() {
        let own = effect.layers.get(index).filter(|_| !is_set);
        let name = own.map_or("that is set", |layer| &layer.blend);
        let faults = [
            by_itself(layer).map(|fault| (fault, OTHER_BLEND)),
            on_background(&layer.draw.blend, &spec.background)
                .map(|fault| (fault, OTHER_BACKGROUND)),
        ];
        if let Some((fault, advice)) = faults.into_iter().flatten().next() {
            effect.warn(format!("the blend {name} {fault}; {}", setting(advice)));
        }
    }
}

fn by_itself(layer: &Particles) -> Option<&'static str> {
    use Factor::{One, OneMinusSourceAlpha, OneMinusSourceColor, Zero};
    let Blend::Factors { source, destination } = layer.draw.blend else { return None };
    let has_clear_part =
        || images(layer).flat_map(|(image, _)| image.pixels()).any(|pixel| pixel[3] == 0);
    match (source, destination) {
        (Zero, Zero) => Some("draws black squares"),
        (Zero, One) => Some("draws nothing"),
        // These keep all that is behind a clear texel.
        (_, One | OneMinusSourceAlpha | OneMinusSourceColor) => None,
        _ => has_clear_part().then_some("draws squares, where the texture is clear"),
    }
}

fn on_background(blend: &Blend, background: &Background) -> Option<&'static str> {
    let Background::Color(color) = background else { return None };
    let [red, green, blue, alpha] = color.0;
    let (only_scales, only_covers) = match blend {
        Blend::Multiply => (true, false),
        Blend::Normal | Blend::Add | Blend::Screen | Blend::Erase | Blend::Count => (false, false),
        Blend::Factors { source, destination } => (
            matches!(source, Factor::Zero | Factor::DestinationColor),
            *destination == Factor::OneMinusSourceAlpha,
        ),
    };
    let only_lightens = matches!(blend, Blend::Add | Blend::Screen);
    if alpha < 1.0 {
        (blend.needs_backdrop() || (only_scales && !only_covers))
            .then_some("uses the colour behind it, which a clear background lacks")
    } else if [red, green, blue] == [0.0; 3] {
        only_scales.then_some("only multiplies what is behind it, so nothing shows on black")
    } else {
        (only_lightens && [red, green, blue] == [1.0; 3])
            .then_some("only lightens, so nothing shows on white")
    }
}
