use gsmax_core::ops::layer_norm::{Backward, Forward};
use gsmax_core::{DType, Result};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Parameter, Tape, Tensor};

/// A layer that normalises each row by its own mean and variance.
#[derive(Debug, Clone, Copy)]
pub struct LayerNorm {
    /// Each channel's scale, and then each channel's shift.
    pub affine: Parameter,
    /// It is added to the variance.
    pub epsilon: f32,
}

impl Tape<'_> {
    /// Normalises each row, then scales and shifts each channel.
    pub fn layer_norm(&mut self, x: &Tensor, norm: LayerNorm) -> Result<Tensor> {
        let (epsilon, affine) = (norm.epsilon, self.parameters.value(norm.affine, DType::F32)?);
        x.require_channels(&self.parameters.region(norm.affine).name, affine.len() / 2)?;
        let mut y = allocate_like(self.device, x.view())?;
        self.device.run(Forward { epsilon, affine, x: x.view(), y: y.view_mut() })?;
        let y = Tensor::new(y, x.shape())?;
        let y =
            self.note(y, &[x], |tape| Step::LayerNorm { affine: tape.name(norm.affine), epsilon });

        let (x, trains) = (x.clone(), self.trains(norm.affine));
        Ok(self.record(y, x.is_tracked() || trains, move |device, parameters, dy| {
            let mut dx = allocate_like(device, x.view())?;
            parameters.add_gradient(device, norm.affine, trains, |affine, daffine| {
                device.run(Backward {
                    epsilon,
                    affine,
                    x: x.view(),
                    dy: dy.view(),
                    dx: dx.view_mut(),
                    daffine,
                })
            })?;
            x.receive(device, dx)
        }))
    }
}
