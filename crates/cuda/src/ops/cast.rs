use gsmax_core::ops::cast::Forward;

use super::prelude::*;
use crate::convert::convert;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { x, y } = op.into_inner();
        convert(&self.gpu, x, y.view())
    }
}
