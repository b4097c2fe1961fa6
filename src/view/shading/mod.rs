//! Looks that take a program for each pixel.
//!
//! [`styles`] joins three things into that program: the `figure`, which says where on its shape a
//! pixel is; the plan's formulas of that place; and a texture and erosion. `placement` then gives
//! each primitive the values that the program reads.

mod figure;
mod placement;

pub use placement::{enter_plane, lean, shade_ribbons};

use super::textures::{Fit, Textures};
use crate::{
    Result,
    formula::{Graph, Node, Noise, Number},
    plan::{Erosion, Shading},
    raster::{self, Base, Blend, Fragment, PLACEMENT, Placement, Sampler, Shader, Style},
    scene::{
        Spec,
        context::Image,
        draw::{Draw, Shape},
        surface::{Erode, Tiling},
    },
};
use figure::{Point, Surface};
use std::{array::from_fn, cell::RefCell, f32::consts::TAU, sync::Arc};

/// A premultiplied colour.
type Light<'g> = [Number<'g>; 4];

/// How much the erosion's noise mostly changes over one of its bumps.
const NOISE_SLOPE: f32 = 0.7;

/// The styles of a shaded look, given those that it would have unshaded.
pub fn styles(
    spec: &Spec,
    draw: &Draw,
    shading: &Shading,
    plain: Vec<Style>,
    textures: &mut Textures,
) -> Result<Vec<Style>> {
    let made = |image: &Image| {
        let size = [image.0.width, image.0.height].map(|side| side as f32);
        textures.of(image, [1, 1], Fit { size, snap: false })
    };
    let texture = draw.texture.as_ref().map(|tiling| &tiling.image).map(made).transpose()?;
    let shade = |(index, plain): (usize, Style)| {
        let graph = RefCell::default();
        let maker = Maker { graph: &graph, spec, draw, shading };
        let (base, light) = maker.light(plain.shape, texture.clone(), index > 0);
        let program = graph.borrow().compile(&light.map(|channel| channel.node));
        let shader = Shader { base, program, stride: PLACEMENT + shading.value_count() };
        Style { shape: raster::Shape::Shaded(Arc::new(shader)), ..plain }
    };
    Ok(plain.into_iter().enumerate().map(shade).collect())
}

/// A shader's graph while it is built.
struct Maker<'g> {
    graph: &'g RefCell<Graph<Fragment>>,
    spec: &'g Spec,
    draw: &'g Draw,
    shading: &'g Shading,
}

impl<'g> Maker<'g> {
    fn input(&self, input: Fragment) -> Number<'g> {
        let node = self.graph.borrow_mut().input(input);
        Number::of(self.graph, node)
    }

    /// What the plan works out, at a place on the shape if it needs one.
    fn planned(&self, node: Node, uv: &[Number<'g>]) -> Number<'g> {
        let value = |index| self.input(Fragment::Value(PLACEMENT + index)).node;
        let values: Vec<_> = (0..self.shading.value_count()).map(value).collect();
        let uv: Vec<_> = uv.iter().map(|axis| axis.node).collect();
        let node = self.shading.copy_to(&mut self.graph.borrow_mut(), node, &values, &uv);
        Number::of(self.graph, node)
    }

    /// A ribbon's core keeps its own colour, and comes and goes with the ribbon.
    fn light(
        &self,
        plain: raster::Shape,
        texture: Option<Arc<[raster::Texture]>>,
        is_core: bool,
    ) -> (Base, Light<'g>) {
        let (base, surface) = self.surface(plain, is_core);
        let uv = surface.uv.map(|share| share.clamp(0.0, 1.0));
        let surface = Surface { uv, ..surface };
        let [red, green, blue, alpha] = self.shading.light.map(|node| self.planned(node, &uv));
        let mut tint = [red * alpha, green * alpha, blue * alpha, alpha];
        if let (Some(tiling), Some(cells)) = (&self.draw.texture, texture) {
            tint = product(tint, self.tiled(tiling, cells, &surface));
        }
        let tint = if is_core { [tint[3]; 4] } else { tint };
        let drawn = from_fn(|channel| self.input(Fragment::Drawn(channel)));
        let light = product(product(drawn, surface.light), tint);
        match self.draw.erode.as_ref().zip(self.shading.erosion) {
            Some((erode, erosion)) => (base, self.eroded(light, erode, erosion, &surface)),
            None => (base, light),
        }
    }

    fn surface(&self, plain: raster::Shape, is_core: bool) -> (Base, Surface<'g>) {
        let placement = Placement::read(|index| self.input(Fragment::Value(index)));
        let (place, is_tilted) =
            ([0, 1].map(|axis| self.input(Fragment::Place(axis))), self.draw.tilt.is_some());
        let point = Point::new(placement, place, is_tilted && self.spec.camera.is_some());
        let drawn = |shape| Base::Drawn(Style { shape, blend: Blend::Normal });
        match &self.draw.shape {
            Shape::Ribbon(ribbon) => {
                let ([along, across], [length, width]) = (place, placement.sides);
                let share = if is_core { ribbon.core } else { 1.0 };
                let uv = [along, (across - 0.5) * share + 0.5];
                (drawn(plain), Surface::whole(uv, [length, width / share]))
            }
            Shape::Links(_) => (drawn(plain), Surface::whole(place, placement.sides)),
            Shape::Ring(_) | Shape::Arc(_) => {
                let arc = self.shading.arc.map(|keys| keys.map(|node| self.planned(node, &[])));
                (Base::Plane { reach: 1.0 }, point.band(arc))
            }
            _ if is_tilted => {
                (Base::Plane { reach: std::f32::consts::SQRT_2 }, point.figure(&plain))
            }
            _ => (drawn(plain), Surface::whole(point.uv(), placement.sides)),
        }
    }

    fn tiled(
        &self,
        tiling: &Tiling,
        cells: Arc<[raster::Texture]>,
        surface: &Surface<'g>,
    ) -> Light<'g> {
        let scrolled = self.shading.scrolled.expect("the plan scrolls a texture");
        let [x, y] = from_fn(|axis| {
            (surface.uv[axis] * tiling.repeat[axis])
                .minus(self.planned(scrolled[axis], &[]))
                .fract()
        });
        let [width, height] =
            from_fn(|axis| surface.sides[axis] / tiling.repeat[axis].abs().max(1e-3));
        Number::call(
            Arc::new(Sampler { cells, repeats: true }),
            &[x, y, x.constant(0.0), width, height],
        )
    }

    fn eroded(
        &self,
        light: Light<'g>,
        erode: &Erode,
        erosion: Erosion,
        surface: &Surface<'g>,
    ) -> Light<'g> {
        let [along, across] = erode.bumps.unwrap_or(match self.draw.shape {
            Shape::Ring(_) => [24.0, 1.0],
            Shape::Arc(_) | Shape::Ribbon(_) | Shape::Links(_) => [6.0, 2.0],
            _ => [4.0, 4.0],
        });
        let ([u, v], depth) = (surface.uv, self.planned(erosion.depth, &[]));
        let point = if let Shape::Ring(_) = self.draw.shape {
            // Round a cylinder, so that it has no seam.
            let (sin, cos) = u.sin_cos();
            [cos * (along / TAU), sin * (along / TAU), v * across + depth]
        } else {
            [u * along, v * across, depth]
        };
        let [noise] = Number::call(Arc::new(Noise::new(self.spec.seed)), &point);
        let turn = (noise * 0.6 + 0.5).clamp(0.0, 1.0);

        let [length, width] = [surface.sides[0], surface.sides[1] * surface.girth];
        let [a, b] = [along / length.max(1.0), across / width.max(1.0)];
        let fade = ((a * a + b * b).sqrt() * NOISE_SLOPE).max(erode.softness.max(1e-4));
        // At 0 nothing has begun to fade, and at 1 everything has ended.
        let kept =
            |amount: Number<'g>| ((turn - amount * (1.0 + fade)) / fade + 1.0).clamp(0.0, 1.0);
        let amount = self.planned(erosion.amount, &surface.uv);
        let heated = erosion.hot.map_or(light, |hot| {
            let [red, green, blue, strength] = hot.map(|node| self.planned(node, &[]));
            // The edge starts from nothing, so that it does not appear all at once.
            let heat = (1.0 - kept(amount + amount.min(erode.edge))) * strength;
            let mixed = |channel: usize, hot: Number<'g>| light[channel].lerp(hot * light[3], heat);
            [mixed(0, red), mixed(1, green), mixed(2, blue), light[3]]
        });
        product(heated, [kept(amount); 4])
    }
}

fn product<'g>(a: Light<'g>, b: Light<'g>) -> Light<'g> {
    from_fn(|channel| a[channel] * b[channel])
}
