//! `gsmax embed`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use gsmax_discover::{Discover, Embedded};

use crate::backbone::Backbone;
use crate::columns::Columns;
use crate::globals::Globals;
use crate::output;

#[derive(Args)]
pub struct Embed {
    /// A folder of images or .txt files, or a table of texts or paths
    input: PathBuf,

    /// The .npy file to write, with a row for each item: in a table's order, or sorted by path
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    backbone: Backbone,

    /// Replace the output file even if gsmax embed did not write it
    #[arg(long)]
    overwrite: bool,

    #[command(flatten)]
    columns: Columns,
}

impl Embed {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let settings = Discover::default().columns(self.columns.into()).overwrite(self.overwrite);
        let (console, settings) = (self.backbone.console(), self.backbone.apply(settings));
        let Embedded { items, width, skipped, .. } =
            settings.embed(&globals.open_device()?, &self.input, &self.out, &console)?;
        if skipped > 0 {
            output::note(format_args!(
                "warning: {skipped} skipped; their rows are NaN, so that the others keep their places"
            ));
        }
        output::print(format_args!(
            "{items} rows of {width} features are in {}",
            self.out.display()
        ))
    }
}
