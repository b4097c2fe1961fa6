//! Our PNG encoder beside the `png` crate, on one thread.

use crate::measure::{in_turns, ms};
use png::{ColorType, Compression, Encoder};
use sparkreel::{Frame, Scene, internals::shipped_names};

const PEERS: [Compression; 2] = [Compression::Fast, Compression::Balanced];

/// The middle frame of each shipped scene, summed.
pub fn beside_the_crate() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    let (mut times, mut sizes) = ([0.0; 3], [0; 3]);
    for name in shipped_names() {
        let scene = Scene::load(name).expect("it ships");
        let middle = scene.frame_count() / 2;
        let frame = scene.frame(middle).expect("it renders");
        let (color, samples) = samples(&frame);
        let encode = |turn: usize| match turn.checked_sub(1) {
            None => frame.to_png(),
            Some(peer) => by_the_crate(&frame, color, &samples, PEERS[peer]),
        };
        let best: [f64; 3] = one_thread.install(|| in_turns(7, |turn| ms(|| drop(encode(turn)))));
        for turn in 0..3 {
            times[turn] += best[turn];
            sizes[turn] += encode(turn).len();
        }
    }
    println!("| Encoder | Time | Size |\n|---|--:|--:|");
    for (turn, name) in ["sparkreel", "png, fast", "png, balanced"].into_iter().enumerate() {
        let (time, size) = (times[turn], sizes[turn] as f64);
        let (slower, larger) = (time / times[0], size / sizes[0] as f64);
        println!("| {name} | {time:.1} ({slower:.2}×) | {:.0} kB ({larger:.2}×) |", size / 1e3);
    }
}

/// Without alpha if the frame is opaque, as ours are. The crate is not charged for this.
fn samples(frame: &Frame) -> (ColorType, Vec<u8>) {
    let pixels = || frame.rgba().chunks(4);
    match pixels().all(|pixel| pixel[3] == 255) {
        true => (ColorType::Rgb, pixels().flat_map(|pixel| &pixel[..3]).copied().collect()),
        false => (ColorType::Rgba, frame.rgba().to_vec()),
    }
}

fn by_the_crate(frame: &Frame, color: ColorType, samples: &[u8], effort: Compression) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, frame.width(), frame.height());
    encoder.set_color(color);
    encoder.set_compression(effort);
    let mut writer = encoder.write_header().expect("memory takes any write");
    writer.write_image_data(samples).and_then(|()| writer.finish()).expect("the size is right");
    bytes
}
