//! Stochastic gradient descent with momentum.

use gsmax_core::ops::sgd::Update;
use gsmax_core::{Buffer, Device, Result, View};

use crate::Parameters;

/// The settings of stochastic gradient descent.
#[derive(Debug, Clone, Copy)]
pub struct Sgd {
    /// How much of the velocity is kept from step to step.
    pub momentum: f32,
    /// Whether to step from where the velocity leads.
    pub nesterov: bool,
    /// The L2 penalty, on every parameter.
    pub weight_decay: f32,
}

impl Parameters {
    /// Takes one step down the gradients, at the rate `rates[step]`.
    pub fn update(&mut self, device: &Device, sgd: Sgd, rates: View, step: View) -> Result<()> {
        let trained = self.for_step();
        device.run(Update {
            momentum: sgd.momentum,
            nesterov: sgd.nesterov,
            weight_decay: sgd.weight_decay,
            rates,
            step,
            gradients: trained.gradients.view(),
            velocity: trained.velocity.view_mut(),
            parameters: trained.values.view_mut(),
            rounded: trained.rounded.as_mut().map(Buffer::view_mut),
        })
    }
}
