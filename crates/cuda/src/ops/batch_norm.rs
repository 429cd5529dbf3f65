use gsmax_core::backend::Allocation;
use gsmax_core::ops::batch_norm::{Activation, Backward, Forward, Statistics};
use gsmax_core::ops::family::{Member, Settings};

use super::dropout;
use super::family::Pass;
use super::prelude::*;

/// As in `columns.cuh`.
const THREADS: usize = 512;

structs! {
    struct Slabs {
        partials: Address, arrivals: Address, rows: u32, columns: u32, lanes: u32, count: u32,
        parts: u32,
    }
    struct Rectifier { mask: dropout::Mask, rectify: u32 }
    struct Gsmax { groups: layout::Groups, team: Team, temperature: layout::Temperature }
    struct Normalise<A> {
        slabs: Slabs, activation: A, x: Address, addend: Address, sum: Address, y: Address,
        affine: Address, running: Address, saved: Address, momentum: f32,
    }
    struct Gradient<A> {
        slabs: Slabs, activation: A, x: Address, y: Address, dy: Address, skip: Address,
        dx: Address, affine: Address, saved: Address, daffine: Address,
    }
}
kernels! {
    batch_norm_forward_relu: Normalise<Rectifier>,
    batch_norm_forward_gsmax: Normalise<Gsmax>,
    batch_norm_backward_relu: Gradient<Rectifier>,
    batch_norm_backward_gsmax: Gradient<Gsmax>,
}

/// Launches a plan with a struct that can have either activation.
macro_rules! launch {
    ($plan:ident, $name:ident { $($fields:tt)+ }) => {
        match $plan.activation()? {
            Fused::Rectifier(activation) => $plan.launch(|slabs| fill!($name { slabs, activation, $($fields)+ })),
            Fused::Gsmax(activation) => $plan.launch(|slabs| fill!($name { slabs, activation, $($fields)+ })),
        }
    };
}

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { channels, x, residual, statistics, affine, activation, y } = op.into_inner();
        let (addend, sum) = residual.as_ref().map(|skip| (skip.addend, skip.sum.view())).unzip();
        let (running, saved, momentum) = match &statistics {
            Statistics::Batch { momentum, running, saved } => {
                (running.view(), Some(saved.view()), *momentum)
            }
            Statistics::Running(running) => (*running, None, 0.0),
        };
        let y = y.view();
        let plan = Plan::new(self, channels, x, [addend, sum, Some(y)], activation);
        let normalised = plan.unfused.map(|_| Temporary::like(&self.gpu, x)).transpose()?;
        let target = normalised.as_ref().map_or(y, Temporary::view);
        launch!(plan, Normalise { x, addend, sum, y: target, affine, running, saved, momentum })?;
        match plan.unfused {
            Some(settings) => self.family(&Pass { settings, x: target, dy: None, output: y }),
            None => Ok(()),
        }
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { channels, x, saved, affine, activation, y, dy, skip, dx, daffine } =
            op.into_inner();
        let plan =
            Plan::new(self, channels, x, [Some(y), Some(dy), skip, Some(dx.view())], activation);
        let dnormalised = plan.unfused.map(|_| Temporary::like(&self.gpu, x)).transpose()?;
        let gradient = dnormalised.as_ref().map_or(dy, Temporary::view);
        if let Some(settings) = plan.unfused {
            self.family(&Pass { settings, x: y, dy: Some(dy), output: gradient })?;
        }
        launch!(plan, Gradient { x, y, dy: gradient, skip, dx, affine, saved, daffine })
    }
}

/// Which kernel a checked op gets, and how the grid shares out the matrix.
struct Plan<'a> {
    cuda: &'a Cuda,
    x: View<'a>,
    channels: usize,
    /// The columns of one thread.
    pack: usize,
    fused: Activation<'a>,
    /// A GSMax whose rows are misaligned or wider than a block, and so has a kernel of its own.
    unfused: Option<Settings<'a>>,
}

enum Fused {
    Rectifier(Rectifier),
    Gsmax(Gsmax),
}

impl<'a> Plan<'a> {
    fn new<const N: usize>(
        cuda: &'a Cuda,
        channels: usize,
        x: View<'a>,
        others: [Option<View>; N],
        activation: Activation<'a>,
    ) -> Self {
        let vector = layout::vector(x.dtype());
        let aligned = others.into_iter().flatten().chain([x]).all(layout::is_vector_aligned);
        let is_vectorised = aligned && channels.is_multiple_of(vector) && !cuda.options.plain;
        let pack = if is_vectorised { vector } else { 1 };
        let (fused, unfused) = match activation {
            Activation::Gsmax(groups, temperature) if pack == 1 || channels > THREADS * pack => {
                (Activation::Identity, Some(Settings::rows(Member::Gsmax, groups, temperature)))
            }
            other => (other, None),
        };
        Self { cuda, x, channels, pack, fused, unfused }
    }

    fn activation(&self) -> Result<Fused> {
        let rectifier = |mask, rectify: bool| {
            Fused::Rectifier(fill!(Rectifier { mask: dropout::mask(mask), rectify }))
        };
        Ok(match self.fused {
            Activation::Identity => rectifier(None, false),
            Activation::Relu(mask) => rectifier(mask, true),
            Activation::Gsmax(groups, temperature) => Fused::Gsmax(fill!(Gsmax {
                groups: layout::groups(&self.cuda.gpu, groups)?,
                team: layout::team_lanes(groups.largest(), 2 * self.pack),
                temperature,
            })),
        })
    }

    fn launch<P: Parameters>(&self, parameters: impl FnOnce(Slabs) -> P) -> Result<()> {
        let Self { cuda, x, channels, pack, fused, .. } = *self;
        let (gpu, packs, rows) = (&cuda.gpu, channels / pack, x.len() / channels);
        let lanes = if let Activation::Gsmax(..) = fused { packs } else { slab_lanes(packs) };

        // One block fits on a multiprocessor; a block with few rows is not worth a barrier.
        let slabs = packs.div_ceil(lanes);
        let parts =
            (gpu.multiprocessors() / slabs).min(rows.div_ceil(8 * (THREADS / lanes))).max(1);
        let partials = gpu.allocate(slabs * parts * 2 * lanes * pack * size_of::<f32>())?;
        let arrivals = Address(cuda.arrivals.address());
        let matrix = fill!(Slabs {
            partials,
            arrivals,
            rows,
            columns: channels,
            lanes,
            count: slabs,
            parts
        });

        let width = if pack > 1 { "vector" } else { "scalar" };
        let grid = Grid { cooperative: parts > 1, ..Grid::blocks(slabs * parts) };
        // SAFETY: the checks gave every view these rows and channels, and `pack` is 1 unless all
        // are aligned.
        unsafe { gpu.launch(format_args!("{width}_{}", x.dtype()), grid, parameters(matrix)) }
    }
}

/// Every block reads all partial sums of its slab, so a wide row is cut up: evenly, where it can be.
fn slab_lanes(packs: usize) -> usize {
    let even_cut = (8..=layout::WARP).rev().step_by(2).find(|&lanes| packs.is_multiple_of(lanes));
    if packs <= layout::WARP { packs } else { even_cut.unwrap_or(layout::WARP) }
}

struct Temporary<'a> {
    like: View<'a>,
    block: Box<dyn Allocation>,
}

impl<'a> Temporary<'a> {
    fn like(gpu: &Gpu, like: View<'a>) -> Result<Self> {
        Ok(Self { like, block: gpu.allocate(like.bytes())? })
    }

    fn view(&self) -> View<'_> {
        let Self { like, block } = self;
        // SAFETY: the block has this size, and its next user queues behind ours.
        unsafe { View::from_raw_parts(like.location(), block.address(), like.dtype(), like.len()) }
    }
}
