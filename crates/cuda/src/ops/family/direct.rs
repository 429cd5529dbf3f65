//! The launches of `family_direct.cu`, whose constants these are.

use super::pass::{Pass, Tensors};
use crate::ops::prelude::*;

const THREADS: usize = 256;
const VECTORS: usize = 2;
const POOLING_VECTORS: usize = 4;

structs! {
    struct Direct { tensors: Tensors, length: u64, given_team: Team }
}
kernels!(family_direct: Direct);

pub fn covers(pass: &Pass) -> bool {
    let vector = layout::vector(pass.x.dtype());
    let fits = |size: usize| size.is_power_of_two() && size <= layout::WARP * vector;
    pass.uniform_size().is_some_and(fits)
        && pass.x.len().is_multiple_of(vector)
        && [pass.x, pass.output].into_iter().chain(pass.dy).all(layout::is_vector_aligned)
}

/// Runs a pass that the kernels [cover](covers).
pub fn launch(gpu: &Gpu, pass: &Pass) -> Result<()> {
    let (length, dtype, size) = (pass.x.len(), pass.x.dtype(), pass.settings.groups.largest());
    let (vector, vectors) =
        (layout::vector(dtype), if pass.pools() { POOLING_VECTORS } else { VECTORS });
    let grid = Grid::blocks(length.div_ceil(THREADS * vectors * vector));
    let direct =
        fill!(Direct { tensors: pass.tensors(), length, given_team: size.div_ceil(vector) });
    // SAFETY: the checks made all views whole rows, and they are aligned.
    unsafe {
        gpu.launch(format_args!("{}_{}_{dtype}", pass.name(), size.min(vector)), grid, direct)
    }
}
