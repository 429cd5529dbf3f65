use gsmax_core::Groups;
use gsmax_core::ops::planar_gsmax::{Backward, Forward};

use super::gsmax::{Boltzmann, Gradient, Weighing};
use super::prelude::*;

structs! {
    struct Planar { groups: layout::Groups, plane: u64, vectors: u64, threads: u64 }
    struct Shares { base: Planar, x: Address, y: Address, weight: Boltzmann }
    struct Slopes { base: Planar, y: Address, dy: Address, dx: Address, formula: Gradient }
}
kernels!(planar_gsmax_forward: Shares, planar_gsmax_backward: Slopes);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, plane, x, y } = op.into_inner();
        let (base, threads) = planar(&self.gpu, groups, plane, x)?;
        let shares = fill!(Shares { base, x, y, weight: Weighing::new(temperature).weight });
        // SAFETY: the checks made both views whole images of one length.
        unsafe { self.gpu.launch_threads(x.dtype(), threads, shares) }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, plane, y, dy, dx } = op.into_inner();
        let (base, threads) = planar(&self.gpu, groups, plane, y)?;
        let slopes = fill!(Slopes { base, y, dy, dx, formula: Gradient::new(temperature) });
        // SAFETY: the checks made all three views whole images of one length.
        unsafe { self.gpu.launch_threads(y.dtype(), threads, slopes) }
    }
}

/// A `Planar`, and the threads that it needs.
fn planar(gpu: &Gpu, groups: &Groups, plane: usize, x: View) -> Result<(Planar, usize)> {
    let vectors = plane.div_ceil(layout::vector(x.dtype()));
    let threads = layout::group_count(groups, x) / plane * vectors;
    Ok((fill!(Planar { groups: layout::groups(gpu, groups)?, plane, vectors, threads }), threads))
}
