//! The Gaussian error linear unit.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gelu::{Backward, Forward};

use crate::backend::Cpu;
use crate::simd::math::{gelu, gelu_slope};
use crate::simd::{Vector, inlined};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { x, y } = op.into_inner();
        self.zip_vectors([x, x], y, inlined!(|x, _| gelu::<V>(x)))
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { x, dy, dx } = op.into_inner();
        self.zip_vectors([x, dy], dx, inlined!(|x, dy| gelu_slope::<V>(x) * dy))
    }
}
