//! `gsmax train`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use gsmax_discover::Discover;
use gsmax_encode::full_name;
use gsmax_run::Existing;
use gsmax_train::{Override, Recipe, Run, assist, built_in_recipes};

use crate::console::Console;
use crate::globals::Globals;
use crate::search_flags::SearchFlags;
use crate::{data, discover, output, summary};

const OWN: &str = "For your own images";

#[derive(Args)]
pub struct Train {
    #[arg(help = format!("A TOML file, or one of {}", built_in_recipes().join(", ")))]
    recipe: PathBuf,

    /// The data set's folder, or for the recipe images any folder or table of them [default: CIFAR is downloaded, once]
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

    /// Never mirror a picture, as letters and digits need
    #[arg(long)]
    no_flip: bool,

    /// The network to train further, by any name that discover takes, or none to train from scratch [default: resnet18]
    #[arg(long, value_name = "NAME|PATH|none", help_heading = OWN)]
    backbone: Option<String>,

    /// The side of the square that images are resized to [default: 160 for a ResNet, 224 for a transformer, or 32 from scratch]
    #[arg(long, value_name = "N", help_heading = OWN)]
    pixels: Option<usize>,

    #[command(flatten, next_help_heading = OWN)]
    search: SearchFlags,
}

impl Train {
    pub fn run(mut self, globals: &Globals, started: Instant) -> Result<()> {
        let is_built_in = built_in_recipes().iter().any(|name| self.recipe.as_os_str() == *name);
        if !is_built_in && let Some(settings) = Discover::from_recipe(&self.recipe)? {
            return self.discover_again(settings, globals);
        }
        // Without either flag the folder held no run, so any that is there now is the first attempt's.
        self.resume |= globals.is_repeat && !self.overwrite;
        let mut overrides = self.set;
        overrides.extend(self.head.map(|kind| Override::new("head.kind", kind)));
        overrides.extend(self.epochs.map(|epochs| Override::new("epochs", epochs)));
        overrides.extend(self.limit.map(|limit| Override::new("data.limit", limit)));
        overrides.extend(globals.seed.map(|seed| Override::new("seed", seed)));
        overrides.extend(self.no_flip.then(|| Override::new("augment.flip", false)));
        let name = match self.backbone.as_deref() {
            Some("none") if self.recipe.as_os_str() == "images" => "images-from-scratch".into(),
            backbone => {
                let quoted = backbone.map(|name| format!("{:?}", full_name(name)));
                overrides.extend(quoted.map(|name| Override::new("network.pretrained", name)));
                self.recipe.clone()
            }
        };
        let recipe = &Recipe::load(name, &overrides)?;
        if recipe.is_for_own_images() {
            let input = self.data.context("give your images as --data")?;
            let settings = Discover::from(self.search).training(recipe.clone()).seed(recipe.seed());
            let settings = self.pixels.into_iter().fold(settings, Discover::pixels);
            let settings = settings.overwrite(self.overwrite).resume(self.resume);
            return discover::run(
                settings,
                &input,
                &self.out,
                &Console::catching_signals()?,
                globals,
            );
        }
        ensure!(
            self.search == SearchFlags::default() && self.pixels.is_none(),
            "the flags for your own images do not apply to {}; use the recipe images, or --set",
            self.recipe.display()
        );

        // Waking a GPU takes about as long as reading the data.
        let (device, data) =
            rayon::join(|| globals.open_device(), || data::read(recipe, self.data.as_deref()));
        let (data, device) = (data?, &device?);

        let (console, team) = (&Console::catching_signals()?, globals.team());
        if team.rank() > 0 {
            return Ok(assist(team, device, data)?);
        }

        let existing = match (self.overwrite, self.resume) {
            (true, _) => Existing::Replace,
            (_, true) => Existing::Resume,
            _ => Existing::Keep,
        };
        let run = Run { recipe, device, out: &self.out, existing, started };
        let (_, metrics) = run.lead(team, data.into(), console)?;
        output::print(summary::Scores(&metrics))?;
        output::print(summary::Whereabouts::of(&self.out, &gsmax_run::Shown::default())?)
    }

    fn discover_again(self, settings: Discover, globals: &Globals) -> Result<()> {
        let origin = format!("{} is from gsmax discover", self.recipe.display());
        let is_plain = self.head.is_none() && self.limit.is_none() && self.set.is_empty();
        let has_own_images = self.search == SearchFlags::default()
            && self.pixels.is_none()
            && self.backbone.is_none();
        ensure!(
            is_plain && has_own_images && !self.resume && !self.no_flip,
            "{origin}, so --head, --limit, --set, --resume, --no-flip and the flags for your own images do not apply"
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
