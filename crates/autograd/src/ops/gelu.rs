use gsmax_core::Result;
use gsmax_core::ops::gelu::{Backward, Forward};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// `x Φ(x)`, where `Φ` is the normal distribution.
    pub fn gelu(&mut self, x: &Tensor) -> Result<Tensor> {
        let mut y = allocate_like(self.device, x.view())?;
        self.device.run(Forward { x: x.view(), y: y.view_mut() })?;
        let (y, input) = (self.note(Tensor::new(y, x.shape())?, &[x], |_| Step::Gelu), x.clone());
        Ok(self.record_unary(x, y, move |device, dy, dx| {
            device.run(Backward { x: input.view(), dy, dx })
        }))
    }
}
