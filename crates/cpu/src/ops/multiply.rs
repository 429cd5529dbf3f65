//! Scaling, and the product of two tensors element by element.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::multiply::Forward;
use gsmax_core::{Result, View};

use crate::backend::Cpu;
use crate::parallel::TASK;
use crate::simd::{Vector, inlined, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { factor, a, b, y } = op.into_inner();
        let len = y.view().len();
        if let Some(b) = b.filter(|b| a.len() == len && b.len() == len) {
            return self.zip_vectors([a, b], y, inlined!(|a, b| V::splat(factor) * a * b));
        }
        self.fill_blocks(y, TASK, &|index, y| {
            y.fill(factor);
            [a].into_iter().chain(b).try_for_each(|by| self.multiply_by(by, index * TASK, y))
        })
    }
}

impl<V: Vector> Cpu<V> {
    /// Multiplies the part `y` of a result, from its element `first` on, by an operand that repeats.
    fn multiply_by(&self, operand: View, first: usize, y: &mut [f32]) -> Result<()> {
        let start = first % operand.len();
        let (head, rest) = y.split_at_mut(y.len().min(operand.len() - start));
        let for_head = &*self.input(operand.slice(start..start + head.len()))?;
        let for_rest = &*self.input(operand.slice(0..operand.len().min(rest.len())))?;
        vectorized!(V, {
            head.iter_mut().zip(for_head).for_each(|(y, by)| *y *= by);
            if let [by] = *for_rest {
                return rest.iter_mut().for_each(|y| *y *= by);
            }
            for run in rest.chunks_mut(operand.len()) {
                run.iter_mut().zip(for_rest).for_each(|(y, by)| *y *= by);
            }
        });
        Ok(())
    }
}
