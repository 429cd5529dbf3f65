use std::rc::Rc;

use gsmax_core::ops::rotate::Forward;
use gsmax_core::{DType, Device, Result, Sequences, View};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Parameter, Parameters, Tape, Tensor};

impl Tape<'_> {
    /// Turns the queries and keys of `qkv` by the [`angles`](Forward::angles) of their places, which get no
    /// gradient.
    pub fn rotate(
        &mut self,
        qkv: &Tensor,
        sequences: &Rc<Sequences>,
        heads: usize,
        angles: Parameter,
    ) -> Result<Tensor> {
        let sequences = sequences.clone();
        let turned = move |device: &Device, parameters: &Parameters, qkv: View, back| {
            let (angles, mut y) =
                (parameters.value(angles, DType::F32)?, allocate_like(device, qkv)?);
            device
                .run(Forward { sequences: &sequences, heads, angles, back, qkv, y: y.view_mut() })
                .map(|()| y)
        };
        let y = Tensor::new(turned(self.device, self.parameters, qkv.view(), false)?, qkv.shape())?;
        let y = self.note(y, &[qkv], |tape| Step::Rotate { heads, angles: tape.name(angles) });
        let Some(sum) = qkv.gradient.clone() else { return Ok(y) };
        Ok(self.record(y, true, move |device, parameters, dy| {
            sum.add(device, turned(device, parameters, dy.view(), true)?)
        }))
    }
}
