use gsmax_core::Result;
use gsmax_core::ops::add::Forward;

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// `a + b`, for tensors of one shape.
    pub fn add(&mut self, a: &Tensor, b: &Tensor) -> Result<Tensor> {
        b.require("add", a.shape() == b.shape(), || format!("two tensors of {:?}", a.shape()))?;
        let mut y = allocate_like(self.device, a.view())?;
        self.device.run(Forward { a: a.view(), b: b.view(), y: y.view_mut() })?;
        let y = self.note(Tensor::new(y, a.shape())?, &[a, b], |_| Step::Add);
        let inputs = [a.gradient.clone(), b.gradient.clone()];
        Ok(self.record(y, a.is_tracked() || b.is_tracked(), move |device, _, dy| {
            inputs.iter().flatten().try_for_each(|input| input.add(device, dy.clone()))
        }))
    }
}
