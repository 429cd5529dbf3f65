use gsmax_core::ops::{bias, multiply};
use gsmax_core::{DType, Result};

use crate::tensor::converted;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// The sum over every axis but the last, in `f32`.
    pub fn sum_rows(&mut self, x: &Tensor) -> Result<Tensor> {
        x.require("a sum", !x.view().is_empty(), || "one value or more".into())?;
        let mut y = self.device.allocate(DType::F32, x.channels())?;
        self.device.run(bias::Backward { dy: x.view(), dbias: y.view_mut() })?;
        Ok(self.record_unary(x, Tensor::new(y, &[x.channels()])?, |device, dy, dx| {
            let row = converted(device, dy, dx.view().dtype())?;
            device.run(multiply::Forward { factor: 1.0, a: row.view(), b: None, y: dx })
        }))
    }

    /// The sum of all the values, in `f32`.
    pub fn sum(&mut self, x: &Tensor) -> Result<Tensor> {
        let columns = self.sum_rows(x)?;
        self.sum_rows(&columns.reshape(&[x.channels(), 1])?)
    }

    /// Their mean, in `f32`.
    pub fn mean(&mut self, x: &Tensor) -> Result<Tensor> {
        let sum = self.sum(x)?;
        self.scale(&sum, (x.view().len() as f32).recip())
    }

    /// The mean of `(found - wanted)²`, in `f32`.
    pub fn squared_error(&mut self, found: &Tensor, wanted: &Tensor) -> Result<Tensor> {
        let fits = found.shape() == wanted.shape();
        wanted.require("squared_error", fits, || format!("two tensors of {:?}", found.shape()))?;
        let (found, wanted) = (self.cast(found, DType::F32)?, self.cast(wanted, DType::F32)?);
        let opposite = self.scale(&wanted, -1.0)?;
        let errors = self.add(&found, &opposite)?;
        let squares = self.multiply(&errors, &errors)?;
        self.mean(&squares)
    }
}
