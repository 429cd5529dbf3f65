//! `gsmax filters`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::globals::Globals;
use crate::output;

#[derive(Args)]
pub struct Filters {
    /// Folders of finished runs; the first is compared with each of the others
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
}

impl Filters {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let seed = globals.seed.unwrap_or(0);
        let layers = self.runs.iter().map(|run| gsmax_train::Filters::measure(run, seed));
        let layers = layers.collect::<Result<Vec<_>, _>>()?;
        output::print(
            "activation  groups  coherence  angle  shuffled       p  p to first  picture",
        )?;
        for (at, layer) in layers.iter().enumerate() {
            let gsmax_train::Filters { activation, angles, coherence, picture, .. } = layer;
            let against = (at > 0).then(|| angles.p_value_against(&layers[0].angles, seed));
            output::print(format_args!(
                "{activation:10}{:8}{coherence:11.2}{:6.1}°{:9.1}°{:8.4}{:>12}  {}",
                angles.angles.len(),
                angles.mean(),
                angles.shuffled,
                angles.p_value,
                against.map_or(String::new(), |p_value| format!("{p_value:.4}")),
                picture.display()
            ))?;
        }
        Ok(())
    }
}
