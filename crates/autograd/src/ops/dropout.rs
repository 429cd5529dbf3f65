use gsmax_core::Result;
use gsmax_core::ops::dropout::{Forward, Mask};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Tape, Tensor};

impl<'a> Tape<'a> {
    /// Zeroes a fraction `rate` of `x` when training, and scales the rest to keep the mean.
    pub fn dropout(&mut self, x: &Tensor, rate: f32) -> Result<Tensor> {
        if rate != 0.0 && self.is_tracing() {
            return Ok(self.note(x.clone(), &[x], |_| Step::Dropout { rate }));
        }
        let Some(mask) = self.next_mask(rate) else { return Ok(x.clone()) };
        let mut y = allocate_like(self.device, x.view())?;
        self.device.run(Forward { mask, x: x.view(), y: y.view_mut() })?;
        Ok(self.record_unary(x, Tensor::new(y, x.shape())?, move |device, dy, dx| {
            device.run(Forward { mask, x: dy, y: dx })
        }))
    }

    /// A mask that no other layer has, or `None` where nothing is dropped.
    pub(crate) fn next_mask(&mut self, rate: f32) -> Option<Mask<'a>> {
        let training = self.training.as_mut().filter(|_| rate != 0.0)?;
        training.masks += 1;
        Some(Mask { rate, rng: training.rng.fork(training.masks), step: training.step })
    }
}
