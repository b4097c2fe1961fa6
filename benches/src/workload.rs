//! The frames that every renderer is asked to draw, as plain data.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub const WIDTH: usize = 1920;
pub const HEIGHT: usize = 1080;
/// A sprite's side, in pixels and in texels.
pub const SPRITE: usize = 32;

#[derive(Clone, Copy)]
pub struct Particle {
    pub x: f32,
    pub y: f32,
    pub cos: f32,
    pub sin: f32,
    /// An index into [`Workload::palette`].
    pub color: u8,
}

pub enum Look {
    Disc {
        radius: f32,
    },
    /// Rows of RGBA with straight alpha.
    Sprite {
        image: Vec<u8>,
    },
}

pub struct Workload {
    pub name: &'static str,
    pub look: Look,
    pub additive: bool,
    pub particles: Vec<Particle>,
    /// Straight RGBA. There are few enough colours that tiny-skia can tint its sprites beforehand.
    pub palette: Vec<[f32; 4]>,
}

impl Workload {
    pub fn w1() -> Self {
        Self::new("W1", Look::Disc { radius: 1.5 }, 1_000_000, 0.2)
    }

    pub fn w2() -> Self {
        Self::new("W2", puff(|_, _| [255; 3]), 100_000, 0.06)
    }

    pub fn w2_color() -> Self {
        let color = |x, y| [255 - 4 * x, 131 + 4 * y, 131 + 2 * (x + y)];
        Self::new("W2, colour texture", puff(color), 100_000, 0.08)
    }

    pub fn w3() -> Self {
        Self { additive: false, ..Self::new("W3", Look::Disc { radius: 8.0 }, 100_000, 0.6) }
    }

    fn new(name: &'static str, look: Look, count: usize, alpha: f32) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut unit = || (rng.next_u32() >> 8) as f32 / 16_777_216.0;
        let mut channel = || 0.2 + 0.8 * unit();
        let palette = (0..256).map(|_| [channel(), channel(), channel(), alpha]).collect();
        let particle = |_| {
            let (sin, cos) = libm::sincosf(unit() * std::f32::consts::TAU);
            let (x, y) = (unit() * WIDTH as f32, unit() * HEIGHT as f32);
            Particle { x, y, cos, sin, color: (unit() * 256.0) as u8 }
        };
        Self { name, look, additive: true, particles: (0..count).map(particle).collect(), palette }
    }

    /// Moves nine particles in ten into a square in the middle that is 2% of the frame.
    pub fn clustered(mut self) -> Self {
        let (width, height) = (WIDTH as f32, HEIGHT as f32);
        let side = (0.02 * width * height).sqrt();
        for particle in self.particles.chunks_mut(10).flat_map(|ten| &mut ten[1..]) {
            particle.x = 0.5 * width + (particle.x / width - 0.5) * side;
            particle.y = 0.5 * height + (particle.y / height - 0.5) * side;
        }
        self
    }

    pub fn color(&self, particle: &Particle) -> [f32; 4] {
        self.palette[usize::from(particle.color)]
    }
}

/// A soft round puff that touches the sprite's edges, brighter on one side so that turning shows.
fn puff(color: impl Fn(u8, u8) -> [u8; 3]) -> Look {
    let texel = |i: usize| {
        let (x, y) = ((i % SPRITE) as u8, (i / SPRITE) as u8);
        let [u, v] = [x, y].map(|at| (f32::from(at) + 0.5) / (SPRITE as f32 / 2.0) - 1.0);
        let alpha = (1.0 - u * u - v * v).max(0.0) * (0.7 + 0.6 * u);
        let [r, g, b] = color(x, y);
        [r, g, b, (alpha * 255.0).round() as u8]
    };
    Look::Sprite { image: (0..SPRITE * SPRITE).flat_map(texel).collect() }
}
