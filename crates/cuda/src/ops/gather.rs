use gsmax_core::ops::gather::{Backward, Forward};

use super::prelude::*;

/// More would fill the GPU no better, and each looks through all the ids.
const MOST_BUCKETS: usize = 4096;

structs! {
    struct Take { table: Address, ids: Address, y: Address, outputs: ChannelVectors, last_row: u32 }
    struct Gradient {
        ids: Address, dy: Address, dtable: Address, buckets: u32, width: u32, count: u32,
        last_row: u32,
    }
}
kernels!(gather_forward: Take, gather_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { width, table, ids, y } = op.into_inner();
        let (outputs, threads) = layout::channel_vectors(y.view().len(), width, table.dtype());
        let take = fill!(Take { table, ids, y, outputs, last_row: table.len() / width - 1 });
        // SAFETY: the checks gave each row of `y` an id, and the kernel keeps it within the table.
        unsafe { self.gpu.launch_threads(table.dtype(), threads, take) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { width, ids, dy, dtable } = op.into_inner();
        let rows = dtable.view().len() / width;
        let buckets = 1usize << rows.min(MOST_BUCKETS).ilog2();
        let gradient = fill!(Gradient {
            ids,
            dy,
            dtable,
            buckets,
            width,
            count: ids.len(),
            last_row: rows - 1
        });
        // SAFETY: the checks gave each row of `dy` an id, and the kernel keeps it within the table.
        unsafe { self.gpu.launch_threads(dy.dtype(), buckets * layout::WARP, gradient) }
    }
}
