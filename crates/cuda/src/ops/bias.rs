use gsmax_core::ops::bias::{Backward, Forward};

use super::column_sums::{ColumnSums, sum_columns};
use super::prelude::*;

structs! {
    struct Shift { bias: Address, y: Address, channels: Divisor, length: u32 }
    struct Gradient { dy: Address, dbias: ColumnSums }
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
        sum_columns(&self.gpu, dy, dbias.view().len(), dbias.view(), |dbias, grid| {
            // SAFETY: the checks made `dy` whole rows of these channels.
            unsafe { self.gpu.launch(dy.dtype(), grid, fill!(Gradient { dy, dbias })) }
        })
    }
}
