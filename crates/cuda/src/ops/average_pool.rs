use gsmax_core::ops::average_pool::{Backward, Forward};

use super::prelude::*;

structs! {
    struct Average { x: Address, y: Address, means: ChannelVectors, team: Team, pixels: u32 }
    struct Gradient { dy: Address, dx: Address, inputs: ChannelVectors, pixels: Divisor }
}
kernels!(average_pool_forward: Average, average_pool_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { pixels, channels, x, y } = op.into_inner();
        let (means, teams) = layout::channel_vectors(y.view().len(), channels, x.dtype());
        let team = layout::team_lanes(pixels, 8);
        let average = fill!(Average { x, y, means, team, pixels });
        // SAFETY: the checks gave `x` these pixels for each mean.
        unsafe { self.gpu.launch_threads(x.dtype(), teams * team, average) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { pixels, channels, dy, dx } = op.into_inner();
        let dx = dx.view();
        let (inputs, threads) = layout::channel_vectors(dx.len(), channels, dx.dtype());
        // SAFETY: the checks gave `dx` these pixels for each mean.
        unsafe {
            self.gpu.launch_threads(dx.dtype(), threads, fill!(Gradient { dy, dx, inputs, pixels }))
        }
    }
}
