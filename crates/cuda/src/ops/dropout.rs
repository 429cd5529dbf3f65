use gsmax_core::ops::dropout::{self, Forward};

use super::prelude::*;
use crate::layout::Rng;

structs! {
    pub struct Mask { rng: Rng, step: Address, threshold: u32, gain: f32 }
    struct Thin { mask: Mask, x: Address, y: Address, length: u64 }
}
kernels!(dropout: Thin);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { mask: drop, x, y } = op.into_inner();
        let threads = x.len().div_ceil(layout::vector(x.dtype()));
        // SAFETY: the checks gave both this length.
        unsafe {
            self.gpu.launch_threads(
                x.dtype(),
                threads,
                fill!(Thin { mask: mask(Some(drop)), x, y, length: x.len() }),
            )
        }
    }
}

pub fn mask(mask: Option<dropout::Mask>) -> Mask {
    match mask {
        Some(mask @ dropout::Mask { rng, step, .. }) => {
            fill!(Mask { rng, step, threshold: mask.threshold(), gain: mask.gain() })
        }
        None => Mask { rng: Rng { key: 0 }, step: NULL, threshold: 0, gain: 1.0 },
    }
}
