use gsmax_core::ops::relu::{Backward, Forward};

use super::prelude::*;

structs! {
    struct Rectify { x: Address, y: Address, length: u64 }
    struct Gradient { y: Address, dy: Address, dx: Address, length: u64 }
}
kernels!(relu_forward: Rectify, relu_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { x, y } = op.into_inner();
        let threads = x.len().div_ceil(layout::vector(x.dtype()));
        // SAFETY: the checks gave both this length.
        unsafe {
            self.gpu.launch_threads(x.dtype(), threads, fill!(Rectify { x, y, length: x.len() }))
        }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { y, dy, dx } = op.into_inner();
        let threads = y.len().div_ceil(layout::vector(y.dtype()));
        // SAFETY: the checks gave all three this length.
        unsafe {
            self.gpu.launch_threads(
                y.dtype(),
                threads,
                fill!(Gradient { y, dy, dx, length: y.len() }),
            )
        }
    }
}
