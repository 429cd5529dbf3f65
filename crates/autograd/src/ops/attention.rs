use std::rc::Rc;

use gsmax_core::ops::attention::{Backward, Forward};
use gsmax_core::{Result, Sequences};

use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// Self-attention within each of the `sequences`. A row of `qkv` has one token's query for every
    /// head, then its keys, then its values.
    pub fn attention(
        &mut self,
        qkv: &Tensor,
        sequences: &Rc<Sequences>,
        heads: usize,
    ) -> Result<Tensor> {
        let (tokens, width) = (sequences.tokens(), qkv.channels() / 3);
        qkv.require("attention", qkv.shape() == [tokens, 3 * width], || {
            format!("{tokens} rows of three equal parts")
        })?;
        let mut y = self.device.allocate(qkv.dtype(), tokens * width)?;
        self.device.run(Forward { sequences, heads, qkv: qkv.view(), y: y.view_mut() })?;
        let y = self.note(Tensor::new(y, &[tokens, width])?, &[qkv], |_| Step::Attention { heads });
        let (input, sequences) = (qkv.clone(), sequences.clone());
        Ok(self.record_unary(qkv, y, move |device, dy, dqkv| {
            device.run(Backward { sequences: &sequences, heads, qkv: input.view(), dy, dqkv })
        }))
    }
}
