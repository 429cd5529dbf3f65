use gsmax_core::ops::multiply::Forward;

use super::prelude::*;

structs! {
    struct Repeating { values: Address, length: Divisor }
    struct Multiply { a: Repeating, b: Repeating, y: Address, length: u32, factor: f32 }
}
kernels!(multiply: Multiply);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { factor, a, b, y } = op.into_inner();
        let (dtype, length) = (a.dtype(), y.view().len());
        let [a, b] = [Some(a), b]
            .map(|values| fill!(Repeating { values, length: values.map_or(1, |view| view.len()) }));
        let threads = length.div_ceil(layout::vector(dtype));
        // SAFETY: the kernel is given each view's length, and no operand is empty.
        unsafe {
            self.gpu.launch_threads(dtype, threads, fill!(Multiply { a, b, y, length, factor }))
        }
    }
}
