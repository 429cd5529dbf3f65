use gsmax_core::DType;
use gsmax_core::Result;
use gsmax_core::ops::bias;
use gsmax_core::ops::conv::{BackwardData, BackwardFilter, Forward, Shape};

use crate::tensor::allocate_like;
use crate::{Parameter, Tape, Tensor};

/// A convolution.
#[derive(Debug, Clone, Copy)]
pub struct Conv {
    /// Filters × kernel × kernel × channels.
    pub weight: Parameter,
    /// One value per filter.
    pub bias: Option<Parameter>,
    /// The distance between windows.
    pub stride: usize,
    /// Zeros around each image.
    pub padding: usize,
}

/// A fully connected layer.
#[derive(Debug, Clone, Copy)]
pub struct Linear {
    /// Outputs × inputs.
    pub weight: Parameter,
    /// One value per output.
    pub bias: Parameter,
}

impl Tape<'_> {
    /// Convolves a batch of images, in their dtype.
    pub fn conv(&mut self, x: &Tensor, conv: Conv) -> Result<Tensor> {
        let [batch, height, width, channels] = x.images()?;
        let Conv { weight, bias, stride, padding } = conv;
        let filter = self.parameters.shape(weight);
        let (filters, kernel) = (filter[0], filter[1]);
        let shape = Shape { batch, height, width, channels, filters, kernel, stride, padding };
        shape.validate()?;
        self.convolve(x, shape, weight, bias, &shape.output())
    }

    /// `x weightᵀ + bias`, where each item of the batch is one row.
    pub fn linear(&mut self, x: &Tensor, linear: Linear) -> Result<Tensor> {
        let (rows, inputs) = (x.shape()[0], x.shape()[1..].iter().product());
        let outputs = self.parameters.shape(linear.weight)[0];
        let shape = Shape::linear(rows, inputs, outputs);
        self.convolve(x, shape, linear.weight, Some(linear.bias), &[rows, outputs])
    }

    fn convolve(
        &mut self,
        x: &Tensor,
        shape: Shape,
        weight: Parameter,
        bias: Option<Parameter>,
        output: &[usize],
    ) -> Result<Tensor> {
        let mut y = self.device.allocate(x.dtype(), output.iter().product())?;
        let w = self.parameters.value(weight, x.dtype());
        self.device.run(Forward { shape, x: x.view(), w, y: y.view_mut() })?;
        if let Some(bias) = bias {
            let bias = self.parameters.value(bias, DType::F32);
            self.device.run(bias::Forward { bias, y: y.view_mut() })?;
        }

        let (x, is_training) = (x.clone(), self.training.is_some());
        Ok(self.record(Tensor::new(y, output)?, move |device, parameters, dy| {
            let dy = dy.view();
            if is_training {
                if let Some(bias) = bias {
                    device.run(bias::Backward { dy, dbias: parameters.gradient(bias) })?;
                }
                let dw = parameters.gradient(weight);
                device.run(BackwardFilter { shape, x: x.view(), dy, dw })?;
            }
            let Some(gradient) = &x.gradient else { return Ok(()) };
            let mut dx = allocate_like(device, x.view())?;
            let w = parameters.value(weight, x.dtype());
            device.run(BackwardData { shape, w, dy, dx: dx.view_mut() })?;
            gradient.add(device, dx)
        }))
    }
}
