use std::rc::Rc;

use gsmax_core::ops::token_pool::{Backward, Forward, Pooling};
use gsmax_core::{Result, Sequences};

use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// One row for each of the `sequences`, from the rows of its tokens.
    pub fn token_pool(
        &mut self,
        x: &Tensor,
        sequences: &Rc<Sequences>,
        pooling: Pooling,
    ) -> Result<Tensor> {
        let (tokens, width) = (sequences.tokens(), x.channels());
        x.require("token_pool", x.shape() == [tokens, width], || format!("{tokens} rows"))?;
        let mut y = self.device.allocate(x.dtype(), sequences.count() * width)?;
        self.device.run(Forward { sequences, pooling, x: x.view(), y: y.view_mut() })?;
        let y = Tensor::new(y, &[sequences.count(), width])?;
        let y = self.note(y, &[x], |_| Step::TokenPool { takes_first: pooling == Pooling::First });
        let sequences = sequences.clone();
        Ok(self.record_unary(x, y, move |device, dy, dx| {
            device.run(Backward { sequences: &sequences, pooling, dy, dx })
        }))
    }
}
