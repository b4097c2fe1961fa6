//! Whole renders through the program: simulation, curves, drawing and output.

use crate::{
    measure::{at_least, at_most},
    program::{Cost, Desk},
    raster::frame_ms,
    workload::{HEIGHT, Look, SPRITE, WIDTH, Workload},
};
use std::time::Instant;

const SIZES: &str = "[0.99, 1.01, 0.99]";

/// A workload as a scene. Its particles drift under gravity and drag, and follow two curves.
pub fn scene_text(work: &Workload, count: usize) -> String {
    let look = match work.look {
        Look::Disc { radius } => format!("draw.size = {}", 2.0 * radius),
        Look::Sprite { .. } => format!(
            "draw.shape = \"sprite\"\ndraw.image = \"sprite.png\"\ndraw.size = {SPRITE}\n\
             rotation = {{ min = 0, max = 360 }}\nspin = 40"
        ),
    };
    format!(
        r##"canvas = [{WIDTH}, {HEIGHT}]
        [[layer]]
        name = "p"
        emit.burst = {count}
        life = {{ min = 4, max = 5 }}
        area = {{ shape = "rect", size = [{WIDTH}, {HEIGHT}] }}
        speed = {{ min = 0, max = 3 }}
        gravity = [0, 1]
        drag = 0.8
        draw.color = {{ min = "#ff8833", max = "#3388ff" }}
        draw.opacity = {}
        draw.size_over_life = {SIZES}
        draw.opacity_over_life = [1, 0.9]
        draw.blend = "{}"
        {look}"##,
        work.palette[0][3],
        if work.additive { "add" } else { "normal" }
    )
}

fn set_up(work: &Workload) -> Desk {
    let desk = Desk::new();
    desk.scene(&scene_text(work, work.particles.len()));
    if let Look::Sprite { image } = &work.look {
        let frame = sparkreel::internals::frame(SPRITE as u32, SPRITE as u32, image.clone());
        std::fs::write(desk.path("sprite.png"), sparkreel::internals::png_bytes(&frame))
            .expect("writable");
    }
    desk
}

/// The whole run's time for each of its frames, start-up and births included.
fn ms_a_frame(desk: &Desk, threads: usize) -> f64 {
    const FRAMES: usize = 60;
    desk.render(2, &format!("scene.toml -o - --frames ..{FRAMES} --threads {threads}")).ms
        / FRAMES as f64
}

pub fn as_scenes() {
    let threads = rayon::current_num_threads();
    println!(
        "| Scene | Rasterizer alone, ms | `render -o -`, ms a frame | Ratio | One thread, ms | Speed-up |"
    );
    println!("|---|--:|--:|---|--:|---|");
    // A disc of up to 3 px has a kernel of its own, which half of the first scene's are too wide for.
    let even = Workload { name: "W1, every disc 3 px", ..Workload::w1() };
    for (work, sizes) in [
        (Workload::w1(), SIZES),
        (even, "[1, 1, 1]"),
        (Workload::w2(), SIZES),
        (Workload::w3(), SIZES),
    ] {
        let desk = set_up(&work);
        desk.scene(&scene_text(&work, work.particles.len()).replace(SIZES, sizes));
        let (alone, whole, single) =
            (frame_ms(&work), ms_a_frame(&desk, threads), ms_a_frame(&desk, 1));
        let (ratio, gain) = (at_most(whole / alone, 1.3), at_least(single / whole, 1.8));
        println!("| {} | {alone:.1} | {whole:.1} | {ratio} | {single:.1} | {gain} |", work.name);
    }
}

pub fn memory() {
    println!(
        "| A million small discs at 1080p | Peak, MB | Bytes a live particle |\n|---|--:|---|"
    );
    let desk = set_up(&Workload::w1());
    let stream =
        "--set layer.p.emit={rate=1e6} --set layer.p.life={min=0.5,max=1.5} --set prewarm=2";
    let cases = [
        ("W1 as a scene", String::new()),
        ("As a stream, with lives of 0.5 to 1.5 s", format!(" {stream}")),
        ("Stepped, in noise", " --set layer.p.force={type=\"noise\"} --set tick_rate=25".into()),
        ("Sorted by depth", " --set camera={} --set layer.p.draw.blend=normal".into()),
    ];
    for (name, flags) in cases {
        let Cost { bytes, .. } = desk.render(1, &format!("scene.toml -o - --frames ..12{flags}"));
        let verdict = if bytes < 128e6 { "met" } else { "MISSED" };
        println!("| {name} | {:.0} | {:.0} (under 128: {verdict}) |", bytes / 1e6, bytes / 1e6);
    }
}

pub fn growth() {
    println!("| Ten times the | Time | Memory |\n|---|---|---|");
    let desk = Desk::new();
    let ratios = |runs: usize, small: &str, large: &str| {
        let (small, large) = (desk.render(runs, small), desk.render(runs, large));
        (large.ms / small.ms, large.bytes / small.bytes)
    };
    for (name, out) in [("frames, GIF", "x.gif"), ("frames, PNG", "frames/")] {
        let args = |seconds| {
            format!("fireworks -o {out} --set seamless=false --set prewarm=5 --duration {seconds}")
        };
        let (time, memory) = ratios(1, &args(6), &args(60));
        println!("| {name} | {time:.1}× | {} |", at_most(memory, 1.2));
    }
    desk.scene(&scene_text(&Workload::w1(), 300_000));
    let base = "scene.toml -o - --frames ..10";
    for (name, more) in
        [("particles", "--set layer.p.emit.burst=3000000"), ("pixels", "--scale 3.1623")]
    {
        let (time, memory) = ratios(2, base, &format!("{base} {more}"));
        println!("| {name} | {} | {memory:.1}× |", at_most(time, 12.0));
    }
}

pub fn shipped() {
    println!("| Scene | Plays for, s | To PNG frames, s | Faster by |\n|---|--:|--:|---|");
    for name in sparkreel::internals::shipped_names() {
        let (scene, desk, start) =
            (sparkreel::Scene::load(name).expect("it ships"), Desk::new(), Instant::now());
        desk.render(1, &format!("{name} -o frames/"));
        let (plays, takes) =
            (f64::from(scene.frame_count()) / scene.fps(), start.elapsed().as_secs_f64());
        println!("| {name} | {plays:.1} | {takes:.2} | {} |", at_least(plays / takes, 1.0));
    }
}
