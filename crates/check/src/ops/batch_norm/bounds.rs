//! How far rounding errors can travel through a batch norm, to first order.

use gsmax_core::DType;
use gsmax_reference::batch_norm::{Activation, halves, normalise};
use gsmax_reference::bias;

use crate::compare::{ARITHMETIC, tolerance};
use crate::ops::family::backward_terms;

/// What a mean may be off by, relative to itself: a few steps of `f32`.
const MEAN_ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// Bounds on the errors before a result is rounded to its dtype.
pub(super) struct Bounds<'a> {
    dtype: DType,
    saved: &'a [f64],
    affine: &'a [f64],
    channels: usize,
    normalised: Vec<f64>,
}

impl<'a> Bounds<'a> {
    pub fn new(dtype: DType, saved: &'a [f64], affine: &'a [f64], x: &[f64]) -> Self {
        Self { dtype, saved, affine, channels: saved.len() / 2, normalised: normalise(saved, x) }
    }

    /// The error of a channel's mean, in standard deviations. It grows far from 0.
    fn centring(&self, channel: usize) -> f64 {
        let (means, inverse_deviations) = halves(self.saved);
        ARITHMETIC + MEAN_ROUNDING * means[channel].abs() * inverse_deviations[channel]
    }

    /// Of entry `i` of a pair of means and spreads, which has this value.
    pub fn statistic(&self, i: usize, value: f64) -> f64 {
        match i.checked_sub(self.channels) {
            None => self.centring(i) / self.saved[self.channels + i],
            Some(channel) => tolerance(DType::F32, value) + self.centring(channel) * value.abs(),
        }
    }

    /// Of element `i` once it is normalised.
    fn normalised(&self, i: usize) -> f64 {
        self.centring(i % self.channels) * (1.0 + self.normalised[i].abs())
    }

    /// Of element `i` of the activation's input.
    pub fn z(&self, i: usize) -> f64 {
        let ((scales, shifts), c) = (halves(self.affine), i % self.channels);
        scales[c].abs() * self.normalised(i) + ARITHMETIC * shifts[c].abs()
    }

    /// Of the activation's output.
    pub fn forward(&self, activation: &Activation, z: &[f64], y: &[f64]) -> Vec<f64> {
        match activation {
            Activation::Identity => (0..z.len()).map(|i| self.z(i)).collect(),
            Activation::Relu(gains) => (0..z.len()).map(|i| gains[i] * self.z(i)).collect(),
            Activation::Gsmax(groups, temperature) => {
                let errors: Vec<f64> =
                    (0..z.len()).map(|i| self.z(i) + self.stored(z[i])).collect();
                backward_terms(groups, *temperature, y, &errors)
            }
        }
    }

    /// Of `dx` and of `daffine`.
    pub fn backward(
        &self,
        activation: &Activation,
        y: &[f64],
        dy: &[f64],
        dz: &[f64],
    ) -> (Vec<f64>, Vec<f64>) {
        let (all, channels) = (0..dz.len(), self.channels);
        let dz_errors: Vec<f64> = match activation {
            Activation::Gsmax(groups, temperature) => {
                let terms = backward_terms(groups, *temperature, y, dy);
                all.clone().map(|i| ARITHMETIC * terms[i] + self.stored(dz[i])).collect()
            }
            _ => dz.iter().map(|dz| ARITHMETIC * dz.abs()).collect(),
        };
        let product_error =
            |i: usize| dz_errors[i] * self.normalised[i].abs() + dz[i].abs() * self.normalised(i);
        let dscales = bias::backward(channels, &all.clone().map(product_error).collect::<Vec<_>>());
        let dshifts = bias::backward(channels, &dz_errors);
        let rows = (dz.len() / channels) as f64;
        let dx = all.map(|i| {
            let c = i % channels;
            let through_moments =
                (dshifts[c] + (1.0 + self.normalised[i].abs()) * dscales[c]) / rows;
            self.affine[c].abs() * self.saved[channels + c] * (dz_errors[i] + through_moments)
        });
        (dx.collect(), [dscales, dshifts].concat())
    }

    /// Of a value that a device may round to the layer's dtype between two kernels: half a step.
    fn stored(&self, value: f64) -> f64 {
        let bits = match self.dtype {
            DType::F16 => 11,
            DType::BF16 => 8,
            _ => 24,
        };
        value.abs() / f64::from(1 << bits) + tolerance(self.dtype, 0.0)
    }
}
