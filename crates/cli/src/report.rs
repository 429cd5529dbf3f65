//! `gsmax report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use gsmax_run::{Redraw, Redrawn, files};

use crate::{output, summary};

#[derive(Args)]
pub struct Report {
    /// The folder of a finished run
    run: PathBuf,

    /// Edits that were saved from the page; the run keeps them, and its tables show them
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,

    /// Put each item's values of these columns on the page, where they can be searched
    #[arg(long, value_name = "A,B|all", value_delimiter = ',')]
    show_columns: Vec<String>,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let redraw = Redraw::default().show_columns(self.show_columns.iter().collect());
        let done = self.names.iter().fold(redraw, Redraw::names).run(&self.run)?;
        let Redrawn { edits, decisions, stray_edits, holdings, .. } = done;
        if let Some(file) = &self.names {
            output::print(format_args!(
                "The edits of {} now take the place of the run's.",
                file.display()
            ))?;
        }
        if decisions > 0 {
            output::print(format_args!(
                "Decisions that were taken from label_errors.csv: {decisions}."
            ))?;
        }
        if edits.are_given() {
            output::print(format_args!("The run has {}.", edits.tally()))?;
        }
        if stray_edits > 0 {
            output::print(format_args!("Edits that are about none of its items: {stray_edits}."))?;
        }
        output::print(summary::Holdings(holdings))?;
        output::print(format_args!("The report is {}", self.run.join(files::PAGE).display()))
    }
}
