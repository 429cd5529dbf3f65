//! Zero-padded images, and the product of their patches with the filters.

use std::ops::Range;

use gsmax_core::{Result, View, ViewMut};
use rayon::prelude::*;

use super::operands::Method;
use crate::backend::Cpu;
use crate::memory::Scratch;
use crate::parallel;
use crate::product::{Gathered, Mode, Panel, Scattered, multiply, panels};
use crate::simd::Vector;

/// Pixels that make a task worth its pass over the filters.
const TASK_PIXELS: usize = 384;

/// The layout of images with a border of zeros.
#[derive(Clone, Copy)]
pub(super) struct Padded {
    height: usize,
    width: usize,
    channels: usize,
    /// Pixels above and to the left.
    before: usize,
    /// Pixels below and to the right.
    after: usize,
}

impl Padded {
    pub(super) fn new(
        [_, height, width, channels]: [usize; 4],
        before: usize,
        after: usize,
    ) -> Self {
        Self { height, width, channels, before, after }
    }

    /// The distance that `rows` and `columns` cover.
    pub(super) fn offset(self, rows: usize, columns: usize) -> usize {
        (rows * (self.before + self.width + self.after) + columns) * self.channels
    }

    pub(super) fn image_len(self) -> usize {
        self.offset(self.before + self.height + self.after, 0)
    }

    pub(super) fn unpadded_len(self) -> usize {
        self.height * self.width * self.channels
    }

    /// The room that [`pad`](Self::pad) needs for this many images.
    pub(super) fn room(self, images: usize) -> usize {
        if self.before + self.after == 0 { 0 } else { images * self.image_len() }
    }

    /// The padded images: in `room`, or in place if there is no border.
    pub(super) fn pad<'a>(self, images: &'a [f32], room: &'a mut [f32]) -> &'a [f32] {
        if room.is_empty() {
            return images;
        }
        let mut filled = 0;
        for (index, line) in images.chunks_exact(self.width * self.channels).enumerate() {
            let (image, row) = (index / self.height, index % self.height);
            let start = image * self.image_len() + self.offset(self.before + row, self.before);
            room[filled..start].fill(0.0);
            filled = start + line.len();
            room[start..filled].copy_from_slice(line);
        }
        let room = &mut room[..images.len() / self.unpadded_len() * self.image_len()];
        room[filled..].fill(0.0);
        room
    }
}

/// `a + b` for every `a` in `outer` and then every `b` in `inner`.
pub(super) fn grid(
    outer: impl Iterator<Item = usize>,
    inner: impl Iterator<Item = usize> + Clone,
) -> Vec<usize> {
    let mut sums = Vec::with_capacity(outer.size_hint().0 * inner.size_hint().0);
    outer.for_each(|a| sums.extend(inner.clone().map(|b| a + b)));
    sums
}

/// `0, step, 2 step, ...`.
pub(super) fn steps(count: usize, step: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).map(move |index| index * step)
}

/// At most `wanted`, and so that each thread's share of the batch splits evenly.
pub(super) fn images_per_task(batch: usize, wanted: usize) -> usize {
    let share = batch.div_ceil(rayon::current_num_threads());
    share.div_ceil(share.div_ceil(wanted))
}

/// The output pixels of an image that share one matrix of filters.
pub(super) struct Pass {
    /// Where each pixel's patch starts in the padded input.
    pub patches: Vec<usize>,
    /// Where each term lies in a patch.
    pub terms: Vec<usize>,
    /// Where each pixel starts in the output.
    pub targets: Vec<usize>,
    pub filters: Vec<(Panel, Scratch)>,
}

impl<V: Vector> Cpu<V> {
    /// Packs a matrix of `terms` rows; `fill(term, columns, row)` supplies a part of one.
    pub(super) fn pack_filters(
        &self,
        [terms, columns]: [usize; 2],
        method: Method,
        fill: impl Fn(usize, Range<usize>, &mut [f32]) + Sync,
    ) -> Result<Vec<(Panel, Scratch)>> {
        let pack = |panel: Panel| {
            let mut packed = self.memory.scratch(terms * panel.width)?;
            for (term, row) in packed.chunks_exact_mut(panel.width).enumerate() {
                let (used, spare) = row.split_at_mut(panel.columns.len());
                fill(term, panel.columns.clone(), used);
                spare.fill(0.0);
            }
            Ok((panel, packed))
        };
        parallel::try_map(panels::<V>(columns, method.terms()).into_par_iter(), &pack)
    }

    /// Runs passes that together cover the output, a few images per task.
    pub(super) fn convolve(
        &self,
        padded: Padded,
        mut passes: Vec<Pass>,
        input: View,
        output: ViewMut,
    ) -> Result<()> {
        let batch = input.len() / padded.unpadded_len();
        let output_len = output.view().len() / batch;
        let images = images_per_task(batch, TASK_PIXELS.div_ceil(passes[0].patches.len()));
        for Pass { patches, targets, .. } in &mut passes {
            *patches = grid(steps(images, padded.image_len()), patches.iter().copied());
            *targets = grid(steps(images, output_len), targets.iter().copied());
        }

        self.fill_blocks(output, images * output_len, &|index, output| {
            let input = self.block(input, images * padded.unpadded_len(), index)?;
            let mut room = self.memory.scratch(padded.room(images))?;
            let values = padded.pad(&input, &mut room);
            for Pass { patches, terms, targets, filters } in &passes {
                let pixels = patches.len() / images * (output.len() / output_len);
                let patches = Gathered { values, rows: &patches[..pixels], terms };
                for (panel, filters) in filters {
                    let values = &mut output[panel.columns.start..];
                    let output = Scattered { values, rows: &targets[..pixels] };
                    multiply::<V>(patches, panel, filters, output, Mode::Assign);
                }
            }
            Ok(())
        })
    }
}
