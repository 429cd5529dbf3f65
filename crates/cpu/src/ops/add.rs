//! The sum of two tensors.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::add::Forward;

use crate::backend::Cpu;
use crate::simd::{Vector, inlined};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { a, b, y } = op.into_inner();
        self.zip_vectors([a, b], y, inlined!(|a, b| a + b))
    }
}
