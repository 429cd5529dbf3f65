use gsmax_core::ops::unit_length::{Backward, Forward, LEAST_LENGTH};

use super::prelude::*;

structs! {
    struct Scale { x: Address, y: Address, rows: u32, width: u32, least: f32 }
    struct Gradient { x: Address, dy: Address, dx: Address, rows: u32, width: u32, least: f32 }
}
kernels!(unit_length_forward: Scale, unit_length_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { width, x, y } = op.into_inner();
        let rows = x.len() / width;
        let scale = fill!(Scale { x, y, rows, width, least: LEAST_LENGTH });
        // SAFETY: the checks made both views so many whole rows.
        unsafe { self.gpu.launch_threads(x.dtype(), rows * layout::WARP, scale) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { width, x, dy, dx } = op.into_inner();
        let rows = x.len() / width;
        let gradient = fill!(Gradient { x, dy, dx, rows, width, least: LEAST_LENGTH });
        // SAFETY: the checks made all three views so many whole rows.
        unsafe { self.gpu.launch_threads(x.dtype(), rows * layout::WARP, gradient) }
    }
}
