//! Made-up clouds, against closed forms.

use super::*;
use crate::base::{
    color::BlendSpace,
    math::{sin_cos, vec3},
    simd::{level, levels},
};

/// Gas whose smoke and heat are a function of the cell.
struct Made<F>(Cells, F);

impl<F: Fn([i32; 3]) -> [f32; 2] + Sync> Source for Made<F> {
    fn bounds(&self) -> Cells {
        self.0.clone()
    }

    fn row(&self, [first, y, z]: [i32; 3], smoke: &mut [f32], heat: &mut [f32]) {
        for (x, (smoke, heat)) in (first..).zip(smoke.iter_mut().zip(heat)) {
            let is_inside = self.0.iter().zip([x, y, z]).all(|(cells, at)| cells.contains(&at));
            [*smoke, *heat] = if is_inside { self.1([x, y, z]) } else { [0.0; 2] };
        }
    }

    fn velocity(&self, place: Vec3) -> Vec3 {
        vec3(place.y, -9.0, 0.5 * place.x)
    }
}

const SIDE: usize = 48;

fn plain() -> Look {
    Look {
        smoke_depth: 0.5,
        flame_depth: 0.1,
        fierceness: 1.0,
        albedo: [0.2, 0.3, 0.4],
        fire: Look::fire_of([1.0, 0.3, 0.01]),
        glow: [0.5, 0.1, 0.0],
        glow_reach: 4.0,
        toward_sun: vec3(0.6, -0.64, 0.48),
        sun: [1.0; 3],
        sky: [0.1; 3],
        detail: 0.0,
        space: BlendSpace::Linear,
    }
}

/// With the cells at x and y of 0 in the middle of the frame.
fn flat(pitch: f32) -> Viewport {
    Viewport { size: [SIDE; 2], origin: [0.5 * SIDE as f32; 2], pitch, lean: 0.0 }
}

fn middle(slab: &Slab, channel: usize) -> f32 {
    let mut rows = slab.strip(SIDE / 2 / 16, 0).unwrap().each_row(slab.channels);
    rows.find(|&(y, _)| y == SIDE / 2).map_or(0.0, |(_, spans)| spans[channel][SIDE / 2 % 16])
}

fn draw(
    pool: &Pool,
    source: &dyn Source,
    look: &Look,
    viewport: Viewport,
    cuts: &[i32],
) -> Vec<Slab> {
    Lit::new(level(), pool, source, look, 0.0, true).unwrap().slabs(viewport, cuts).unwrap()
}

#[test]
fn a_uniform_slab_lets_through_what_beers_law_says_at_any_scale_and_however_it_is_cut() {
    let pool = Pool::default();
    for (thickness, smoke) in [(1, 0.1), (20, 0.01), (7, 0.4), (2, 2.0), (30, 0.3)] {
        let slab = Made([-20..20, -20..20, 3..3 + thickness], |_| [smoke, 0.0]);
        let wanted = libm::expf(-0.5 * smoke * thickness as f32);
        for (pitch, cuts) in [(0.2, &[][..]), (1.0, &[4]), (1.51, &[]), (7.3, &[3, 5, 6, 12])] {
            let slabs = draw(&pool, &slab, &plain(), flat(pitch), cuts);
            let left: f32 =
                slabs.iter().map(|slab| 1.0 - middle(slab, Channel::COVERAGE)).product();
            assert!(
                (left / wanted - 1.0).abs() < 0.003,
                "{thickness} {pitch}: {left} for {wanted}"
            );
        }
    }
}

#[test]
fn a_slab_that_is_seen_aslant_is_thicker_by_the_secant() {
    let (pool, slab) = (Pool::default(), Made([-40..40, -12..12, -5..5], |_| [0.2, 0.0]));
    for turns in [0.0, 0.08, 0.16, 0.45] {
        let (sin, cos) = sin_cos(turns);
        let axes = [vec3(cos, 0.0, sin), vec3(0.0, 1.0, 0.0), vec3(-sin, 0.0, cos)];
        let eye = Eye { target: Vec3::ZERO, distance: 200.0, axes, focal: 400.0, near: 4.0 };
        let seen = Frustum::new(level(), &pool, &slab, (eye, [SIDE; 2]), slab.bounds());
        let seen = seen.unwrap().unwrap();
        let left =
            1.0 - middle(&draw(&pool, &seen, &plain(), seen.viewport, &[])[0], Channel::COVERAGE);
        let wanted = libm::expf(-1.0 / cos.abs());
        assert!((left / wanted - 1.0).abs() < 0.02, "{turns}: {left} for {wanted}");
    }
}

#[test]
fn a_beam_fades_through_a_slab_by_its_slanted_depth_from_every_side() {
    let pool = Pool::default();
    for (axis, sign) in [0, 1, 2].into_iter().flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let mut cells = [-24..24, -24..24, -24..24];
        cells[axis] = -10..11;
        let (cloud, _) = Cloud::new(level(), &pool, &Made(cells, |_| [0.1, 0.0])).unwrap();
        let mut toward = [0.36, -0.48, 0.36];
        (toward[axis], toward[(axis + 1) % 3], toward[(axis + 2) % 3]) = (0.8 * sign, -0.48, 0.36);
        let lit = light::beam(&cloud, toward.into(), 1.0).unwrap();
        let [x, y, z] = cloud.origin.map(|first| -first as usize);
        let direct = libm::expf(-0.1 * 10.5 / 0.8);
        let wanted = direct + light::SCATTERED * direct * (1.0 - direct) / (direct + light::DUSK);
        let found = lit[cloud.shape.row(y, z) + x];
        assert!((found / wanted - 1.0).abs() < 0.05, "{axis} {sign}: {found} for {wanted}");
    }
}

#[test]
fn every_vector_level_and_thread_count_and_any_earlier_picture_give_the_same_bits() {
    let lumpy = |scale: f32| {
        Made([-13..17, -15..12, -9..14], move |cell: [i32; 3]| {
            let [x, y, z] = cell.map(|at| at as f32 * scale);
            let lump = sin_cos(x + 0.3 * y).0 + sin_cos(y - 0.7 * z).0 + sin_cos(z + 0.2 * x).0;
            [(3.0 * lump - 1.0).max(0.0), (lump + x).clamp(0.0, 2.0)]
        })
    };
    let (sin, cos) = sin_cos(0.1);
    let axes = [vec3(cos, 0.0, sin), vec3(0.0, 1.0, 0.0), vec3(-sin, 0.0, cos)];
    let eye = Eye { target: Vec3::ZERO, distance: 60.0, axes, focal: 75.0, near: 1.0 };
    let look = Look { detail: 1.0, space: BlendSpace::Srgb, ..plain() };
    let bits = |level, pool: &Pool, source: &dyn Source| {
        let seen = Frustum::new(level, pool, source, (eye, [SIDE; 2]), source.bounds());
        let seen = seen.unwrap().unwrap();
        let views = [(source, flat(1.7), false), (&seen, seen.viewport, true)];
        let slabs = views.into_iter().flat_map(|(source, viewport, has_maps)| {
            let lit = Lit::new(level, pool, source, &look, 0.37, has_maps).unwrap();
            lit.slabs(viewport, &[0, 4]).unwrap()
        });
        let values = slabs.flat_map(|slab| slab.strips).flat_map(|strip| strip.spans).flatten();
        values
            .inspect(|value| assert!(value.is_finite()))
            .map(|value| (value + 0.0).to_bits())
            .collect::<Vec<_>>()
    };
    let first = bits(level(), &Pool::default(), &lumpy(0.07));
    assert!(first.len() > 50_000);
    for (level, threads) in levels().into_iter().flat_map(|level| [(level, 1), (level, 3)]) {
        let (pool, workers) =
            (Pool::default(), rayon::ThreadPoolBuilder::new().num_threads(threads));
        workers.build().unwrap().install(|| {
            bits(level, &pool, &lumpy(0.11));
            assert!(bits(level, &pool, &lumpy(0.07)) == first, "{level:?} {threads}");
        });
    }
}
