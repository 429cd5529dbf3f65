//! Normalisation, with the ReLU and dropout applied while each block is in cache.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::batch_norm::{Activation, EPSILON, Forward, Residual, Statistics};
use gsmax_core::{Result, View, ViewMut};

use super::Normaliser;
use super::moments::{moments, summaries, summaries_of_sum};
use crate::backend::Cpu;
use crate::columns::{Column, block_len, strips};
use crate::memory::Scratch;
use crate::ops::dropout::Dropout;
use crate::ops::family::{Gsmax, Weighing};
use crate::simd::{Vector, inlined, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { channels, x, mut residual, statistics, affine, activation, y } =
            op.into_inner();
        let mut summaries = None;
        let x = match &mut residual {
            Some(Residual { addend, sum }) => {
                summaries = Some(summaries_of_sum(self, [x, *addend], sum.reborrow(), channels)?);
                sum.view()
            }
            None => x,
        };
        let statistics = self.statistics(statistics, x, summaries, channels)?;
        let (means, inverse_deviations) = statistics.split_at(channels);
        let normaliser = Normaliser::new(means, inverse_deviations, affine)?;

        match activation {
            Activation::Identity => normaliser.apply(self, x, false, None, y),
            Activation::Relu(mask) => {
                normaliser.apply(self, x, true, mask.map(Dropout::new).transpose()?, y)
            }
            Activation::Gsmax(groups, temperature) => {
                let mut logits = self.memory.scratch(x.len())?;
                normaliser.apply(self, x, false, None, (&mut *logits).into())?;
                self.grouped(
                    groups,
                    Weighing::new(Gsmax, temperature),
                    [&logits],
                    &mut self.output(y)?,
                )
            }
        }
    }
}

impl<V: Vector> Cpu<V> {
    /// The means and then the inverse deviations; updates what a training batch updates.
    fn statistics(
        &self,
        statistics: Statistics,
        x: View,
        known: Option<Scratch>,
        channels: usize,
    ) -> Result<Vec<f32>> {
        let inverse_deviation =
            |variance: f64| (variance + f64::from(EPSILON)).sqrt().recip() as f32;
        match statistics {
            Statistics::Running(running) => {
                let (means, variances) = running.host::<f32>()?.split_at(channels);
                let inverses = variances.iter().map(|&variance| inverse_deviation(variance.into()));
                Ok(means.iter().copied().chain(inverses).collect())
            }
            Statistics::Batch { momentum, running, saved } => {
                let (running, saved) = (running.host::<f32>()?, saved.host::<f32>()?);
                let (momentum, count) = (f64::from(momentum), (x.len() / channels) as f64);
                let blend = |old: &mut f32, new: f64| {
                    *old = ((1.0 - momentum) * f64::from(*old) + momentum * new) as f32;
                };
                let summaries = known.map_or_else(|| summaries(self, x, channels), Ok)?;
                let [means, squares] = moments(&summaries, x.len(), channels);
                for (channel, (mean, squares)) in means.into_iter().zip(squares).enumerate() {
                    saved[channel] = mean as f32;
                    saved[channels + channel] = inverse_deviation(squares / count);
                    blend(&mut running[channel], mean);
                    blend(&mut running[channels + channel], squares / (count - 1.0).max(1.0));
                }
                Ok(saved.to_vec())
            }
        }
    }
}

impl Normaliser<'_> {
    fn apply<V: Vector>(
        &self,
        cpu: &Cpu<V>,
        x: View,
        rectify: bool,
        dropout: Option<Dropout>,
        y: ViewMut,
    ) -> Result<()> {
        let channels = self.means.len();
        let block = block_len(channels);
        let floor = if rectify { 0.0 } else { f32::NEG_INFINITY };
        cpu.fill_blocks(y, block, &|index, y| {
            let x = &*cpu.block(x, block, index)?;
            vectorized!(V, {
                strips::<V>(
                    x.len(),
                    channels,
                    inlined!(|column: Column<V>, rows| {
                        let [mean, gain, shift] = self.load(column);
                        for row in rows {
                            let normalised =
                                (column.load_in_turn(x, row) - mean).mul_add(gain, shift);
                            column.store_in_turn(y, row, V::splat(floor).max(normalised));
                        }
                    }),
                );
                if let Some(dropout) = dropout {
                    dropout.apply::<V>(index * block, y);
                }
            });
            Ok(())
        })
    }
}
