//! The `gsmax` command.

fn main() -> std::process::ExitCode {
    gsmax_cli::run(std::env::args_os().collect())
}
