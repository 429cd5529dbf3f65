use std::rc::Rc;

use gsmax_core::ops::attention::{Backward, Forward};
use gsmax_core::ops::linear::Rounding;
use gsmax_core::{DType, Result, Sequences};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Parameter, Tape, Tensor};

impl Tape<'_> {
    /// Self-attention within each of the `sequences`. A row of `qkv` has one token's query for every
    /// head, then its keys, then its values. Any [`bias`](Forward::bias) gets no gradient.
    pub fn attention(
        &mut self,
        qkv: &Tensor,
        sequences: &Rc<Sequences>,
        heads: usize,
        bias: Option<Parameter>,
    ) -> Result<Tensor> {
        let (tokens, width) = (sequences.tokens(), qkv.channels() / 3);
        qkv.require("attention", qkv.shape() == [tokens, 3 * width], || {
            format!("{tokens} rows of three equal parts")
        })?;
        let mut y = self.device.allocate(qkv.dtype(), tokens * width)?;
        self.device.run(Forward {
            sequences,
            heads,
            bias: bias.map(|it| self.parameters.value(it, DType::F32)).transpose()?,
            rounded: self.parameters.rounding == Rounding::Bits8,
            qkv: qkv.view(),
            y: y.view_mut(),
        })?;
        let y = self.note(Tensor::new(y, &[tokens, width])?, &[qkv], |tape| Step::Attention {
            heads,
            bias: bias.map(|it| tape.name(it)),
        });
        let (qkv, sequences) = (qkv.clone(), sequences.clone());
        Ok(self.record(y, qkv.is_tracked(), move |device, parameters, dy| {
            let mut dqkv = allocate_like(device, qkv.view())?;
            device.run(Backward {
                sequences: &sequences,
                heads,
                bias: bias.map(|it| parameters.value(it, DType::F32)).transpose()?,
                qkv: qkv.view(),
                dy: dy.view(),
                dqkv: dqkv.view_mut(),
            })?;
            qkv.receive(device, dqkv)
        }))
    }
}
