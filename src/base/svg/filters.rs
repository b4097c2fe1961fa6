//! An SVG's filter into the steps that a drawing can take.

use super::Omissions;
use crate::base::drawing::{Color, Effect, Filter, Input, Mode, Rect, Step};
use std::array::from_fn;
use usvg::{
    BlendMode,
    filtra_types::{
        self as svg, ColorInterpolation, ColorMatrix, CompositeOperator, Primitive,
        TransferFunction,
    },
};

const LUMA: [f32; 3] = [0.213, 0.715, 0.072];

/// `None` if it has a step that cannot be taken.
pub fn filter(filter: &usvg::filter::Filter, omissions: &mut Omissions) -> Option<Filter> {
    // A shadow takes several steps, so each result is known by the last of its own.
    let (mut steps, mut results) = (Vec::new(), Vec::new());
    for (node, region) in filter.nodes().iter().zip(filter.subregions()) {
        let renumbered = |input: &Input| match *input {
            Input::Result(at) => results[at],
            source => source,
        };
        let mut inputs: Vec<_> = node.inputs.iter().map(renumbered).collect();
        let mut add = |effect, inputs| {
            let region = Rect::from_xywh(region.x, region.y, region.width, region.height);
            let is_linear = node.color_interpolation == ColorInterpolation::LinearRgb;
            steps.push(Step { effect, inputs, region, is_linear });
            Input::Result(steps.len() - 1)
        };
        let result = if let Primitive::DropShadow(shadow) = &node.primitive {
            let blurred = add(Effect::Blur([shadow.std_dev_x, shadow.std_dev_y]), inputs.clone());
            let moved = add(Effect::Offset([shadow.dx, shadow.dy]), vec![blurred]);
            let ink = add(Effect::Flood(color(shadow.color, shadow.opacity)), vec![]);
            inputs.insert(0, add(Effect::Combine(Mode::IN), vec![moved, ink]));
            add(Effect::Combine(Mode::OVER), inputs)
        } else if let Some(effect) = effect(&node.primitive) {
            // Only a merge lists the back one first.
            if !matches!(node.primitive, Primitive::Merge(_)) {
                inputs.reverse();
            }
            add(effect, inputs)
        } else {
            omissions.insert(
                "its filters that do more than blur, move, tint and blend (embed those parts as a PNG)",
            );
            return None;
        };
        results.push(result);
    }
    Some(Filter { region: filter.rect().to_rect(), steps })
}

fn color(svg::Color { r, g, b, a }: svg::Color, opacity: f32) -> Color {
    [r, g, b, a * opacity]
}

fn effect(primitive: &Primitive<usvg::Group>) -> Option<Effect> {
    Some(match primitive {
        Primitive::Flood(flood) => Effect::Flood(color(flood.color, flood.opacity)),
        Primitive::GaussianBlur(blur) => Effect::Blur([blur.std_dev_x, blur.std_dev_y]),
        Primitive::Offset(offset) => Effect::Offset([offset.dx, offset.dy]),
        Primitive::Merge(_) => Effect::Combine(Mode::OVER),
        Primitive::Blend(blend) => Effect::Combine(blend_mode(blend.mode).into()),
        Primitive::Composite(composite) => Effect::Combine(match composite.operator {
            CompositeOperator::Over => Mode::OVER,
            CompositeOperator::In => Mode::IN,
            CompositeOperator::Out => Mode::OUT,
            CompositeOperator::Atop => Mode::ATOP,
            CompositeOperator::Xor => Mode::XOR,
            CompositeOperator::Lighter => Mode::PLUS,
            CompositeOperator::Arithmetic { k1, k2, k3, k4 } => {
                return Some(Effect::Arithmetic([k1, k2, k3, k4]));
            }
        }),
        Primitive::ColorMatrix(matrix) => Effect::Matrix(rows(*matrix)),
        Primitive::ComponentTransfer(all) => {
            let mut rows = [[0.0; 5]; 4];
            for (at, each) in [&all.red, &all.green, &all.blue, &all.alpha].into_iter().enumerate()
            {
                [rows[at][at], rows[at][4]] = match each {
                    TransferFunction::Identity => [1.0, 0.0],
                    TransferFunction::Linear { slope, intercept } => [*slope, *intercept],
                    TransferFunction::Table(ends) if ends.len() == 2 => {
                        [ends[1] - ends[0], ends[0]]
                    }
                    _ => return None,
                };
            }
            Effect::Matrix(rows)
        }
        _ => return None,
    })
}

fn rows(matrix: ColorMatrix) -> [[f32; 5]; 4] {
    /// What a quarter of a turn of the hue adds to grey.
    const TURNED: [[f32; 3]; 3] =
        [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]];
    let (kept, turned) = match matrix {
        ColorMatrix::Matrix(all) => return from_fn(|row| from_fn(|at| all[row * 5 + at])),
        ColorMatrix::LuminanceToAlpha => {
            return [[0.0; 5], [0.0; 5], [0.0; 5], [LUMA[0], LUMA[1], LUMA[2], 0.0, 0.0]];
        }
        ColorMatrix::Saturate(share) => (share, 0.0),
        ColorMatrix::HueRotate(degrees) => {
            (libm::cosf(degrees.to_radians()), libm::sinf(degrees.to_radians()))
        }
    };
    from_fn(|row| {
        from_fn(|at| {
            let own = f32::from(u8::from(row == at));
            match row < 3 && at < 3 {
                true => LUMA[at] + (own - LUMA[at]) * kept + TURNED[row][at] * turned,
                false => own,
            }
        })
    })
}

fn blend_mode(mode: svg::BlendMode) -> BlendMode {
    macro_rules! same {
        ($($name:ident)*) => { match mode { $(svg::BlendMode::$name => BlendMode::$name,)* } };
    }
    same!(Normal Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight
        Difference Exclusion Hue Saturation Color Luminosity)
}
