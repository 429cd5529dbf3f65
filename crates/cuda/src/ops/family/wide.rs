//! The launches of `family_wide.cu`.

use super::pass::{Pass, Tensors};
use crate::ops::prelude::*;

structs! {
    struct Wide { tensors: Tensors, groups: layout::Groups }
}
kernels!(family_wide: Wide);

pub fn launch(gpu: &Gpu, pass: &Pass) -> Result<()> {
    let grid = Grid::blocks(layout::group_count(pass.settings.groups, pass.x));
    let wide = Wide { tensors: pass.tensors(), groups: layout::groups(gpu, pass.settings.groups)? };
    // SAFETY: the checks made all views whole rows, and each group has a block.
    unsafe { gpu.launch(format_args!("{}_{}", pass.name(), pass.x.dtype()), grid, wide) }
}
