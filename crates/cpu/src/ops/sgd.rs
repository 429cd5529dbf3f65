//! The optimiser's step, in one pass over the parameters.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::sgd::Update;
use rayon::prelude::*;

use super::step_number;
use crate::backend::Cpu;
use crate::convert::convert;
use crate::parallel::{self, TASK};
use crate::simd::stored::for_dtype;
use crate::simd::{Vector, vectorized};

impl<V: Vector> Run<Update<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Update>) -> Result<()> {
        let op = op.into_inner();
        let Update { momentum, nesterov, weight_decay, .. } = op;
        let rates = op.rates.host::<f32>()?;
        let rate = rates[(step_number(op.step)? as usize).min(rates.len() - 1)];
        let parameters = op.parameters.host::<f32>()?;
        let tasks = (
            parameters.par_chunks_mut(TASK),
            op.velocity.host::<f32>()?.par_chunks_mut(TASK),
            op.gradients.host::<f32>()?.par_chunks(TASK),
        );
        parallel::for_each(tasks.into_par_iter(), &|(parameters, velocity, gradients)| {
            vectorized!(V, {
                for ((parameter, velocity), gradient) in
                    parameters.iter_mut().zip(velocity).zip(gradients)
                {
                    let gradient = gradient + weight_decay * *parameter;
                    *velocity = momentum * *velocity + gradient;
                    let ahead = gradient + momentum * *velocity;
                    *parameter -= rate * if nesterov { ahead } else { *velocity };
                }
            });
        });
        if let Some(rounded) = op.rounded {
            for_dtype!(rounded.view().dtype(), T => convert::<V, f32, T>(parameters, rounded.host()?));
        }
        Ok(())
    }
}
