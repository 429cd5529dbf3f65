//! Each form of the product is one pass of a 1×1 convolution, which cuBLAS or our own kernel takes.

use gsmax_core::ops::conv;
use gsmax_core::ops::linear::Rounding;
use gsmax_core::ops::linear::{Epilogue, Layer};
use gsmax_core::ops::matmul::{Forward, Shape, Shift, Transposed};

use super::prelude::*;

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { shape: Shape { rows, terms, columns }, transposed, a, b, shift, y } =
            op.into_inner();
        let (y, layer) = (y.view(), conv::Shape::linear);
        let ending = shift
            .map(|Shift { bias, addend }| (bias, addend.map_or(Epilogue::Nothing, Epilogue::Add)));
        match (transposed, ending) {
            (Transposed::Right, Some((bias, epilogue))) => {
                let layer = Layer {
                    inputs: terms,
                    outputs: columns,
                    dtype: y.dtype(),
                    rounding: Rounding::None,
                };
                return self.linear(layer, [a, b, y], bias, epilogue);
            }
            (Transposed::Right, None) => self.convolve(layer(rows, terms, columns), [a, b, y]),
            (Transposed::Neither, _) => self.input_gradient(layer(rows, columns, terms), [y, b, a]),
            (Transposed::Left, _) => self.filter_gradient(layer(terms, columns, rows), [b, y, a]),
        }?;
        ending.map_or(Ok(()), |(bias, epilogue)| self.finish_product(y, bias, epilogue))
    }
}
