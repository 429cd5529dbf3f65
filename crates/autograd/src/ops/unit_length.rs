use gsmax_core::Result;
use gsmax_core::ops::unit_length::{Backward, Forward};

use crate::tensor::allocate_like;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// Each row scaled to a length of 1.
    pub fn unit_length(&mut self, x: &Tensor) -> Result<Tensor> {
        let (width, mut y) = (x.channels(), allocate_like(self.device, x.view())?);
        self.device.run(Forward { width, x: x.view(), y: y.view_mut() })?;
        let input = x.clone();
        Ok(self.record_unary(x, Tensor::new(y, x.shape())?, move |device, dy, dx| {
            device.run(Backward { width, x: input.view(), dy, dx })
        }))
    }
}
