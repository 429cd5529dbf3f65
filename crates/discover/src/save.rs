//! What a search leaves in its folder.

use std::path::Path;

use gsmax_observe::{Event, Observer};
use gsmax_report::Results;
use gsmax_run::{Epoch, Existing, Folder, Inspection, Model, Outcome, files, is_same_file};

use crate::discovery::Encoded;
use crate::subjects::Listed;
use crate::{Changes, Class, Discover, Discovery, Error, Findings, Result, slices};

impl Discover {
    /// The folder for a run of these settings, which are resolved, on an `input` that it must spare.
    pub(crate) fn claim(&self, out: &Path, input: Option<&Path>) -> Result<Folder> {
        let old = Self::from_recipe(out.join(files::RECIPE)).ok().flatten();
        let is_repeat = self.resume
            && self.trains()
            && old.as_ref().map(Self::to_toml).transpose()? == Some(self.to_toml()?);
        let existing = if self.overwrite || is_repeat { Existing::Replace } else { Existing::Keep };
        let mut folder = Folder::claim(out, existing, &self.to_toml()?)?.drafted();
        let had_network = old.is_some_and(|old| old.trains()) && self.overwrite;
        let parts = [Some(""), (had_network || self.trains()).then_some(files::NETWORK)];
        let replaced = parts
            .into_iter()
            .flatten()
            .flat_map(|it| files::ALL.map(|name| out.join(it).join(name)));
        for file in replaced {
            let mut sources = [
                input,
                self.labels.as_deref(),
                self.truth.as_deref(),
                self.predictions.as_deref(),
                self.examples.as_deref(),
                self.vocabulary.as_deref(),
            ]
            .into_iter()
            .flatten();
            if let Some(source) = sources.find(|source| is_same_file(source, &file)) {
                return Err(Error::WouldReplace(source.into()));
            }
        }
        if had_network {
            folder.replace_network()?;
        }
        Ok(folder)
    }
}

impl Discovery {
    /// Writes the run folder `out`, whole or not at all. The report needs the encoder once more.
    pub fn save(&mut self, out: impl AsRef<Path>, observer: &dyn Observer) -> Result<()> {
        self.write(self.settings.claim(out.as_ref(), None)?, observer)
    }

    pub(crate) fn write(&mut self, folder: Folder, observer: &dyn Observer) -> Result<()> {
        let Self {
            findings,
            items,
            classes,
            names,
            settings,
            encoded,
            found,
            describer,
            earlier_columns,
            placed,
            tree,
            novelty,
            foreign,
            regions,
            ..
        } = self;
        let Encoded { features, width, encoder, epochs, .. } = encoded;
        let (labelled, truths) = (classes.labelled(), gsmax_data::Numbering::new(items.truths()));
        let unlabelled: Vec<_> = (0..items.len()).filter(|&it| classes.id(it).is_none()).collect();
        let listed = [&labelled[..], &unlabelled].concat();
        let doubts = findings.classes.iter().enumerate();
        let results = Results {
            title: items.name().into(),
            items: "item",
            split: findings.held_out.map_or("training", |it| it.split),
            labels: &classes.labels(),
            groups: found.layer.groups(),
            numbers: &found.numbers,
            tree: tree.clone(),
            foreign,
            placements: &found.placements,
            unlabelled: &Vec::from_iter(unlabelled.iter().map(|&item| placed.placements[item])),
            accuracy: match findings.held_out {
                Some(held_out) => Some(held_out.coarse_accuracy),
                // A network of the run's own has fitted the features themselves.
                None => findings.coarse_accuracy.filter(|_| epochs.is_empty()),
            },
            fine: labelled.iter().map(|&item| truths.name(item)).collect(),
            scores: findings.scores(),
            stability: found.stability.iter().copied().map(Some).collect(),
            doubts: doubts
                .filter_map(|(at, class)| Some((at, class.warning.as_ref()?.to_string())))
                .collect(),
            alternatives: findings.classes.iter().map(Class::other_counts).collect(),
            warnings: warnings(findings),
            changes: findings.changes.iter().flat_map(Changes::sentences).collect(),
            failures: findings.classifier.as_ref().map(|it| (it, slices::guesses(items, classes))),
            describer: describer.as_ref(),
            feature_names: encoder.as_ref().map(|it| it.feature_names()).unwrap_or_default(),
            epochs: Epoch::curves(epochs),
            filters: encoder.as_ref().map_or(Ok(None), |encoder| encoder.first_layer())?,
            seed: settings.seed,
        };
        let slices = findings.classifier.as_ref().map(|all| {
            let mut numbers = vec![None; items.len()];
            for (slice, number) in all.slices.iter().zip(0..) {
                slice.members.iter().for_each(|&at| numbers[labelled[at]] = Some(number));
            }
            (all, numbers)
        });
        let mut model =
            Model::searched(classes.names(), items, earlier_columns, encoder.as_deref(), found)?;
        model.tree = tree.clone();
        model.set_watch(novelty, regions.as_deref());
        let outcome = Outcome {
            model,
            epochs,
            tuning: None,
            placed,
            items: Some(items),
            names: names.clone(),
            shown: settings.show_columns.clone(),
            slices,
            features: encoder.is_some().then_some((&features[..], *width)),
            best_images: None,
        };
        let subjects = &Listed {
            items,
            marks: &placed.marks,
            named: &settings.columns,
            listed: &listed,
            features,
            width: *width,
            observer,
        };
        let (encoder, layer) = (encoder.as_deref_mut(), found.layer.clone().into());
        let mut inspection = Inspection { subjects, encoder, layer, seed: settings.seed };
        folder.finish(outcome, findings, |model| {
            observer.on(Event::Note("writing the report"));
            Ok(results.report(&model.0, &mut inspection)?)
        })
    }
}

/// Those at the top of the page. It gives a class's doubts beside that class.
fn warnings(Findings { skipped, unlabelled, warnings, doubts, .. }: &Findings) -> Vec<String> {
    let counts = [
        ("Items that could not be read, and were skipped", skipped),
        (
            "Items without a label, which are shown in the class that they look most like",
            unlabelled,
        ),
    ];
    let counts =
        counts.into_iter().filter(|it| *it.1 > 0).map(|(what, count)| format!("{what}: {count}."));
    let others = warnings.iter().filter(|it| !doubts.contains(it));
    counts.chain(others.map(|warning| format!("Warning: {warning}."))).collect()
}
