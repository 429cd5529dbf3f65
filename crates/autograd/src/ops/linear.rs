use gsmax_core::ops::bias;
use gsmax_core::ops::linear::{self, Epilogue};
use gsmax_core::ops::matmul::{Forward, Shape, Shift, Transposed};
use gsmax_core::{DType, Error, Result};

use super::matmul::product;
use crate::tensor::folded;
use crate::trace::Step;
use crate::{Parameter, Region, Tape, Tensor};

/// A fully connected layer.
#[derive(Debug, Clone, Copy)]
pub struct Linear {
    /// Outputs × inputs.
    pub weight: Parameter,
    /// One value per output.
    pub bias: Parameter,
}

/// What follows a linear layer, in the same kernel where that is faster.
#[derive(Clone, Copy)]
pub enum Then<'t> {
    /// Nothing.
    Nothing,
    /// [GELU](Tape::gelu).
    Gelu,
    /// The sum with these rows, which repeat if they are fewer than the layer's.
    Add(&'t Tensor),
}

impl Tape<'_> {
    /// `x weightᵀ + bias`, where each item of the batch is one row.
    pub fn linear(&mut self, x: &Tensor, linear: Linear) -> Result<Tensor> {
        self.linear_then(x, linear, Then::Nothing)
    }

    /// A [`linear`](Self::linear) layer and what follows it.
    pub fn linear_then(&mut self, x: &Tensor, linear: Linear, then: Then) -> Result<Tensor> {
        let Region { name, shape, .. } = self.parameters.region(linear.weight);
        let &[columns, terms] = &shape[..] else {
            return Err(Error::Invalid(format!("{name} is {shape:?}, which is no matrix")));
        };
        let (rows, inputs) = (x.shape()[0], x.shape()[1..].iter().product::<usize>());
        x.require(name, inputs == terms, || format!("{terms} values for each item"))?;
        let addend = if let Then::Add(addend) = then { Some(addend) } else { None };
        addend.map_or(Ok(()), |addend| {
            addend.require_channels(&format!("the sum after {name}"), columns)
        })?;

        let shape = Shape { rows, terms, columns };
        let fuses_gelu = matches!(then, Then::Gelu)
            && self.parameters.packed(linear.weight).is_some()
            && !(self.trains(linear.bias) || self.is_tracing());
        let y = self.apply_linear(x, linear, shape, addend, fuses_gelu)?;
        let mut y = self.note(y, &[x], |tape| Step::Linear {
            weight: tape.name(linear.weight),
            bias: tape.name(linear.bias),
        });
        if let Some(addend) = addend {
            y = self.note(y.clone(), &[&y, addend], |_| Step::Add);
        }
        let y = self.record_linear(y, x, linear, shape, addend);
        if matches!(then, Then::Gelu) && !fuses_gelu { self.gelu(&y) } else { Ok(y) }
    }

    fn apply_linear(
        &self,
        x: &Tensor,
        linear: Linear,
        shape: Shape,
        addend: Option<&Tensor>,
        fuses_gelu: bool,
    ) -> Result<Tensor> {
        let mut result = self.device.allocate(x.dtype(), shape.rows * shape.columns)?;
        let (x, y, addend) = (x.view(), result.view_mut(), addend.map(Tensor::view));
        let bias = self.parameters.value(linear.bias, DType::F32)?;
        if let Some((layer, packed)) = self.parameters.packed(linear.weight) {
            let epilogue = match addend {
                Some(addend) => Epilogue::Add(addend),
                None if fuses_gelu => Epilogue::Gelu,
                None => Epilogue::Nothing,
            };
            self.device.run(linear::Forward { layer, packed, bias, epilogue, x, y })?;
        } else {
            let (b, shift) =
                (self.parameters.value(linear.weight, x.dtype())?, Some(Shift { bias, addend }));
            self.device.run(Forward { shape, transposed: Transposed::Right, a: x, b, shift, y })?;
        }
        Tensor::new(result, &[shape.rows, shape.columns])
    }

    fn record_linear(
        &mut self,
        y: Tensor,
        x: &Tensor,
        Linear { weight, bias }: Linear,
        shape: Shape,
        addend: Option<&Tensor>,
    ) -> Tensor {
        let (Shape { rows, terms: inputs, columns: outputs }, dtype) = (shape, x.dtype());
        // Only the weights' gradient needs the input's values, and nothing needs the addend's.
        let (kept, dx_sum) = (self.trains(weight).then(|| x.clone()), x.gradient.clone());
        let addend = addend.and_then(|it| Some((it.gradient.clone()?, it.view().len())));
        let trains_bias = self.trains(bias);
        let is_wanted = kept.is_some() || dx_sum.is_some() || addend.is_some() || trains_bias;
        self.record(y, is_wanted, move |device, parameters, dy| {
            if trains_bias {
                parameters.add_gradient(device, bias, true, |_, dbias| {
                    device.run(bias::Backward { dy: dy.view(), dbias })
                })?;
            }
            if let Some(x) = kept {
                let shape = Shape { rows: outputs, terms: rows, columns: inputs };
                parameters.add_gradient(device, weight, true, |_, y| {
                    let (a, b) = (dy.view(), x.view());
                    device.run(Forward {
                        shape,
                        transposed: Transposed::Left,
                        a,
                        b,
                        shift: None,
                        y,
                    })
                })?;
            }
            if let Some(sum) = dx_sum {
                let operands = [dy.view(), parameters.value(weight, dtype)?];
                sum.add(
                    device,
                    product(device, [rows, outputs, inputs], Transposed::Neither, operands)?,
                )?;
            }
            addend.map_or(Ok(()), |(sum, len)| sum.add(device, folded(device, dy, len)?))
        })
    }
}
