use gsmax_core::ops::matmul::Transposed::{self, Left, Neither, Right};
use gsmax_core::ops::matmul::{Forward, Shape};
use gsmax_core::{Buffer, Device, Result, View};

use crate::tensor::in_dtype;
use crate::{Tape, Tensor};

/// The product of so many rows, terms and columns, in the operands' dtype.
pub(super) fn product(
    device: &Device,
    [rows, terms, columns]: [usize; 3],
    transposed: Transposed,
    [a, b]: [View; 2],
) -> Result<Buffer> {
    let mut y = device.allocate(transposed.result(a.dtype()), rows * columns)?;
    let shape = Shape { rows, terms, columns };
    device.run(Forward { shape, transposed, a, b, shift: None, y: y.view_mut() })?;
    in_dtype(device, y, a.dtype())
}

impl Tape<'_> {
    /// The product `a b` of two matrices.
    pub fn matmul(&mut self, a: &Tensor, b: &Tensor) -> Result<Tensor> {
        self.multiply_matrices(a, b, false)
    }

    /// `a bᵀ`: the dot product of each row of `a` with each row of `b`.
    pub fn matmul_transposed(&mut self, a: &Tensor, b: &Tensor) -> Result<Tensor> {
        self.multiply_matrices(a, b, true)
    }

    fn multiply_matrices(&mut self, a: &Tensor, b: &Tensor, is_transposed: bool) -> Result<Tensor> {
        a.require("matmul", a.shape().len() == 2, || "matrices".into())?;
        let (rows, terms, axis) = (a.shape()[0], a.channels(), usize::from(is_transposed));
        let fits = b.shape().len() == 2 && b.shape()[axis] == terms;
        b.require("matmul", fits, || {
            format!("a second matrix of {terms} {}", ["rows", "columns"][axis])
        })?;
        let columns = b.shape()[1 - axis];
        let (forward, backward) = if is_transposed { (Right, Neither) } else { (Neither, Right) };
        let y = product(self.device, [rows, terms, columns], forward, [a.view(), b.view()])?;
        let (y, a, b) = (Tensor::new(y, &[rows, columns])?, a.clone(), b.clone());
        Ok(self.record(y, a.is_tracked() || b.is_tracked(), move |device, _, dy| {
            let dy = dy.view();
            if a.is_tracked() {
                a.receive(
                    device,
                    product(device, [rows, columns, terms], backward, [dy, b.view()])?,
                )?;
            }
            if b.is_tracked() {
                let db = match is_transposed {
                    true => product(device, [columns, rows, terms], Left, [dy, a.view()]),
                    false => product(device, [terms, rows, columns], Left, [a.view(), dy]),
                };
                b.receive(device, db?)?;
            }
            Ok(())
        }))
    }
}
