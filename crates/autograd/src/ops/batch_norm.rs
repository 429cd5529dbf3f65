use std::rc::Rc;

use gsmax_core::ops::batch_norm::{self, Backward, Forward, Residual, Statistics};
use gsmax_core::ops::{copy, gsmax, relu};
use gsmax_core::{Buffer, DType, Device, Groups, Result, Temperature, View, ViewMut};

use crate::tensor::allocate_like;
use crate::trace::Step;
use crate::{Parameter, Parameters, Running, Tape, Tensor};

/// The weight of each batch in the running statistics.
const MOMENTUM: f32 = 0.1;

/// What follows a batch norm, in the same kernel.
#[derive(Debug, Clone)]
pub enum Activation {
    /// Nothing.
    Identity,
    /// The rectifier.
    Relu,
    /// GSMax over groups of channels.
    Gsmax(Groups, Temperature),
}

/// A batch norm with its activation and dropout.
#[derive(Debug, Clone)]
pub struct BatchNorm {
    /// Scales, then shifts; 1 and 0 if absent.
    pub affine: Option<Parameter>,
    /// The statistics for evaluation.
    pub running: Running,
    /// What follows the normalisation.
    pub activation: Activation,
    /// The fraction of the activations that training drops.
    pub dropout: f32,
}

impl<'a> Tape<'a> {
    /// Normalises each channel, then activates and drops out.
    pub fn batch_norm(&mut self, x: &Tensor, norm: &'a BatchNorm) -> Result<Tensor> {
        Ok(self.add_and_batch_norm(x, None, norm)?.1)
    }

    /// `x + addend` and its [`batch_norm`](Self::batch_norm), in one op each way.
    pub fn add_and_batch_norm(
        &mut self,
        x: &Tensor,
        addend: Option<&Tensor>,
        norm: &'a BatchNorm,
    ) -> Result<(Tensor, Tensor)> {
        let (device, channels) = (self.device, x.channels());
        let running = &self.parameters.layout().statistics()[norm.running.0];
        x.require_channels(&running.name, running.shape[1])?;
        if let Some(addend) = addend {
            addend.require("add", addend.shape() == x.shape(), || {
                format!("two tensors of {:?}", x.shape())
            })?;
        }
        let (activation, unfused_dropout) = match &norm.activation {
            Activation::Identity => (batch_norm::Activation::Identity, norm.dropout),
            Activation::Relu => (batch_norm::Activation::Relu(self.next_mask(norm.dropout)), 0.0),
            Activation::Gsmax(groups, temperature) => {
                (batch_norm::Activation::Gsmax(groups, *temperature), norm.dropout)
            }
        };
        let mut y = allocate_like(device, x.view())?;
        let mut sum = addend.map(|_| allocate_like(device, x.view())).transpose()?;
        let mut saved = device.allocate(DType::F32, 2 * channels)?;
        let (affine, running) = self.parameters.affine_and_running(norm.affine, norm.running);
        let statistics = match self.training {
            Some(_) => Statistics::Batch { momentum: MOMENTUM, running, saved: saved.view_mut() },
            None => Statistics::Running(running.view()),
        };
        let residual = addend
            .zip(sum.as_mut())
            .map(|(addend, sum)| Residual { addend: addend.view(), sum: sum.view_mut() });
        device.run(Forward {
            channels,
            x: x.view(),
            residual,
            statistics,
            affine,
            activation,
            y: y.view_mut(),
        })?;

        // The sum gets a gradient of its own even where it is just `x`, so that what comes back
        // along a skip connection is added inside the backward kernel.
        let mut sum = sum.map_or_else(|| Ok(x.clone()), |sum| Tensor::new(sum, x.shape()))?;
        let mut y = Tensor::new(y, x.shape())?;
        if self.is_tracing() {
            return self.trace_batch_norm(x, addend, (sum, y), norm);
        }
        let is_wanted = x.is_tracked()
            || addend.is_some_and(Tensor::is_tracked)
            || norm.affine.is_some_and(|affine| self.trains(affine));
        if is_wanted && let (Some(skip), Some(dy)) = (self.track(&mut sum), self.track(&mut y)) {
            let inputs = [x.gradient.clone(), addend.and_then(|addend| addend.gradient.clone())];
            let (x, y) = (sum.buffer.clone(), y.buffer.clone());
            let is_training = self.training.is_some();
            self.push(move |device, parameters| {
                let mut total = skip.take();
                if !is_training && let Some(dy) = dy.take() {
                    skip.add(device, norm.frozen_backward(device, parameters, y.view(), dy)?)?;
                    total.into_iter().try_for_each(|earlier| skip.add(device, earlier))?;
                    total = skip.take();
                } else if let Some(dy) = dy.take() {
                    let mut dx = allocate_like(device, x.view())?;
                    let mut run = |affine: Option<View>, daffine: Option<ViewMut>| {
                        device.run(Backward {
                            channels,
                            x: x.view(),
                            saved: saved.view(),
                            affine,
                            activation,
                            y: y.view(),
                            dy: dy.view(),
                            skip: total.as_deref().map(Buffer::view),
                            dx: dx.view_mut(),
                            daffine,
                        })
                    };
                    match norm.affine {
                        Some(affine) => {
                            parameters.add_gradient(device, affine, true, |affine, daffine| {
                                run(Some(affine), Some(daffine))
                            })
                        }
                        None => run(None, None),
                    }?;
                    total = Some(Rc::new(dx));
                }
                let Some(total) = total else { return Ok(()) };
                inputs.iter().flatten().try_for_each(|input| input.add(device, total.clone()))
            });
        }
        Ok((sum, self.dropout(&y, unfused_dropout)?))
    }

    /// Notes each part of the fused op as a step of its own.
    fn trace_batch_norm(
        &mut self,
        x: &Tensor,
        addend: Option<&Tensor>,
        (mut sum, y): (Tensor, Tensor),
        norm: &BatchNorm,
    ) -> Result<(Tensor, Tensor)> {
        if let Some(addend) = addend {
            sum = self.note(sum, &[x, addend], |_| Step::Add);
        }
        let normalised = self.note(y.clone(), &[&sum], |tape| Step::BatchNorm {
            affine: norm.affine.map(|affine| tape.name(affine)),
            running: tape.parameters.layout().statistics()[norm.running.0].name.clone(),
            has_pixels: x.shape().len() == 4,
        });
        let activated = match norm.activation {
            Activation::Identity => normalised,
            Activation::Relu => self.note(y, &[&normalised], |_| Step::Relu),
            Activation::Gsmax(ref groups, temperature) => {
                self.note(y, &[&normalised], |_| Step::gsmax(groups, temperature))
            }
        };
        Ok((sum, self.dropout(&activated, norm.dropout)?))
    }
}

impl BatchNorm {
    /// The input's gradient when the statistics are fixed, and the norm is just a gain and a shift.
    fn frozen_backward(
        &self,
        device: &Device,
        parameters: &mut Parameters,
        y: View,
        dy: Rc<Buffer>,
    ) -> Result<Buffer> {
        let (dy, mut passed, mut dx) =
            (dy.view(), allocate_like(device, y)?, allocate_like(device, y)?);
        match &self.activation {
            Activation::Identity => device.run(copy::Forward { x: dy, y: passed.view_mut() }),
            Activation::Relu => device.run(relu::Backward { y, dy, dx: passed.view_mut() }),
            &Activation::Gsmax(ref groups, temperature) => {
                device.run(gsmax::Backward { groups, temperature, y, dy, dx: passed.view_mut() })
            }
        }?;
        // The forward kernel applies the gain alone, once the means and the shifts are zero.
        let (affine, running) = parameters.affine_and_running(self.affine, self.running);
        let channels = running.view().len() / 2;
        let zeroed = |pairs: View, half: usize| {
            let mut pairs = device.download::<f32>(pairs)?;
            pairs[half * channels..][..channels].fill(0.0);
            device.upload(&pairs)
        };
        let (running, affine) =
            (zeroed(running.view(), 0)?, affine.map(|it| zeroed(it, 1)).transpose()?);
        device.run(Forward {
            channels,
            x: passed.view(),
            residual: None,
            statistics: Statistics::Running(running.view()),
            affine: affine.as_ref().map(Buffer::view),
            activation: batch_norm::Activation::Identity,
            y: dx.view_mut(),
        })?;
        Ok(dx)
    }
}
