use gsmax_core::ops::bias;
use gsmax_core::ops::conv::{BackwardData, BackwardFilter, Forward, Shape};
use gsmax_core::{DType, Error, Result};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Parameter, Region, Tape, Tensor};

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

impl Tape<'_> {
    /// Convolves a batch of images, in their dtype.
    pub fn conv(&mut self, x: &Tensor, conv: Conv) -> Result<Tensor> {
        let [batch, height, width, channels] = x.images()?;
        let Conv { weight, bias, stride, padding } = conv;
        let Region { name, shape: filter, .. } = self.parameters.region(weight);
        let &[filters, kernel, _, inputs] = &filter[..] else {
            return Err(Error::Invalid(format!("{name} is {filter:?}, which are no filters")));
        };
        x.require_channels(name, inputs)?;
        let shape = Shape { batch, height, width, channels, filters, kernel, stride, padding };
        shape.validate()?;

        let mut y = self.device.allocate(x.dtype(), shape.output().iter().product())?;
        let w = self.parameters.value(weight, x.dtype())?;
        self.device.run(Forward { shape, x: x.view(), w, y: y.view_mut() })?;
        if let Some(bias) = bias {
            let bias = self.parameters.value(bias, DType::F32)?;
            self.device.run(bias::Forward { bias, y: y.view_mut() })?;
        }
        let y = self.note(Tensor::new(y, &shape.output())?, &[x], |tape| Step::Conv {
            weight: tape.name(weight),
            bias: bias.map(|bias| tape.name(bias)),
            stride,
            padding,
        });

        let (x, trains_weight, bias) =
            (x.clone(), self.trains(weight), bias.filter(|&it| self.trains(it)));
        Ok(self.record(
            y,
            x.is_tracked() || trains_weight || bias.is_some(),
            move |device, parameters, dy| {
                let dy = dy.view();
                if let Some(bias) = bias {
                    parameters.add_gradient(device, bias, true, |_, dbias| {
                        device.run(bias::Backward { dy, dbias })
                    })?;
                }
                if trains_weight {
                    parameters.add_gradient(device, weight, true, |_, dw| {
                        device.run(BackwardFilter { shape, x: x.view(), dy, dw })
                    })?;
                }
                if x.is_tracked() {
                    let (w, mut dx) =
                        (parameters.value(weight, x.dtype())?, allocate_like(device, x.view())?);
                    device.run(BackwardData { shape, w, dy, dx: dx.view_mut() })?;
                    x.receive(device, dx)?;
                }
                Ok(())
            },
        ))
    }
}
