//! `gsmax demo`.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use gsmax_data::Dataset;
use gsmax_train::{Existing, Override, Recipe, Run};

use crate::globals::Globals;
use crate::progress::Progress;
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
        // The demo is over too soon to be worth saving, so a signal simply ends it.
        let stop = &AtomicBool::new(false);
        let run = Run { recipe, device, out: &self.out, existing, started, stop };
        let metrics = run.execute(Dataset::sample(), &mut Progress::observer(device))?;
        output::print(summary::Findings(&metrics.scoring.findings))?;
        output::print(summary::Scores(&metrics))?;
        output::print(format_args!("\nEach neuron's best images: {}", metrics.picture.display()))?;
        output::print(format_args!("The full report: {}", metrics.page.display()))
    }
}
