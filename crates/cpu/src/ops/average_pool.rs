//! The mean over all pixels of each image.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::average_pool::{Backward, Forward};
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::columns::totals;
use crate::parallel::{self, TASK};
use crate::simd::Vector;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { pixels, channels, x, y } = op.into_inner();
        let (x, y, image) = (self.input(x)?, y.host::<f32>()?, pixels * channels);
        let images = y.par_chunks_mut(channels).zip(x.par_chunks(image));
        parallel::for_each(images.with_min_len(TASK.div_ceil(image)), &|(y, x)| {
            for (y, total) in y.iter_mut().zip(totals::<V>(x, channels)) {
                *y = (total / pixels as f64) as f32;
            }
        });
        Ok(())
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { pixels, channels, dy, dx } = op.into_inner();
        let (dy, mut dx, image) = (dy.host::<f32>()?, self.output(dx)?, pixels * channels);
        let images = dx.par_chunks_mut(image).zip(dy.par_chunks(channels));
        parallel::for_each(images.with_min_len(TASK.div_ceil(image)), &|(dx, dy)| {
            let (first, others) = dx.split_at_mut(channels);
            first.iter_mut().zip(dy).for_each(|(dx, dy)| *dx = dy / pixels as f32);
            others.chunks_exact_mut(channels).for_each(|pixel| pixel.copy_from_slice(first));
        });
        Ok(())
    }
}
