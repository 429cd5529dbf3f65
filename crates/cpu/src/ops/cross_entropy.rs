//! A head, composed from the grouped kernels: logits are few, so they stay in cache throughout.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::cross_entropy::{Loss, Readout};
use gsmax_core::ops::gsmax::NEGLIGIBLE;
use gsmax_core::{Groups, Result};

use super::family::{Gsmax, GsmaxGradient, LogOdds, LogOddsGradient, Summing, Weighing};
use super::group_max;
use crate::backend::Cpu;
use crate::simd::Vector;

impl<V: Vector> Run<Loss<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Loss>) -> Result<()> {
        let Loss { groups, readout, logits, labels, losses, dlogits } = op.into_inner();
        let (labels, losses) = (labels.host::<u32>()?, losses.host::<f32>()?);
        let (logits, dlogits) = (&*self.input(logits)?, &mut *self.output(dlogits)?);
        let mut scores = self.memory.scratch(labels.len() * groups.count())?;
        match readout {
            Readout::Max => {
                self.grouped(groups, group_max::GroupMax, [logits], &mut scores)?;
                into_gradient(groups, labels, &mut scores, losses);
                self.grouped(groups, group_max::Gradient, [logits, &scores], dlogits)
            }
            Readout::LogOdds(temperature) => {
                let forward = Weighing::new(LogOdds, temperature);
                self.grouped(groups, forward, [logits], &mut scores)?;
                into_gradient(groups, labels, &mut scores, losses);
                let backward = Weighing::new(LogOddsGradient, temperature);
                self.grouped(groups, backward, [logits, &scores], dlogits)
            }
            Readout::GsmaxMax(temperature) => {
                let mut y = self.memory.scratch(logits.len())?;
                let mut dy = self.memory.scratch(logits.len())?;
                self.grouped(groups, Weighing::new(Gsmax, temperature), [logits], &mut y)?;
                self.grouped(groups, group_max::GroupMax, [&y], &mut scores)?;
                into_gradient(groups, labels, &mut scores, losses);
                // The logits name the winner, since saturated outputs can tie.
                let inputs = [logits, &scores];
                self.grouped(groups, group_max::Gradient, inputs, &mut dy)?;
                let backward = Summing::new(GsmaxGradient, temperature);
                self.grouped(groups, backward, [&y, &dy], dlogits)
            }
        }
    }
}

/// Writes each row's loss, and replaces the class scores by the gradient of the mean loss.
fn into_gradient(groups: &Groups, labels: &[u32], scores: &mut [f32], losses: &mut [f32]) {
    let rows = labels.len() as f64;
    for ((scores, &label), loss) in scores.chunks_mut(groups.count()).zip(labels).zip(losses) {
        let max = f64::from(scores.iter().copied().fold(f32::NEG_INFINITY, f32::max));
        let weight = |score: f32| (f64::from(score) - max).exp();
        let total: f64 = scores.iter().map(|&score| weight(score)).sum();
        let own = scores.get(label as usize).map_or(f64::NAN, |&score| score.into());
        *loss = (total.ln() - (own - max)) as f32;
        for (class, score) in scores.iter_mut().enumerate() {
            let error = (weight(*score) / total - f64::from(class == label as usize)) / rows;
            *score = if error.abs() < NEGLIGIBLE.into() { 0.0 } else { error as f32 };
        }
    }
}
