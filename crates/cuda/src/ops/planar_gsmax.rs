use gsmax_core::Groups;
use gsmax_core::ops::planar_gsmax::{Backward, Forward};

use super::gsmax::forward_scale;
use super::prelude::*;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, plane, x, y } = op.into_inner();
        let kernel = self.gpu.kernel(&format!("planar_gsmax_forward_{}", x.dtype()))?;
        let (planar, threads) = planar(&self.gpu, groups, plane, x)?;
        // SAFETY: the checks made both views whole images of one length.
        unsafe {
            kernel.launch_threads(threads, arguments![planar, x, y, forward_scale(temperature)])
        }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, plane, y, dy, dx } = op.into_inner();
        let kernel = self.gpu.kernel(&format!("planar_gsmax_backward_{}", y.dtype()))?;
        let (planar, threads) = planar(&self.gpu, groups, plane, y)?;
        // SAFETY: the checks made all three views whole images of one length.
        unsafe {
            kernel.launch_threads(threads, arguments![planar, y, dy, dx, temperature.get().recip()])
        }
    }
}

/// A `Planar`, and the threads that it needs.
fn planar(gpu: &Gpu, groups: &Groups, plane: usize, x: View) -> Result<(Arguments, usize)> {
    let vectors = plane.div_ceil(layout::vector(x.dtype()));
    let threads = layout::group_count(groups, x) / plane * vectors;
    Ok((
        arguments![layout::groups(gpu, groups)?, plane as u64, vectors as u64, threads as u64],
        threads,
    ))
}
