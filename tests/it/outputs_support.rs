//! Clips made by formula for `encode` to read, and a strict GIF player that follows browsers' rules.

use crate::support::Sandbox;
use image::RgbaImage;

pub const CLEAR: [u8; 4] = [0; 4];

/// A sandbox whose folder `in` holds `count` frames, coloured by frame, x and y.
pub fn clip(
    size: [u32; 2],
    count: u32,
    color: impl Fn(u32, u32, u32) -> [u8; 4],
) -> (Sandbox, Vec<RgbaImage>) {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("in")).unwrap();
    let frame = |n| {
        let image = RgbaImage::from_fn(size[0], size[1], |x, y| color(n, x, y).into());
        image.save(sandbox.path(&format!("in/f{n}.png"))).unwrap();
        image
    };
    let frames = (0..count).map(frame).collect();
    (sandbox, frames)
}

/// Runs `encode in -o …` with the words of `line`, and gives its notes.
#[track_caller]
pub fn encode(sandbox: &Sandbox, line: &str) -> String {
    sandbox.ok(&words(line)).stderr
}

/// The message with which `encode in -o …` is refused.
#[track_caller]
pub fn refusal(sandbox: &Sandbox, line: &str) -> String {
    sandbox.fails(&words(line))
}

pub fn words(line: &str) -> Vec<&str> {
    ["encode", "in", "-o"].into_iter().chain(line.split(' ')).collect()
}

pub fn picture(sandbox: &Sandbox, name: &str) -> RgbaImage {
    image::load_from_memory(&sandbox.read(name)).unwrap().into_rgba8()
}

/// From 1 at the centre to 0 at `radius`.
pub fn glow([x, y]: [u32; 2], centre: [u32; 2], radius: f64) -> f64 {
    let squared = f64::from(x.abs_diff(centre[0]).pow(2) + y.abs_diff(centre[1]).pow(2));
    let fall = (1.0 - squared / (radius * radius)).max(0.0);
    fall * fall
}

/// Three soft, coloured blobs that drift, with far more than 256 colours between them.
pub fn smoke(n: u32, x: u32, y: u32) -> [u8; 4] {
    let level = |centre, radius| (10.0 + 230.0 * glow([x, y], centre, radius)) as u8;
    [level([30 + 2 * n, 30], 50.0), level([60, 20 + n], 40.0), level([50 + n, 50 + n], 60.0), 255]
}

pub fn psnr(a: &[RgbaImage], b: &[RgbaImage]) -> f64 {
    assert_eq!(a.len(), b.len());
    let pairs = a.iter().zip(b).flat_map(|(a, b)| a.iter().zip(b.iter()));
    let error: f64 = pairs.map(|(&a, &b)| f64::from(u32::from(a.abs_diff(b)).pow(2))).sum();
    10.0 * libm::log10(255.0 * 255.0 * (a.len() * a[0].len() * 3 / 4) as f64 / error)
}

/// What a viewer sees.
pub struct Played {
    pub screens: Vec<RgbaImage>,
    /// In centiseconds.
    pub delays: Vec<u32>,
    /// What is on screen when the loop starts again, in a viewer that does not wipe it.
    pub left_over: RgbaImage,
}

impl Played {
    pub fn of(bytes: &[u8]) -> Self {
        let mut options = gif::DecodeOptions::new();
        options.check_frame_consistency(true);
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(bytes).unwrap();
        let global = decoder.global_palette().unwrap_or_default().to_vec();
        let mut screen = RgbaImage::new(decoder.width().into(), decoder.height().into());
        let (mut screens, mut delays) = (Vec::new(), Vec::new());
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            // This fails without an end code, and shows any pixels too many or too few.
            let mut lzw = weezl::decode::Decoder::new(weezl::BitOrder::Lsb, frame.buffer[0]);
            let indices = lzw.decode(&frame.buffer[1..]).unwrap();
            assert_eq!(indices.len(), usize::from(frame.width) * usize::from(frame.height));
            let table = frame.palette.as_ref().unwrap_or(&global).as_chunks::<3>().0;
            let [left, top, width] = [frame.left, frame.top, frame.width].map(u32::from);
            let places = (0..indices.len() as u32).map(|at| (left + at % width, top + at / width));
            for ((x, y), &index) in places.clone().zip(&indices) {
                let [r, g, b] = table[usize::from(index)];
                if frame.transparent != Some(index) {
                    screen.put_pixel(x, y, [r, g, b, 255].into());
                }
            }
            assert!(frame.delay >= 2, "browsers play a delay of {} as 10", frame.delay);
            screens.push(screen.clone());
            delays.push(frame.delay.into());
            match frame.dispose {
                gif::DisposalMethod::Keep => {}
                gif::DisposalMethod::Background => {
                    places.for_each(|(x, y)| screen.put_pixel(x, y, CLEAR.into()))
                }
                other => panic!("viewers disagree about {other:?}"),
            }
        }
        assert!(!screens.is_empty(), "the GIF has no frames");
        Self { screens, delays, left_over: screen }
    }

    pub fn duration(&self) -> u32 {
        self.delays.iter().sum()
    }

    /// The screen in the middle of each 25th of a second.
    pub fn frames(&self) -> Vec<RgbaImage> {
        let each_centisecond = self
            .screens
            .iter()
            .zip(&self.delays)
            .flat_map(|(s, &d)| std::iter::repeat_n(s, d as usize));
        each_centisecond.skip(2).step_by(4).cloned().collect()
    }
}
