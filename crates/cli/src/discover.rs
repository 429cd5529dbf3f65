//! `gsmax discover`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use gsmax_discover::Tune;

use crate::backbone::Backbone;
use crate::console::Console;
use crate::globals::Globals;
use crate::search_flags::SearchFlags;
use crate::{output, summary};

#[derive(Args)]
pub struct Discover {
    /// A folder with a sub-folder of images or .txt files for each class, a table of texts, images,
    /// embeddings or measurements (CSV, Excel, JSON Lines, Parquet or .npz), or a .npy with a row for each item
    input: PathBuf,

    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    #[command(flatten)]
    backbone: Backbone,

    /// Whether to train the backbone further on the items, which takes longer and finds better
    /// sub-classes; auto does for texts
    #[arg(long, value_name = "auto|on|off", default_value = "auto")]
    tune: Tune,

    /// Passes over the items in training [default: 4 to 8 in tuning, or 10 to 100 from scratch; fewer for more items]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,

    /// An earlier run, whose backbone, numbers and edits are kept; sub-classes are added for what is new
    #[arg(long, value_name = "RUN")]
    from: Option<PathBuf>,

    /// Edits that were saved from that run's page, in place of those that it keeps
    #[arg(long, value_name = "FILE", requires = "from")]
    names: Option<PathBuf>,

    /// Replace a run that is already in the folder, once the new one is finished
    #[arg(long)]
    overwrite: bool,

    #[command(flatten)]
    search: SearchFlags,
}

impl Discover {
    pub fn run(self, globals: &Globals) -> Result<()> {
        use gsmax_discover::Discover as Settings;
        let mut settings = Settings::from(self.search).overwrite(self.overwrite).tune(self.tune);
        settings = self.epochs.into_iter().fold(settings, Settings::epochs);
        settings = self.from.into_iter().fold(settings, Settings::from_run);
        settings = self.names.into_iter().fold(settings, Settings::names);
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
    let (device, team) = (&globals.open_device()?, globals.team());
    if team.rank() > 0 {
        return Ok(settings.assist(team, device, input, out)?);
    }
    let findings = settings.run_in(team, device, input, out, console)?;
    output::print(summary::Classes(&findings))?;
    output::print(summary::Whereabouts::of(out, settings.shown())?)
}
