//! sparkreel beside its peers, in one run. docs/performance.md has the method.
//!
//! `cargo run --release --manifest-path benches/Cargo.toml [-- SECTION…]`

mod filters;
mod fluid;
mod measure;
mod peers;
mod png_files;
mod post;
mod program;
mod raster;
mod reuse;
mod scenes;
mod sim;
mod stages;
mod workload;

use std::process::ExitCode;

/// A section's name and what runs it.
const SECTIONS: &[(&str, fn())] = &[
    ("raster", raster::beside_peers),
    ("cluster", raster::clustered),
    ("levels", raster::levels),
    ("stages", stages::gains),
    ("bloom", post::bloom),
    ("png", png_files::beside_the_crate),
    ("filters", filters::beside_bloom),
    ("fluid", fluid::step),
    ("scenes", scenes::as_scenes),
    ("tick", sim::tick),
    ("births", sim::births),
    ("memory", scenes::memory),
    ("growth", scenes::growth),
    ("nested", reuse::nested),
    ("data", reuse::data),
    ("shipped", scenes::shipped),
];

fn main() -> ExitCode {
    if let Some(code) = program::run_if_child() {
        return code;
    }
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("There is no section `{unknown}`. The sections are: {}.", names.join(", "));
        return ExitCode::from(2);
    }
    let (threads, level) = (rayon::current_num_threads(), sparkreel::internals::levels().pop());
    println!("{threads} threads (set RAYON_NUM_THREADS to change), {}", measure::name(level));
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
    ExitCode::SUCCESS
}
