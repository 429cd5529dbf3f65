use gsmax_core::ops::gather::{Backward, Forward};
use gsmax_core::{DType, Result};

use crate::tensor::in_dtype;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// The rows of `table` that have these `u32` numbers. One past the end stands for the last row.
    pub fn gather(&mut self, table: &Tensor, ids: &Tensor) -> Result<Tensor> {
        let (row, dtype, len) = (&table.shape()[1..], table.dtype(), table.view().len());
        let width = row.iter().product();
        let mut y = self.device.allocate(dtype, ids.view().len() * width)?;
        self.device.run(Forward {
            width,
            table: table.view(),
            ids: ids.view(),
            y: y.view_mut(),
        })?;
        let (y, ids) = (Tensor::new(y, &[ids.shape(), row].concat())?, ids.clone());
        let Some(sum) = table.gradient.clone() else { return Ok(y) };
        Ok(self.record(y, true, move |device, _, dy| {
            let mut dtable = device.allocate(DType::F32, len)?;
            device.run(Backward {
                width,
                ids: ids.view(),
                dy: dy.view(),
                dtable: dtable.view_mut(),
            })?;
            sum.add(device, in_dtype(device, dtable, dtype)?)
        }))
    }
}
