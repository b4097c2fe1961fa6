//! Whole renders through the program: simulation, curves, drawing and output.

use crate::{
    measure::{at_least, at_most, each_round, in_turns, quartiles},
    program::{Cost, Desk},
    raster::Ours,
    workload::{HEIGHT, Look, SPRITE, WIDTH, Workload},
};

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
        draw.size_over_life = [0.99, 1.01, 0.99]
        draw.opacity_over_life = [1, 0.9]
        draw.blend = "{}"
        {look}"##,
        work.palette[0][3],
        if work.additive { "add" } else { "normal" }
    )
}

pub fn set_up(work: &Workload) -> Desk {
    let desk = Desk::new();
    desk.scene(&scene_text(work, work.particles.len()));
    if let Look::Sprite { image } = &work.look {
        let frame = sparkreel::internals::frame(SPRITE as u32, SPRITE as u32, image.clone());
        std::fs::write(desk.path("sprite.png"), sparkreel::internals::png_bytes(&frame))
            .expect("writable");
    }
    desk
}

pub fn as_scenes() {
    const FRAMES: usize = 60;
    let threads = rayon::current_num_threads();
    println!(
        "| Scene | Rasterizer alone, ms a frame | `render -o -` | Ratio | One thread | Speed-up |"
    );
    println!("|---|--:|--:|---|--:|---|");
    for (work, rounds) in [(Workload::w1(), 15), (Workload::w2(), 3), (Workload::w3(), 15)] {
        let (desk, mut ours) = (set_up(&work), Ours::plain(&work));
        // A render's time includes its start and its births.
        let render = |threads| {
            desk.render(1, &format!("scene.toml -o - --frames ..{FRAMES} --threads {threads}")).ms
        };
        let rounds = each_round::<3>(rounds, |turn| match turn {
            0 => ours.mean(FRAMES),
            _ => render(if turn == 1 { threads } else { 1 }) / FRAMES as f64,
        });
        // Runs this long never escape a shared machine's noise, so neighbours in time are compared.
        let [alone, whole, single] =
            [0, 1, 2].map(|turn| quartiles(rounds.iter().map(|times| times[turn]))[1]);
        let compare = |over: usize, under: usize, judge: fn(f64, f64) -> String, target| {
            let [low, median, high] =
                quartiles(rounds.iter().map(|times| times[over] / times[under]));
            format!("{}, quartiles {low:.2} to {high:.2}", judge(median, target))
        };
        let (ratio, gain) = (compare(1, 0, at_most, 1.3), compare(2, 1, at_least, 1.8));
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

/// Each shipped scene as PNG frames, beside its playing time and beside a pipe to ffmpeg.
pub fn shipped() {
    println!(
        "| Scene | To PNG frames, s | Plays for longer by | ffmpeg takes longer by | Size ÷ ffmpeg's |"
    );
    println!("|---|--:|---|---|---|");
    for name in sparkreel::internals::shipped_names() {
        let scene = sparkreel::Scene::load(name).expect("it ships");
        let first = scene.frames().next().expect("a frame").expect("it renders");
        let ffmpeg = format!(
            "-v error -f rawvideo -pix_fmt rgba -s {}x{} -i - %04d.png",
            first.width(),
            first.height()
        );
        let mut bytes = [0.0; 2];
        let [ours, theirs] = in_turns(2, |turn| {
            let desk = Desk::new();
            let ms = match turn {
                0 => desk.render(1, &format!("{name} -o ./")).ms,
                _ => desk.pipe(name, "ffmpeg", &ffmpeg),
            };
            bytes[turn] = desk.bytes_of("png") as f64;
            ms / 1e3
        });
        let plays = at_least(f64::from(scene.frame_count()) / scene.fps() / ours, 1.0);
        let (faster, size) = (at_least(theirs / ours, 1.0), at_most(bytes[0] / bytes[1], 1.0));
        println!("| {name} | {ours:.2} | {plays} | {faster} | {size} |");
    }
}
