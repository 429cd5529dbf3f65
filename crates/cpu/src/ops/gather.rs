//! Takes rows of a table by their numbers.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gather::{Backward, Forward};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::parallel::{self, TASK};
use crate::simd::stored::for_dtype;
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { width, table, ids, y } = op.into_inner();
        let (ids, rows) = (ids.host::<u32>()?, TASK.div_ceil(width));
        let (table, y): (&[u8], &mut [u8]) = for_dtype!(table.dtype(), T => {
            (bytemuck::cast_slice(table.host::<T>()?), bytemuck::cast_slice_mut(y.host::<T>()?))
        });
        let bytes = y.len() / ids.len();
        parallel::for_each(y.par_chunks_mut(rows * bytes).enumerate(), &|(task, y)| {
            for (y, &id) in y.chunks_mut(bytes).zip(&ids[task * rows..]) {
                y.copy_from_slice(
                    &table[(id as usize * bytes).min(table.len() - bytes)..][..bytes],
                );
            }
        });
        Ok(())
    }
}

/// A task owns some rows of the table and looks through all the ids, so each sum keeps their order.
impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { width, ids, dy, dtable } = op.into_inner();
        let (ids, dy, rows) = (ids.host::<u32>()?, &*self.input(dy)?, dtable.view().len() / width);
        let share = rows.div_ceil(4 * rayon::current_num_threads());
        self.fill_blocks(dtable, share * width, &|index, sums| {
            sums.fill(0.0);
            vectorized!(V, {
                for (&id, dy) in ids.iter().zip(dy.chunks(width)) {
                    let row = (id as usize).min(rows - 1);
                    if row / share == index {
                        let sums = &mut sums[row % share * width..];
                        sums.iter_mut().zip(dy).for_each(|(sum, dy)| *sum += dy);
                    }
                }
            });
            Ok(())
        })
    }
}
