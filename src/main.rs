//! The `gsmax` command: arguments and printing only.

mod bar;
mod bench;
mod check;
mod completions;
mod data;
mod demo;
mod discover;
mod filters;
mod globals;
mod output;
mod predict;
mod progress;
mod report;
mod reproduce;
mod stop;
mod summary;
mod train;
mod variants;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::globals::Globals;

#[derive(Parser)]
#[command(version, about)]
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
    /// Find the sub-classes in your own images or embeddings
    Discover(discover::Discover),
    /// Place new items in the sub-classes of a run
    Predict(predict::Predict),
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
    /// Time the kernels beside a plain copy, and whole training steps
    Bench(bench::Bench),
    /// Print the script that completes this command in a shell
    Completions(completions::Completions),
}

fn run(Cli { command, globals }: Cli) -> Result<()> {
    let started = Instant::now();
    globals.start_threads()?;
    match command {
        Command::Demo(demo) => demo.run(&globals, started),
        Command::Discover(discover) => discover.run(&globals),
        Command::Predict(predict) => predict.run(&globals),
        Command::Report(report) => report.run(),
        Command::Train(train) => train.run(&globals, started),
        Command::Reproduce(reproduce) => reproduce.run(&globals),
        Command::Filters(filters) => filters.run(&globals),
        Command::Check(check) => check.run(&globals),
        Command::Bench(bench) => bench.run(&globals),
        Command::Completions(completions) => completions.run(Cli::command()),
    }
}

/// Exits with 0 on success and 1 on a failure; clap exits with 2 on wrong usage.
fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_readmes_commands_are_valid() {
        let (introduction, _) = include_str!("../README.md").split_once("\n## ").unwrap();
        let commands: Vec<_> =
            introduction.split('`').filter(|it| it.starts_with("gsmax ")).collect();
        assert!(commands.len() >= 9, "only {commands:?} were found");
        for command in commands {
            if let Err(error) = Cli::try_parse_from(command.split_whitespace()) {
                panic!("{command}\n{error}");
            }
        }
    }
}
