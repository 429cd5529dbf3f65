use gsmax_core::ops::sgd::Update;

use super::prelude::*;

structs! {
    struct Step {
        rates: Address, gradients: Address, step: Address, velocity: Address, parameters: Address,
        rounded: Address, length: u64, last_rate: u64, momentum: f32, weight_decay: f32,
        nesterov: u32,
    }
}
kernels!(sgd_update: Step);

impl Run<Update<'_>> for Cuda {
    fn run(&self, op: Checked<Update>) -> Result<()> {
        let Update {
            momentum,
            nesterov,
            weight_decay,
            rates,
            step,
            gradients,
            velocity,
            parameters,
            rounded,
        } = op.into_inner();
        let (length, last_rate) = (gradients.len(), rates.len() - 1);
        let step = fill!(Step {
            rates,
            gradients,
            step,
            velocity,
            parameters,
            rounded,
            length,
            last_rate,
            momentum,
            weight_decay,
            nesterov
        });
        let threads = length.div_ceil(layout::vector(gradients.dtype()));
        // SAFETY: the checks gave the buffers this length, and there is a rate.
        unsafe { self.gpu.launch_threads("", threads, step) }
    }
}
