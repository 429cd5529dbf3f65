//! The `gsmax` command: arguments and printing only.

mod advice;
mod backbone;
mod bench;
mod check;
mod columns;
mod completions;
mod console;
mod data;
mod demo;
mod device;
mod discover;
mod embed;
mod filters;
mod globals;
mod output;
mod predict;
mod report;
mod reproduce;
mod search_flags;
mod summary;
mod train;
mod variants;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser, Subcommand};

pub use crate::device::DeviceChoice;
use crate::globals::Globals;
pub use crate::globals::Launch;

#[derive(Parser)]
#[command(name = "gsmax", version, about = "Find the sub-classes that hide in coarse labels")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Subcommand)]
enum Command {
    /// Train on a bundled sample and show the sub-classes found
    Demo(demo::Demo),
    /// Find the sub-classes in your own images, texts or embeddings
    Discover(discover::Discover),
    /// Place new items in the sub-classes of a run
    Predict(predict::Predict),
    /// Write the features of images or texts to a .npy file
    Embed(embed::Embed),
    /// Write a run's report.html again
    Report(report::Report),
    /// Train a built-in recipe or a TOML file
    Train(train::Train),
    /// Train every row of the paper's table with three seeds, and print it
    Reproduce(reproduce::Reproduce),
    /// Draw a run's first filters, and measure the angles within their groups
    Filters(filters::Filters),
    /// Compare every kernel of the device with the f64 reference
    Check(check::Check),
    /// Time any op beside its limit, and whole training steps
    Bench(bench::Bench),
    /// Print the script that completes this command in a shell
    Completions(completions::Completions),
}

fn execute(arguments: &[OsString], launch: Option<Launch>) -> Result<()> {
    let Cli { mut command, mut globals } = Cli::parse_from(arguments);
    globals.launch = launch;
    let trains = matches!(command, Command::Train(_));
    ensure!(trains || globals.launch.is_none(), "only train runs in several processes");
    if matches!(command, Command::Check(_)) {
        globals.skip_trials();
    }
    globals.start_threads()?;
    loop {
        let outcome = dispatch(command, &globals);
        if !globals.close_device(outcome.is_err()) {
            return outcome;
        }
        command = Cli::parse_from(arguments).command;
    }
}

fn dispatch(command: Command, globals: &Globals) -> Result<()> {
    let started = Instant::now();
    match command {
        Command::Demo(demo) => demo.run(globals, started),
        Command::Discover(discover) => discover.run(globals),
        Command::Predict(predict) => predict.run(globals),
        Command::Embed(embed) => embed.run(globals),
        Command::Report(report) => report.run(),
        Command::Train(train) => train.run(globals, started),
        Command::Reproduce(reproduce) => reproduce.run(globals),
        Command::Filters(filters) => filters.run(globals),
        Command::Check(check) => check.run(globals),
        Command::Bench(bench) => bench.run(globals),
        Command::Completions(completions) => completions.run(self::command()),
    }
}

/// The command's arguments, as clap describes them.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command with these arguments, of which the first is its own name. The code is 0 on
/// success and 1 on a failure. Wrong usage ends the process with 2.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    if succeeds(arguments, None) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// As [`run`], maybe as one of several processes that train together.
pub fn succeeds(arguments: Vec<OsString>, launch: Option<Launch>) -> bool {
    match execute(&arguments, launch) {
        Ok(()) => true,
        Err(error) => {
            output::note(format_args!("error: {}", advice::explained(&error)));
            false
        }
    }
}
