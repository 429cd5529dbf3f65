//! The rectifier.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::relu::{Backward, Forward};

use crate::backend::Cpu;
use crate::simd::{Vector, inlined};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { x, y } = op.into_inner();
        self.zip_vectors([x, x], y, inlined!(|x: V, _| x.only(x.not_lt(V::zero()))))
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { y, dy, dx } = op.into_inner();
        self.zip_vectors([y, dy], dx, inlined!(|y, dy: V| dy.only(V::zero().lt(y))))
    }
}
