//! A whole search: from the user's files to a run folder.

use std::path::Path;
use std::time::Instant;

use gsmax_core::Device;
use gsmax_observe::Observer;
use gsmax_run::{Existing, files};
use gsmax_train::Team;

use crate::own_network::Place;
use crate::{Discover, Findings, Result};

impl Discover {
    /// Finds the sub-classes in `input` and writes the run folder `out`, whole or not at all. The
    /// observer hears of the progress and of images that are skipped; `&()` does not listen.
    pub fn run(
        &self,
        device: &Device,
        input: impl AsRef<Path>,
        out: impl AsRef<Path>,
        observer: &dyn Observer,
    ) -> Result<Findings> {
        self.run_in(&(), device, input.as_ref(), out.as_ref(), observer)
    }

    /// As [`run`](Self::run), in the first process of a `team` whose others [assist](Self::assist) in
    /// training a network.
    pub fn run_in(
        &self,
        team: &dyn Team,
        device: &Device,
        input: &Path,
        out: &Path,
        observer: &dyn Observer,
    ) -> Result<Findings> {
        let started = Instant::now();
        let items = self.read(input, observer)?;
        let settings = self.resolved(&items)?;
        let mut folder = settings.claim(out, Some(input))?;
        // Outside the draft, a training that is cut off can go on.
        let place = match settings.overwrite && settings.trains() {
            true => Place { path: folder.replace_network()?, existing: Existing::Keep, team },
            false => Place { path: out.join(files::NETWORK), existing: Existing::Resume, team },
        };
        let mut discovery =
            settings.search_resolved(device, items, Some(place), started, observer)?;
        discovery.write(folder, observer)?;
        Ok(discovery.findings)
    }
}
