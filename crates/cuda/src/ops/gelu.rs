use gsmax_core::View;
use gsmax_core::ops::gelu::{Backward, Curve, Forward};

use super::prelude::*;

structs! {
    struct Activate { x: Address, y: Address, length: u64 }
    struct Gradient { x: Address, dy: Address, dx: Address, length: u64 }
}
kernels!(gelu_forward: Activate, gelu_backward: Gradient);

fn variant(curve: Curve, x: View) -> String {
    format!("{}_{}", if curve == Curve::Tanh { "tanh" } else { "normal" }, x.dtype())
}

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { curve, x, y } = op.into_inner();
        let threads = x.len().div_ceil(layout::vector(x.dtype()));
        // SAFETY: the checks gave both views this length.
        unsafe {
            self.gpu.launch_threads(
                variant(curve, x),
                threads,
                fill!(Activate { x, y, length: x.len() }),
            )
        }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { curve, x, dy, dx } = op.into_inner();
        let threads = x.len().div_ceil(layout::vector(x.dtype()));
        let gradient = fill!(Gradient { x, dy, dx, length: x.len() });
        // SAFETY: the checks gave all three this length.
        unsafe { self.gpu.launch_threads(variant(curve, x), threads, gradient) }
    }
}
