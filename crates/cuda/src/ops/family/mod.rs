//! Chooses among the kernels of the GSMax family.

mod direct;
mod pass;
mod planar;
mod tiled;
mod wide;

use gsmax_core::ops::family::{Backward, Forward};

pub(super) use self::pass::Pass;
use super::prelude::*;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { settings, x, y } = op.into_inner();
        self.family(&Pass { settings, x, dy: None, output: y.view() })
    }
}

impl Run<Backward<'_>> for Cuda {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { settings, saved, dy, dx } = op.into_inner();
        self.family(&Pass { settings, x: saved, dy: Some(dy), output: dx.view() })
    }
}

impl Cuda {
    pub(super) fn family(&self, pass: &Pass) -> Result<()> {
        let (gpu, tuning) = (&self.gpu, self.options.family);
        if pass.settings.plane > 1 || self.options.plain {
            planar::launch(gpu, pass)
        } else if tuning.specialised && direct::covers(pass) {
            direct::launch(gpu, pass)
        } else if tiled::covers(pass) {
            tiled::launch(gpu, pass, tuning)
        } else {
            wide::launch(gpu, pass)
        }
    }
}
