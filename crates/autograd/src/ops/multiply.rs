use gsmax_core::ops::multiply::Forward;
use gsmax_core::{Buffer, Device, Result, View};

use crate::tensor::{allocate_like, folded};
use crate::trace::Step;
use crate::{Tape, Tensor};

fn times(device: &Device, a: View, b: View) -> Result<Buffer> {
    let mut y = allocate_like(device, a)?;
    device.run(Forward { factor: 1.0, a, b: Some(b), y: y.view_mut() })?;
    Ok(y)
}

impl Tape<'_> {
    /// `a · b`, element by element. `b` may also be one value, or have just the last axes of `a`.
    pub fn multiply(&mut self, a: &Tensor, b: &Tensor) -> Result<Tensor> {
        let fits = a.shape().ends_with(b.shape()) || b.shape() == [1];
        b.require("multiply", fits, || format!("one value or the last axes of {:?}", a.shape()))?;
        let y = Tensor::new(times(self.device, a.view(), b.view())?, a.shape())?;
        let (y, a, b) = (self.note(y, &[a, b], |_| Step::Multiply), a.clone(), b.clone());
        Ok(self.record(y, a.is_tracked() || b.is_tracked(), move |device, _, dy| {
            if a.is_tracked() {
                a.receive(device, times(device, dy.view(), b.view())?)?;
            }
            if b.is_tracked() {
                let terms = times(device, dy.view(), a.view())?;
                b.receive(device, folded(device, terms.into(), b.view().len())?)?;
            }
            Ok(())
        }))
    }

    /// `factor · x`.
    pub fn scale(&mut self, x: &Tensor, factor: f32) -> Result<Tensor> {
        let mut y = allocate_like(self.device, x.view())?;
        self.device.run(Forward { factor, a: x.view(), b: None, y: y.view_mut() })?;
        Ok(self.record_unary(x, Tensor::new(y, x.shape())?, move |device, dy, dx| {
            device.run(Forward { factor, a: dy, b: None, y: dx })
        }))
    }
}
