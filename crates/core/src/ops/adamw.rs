//! Adam with decoupled weight decay (Loshchilov and Hutter, 2019), over all parameters at once.

use super::{Checker, Op};
use crate::error::require;
use crate::{DType, Result, View, ViewMut};

/// So many neighbouring parameters share their rate and their decay.
pub const RUN: usize = 64;

/// Keeps clipping from dividing by zero, as in PyTorch.
pub const LEAST_NORM: f32 = 1e-6;

/// The settings that all parameters share.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// How much of the mean gradient, and of its mean square, is kept from step to step.
    pub betas: [f32; 2],
    /// It is added to the root of the mean square.
    pub epsilon: f32,
    /// If all the gradients together are longer than this, they are scaled down to it.
    pub clip: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { betas: [0.9, 0.999], epsilon: 1e-8, clip: None }
    }
}

/// One step. A parameter falls by `rate · (decay · parameter + mean / (√square + epsilon))`, where
/// both moments are corrected for having started at zero.
#[derive(Debug)]
pub struct Update<'a> {
    /// What all parameters share.
    pub settings: Settings,
    /// The `f32` learning rate of every step; the last one holds from then on.
    pub rates: View<'a>,
    /// One `u32`: the number of steps so far.
    pub step: View<'a>,
    /// For each [`RUN`], a factor on the rate and then the weight decay, as `f32`s.
    pub runs: View<'a>,
    /// `f32`, as are the next three.
    pub gradients: View<'a>,
    /// The running mean of each gradient.
    pub means: ViewMut<'a>,
    /// The running mean of its square.
    pub squares: ViewMut<'a>,
    /// What is trained.
    pub parameters: ViewMut<'a>,
    /// Receives the new parameters in `bf16`, for the next step's products.
    pub rounded: Option<ViewMut<'a>>,
}

impl Op for Update<'_> {
    const NAME: &'static str = "adamw";

    fn check(&self, checker: &Checker) -> Result<usize> {
        let Settings { betas, epsilon, clip } = self.settings;
        require!(
            betas.iter().all(|beta| (0.0..1.0).contains(beta)),
            "the betas are {betas:?}, but each must be at least 0 and below 1"
        );
        require!(epsilon > 0.0, "epsilon is {epsilon}, but it must be above 0");
        let clip = clip.unwrap_or(1.0);
        require!(clip > 0.0, "gradients are clipped at {clip}, but that must be above 0");
        require!(checker.rows("rates", self.rates, DType::F32, 1)? > 0, "there are no rates");
        checker.step(self.step)?;
        let len = checker.rows("gradients", self.gradients, DType::F32, 1)?;
        checker.exact("runs", self.runs, DType::F32, 2 * len.div_ceil(RUN))?;
        checker.like("means", self.means.view(), self.gradients)?;
        checker.like("squares", self.squares.view(), self.gradients)?;
        checker.like("parameters", self.parameters.view(), self.gradients)?;
        if let Some(rounded) = &self.rounded {
            checker.exact("rounded", rounded.view(), DType::BF16, len)?;
        }
        Ok(len)
    }
}
