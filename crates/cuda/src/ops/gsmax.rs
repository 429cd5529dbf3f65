use gsmax_core::ops::gsmax::{Backward, Forward};
use gsmax_core::{Groups, Temperature};

use super::prelude::*;
use crate::options::GsmaxTuning;

/// These follow `gsmax.cu`.
const THREADS: usize = 256;
const DIRECT_VECTORS: usize = 2;
const SLOTS: [usize; 4] = [4, 8, 12, MOST_SLOTS];
const MOST_SLOTS: usize = 17;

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
    let scale = forward_scale(temperature);
    Pass { name: "forward", groups, inputs: &[x], output: y, scale }.launch(cuda)
}

pub(super) fn backward(
    cuda: &Cuda,
    groups: &Groups,
    temperature: Temperature,
    y_and_dy: [View; 2],
    dx: View,
) -> Result<()> {
    let scale = temperature.get().recip();
    Pass { name: "backward", groups, inputs: &y_and_dy, output: dx, scale }.launch(cuda)
}

/// log2(e) / T, rounded once.
pub fn forward_scale(temperature: Temperature) -> f32 {
    (std::f64::consts::LOG2_E / f64::from(temperature.get())) as f32
}

/// One direction of a checked op.
struct Pass<'a> {
    name: &'static str,
    groups: &'a Groups,
    inputs: &'a [View<'a>],
    output: View<'a>,
    scale: f32,
}

/// A kernel, its grid, and the arguments that follow the ones that all kernels share.
type Plan = (String, Grid, Arguments);

impl Pass<'_> {
    fn launch(&self, cuda: &Cuda) -> Result<()> {
        let (variant, grid, rest) = match self.direct().filter(|_| cuda.options.gsmax.specialised) {
            Some(plan) => plan,
            None if self.groups.largest() > THREADS * MOST_SLOTS => self.wide(&cuda.gpu)?,
            None => self.tiled(&cuda.gpu, cuda.options.gsmax)?,
        };
        let name = format!("gsmax_{}_{variant}_{}", self.name, self.output.dtype());
        let arguments = arguments![*self.inputs, self.output, self.scale, rest];
        // SAFETY: the checks made all views whole rows of one length, which the plan covers exactly.
        unsafe { cuda.gpu.kernel(&name)?.launch(grid, arguments) }
    }

    fn uniform_size(&self) -> Option<usize> {
        self.groups.offsets().is_none().then(|| self.groups.largest())
    }

    fn direct(&self) -> Option<Plan> {
        let (len, vector) = (self.output.len(), layout::vector(self.output.dtype()));
        let size = self.uniform_size()?;
        let aligned =
            self.inputs.iter().chain([&self.output]).all(|&v| layout::is_vector_aligned(v));
        let fits = size.is_power_of_two() && size <= layout::WARP * vector;
        (fits && aligned && len.is_multiple_of(vector)).then(|| {
            let grid = Grid::blocks(len.div_ceil(THREADS * DIRECT_VECTORS * vector));
            let lanes = size.div_ceil(vector);
            (format!("direct{}", size.min(vector)), grid, arguments![len as u64, lanes as u32])
        })
    }

    fn tiled(&self, gpu: &Gpu, tuning: GsmaxTuning) -> Result<Plan> {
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
        let sharing = arguments![layout::groups(gpu, groups)?, lanes as u32, chunk as u32];
        Ok((variant, grid, arguments![sharing, count as u64, per_tile as u32, pitch as u32]))
    }

    fn wide(&self, gpu: &Gpu) -> Result<Plan> {
        let grid = Grid::blocks(layout::group_count(self.groups, self.output));
        Ok(("wide".into(), grid, layout::groups(gpu, self.groups)?))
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
