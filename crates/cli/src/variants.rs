//! Which kernels `check` and `bench` run: `--op` and `--variants`.

use anyhow::Result;
use gsmax_core::{Device, Location};

use crate::globals::Globals;

/// A device with one choice of kernels.
pub struct Variant {
    pub name: &'static str,
    pub device: Device,
    /// The names of the ops that this choice changes start with this.
    pub ops: &'static str,
}

/// The chosen device as users get it and then, if `all` is set, its other variants.
pub fn of(globals: &Globals, all: bool) -> Result<Vec<Variant>> {
    let device = globals.open_device()?;
    let mut variants = vec![Variant { name: "default", device: device.clone(), ops: "" }];
    match device.location() {
        _ if !all => {}
        Location::Cuda(ordinal) => {
            for (name, ops, options) in gsmax_cuda::variants(globals.cuda_options()) {
                variants.push(Variant { name, device: options.open(ordinal)?, ops });
            }
        }
        _ => {
            let narrower = gsmax_cpu::variants().into_iter().skip(1);
            variants.extend(narrower.map(|(name, device)| Variant { name, device, ops: "" }));
        }
    }
    Ok(variants)
}

/// Accepts the value of `--op` if one of `ops` starts with it.
pub fn op_prefix(prefix: &str, ops: &[&str]) -> Result<String, String> {
    match ops.iter().any(|op| op.starts_with(prefix)) {
        true => Ok(prefix.into()),
        false => Err(format!("the ops are {}", ops.join(", "))),
    }
}
