use gsmax_core::ops::group_max::{Backward, Forward};
use gsmax_core::{Groups, Result};

use crate::trace::{Step, sizes};
use crate::{Tape, Tensor};

impl<'a> Tape<'a> {
    /// The maximum of each group of channels.
    pub fn group_max(&mut self, x: &Tensor, groups: &'a Groups) -> Result<Tensor> {
        x.require_channels("group_max", groups.width())?;
        let rows = x.view().len() / groups.width();
        let mut y = self.device.allocate(x.dtype(), rows * groups.count())?;
        self.device.run(Forward { groups, x: x.view(), y: y.view_mut() })?;
        let (y, input) = (Tensor::new(y, &x.shape_with_channels(groups.count()))?, x.clone());
        let y = self.note(y, &[x], |_| Step::GroupMax { sizes: sizes(groups) });
        Ok(self.record_unary(x, y, move |device, dy, dx| {
            device.run(Backward { groups, x: input.view(), dy, dx })
        }))
    }
}
