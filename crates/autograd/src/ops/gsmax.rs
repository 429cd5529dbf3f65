use gsmax_core::ops::gsmax::{Backward, Forward};
use gsmax_core::{Groups, Result, Temperature};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Tape, Tensor};

impl<'a> Tape<'a> {
    /// GSMax over groups of channels.
    pub fn gsmax(
        &mut self,
        x: &Tensor,
        groups: &'a Groups,
        temperature: Temperature,
    ) -> Result<Tensor> {
        x.require_channels("gsmax", groups.width())?;
        let mut y = allocate_like(self.device, x.view())?;
        self.device.run(Forward { groups, temperature, x: x.view(), y: y.view_mut() })?;
        let y = self.note(Tensor::new(y, x.shape())?, &[x], |_| Step::gsmax(groups, temperature));
        Ok(self.record_unary(x, y.clone(), move |device, dy, dx| {
            device.run(Backward { groups, temperature, y: y.view(), dy, dx })
        }))
    }
}
