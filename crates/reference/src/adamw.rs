//! Adam with decoupled weight decay.

use gsmax_core::ops::adamw::{LEAST_NORM, RUN, Settings};

use crate::dot;

/// What a step changes.
#[derive(Debug, Clone)]
pub struct State {
    /// The running mean of each gradient.
    pub means: Vec<f64>,
    /// The running mean of its square.
    pub squares: Vec<f64>,
    /// What is trained.
    pub parameters: Vec<f64>,
}

/// Takes the step that follows so many `steps`. `runs` has a factor on the rate and a decay for each run.
pub fn update(
    settings: Settings,
    rate: f64,
    steps: u32,
    runs: &[f64],
    gradients: &[f64],
    State { means, squares, parameters }: &mut State,
) {
    let norm = dot(gradients, gradients).sqrt() + f64::from(LEAST_NORM);
    let clipping = settings.clip.map_or(1.0, |most| (f64::from(most) / norm).min(1.0));
    let [first, second] = settings.betas.map(f64::from);
    let corrected = |moment: f64, beta: f64| moment / (1.0 - beta.powf(f64::from(steps) + 1.0));
    for i in 0..parameters.len() {
        let gradient = clipping * gradients[i];
        means[i] = first * means[i] + (1.0 - first) * gradient;
        squares[i] = second * squares[i] + (1.0 - second) * gradient * gradient;
        let root = corrected(squares[i], second).sqrt() + f64::from(settings.epsilon);
        let (factor, decay) = (runs[i / RUN * 2], runs[i / RUN * 2 + 1]);
        parameters[i] -=
            rate * factor * (decay * parameters[i] + corrected(means[i], first) / root);
    }
}
