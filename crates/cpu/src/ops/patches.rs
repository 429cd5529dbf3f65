//! Cuts pictures into the tokens of a vision transformer.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::patches::{CENTRE, Forward, Shape};

use crate::backend::Cpu;
use crate::simd::Vector;

impl<V: Vector> Run<Forward<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape: shape @ Shape { across, patch, has_class }, pixels, y } =
            op.into_inner();
        let (pixels, run) = (pixels.host::<u8>()?, patch * 3);
        self.fill_blocks(y, shape.tokens() * shape.width(), &|picture, y| {
            y.fill(0.0);
            // A run is one row of pixels in one patch.
            let runs = pixels[picture * shape.bytes()..][..shape.bytes()].chunks(run);
            for (at, bytes) in runs.enumerate() {
                let (row, column) = (at / across, at % across);
                let token = usize::from(has_class) + row / patch * across + column;
                let y = &mut y[token * shape.width() + row % patch * run..];
                y.iter_mut().zip(bytes).for_each(|(y, &byte)| *y = f32::from(byte) - CENTRE);
            }
            Ok(())
        })
    }
}
