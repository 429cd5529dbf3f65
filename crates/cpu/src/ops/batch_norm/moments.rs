//! The mean and variance of each channel, from one pass over memory and without cancellation.
//!
//! Each block of rows is centred on its own rough mean while it is in cache, and the blocks are
//! merged in `f64`.

use gsmax_core::{Result, View, ViewMut};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::columns::{Column, block_len, columns, rows, strips};
use crate::memory::Scratch;
use crate::parallel;
use crate::simd::stored::for_dtype;
use crate::simd::traffic::prefetch_ahead;
use crate::simd::{Vector, inlined, vectorized};

/// Three rows for each block of `x`, as [`summarise`] gives them.
pub(super) fn summaries<V: Vector>(cpu: &Cpu<V>, x: View, channels: usize) -> Result<Scratch> {
    let block = block_len(channels);
    let mut summaries = cpu.memory.scratch(x.len().div_ceil(block) * 3 * channels)?;
    let tasks = summaries.par_chunks_mut(3 * channels).enumerate().with_min_len(4);
    parallel::try_for_each(tasks, &|(index, summary)| {
        cpu.block(x, block, index).map(|x| summarise::<V>(&x, channels, summary))
    })?;
    Ok(summaries)
}

/// Writes `a + b` to `sum`, and gives its [`summaries`] from the same pass.
pub(super) fn summaries_of_sum<V: Vector>(
    cpu: &Cpu<V>,
    [a, b]: [View; 2],
    sum: ViewMut,
    channels: usize,
) -> Result<Scratch> {
    let block = block_len(channels);
    let mut summaries = cpu.memory.scratch(a.len().div_ceil(block) * 3 * channels)?;
    for_dtype!(a.dtype(), T => {
        let tasks = sum.host::<T>()?.par_chunks_mut(block).zip(summaries.par_chunks_mut(3 * channels));
        parallel::try_for_each(tasks.enumerate(), &|(index, (sum, summary))| {
            let addends = [cpu.block(a, block, index)?, cpu.block(b, block, index)?];
            add::<V>([&addends[0], &addends[1]], &mut cpu.output((&mut *sum).into())?);
            // What is normalised is the sum as it was rounded.
            cpu.input((&*sum).into()).map(|sum| summarise::<V>(&sum, channels, summary))
        })?;
    });
    Ok(summaries)
}

fn add<V: Vector>([a, b]: [&[f32]; 2], sum: &mut [f32]) {
    vectorized!(V, {
        for ((sum, a), b) in
            sum.chunks_mut(V::LANES).zip(a.chunks(V::LANES)).zip(b.chunks(V::LANES))
        {
            [a, b, sum].map(<[f32]>::as_ptr).into_iter().for_each(prefetch_ahead);
            (V::load(a) + V::load(b)).store(sum);
        }
    });
}

/// Each channel's mean, and its sum of squared deviations from that, over `len` values in all.
pub(super) fn moments(summaries: &[f32], len: usize, channels: usize) -> [Vec<f64>; 2] {
    let block = block_len(channels);
    // Deviations from the first block's centre: near enough to the mean for `f64`.
    let origins = &summaries[..channels];
    let (mut sums, mut squares) = (vec![0.0; channels], vec![0.0; channels]);
    for (index, summary) in summaries.chunks(3 * channels).enumerate() {
        let count = (block.min(len - index * block) / channels) as f64;
        let [centres, block_sums, block_squares] =
            [0, 1, 2].map(|part| &summary[part * channels..][..channels]);
        for channel in 0..channels {
            let offset = f64::from(centres[channel]) - f64::from(origins[channel]);
            let sum = f64::from(block_sums[channel]);
            sums[channel] += sum + count * offset;
            squares[channel] +=
                f64::from(block_squares[channel]) + offset * (2.0 * sum + count * offset);
        }
    }
    let count = (len / channels) as f64;
    for ((sum, square), &origin) in sums.iter_mut().zip(&mut squares).zip(origins) {
        *square -= *sum * *sum / count;
        *sum = f64::from(origin) + *sum / count;
    }
    [sums, squares]
}

/// Writes three rows: the centres, the sums of deviations from them, and the sums of their squares.
fn summarise<V: Vector>(x: &[f32], channels: usize, summary: &mut [f32]) {
    summary[..channels].fill(0.0);
    vectorized!(V, {
        strips::<V>(
            x.len(),
            channels,
            inlined!(|column: Column<V>, rows| {
                let mut total = column.load(summary, 0);
                for row in rows {
                    total = total + column.load_in_turn(x, row);
                }
                column.store(summary, 0, total);
            }),
        );
        for column in columns::<V>(channels) {
            let centre = column.load(summary, 0) / V::splat((x.len() / channels) as f32);
            let (mut sum, mut squares) = (V::zero(), V::zero());
            for row in rows(x.len(), channels) {
                let deviation = column.load(x, row) - centre;
                sum = sum + deviation;
                squares = deviation.mul_add(deviation, squares);
            }
            column.store(summary, 0, centre);
            column.store(summary, channels, sum);
            column.store(summary, 2 * channels, squares);
        }
    });
}
