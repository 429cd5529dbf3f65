//! The Gaussian error linear unit.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::gelu::{Backward, Curve, Forward};

use crate::backend::Cpu;
use crate::simd::math::{gelu, gelu_slope, tanh_gelu, tanh_gelu_slope};
use crate::simd::{Vector, inlined};

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { curve, x, y } = op.into_inner();
        match curve {
            Curve::Normal => self.zip_vectors([x, x], y, inlined!(|x, _| gelu::<V>(x))),
            Curve::Tanh => self.zip_vectors([x, x], y, inlined!(|x, _| tanh_gelu::<V>(x))),
        }
    }
}

impl<V: Vector> Run<Backward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Backward>) -> Result<()> {
        let Backward { curve, x, dy, dx } = op.into_inner();
        match curve {
            Curve::Normal => {
                self.zip_vectors([x, dy], dx, inlined!(|x, dy| gelu_slope::<V>(x) * dy))
            }
            Curve::Tanh => {
                self.zip_vectors([x, dy], dx, inlined!(|x, dy| tanh_gelu_slope::<V>(x) * dy))
            }
        }
    }
}
