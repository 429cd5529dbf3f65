//! The launches of `family_planar.cu`.

use super::pass::{Pass, Tensors};
use crate::ops::prelude::*;

structs! {
    struct Planar { tensors: Tensors, groups: layout::Groups, plane: u64, vectors: u64, threads: u64 }
}
kernels!(family_planar: Planar);

pub fn launch(gpu: &Gpu, pass: &Pass) -> Result<()> {
    let (plane, dtype) = (pass.settings.plane, pass.x.dtype());
    let vectors = plane.div_ceil(layout::vector(dtype));
    let threads = layout::group_count(pass.settings.groups, pass.x) / plane * vectors;
    let groups = layout::groups(gpu, pass.settings.groups)?;
    let planar = fill!(Planar { tensors: pass.tensors(), groups, plane, vectors, threads });
    // SAFETY: the checks made all views whole images.
    unsafe { gpu.launch_threads(format_args!("{}_{dtype}", pass.name()), threads, planar) }
}
