use gsmax_core::ops::bias::{Backward, Forward};

use super::prelude::*;

structs! {
    struct Shift { bias: Address, y: Address, channels: Divisor, length: u32 }
    struct Gradient { dy: Address, dbias: Address, rows: u32, channels: u32 }
}
kernels!(bias_forward: Shift, bias_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { bias, y } = op.into_inner();
        let y = y.view();
        let shift = fill!(Shift { bias, y, channels: bias.len(), length: y.len() });
        // SAFETY: the kernel is given each view's length.
        unsafe { self.gpu.launch_threads(y.dtype(), y.len(), shift) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { dy, dbias } = op.into_inner();
        let channels = dbias.view().len();
        let gradient = fill!(Gradient { dy, dbias, rows: dy.len() / channels, channels });
        // SAFETY: the checks made `dy` whole rows of these channels.
        unsafe { self.gpu.launch_threads(dy.dtype(), channels * layout::WARP, gradient) }
    }
}
