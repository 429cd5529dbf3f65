//! The analyses, against known values and plain loops.

mod baselines;
mod calibration;
mod filters;
mod knowledge;
mod logits;
mod neighbours;
mod scan;
mod scores;
mod whitening;

use gsmax_core::rng::Rng;

fn noise(seed: u64, count: usize) -> Vec<f32> {
    (0..count as u32).map(|at| Rng::new(seed).normal(at) as f32).collect()
}

fn cycle(classes: u32, items: usize) -> Vec<u32> {
    (0..classes).cycle().take(items).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: gsmax_core::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
fn assert_same_for_any_threads<T: PartialEq + Send>(work: impl Fn() -> T + Sync) {
    let run =
        |count| rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(&work);
    let alone = run(1);
    assert!(alone == run(2) && alone == run(5));
}
