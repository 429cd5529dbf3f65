//! The two operands of a convolution, as the product takes them.
//!
//! Some processors multiply and add two `bf16`s in each lane at once. Two neighbours on the axis
//! that is summed over then share the place of one `f32`, which makes a convolution half as deep.

use gsmax_core::ops::conv::Shape;
use gsmax_core::{DType, Result, View, bf16};
use rayon::prelude::*;

use super::winograd;
use crate::backend::Cpu;
use crate::memory::Scratch;
use crate::parallel::{self, TASK};
use crate::product::Terms;
use crate::simd::{Vector, vectorized};

/// A convolution's shape and inputs, in values or in pairs of them.
pub(super) struct Operands<'a> {
    pub shape: Shape,
    pub inputs: [Operand<'a>; 2],
    pub method: Method,
}

pub(super) enum Operand<'a> {
    Given(View<'a>),
    Paired(Scratch),
}

impl Operand<'_> {
    pub(super) fn view(&self) -> View<'_> {
        match self {
            Self::Given(view) => *view,
            Self::Paired(pairs) => (&**pairs).into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// In `f32` whatever the dtype: its transforms would magnify the rounding of `bf16`.
    Winograd,
    Direct(Terms),
}

impl Method {
    pub(super) fn terms(self) -> Terms {
        if let Self::Direct(terms) = self { terms } else { Terms::Singles }
    }
}

impl<V: Vector> Cpu<V> {
    /// Each view comes with the distance between its neighbours on the `summed` axis.
    pub(super) fn operands<'a>(
        &self,
        mut shape: Shape,
        summed: fn(&mut Shape) -> &mut usize,
        [(a, a_step), (b, b_step)]: [(View<'a>, usize); 2],
    ) -> Result<Operands<'a>> {
        let can_pair = a.dtype() == DType::BF16 && summed(&mut shape).is_multiple_of(2);
        let method = if winograd::suits(&shape) {
            Method::Winograd
        } else if can_pair && V::multiplies_pairs() {
            *summed(&mut shape) /= 2;
            let inputs = [self.paired(a.host()?, a_step)?, self.paired(b.host()?, b_step)?];
            return Ok(Operands { shape, inputs, method: Method::Direct(Terms::Pairs) });
        } else {
            Method::Direct(Terms::Singles)
        };
        Ok(Operands { shape, inputs: [a, b].map(Operand::Given), method })
    }

    /// Interleaves each two runs of `step` values.
    fn paired<'a>(&self, values: &'a [bf16], step: usize) -> Result<Operand<'a>> {
        if let (1, Ok(pairs)) = (step, bytemuck::try_cast_slice::<_, f32>(values)) {
            return Ok(Operand::Given(pairs.into()));
        }
        let mut pairs = self.memory.scratch(values.len() / 2)?;
        let runs = pairs.par_chunks_mut(step).zip(values.par_chunks(2 * step));
        parallel::for_each(runs.with_min_len(TASK.div_ceil(step)), &|(pairs, values)| {
            let pairs: &mut [[bf16; 2]] = bytemuck::cast_slice_mut(pairs);
            let (first, second) = values.split_at(step);
            vectorized!(V, {
                for ((pair, &first), &second) in pairs.iter_mut().zip(first).zip(second) {
                    *pair = [first, second];
                }
            });
        });
        Ok(Operand::Paired(pairs))
    }
}
