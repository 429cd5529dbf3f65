//! What is particular to the CUDA back end. Most of it needs the emulated driver.

mod failures;
mod huge;
mod sanitized;
mod steps;
mod trust;

use std::process::Command;

/// `gsmax`, told to use the GPU.
fn gsmax(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gsmax"));
    command.args(arguments).args(["--device", "cuda"]);
    command
}
