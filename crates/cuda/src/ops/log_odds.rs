use gsmax_core::ops::log_odds::{Backward, Forward};

use super::prelude::*;

structs! {
    struct Odds { base: layout::TeamPerGroup, y: Address, temperature: f32 }
    struct Gradient { base: layout::TeamPerGroup, dy: Address, dx: Address, temperature: f32 }
}
kernels!(log_odds_forward: Odds, log_odds_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, x, y } = op.into_inner();
        let (base, threads) = layout::team_per_group(&self.gpu, groups, x)?;
        // SAFETY: the checks gave `y` one element per group.
        unsafe {
            self.gpu.launch_threads(
                x.dtype(),
                threads,
                fill!(Odds { base, y, temperature: temperature.get() }),
            )
        }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, x, dy, dx } = op.into_inner();
        let (base, threads) = layout::team_per_group(&self.gpu, groups, x)?;
        // SAFETY: the checks gave `dy` one element per group, and `dx` the length of `x`.
        unsafe {
            self.gpu.launch_threads(
                x.dtype(),
                threads,
                fill!(Gradient { base, dy, dx, temperature: temperature.get() }),
            )
        }
    }
}
