//! The end of a training step.

use gsmax_core::Result;
use gsmax_core::backend::{Checked, Run};
use gsmax_core::ops::end_step::Update;

use crate::backend::Cpu;
use crate::simd::Vector;

impl<V: Vector> Run<Update<'_>> for Cpu<V> {
    fn run(&self, op: Checked<Update>) -> Result<()> {
        let Update { losses, history, step } = op.into_inner();
        let (losses, step) = (losses.host::<f32>()?, &mut step.host::<u32>()?[0]);
        if let Some(mean) = history.host::<f32>()?.get_mut(*step as usize) {
            let total: f64 = losses.iter().copied().map(f64::from).sum();
            *mean = (total / losses.len() as f64) as f32;
        }
        *step = step.wrapping_add(1);
        Ok(())
    }
}
