use gsmax_core::ops::max_pool::{Backward, Forward, Shape};

use super::prelude::*;

structs! {
    struct Windows { input: Plane, output: Plane, stride: Divisor, size: u32, padding: u32 }
    struct Maxima {
        x: Address, y: Address, winners: Address, windows: Windows, outputs: ChannelVectors,
    }
    struct Gradient {
        winners: Address, dy: Address, dx: Address, windows: Windows, inputs: ChannelVectors,
    }
}
kernels!(max_pool_forward: Maxima, max_pool_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, x, y, winners } = op.into_inner();
        let (outputs, threads) = layout::channel_vectors(y.view().len(), shape.channels, x.dtype());
        let maxima = fill!(Maxima { x, y, winners, windows: windows(shape), outputs });
        // SAFETY: the checks gave every view this shape.
        unsafe { self.gpu.launch_threads(x.dtype(), threads, maxima) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { shape, winners, dy, dx } = op.into_inner();
        let (inputs, threads) =
            layout::channel_vectors(dx.view().len(), shape.channels, dy.dtype());
        let gradient = fill!(Gradient { winners, dy, dx, windows: windows(shape), inputs });
        // SAFETY: the checks gave every view this shape, and winners are compared, never followed.
        unsafe { self.gpu.launch_threads(dy.dtype(), threads, gradient) }
    }
}

fn windows(shape: Shape) -> Windows {
    let Shape { stride, window: size, padding, .. } = shape;
    fill!(Windows { input: shape.input(), output: shape.output(), stride, size, padding })
}
