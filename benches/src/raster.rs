//! The rasterizer alone: from columns of particles to a frame of 8-bit RGBA.

use crate::measure::{at_least, at_most, best_ms, in_turns, ms, name};
use crate::peers;
use crate::workload::{HEIGHT, Look, SPRITE, WIDTH, Workload};
use sparkreel::Frame;
use sparkreel::internals::{
    self, Backdrop, Bins, Blend, BlendSpace, Canvas, Chunk, Film, Primitives, Run, Settings, Shape,
    Style, Texture,
};

const ROUNDS: usize = 3;

/// A workload as the simulation would hold it.
struct Columns {
    style: [Style; 1],
    size: f32,
    all: Chunk,
}

impl Primitives for Columns {
    fn styles(&self) -> &[Style] {
        &self.style
    }

    fn chunk_count(&self) -> usize {
        self.all.x.len().div_ceil(Chunk::ROWS)
    }

    fn fill(&self, index: usize, chunk: &mut Chunk) {
        let rows = index * Chunk::ROWS..self.all.x.len().min((index + 1) * Chunk::ROWS);
        let copy = |to: &mut Vec<f32>, from: &[f32]| from[rows.clone()].clone_into(to);
        chunk.runs.clear();
        chunk.runs.push(Run { style: 0, start: 0, end: rows.len() as u32 });
        copy(&mut chunk.x, &self.all.x);
        copy(&mut chunk.y, &self.all.y);
        chunk.color.iter_mut().zip(&self.all.color).for_each(|(to, from)| copy(to, from));
        chunk.width.clear();
        chunk.width.resize(rows.len(), self.size);
        if let Shape::Sprite { .. } = self.style[0].shape {
            chunk.height.clone_from(&chunk.width);
            copy(&mut chunk.cos, &self.all.cos);
            copy(&mut chunk.sin, &self.all.sin);
            chunk.cell.resize(rows.len(), 0);
        }
    }
}

/// All that sparkreel needs to draw one workload again and again.
pub struct Ours {
    columns: Columns,
    bins: Bins,
    film: Film,
    frame: Frame,
}

impl Ours {
    pub fn new(work: &Workload, space: BlendSpace, settings: Settings) -> Self {
        let (shape, size) = match &work.look {
            Look::Disc { radius } => (Shape::Disc, 2.0 * radius),
            Look::Sprite { image } => {
                let image = internals::frame(SPRITE as u32, SPRITE as u32, image.clone());
                let cells = [Texture::from_frame(&image, space)].into();
                (Shape::Sprite { cells, snap: false }, SPRITE as f32)
            }
        };
        let mut all = Chunk::default();
        for particle in &work.particles {
            all.x.push(particle.x);
            all.y.push(particle.y);
            all.cos.push(particle.cos);
            all.sin.push(particle.sin);
            all.color.iter_mut().zip(work.color(particle)).for_each(|(all, one)| all.push(one));
        }
        let blend = if work.additive { Blend::Add } else { Blend::Normal };
        let black = Backdrop::Color([0.0, 0.0, 0.0, 1.0]);
        Self {
            columns: Columns { style: [Style { shape, blend }], size, all },
            bins: Bins::default(),
            film: Film::new(Canvas::new(WIDTH as u32, HEIGHT as u32, space, black), settings, 1),
            frame: Frame::default(),
        }
    }

    pub fn plain(work: &Workload) -> Self {
        Self::new(work, BlendSpace::Linear, Settings::default())
    }

    pub fn bin(&mut self) {
        self.bins.fill(self.film.canvas().grid(), &self.columns);
    }

    pub fn develop(&mut self) {
        self.film.develop(&self.bins, &mut self.frame);
    }

    /// The best time of a whole frame, in milliseconds.
    pub fn time(&mut self) -> f64 {
        best_ms(|| self.frames(1))
    }

    /// The mean time of a run of frames, in milliseconds.
    pub fn mean(&mut self, frames: usize) -> f64 {
        ms(|| self.frames(frames)) / frames as f64
    }

    /// Runs in the thread pool, as a render does.
    fn frames(&mut self, count: usize) {
        rayon::scope(|_| {
            for _ in 0..count {
                self.bin();
                self.develop();
            }
        });
    }
}

/// The time of one frame in linear light, which is the default and the slower to code.
pub fn frame_ms(work: &Workload) -> f64 {
    Ours::plain(work).time()
}

pub fn workloads() -> [Workload; 4] {
    [Workload::w1(), Workload::w2(), Workload::w2_color(), Workload::w3()]
}

pub fn beside_peers() {
    // Against vello_cpu, tiny-skia and llvmpipe.
    let targets = [[30.0, 3.0, 20.0], [7.0, 3.0, 4.0], [3.0, 3.0, 2.0], [7.0, 3.0, 10.0]];
    println!(
        "| Work | Renderer | ms | sparkreel is faster by | Same picture |\n|---|---|--:|---|---|"
    );
    for (work, targets) in workloads().iter().zip(targets) {
        // The peers blend sRGB values, so that is the picture to compare with.
        let mut same = Ours::new(work, BlendSpace::Srgb, Settings::default());
        same.frames(1);
        let mut notes = peers::ALL.map(|_| Ok(String::new()));
        // A peer's turn takes many seconds, so ours comes before each.
        let mut ours = f64::MAX;
        let times = in_turns::<3>(ROUNDS, |turn| {
            ours = ours.min(frame_ms(work));
            let (_, run) = peers::ALL[turn];
            let outcome = run(work);
            let ms = outcome.as_ref().map_or(f64::MAX, |outcome| outcome.ms);
            notes[turn] = outcome.map(|outcome| likeness(same.frame.rgba(), &outcome.rgba));
            ms
        });
        println!("| {} | sparkreel | {ours:.1} | | |", work.name);
        for (((peer, _), note), (ms, target)) in
            peers::ALL.iter().zip(notes).zip(times.into_iter().zip(targets))
        {
            match note {
                Ok(note) => {
                    println!("| | {peer} | {ms:.0} | {} | {note} |", at_least(ms / ours, target))
                }
                Err(why) => println!("| | {peer} | | NOT MEASURED: {why} | |"),
            }
        }
    }
}

/// Stops the run unless the two pictures are alike. 8-bit peers round each of up to fifty faint
/// layers, so their level drifts, but a wrong place, size, turn or order ruins the correlation.
fn likeness(ours: &[u8], theirs: &[u8]) -> String {
    assert_eq!(ours.len(), theirs.len());
    let mean = |term: fn(f64, f64) -> f64| {
        let pairs = ours.iter().zip(theirs).enumerate().filter(|(i, _)| i % 4 < 3);
        let sum: f64 = pairs.map(|(_, (&a, &b))| term(a.into(), b.into())).sum();
        sum / (3 * WIDTH * HEIGHT) as f64
    };
    let (a, b) = (mean(|a, _| a), mean(|_, b| b));
    let variances = (mean(|a, _| a * a) - a * a) * (mean(|_, b| b * b) - b * b);
    let correlation = (mean(|a, b| a * b) - a * b) / variances.sqrt();
    let report = format!("r = {correlation:.3}, mean level {b:.0} for {a:.0}");
    assert!(correlation > 0.95 && (b / a - 1.0).abs() < 0.25, "the pictures differ: {report}");
    report
}

pub fn clustered() {
    println!("| Work | Even, ms | 90% in 2% of the frame, ms | Ratio |\n|---|--:|--:|---|");
    for work in [Workload::w1(), Workload::w3()] {
        let (name, mut both) = (work.name, [Ours::plain(&work), Ours::plain(&work.clustered())]);
        let [even, crowded] = in_turns(ROUNDS, |turn| both[turn].time());
        println!("| {name} | {even:.1} | {crowded:.1} | {} |", at_most(crowded / even, 1.3));
    }
}

/// Binning always uses the widest level; drawing uses the one named.
pub fn levels() {
    println!("| Level | W1 | W2 | W2, colour | W3 |\n|---|--:|--:|--:|--:|");
    let workloads = workloads();
    for level in internals::levels() {
        let times = workloads.each_ref().map(|work| {
            let ours = Ours::plain(work);
            format!("{:.1}", Ours { film: ours.film.with_level(level), ..ours }.time())
        });
        println!("| {} | {} |", name(Some(level)), times.join(" | "));
    }
}
