use gsmax_core::Result;
use gsmax_core::ops::relu::{Backward, Forward};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// `max(x, 0)`.
    pub fn relu(&mut self, x: &Tensor) -> Result<Tensor> {
        let mut y = allocate_like(self.device, x.view())?;
        self.device.run(Forward { x: x.view(), y: y.view_mut() })?;
        let y = self.note(Tensor::new(y, x.shape())?, &[x], |_| Step::Relu);
        Ok(self.record_unary(x, y.clone(), move |device, dy, dx| {
            device.run(Backward { y: y.view(), dy, dx })
        }))
    }
}
