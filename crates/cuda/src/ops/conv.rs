use gsmax_core::ops::conv::{BackwardData, BackwardFilter, Forward, Shape};

use super::conv_hopper;
use super::conv_slices::in_slices;
use super::prelude::*;
use crate::nvidia::Pass;

/// The side of the square that a block computes, and the depth of its steps, as in `conv.cu`.
const SIDE: usize = 64;
const DEPTH: usize = 16;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, x, w, y } = op.into_inner();
        self.convolve(shape, [x, w, y.view()])
    }
}

impl Run<BackwardData<'_>> for Cuda {
    fn run(&self, op: Checked<BackwardData>) -> Result<()> {
        let BackwardData { shape, w, dy, dx } = op.into_inner();
        let dx = dx.view();
        if self.delegate(Pass::BackwardData, shape, [dx, w, dy])? {
            return Ok(());
        }
        let sizes = [dx.len() / shape.channels, shape.channels, w.len() / shape.channels];
        Product { name: "backward_data", shape, operands: [dy, w], sizes }.launch(
            &self.gpu,
            dx.address(),
            1,
        )
    }
}

impl Run<BackwardFilter<'_>> for Cuda {
    fn run(&self, op: Checked<BackwardFilter>) -> Result<()> {
        let BackwardFilter { shape, x, dy, dw } = op.into_inner();
        let (gpu, dw) = (&self.gpu, dw.view());
        if self.delegate(Pass::BackwardFilter, shape, [x, dw, dy])? {
            return Ok(());
        }
        let sizes = [shape.filters, dw.len() / shape.filters, dy.len() / shape.filters];
        let product = Product { name: "backward_filter", shape, operands: [dy, x], sizes };

        // The result is small and the sum is long, so slices of the sum fill the GPU.
        let slices = (4 * gpu.multiprocessors() / product.squares()).min(sizes[2] / (8 * DEPTH));
        let slices = slices.max(1);
        in_slices(gpu, dw, slices, |results| product.launch(gpu, results, slices))
    }
}

impl Cuda {
    /// The forward pass, on views that have this shape. It writes `y`.
    pub(super) fn convolve(&self, shape: Shape, [x, w, y]: [View; 3]) -> Result<()> {
        if self.delegate(Pass::Forward, shape, [x, w, y])? {
            return Ok(());
        }
        let sizes = [y.len() / shape.filters, shape.filters, w.len() / shape.filters];
        Product { name: "forward", shape, operands: [x, w], sizes }.launch(
            &self.gpu,
            y.address(),
            1,
        )
    }

    /// Runs the pass on tensor cores, by our kernels or NVIDIA's, and says whether any could.
    fn delegate(&self, pass: Pass, shape: Shape, [x, w, y]: [View; 3]) -> Result<bool> {
        if self.options.hopper && conv_hopper::convolve(&self.gpu, pass, shape, [x, w, y])? {
            return Ok(true);
        }
        self.libraries()
            .map_or(Ok(false), |mut found| found.convolve(&self.gpu, pass, shape, x, w, y))
    }
}

/// One pass of a checked convolution, as an m × n × k matrix product.
struct Product<'a> {
    name: &'static str,
    shape: Shape,
    operands: [View<'a>; 2],
    sizes: [usize; 3],
}

impl Product<'_> {
    fn squares(&self) -> usize {
        self.sizes[0].div_ceil(SIDE) * self.sizes[1].div_ceil(SIDE)
    }

    /// Writes one m × n result for each slice of k.
    fn launch(&self, gpu: &Gpu, results: u64, slices: usize) -> Result<()> {
        let Self { name, shape, operands: [left, right], sizes: [m, n, k] } = *self;
        let geometry = arguments![
            layout::plane(shape.input()),
            layout::plane(shape.output()),
            layout::divisor(shape.channels),
            layout::divisor(shape.filters),
            layout::divisor(shape.kernel),
            layout::divisor(shape.stride),
            shape.padding as u32,
        ];
        let arguments = arguments![
            arguments![left, right, geometry],
            results,
            layout::divisor(n.div_ceil(SIDE)),
            layout::divisor(m.div_ceil(SIDE)),
            m as u32,
            n as u32,
            k as u32,
            k.div_ceil(slices).next_multiple_of(DEPTH) as u32,
        ];
        let kernel = gpu.kernel(&format!("conv_{name}_{}", left.dtype()))?;
        // SAFETY: the checks gave the operands this shape, and our callers the results their room.
        unsafe { kernel.launch(Grid::blocks(self.squares() * slices), arguments) }
    }
}
