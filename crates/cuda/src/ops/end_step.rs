use gsmax_core::ops::end_step::Update;

use super::prelude::*;

structs! {
    struct Record {
        losses: Address, history: Address, step: Address, history_length: u64, rows: u32,
    }
}
kernels!(end_step_update: Record);

impl Run<Update<'_>> for Cuda {
    fn run(&self, op: Checked<Update>) -> Result<()> {
        let Update { losses, history, step } = op.into_inner();
        let (history_length, rows) = (history.view().len(), losses.len());
        let record = fill!(Record { losses, history, step, history_length, rows });
        // SAFETY: the kernel is given each view's length.
        unsafe { self.gpu.launch("", Grid::blocks(1), record) }
    }
}
