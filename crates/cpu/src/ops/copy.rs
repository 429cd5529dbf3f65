//! A plain copy, which is also the limit that benchmarks compare kernels with.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::copy::Forward;
use rayon::prelude::*;

use crate::backend::Cpu;
use crate::parallel::{self, TASK};
use crate::simd::stored::for_dtype;
use crate::simd::traffic::{PAGE, STREAMED_FROM, end_streams, prefetch, stream};
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { x, y } = op.into_inner();
        let (x, y): (&[u8], &mut [u8]) = for_dtype!(x.dtype(), T => {
            (bytemuck::cast_slice(x.host::<T>()?), bytemuck::cast_slice_mut(y.host::<T>()?))
        });
        // `memcpy` goes by each thread's share, and so fills the caches where the kernels would not.
        let copy =
            if x.len() >= STREAMED_FROM { copy_past_caches::<V> } else { <[u8]>::copy_from_slice };
        let share = x.len().div_ceil(rayon::current_num_threads()).max(4 * TASK);
        parallel::for_each(y.par_chunks_mut(share).zip(x.par_chunks(share)), &|(y, x)| copy(y, x));
        Ok(())
    }
}

fn copy_past_caches<V: Vector>(to: &mut [u8], from: &[u8]) {
    let head = to.as_ptr().align_offset(size_of::<V>()).min(to.len());
    let tail = to.len() - (to.len() - head) % size_of::<V>();
    to[..head].copy_from_slice(&from[..head]);
    to[tail..].copy_from_slice(&from[tail..]);
    let targets = to[head..tail].chunks_exact_mut(size_of::<V>());
    vectorized!(V, {
        for (target, source) in targets.zip(from[head..].chunks_exact(size_of::<V>())) {
            prefetch(source.as_ptr().wrapping_add(PAGE));
            // SAFETY: the source is a whole vector, the target is aligned, and the streams end below.
            unsafe {
                let vector = source.as_ptr().cast::<V>().read_unaligned();
                stream::<V, f32>(vector, bytemuck::cast_slice_mut(target));
            }
        }
        end_streams();
    });
}
