use gsmax_core::ops::patches::{CENTRE, Forward, Shape};
use gsmax_core::{DType, Result};

use crate::trace::Step;
use crate::{Tape, Tensor};

impl Tape<'_> {
    /// Cuts square pictures of bytes into a row for each `patch` of so many pixels a side, less 128.
    /// A row of zeros comes before those of each picture that has a class token.
    pub fn patches(
        &mut self,
        pictures: &Tensor,
        patch: usize,
        has_class: bool,
        dtype: DType,
    ) -> Result<Tensor> {
        let [count, height, width, channels] = pictures.images()?;
        let fits = height == width && channels == 3 && patch > 0 && width.is_multiple_of(patch);
        pictures.require("patches", fits, || {
            format!("squares of three colours, in whole patches of {patch}")
        })?;
        let shape = Shape { across: width / patch, patch, has_class };
        let (rows, width) = (count * shape.tokens(), shape.width());
        let mut y = self.device.allocate(dtype, rows * width)?;
        self.device.run(Forward { shape, pixels: pictures.view(), y: y.view_mut() })?;
        let y = Tensor::new(y, &[rows, width])?;
        Ok(self.note(y, &[pictures], |_| Step::Patches { patch, width, centre: CENTRE, has_class }))
    }
}
