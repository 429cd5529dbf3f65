//! `gsmax discover`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use gsmax_discover::Count;

use crate::backbone::Backbone;
use crate::columns::Columns;
use crate::console::Console;
use crate::globals::Globals;
use crate::{output, summary};

#[derive(Args)]
pub struct Discover {
    /// A folder with a sub-folder of images or .txt files for each class, a table of texts or paths
    /// with their labels, or a .npy with a row of embeddings for each item
    input: PathBuf,

    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The coarse labels: a .npy vector, a text file with one on each line, or a table
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,

    /// How many each class gets: auto, a count, a list such as 4,auto,3 in the order of the names, or
    /// counts by name such as fish=5,trees=2
    #[arg(long, value_name = "N|auto", default_value = "auto")]
    subclasses: Count,

    /// Scales the counts that auto finds: 2 aims at twice as many, and 0.5 at half [default: 1]
    #[arg(long, value_name = "F")]
    granularity: Option<f64>,

    /// Fine labels in any form that --labels takes, for scoring only
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// The column of fine labels, in --truth or else in the input
    #[arg(long, value_name = "NAME")]
    truth_column: Option<String>,

    #[command(flatten)]
    backbone: Backbone,

    /// Passes over the images when training from scratch [default: 10 to 100, fewer for more items]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,

    /// Replace a run that is already in the folder, once the new one is finished
    #[arg(long)]
    overwrite: bool,

    #[command(flatten)]
    columns: Columns,
}

impl Discover {
    pub fn run(self, globals: &Globals) -> Result<()> {
        use gsmax_discover::Discover as Settings;
        let mut columns = gsmax_data::Columns::from(self.columns);
        columns.truth = self.truth_column;
        let mut settings = Settings::default()
            .columns(columns)
            .subclasses(self.subclasses)
            .overwrite(self.overwrite);
        settings = self.granularity.into_iter().fold(settings, Settings::granularity);
        settings = self.labels.into_iter().fold(settings, Settings::labels);
        settings = self.truth.into_iter().fold(settings, Settings::truth);
        settings = self.epochs.into_iter().fold(settings, Settings::epochs);
        let console = &self.backbone.console();
        run(self.backbone.apply(settings), &self.input, &self.out, console, globals)
    }
}

pub fn run(
    settings: gsmax_discover::Discover,
    input: &Path,
    out: &Path,
    console: &Console,
    globals: &Globals,
) -> Result<()> {
    let settings = globals.seed.into_iter().fold(settings, gsmax_discover::Discover::seed);
    let findings = settings.run(&globals.open_device()?, input, out, console)?;
    output::print(summary::Classes(&findings))?;
    output::print(summary::Whereabouts(out))
}
