//! `y[pixel][filter] = Σ patch[pixel][tap] w[filter][tap]`.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::conv::{Forward, Shape};

use super::images::{Padded, Pass, grid, steps};
use super::operands::{Method, Operands};
use crate::backend::Cpu;
use crate::simd::Vector;

/// The layout of the padded input, where each output pixel's patch starts in an image of it, and
/// where each tap of a filter lies in a patch.
pub(super) fn patches(shape: &Shape) -> (Padded, Vec<usize>, Vec<usize>) {
    let &Shape { channels, kernel, stride, padding, .. } = shape;
    let [_, height, width, _] = shape.output();
    let padded = Padded::new(shape.input(), padding, padding);
    let (down, right) = (padded.offset(stride, 0), padded.offset(0, stride));
    let starts = grid(steps(height, down), steps(width, right));
    (padded, starts, grid(steps(kernel, padded.offset(1, 0)), 0..kernel * channels))
}

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, x, w, y } = op.into_inner();
        let Operands { shape, inputs: [x, w], method } =
            self.operands(shape, |it| &mut it.channels, [(x, 1), (w, 1)])?;
        let (x, w) = (x.view(), self.input(w.view())?);
        let (padded, patches, terms) = patches(&shape);
        let (w, taps) = (&*w, terms.len());
        let filters = self.pack_filters([taps, shape.filters], method, |tap, filters, row| {
            row.iter_mut()
                .zip(filters)
                .for_each(|(weight, filter)| *weight = w[filter * taps + tap]);
        })?;
        if method == Method::Winograd {
            return self.winograd(shape.input(), filters, x, y);
        }
        let targets = steps(patches.len(), shape.filters).collect();
        self.convolve(padded, vec![Pass { patches, terms, targets, filters }], x, y)
    }
}
