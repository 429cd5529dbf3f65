//! A constant per channel.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::bias::{Backward, Forward};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::columns::{merge_totals, totals};
use crate::parallel::{self, TASK};
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { bias, y } = op.into_inner();
        let (bias, mut y) = (bias.host::<f32>()?, self.in_place(y)?);
        parallel::for_each(y.par_chunks_mut(TASK.next_multiple_of(bias.len())), &|rows| {
            vectorized!(V, {
                for row in rows.chunks_exact_mut(bias.len()) {
                    row.iter_mut().zip(bias).for_each(|(y, bias)| *y += bias);
                }
            });
        });
        Ok(())
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { dy, dbias } = op.into_inner();
        let dbias = dbias.host::<f32>()?;
        let (channels, len) = (dbias.len(), TASK.next_multiple_of(dbias.len()));
        let sums = parallel::try_map((0..dy.len().div_ceil(len)).into_par_iter(), &|index| {
            Ok(totals::<V>(&self.block(dy, len, index)?, channels))
        })?;
        merge_totals(&sums, dbias);
        Ok(())
    }
}
