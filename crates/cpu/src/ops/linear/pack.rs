//! Lays the weights out in panels of two vectors of outputs.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::linear::{Layer, MIXED_INPUTS, Pack};
use rayon::prelude::*;

use super::hadamard;
use super::tile::{SUMS, height, sums};
use super::words::{Words, Writer};
use crate::backend::Cpu;
use crate::parallel;
use crate::simd::Vector;

/// A panel has a row for each word of the input, and then these: the sums that an input of zeros gives, and
/// what each output's words are to be multiplied by.
pub(super) const LAST_ROWS: usize = 2;

/// The panels follow so many [factors](hadamard::factors).
pub(super) fn first_panel(layer: Layer) -> usize {
    layer.inputs.next_multiple_of(MIXED_INPUTS)
}

impl<V: Vector> Run<Pack<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Pack>) -> Result<()> {
        let Pack { layer, w, packed } = op.into_inner();
        let (words, columns, w) = (Words::of::<V>(layer), 2 * V::LANES, w.host::<f32>()?);
        let (factors, panels) =
            bytemuck::cast_slice_mut::<u32, f32>(packed.host()?).split_at_mut(first_panel(layer));
        let factors = &mut factors[..words.turned()];
        if !factors.is_empty() {
            factors.copy_from_slice(&hadamard::factors::<V>(w, layer.inputs));
        }
        // The transform of both operands makes their product so many times larger.
        let inverses: Vec<_> =
            factors.iter().map(|it| (it * MIXED_INPUTS as f32).recip()).collect();
        let (mut zeros, turned) = (vec![0.0; height::<V>() * words.count], &mut inverses.clone());
        Writer { words, factors, turned, is_first: true }.write::<V>(
            &[],
            &mut zeros,
            height::<V>() * V::LANES,
        );

        let panels = panels.par_chunks_mut((words.count + LAST_ROWS) * columns);
        parallel::for_each(panels.zip(w.par_chunks(layer.inputs * columns)), &|(
            panel,
            weights,
        )| {
            let (mut own, turned) = (vec![0.0; words.count], &mut vec![0.0; words.turned()]);
            let mut writer = Writer { words, factors: &inverses, turned, is_first: false };
            panel.fill(0.0);
            let (panel, last) = panel.split_at_mut(words.count * columns);
            for (column, row) in weights.chunks(layer.inputs).enumerate() {
                last[columns + column] = writer.write::<V>(row, &mut own, V::LANES);
                panel.chunks_mut(columns).zip(&own).for_each(|(to, &word)| to[column] = word);
            }
            let mut found = [0.0; SUMS];
            sums::<V>(words, &zeros, panel, &mut found, panel);
            last[..columns].copy_from_slice(&found[..columns]);
        });
        Ok(())
    }
}
