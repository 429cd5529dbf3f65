//! Ops whose every output depends on the inputs at the same index.

use gsmax_core::{Result, View, ViewMut};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::parallel::{self, TASK};
use crate::simd::stored::{Stored, for_dtype, on_host};
use crate::simd::{MAX_LANES, Vector, vectorized};

impl<V: Vector> Cpu<V> {
    /// `y = formula(a, b)`, for three views of one dtype and length.
    pub(crate) fn zip_vectors(
        &self,
        inputs: [View; 2],
        y: ViewMut,
        formula: impl Fn(V, V) -> V + Copy + Sync,
    ) -> Result<()> {
        for_dtype!(y.view().dtype(), T => zip::<V, T>(on_host(inputs)?, y.host()?, formula));
        Ok(())
    }
}

fn zip<V: Vector, T: Stored>(
    inputs: [&[T]; 2],
    y: &mut [T],
    formula: impl Fn(V, V) -> V + Copy + Sync,
) {
    parallel::for_each(y.par_chunks_mut(TASK).enumerate(), &|(task, y)| {
        let [a, b] = inputs.map(|input| &input[task * TASK..][..y.len()]);
        vectorized!(V, {
            let whole = y.len() - y.len() % V::LANES;
            let pairs = a.chunks_exact(V::LANES).zip(b.chunks_exact(V::LANES));
            for (y, (a, b)) in y.chunks_exact_mut(V::LANES).zip(pairs) {
                T::store(formula(T::load(a), T::load(b)), y);
            }
            let (rest, mut last) = (y.len() - whole, [[T::zeroed(); MAX_LANES]; 2]);
            last[0][..rest].copy_from_slice(&a[whole..]);
            last[1][..rest].copy_from_slice(&b[whole..]);
            T::store(formula(T::load(&last[0]), T::load(&last[1])), &mut last[0]);
            y[whole..].copy_from_slice(&last[0][..rest]);
        });
    });
}
