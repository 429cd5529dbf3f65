//! A whole search: from the user's files to a run folder.

use std::path::Path;
use std::time::Instant;

use gsmax_core::Device;
use gsmax_data::Items;
use gsmax_observe::Observer;
use gsmax_run::{Existing, files};
use gsmax_train::Team;

use crate::own_network::Place;
use crate::record::Record;
use crate::{Discover, Error, Findings, Result};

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
        let (started, record) = (Instant::now(), &Record::new(observer));
        let items = self.read(input)?;
        require_apart(input, &items, out)?;
        let intake = self.intake(items, started, record)?;
        let settings = self.resolved(&intake.items, record)?;
        let mut folder = settings.claim(out, Some(input))?;
        // Outside the draft, a training that is cut off can go on.
        let place = match settings.overwrite && settings.trains() {
            true => Place { path: folder.replace_network()?, existing: Existing::Keep, team },
            false => Place { path: out.join(files::NETWORK), existing: Existing::Resume, team },
        };
        let mut discovery = settings.search_resolved(device, intake, Some(place), record)?;
        discovery.write(folder, observer)?;
        Ok(discovery.findings)
    }
}

/// A run may have a folder of its own beside the classes of its `input`, but none among their items.
fn require_apart(input: &Path, items: &Items, out: &Path) -> Result<()> {
    let whole = std::path::absolute(out).map_err(gsmax_run::Error::at(out))?;
    let real = whole
        .ancestors()
        .find_map(|it| Some(it.canonicalize().ok()?.join(whole.strip_prefix(it).ok()?)));
    let inside = real
        .zip(input.canonicalize().ok())
        .and_then(|(out, input)| Some(out.strip_prefix(input).ok()?.to_owned()));
    let holds_items = |top| items.ids().iter().any(|id| Path::new(id).starts_with(top));
    match inside.filter(|_| input.is_dir()) {
        Some(inside) if inside.iter().next().is_none_or(holds_items) => {
            Err(Error::AmongItems(out.into()))
        }
        _ => Ok(()),
    }
}
