//! Kernels compute on `f32` slices; this converts the other dtypes on the way in and out.

use std::ops::{Deref, DerefMut};

use gsmax_core::{DType, Result, View, ViewMut};
use rayon::iter::Either;
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::memory::Scratch;
use crate::parallel::{self, TASK};
use crate::simd::stored::{Stored, for_dtype};
use crate::simd::{MAX_LANES, Vector, vectorized};

/// Rounds each value to the nearest of the target's type.
pub(crate) fn convert<V: Vector, S: Stored, T: Stored>(source: &[S], target: &mut [T]) {
    parallel::for_each(target.par_chunks_mut(TASK).enumerate(), &|(task, target)| {
        let source = &source[task * TASK..][..target.len()];
        vectorized!(V, {
            let mut sources = source.chunks_exact(V::LANES);
            let mut targets = target.chunks_exact_mut(V::LANES);
            for (source, target) in sources.by_ref().zip(&mut targets) {
                T::store(S::load::<V>(source), target);
            }
            let rest = sources.remainder();
            let (mut source, mut target) = ([S::zeroed(); MAX_LANES], [T::zeroed(); MAX_LANES]);
            source[..rest.len()].copy_from_slice(rest);
            T::store(S::load::<V>(&source), &mut target);
            targets.into_remainder().copy_from_slice(&target[..rest.len()]);
        });
    });
}

/// An input as `f32`s.
pub(crate) struct Input<'a>(Either<&'a [f32], Scratch>);

/// An output as `f32`s, which reach the view by the time that this is dropped.
pub(crate) enum Output<'a> {
    Direct(&'a mut [f32]),
    Staged { wide: Scratch, narrow: Narrow<'a> },
}

type Narrow<'a> = Box<dyn FnMut(&[f32]) + 'a>;

impl<V: Vector> Cpu<V> {
    pub(crate) fn input<'a>(&self, view: View<'a>) -> Result<Input<'a>> {
        Ok(Input(match view.dtype() {
            DType::F32 => Either::Left(view.host()?),
            _ => Either::Right(self.widened(view)?),
        }))
    }

    /// The values start out unspecified.
    pub(crate) fn output<'a>(&self, view: ViewMut<'a>) -> Result<Output<'a>> {
        match view.view().dtype() {
            DType::F32 => view.host().map(Output::Direct),
            _ => Self::staged(self.memory.scratch(view.view().len())?, view),
        }
    }

    /// As [`output`](Self::output), starting from the view's present values.
    pub(crate) fn in_place<'a>(&self, view: ViewMut<'a>) -> Result<Output<'a>> {
        match view.view().dtype() {
            DType::F32 => view.host().map(Output::Direct),
            _ => Self::staged(self.widened(view.view())?, view),
        }
    }

    fn widened(&self, view: View) -> Result<Scratch> {
        let mut wide = self.memory.scratch(view.len())?;
        for_dtype!(view.dtype(), T => convert::<V, T, f32>(view.host()?, &mut wide));
        Ok(wide)
    }

    fn staged(wide: Scratch, view: ViewMut<'_>) -> Result<Output<'_>> {
        let narrow: Narrow = for_dtype!(view.view().dtype(), T => {
            let target = view.host::<T>()?;
            Box::new(|wide| convert::<V, f32, T>(wide, target))
        });
        Ok(Output::Staged { wide, narrow })
    }
}

impl Deref for Input<'_> {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match &self.0 {
            Either::Left(values) => values,
            Either::Right(wide) => wide,
        }
    }
}

impl Deref for Output<'_> {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match self {
            Self::Direct(values) => values,
            Self::Staged { wide, .. } => wide,
        }
    }
}

impl DerefMut for Output<'_> {
    fn deref_mut(&mut self) -> &mut [f32] {
        match self {
            Self::Direct(values) => values,
            Self::Staged { wide, .. } => wide,
        }
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        if let Self::Staged { wide, narrow } = self {
            narrow(wide);
        }
    }
}
