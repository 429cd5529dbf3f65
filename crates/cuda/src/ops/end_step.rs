use gsmax_core::ops::end_step::Update;

use super::prelude::*;

impl Run<Update<'_>> for Cuda {
    fn run(&self, op: Checked<Update>) -> Result<()> {
        let Update { losses, history, step } = op.into_inner();
        let arguments =
            arguments![losses, history, step, history.view().len() as u64, losses.len() as u32];
        // SAFETY: the kernel is given each view's length.
        unsafe { self.gpu.kernel("end_step_update")?.launch(Grid::blocks(1), arguments) }
    }
}
