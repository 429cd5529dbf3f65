use gsmax_core::ops::adamw::{LEAST_NORM, Settings, Update};

use super::prelude::*;

/// The gradients that a block squares in one turn, as in `adamw.cu`.
const BLOCK: usize = 4096;

structs! {
    struct Squares { gradients: Address, parts: Address, length: u64 }
    struct Step {
        rates: Address, runs: Address, gradients: Address, parts: Address, step: Address,
        means: Address, squares: Address, parameters: Address, rounded: Address, length: u64,
        last_rate: u64, part_count: u32, betas: [f32; 2], log_betas: [f32; 2], epsilon: f32,
        clip: f32, least_norm: f32,
    }
}
kernels!(adamw_squares: Squares, adamw_update: Step);

impl Run<Update<'_>> for Cuda {
    fn run(&self, op: Checked<Update>) -> Result<()> {
        let Update { settings, rates, step, runs, gradients, means, squares, parameters, rounded } =
            op.into_inner();
        let (Settings { betas, epsilon, clip }, gpu, length) =
            (settings, &self.gpu, gradients.len());
        let part_count = clip.map_or(0, |_| length.div_ceil(BLOCK).min(gpu.multiprocessors()));
        let parts = gpu.working_space(gpu.multiprocessors() * size_of::<f32>())?;
        if part_count > 0 {
            // SAFETY: there is room for a part from each block.
            unsafe {
                gpu.launch(
                    "",
                    Grid::blocks(part_count),
                    fill!(Squares { gradients, parts, length }),
                )?
            };
        }
        let step = fill!(Step {
            rates,
            runs,
            gradients,
            parts,
            step,
            means,
            squares,
            parameters,
            rounded,
            length,
            last_rate: rates.len() - 1,
            part_count,
            betas,
            log_betas: betas.map(|beta| f64::from(beta).ln() as f32),
            epsilon,
            clip: clip.unwrap_or_default(),
            least_norm: LEAST_NORM,
        });
        // SAFETY: the checks gave the buffers this length and each run its settings, and there is a rate.
        unsafe { gpu.launch_threads("", length.div_ceil(layout::vector(gradients.dtype())), step) }
    }
}
