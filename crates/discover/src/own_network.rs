//! A network that is trained on the user's pictures: a pretrained one further, or one from scratch.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use gsmax_analysis::Rows;
use gsmax_core::Device;
use gsmax_data::{Items, Levels, Numbering, Spool};
use gsmax_encode::{Input, features, for_each_batch};
use gsmax_observe::{Event, Observer};
use gsmax_run::Existing;
use gsmax_train::{Fitted, Override, Recipe, Run, Spooled, Team, assist, fit};

use crate::discovery::Encoded;
use crate::hold_out::Division;
use crate::{Count, Discover, Error, Result};

/// The neurons of each class while a network trains from scratch, if the count is yet to be found.
const NEURONS: usize = 5;
const MAX_NEURONS: usize = 4096;
const BATCH: usize = 256;

/// Where the training keeps its own run, and who takes part in it.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    pub path: PathBuf,
    pub existing: Existing,
    pub team: &'a dyn Team,
}

impl Discover {
    /// Trains a network on the labelled items, and encodes all that can be read with it. The
    /// settings are resolved.
    pub(crate) fn train_network(
        &self,
        device: &Device,
        items: &mut Items,
        place: Option<Place>,
        observer: &dyn Observer,
    ) -> Result<Encoded> {
        let outcome = self.train_once(device, items, place.clone(), observer);
        let is_other = matches!(outcome, Err(Error::Run(gsmax_run::Error::OtherRun { .. })));
        if !is_other || place.as_ref().is_none_or(|it| it.team.size() > 1) {
            return outcome;
        }
        // A training that an earlier release began saw its pictures without their colour profiles.
        items.use_levels(Levels { ignores_profiles: true, ..items.levels() });
        self.train_once(device, items, place, observer)
    }

    fn train_once(
        &self,
        device: &Device,
        items: &mut Items,
        place: Option<Place>,
        observer: &dyn Observer,
    ) -> Result<Encoded> {
        let folder = place.as_ref().map_or_else(std::env::temp_dir, |it| it.path.clone());
        let spool = self.spool(items, &folder, observer)?;
        let classes = Numbering::new(items.labels());
        if classes.names().len() < 2 {
            return Err(Error::OneClass);
        }
        let mut recipe = self.recipe(&classes)?;
        if let Some(Place { path, existing: Existing::Resume, .. }) = &place {
            recipe = recipe.resuming(path);
        }
        let division = Division::new(&recipe, items, &classes)?;
        let counts = self.first_counts(&recipe, device, items, &classes, observer)?;
        let recipe = &recipe.with(&Vec::from_iter(counts))?;
        let (data, observer) = (division.data(&spool, &classes)?, &AboutTraining(observer));
        let Fitted { mut classifier, epochs, .. } = match place {
            Some(Place { ref path, existing, team }) => {
                let run = Run { recipe, device, out: path, existing, started: Instant::now() };
                recipe.of_leader(team)?;
                run.lead(team, data, observer)?.0
            }
            None => fit(recipe, device, data, observer)?,
        };

        let all = Spooled { items: (0..spool.len()).collect(), labels: classes.labels(), spool };
        let (mut features, mut predicted) = (Vec::new(), Vec::new());
        for part in all.parts(classifier.settings.batch) {
            if observer.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let evaluation = classifier.evaluate(&part?)?;
            features.extend(evaluation.features);
            predicted.extend(evaluation.predicted);
        }
        let held_out = division.held_out(&classes, &predicted);
        items.set_column("split", division.column(items.len()));
        let counts = recipe.pretrained().map(|_| classifier.settings.groups.clone());
        Ok(Encoded {
            epochs,
            held_out,
            counts,
            unseen: division.scored,
            ..Encoded::by(Box::new(classifier), features)
        })
    }

    /// Takes a part in the training that the team's leader [runs](Self::run_in) with the same
    /// settings and `input`. It writes nothing, but needs room on the disk of `out`.
    pub fn assist(
        &self,
        team: &dyn Team,
        device: &Device,
        input: impl AsRef<Path>,
        out: impl AsRef<Path>,
    ) -> Result<()> {
        let mut items = self.intake(self.read(input)?, Instant::now(), &())?.items;
        let settings = self.resolved(&items, &())?;
        if !settings.trains() {
            // The leader tunes a transformer alone.
            return Ok(());
        }
        let spool = settings.spool(&mut items, out.as_ref(), &())?;
        let (recipe, classes) =
            (Recipe::default().of_leader(team)?, Numbering::new(items.labels()));
        Ok(assist(team, device, Division::new(&recipe, &items, &classes)?.data(&spool, &classes)?)?)
    }

    /// Decodes each picture once, so that no later step depends on the files.
    fn spool(&self, items: &mut Items, near: &Path, observer: &dyn Observer) -> Result<Arc<Spool>> {
        let side = self.pixels.unwrap_or_default();
        let folder = near.ancestors().find(|it| it.is_dir()).unwrap_or(Path::new("."));
        let mut spool = Spool::new(folder, [side, side, 3])?;
        for_each_batch(Input::Pictures(spool.shape()), BATCH, items, observer, &mut |batch, _| {
            Ok(spool.push(batch.pictures()?)?)
        })?;
        Ok(spool.into())
    }

    fn recipe(&self, classes: &Numbering) -> Result<Recipe> {
        let mut changes = vec![Override::new("seed", self.seed)];
        changes.extend(self.epochs.map(|epochs| Override::new("epochs", epochs)));
        let recipe = match &self.training {
            Some(recipe) => recipe.clone(),
            None => {
                // A small collection needs more steps than whole batches would give it.
                changes
                    .push(Override::new("batch", (classes.labelled().len() / 16).clamp(16, 128)));
                Recipe::load("images-from-scratch", &[])?
            }
        };
        Ok(recipe.with(&changes)?)
    }

    /// The neurons of each class, unless the recipe has them. A pretrained network's own features
    /// decide those that are left to be found, since training makes any split look real.
    fn first_counts(
        &self,
        recipe: &Recipe,
        device: &Device,
        items: &Items,
        classes: &Numbering,
        observer: &dyn Observer,
    ) -> Result<Option<Override>> {
        let (search, count) = (self.searcher(classes)?, classes.names().len());
        let asked = search.counts_for(count)?;
        let counts = match (asked.iter().copied().collect::<Option<Vec<_>>>(), recipe.pretrained())
        {
            _ if recipe.has_subclasses()
                && (self.subclasses == Count::Auto || recipe.pretrained().is_none()) =>
            {
                return Ok(None);
            }
            (Some(counts), _) => counts,
            (None, None) => {
                asked.iter().map(|it| it.unwrap_or(NEURONS.min(MAX_NEURONS / count))).collect()
            }
            (None, Some(name)) => {
                let mut labelled = items.select(&classes.labelled());
                let mut encoder = gsmax_encode::pretrained(
                    device,
                    name,
                    self.pixels,
                    Default::default(),
                    observer,
                )?;
                let features = features(&mut *encoder, &mut labelled, observer)?;
                let labels = Numbering::among(labelled.labels(), classes.names()).labels();
                observer.on(Event::Note("counting the sub-classes"));
                let found = search.run_observed(
                    device,
                    Rows::new(&features, encoder.width())?,
                    labels.ids(),
                    observer,
                )?;
                found.layer.groups().ranges().map(|range| range.len()).collect()
            }
        };
        Ok(Some(Override::new("subclasses", format!("{counts:?}"))))
    }
}

/// The network's own neurons are not the ones that the search will find, so news of them would
/// mislead.
struct AboutTraining<'a>(&'a dyn Observer);

impl Observer for AboutTraining<'_> {
    fn on(&self, event: Event) {
        if !matches!(event, Event::NeuronsDied { .. }) {
            self.0.on(event);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
