//! The end of a training step.

/// `history[step] = mean(losses)`, if `history` is that long; then `step += 1`.
pub fn update(losses: &[f64], history: &mut [f64], step: &mut u32) {
    if let Some(entry) = history.get_mut(*step as usize) {
        *entry = losses.iter().sum::<f64>() / losses.len() as f64;
    }
    *step += 1;
}
