use gsmax_core::Temperature;
use gsmax_core::ops::cross_entropy::{Loss, Readout};

use super::prelude::*;

structs! {
    struct Rows {
        groups: layout::Groups, logits: Address, labels: Address, losses: Address, dlogits: Address,
        rows: u32, temperature: f32,
    }
}
kernels!(cross_entropy: Rows);

impl Run<Loss<'_>> for Cuda {
    fn run(&self, op: Checked<Loss>) -> Result<()> {
        let Loss { groups, readout, logits, labels, losses, dlogits } = op.into_inner();
        let (name, temperature) = match readout {
            Readout::Max => ("max", Temperature::ONE),
            Readout::GsmaxMax(temperature) => ("gsmax_max", temperature),
            Readout::LogOdds(temperature) => ("log_odds", temperature),
        };
        let (groups, rows) = (layout::groups(&self.gpu, groups)?, labels.len());
        let temperature = temperature.get();
        let loss = fill!(Rows { groups, logits, labels, losses, dlogits, rows, temperature });
        // SAFETY: the checks gave every view these rows, and labels are compared, never followed.
        unsafe { self.gpu.launch_threads(name, rows * layout::WARP, loss) }
    }
}
