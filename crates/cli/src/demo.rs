//! `gsmax demo`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use gsmax_datasets::Dataset;
use gsmax_run::{Existing, files};
use gsmax_train::{Override, Recipe, Run};

use crate::console::Console;
use crate::globals::Globals;
use crate::{output, summary};

const INTRODUCTION: &str = "\
Training on 4,000 images of Fashion-MNIST (Zalando Research, MIT licence), labelled only as tops,
footwear or the rest. Their ten kinds of garment are used for nothing but scoring.";

#[derive(Args)]
pub struct Demo {
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "gsmax-demo")]
    out: PathBuf,

    /// Replace any run that is in the folder, and not only the same demo
    #[arg(long)]
    overwrite: bool,
}

impl Demo {
    pub fn run(self, globals: &Globals, started: Instant) -> Result<()> {
        let seed = globals.seed.map(|seed| Override::new("seed", seed));
        let recipe = &Recipe::load("demo", seed.as_slice())?;
        let device = &globals.open_device()?;
        output::note(INTRODUCTION);

        let existing = if self.overwrite { Existing::Replace } else { Existing::ReplaceIfSame };
        let run = Run { recipe, device, out: &self.out, existing, started };
        // The demo is over too soon to be worth saving, so a signal simply ends it.
        let (_, metrics) = run.execute(Dataset::sample(), &Console::new())?;
        output::print(summary::Findings(&metrics.scoring.findings))?;
        output::print(summary::Scores(&metrics))?;
        let [picture, page] = [files::BEST_IMAGES, files::PAGE].map(|name| self.out.join(name));
        output::print(format_args!("\nEach neuron's best images: {}", picture.display()))?;
        output::print(format_args!("The full report: {}", page.display()))
    }
}
