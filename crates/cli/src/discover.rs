//! `gsmax discover`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use gsmax_discover::Count;

use crate::console::Console;
use crate::globals::Globals;
use crate::{output, summary};

#[derive(Args)]
pub struct Discover {
    /// A folder with a sub-folder of images for each class, a CSV or TSV of image paths and labels,
    /// or a .npy with a row of embeddings for each item
    input: PathBuf,

    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The coarse labels: a .npy vector, a text file with one on each line, or a table
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,

    /// How many each class gets: auto, a count, or a list such as 4,3,3 in the order of the names
    #[arg(long, value_name = "N|auto", default_value = "auto")]
    subclasses: Count,

    /// Fine labels in any form that --labels takes, for scoring only
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// resnet18, resnet50, a ResNet's name on the Hugging Face hub or its safetensors file, or none
    /// to train from scratch [default: resnet18]
    #[arg(long, value_name = "NAME|FILE|none")]
    backbone: Option<String>,

    /// The side of the square that images are resized to [default: 160, or 32 from scratch]
    #[arg(long, value_name = "N")]
    pixels: Option<usize>,

    /// Passes over the images when training from scratch [default: 10 to 100, fewer for more items]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,

    /// Replace a run that is already in the folder, once the new one is finished
    #[arg(long)]
    overwrite: bool,
}

impl Discover {
    pub fn run(self, globals: &Globals) -> Result<()> {
        use gsmax_discover::Discover as Settings;
        let mut settings =
            Settings::default().subclasses(self.subclasses).overwrite(self.overwrite);
        settings = self.labels.into_iter().fold(settings, Settings::labels);
        settings = self.truth.into_iter().fold(settings, Settings::truth);
        settings = self.backbone.into_iter().fold(settings, Settings::backbone);
        settings = self.pixels.into_iter().fold(settings, Settings::pixels);
        settings = self.epochs.into_iter().fold(settings, Settings::epochs);
        run(settings, &self.input, &self.out, globals)
    }
}

pub fn run(
    settings: gsmax_discover::Discover,
    input: &Path,
    out: &Path,
    globals: &Globals,
) -> Result<()> {
    let settings = globals.seed.into_iter().fold(settings, gsmax_discover::Discover::seed);
    let findings = settings.run(&globals.open_device()?, input, out, &Console::new())?;
    output::print(summary::Classes(&findings))?;
    output::print(summary::Whereabouts(out))
}
