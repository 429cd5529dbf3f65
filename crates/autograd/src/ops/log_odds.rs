use gsmax_core::ops::log_odds::{Backward, Forward};
use gsmax_core::{Groups, Result, Temperature};

use crate::{Tape, Tensor};

impl<'a> Tape<'a> {
    /// Each group's log-odds of being out of its ground state.
    pub fn log_odds(
        &mut self,
        x: &Tensor,
        groups: &'a Groups,
        temperature: Temperature,
    ) -> Result<Tensor> {
        x.require_channels("log_odds", groups.width())?;
        let rows = x.view().len() / groups.width();
        let mut y = self.device.allocate(x.dtype(), rows * groups.count())?;
        self.device.run(Forward { groups, temperature, x: x.view(), y: y.view_mut() })?;
        let (y, input) = (Tensor::new(y, &x.shape_with_channels(groups.count()))?, x.clone());
        Ok(self.record_unary(x, y, move |device, dy, dx| {
            device.run(Backward { groups, temperature, x: input.view(), dy, dx })
        }))
    }
}
