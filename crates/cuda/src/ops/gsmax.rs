use gsmax_core::ops::gsmax::{Backward, Forward};
use gsmax_core::{Groups, Temperature};

use super::prelude::*;
use crate::options::GsmaxTuning;

/// These follow `gsmax.cu`.
const THREADS: usize = 256;
const DIRECT_VECTORS: usize = 2;
const SLOTS: [usize; 4] = [4, 8, 12, MOST_SLOTS];
const MOST_SLOTS: usize = 17;

structs! {
    pub struct Boltzmann { log2_e_over_temperature: f32 }
    pub struct Weighing { weight: Boltzmann }
    pub struct Gradient { inverse_temperature: f32 }
    struct Sharing { groups: layout::Groups, team: Team, chunk: u32 }
    struct Direct<I, P> { inputs: I, output: Address, pass: P, length: u64, team: Team }
    struct Tiled<I, P> {
        inputs: I, output: Address, pass: P, given: Sharing, group_count: u64, groups_per_tile: u32,
        tile_pitch: u32,
    }
    struct Wide<I, P> { inputs: I, output: Address, pass: P, groups: layout::Groups }
}
kernels! {
    gsmax_forward_direct: Direct<[Address; 1], Weighing>,
    gsmax_forward_wide: Wide<[Address; 1], Weighing>,
    gsmax_forward: Tiled<[Address; 1], Weighing>,
    gsmax_backward_direct: Direct<[Address; 2], Gradient>,
    gsmax_backward_wide: Wide<[Address; 2], Gradient>,
    gsmax_backward: Tiled<[Address; 2], Gradient>,
}

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { groups, temperature, x, y } = op.into_inner();
        forward(self, groups, temperature, x, y.view())
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { groups, temperature, y, dy, dx } = op.into_inner();
        backward(self, groups, temperature, [y, dy], dx.view())
    }
}

pub(super) fn forward(
    cuda: &Cuda,
    groups: &Groups,
    temperature: Temperature,
    x: View,
    y: View,
) -> Result<()> {
    Pass { groups, inputs: [x], output: y, pass: Weighing::new(temperature) }.launch(cuda)
}

pub(super) fn backward(
    cuda: &Cuda,
    groups: &Groups,
    temperature: Temperature,
    y_and_dy: [View; 2],
    dx: View,
) -> Result<()> {
    Pass { groups, inputs: y_and_dy, output: dx, pass: Gradient::new(temperature) }.launch(cuda)
}

impl Weighing {
    pub fn new(temperature: Temperature) -> Self {
        let factor = std::f64::consts::LOG2_E / f64::from(temperature.get());
        Self { weight: Boltzmann { log2_e_over_temperature: factor as f32 } }
    }
}

impl Gradient {
    pub fn new(temperature: Temperature) -> Self {
        Self { inverse_temperature: temperature.get().recip() }
    }
}

/// One direction of a checked op.
struct Pass<'a, P, const N: usize> {
    groups: &'a Groups,
    inputs: [View<'a>; N],
    output: View<'a>,
    pass: P,
}

impl<P: Field, const N: usize> Pass<'_, P, N>
where
    Direct<[Address; N], P>: Parameters,
    Tiled<[Address; N], P>: Parameters,
    Wide<[Address; N], P>: Parameters,
{
    fn launch(&self, Cuda { gpu, options, .. }: &Cuda) -> Result<()> {
        match self.direct_size().filter(|_| options.gsmax.specialised) {
            Some(size) => self.direct(gpu, size),
            None if self.groups.largest() > THREADS * MOST_SLOTS => self.wide(gpu),
            None => self.tiled(gpu, options.gsmax),
        }
    }

    /// What the structs of all three kernels start with.
    fn common(&self) -> ([Address; N], Address, P) {
        (self.inputs.map(|view| Address(view.address())), Address(self.output.address()), self.pass)
    }

    fn uniform_size(&self) -> Option<usize> {
        self.groups.offsets().is_none().then(|| self.groups.largest())
    }

    fn direct_size(&self) -> Option<usize> {
        let (len, vector) = (self.output.len(), layout::vector(self.output.dtype()));
        let size = self.uniform_size()?;
        let aligned =
            self.inputs.iter().chain([&self.output]).all(|&v| layout::is_vector_aligned(v));
        let fits = size.is_power_of_two() && size <= layout::WARP * vector;
        (fits && aligned && len.is_multiple_of(vector)).then_some(size)
    }

    fn direct(&self, gpu: &Gpu, size: usize) -> Result<()> {
        let (length, dtype) = (self.output.len(), self.output.dtype());
        let ((inputs, output, pass), vector) = (self.common(), layout::vector(dtype));
        let grid = Grid::blocks(length.div_ceil(THREADS * DIRECT_VECTORS * vector));
        let direct: Direct<_, P> =
            fill!(Direct { inputs, output, pass, length, team: size.div_ceil(vector) });
        // SAFETY: the checks made all views whole rows of this length, and they are aligned.
        unsafe { gpu.launch(format_args!("{}_{dtype}", size.min(vector)), grid, direct) }
    }

    fn tiled(&self, gpu: &Gpu, tuning: GsmaxTuning) -> Result<()> {
        let (groups, dtype) = (self.groups, self.output.dtype());
        let lanes = groups.largest().div_ceil(MOST_SLOTS).next_power_of_two();
        let chunk = groups.largest().div_ceil(lanes) | usize::from(lanes > 1);
        let variant = match self.uniform_size().filter(|_| tuning.specialised) {
            Some(size @ (3 | 5..=7 | 9..=15 | 50)) => format!("fixed{size}"),
            _ => format!("tiled{}", SLOTS[SLOTS.partition_point(|&slots| slots < chunk)]),
        };
        let budget = tuning.tile_bytes / self.inputs.len() / dtype.size();
        let (per_tile, elements) = tile(groups, THREADS / lanes, budget);
        let pitch = (elements + layout::vector(dtype)).next_multiple_of(layout::vector(dtype));
        let count = layout::group_count(groups, self.output);
        let shared_bytes = self.inputs.len() * pitch * dtype.size();
        let grid = Grid { shared_bytes, ..Grid::blocks(count.div_ceil(per_tile)) };
        let given = fill!(Sharing { groups: layout::groups(gpu, groups)?, team: lanes, chunk });
        let (inputs, output, pass) = self.common();
        let tiled: Tiled<_, P> = fill!(Tiled {
            inputs,
            output,
            pass,
            given,
            group_count: count,
            groups_per_tile: per_tile,
            tile_pitch: pitch
        });
        // SAFETY: the checks made all views whole rows, which the tiles cover exactly.
        unsafe { gpu.launch(format_args!("{variant}_{dtype}"), grid, tiled) }
    }

    fn wide(&self, gpu: &Gpu) -> Result<()> {
        let grid = Grid::blocks(layout::group_count(self.groups, self.output));
        let ((inputs, output, pass), groups) = (self.common(), layout::groups(gpu, self.groups)?);
        // SAFETY: the checks made all views whole rows, and each group has a block.
        unsafe { gpu.launch(self.output.dtype(), grid, Wide { inputs, output, pass, groups }) }
    }
}

/// The groups in a tile of about `budget` elements, and the most elements that they can hold.
fn tile(groups: &Groups, teams: usize, budget: usize) -> (usize, usize) {
    let (rows, largest) = (budget / groups.width(), groups.largest());
    let count = match groups.offsets() {
        None => teams * (budget / (teams * largest)).max(1),
        Some(_) if rows == 0 => (budget / largest).max(1),
        Some(_) => {
            // Sixteen rows are whole memory sectors, whatever the width.
            let rows = if rows > 16 { rows / 16 * 16 } else { rows };
            return (rows * groups.count(), rows * groups.width());
        }
    };
    (count, count * largest)
}
