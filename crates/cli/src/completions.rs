//! `gsmax completions`.

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use crate::output;

#[derive(Args)]
pub struct Completions {
    /// The shell that is to source the output
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "gsmax", &mut script);
        output::print(String::from_utf8_lossy(&script).trim_end())
    }
}
