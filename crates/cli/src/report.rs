//! `gsmax report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::output;

#[derive(Args)]
pub struct Report {
    /// The folder of a finished run
    run: PathBuf,

    /// Edits that were saved from the page; the run keeps them, and its tables show them
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let page = gsmax_run::rewrite_page(&self.run, self.names.as_deref())?;
        output::print(format_args!("The report is {}", page.display()))
    }
}
