//! The probability that a classifier gave each item's own label.

use super::Items;
use crate::Numbering;

/// The place of the largest value in a row. One that is all NaN has none.
pub(super) fn largest(row: &[f32]) -> Option<usize> {
    (0..row.len()).rev().filter(|&it| !row[it].is_nan()).max_by(|&a, &b| row[a].total_cmp(&row[b]))
}

impl Items {
    /// The probability that the classifier gave an item's label, if its [predictions](Self::predictions) came
    /// with any.
    pub fn chance(&self, item: usize) -> Option<f32> {
        self.chances.get(item).copied().filter(|it| !it.is_nan())
    }

    /// Follows the predictions, which were made from these `values`: probabilities or logits, in rows of this
    /// `width`, of which an item may have a `row`. The predictions show which place is whose.
    pub(super) fn take_chances(
        &mut self,
        values: &[f32],
        width: usize,
        row: &dyn Fn(usize) -> Option<usize>,
    ) {
        let row = |item| values.get(row(item)? * width..)?.get(..width);
        let labels = Numbering::new(&self.labels);
        let (guesses, mut places) =
            (Numbering::among(&self.predictions, labels.names()), vec![None; labels.names().len()]);
        for item in 0..self.len() {
            if let Some(guess) = guesses.id(item) {
                places[guess as usize] = row(item).and_then(largest);
            }
        }
        let are_logits = values.iter().any(|&it| !(0.0..=1.001).contains(&it) && !it.is_nan());
        let chance = |item| {
            let (row, place) = (row(item)?, places[labels.id(item)? as usize]?);
            let top = row[largest(row)?];
            let weight = |value: f32| if are_logits { (value - top).exp() } else { value };
            Some(weight(row[place]) / row.iter().map(|&it| weight(it)).sum::<f32>())
        };
        self.chances = (0..self.len()).map(|item| chance(item).unwrap_or(f32::NAN)).collect();
    }
}
