//! The `sparkreel` program.

fn main() -> std::process::ExitCode {
    sparkreel::cli_main()
}
