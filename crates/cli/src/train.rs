//! `gsmax train`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use gsmax_discover::Discover;
use gsmax_run::Existing;
use gsmax_train::{Override, Recipe, Run, built_in_recipes};

use crate::console::Console;
use crate::globals::Globals;
use crate::{data, discover, output, summary};

#[derive(Args)]
pub struct Train {
    #[arg(help = format!("A TOML file, or one of {}", built_in_recipes().join(", ")))]
    recipe: PathBuf,

    /// The data set's folder [default: CIFAR is downloaded, once]
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,

    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// How the logits become a loss [default: the recipe's]
    #[arg(long, value_parser = ["paper", "control", "discover", "supervised"])]
    head: Option<String>,

    /// Passes over the training items [default: the recipe's]
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,

    /// Train on the first N items only
    #[arg(long, value_name = "N")]
    limit: Option<u32>,

    /// Change a setting, as in optimiser.rate=0.05; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,

    /// Replace a run that is already in the folder, once the new one is finished
    #[arg(long)]
    overwrite: bool,

    /// Go on with the run that is in the folder, if there is one
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
}

impl Train {
    pub fn run(self, globals: &Globals, started: Instant) -> Result<()> {
        let is_built_in = built_in_recipes().iter().any(|name| self.recipe.as_os_str() == *name);
        if !is_built_in && let Some(settings) = Discover::from_recipe(&self.recipe)? {
            return self.discover_again(settings, globals);
        }
        let mut overrides = self.set;
        overrides.extend(self.head.map(|kind| Override::new("head.kind", kind)));
        overrides.extend(self.epochs.map(|epochs| Override::new("epochs", epochs)));
        overrides.extend(self.limit.map(|limit| Override::new("data.limit", limit)));
        overrides.extend(globals.seed.map(|seed| Override::new("seed", seed)));
        let recipe = &Recipe::load(&self.recipe, &overrides)?;

        // Waking a GPU takes about as long as reading the data.
        let (device, data) =
            rayon::join(|| globals.open_device(), || data::read(recipe, self.data.as_deref()));
        let (data, device) = (data?, &device?);

        let existing = match (self.overwrite, self.resume) {
            (true, _) => Existing::Replace,
            (_, true) => Existing::Resume,
            _ => Existing::Keep,
        };
        let run = Run { recipe, device, out: &self.out, existing, started };
        let (_, metrics) = run.execute(data, &Console::catching_signals()?)?;
        output::print(summary::Scores(&metrics))?;
        output::print(summary::Whereabouts(&self.out))
    }

    fn discover_again(self, settings: Discover, globals: &Globals) -> Result<()> {
        let origin = format!("{} is from gsmax discover", self.recipe.display());
        let is_plain = self.head.is_none() && self.limit.is_none() && self.set.is_empty();
        ensure!(
            is_plain && !self.resume,
            "{origin}, so --head, --limit, --set and --resume do not apply"
        );
        let input = self.data.with_context(|| format!("{origin}; give its input as --data"))?;
        let settings =
            self.epochs.map(|it| it as usize).into_iter().fold(settings, Discover::epochs);
        discover::run(
            settings.overwrite(self.overwrite),
            &input,
            &self.out,
            &Console::new(),
            globals,
        )
    }
}
