//! Linear separability: what one threshold unit can tell apart.

use gsmax_core::Result;
use gsmax_core::rng::Rng;

use crate::matrix::{parallel_dot_products, transposed};
use crate::ranking::first_largest;
use crate::{Rows, require};

const STEPS: i32 = 60;
const MAX_CLASSES: usize = 4096;

/// A unit that fires on one side of a hyperplane. Layers of them carve out any region: borders,
/// ANDs of borders, and an OR of those.
#[derive(Debug, Clone, PartialEq)]
pub struct ThresholdUnit {
    /// One for each input.
    pub weights: Vec<f32>,
    /// What the weighted sum must reach.
    pub threshold: f32,
}

impl ThresholdUnit {
    /// 1 if the weighted sum of `inputs` reaches the threshold, and -1 if not.
    pub fn respond(&self, inputs: &[f32]) -> f32 {
        let sum: f32 = self.weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum();
        if sum >= self.threshold { 1.0 } else { -1.0 }
    }
}

/// A linear classifier: logistic regression on standardised columns, by a fixed number of steps.
#[derive(Debug, Clone, PartialEq)]
pub struct LinearProbe {
    /// Each column's mean and inverse deviation.
    columns: Vec<(f64, f64)>,
    /// A row for each class, which ends with its bias.
    weights: Vec<f32>,
}

impl LinearProbe {
    /// Fits one row or more, whose `labels` are below 4,096.
    pub fn fit(rows: Rows, labels: &[u32]) -> Result<Self> {
        let (items, given) = (rows.len(), labels.len());
        require!(items == given && items > 0, "there are {items} rows and {given} labels");
        let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
        require!(
            classes <= MAX_CLASSES,
            "there are {classes} classes, but the limit is {MAX_CLASSES}"
        );
        let column = |(at, mean): (usize, f64)| {
            let squares: f64 = rows.iter().map(|row| (f64::from(row[at]) - mean).powi(2)).sum();
            (mean, if squares > 0.0 { (items as f64 / squares).sqrt() } else { 0.0 })
        };
        let (columns, width) =
            (rows.mean().into_iter().enumerate().map(column).collect(), rows.width() + 1);
        let mut probe = Self { columns, weights: vec![0.0; classes * width] };

        // Adam, at a rate that moves a logit about as far for any number of columns.
        let inputs = probe.standardised(rows);
        let (by_column, rate) = (transposed(&inputs, width), 0.5 / (width as f32).sqrt());
        let mut moments = vec![(0f32, 0f32); probe.weights.len()];
        for step in 1..=STEPS {
            let mut errors = parallel_dot_products(&inputs, &probe.weights, width);
            errors.chunks_mut(classes).zip(labels).for_each(|(row, &label)| to_errors(row, label));
            let gradients = parallel_dot_products(&transposed(&errors, classes), &by_column, items);
            let rate = rate * (1.0 - 0.99f32.powi(step)).sqrt() / (1.0 - 0.8f32.powi(step));
            for ((weight, (mean, square)), gradient) in
                probe.weights.iter_mut().zip(&mut moments).zip(gradients)
            {
                let gradient = gradient + *weight;
                (*mean, *square) =
                    (0.8 * *mean + 0.2 * gradient, 0.99 * *square + 0.01 * gradient * gradient);
                *weight -= rate * *mean / (square.sqrt() + 1e-6);
            }
        }
        Ok(probe)
    }

    /// The fraction of the rows that it gives their label. Classes are separable where that is 1.
    pub fn accuracy(&self, rows: Rows, labels: &[u32]) -> Result<f64> {
        let (items, given, width) = (rows.len(), labels.len(), self.columns.len());
        require!(items == given && items > 0, "there are {items} rows and {given} labels");
        require!(rows.width() == width, "the rows have {} columns, not {width}", rows.width());
        let logits = parallel_dot_products(&self.standardised(rows), &self.weights, width + 1);
        let guesses = logits.chunks(logits.len() / items).map(first_largest);
        Ok(guesses.zip(labels).filter(|&(guess, &label)| guess == label as usize).count() as f64
            / items as f64)
    }

    /// The accuracy on a random quarter of two rows or more, of a probe that is fitted on the rest.
    pub fn held_out_accuracy(rows: Rows, labels: &[u32], seed: u64) -> Result<f64> {
        let (items, given) = (rows.len() as u32, labels.len());
        require!(rows.len() == given && items > 1, "there are {items} rows and {given} labels");
        let order: Vec<_> =
            (0..items).map(|at| Rng::new(seed).shuffled(at, items) as usize).collect();
        let part = |items: &[usize]| -> (Vec<_>, Vec<_>) {
            let values = items.iter().flat_map(|&item| rows.row(item)).copied();
            (values.collect(), items.iter().map(|&item| labels[item]).collect())
        };
        let (held, rest) = order.split_at(given.div_ceil(4));
        let ((held, held_labels), (rest, labels)) = (part(held), part(rest));
        Self::fit(Rows::new(&rest, rows.width())?, &labels)?
            .accuracy(Rows::new(&held, rows.width())?, &held_labels)
    }

    /// As [`held_out_accuracy`](Self::held_out_accuracy), for labels of any numbers. It is `None` if there
    /// is one class, or if a quarter of the rows would say nothing.
    pub fn separability(rows: Rows, labels: &[u32], seed: u64) -> Result<Option<f64>> {
        const FEWEST_ROWS: usize = 8;
        let mut present = labels.to_vec();
        present.sort_unstable();
        present.dedup();
        let dense: Vec<_> =
            labels.iter().map(|label| present.partition_point(|it| it < label) as u32).collect();
        let is_worth_it = present.len() > 1 && labels.len() >= FEWEST_ROWS;
        is_worth_it.then(|| Self::held_out_accuracy(rows, &dense, seed)).transpose()
    }

    fn standardised(&self, rows: Rows) -> Vec<f32> {
        let standardise =
            |(&x, (mean, scale)): (&f32, &(f64, f64))| ((f64::from(x) - mean) * scale) as f32;
        rows.iter()
            .flat_map(|row| row.iter().zip(&self.columns).map(standardise).chain([1.0]))
            .collect()
    }
}

/// From logits to the gradient of their cross-entropy.
fn to_errors(logits: &mut [f32], label: u32) {
    let top = logits[first_largest(&*logits)];
    // The floor keeps subnormal numbers, which are slow, out of the next product.
    logits.iter_mut().for_each(|logit| *logit = (*logit - top).max(-30.0).exp());
    let total: f32 = logits.iter().sum();
    logits.iter_mut().for_each(|chance| *chance /= total);
    logits[label as usize] -= 1.0;
}
