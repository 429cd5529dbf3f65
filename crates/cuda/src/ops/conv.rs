use gsmax_core::DType;
use gsmax_core::ops::conv::{BackwardData, BackwardFilter, Forward, Shape};

use super::conv_hopper;
use super::conv_slices::{SumSlices, in_slices};
use super::prelude::*;
use crate::nvidia::Pass;
use crate::parameters::Argument;

/// The side of the square that a block computes, and the depth of its steps, as in `conv.cu`.
const SIDE: usize = 64;
const DEPTH: usize = 16;

structs! {
    struct Geometry {
        input: Plane, output: Plane, channels: Divisor, filters: Divisor, kernel: Divisor,
        stride: Divisor, padding: u32,
    }
    struct Output { x: Address, w: Address, shape: Geometry }
    struct InputGradient { dy: Address, w: Address, shape: Geometry }
    struct FilterGradient { dy: Address, x: Address, shape: Geometry }
    struct Squares<P> {
        pass: P, result: Address, squares_across: Divisor, squares_down: Divisor, m: u32, n: u32,
        k: u32, slice_depth: u32,
    }
}
kernels! {
    conv_forward: Squares<Output>,
    conv_backward_data: Squares<InputGradient>,
    conv_backward_filter: Squares<FilterGradient>,
    conv_sum_slices: SumSlices,
}

impl Argument<Geometry> for Shape {
    fn argument(&self) -> Geometry {
        let Self { channels, filters, kernel, stride, padding, .. } = *self;
        let (input, output) = (self.input(), self.output());
        fill!(Geometry { input, output, channels, filters, kernel, stride, padding })
    }
}

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape, x, w, y } = op.into_inner();
        self.convolve(shape, [x, w, y.view()])
    }
}

impl Run<BackwardData<'_>> for Cuda {
    fn run(&self, op: Checked<BackwardData>) -> Result<()> {
        let BackwardData { shape, w, dy, dx } = op.into_inner();
        self.input_gradient(shape, [dx.view(), w, dy])
    }
}

impl Run<BackwardFilter<'_>> for Cuda {
    fn run(&self, op: Checked<BackwardFilter>) -> Result<()> {
        let BackwardFilter { shape, x, dy, dw } = op.into_inner();
        self.filter_gradient(shape, [x, dw.view(), dy])
    }
}

impl Cuda {
    /// The forward pass, on views that have this shape. It writes `y`.
    pub(super) fn convolve(&self, shape: Shape, [x, w, y]: [View; 3]) -> Result<()> {
        if self.delegate(Pass::Forward, shape, [x, w, y])? {
            return Ok(());
        }
        let sizes = [y.len() / shape.filters, shape.filters, w.len() / shape.filters];
        let pass = fill!(Output { x, w, shape });
        Product { pass, dtype: x.dtype(), sizes }.launch(&self.gpu, Address(y.address()), 1)
    }

    /// The same for the gradient of the input. It writes `dx`.
    pub(super) fn input_gradient(&self, shape: Shape, [dx, w, dy]: [View; 3]) -> Result<()> {
        if self.delegate(Pass::BackwardData, shape, [dx, w, dy])? {
            return Ok(());
        }
        let sizes = [dx.len() / shape.channels, shape.channels, w.len() / shape.channels];
        let pass = fill!(InputGradient { dy, w, shape });
        Product { pass, dtype: dy.dtype(), sizes }.launch(&self.gpu, Address(dx.address()), 1)
    }

    /// The same for the gradient of the filters. It writes `dw`.
    pub(super) fn filter_gradient(&self, shape: Shape, [x, dw, dy]: [View; 3]) -> Result<()> {
        let gpu = &self.gpu;
        if self.delegate(Pass::BackwardFilter, shape, [x, dw, dy])? {
            return Ok(());
        }
        let sizes = [shape.filters, dw.len() / shape.filters, dy.len() / shape.filters];
        let product =
            Product { pass: fill!(FilterGradient { dy, x, shape }), dtype: dy.dtype(), sizes };

        // The result is small and the sum is long, so slices of the sum fill the GPU.
        let slices = (4 * gpu.multiprocessors() / product.squares()).min(sizes[2] / (8 * DEPTH));
        let slices = slices.max(1);
        in_slices(gpu, dw, slices, |results| product.launch(gpu, results, slices))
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
struct Product<P> {
    pass: P,
    dtype: DType,
    sizes: [usize; 3],
}

impl<P: Field> Product<P>
where
    Squares<P>: Parameters,
{
    fn squares(&self) -> usize {
        self.sizes[0].div_ceil(SIDE) * self.sizes[1].div_ceil(SIDE)
    }

    /// Writes one m × n result for each slice of k.
    fn launch(&self, gpu: &Gpu, result: Address, slices: usize) -> Result<()> {
        let Self { pass, dtype, sizes: [m, n, k] } = *self;
        let (squares_across, squares_down) = (n.div_ceil(SIDE), m.div_ceil(SIDE));
        let slice_depth = k.div_ceil(slices).next_multiple_of(DEPTH);
        let squares: Squares<P> =
            fill!(Squares { pass, result, squares_across, squares_down, m, n, k, slice_depth });
        // SAFETY: the checks gave the operands this shape, and our callers the results their room.
        unsafe { gpu.launch(dtype, Grid::blocks(self.squares() * slices), squares) }
    }
}
