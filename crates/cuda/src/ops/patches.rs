use gsmax_core::ops::patches::{CENTRE, Forward};

use super::prelude::*;

structs! {
    struct Cut {
        pixels: Address, y: Address, outputs: ChannelVectors, tokens: Divisor, across: Divisor,
        run_bytes: Divisor, patch: u32, classes: u32, centre: f32,
    }
}
kernels!(patches: Cut);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, pixels, y } = op.into_inner();
        let y = y.view();
        let (outputs, threads) = layout::channel_vectors(y.len(), shape.width(), y.dtype());
        let (tokens, across, patch) = (shape.tokens(), shape.across, shape.patch);
        let cut = fill!(Cut {
            pixels,
            y,
            outputs,
            tokens,
            across,
            run_bytes: 3 * patch,
            patch,
            classes: usize::from(shape.has_class),
            centre: CENTRE
        });
        // SAFETY: the checks gave both views as many pictures of this shape.
        unsafe { self.gpu.launch_threads(y.dtype(), threads, cut) }
    }
}
