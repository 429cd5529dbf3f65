use gsmax_core::ops::add::Forward;

use super::prelude::*;

structs! {
    struct Add { a: Address, b: Address, y: Address, length: u64 }
}
kernels!(add: Add);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { a, b, y } = op.into_inner();
        let threads = a.len().div_ceil(layout::vector(a.dtype()));
        // SAFETY: the checks gave all three this length.
        unsafe {
            self.gpu.launch_threads(a.dtype(), threads, fill!(Add { a, b, y, length: a.len() }))
        }
    }
}
