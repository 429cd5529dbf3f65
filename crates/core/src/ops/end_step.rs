//! The end of a training step. The loss and the step number stay on the device, so the host need
//! not wait for either.

use super::checker::volume;
use super::{Checker, Op};
use crate::{DType, Result, View, ViewMut};

/// `history[step] = mean(losses)`, if `history` is that long; then `step += 1`.
pub struct Update<'a> {
    pub losses: View<'a>,
    pub history: ViewMut<'a>,
    /// The step counter: one `u32`.
    pub step: ViewMut<'a>,
}

impl Op for Update<'_> {
    const NAME: &'static str = "end_step";

    fn check(&self, checker: &Checker) -> Result<usize> {
        checker.step(self.step.view())?;
        checker.rows("history", self.history.view(), DType::F32, 1)?;
        volume(&[checker.rows("losses", self.losses, DType::F32, 1)?])
    }
}
