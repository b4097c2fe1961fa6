//! Follows four by four rays through the slices that hold anything, from the front, until they are
//! spent.
//!
//! Rays so close meet the same gas and end together. Sixteen in a row would wait for the deepest.

use super::{
    Channel, Lit, Maps,
    cloud::COARSE,
    coding::Coder,
    detail::dot,
    shade::{Fine, Rays, Shader, Shown, Smooth, mix, relief},
    window::Window,
};
use crate::base::{
    color::BlendSpace,
    math::Vec3,
    simd::{Floats, Quad, splat},
};
use fearless_simd::prelude::*;

/// Sixteen rays, in rows of four.
pub struct Block<'a, S: Simd> {
    /// Their columns and rows in the cloud.
    pub xs: [f32; 4],
    pub ys: [f32; 4],
    /// Cells along each from one slice to the next.
    pub length: Floats<S>,
    /// Rising: the slices that, or whose next, have gas within reach of the rays.
    pub slices: &'a [u16],
}

/// Takes a slab's number, and a block's value of each [`Channel`] in it.
pub type Deposit<'a> = dyn FnMut(usize, &[Quad]) + 'a;

/// The sums that only the passes need.
#[derive(Clone, Copy)]
struct Sums<S: Simd> {
    outward: [Floats<S>; 3],
    velocity: [Floats<S>; 3],
    slice: Floats<S>,
    six_way: [Floats<S>; 6],
    facing: [[Floats<S>; 3]; 2],
}

/// The passes' fields where the rays cross a slice.
#[derive(Clone, Copy)]
struct Extra<S: Simd> {
    outward: [Floats<S>; 3],
    six_way: [Floats<S>; 6],
}

pub struct Marcher<'a> {
    lit: &'a Lit<'a>,
    shader: Shader,
    /// The slab that the gas behind each slice goes to.
    slabs: &'a [usize],
}

impl<'a> Marcher<'a> {
    pub fn new(lit: &'a Lit<'a>, slabs: &'a [usize]) -> Self {
        Self { lit, shader: Shader::new(lit), slabs }
    }

    #[inline(always)]
    pub fn march<S: Simd, const MAPS: bool>(&self, block: &Block<S>, deposit: &mut Deposit) {
        let (lit, simd) = (self.lit, block.length.simd);
        let none = splat(simd, 0.0);
        let fine = Window::<S, 4>::new(simd, lit.cloud.shape, block.xs, block.ys);
        let [xs, ys] = [block.xs, block.ys].map(|at| at.map(|at| at / COARSE as f32));
        let coarse = Window::<S, 3>::new(simd, lit.cloud.coarse(), xs, ys);
        let maps = lit.maps.as_ref().filter(|_| MAPS);
        let (mut rays, mut sums) = (Rays::new(splat(simd, 1.0)), Sums::new(none));
        let mut slices = [Fine { smoke: none, heat: none, sun: none, sky: none }; 2];
        let mut smooth = [Smooth { glow: none, places: [[none; 3]; 2] }; 2];
        let mut extras = [Extra { outward: [none; 3], six_way: [none; 6] }; 2];
        let mut velocity = [[none; 3]; 2];
        // The slices that the second of each pair is of.
        let (mut last, mut last_node) = (usize::MAX, usize::MAX);
        let mut coder = Coder::new(none);
        let mut slab = self.slabs[usize::from(block.slices[0])];
        for z in block.slices.iter().map(|&z| usize::from(z)) {
            if self.slabs[z] != slab {
                self.finish::<S, MAPS>(&rays, &sums, &mut coder, slab, deposit);
                (rays, sums) = (Rays::new(rays.before * rays.left), Sums::new(none));
                slab = self.slabs[z];
            }
            for z in z + usize::from(last == z)..z + 2 {
                slices = [slices[1], self.fine(&fine, z)];
                if let Some(maps) = maps {
                    extras = [extras[1], Extra::new(maps, &fine, z, none)];
                }
            }
            let node = z / COARSE;
            if last_node != node + 1 {
                for z in node + usize::from(last_node == node)..node + 2 {
                    smooth = [smooth[1], self.smooth(&coarse, z, none)];
                    if let Some(Maps { velocity: [x, y, depth], .. }) = maps {
                        let next = [coarse.read(x, z), coarse.read(y, z), coarse.read(depth, z)];
                        velocity = [velocity[1], next];
                    }
                }
            }
            (last, last_node) = (z + 1, node + 1);
            let within = (z % COARSE) as f32 / COARSE as f32;
            let shown = self.shader.cross::<S, MAPS>(
                &mut rays,
                [&slices[0], &slices[1]],
                (&smooth, within),
                block.length,
            );
            if MAPS {
                sums.add(&shown, &extras, z);
                for axis in 0..3 {
                    let here = mix(velocity[0][axis], velocity[1][axis], within + 0.125);
                    sums.velocity[axis] += shown.all[0] * here;
                }
            }
            if rays.left.simd_eq(0.0).all_true() {
                break;
            }
        }
        self.finish::<S, MAPS>(&rays, &sums, &mut coder, slab, deposit);
    }

    #[inline(always)]
    fn fine<S: Simd>(&self, window: &Window<S, 4>, z: usize) -> Fine<S> {
        let Lit { cloud, sun, sky, .. } = self.lit;
        let (smoke, heat) = (window.read(&cloud.smoke, z), window.read(&cloud.heat, z));
        Fine { smoke, heat, sun: window.read(sun, z), sky: window.read(sky, z) }
    }

    #[inline(always)]
    fn smooth<S: Simd>(&self, window: &Window<S, 3>, z: usize, none: Floats<S>) -> Smooth<S> {
        let mut places = [[none; 3]; 2];
        if let Some(detail) = &self.lit.detail {
            for (places, lattice) in places.iter_mut().zip(&detail.lattices) {
                for (place, field) in places.iter_mut().zip(&lattice.places) {
                    *place = window.read(field, z);
                }
            }
        }
        Smooth { glow: window.read(&self.lit.glow, z), places }
    }

    /// Hands on what the rays met in one slab.
    #[inline(always)]
    fn finish<S: Simd, const MAPS: bool>(
        &self,
        rays: &Rays<S>,
        sums: &Sums<S>,
        coder: &mut Coder<S>,
        slab: usize,
        deposit: &mut Deposit,
    ) {
        let (look, simd) = (self.lit.look, rays.left.simd);
        let coverage = Rays::new(rays.before).left - rays.left;
        let mut out = [[0.0; 16]; Channel::ALL];
        coverage.store_array(&mut out[Channel::COVERAGE]);
        for part in 0..3 {
            let scattered = rays.sun * look.sun[part] + rays.sky * look.sky[part];
            let own = rays.fire[part] + rays.glow * look.glow[part];
            (scattered * look.albedo[part] + own).store_array(&mut out[Channel::COLOR + part]);
            if MAPS {
                own.store_array(&mut out[Channel::EMISSION + part]);
                sums.velocity[part].store_array(&mut out[Channel::VELOCITY + part]);
            }
        }
        if look.space == BlendSpace::Srgb {
            coder.code(&mut out, rays, if MAPS { 6 } else { 3 });
        }
        if !MAPS {
            return deposit(slab, &out[..Channel::PLAIN]);
        }
        sums.slice.store_array(&mut out[Channel::SLICE]);
        let per_coverage = splat(simd, 1.0) / coverage.max(1e-12);
        let [x, y, z] = sums.outward;
        let per_length = splat(simd, 1.0) / (x * x + y * y + z * z).max(1e-30).sqrt();
        for axis in 0..3 {
            let mut facing = splat(simd, 0.0);
            if let Some(detail) = &self.lit.detail {
                for (index, lattice) in detail.lattices.iter().enumerate() {
                    let along = Vec3::from(lattice.axes.map(|own| own.to_array()[axis]));
                    facing += dot(sums.facing[index], along * self.shader.weights()[index]);
                }
            }
            let facing = facing * per_coverage * relief();
            let normal = (sums.outward[axis] * per_length + facing) * coverage;
            normal.store_array(&mut out[Channel::NORMAL + axis]);
            // The maps are lit from the top first, and y grows downward.
            let facing = if axis == 1 { -facing } else { facing };
            for (way, facing) in [(axis, facing), (axis + 3, -facing)] {
                let light = sums.six_way[way] * (facing + 1.0).max(0.0);
                light.store_array(&mut out[Channel::SIX_WAY + way]);
            }
        }
        deposit(slab, &out);
    }
}

impl<S: Simd> Extra<S> {
    #[inline(always)]
    fn new(maps: &Maps, window: &Window<S, 4>, z: usize, none: Floats<S>) -> Self {
        let mut extra = Self { outward: [none; 3], six_way: [none; 6] };
        for (value, field) in extra.outward.iter_mut().zip(&maps.outward) {
            *value = window.read(field, z);
        }
        for (value, field) in extra.six_way.iter_mut().zip(&maps.six_way) {
            *value = window.read(field, z);
        }
        extra
    }
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(none: Floats<S>) -> Self {
        let three = [none; 3];
        Self { outward: three, velocity: three, slice: none, six_way: [none; 6], facing: [three; 2] }
    }

    #[inline(always)]
    fn add(&mut self, shown: &Shown<S>, [front, back]: &[Extra<S>; 2], z: usize) {
        let Shown { all, smoke, facing } = shown;
        self.slice += all[0] * z as f32 + all[1];
        for axis in 0..3 {
            let (front, back) = (front.outward[axis], back.outward[axis]);
            self.outward[axis] += front * all[0] + (back - front) * all[1];
            self.facing[0][axis] += facing[0][axis];
            self.facing[1][axis] += facing[1][axis];
        }
        for way in 0..6 {
            let (front, back) = (front.six_way[way], back.six_way[way]);
            self.six_way[way] += front * smoke[0] + (back - front) * smoke[1];
        }
    }
}
