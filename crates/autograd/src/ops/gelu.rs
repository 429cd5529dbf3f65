use gsmax_core::Result;
use gsmax_core::ops::gelu::{Backward, Curve, Forward};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// `x Φ(x)`, where `Φ` is the normal distribution.
    pub fn gelu(&mut self, x: &Tensor) -> Result<Tensor> {
        self.gelu_along(x, Curve::Normal)
    }

    /// The same, with this `curve` for `Φ`.
    pub fn gelu_along(&mut self, x: &Tensor, curve: Curve) -> Result<Tensor> {
        let mut y = allocate_like(self.device, x.view())?;
        self.device.run(Forward { curve, x: x.view(), y: y.view_mut() })?;
        let (y, input) = (
            self.note(Tensor::new(y, x.shape())?, &[x], |_| Step::Gelu {
                by_tanh: curve == Curve::Tanh,
            }),
            x.clone(),
        );
        Ok(self.record_unary(x, y, move |device, dy, dx| {
            device.run(Backward { curve, x: input.view(), dy, dx })
        }))
    }
}
