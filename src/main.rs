//! The `sparkreel` program.

#[global_allocator]
static ALLOCATOR: sparkreel::CliAllocator = sparkreel::CliAllocator;

fn main() -> std::process::ExitCode {
    sparkreel::cli_main()
}
