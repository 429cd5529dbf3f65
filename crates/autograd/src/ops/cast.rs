use gsmax_core::ops::cast::Forward;
use gsmax_core::{DType, Result};

use crate::tensor::converted;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// `x` in another floating-point dtype.
    pub fn cast(&mut self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        if x.dtype() == dtype {
            return Ok(x.clone());
        }
        let y = Tensor::new(converted(self.device, x.view(), dtype)?, x.shape())?;
        Ok(self.record_unary(x, y, |device, dy, dx| device.run(Forward { x: dy, y: dx })))
    }
}
