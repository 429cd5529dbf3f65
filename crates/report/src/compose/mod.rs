//! Turns a finished run into the contents of its report.

mod analyses;
mod classes;
mod columns;
mod filters;
mod gallery;
mod pictures;
mod saliency;

use gsmax_analysis::Placement;

use self::gallery::Gallery;
use crate::contents::Contents;
use crate::{Inspector, Report, Results};

/// The analyses look at this many sub-classes, the largest.
const MAX_NEURONS: usize = 200;

impl Results<'_> {
    /// Goes through all the items once, and runs the network on a sample of them. `model` is
    /// what tells the run's model from any other.
    pub fn report<I: Inspector>(&self, model: &str, inspector: &mut I) -> Result<Report, I::Error> {
        let members = Placement::members(self.placements, self.groups);
        let mut gallery = Gallery::new(&members, self.placements.len()..self.len());
        let mut largest: Vec<_> =
            (0..members.len()).filter(|&it| !members[it].is_empty()).collect();
        largest.sort_by_key(|&neuron| std::cmp::Reverse(members[neuron].len()));
        largest.truncate(MAX_NEURONS);

        self.feature(&members, &mut gallery);
        let mut failures = self.failures(&mut gallery);
        let (suspects, suspect_count) = self.suspects(&mut gallery);
        let analyses = self.analyses(inspector, &members, &largest, &mut gallery)?;
        let saliency = self.saliency(inspector, &members, &largest, &mut gallery)?;
        if let Some((failures, (_, guesses))) = failures.as_mut().zip(self.failures.as_ref()) {
            failures.guesses = gallery.items().iter().map(|&item| *guesses.get(item)?).collect();
        }
        Ok(Report(Contents {
            title: self.title.clone(),
            model: model.into(),
            items: self.len(),
            kind: self.items.into(),
            coarse_accuracy: self.accuracy,
            warnings: self.warnings.clone(),
            changes: self.changes.clone(),
            classes: self.classes(&members, &gallery),
            tree: self.tree.clone(),
            failures,
            suspects,
            suspect_count,
            scores: self.scores,
            epochs: self.epochs.clone(),
            split: self.split.into(),
            filters: self.filters.as_ref().and_then(|layer| filters::describe(layer, self.seed)),
            analyses,
            saliency,
            feature_names: self.feature_names.clone(),
            listed: gallery.finish(self, inspector)?,
        }))
    }
}
