use gsmax_core::ops::group_max::{Backward, Forward};

use super::prelude::*;

structs! {
    struct Maxima { base: layout::TeamPerGroup, y: Address }
    struct Gradient { base: layout::TeamPerGroup, dy: Address, dx: Address }
}
kernels!(group_max_forward: Maxima, group_max_backward: Gradient);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, x, y } = op.into_inner();
        let (base, threads) = layout::team_per_group(&self.gpu, groups, x)?;
        // SAFETY: the checks gave `y` one element per group.
        unsafe { self.gpu.launch_threads(x.dtype(), threads, fill!(Maxima { base, y })) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, x, dy, dx } = op.into_inner();
        let (base, threads) = layout::team_per_group(&self.gpu, groups, x)?;
        // SAFETY: the checks gave `dy` one element per group, and `dx` the length of `x`.
        unsafe { self.gpu.launch_threads(x.dtype(), threads, fill!(Gradient { base, dy, dx })) }
    }
}
