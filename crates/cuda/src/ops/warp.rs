use gsmax_core::ops::warp::{ENTRY, Forward};

use super::prelude::*;
use crate::layout::Rng;

structs! {
    struct Warp {
        rng: Rng, step: Address, table: Address, x: Address, y: Address, plane: Plane,
        channels: u32, pixels: u32, entries: u32, first: u32,
    }
}
kernels!(warp: Warp);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { image: [height, width, channels], table, rng, step, first, x, y } =
            op.into_inner();
        let (pixels, entries) = (x.len() / channels, table.len() / ENTRY);
        let plane = [1, height, width, channels];
        let warp = fill!(Warp { rng, step, table, x, y, plane, channels, pixels, entries, first });
        // SAFETY: the checks gave both views these pixels, and every place is kept inside its image.
        unsafe { self.gpu.launch_threads(x.dtype(), pixels, warp) }
    }
}
