//! AdamW's step, in one pass over the parameters after one over the gradients for their norm.

use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::adamw::{LEAST_NORM, RUN, Settings, Update};
use gsmax_core::{Result, ViewMut, bf16};
use rayon::prelude::*;

use super::step_number;
use crate::backend::Cpu;
use crate::convert::convert;
use crate::parallel::{self, TASK};
use crate::simd::math::sum_of;
use crate::simd::{Vector, vectorized};

/// A moment that has decayed below this becomes zero, and so is never a slow subnormal.
const VANISHING: f32 = 1e-30;

impl<V: Vector> Run<Update<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Update>) -> Result<()> {
        let op = op.into_inner();
        let (rates, steps) = (op.rates.host::<f32>()?, step_number(op.step)?);
        let (gradients, runs) = (op.gradients.host::<f32>()?, op.runs.host::<f32>()?);
        let rule = Rule::new::<V>(op.settings, rates, steps, gradients);
        let mut rounded: Vec<_> = match op.rounded.map(ViewMut::host::<bf16>).transpose()? {
            Some(rounded) => rounded.chunks_mut(TASK).collect(),
            None => Vec::new(),
        };
        rounded.resize_with(gradients.len().div_ceil(TASK), Default::default);
        let tasks = (
            op.parameters.host::<f32>()?.par_chunks_mut(TASK),
            op.means.host::<f32>()?.par_chunks_mut(TASK),
            op.squares.host::<f32>()?.par_chunks_mut(TASK),
            rounded,
        );
        let tasks = tasks.into_par_iter().enumerate();
        parallel::for_each(tasks, &|(task, (parameters, means, squares, rounded))| {
            let (gradients, runs) = (&gradients[task * TASK..], &runs[2 * task * TASK / RUN..]);
            rule.apply::<V>(runs, gradients, [means, squares, parameters]);
            convert::<V, f32, bf16>(parameters, rounded);
        });
        Ok(())
    }
}

/// What all the parameters share in one step.
#[derive(Clone, Copy)]
struct Rule {
    settings: Settings,
    rate: f32,
    /// The factor on every gradient.
    clipping: f32,
    /// The factors that make up for moments that started at zero.
    corrections: [f32; 2],
}

impl Rule {
    fn new<V: Vector>(settings: Settings, rates: &[f32], steps: u32, gradients: &[f32]) -> Self {
        let clipping = settings.clip.map_or(1.0, |most| {
            let square = |part: &[f32]| f64::from(vectorized!(V, sum_of(part, |it| it * it)));
            let norm =
                parallel::map(gradients.par_chunks(TASK), &square).iter().sum::<f64>().sqrt();
            (most / (norm as f32 + LEAST_NORM)).min(1.0)
        });
        let correction = |beta: f32| (1.0 - f64::from(beta).powf(f64::from(steps) + 1.0)).recip();
        Self {
            settings,
            rate: rates[(steps as usize).min(rates.len() - 1)],
            clipping,
            corrections: settings.betas.map(|beta| correction(beta) as f32),
        }
    }

    fn apply<V: Vector>(self, runs: &[f32], gradients: &[f32], state: [&mut [f32]; 3]) {
        let Settings { betas: [first, second], epsilon, .. } = self.settings;
        let [means, squares, parameters] = state;
        let kept = |moment: f32| if moment.abs() < VANISHING { 0.0 } else { moment };
        vectorized!(V, {
            for (run, parameters) in parameters.chunks_mut(RUN).enumerate() {
                let (rate, decay) = (self.rate * runs[2 * run], runs[2 * run + 1]);
                let own = run * RUN..run * RUN + parameters.len();
                let moments = means[own.clone()].iter_mut().zip(&mut squares[own.clone()]);
                for ((parameter, gradient), (mean, square)) in
                    parameters.iter_mut().zip(&gradients[own]).zip(moments)
                {
                    let gradient = self.clipping * gradient;
                    *mean = kept(first * *mean + (1.0 - first) * gradient);
                    *square = kept(second * *square + (1.0 - second) * gradient * gradient);
                    let root = (*square * self.corrections[1]).sqrt() + epsilon;
                    *parameter -= rate * (decay * *parameter + *mean * self.corrections[0] / root);
                }
            }
        });
    }
}
