use gsmax_core::ops::average_pool::{Backward, Forward};
use gsmax_core::{DType, Result};

use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// The mean over each image's pixels, in `f32`. A row counts as an image of one pixel.
    pub fn average_pool(&mut self, x: &Tensor) -> Result<Tensor> {
        let (batch, channels) = (x.shape()[0], x.channels());
        let pixels = x.view().len() / (batch * channels).max(1);
        let mut y = self.device.allocate(DType::F32, batch * channels)?;
        self.device.run(Forward { pixels, channels, x: x.view(), y: y.view_mut() })?;
        let y = self.note(Tensor::new(y, &[batch, channels])?, &[x], |_| Step::AveragePool);
        Ok(self.record_unary(x, y, move |device, dy, dx| {
            device.run(Backward { pixels, channels, dy, dx })
        }))
    }
}
