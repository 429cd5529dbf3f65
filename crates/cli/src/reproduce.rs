//! `gsmax reproduce`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use gsmax_analysis::{Agreement, Scores};
use gsmax_core::Location;
use gsmax_run::Existing;
use gsmax_train::{Override, Run, Scale, Task};

use crate::console::Console;
use crate::globals::Globals;
use crate::{data, output};

const SEEDS: u64 = 3;

#[derive(Args)]
pub struct Reproduce {
    /// CIFAR-100's folder [default: it is downloaded, once]
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,

    /// The folder for the runs; those that it already holds go on
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// ILSVRC 2012's folder, for the Small ImageNet column
    #[arg(long, value_name = "PATH")]
    imagenet: Option<PathBuf>,

    /// The networks and their epochs [default: full on a GPU, small on the CPU]
    #[arg(long, value_enum)]
    scale: Option<Size>,

    /// Change a setting of every run, as in epochs=2; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,

    /// Accepted as for train; an unfinished table always goes on
    #[arg(long, hide = true)]
    resume: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Size {
    Small,
    Full,
}

/// A line of the table: what it is, the paper's figure, and our scores for each seed.
struct Row(&'static str, &'static str, Vec<Scores>);

impl Reproduce {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let device = &globals.open_device()?;
        let (scale, size) = match (self.scale, device.location()) {
            (Some(Size::Small), _) | (None, Location::Host) => (Scale::Small, "small"),
            (Some(Size::Full), _) | (None, _) => (Scale::Full, "full"),
        };
        let first = globals.seed.unwrap_or(0);
        let seeds = first..first + SEEDS;

        // Both data sets are read first, so that a wrong path does not show only after hours.
        let mut columns = vec![(Task::Cifar100, "CIFAR-100", "cifar100", self.data.as_deref())];
        columns.extend(
            self.imagenet
                .as_deref()
                .map(|path| (Task::SmallImagenet, "Small ImageNet", "small-imagenet", Some(path))),
        );
        let read = |task: Task, path: Option<&Path>| {
            data::read(&task.experiments()[0].recipe(scale, first, &self.set)?, path)
        };
        let data_sets = columns.iter().map(|&(task, _, _, path)| read(task, path));
        let data_sets = data_sets.collect::<Result<Vec<_>>>()?;

        let console = &Console::catching_signals()?;
        for ((task, title, folder, _), data) in columns.into_iter().zip(data_sets) {
            let (mut rows, mut chance) = (Vec::new(), Vec::new());
            for experiment in task.experiments() {
                let mut scores = Vec::new();
                chance.clear();
                for seed in seeds.clone() {
                    let out = &self.out.join(folder).join(format!("{}-{seed}", experiment.name));
                    output::note(format_args!("\n{title}: {}, seed {seed}", experiment.title));
                    let recipe = &experiment.recipe(scale, seed, &self.set)?;
                    let (existing, started) = (Existing::Resume, Instant::now());
                    let run = Run { recipe, device, out, existing, started };
                    let Agreement { fine, baselines, .. } = agreement(run, data.clone(), console)?;
                    scores.push(fine);
                    chance.push(baselines.random);
                }
                rows.push(Row(experiment.title, experiment.published.unwrap_or(""), scores));
            }
            rows.push(Row("chance", task.published_chance(), chance));
            output::print(format_args!(
                "{title} at the {size} scale: percent, as mean ± deviation over {SEEDS} seeds"
            ))?;
            print(&rows)?;
        }
        Ok(())
    }
}

fn agreement(run: Run, data: gsmax_datasets::Dataset, console: &Console) -> Result<Agreement> {
    let (_, metrics) =
        run.execute(data, console).with_context(|| format!("in {}", run.out.display()))?;
    metrics.scoring.agreement.context("the table needs a data set with fine labels")
}

fn print(rows: &[Row]) -> Result<()> {
    let line = |title: &str, cells: [&str; 5]| {
        output::print(format_args!("{title:26}{}", cells.map(|it| format!("{it:>15}")).concat()))
    };
    line("", ["paper", "masked vote", "free vote", "masked match", "free match"])?;
    for Row(title, published, scores) in rows {
        let [a, b, c, d] = [0, 1, 2, 3].map(|column| {
            let figure = |it: &Scores| {
                100.0 * [it.masked_vote, it.free_vote, it.masked_match, it.free_match][column]
            };
            mean_and_deviation(&scores.iter().map(figure).collect::<Vec<_>>())
        });
        line(title, [published, &a, &b, &c, &d])?;
    }
    output::print("The paper scores fine labels freely, and coarse labels by the masked vote.\n")
}

fn mean_and_deviation(sample: &[f64]) -> String {
    let count = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / count;
    let variance = sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    format!("{mean:.2} ± {:.2}", variance.sqrt())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_deviation_is_that_of_a_sample() {
        assert_eq!(super::mean_and_deviation(&[1.0, 2.0, 6.0]), "3.00 ± 2.65");
    }
}
