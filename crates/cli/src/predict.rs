//! `gsmax predict`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use gsmax_discover::Predicted;

use crate::columns::Columns;
use crate::console::Console;
use crate::globals::Globals;
use crate::output;

#[derive(Args)]
pub struct Predict {
    /// The folder of a finished run
    run: PathBuf,

    /// The new items, in any form that discover takes, or a single image
    input: PathBuf,

    /// The CSV or .parquet file to write, with the columns of assignments.csv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// The items' coarse labels; an item that has one is placed inside that class
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,

    /// Edits that were saved from the page, in place of those that the run keeps
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,

    /// Replace the output file even if it is not an earlier prediction
    #[arg(long)]
    overwrite: bool,

    #[command(flatten)]
    columns: Columns,
}

impl Predict {
    pub fn run(self, globals: &Globals) -> Result<()> {
        use gsmax_discover::Predict as Settings;
        let settings = self.labels.into_iter().fold(Settings::new(&self.run), Settings::labels);
        let settings = self
            .names
            .into_iter()
            .fold(settings, Settings::names)
            .columns(self.columns.into())
            .overwrite(self.overwrite);
        let Predicted { items, skipped, new, gathered, .. } =
            settings.run(&globals.open_device()?, &self.input, &self.out, &Console::new())?;
        output::print(format_args!(
            "{items} items are in {}; {skipped} skipped",
            self.out.display()
        ))?;
        if let Some(new) = new {
            let percent = 100.0 * new as f64 / items.max(1) as f64;
            output::print(format_args!(
                "{new} of them ({percent:.0}%) are new: they fit no sub-class, as about 5% of any items do"
            ))?;
        }
        if gathered > 0 {
            output::print(format_args!(
                "{gathered} of those gather, so they may be of new kinds; gsmax discover --from {} gives such kinds sub-classes of their own",
                self.run.display()
            ))?;
        }
        Ok(())
    }
}
