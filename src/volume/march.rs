//! Follows four by four rays through the slices that hold anything, from the front, until they are
//! spent.
//!
//! Rays so close meet the same gas and end together. Sixteen in a row would wait for the deepest.

use super::{
    Channel, Lit,
    cloud::COARSE,
    coding::Coder,
    detail::patch,
    rays::{Extra, Fine, Rays, Smooth, Stretch, Sums},
    shade::Shader,
    window::Window,
};
use crate::base::{
    color::BlendSpace,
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
        let (mut rays, mut sums) = (Rays::new(splat(simd, 1.0)), Sums::new(none));
        let mut stretch = Stretch {
            z: 0,
            fine: [Fine { smoke: none, fire: none, sun: none, sky: none }; 2],
            extra: [Extra { outward: [none; 3], six_way: [none; 6] }; 2],
            smooth: [Smooth {
                glow: none,
                places: [[none; 3]; 2],
                patches: [none; 2],
                velocity: [none; 3],
            }; 2],
            length: block.length,
        };
        // The slices that the back of each pair is of.
        let (mut last, mut last_node) = (usize::MAX, usize::MAX);
        let (mut slab, mut coder) = (self.slabs[usize::from(block.slices[0])], Coder::new(none));
        for z in block.slices.iter().map(|&z| usize::from(z)) {
            if self.slabs[z] != slab {
                self.finish::<S, MAPS>(&rays, &sums, &mut coder, slab, deposit);
                (rays, sums) = (Rays::new(rays.before * rays.left), Sums::new(none));
                slab = self.slabs[z];
            }
            for z in z + usize::from(last == z)..z + 2 {
                self.read_fine::<S, MAPS>(&fine, z, &mut stretch);
            }
            let node = z / COARSE;
            if last_node != node + 1 {
                for z in node + usize::from(last_node == node)..node + 2 {
                    self.read_smooth::<S, MAPS>(&coarse, z, &mut stretch.smooth);
                }
            }
            (stretch.z, last, last_node) = (z, z + 1, node + 1);
            self.shader.cross::<S, MAPS>(&stretch, &mut rays, &mut sums);
            if rays.left.simd_eq(0.0).all_true() {
                break;
            }
        }
        self.finish::<S, MAPS>(&rays, &sums, &mut coder, slab, deposit);
    }

    /// Makes the back of the stretch its front, and the slice `z` its back.
    #[inline(always)]
    fn read_fine<S: Simd, const MAPS: bool>(
        &self,
        window: &Window<S, 4>,
        z: usize,
        stretch: &mut Stretch<S>,
    ) {
        let Lit { cloud, fire, sun, sky, maps, .. } = self.lit;
        let smoke = window.read(&cloud.smoke, z);
        let fire =
            if let Some(fire) = fire { window.read(fire, z) } else { splat(smoke.simd, 0.0) };
        let sun = if let Some(sun) = sun { window.read(sun, z) } else { splat(smoke.simd, 0.0) };
        let back = Fine { smoke, fire, sun, sky: window.read(sky, z) };
        stretch.fine = [stretch.fine[1], back];
        if let Some(maps) = maps.as_ref().filter(|_| MAPS) {
            let [front, back] = &mut stretch.extra;
            *front = *back;
            window.read_all(&maps.outward, z, &mut back.outward);
            window.read_all(&maps.six_way, z, &mut back.six_way);
        }
    }

    /// The same on the coarse grid.
    #[inline(always)]
    fn read_smooth<S: Simd, const MAPS: bool>(
        &self,
        window: &Window<S, 3>,
        z: usize,
        [front, back]: &mut [Smooth<S>; 2],
    ) {
        *front = *back;
        back.glow = window.read(&self.lit.glow, z);
        if let Some(detail) = &self.lit.detail {
            for (index, lattice) in detail.lattices.iter().enumerate() {
                window.read_all(&lattice.places, z, &mut back.places[index]);
                back.patches[index] = patch(back.places[index]);
            }
        }
        if let Some(maps) = self.lit.maps.as_ref().filter(|_| MAPS) {
            window.read_all(&maps.velocity, z, &mut back.velocity);
        }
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
        let look = self.lit.look;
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
        let [x, y, z] = sums.outward;
        let gain = coverage / (x * x + y * y + z * z).max(1e-30).sqrt();
        for axis in 0..3 {
            (sums.outward[axis] * gain + sums.facing[axis])
                .store_array(&mut out[Channel::NORMAL + axis]);
        }
        for (light, out) in sums.six_way.iter().zip(&mut out[Channel::SIX_WAY..]) {
            light.store_array(out);
        }
        deposit(slab, &out);
    }
}
